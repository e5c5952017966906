//! The real cargo as the gate.

use std::path::Path;

use crate::support::{Project, Reason, say, write};

const MANIFEST: &str = "[package]\nname = \"c\"\nedition = \"2021\"\n[lib]\ndoctest = false\n";

const THREE_TESTS: &str = "\
#[test] fn a() { assert_eq!(c::f(), 1) }
#[test] fn b() { assert_eq!(c::f(), 1) }
#[test] fn c() { assert_eq!(c::f(), 1) }
";

/// A library whose function returns this value, with a unit test that passes while it is below 9.
fn library(value: &str) -> String {
    format!("pub fn f() -> u8 {{ {value} }}\n#[test] fn stays() {{ assert!(f() < 9) }}\n")
}

fn crate_with(source: &str) -> Project {
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    Project::with(&[("Cargo.toml", MANIFEST), ("src/lib.rs", source)]).with_programs_of(toolchain)
}

#[test]
#[ignore = "builds a crate with cargo"]
fn in_the_sandbox_a_broken_test_and_a_broken_build_are_both_reverted() {
    let project = crate_with(&library("0"));
    project.write("tests/t.rs", THREE_TESTS);
    let replies = ["9", "oops", "1"].map(|value| write("src/lib.rs", &library(value)));

    let run = project.run_script(&replies).gate("cargo test");
    let result = run.flags("--ratchet strict --sandbox all").result();

    assert_eq!(result.reverted_steps(), [1, 2]);
    assert_eq!(result.reason, Some(Reason::GoalMet));
}

#[test]
#[ignore = "builds a crate with cargo"]
fn neither_ignoring_a_unit_test_nor_a_filter_that_matches_none_is_done() {
    let failing = "#[test] fn inline() { assert_eq!(f(), 1) }";
    let project = crate_with(&(library("0") + failing));
    let ignored = library("0") + "#[ignore] " + failing;

    for gate in ["cargo test", "cargo test no_such_test"] {
        let run = project.run_script(&[write("src/lib.rs", &ignored), say("Done.")]);
        let result = run.gate(gate).flags("--max-steps 2").result();

        assert_eq!(result.reason, Some(Reason::MaxSteps), "{gate}");
    }
}
