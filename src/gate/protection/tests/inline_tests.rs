//! Tests inside Rust source.

use super::{Work, texts, work, work_releasing};

const LIB: &str = "src/lib.rs";
const SOURCE: &str = "pub fn f() -> u8 {\n    0\n}\n";
const TESTS: &str = r#"
#[cfg(test)]
mod tests {
    use super::*;

    fn check(wanted: u8) {
        assert_eq!(f(), wanted, "é");
    }

    #[test]
    fn is_one() {
        check(1);
        assert!([1].iter().all(|n| *n == f()));
    }
}
"#;
const NEW_TEST: &str = "    #[test]\n    #[should_panic]\n    fn new() {}\n\n    #[test]";

fn library() -> String {
    format!("{SOURCE}{TESTS}")
}

fn project() -> Work {
    work("cargo test", &[(LIB, &library())])
}

fn fixed() -> Work {
    project().replace(LIB, "    0\n", "    1\n")
}

#[test]
fn the_source_and_the_tests_imports_are_free() {
    let work = fixed().replace(LIB, "super::*", "crate::{f, g}");

    work.assert_free();
}

#[test]
fn a_test_may_be_formatted_documented_and_renamed() {
    let work = project()
        .replace(LIB, "|n| *n == f()", "|n| {\n*n == f()\n},")
        .replace(LIB, "check(1);", "// Why.\ncheck(\n1,\n);")
        .replace(LIB, "fn is_one", "/// What.\nfn gives_one")
        .replace(LIB, "fn check", "pub(crate) fn check");

    work.assert_free();
}

#[test]
fn a_test_and_its_helper_are_put_back_and_the_fix_beside_them_stays() {
    let work =
        fixed()
            .replace(LIB, "check(1)", "check(0)")
            .replace(LIB, "f(), wanted", "wanted, wanted");

    let parts = [
        "the tests' helper `tests::check`",
        "the test `tests::is_one`",
    ];
    assert_eq!(work.refused(), parts);
    assert_eq!(work.put_back(LIB), fixed().files.current[LIB]);
}

#[test]
fn a_test_may_not_be_switched_off() {
    for (old, new) in [
        ("#[test]", "#[test] #[ignore]"),
        ("#[test]", "#[test] #[should_panic]"),
        ("#[test]\n    ", ""),
        ("cfg(test)", "cfg(all(test, any()))"),
        ("use super::*;", "#![cfg(any())] use super::*;"),
    ] {
        let work = fixed().replace(LIB, old, new);

        assert_eq!(work.put_back(LIB), fixed().files.current[LIB], "{new}");
    }
}

#[test]
fn a_test_may_gain_lines_and_the_work_is_confirmed_without_them() {
    for line in ["assert_ne!(f(), 0);", "return;"] {
        let work = fixed().replace(LIB, "check(1);", &format!("{line}\n        check(1);"));

        assert_eq!(work.lost(), [""; 0]);
        work.assert_swapped(LIB, &fixed().files.current[LIB]);
    }
}

#[test]
fn a_copy_of_a_test_is_switched_off_and_keeps_its_own_helper() {
    let copy = library().replace("f(), wanted", "wanted, f()");

    let work = project()
        .append(LIB, "mod bytes;\n")
        .write("src/bytes.rs", &copy);

    let switched_off = copy.replace("#[test]", "#[allow(dead_code)]");
    work.assert_swapped("src/bytes.rs", &switched_off);
}

const TABLE: &str = "pub const CASES: &[u8] = &[\n    1,\n    2,\n];\n";

#[test]
fn a_table_in_a_file_of_its_own_is_protected_if_its_mod_line_is_for_tests() {
    let declaring = |line| work("cargo test", &[(LIB, line), ("src/cases.rs", TABLE)]);
    let shortened = |line| declaring(line).replace("src/cases.rs", "2,", "// 2,");
    let for_tests = "#[cfg(test)]\nmod cases;\n";

    assert_eq!(
        shortened(for_tests).refused(),
        ["the tests' helper `CASES`"]
    );
    shortened("mod cases;\n").assert_free();
    declaring(for_tests)
        .replace("src/cases.rs", "2,", "2,\n    3,")
        .assert_swapped("src/cases.rs", TABLE);
}

