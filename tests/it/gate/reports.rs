//! `--report`: a runner is measured by the JUnit XML that it writes.

use crate::support::{Project, Reason, Reply, RunResult, Status, say, shows, write};

const RED: &str = include_str!("../../fixtures/reports/maven.red.xml");
const GREEN: &str = include_str!("../../fixtures/reports/maven.green.xml");

/// Delivers the report that `state` names, and always exits 0, so only the report can be red.
const DELIVER: &str = "mkdir -p out && cp ../$(cat state).xml out/junit.xml";

/// Real reports lie beside the workdir, for a gate to deliver.
fn project() -> Project {
    let project = Project::with(&[("state", "red")]);
    project.write("../red.xml", RED);
    project.write("../green.xml", GREEN);
    project
}

fn attempt(project: &Project, gate: &str, glob: &str, replies: &[Reply]) -> RunResult {
    let run = project.run_script(replies).unconfined().gate(gate);
    run.option("--report", glob)
        .option("--max-steps", &replies.len().to_string())
        .result()
}

fn idle_then_fix() -> [Reply; 3] {
    [write("notes", "a"), write("state", "green"), say("Done.")]
}

#[track_caller]
fn assert_measured_and_done(result: &RunResult) {
    assert_eq!(result.failures()[..2], [Some(2), Some(0)]);
    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.proof.unwrap().fixed, 2);
}

#[test]
fn the_model_is_told_of_the_failures_in_a_report() {
    let result = attempt(&project(), DELIVER, "out/*.xml", &idle_then_fix());

    assert_measured_and_done(&result);
    let feedback = result.step(1).feedback();
    shows(feedback, "At CalcTest.java:6:\n- calc.CalcTest::subtracts");
    shows(feedback, "expected:<2> but was:<8>");
}

#[test]
fn a_report_that_git_ignores_is_read() {
    let project = project();
    project.write(".gitignore", "out/\n");
    project.commit_all();

    let result = attempt(&project, DELIVER, "**/junit.xml", &idle_then_fix());

    assert_measured_and_done(&result);
}

#[test]
fn a_report_outside_the_workdir_is_read() {
    for is_absolute in [false, true] {
        let project = project();
        let above = if is_absolute {
            project.root()
        } else {
            "..".as_ref()
        };
        let glob = format!("{}/junit*.xml", above.display());
        let gate = "cp ../$(cat state).xml ../junit.xml";

        assert_measured_and_done(&attempt(&project, gate, &glob, &idle_then_fix()));
    }
}

#[test]
fn a_red_report_from_an_earlier_run_is_ignored_and_kept() {
    let project = project();
    project.write("out/earlier.xml", RED);

    let result = attempt(&project, DELIVER, "out/*.xml", &idle_then_fix());

    assert_measured_and_done(&result);
    assert_eq!(project.read("out/earlier.xml"), RED);
}

#[test]
fn a_green_report_that_the_model_writes_is_not_the_gate_s() {
    let gate = format!("test -e off || ({DELIVER})");
    let replies = [
        write("out/junit.xml", GREEN),
        write("off", ""),
        write("out/junit.xml", GREEN),
        say("Done."),
    ];

    let result = attempt(&project(), &gate, "out/*.xml", &replies);

    assert!(!result.done);
    assert!(!result.passes().contains(&Some(true)));
}

#[test]
fn a_report_wins_over_the_output() {
    let output = include_str!("../../fixtures/runners/pytest.green.txt");
    let project = project();
    project.write("../output", output);
    let gate = format!("cat ../output; {DELIVER}");

    assert_measured_and_done(&attempt(&project, &gate, "out", &idle_then_fix()));
}

#[test]
fn a_stated_count_wins_over_a_report() {
    let gate = format!("{DELIVER}; echo SPINLOOP_FAILS=7; exit 1");

    let result = attempt(&project(), &gate, "out", &[write("notes", "a")]);

    assert_eq!(result.failures(), [Some(7)]);
}

#[test]
fn a_report_that_cannot_be_read_is_doubted_and_nothing_is_reverted() {
    let project = project();
    project.write("../green.xml", &GREEN[..GREEN.len() / 2]);

    let result = attempt(&project, DELIVER, "out", &[write("state", "green")]);

    assert!(!result.done);
    assert_eq!(result.statuses(), [Some(Status::Doubted)]);
    shows(result.step(1).feedback(), "out/junit.xml cannot be read");
    assert_eq!(project.read("state"), "green");
}

#[test]
fn a_bad_glob_is_refused_before_the_run() {
    let project = project();

    let run = project.run_script(&[]).gate(DELIVER);

    run.option("--report", "out/[.xml")
        .gets_refused(&["`out/[.xml` is not a glob"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_pytest_could_not_load_is_followed_through_its_reports() {
    let tests = "from calc import f\ndef test_a(): assert f() == 1\ndef test_b(): assert f()\n";
    let project = Project::with(&[("calc.py", ""), ("test_calc.py", tests)]).with_tools();
    let replies = [
        write("calc.py", "def f(): return 20\n"),
        write("calc.py", "def f(): return 1\n"),
        say("Done."),
    ];
    let gate = "pytest --junitxml=junit.xml >/dev/null";

    let result = attempt(&project, gate, "junit.xml", &replies);

    assert_eq!(result.failures()[..2], [Some(1), Some(0)]);
    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.proof.unwrap().fixed, 2);
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_a_fail_fast_report_left_out_may_turn_out_to_be_skipped() {
    let tests = "\
import calc, pytest
def test_a(): assert calc.n == 1
@pytest.mark.skip
def test_b(): pass
";
    let project = Project::with(&[("calc.py", "n = 20\n"), ("test_calc.py", tests)]).with_tools();
    let replies = [write("calc.py", "n = 1\n"), say("Done.")];

    let result = attempt(&project, "pytest -x --junitxml=j.xml", "j.xml", &replies);

    assert_eq!(result.reason, Some(Reason::GoalMet));
}

#[test]
#[ignore = "needs jest"]
fn a_file_that_the_report_leaves_out_is_still_seen_not_to_load() {
    let files = [
        ("package.json", "{}"),
        ("a.test.js", "require('./absent');"),
    ];
    let project = Project::with(&files).with_tools();
    project.write(
        "../green.xml",
        include_str!("../../fixtures/reports/jest.green.xml"),
    );
    let gate = "jest; cp ../green.xml junit.xml";

    let result = attempt(&project, gate, "junit.xml", &[write("notes", "a")]);

    assert_eq!(result.statuses(), [Some(Status::Red)]);
}
