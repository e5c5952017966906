//! A session keeps a program's state from one sitting to the next.

use serde::Deserialize;
use serde_json::json;

use super::{COUNTING, counting_project, run_program};
use crate::support::{Invocation, Project, set_state};

/// One step of the session `s`, which sets `state.n`.
fn sitting(project: &Project, count: u32) -> Invocation<'_> {
    let run = run_program(project, &[set_state(json!({"n": count}))]);
    run.flags("--session-id s --max-steps 1")
}

#[test]
fn a_known_session_goes_on_in_the_same_run_with_a_whole_allowance_of_steps() {
    let project = counting_project();

    let first = sitting(&project, 1).result();
    let second = sitting(&project, 2).result();

    assert_eq!(second.run, first.run);
    assert_eq!(second.steps.len(), 2);
}

#[derive(Deserialize)]
struct Limits {
    timeout_ms: u64,
}

#[test]
fn a_later_sitting_gets_exactly_the_time_that_it_asks_for() {
    const ALLOWANCE_MS: u64 = 3_659_000;
    let project = counting_project();
    let run = sitting(&project, 1).result().run;
    let spent_at_most = project.journal_of(&run).duration_ms();

    sitting(&project, 2).flags("--timeout 1h59s").result();

    // The run's limit is the sitting's allowance on top of what the earlier sitting took.
    let limits: Vec<Limits> = project.journal_of(&run).fields("limits_set", "limits");
    let limit = limits.last().unwrap().timeout_ms;
    let expected = ALLOWANCE_MS..=ALLOWANCE_MS + spent_at_most;
    assert!(expected.contains(&limit), "{limit} is not in {expected:?}");
}

#[test]
fn switching_keeps_the_state_and_starts_a_fresh_conversation() {
    let project = counting_project();
    sitting(&project, 2).result();
    let replies = [set_state(json!({"finished": true}))];

    let switch = project.spinloop("switch p.loop --session-id s");
    let result = switch.replies(&replies).result();

    assert!(result.done);
    assert_eq!(result.state["n"], 2);
    assert_eq!(result.steps.len(), 1);
}

#[test]
fn switching_a_session_that_does_not_exist_is_refused() {
    let project = counting_project();
    sitting(&project, 1).result();

    let switch = project.spinloop("switch p.loop --session-id none");

    switch.replies(&[]).gets_refused(&["no session `none`"]);
}

#[test]
fn a_state_that_no_longer_fits_the_program_is_refused() {
    let project = counting_project();
    sitting(&project, 1).result();

    project.write("p.loop", COUNTING.replace("n: 0", "n: 0.5"));

    sitting(&project, 2).gets_refused(&["`state.n` was int and is now float"]);
}
