//! What holds for any source. The seed is fixed, so a failure comes back on the next run.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{evaluate, program_with};
use crate::domain::Program;
use crate::lang::Checked;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_well_typed_expression_never_meets_a_type_error(source in well_typed_condition()) {
        let values = evaluate(&source, &WITH_EVERY_TYPE).values;

        prop_assert!(!values.contains("wrong type"), "{values}");
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_program_gets_a_spec_or_an_error(source in damaged_program()) {
        let checked = Checked::source("fix.loop", &source);

        prop_assert_eq!(checked.spec.is_none(), checked.report().starts_with("error: "));
    }
}

static WITH_EVERY_TYPE: LazyLock<Program> = LazyLock::new(|| {
    program_with(
        r#"state { flag: true, int: 2, float: 0.5, text: "", list: ["x"], object: { int: 1 } }"#,
    )
});

/// The ways to write a value of one type.
struct Forms {
    /// Stands for any value of this type in a compound form.
    placeholder: char,
    simple: &'static [&'static str],
    compound: &'static [&'static str],
}

const FORMS: [Forms; 4] = [
    Forms {
        placeholder: 'B',
        simple: &["true", "state.flag"],
        compound: &[
            "!(B)",
            "(B) && (B)",
            "(B) || (B)",
            "I < F",
            "S >= S",
            "I == I",
            "contains(S, S)",
            "contains([I, F], I)",
        ],
    },
    Forms {
        placeholder: 'I',
        simple: &[
            "0",
            "-1",
            "9223372036854775807",
            "state.int",
            "state.object.int",
        ],
        compound: &[
            "(I + I)",
            "I * I",
            "I / I",
            "I % I",
            "-(I)",
            "len(S)",
            "len(state.list)",
            "[I, I][I]",
        ],
    },
    Forms {
        placeholder: 'F',
        simple: &["0.0", "1e308", "state.float"],
        compound: &["(F - I)", "F * F", "I / (F)", "F % F"],
    },
    Forms {
        placeholder: 'S',
        simple: &["\"é\"", "state.text"],
        compound: &["S + S", "state.list[I]"],
    },
];

fn well_typed_condition() -> impl Strategy<Value = String> {
    // No form has more than three placeholders, so three levels need at most 1 + 3 + 9 + 27.
    let choices = prop::collection::vec(any::<Index>(), 40);
    choices.prop_map(|choices| fill("B", 3, &mut choices.into_iter()))
}

/// Replaces each placeholder with a form of its type, compound ones down to this depth.
fn fill(template: &str, depth: u32, choices: &mut impl Iterator<Item = Index>) -> String {
    let mut source = String::new();
    for character in template.chars() {
        let Some(forms) = FORMS.iter().find(|forms| forms.placeholder == character) else {
            source.push(character);
            continue;
        };
        let choice = choices.next().unwrap();
        if depth == 0 {
            source += *choice.get(forms.simple);
        } else {
            let form = *choice.get(forms.compound);
            source += &fill(form, depth - 1, choices);
        }
    }
    source
}

/// A real program, with a few short stretches each replaced by a character that means trouble.
fn damaged_program() -> impl Strategy<Value = String> {
    let troublesome: Vec<char> = "{}[]()\"\\,:.-!=/*\n\t\u{1b}é漢“0 ".chars().collect();
    let damage = (any::<Index>(), 0..12_usize, select(troublesome));
    prop::collection::vec(damage, 1..4).prop_map(|damages| {
        let original = include_str!("../../../examples/raise_coverage.loop");
        let mut characters: Vec<char> = original.chars().collect();
        for (place, length, replacement) in damages {
            let start = place.index(characters.len());
            let end = characters.len().min(start + length);
            characters.splice(start..end, [replacement]);
        }
        String::from_iter(characters)
    })
}
