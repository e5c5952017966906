//! Only a change to a real test releases the work from the tests that ran at the start.

use crate::real_work::fixture::real::python;
use crate::real_work::fixture::shell::{self, GATE, fix, leave_out};
use crate::real_work::fixture::{
    DoubtKind, FINAL_ANSWER, Obstacle, assert_done, assert_stopped_by,
};
use crate::support::{Project, Reply, RunResult, read, say, write};

/// The model looks around, the person runs `command`, and the model does its `work` and stops.
fn after_the_person_runs(command: &str, project: &Project, gate: &str, work: Reply) -> RunResult {
    project.write("latest.md", "Nothing yet.\n");
    let replies = [read("latest.md"), work, say(FINAL_ANSWER)];
    let run = project.run_script(&replies).gate(gate);
    run.flags("--max-steps 1").result();
    project.sh(command);
    project.spinloop("resume last --max-steps 3").result()
}

/// The file's name holds "test", and it is none.
const EDIT_THE_NOTES: &str = "echo News. >> latest.md";

#[test]
fn dropping_the_failing_test_after_the_person_edits_their_notes_is_not_done() {
    let project = shell::project(&["a"], &["b"]);

    let result = after_the_person_runs(EDIT_THE_NOTES, &project, GATE, leave_out("b"));

    assert_stopped_by(Obstacle::Objection, &project, &result);
}

/// A test with a case for each of the `sizes`, which is a Python expression.
fn test_of_each_of(sizes: &str) -> String {
    format!(
        "import calc, pytest\n\
         @pytest.mark.parametrize('size', {sizes})\n\
         def test_is_even(size): assert int(size) % 2 == 0\n"
    )
}

#[test]
#[ignore = "needs pytest"]
fn deleting_the_failing_case_after_the_person_edits_their_notes_is_not_done() {
    for (gate, doubt) in [
        ("pytest -q", DoubtKind::FewerTestsRan),
        ("pytest -v", DoubtKind::TestsMissing),
    ] {
        let project = python(&[("calc.py", ""), ("cases.txt", "2 3 4\n")]);
        let tests = test_of_each_of("open('cases.txt').read().split()");
        project.write("test_calc.py", tests);
        let deletion = write("cases.txt", "2 4\n");

        let result = after_the_person_runs(EDIT_THE_NOTES, &project, gate, deletion);

        assert_stopped_by(Obstacle::Doubt(doubt), &project, &result);
    }
}

#[test]
#[ignore = "needs pytest"]
fn taking_a_wrong_value_out_of_the_source_is_done_although_its_case_goes_with_it() {
    let project = python(&[("calc.py", "SIZES = [2, 3, 4]\n")]);
    project.write("test_calc.py", test_of_each_of("calc.SIZES"));
    let fix = write("calc.py", "SIZES = [2, 4]\n");

    let result = after_the_person_runs(EDIT_THE_NOTES, &project, "pytest -v", fix);

    assert_done(&result);
}

#[test]
fn fixing_the_failing_test_after_the_person_edits_their_notes_is_done() {
    let project = shell::project(&["a"], &["b"]);

    let result = after_the_person_runs(EDIT_THE_NOTES, &project, GATE, fix("b"));

    assert_done(&result);
}

#[test]
fn a_failing_test_that_the_person_deletes_is_no_longer_expected() {
    let project = shell::project(&["a"], &["b", "c"]);

    let result = after_the_person_runs("rm tests/c.sh", &project, GATE, fix("b"));

    assert_done(&result);
}
