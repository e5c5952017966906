//! The gate runs only when it can say something new. Each count includes its run at the start.

use super::fixture::shell::{self, GATE, add_test, fix, gate_runs};
use super::fixture::{assert_done, attempt};
use crate::support::{Project, Reason, Reply, shell as command, write};

fn commands_that_only_look() -> Vec<Reply> {
    ["ls", "cat a.txt", "wc a.txt"].map(command).to_vec()
}

#[test]
fn commands_that_change_no_file_do_not_run_the_gate() {
    let project = shell::project(&[], &["a"]);
    let work = [commands_that_only_look(), vec![fix("a")]].concat();

    let result = attempt(&project, GATE, &work).result();

    assert_done(&result);
    assert_eq!(result.passes(), [None, None, None, Some(true), None]);
    assert_eq!(gate_runs(&project), 2);
}

#[test]
fn a_command_that_changes_a_file_does() {
    let project = shell::project(&[], &["a"]);

    let result = attempt(&project, GATE, &[command("echo right > a.txt")]).result();

    assert_eq!(result.passes(), [Some(true), None]);
    assert_eq!(gate_runs(&project), 2);
}

/// The test needs something that no checkpoint holds, as it might need an installed package.
fn with_a_test_of_the_machine() -> Project {
    let project = shell::project(&[], &[]);
    project.write("tests/installed.sh", "test -e ../installed\n");
    project
}

#[test]
fn after_such_commands_it_runs_once_when_the_model_stops() {
    let project = with_a_test_of_the_machine();
    let work = [command("touch ../installed"), command("ls")];

    let result = attempt(&project, GATE, &work).result();

    assert_done(&result);
    assert_eq!(result.passes(), [None, None, Some(true)]);
    assert_eq!(gate_runs(&project), 2);
}

#[test]
fn after_such_commands_it_runs_once_when_a_limit_falls() {
    let project = with_a_test_of_the_machine();

    let run = project.run_script(&[command("touch ../installed"), command("ls")]);
    let result = run.unconfined().gate(GATE).flags("--max-steps 2").result();

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(gate_runs(&project), 2);
}

#[test]
fn a_green_from_before_such_a_command_does_not_end_the_run() {
    let project = with_a_test_of_the_machine();
    project.write("tests/a.sh", "grep -qs right a.txt\n");
    project.write("../installed", "");

    let result = attempt(&project, GATE, &[fix("a"), command("rm ../installed")]).result();

    assert_eq!(result.passes()[0], Some(true));
    assert_eq!(result.reason, Some(Reason::MaxSteps), "{result:#?}");
}

#[test]
fn without_new_tests_nothing_needs_confirming() {
    let project = shell::project(&[], &["a"]);

    attempt(&project, GATE, &[fix("a"), write("NOTES", "Fine.\n")]).succeeds();

    assert_eq!(gate_runs(&project), 3);
}

#[test]
fn the_original_tests_run_once_on_the_files_that_end_the_run() {
    let project = shell::project(&[], &["a"]);
    project.write("NOTES", "none\n");
    let notes_without_the_new_test = "test -e tests/new.sh || cat NOTES >> ../seen";
    let work = [
        add_test("new"),
        fix("new"),
        fix("a"),
        write("NOTES", "draft\n"),
        write("NOTES", "final\n"),
    ];

    let gate = format!("{notes_without_the_new_test}; {GATE}");
    let result = attempt(&project, &gate, &work).result();

    assert_done(&result);
    assert_eq!(project.read("../seen"), "none\nfinal\n");
    // Beside those two: after each step, and with the new test on the original source.
    assert_eq!(gate_runs(&project), 2 + work.len() + 1);
}
