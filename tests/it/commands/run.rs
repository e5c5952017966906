//! What `run` reports and leaves behind, and where it finds its model.

use crate::support::{Evidence, Output, Project, Reason, RunResult, TODO, read, say, shows, todo};

/// A run whose model reads, improves the list, claims too early to be done, and then finishes.
fn run_to_green(project: &Project) -> RunResult {
    project.write("todo.txt", "a\nb\n");
    let replies = [
        read("todo.txt"),
        todo("a\n"),
        say("DONE, all tests pass."),
        todo(""),
    ];
    project.run_script(&replies).gate(TODO).result()
}

#[test]
fn a_loop_ends_when_its_gate_passes() {
    let result = run_to_green(&Project::empty());

    assert_eq!(result.reason, Some(Reason::GoalMet));
    assert_eq!(result.evidence, Some(Evidence::Command));
    assert_eq!(result.failures(), [None, Some(1), None, Some(0), None]);
}

#[test]
fn the_result_holds_what_each_call_gave() {
    let result = run_to_green(&Project::empty());

    assert_eq!(result.step(1).observation(), "a\nb\n");
    assert_eq!(result.step(2).observation(), "wrote todo.txt");
}

#[test]
fn a_scripted_run_says_so_and_costs_nothing() {
    let result = run_to_green(&Project::empty());

    assert!(result.scripted);
    assert_eq!(result.cost, Some(0.0));
}

#[test]
fn a_model_that_claims_to_be_done_is_told_that_the_gate_is_red() {
    let project = Project::empty();

    let result = run_to_green(&project);

    let request = project.journal_of(&result.run).last_actor_request();
    shows(request, "You are not done: the gate is red.");
}

#[test]
fn a_replay_gives_the_result_that_the_run_gave() {
    let project = Project::empty();

    let result = run_to_green(&project);

    assert_eq!(project.replay("last"), result);
}

#[test]
fn a_run_leaves_nothing_of_its_own_in_the_workdir() {
    let project = Project::empty();

    run_to_green(&project);

    assert_eq!(project.sh("ls -A"), "todo.txt\n");
}

#[test]
fn only_its_owner_can_read_the_record() {
    let project = Project::empty();

    run_to_green(&project);

    assert_eq!(project.sh("find ../data/runs ! -perm 600 ! -perm 700"), "");
}

#[test]
fn the_model_comes_from_the_flag_or_else_the_environment_or_else_the_config() {
    let project = Project::empty();
    let configured = project.script(&[say("config")]);
    let variable = project.script(&[say("variable")]);

    // The config is saved as some editors on Windows would save it.
    project.write_config(&format!("\u{feff}model = \"{configured}\"\r\n"));
    assert_eq!(project.spinloop("run Go.").result().summary, "config");

    let project = project.env("SPINLOOP_MODEL", &variable);
    assert_eq!(project.spinloop("run Go.").result().summary, "variable");

    assert_eq!(project.run_script(&[say("flag")]).result().summary, "flag");
}

#[test]
fn escape_sequences_never_reach_headless_output() {
    let project = Project::with(&[("evil", "\x1b]52;c;eA==\x07\x1b[2Jtext")]);
    let replies = [read("evil"), say("\x1b[31mred\u{9b}")];

    let run = project.spinloop("run").arg("Go\x1b[1m.").replies(&replies);
    let outputs = [
        run.output(),
        project.spinloop("replay last").succeeds(),
        project.spinloop("runs").succeeds(),
    ];

    for output in outputs {
        let printed = output.stdout + &output.stderr;
        assert!(!printed.contains(['\x1b', '\u{9b}']), "{printed:?}");
    }
}

#[test]
fn a_reader_that_closes_the_pipe_is_no_fault() {
    let project = Project::empty();
    run_to_green(&project);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    let mut export = project.spinloop("export last").into_command();
    let output = Output::of(export.stdout(writer));

    assert_eq!(output.status, 0);
    assert_eq!(output.stderr, "");
}