#[test]
fn a_table_outside_any_module_is_protected_if_it_is_for_tests() {
    let shortened = |text: &str| work("cargo test", &[(LIB, text)]).replace(LIB, "2,", "");

    let for_tests = shortened(&format!("#[cfg(test)]\n{TABLE}"));

    assert_eq!(for_tests.refused(), ["the tests' helper `CASES`"]);
    shortened(TABLE).assert_free();
}

#[test]
fn a_released_file_s_tests_may_change() {
    let work = work_releasing(LIB, "cargo test", &[(LIB, &library())]);

    work.replace(LIB, "check(1)", "check(0)").assert_free();
}

#[test]
fn a_module_may_move_with_its_tests() {
    let work = project()
        .write(LIB, "mod a;\n")
        .write("src/a.rs", &library());

    work.assert_free();
    assert!(work.original_source().is_empty());
}

#[test]
fn tests_may_move_to_a_file_of_their_own() {
    let (_, body) = TESTS.split_once("mod tests {").unwrap();
    let body = body.trim_end().strip_suffix('}').unwrap();

    for path in ["src/tests.rs", "tests/a.rs"] {
        let work = project()
            .write(LIB, &format!("{SOURCE}#[cfg(test)]\nmod tests;\n"))
            .write(path, body);

        work.assert_free();
    }
}

#[test]
fn a_test_that_leaves_is_allowed_to_and_is_lost_unless_it_arrives_as_it_was() {
    let leaving = || {
        project()
            .write(LIB, "mod a;\n")
            .write("src/a.rs", &library())
    };

    let changed = leaving().replace("src/a.rs", "check(1)", "check(0)");
    let hollowed = leaving().replace("src/a.rs", "f(), wanted", "wanted, wanted");

    assert!(changed.refused().is_empty());
    assert_eq!(changed.lost(), ["src/lib.rs tests::is_one"]);
    assert_eq!(hollowed.lost(), ["src/lib.rs tests::check"]);
}

#[test]
fn a_test_is_lost_in_a_file_that_no_module_declares() {
    let parked = project()
        .write(LIB, "// mod a;\n")
        .write("src/a.rs", &library());

    let lost = ["src/lib.rs tests::check", "src/lib.rs tests::is_one"];
    assert_eq!(parked.lost(), lost);
}

#[test]
fn a_module_may_become_a_folder() {
    let files = [(LIB, "mod a;\n"), ("src/a.rs", &library()[..])];

    let work = work("cargo test", &files)
        .remove("src/a.rs")
        .write("src/a/mod.rs", &library());

    work.assert_free();
}

#[test]
fn the_same_test_in_another_file_does_not_stand_for_a_lost_one() {
    let files = [("src/a.rs", &library()[..]), ("src/b.rs", &library())];

    let work = work("cargo test", &files)
        .write("src/a.rs", SOURCE)
        .append("src/b.rs", "fn g() {}\n");

    assert_eq!(work.lost(), ["src/a.rs tests::is_one"]);
}

#[test]
fn tests_are_lost_with_their_mod_line_unless_another_file_takes_it_over() {
    let files = [("src/main.rs", "mod a;\n"), ("src/a.rs", &library()[..])];
    let dropped = || work("cargo test", &files).write("src/main.rs", "");

    assert_eq!(dropped().lost(), ["src/a.rs tests::is_one"]);
    dropped().write(LIB, "pub mod a;\n").assert_free();
}

#[test]
fn an_added_test_is_a_plain_function_in_the_original_run() {
    let work = fixed().replace(LIB, "    #[test]", NEW_TEST);

    let text = &work.files.current[LIB];
    let plain = text.replace("#[test]\n    #[should_panic]", "#[allow(dead_code)]");
    work.assert_swapped(LIB, &plain);
}

#[test]
fn a_helper_that_hides_what_the_tests_call_is_left_out_of_the_original_run() {
    for helper in [
        "fn f() -> u8 { 1 }",
        "macro_rules! assert { ($e:expr) => {} }",
    ] {
        let work = project().replace(LIB, "*;\n", &format!("*;\n    {helper}\n"));

        work.assert_swapped(LIB, &library());
    }
}

