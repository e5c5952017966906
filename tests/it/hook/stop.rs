//! What the Stop hook answers each time the agent tries to stop.

use serde::Deserialize;
use serde_json::json;

use crate::support::{Evidence, Invocation, Project, Reason, RunResult, TODO, shows, shows_all};

/// What Claude Code reads from the hook. With nothing in it, the agent stops untouched.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    decision: String,
    /// What the agent is told when it is blocked.
    reason: String,
    /// What the person is told when the agent may stop.
    system_message: String,
}

fn arm(project: &Project) -> Invocation<'_> {
    project.spinloop("hook start 'Empty the list.'")
}

fn armed_project() -> Project {
    let project = Project::todo("a\nb\n");
    arm(&project).gate(TODO).succeeds();
    project
}

fn call_hook<'a>(project: &'a Project, conversation: &str, words: &str) -> Invocation<'a> {
    let input = json!({
        "session_id": conversation,
        "cwd": project.path(""),
        "last_assistant_message": words,
    });
    project.spinloop("hook stop").stdin(&input.to_string())
}

fn stop_in(project: &Project, conversation: &str, words: &str) -> Answer {
    let output = call_hook(project, conversation, words).succeeds();
    if output.stdout.is_empty() {
        return Answer::default();
    }
    output.json()
}

fn stop(project: &Project, words: &str) -> Answer {
    stop_in(project, "one", words)
}

#[test]
fn without_an_armed_loop_the_agent_stops_untouched() {
    assert_eq!(stop(&Project::empty(), "Done."), Answer::default());
}

#[test]
fn a_loop_that_could_never_stop_is_not_armed() {
    let project = Project::empty();

    let start = arm(&project).flags("--max-steps 0");

    start.gets_refused(&["never stop"]);
}

#[test]
fn a_red_gate_blocks_the_agent_with_the_goal_and_the_verdict() {
    let answer = stop(&armed_project(), "Done.");

    assert_eq!(answer.decision, "block");
    shows_all(&answer.reason, &["Empty the list.", "SPINLOOP_FAILS=2"]);
}

#[test]
fn a_green_gate_releases_the_agent() {
    let project = armed_project();
    stop(&project, "Done.");
    project.write("todo.txt", "");

    let answer = stop(&project, "Done.");

    assert_eq!(answer.decision, "");
    shows(answer.system_message, "the gate is green");
    assert!(project.replay("last").done);
}

#[test]
fn another_conversation_in_the_same_folder_is_left_alone() {
    let project = armed_project();
    stop(&project, "Done.");

    assert_eq!(stop_in(&project, "another", "Done."), Answer::default());
}

#[test]
fn an_agent_that_is_a_step_of_one_of_our_loops_is_left_alone() {
    let project = armed_project().env("SPINLOOP_STEP", "1");
    assert_eq!(stop(&project, "Done."), Answer::default());

    let project = project.env("SPINLOOP_STEP", "");
    assert_eq!(stop(&project, "Done.").decision, "block");
}

#[test]
fn a_worse_turn_is_reverted_without_touching_data_that_it_brought_into_sight() {
    let project = Project::with(&[
        ("todo.txt", "a\nb\n"),
        (".gitignore", "raw\n"),
        ("raw/data", "precious"),
    ]);
    arm(&project).gate(TODO).succeeds();
    stop(&project, "Done.");
    project.sh("echo c >> todo.txt; : > .gitignore");

    let answer = stop(&project, "Done.");

    shows(answer.reason, "--unreverted");
    assert_eq!(project.replay("last").reverted_steps(), [2]);
    assert_eq!(project.read("todo.txt"), "a\nb\n");
    assert_eq!(project.read("raw/data"), "precious");
}

#[test]
fn green_work_goes_through_the_red_team_and_then_to_a_person() {
    let project = Project::todo("a\n");
    let start = arm(&project).gate(TODO);
    start.flags("--red-team 1 --human-gate").succeeds();
    project.write("todo.txt", "");

    shows(stop(&project, "Done.").reason, "Red team");
    shows(stop(&project, "<dry/>").reason, "<ready-for-review/>");
    let released = stop(&project, "<ready-for-review/>");
    let approved = project.spinloop("resume last --approve").result();

    shows(released.system_message, "waits for your review");
    assert_eq!(approved.evidence, Some(Evidence::Human));
}

#[test]
fn a_hook_that_is_killed_records_no_done() {
    let project = Project::empty();
    let kills_the_hook = "test -e armed && kill -9 $PPID";
    arm(&project).gate(kills_the_hook).succeeds();
    project.write("armed", "");

    call_hook(&project, "one", "Done.").output();

    assert_eq!(project.replay("last").reason, None);
}

#[test]
fn a_cancelled_loop_lets_the_agent_stop() {
    let project = armed_project();

    project.spinloop("cancel").succeeds();

    assert_eq!(stop(&project, "Done."), Answer::default());
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}

#[test]
fn cancelling_runs_the_notify_command() {
    let project = Project::todo("a\n");
    let start = arm(&project).gate(TODO);
    start.option("--notify", "cat >> ../notified").succeeds();

    project.spinloop("cancel").succeeds();

    let notified: RunResult = serde_json::from_str(&project.read("../notified")).unwrap();
    assert_eq!(notified.reason, Some(Reason::Cancelled));
}

#[test]
fn cancelling_lists_the_files_that_the_agent_changed() {
    let project = armed_project();
    project.write("todo.txt", "a\n");
    stop(&project, "One less.");

    project.spinloop("cancel").succeeds();

    let run = project.replay("last").run;
    let changes = project.journal_of(&run).ended().unwrap().changes;
    let paths: Vec<_> = changes.iter().map(|change| &change.path).collect();
    assert_eq!(paths, ["todo.txt"]);
}

#[test]
fn cancelling_in_the_middle_of_a_turn_lists_that_turn_s_changes_and_keeps_them() {
    let project = armed_project();
    project.write("todo.txt", "half way\n");

    project.spinloop("cancel").succeeds();

    let run = project.replay("last").run;
    let changes = project.journal_of(&run).ended().unwrap().changes;
    let paths: Vec<_> = changes.iter().map(|change| &change.path).collect();
    assert_eq!(paths, ["todo.txt"]);
    assert_eq!(project.read("todo.txt"), "half way\n");
}
