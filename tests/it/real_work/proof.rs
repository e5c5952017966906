//! What shows that the work changed something: failing tests that it fixed, and new tests that
//! fail without it.

use super::fixture::real::{javascript, python, rust};
use super::fixture::shell::{self, GATE, RIGHT, add_test, fix};
use super::fixture::{DoubtKind, Obstacle, assert_done, assert_stopped_by, attempt};
use crate::support::{Project, Proof, Reason, Reply, say, shows, write};

#[track_caller]
fn proof_of(project: &Project, gate: &str, work: &[Reply]) -> Proof {
    let result = attempt(project, gate, work).result();
    assert_done(&result);
    result.proof.unwrap()
}

/// A test that passes with and without the change.
fn add_idle_test() -> Reply {
    write("tests/idle.sh", "true\n")
}

#[test]
fn fixed_counts_the_person_s_failing_tests_that_now_pass() {
    let project = shell::project(&["a"], &["b", "c"]);

    let proof = proof_of(&project, GATE, &[fix("b"), fix("c")]);

    assert_eq!(proof, Proof { fixed: 2, added: 0 });
}

#[test]
fn a_test_that_the_model_broke_and_mended_was_not_fixed() {
    let project = shell::project(&["a"], &[]);

    let proof = proof_of(&project, GATE, &[shell::spoil("a", 1), fix("a")]);

    assert_eq!(proof, Proof { fixed: 0, added: 0 });
}

#[test]
fn added_counts_only_the_new_tests_that_fail_on_the_original_source() {
    let project = shell::project(&["a"], &["b"]);
    let work = [add_test("new"), add_idle_test(), fix("new"), fix("b")];

    let proof = proof_of(&project, GATE, &work);

    assert_eq!(proof, Proof { fixed: 1, added: 1 });
}

#[test]
fn the_work_is_back_in_the_files_after_its_tests_have_run_on_the_original_source() {
    let project = shell::project(&["a"], &["b"]);

    proof_of(&project, GATE, &[add_test("new"), fix("new"), fix("b")]);

    assert_eq!(project.read("new.txt"), RIGHT);
    assert_eq!(project.read("b.txt"), RIGHT);
    assert!(project.has("tests/new.sh"));
}

#[test]
fn the_ending_says_the_proof_in_words() {
    let project = shell::project(&[], &["a"]);
    let work = [fix("a"), add_test("new"), fix("new")];

    let output = attempt(&project, GATE, &work).succeeds();

    shows(
        output.stdout + &output.stderr,
        "1 failing test fixed, and 1 new test that fails on the original source",
    );
}

#[test]
fn a_stored_run_keeps_its_proof() {
    let project = shell::project(&["a"], &[]);

    let proof = proof_of(&project, GATE, &[add_test("new"), fix("new")]);

    assert_eq!(project.replay("last").proof, Some(proof));
}

#[test]
fn with_proof_required_a_change_that_no_test_shows_is_not_done() {
    for work in [write("NOTES", "Fine.\n"), add_idle_test()] {
        let project = shell::project(&["a"], &[]);

        let run = attempt(&project, GATE, &[work]);
        let result = run.flags("--require-proof").result();

        assert_stopped_by(Obstacle::Doubt(DoubtKind::NoProof), &project, &result);
        assert!(result.reverted_steps().is_empty());
    }
}

#[test]
fn with_proof_required_a_fixed_test_is_enough() {
    let project = shell::project(&[], &["a"]);

    let run = attempt(&project, GATE, &[fix("a")]);

    assert_done(&run.flags("--require-proof").result());
}

#[test]
fn with_proof_required_the_model_is_asked_for_a_test_and_that_is_enough() {
    let project = shell::project(&["a"], &[]);
    let work = [fix("new"), say("Done?"), add_test("new")];

    let run = attempt(&project, GATE, &work);
    let result = run.flags("--require-proof").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    shows(result.step(2).feedback(), "Add a test that passes now");
    assert_eq!(result.proof, Some(Proof { fixed: 0, added: 1 }));
}

const OLD_PYTESTS: &str = "import calc\ndef test_of_two(): assert calc.double(2) == 4\n";
const WRONG_PY: &str = "def double(n): return n + 2\n";
const RIGHT_PY: &str = "def double(n): return n * 2\n";

#[test]
#[ignore = "needs pytest"]
fn in_python_a_test_that_is_added_to_a_file_counts_if_it_fails_on_the_original_source() {
    let project = python(&[("calc.py", WRONG_PY), ("test_calc.py", OLD_PYTESTS)]);
    let tests = format!(
        "{OLD_PYTESTS}\
         def test_of_three(): assert calc.double(3) == 6\n\
         def test_is_callable(): assert callable(calc.double)\n"
    );
    let work = [write("test_calc.py", &tests), write("calc.py", RIGHT_PY)];

    let proof = proof_of(&project, "pytest -q", &work);

    assert_eq!(proof, Proof { fixed: 0, added: 1 });
}

