//! Loops that a Rust program builds. `released::rust_api` holds the API's shape.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};
use spinloop::{Evidence, Loop, Outcome, Reason};

use crate::support::{self, Project, Reply, call, is_alive, until, write};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Amount {
    amount: u32,
}

fn in_project<S>(builder: Loop<S>, project: &Project, replies: &[Reply]) -> Loop<S> {
    builder
        .model(project.script(replies))
        .workdir(project.path(""))
        .home(project.path("../data"))
}

/// Adds 2, then a word, then a number that the tool refuses, and then 3 as a string.
async fn add_up_to_five(project: &Project) -> Outcome {
    let amounts = [json!(2), json!("many"), json!(13), json!("3")];
    let replies = amounts.map(|amount| call("add", json!({"amount": amount})));
    let total = Arc::new(AtomicU32::new(0));
    let checked_total = Arc::clone(&total);
    let add = move |Amount { amount }| match amount {
        13 => Err("not that one"),
        _ => Ok(total.fetch_add(amount, Ordering::SeqCst) + amount),
    };
    in_project(Loop::new("Reach five."), project, &replies)
        .tool("add", "Add to the total.", add)
        .verify(move || checked_total.load(Ordering::SeqCst) == 5)
        .run()
        .await
        .unwrap()
}

#[tokio::test]
async fn a_closure_is_the_gate() {
    let outcome = add_up_to_five(&Project::empty()).await;

    assert_eq!(outcome.reason(), Reason::GoalMet);
    assert_eq!(outcome.evidence(), Some(Evidence::Function));
    assert_eq!(outcome.steps(), 5);
    assert_eq!(outcome.cost(), Some(0.0));
}

#[tokio::test]
async fn a_loop_can_stop_at_the_first_green() {
    let project = Project::empty();
    let replies = [write("a.txt", "x"), write("b.txt", "x")];

    let outcome = in_project(Loop::new("Write."), &project, &replies)
        .verify(spinloop::shell("test -e a.txt"))
        .stop_at_green()
        .run()
        .await
        .unwrap();

    assert!(outcome.done());
    assert_eq!(outcome.steps(), 1);
}

#[tokio::test]
async fn the_model_hears_a_function_s_value_and_its_error() {
    let project = Project::empty();

    let outcome = add_up_to_five(&project).await;

    let result = project.replay(outcome.run());
    assert_eq!(result.step(3).observation(), "error: not that one");
    assert_eq!(result.step(4).observation(), "5");
}

#[tokio::test]
async fn an_outcome_serialises_to_what_the_command_line_prints() {
    let project = Project::empty();

    let outcome = add_up_to_five(&project).await;

    let printed: Value = project.spinloop("replay").arg(outcome.run()).json();
    assert_eq!(json!(outcome), printed);
}

#[tokio::test]
async fn a_run_with_closures_cannot_be_forked_once_its_program_has_ended() {
    let project = Project::empty();

    let outcome = add_up_to_five(&project).await;

    let fork = project.spinloop("fork --at 1").arg(outcome.run());
    fork.gets_refused(&["closures"]);
}

#[tokio::test]
async fn a_program_s_bodiless_tool_can_come_from_the_library() {
    let program = r#"
        task { "Double three." }
        tools { tool double(amount: int) -> int }
        until { double(2) == 4 && state.last_tool_output == "6" }"#;
    let project = Project::with(&[("p.loop", program)]);
    let builder = Loop::from_file(project.path("p.loop")).unwrap();
    let replies = [call("double", json!({"amount": 3}))];

    let outcome = in_project(builder, &project, &replies)
        .tool("double", "", |Amount { amount }| {
            Ok::<_, String>(2 * amount)
        })
        .run()
        .await;

    assert!(outcome.unwrap().done());
}

#[tokio::test]
async fn bad_values_are_errors_before_anything_runs() {
    let project = Project::empty();
    let builder = || in_project(Loop::new("Go."), &project, &[]);

    for refused in [
        builder().max_steps(0),
        builder().budget(f64::NAN).max_steps(1),
        builder().verify(spinloop::shell("no-such-tool")),
    ] {
        assert!(refused.run().await.unwrap_err().is_bad_input());
    }

    assert!(!project.has("../data/runs"));
}

/// The test's own thread blocks while it waits, so the loop's future needs another.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn dropping_the_future_cancels_the_loop_and_ends_its_command() {
    let project = Project::empty();
    let gate = spinloop::shell("echo $$ > ../pid; sleep 999");
    let builder = in_project(Loop::new("Go."), &project, &[]).verify(gate);
    let task = tokio::spawn(builder.run());
    let pid = project.wait_for_pid("../pid");

    task.abort();

    assert!(task.await.unwrap_err().is_cancelled());
    let ended = project.wait_for_event("ended").ended().unwrap();
    assert_eq!(ended.ending.reason, support::Reason::Cancelled);
    until("the command's end", || !is_alive(&pid));
}