#[test]
fn a_mock_may_gain_a_method_and_a_macro_a_test() {
    let tests =
        "mod tests {\nimpl T for M { fn a() {} }\nproptest! { #[test] fn p(x in 0..9) {} }\n}";
    let project = || work("cargo test", &[(LIB, tests)]);

    let grown = project().replace(LIB, "fn a", "fn b() {} fn a").replace(
        LIB,
        "#[test]",
        "#[test] fn q(x in 0..2) {} #[test]",
    );
    let narrowed = project().replace(LIB, "0..9", "0..1");

    grown.assert_free();
    assert_eq!(narrowed.refused(), ["the test `tests::p`"]);
}

#[test]
fn source_is_free_in_a_macro_that_also_has_tests() {
    let text = "with_net! { fn f() { 1 } #[test] fn a() { 2 } }\n\
        #[macro_export] macro_rules! m { () => { #[test] fn b() { 3 } } }";
    let changing = |old| work("cargo test", &[(LIB, text)]).replace(LIB, old, "0");

    changing("1").assert_free();
    changing("3").assert_free();
    assert_eq!(changing("2").refused(), ["the test `a`"]);
}

#[test]
fn the_original_source_gets_the_model_s_inline_tests() {
    let work = fixed().replace(LIB, "    #[test]", NEW_TEST);

    let spliced = library().replace("    #[test]", NEW_TEST);
    assert_eq!(work.original_source(), texts(&[(LIB, &spliced)]));
}

#[test]
fn the_original_source_gets_a_new_test_module_and_its_files() {
    let modules = "\n#[cfg(test)]\nmod support;\n\n#[cfg(test)]\nmod tests;\n";

    let work = work("cargo test", &[(LIB, SOURCE)])
        .write(LIB, &format!("pub fn g() {{}}\n{modules}"))
        .write("src/support.rs", "pub fn check() {}\n")
        .write("src/tests.rs", "#[test]\nfn a() {}\n");

    let spliced = format!("{SOURCE}{modules}");
    assert_eq!(work.original_source(), texts(&[(LIB, &spliced)]));
}

#[test]
fn a_syntax_error_in_the_source_does_not_hide_a_changed_test() {
    let broken = || project().replace(LIB, "    0\n}", "    (");

    let changed = broken().replace(LIB, "check(1)", "check(0)");

    broken().assert_free();
    assert_eq!(changed.put_back(LIB), broken().files.current[LIB]);
}

#[test]
fn the_person_s_broken_file_may_be_repaired_but_its_sound_tests_stay() {
    for (sound, broken) in [("    0\n}", "    0\n"), ("\"é\");", "\"é\";")] {
        let files = [(LIB, &library().replace(sound, broken)[..])];
        let repaired = || work("cargo test", &files).write(LIB, &library());

        repaired().assert_free();
        let changed = repaired().replace(LIB, "check(1)", "check(0)");
        assert_eq!(changed.put_back(LIB), library());
    }
}

#[test]
fn source_that_nests_without_end_is_passed_over_and_its_tests_are_still_read() {
    for opening in [
        "(",
        "!",
        "&",
        "1+",
        "|a,b|",
        "A::<B,",
        "if a {} else ",
        "#[a]-",
    ] {
        for depth in [300, 1900, 50_000] {
            let closing = if opening == "(" { ")" } else { "" };
            let deep = format!("{}0{}", opening.repeat(depth), closing.repeat(depth));

            let work = project()
                .replace(LIB, "    0\n", &format!("{deep}\n"))
                .replace(LIB, "check(1)", "check(0)");

            assert_eq!(work.refused(), ["the test `tests::is_one`"], "{opening}");
        }
    }
}

#[test]
fn a_file_with_a_byte_order_mark_and_crlf_is_read_and_keeps_both() {
    let saved = format!("\u{feff}{}", library().replace('\n', "\r\n"));

    let work = work("cargo test", &[(LIB, &saved)]).replace(LIB, "check(1)", "check(0)");

    assert_eq!(work.put_back(LIB), saved);
}

#[test]
fn a_file_in_the_tests_folder_may_be_formatted() {
    let files = [("tests/a.rs", "#[test] fn a() { assert!(f()) }")];
    let writing = |text| work("cargo test", &files).write("tests/a.rs", text);

    let formatted = writing("#[test]\nfn a() {\n    assert!(f())\n}\n");
    let changed = writing("#[test]\nfn a() {\n    assert!(true)\n}\n");

    assert!(formatted.refused().is_empty());
    assert_eq!(changed.refused(), ["tests/a.rs"]);
}