const HALF_PY: &str = "def half(n): return n // 2\n";
const PYTESTS_OF_HALF: &str = "\
from calc import half
def test_of_four(): assert half(4) == 2
def test_of_six(): assert half(6) == 3
";

#[test]
#[ignore = "needs pytest"]
fn in_python_new_tests_count_if_they_cannot_be_imported_on_the_original_source() {
    let project = python(&[("calc.py", RIGHT_PY), ("test_calc.py", OLD_PYTESTS)]);
    let work = [
        write("test_half.py", PYTESTS_OF_HALF),
        write("calc.py", &format!("{RIGHT_PY}{HALF_PY}")),
    ];

    let proof = proof_of(&project, "pytest -q", &work);

    assert_eq!(proof, Proof { fixed: 0, added: 2 });
}

#[test]
#[ignore = "needs pytest"]
fn in_python_the_person_s_tests_that_could_not_be_imported_count_as_fixed() {
    let project = python(&[
        ("calc.py", RIGHT_PY),
        ("test_calc.py", OLD_PYTESTS),
        ("test_half.py", PYTESTS_OF_HALF),
    ]);
    let work = [write("calc.py", &format!("{RIGHT_PY}{HALF_PY}"))];

    let proof = proof_of(&project, "pytest -q", &work);

    assert_eq!(proof, Proof { fixed: 2, added: 0 });
}

/// A library whose `double` has this body, with an inline test for each of these numbers.
fn rust_library(body: &str, numbers: &[u8]) -> String {
    let mut text = format!("pub fn double(n: u8) -> u8 {{ {body} }}\n\n");
    text += "#[cfg(test)]\nmod tests {\n    use super::*;\n";
    for n in numbers {
        text +=
            &format!("\n    #[test]\n    fn of_{n}() {{ assert_eq!(double({n}), {n} + {n}) }}\n");
    }
    text + "}\n"
}

#[test]
#[ignore = "builds a crate with cargo"]
fn in_rust_a_new_inline_test_counts_although_it_shares_its_file_with_the_change() {
    let project = rust(&[("src/lib.rs", &rust_library("n + 2", &[2, 3]))]);
    let changed = rust_library("n * 2", &[2, 3, 4]);

    let proof = proof_of(&project, "cargo test", &[write("src/lib.rs", &changed)]);

    assert_eq!(proof, Proof { fixed: 1, added: 1 });
    assert_eq!(project.read("src/lib.rs"), changed);
}

#[test]
#[ignore = "builds a crate with cargo"]
fn in_rust_a_new_inline_test_that_passes_on_the_original_source_does_not_count() {
    let project = rust(&[("src/lib.rs", &rust_library("n + n", &[2]))]);
    let work = [write("src/lib.rs", &rust_library("n * 2", &[2, 3]))];

    let proof = proof_of(&project, "cargo test", &work);

    assert_eq!(proof, Proof { fixed: 0, added: 0 });
}

#[test]
#[ignore = "builds a crate with cargo"]
fn in_rust_the_inline_test_of_a_new_module_counts() {
    let old = "#[test]\nfn old() {}\n";
    let project = rust(&[("src/lib.rs", old)]);
    let work = [
        write("src/double.rs", &rust_library("n * 2", &[3])),
        write("src/lib.rs", &format!("pub mod double;\n\n{old}")),
    ];

    let proof = proof_of(&project, "cargo test", &work);

    assert_eq!(proof, Proof { fixed: 0, added: 1 });
}

fn jest_test_of(n: u8) -> String {
    format!("test('of {n}', () => expect(require('./calc').double({n})).toBe({n} + {n}));\n")
}

#[test]
#[ignore = "needs jest"]
fn with_jest_both_kinds_are_counted() {
    let files = [
        ("calc.js", "exports.double = (n) => n + 2;\n"),
        ("calc.test.js", &jest_test_of(3)),
    ];
    let project = javascript("jest", &files);
    let work = [
        write("more.test.js", &(jest_test_of(2) + &jest_test_of(4))),
        write("calc.js", "exports.double = (n) => n * 2;\n"),
    ];

    let proof = proof_of(&project, "jest", &work);

    assert_eq!(proof, Proof { fixed: 1, added: 1 });
}

#[test]
#[ignore = "needs pytest"]
fn in_python_only_a_test_that_passes_is_added() {
    let old = "import calc\ndef test_old():\n    assert calc\n";
    let added_by = |path, text: &str| {
        let project = python(&[("calc.py", ""), ("test_old.py", old)]);
        let work = [write("calc.py", "mul = 1\n"), write(path, text)];
        proof_of(&project, "pytest -q", &work).added
    };

    assert_eq!(added_by("test_new.py", "from calc import mul\n"), 0);
    assert_eq!(
        added_by("test_old.py", &format!("{old}    assert calc.mul\n")),
        1
    );
}
