//! An agent CLI that stumbles does not cost the run. Shell scripts stand in for Claude Code.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::stand_in::{FINISH, with_claude};
use crate::support::{Invocation, Project, Reason, TODO, say, shows, todo};

fn print(event: Value) -> String {
    format!("echo '{event}'")
}

fn think() -> String {
    print(json!({"type": "assistant", "message": {"content": [{"type": "text", "text": "Hm."}]}}))
}

fn fail_with(status: u16) -> String {
    print(
        json!({"type": "result", "is_error": true, "api_error_status": status, "errors": ["No."]}),
    )
}

fn reach_the_limit(lifts_in_seconds: u64) -> String {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs();
    let limit = json!({"status": "rejected", "resetsAt": now + lifts_in_seconds});
    let event = print(json!({"type": "rate_limit_event", "rate_limit_info": limit}));
    format!(
        "{event}; {}",
        print(json!({"type": "result", "is_error": true}))
    )
}

/// Its first invocation runs this script, and any later one does the work.
fn stumbling_once(script: &str) -> Project {
    with_claude(&format!(
        "if mkdir ../once; then {script}; else : > todo.txt; {FINISH}; fi"
    ))
}

fn run(project: &Project) -> Invocation<'_> {
    project.run_model("cli:claude").gate(TODO)
}

#[test]
fn an_overload_or_a_crash_at_work_is_tried_again_and_a_bad_request_or_flag_is_not() {
    for (script, reason) in [
        (fail_with(529), Reason::GoalMet),
        (format!("{}; kill -9 $$", think()), Reason::GoalMet),
        (fail_with(400), Reason::Error),
        ("echo unknown option >&2; exit 2".to_owned(), Reason::Error),
    ] {
        let project = stumbling_once(&script);

        assert_eq!(run(&project).result().reason, Some(reason), "{script}");
    }
}

#[test]
fn good_work_before_a_crash_is_checked_by_the_gate_and_needs_no_second_try() {
    let project = with_claude(&format!(
        "{}; : > todo.txt; echo >> ../tries; exit 1",
        think()
    ));

    let output = run(&project).succeeds();

    shows(&output.stderr, "the gate checks what it had done");
    assert_eq!(project.read("../tries"), "\n");
}

#[test]
fn a_gate_that_was_green_all_along_does_not_make_half_the_work_done() {
    let project = stumbling_once(&format!("{}; touch half; exit 1", think()));
    project.write("todo.txt", "");

    assert_eq!(run(&project).result().steps.len(), 2);
}

#[test]
fn a_plan_s_limit_is_waited_out_until_it_lifts() {
    let soon = stumbling_once(&reach_the_limit(0));
    let in_an_hour = stumbling_once(&reach_the_limit(3600));

    assert!(run(&soon).result().done);
    let still_waiting = run(&in_an_hour).flags("--timeout 2s").result();
    assert_eq!(still_waiting.reason, Some(Reason::Timeout));
}

#[test]
fn with_a_next_model_it_is_not_waited_for() {
    let project = with_claude(&reach_the_limit(3600));
    let next = project.script(&[todo(""), say("Done.")]);

    let output = run(&project).option("--next-model", &next).succeeds();

    shows(&output.stderr, "because claude is rate limited");
}

#[test]
fn an_agent_takes_over_from_a_model_that_stalls_and_is_told_the_goal_and_the_verdict() {
    let project = with_claude(&format!("echo \"$@\" > ../flags; : > todo.txt; {FINISH}"));
    let stuck = project.run_script(&vec![say("Done."); 30]).gate(TODO);

    stuck
        .flags("--next-model cli:claude --effort high")
        .succeeds();

    shows(project.read("../prompt"), "Do it.");
    shows(project.read("../prompt"), "SPINLOOP_FAILS=1");
    shows(project.read("../flags"), "--effort high");
}

#[test]
fn after_an_interim_result_the_cli_is_left_to_finish_its_background_task() {
    let task = |subtype: &str| print(json!({"type": "system", "subtype": subtype, "task_id": "t"}));
    let (started, ended) = (task("task_started"), task("task_notification"));
    // The task outlasts the three seconds that a CLI gets after its last result.
    let project = with_claude(&format!(
        "{started}; {FINISH}; sleep 4; : > todo.txt; {ended}; {FINISH}"
    ));

    assert!(run(&project).flags("--max-steps 1").result().done);
}

#[test]
fn a_cli_that_changes_a_file_before_each_failure_is_waited_for_and_given_up_on() {
    let project = with_claude(&format!("echo . >> log; {}", fail_with(529)));

    let result = run(&project).flags("--retry-for 1s").result();

    assert_eq!(result.reason, Some(Reason::Error));
    assert!(result.steps.len() <= 4, "{} steps", result.steps.len());
}
