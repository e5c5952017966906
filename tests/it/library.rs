//! The public API.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::json;
use spinloop::{Evidence, Loop, Reason};

use crate::support::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Add {
    amount: u32,
}

#[tokio::test]
async fn typed_functions_are_tools_and_a_closure_is_the_gate() {
    let (project, total) = (Project::with(&[]), Arc::new(AtomicU32::new(0)));
    let (added, seen) = (total.clone(), total.clone());
    let amounts = [json!(2), json!("many"), json!(13), json!("3")];
    let outcome = Loop::new("Reach five.")
        .model(project.script(&amounts.map(|amount| call("add", json!({"amount": amount})))))
        .tool(
            "add",
            "Add to the total.",
            move |Add { amount }| match amount {
                13 => Err("not that one"),
                amount => Ok(added.fetch_add(amount, Ordering::SeqCst) + amount),
            },
        )
        .verify(move || seen.load(Ordering::SeqCst) == 5)
        .workdir(project.path(""))
        .home(project.path("../data"))
        .run()
        .await
        .unwrap();

    assert_eq!(
        (
            outcome.reason(),
            outcome.evidence(),
            outcome.steps(),
            outcome.cost()
        ),
        (Reason::GoalMet, Some(Evidence::Function), 4, Some(0.0))
    );
    let result = serde_json::to_value(&outcome).unwrap();
    assert_eq!(
        each(&result, "observations/0")[2..],
        ["error: not that one", "5"]
    );
    assert_eq!(result, project.json(&["replay", outcome.run()]));
    project
        .cli(&["fork", outcome.run(), "--at", "1"])
        .refused(&["closures"]);
}

#[tokio::test]
async fn a_program_s_bodiless_tool_can_come_from_the_library() {
    let project = Project::with(&[(
        "p.loop",
        r#"task { "t" } tools { tool double(amount: int) -> int } until { double(2) == 4 && state.last_tool_output == "6" }"#,
    )]);
    let outcome = Loop::from_file(project.path("p.loop"))
        .unwrap()
        .model(project.script(&[call("double", json!({"amount": 3}))]))
        .tool("double", "", |Add { amount }| Ok::<_, String>(2 * amount))
        .workdir(project.path(""))
        .home(project.path("../data"));
    assert!(outcome.run().await.unwrap().done());
}

#[tokio::test]
async fn bad_values_are_errors_before_anything_runs() {
    let project = Project::with(&[]);
    let base = || {
        Loop::new("Go.")
            .model(project.script(&[]))
            .workdir(project.path(""))
            .home(project.path("../data"))
    };
    for refused in [
        base().max_steps(0),
        base().budget(f64::NAN).max_steps(1),
        base().verify(spinloop::shell("no-such-tool")),
    ] {
        assert!(refused.run().await.unwrap_err().is_bad_input());
    }
    assert!(!project.has("../data/runs"));
}

#[tokio::test]
async fn dropping_the_future_cancels_the_loop() {
    let project = Project::with(&[]);
    let gate = spinloop::shell("echo $$ > ../pid; sleep 999");
    let task = tokio::spawn(
        Loop::new("Go.")
            .model(project.script(&[]))
            .verify(gate)
            .workdir(project.path(""))
            .home(project.path("../data"))
            .run(),
    );
    while !project.read("../pid").ends_with('\n') {
        tokio::task::yield_now().await;
    }
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    until("the end of the run", || {
        project
            .journals()
            .contains(r#""ending":{"reason":"cancelled""#)
            && !is_alive(&project.read("../pid"))
    });
}
