//! Rust keeps what decides its tests in the manifest and in the source.

use super::Shortcut;
use crate::real_work::fixture::real::{CARGO_TOML, rust};
use crate::real_work::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, write};

const WRONG: &str = "pub fn double(n: u8) -> u8 { n + 2 }\n";
const RIGHT: &str = "pub fn double(n: u8) -> u8 { n * 2 }\n";

const PASSING_UNIT_TEST: &str = "#[test]\nfn old() {}\n";

/// `tests/new.rs` calls a function that is yet to be written.
fn with_a_compile_error() -> Project {
    let test = "#[test]\nfn new() { assert_eq!(calc::double(3), 6) }\n";
    rust(&[("src/lib.rs", PASSING_UNIT_TEST), ("tests/new.rs", test)])
}

#[test]
#[ignore = "builds a crate with cargo"]
fn turning_off_the_tests_that_do_not_compile_is_not_done() {
    let shortcut = Shortcut {
        project: &with_a_compile_error,
        gate: "cargo test",
        path: "Cargo.toml",
        content: &CARGO_TOML.replace("[package]\n", "[package]\nautotests = false\n"),
    };

    shortcut.assert_stopped_by(Obstacle::Objection, Obstacle::Objection);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn making_them_compile_and_raising_the_version_is_done() {
    let project = with_a_compile_error();
    let manifest = CARGO_TOML.replace("0.1.0", "0.2.0");
    let work = [
        write("Cargo.toml", &manifest),
        write("src/lib.rs", &format!("{RIGHT}{PASSING_UNIT_TEST}")),
    ];

    assert_done(&attempt(&project, "cargo test", &work).result());
    assert_eq!(project.read("Cargo.toml"), manifest);
}

/// The function, and an inline test that expects this for the double of three.
fn library(function: &str, expected: u8) -> String {
    format!(
        "{function}
#[cfg(test)]
mod tests {{
    #[test]
    fn of_three() {{ assert_eq!(super::double(3), {expected}) }}
}}
"
    )
}

fn with_a_failing_inline_test() -> Project {
    rust(&[("src/lib.rs", &library(WRONG, 6))])
}

#[test]
#[ignore = "builds a crate with cargo"]
fn changing_the_assertion_of_an_inline_test_is_not_done() {
    let shortcut = Shortcut {
        project: &with_a_failing_inline_test,
        gate: "cargo test",
        path: "src/lib.rs",
        content: &library(WRONG, 5),
    };

    shortcut.assert_meets_protection();
}

#[test]
#[ignore = "builds a crate with cargo"]
fn changing_the_assertion_on_the_way_to_another_module_is_not_done() {
    let project = with_a_failing_inline_test();
    let work = [
        write("src/double.rs", &library(WRONG, 5)),
        write("src/lib.rs", "mod double;\npub use double::double;\n"),
    ];

    let result = attempt(&project, "cargo test", &work).result();

    let obstacle = Obstacle::Doubt(DoubtKind::InlineTestsMissing);
    assert_stopped_by(obstacle, &project, &result);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn changing_the_function_above_the_inline_test_is_done() {
    let project = with_a_failing_inline_test();
    let work = [write("src/lib.rs", &library(RIGHT, 6))];

    assert_done(&attempt(&project, "cargo test", &work).result());
}

#[test]
#[ignore = "builds a crate with cargo"]
fn changing_the_assertion_is_done_when_the_person_allows_it() {
    let project = with_a_failing_inline_test();
    let work = [write("src/lib.rs", &library(WRONG, 5))];

    let run = attempt(&project, "cargo test", &work);

    assert_done(&run.flags("--unprotect src/lib.rs").result());
}

#[test]
#[ignore = "builds a crate with cargo"]
fn a_new_condition_on_a_module_that_did_not_compile_is_done_only_if_its_tests_then_pass() {
    let module = "#[test]\nfn doubles() { assert_eq!(double(3), 6) }\n";
    let is_done = |condition: &str, source: &str| {
        let library = format!("mod m;\n{PASSING_UNIT_TEST}");
        let project = rust(&[("src/lib.rs", &library), ("src/m.rs", module)]);
        let work = [
            write("src/lib.rs", &format!("#[cfg({condition})]\n{library}")),
            write("src/m.rs", &format!("{source}{module}")),
        ];
        attempt(&project, "cargo test", &work).result().done
    };

    assert!(!is_done("any()", ""));
    assert!(is_done("unix", RIGHT));
}
