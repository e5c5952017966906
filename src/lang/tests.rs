use serde_json::json;

use super::*;

fn report(source: &str) -> String {
    Checked::source("fix.loop", source).report()
}

#[test]
fn a_slip_in_a_name_is_shown_with_the_name_that_was_meant() {
    let source = "task { \"t\" }\nstate { error_count: 0 }\nverify { \"true\" }\ninvariant {\n    state.eror_count < 3\n}";
    let expected = "\
error: `state.eror_count` is not declared
 --> fix.loop:5:5
  |
5 |     state.eror_count < 3
  |     ^^^^^^^^^^^^^^^^ did you mean `state.error_count`?";
    assert_eq!(report(source), expected);
}

#[test]
fn common_slips_say_what_to_type() {
    let slips = [
        "task { “Fix it” }",
        "state { a: 1 b: 2 }",
        "until { state.a = 1 }",
        "task { \"é漢\" } state { a: True } verify { \"x\" }",
        "TASK { \"t\" }",
        "task { \"t\" }\nuntill { true }",
        "task { \"t\"\nuntil { true }",
        "task { \"t }",
        "task { \"a\\qb\" }",
        "until { state.a and true }",
        "until { 1 + }",
        "tools { tool a(), tool b() }",
        "",
    ];
    insta::assert_snapshot!(slips.map(report).join("\n\n"));
}

#[test]
fn all_type_errors_and_warnings_come_in_one_go() {
    insta::assert_snapshot!(report(
        r#"task { "t" }
state { n: 0, tags: ["a"], n: 1 }
limits { max_step: 3, budget: "lots" }
tools {
    tool uses(name: str) -> int { shell "true" }
    tool deploy()
    tool write_file(path: string) -> bool
}
invariant { state.n == "0", len(state.n) > 0, usse("x") > 0, uses(1) > state.tags[0], state.n }
until { state.n >= 0 }"#
    ));
}

#[test]
fn operators_have_the_usual_precedence_and_never_panic() {
    let program = Checked::source(
        "p",
        r#"task { "t" } state { n: 7, r: { tags: ["a"] } } verify { "x" }"#,
    );
    let program = program.spec.unwrap().program.unwrap();
    let test = |source: &str| {
        condition(source, &program)
            .unwrap()
            .test(&program.state, &[])
            .unwrap()
    };
    for source in [
        "1 + 2 * 3 == state.n",
        "10 - 2 - 1 == 7 && 7 / 2 == 3 && 7.0 / 2 == 3.5 && 7 % 4 == 3",
        "true || false && false",
        "!(1 > 2) == -state.n < 0",
        "contains(state.r.tags, \"a\") && len(state.r.tags[0] + \"é\") == 2",
        "true || 1 / 0 == 1",
    ] {
        assert!(test(source).holds, "{source}");
    }
    assert_eq!(
        test("state.n / 0 == 1").values,
        "state.n = 7, error: division by zero"
    );
    assert_eq!(
        test("-9223372036854775808 / -1 > 0").values,
        "error: the number overflowed"
    );
    assert!(
        program
            .update(&program.state, &json!({"n": "7"}))
            .unwrap_err()
            .contains("`state.n` is int")
    );
}

#[test]
fn nesting_is_refused_past_64_and_long_chains_are_fine() {
    let until = |condition: String| {
        report(&format!(
            "task {{ \"t\" }} verify {{ \"x\" }} until {{ {condition} }}"
        ))
    };
    let nested = |depth: usize| format!("{}false{}", "(".repeat(depth), ")".repeat(depth));
    assert_eq!(until(nested(64)), "");
    for deep in [
        nested(65),
        nested(200_000),
        "!".repeat(100_000) + "true",
        format!("[1]{}", "[0]".repeat(50_000)),
    ] {
        assert!(until(deep).starts_with("error: this is nested deeper than 64"));
    }
    assert_eq!(until(format!("0{} < 0", " + 1".repeat(20_000))), "");
}

fn generated(random: &mut fastrand::Rng, ty: char, depth: u32) -> String {
    let forms: &[&str] = match (ty, depth) {
        ('B', 0) => &["true", "state.b"],
        ('I', 0) => &["0", "-1", "9223372036854775807", "state.i", "state.o.n"],
        ('F', 0) => &["0.0", "1e308", "state.f"],
        ('S', 0) => &["\"é\"", "state.s"],
        ('B', _) => &[
            "!(B)",
            "(B) && (B)",
            "(B) || (B)",
            "I < F",
            "S >= S",
            "I == I",
            "contains(S, S)",
            "contains([I, F], I)",
        ],
        ('I', _) => &[
            "(I + I)",
            "I * I",
            "I / I",
            "I % I",
            "-(I)",
            "len(S)",
            "len(state.a)",
            "[I, I][I]",
        ],
        ('F', _) => &["(F - I)", "F * F", "I / (F)", "F % F"],
        _ => &["S + S", "state.a[I]"],
    };
    let form = forms[random.usize(..forms.len())];
    let mut fill = |c: char| {
        if "BIFS".contains(c) {
            generated(random, c, depth - 1)
        } else {
            c.to_string()
        }
    };
    form.chars().map(&mut fill).collect()
}

#[test]
fn a_well_typed_expression_never_meets_a_type_error() {
    let source = r#"task { "t" } verify { "x" } state { b: true, i: 2, f: 0.5, s: "", a: ["x"], o: { n: 1 } }"#;
    let program = Checked::source("p", source).spec.unwrap().program.unwrap();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..1500 {
        let source = generated(&mut random, 'B', 3);
        let values = condition(&source, &program)
            .unwrap()
            .test(&program.state, &[])
            .unwrap()
            .values;
        assert!(!values.contains("wrong type"), "{source}");
    }
}

#[test]
fn a_mutated_program_gets_a_spec_or_a_diagnostic() {
    let original: Vec<char> = include_str!("../../examples/raise_coverage.loop")
        .chars()
        .collect();
    let odd: Vec<char> = "{}[]()\"\\,:.-!=/*\n\t\u{1b}é漢“0 ".chars().collect();
    let mut random = fastrand::Rng::with_seed(9);
    for _ in 0..600 {
        let mut chars = original.clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..chars.len());
            let end = (at + random.usize(..12)).min(chars.len());
            chars.splice(at..end, random.choice(&odd).copied());
        }
        let checked = Checked::source("p", &chars.iter().collect::<String>());
        assert_eq!(
            checked.spec.is_none(),
            checked.report().starts_with("error: ")
        );
    }
}
