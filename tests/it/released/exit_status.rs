//! Scripts branch on the exit status, so each way of ending keeps its own.

use serde_json::json;

use crate::support::server::{Server, status};
use crate::support::{Invocation, Project, Reason, TODO, ask_human, say, set_state, shell, todo};

#[track_caller]
fn assert_ends(run: Invocation, reason: Reason, status: i32) {
    let output = run.arg("--json").output();
    let result = output.result();

    assert_eq!(result.reason, Some(reason));
    assert_eq!(result.done, reason == Reason::GoalMet);
    assert_eq!(output.status, status);
}

#[test]
fn a_green_gate_is_0() {
    let project = Project::todo("a\n");
    let run = project.run_script(&[todo("")]).gate(TODO);

    assert_ends(run, Reason::GoalMet, 0);
}

#[test]
fn a_model_that_stops_without_a_gate_is_1() {
    let project = Project::empty();
    let run = project.run_script(&[say("Finished.")]);

    assert_ends(run, Reason::ModelFinished, 1);
}

#[test]
fn the_step_limit_is_1() {
    let project = Project::todo("a\n");
    let run = project.run_script(&[todo("x\n"), todo("y\n")]).gate(TODO);

    assert_ends(run.flags("--max-iterations 1"), Reason::MaxSteps, 1);
}

#[test]
fn the_time_limit_is_1() {
    let project = Project::empty();
    let run = project.run_script(&[shell("sleep 999")]).unconfined();

    assert_ends(run.flags("--until timeout:0.3s"), Reason::Timeout, 1);
}

#[test]
fn the_budget_is_1() {
    let project = Project::empty().served_by(&Server::answering([]));
    let run = project.run_model("litellm:gpt-4o");

    assert_ends(run.flags("--budget 0.0001"), Reason::Budget, 1);
}

#[test]
fn a_stall_is_1() {
    let project = Project::empty();

    assert_ends(project.run_script(&[]), Reason::Stalled, 1);
}

#[test]
fn a_broken_invariant_is_1() {
    let program = r#"task { "t" } state { n: 0 } invariant { state.n < 1 } verify { "false" }"#;
    let project = Project::with(&[("p.loop", program)]);
    let replies = [set_state(json!({"n": 1}))];
    let run = project.spinloop("run p.loop").replies(&replies);

    assert_ends(run, Reason::Invariant, 1);
}

#[test]
fn bad_input_is_2() {
    let project = Project::empty();

    for line in ["run Go. --no-such-flag", "run Go.", "replay no-such-run"] {
        assert_eq!(project.spinloop(line).output().status, 2, "{line}");
    }
}

#[test]
fn a_question_for_a_person_is_3() {
    let project = Project::empty();
    let run = project.run_script(&[ask_human("Which one?")]);

    assert_ends(run, Reason::NeedsHuman, 3);
}

#[test]
fn an_error_is_4() {
    let server = Server::answering([status(401, "", "{}")]);
    let project = Project::empty().served_by(&server);

    assert_ends(project.run_model("litellm:gpt-4o"), Reason::Error, 4);
}

#[test]
fn a_cancelled_run_is_130() {
    let project = Project::empty();
    let run = project.run_script(&[]).flags("--paused").spawn();
    project.wait_for_event("paused");

    project.spinloop("cancel").succeeds();

    assert_eq!(run.wait(), Some(130));
    assert_eq!(project.replay("last").reason, Some(Reason::Cancelled));
}

#[test]
fn looking_at_a_run_that_is_not_done_is_0() {
    let project = Project::empty();
    assert!(!project.run_script(&[say("Finished.")]).result().done);

    for line in ["replay last", "export last", "compare last last"] {
        project.spinloop(line).succeeds();
    }
}

/// Claude Code reads 2 as "do not stop", which a fault of ours must never say.
#[test]
fn a_fault_in_the_stop_hook_is_1() {
    let project = Project::empty();

    let output = project.spinloop("hook stop").stdin("not JSON").output();

    assert_eq!(output.status, 1);
}
