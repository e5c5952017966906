//! A program that uses all of the released Rust API. Most of its checks are made by the compiler.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use spinloop::{
    CanStop, Endless, Error, Evidence, Gate, Loop, Outcome, Reason, Stage, Stoppable, judge, shell,
};

use crate::support::{Project, call, say};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Double {
    amount: u32,
}

/// Other crates may implement `Gate`, so it can gain no method without a default.
struct OwnGate;

impl Gate for OwnGate {
    fn into_stage(self) -> Stage {
        shell(String::from("true"))
    }
}

/// The methods that any loop has, and that leave its marker as it is.
fn configure<S>(builder: Loop<S>, project: &Project) -> Loop<S> {
    let replies = [call("double", json!({"amount": 2})), say("Doubled.")];
    let mut calls = 0;
    builder
        .model("replaced by the next call")
        .model(project.script(&replies))
        .tool("double", "Doubles it.", move |Double { amount }| {
            calls += 1;
            Ok::<_, std::fmt::Error>(2 * amount * calls)
        })
        .without_file_tools()
        .budget(1.5)
        .price(2.0, 10.0)
        .workdir("replaced by the next call")
        .workdir(project.path(""))
        .home(project.path("../data"))
}

async fn run<S: CanStop>(builder: Loop<S>) -> Result<Outcome, Error> {
    builder.run().await
}

#[tokio::test]
async fn a_loop_is_built_run_and_asked_for_its_outcome() {
    let project = Project::empty();
    let mut checks = 0;
    let endless: Loop<Endless> = configure(Loop::new("Double it."), &project);
    let stoppable: Loop<Stoppable> = endless
        .verify(shell("true"))
        .verify(OwnGate)
        .verify(|| true)
        .verify(move || {
            checks += 1;
            if checks > 1 { Ok(()) } else { Err("not yet") }
        });

    let outcome: Outcome = run(stoppable).await.unwrap();

    let replayed = project.replay(outcome.run());
    let summary: &str = outcome.summary();
    let state: &Value = outcome.state();
    assert!(outcome.done());
    assert_eq!(outcome.reason(), Reason::GoalMet);
    assert_eq!(outcome.evidence(), Some(Evidence::Command));
    assert_eq!(outcome.cost(), Some(0.0_f64));
    assert_eq!(outcome.steps(), replayed.steps.len());
    assert_eq!(summary, replayed.summary);
    assert_eq!(state, &replayed.state);
}

/// These are only built, because running them would take a screen, a sandbox or a judge.
#[test]
fn a_gate_or_a_bound_makes_a_loop_stoppable() {
    let endless = || -> Loop { Loop::new(String::from("Go.")) };

    let _: Loop<Endless> = endless().autonomous().print_steps().screen();
    let _: Loop<Stoppable> = endless().max_steps(3_usize);
    let _: Loop<Stoppable> = endless().timeout(Duration::from_secs(1));
    let _: Loop<Stoppable> = endless().verify(judge("It is good."));
    let _: Loop<Stoppable> = endless()
        .verify(judge(String::from("It is good.")).into_stage())
        .max_steps(1)
        .timeout(Duration::MAX)
        .autonomous()
        .print_steps()
        .screen();
}

#[test]
fn a_missing_program_is_an_error_that_prints_its_message() {
    let loaded: Result<Loop<Stoppable>, Error> = Loop::from_file(Path::new("missing.loop"));
    let error = loaded.err().unwrap();

    assert!(error.is_bad_input());
    assert_eq!(format!("{error:?}"), error.to_string());
    assert_eq!(Loop::from_file("missing.loop").err(), Some(error));
}

#[track_caller]
fn assert_named<T>(variant: T, name: &str)
where
    T: Copy + Debug + Eq + Serialize + DeserializeOwned,
{
    assert_eq!(json!(variant), name);
    assert_eq!(serde_json::from_value::<T>(json!(name)).unwrap(), variant);
}

#[test]
fn every_reason_keeps_its_name() {
    assert_named(Reason::GoalMet, "goal_met");
    assert_named(Reason::MaxSteps, "max_steps");
    assert_named(Reason::Budget, "budget");
    assert_named(Reason::Timeout, "timeout");
    assert_named(Reason::NeedsHuman, "needs_human");
    assert_named(Reason::Stalled, "stalled");
    assert_named(Reason::ModelFinished, "model_finished");
    assert_named(Reason::Invariant, "invariant");
    assert_named(Reason::Cancelled, "cancelled");
    assert_named(Reason::Error, "error");
}

#[test]
fn every_kind_of_evidence_keeps_its_name() {
    assert_named(Evidence::Command, "command");
    assert_named(Evidence::Function, "function");
    assert_named(Evidence::Judge, "judge");
    assert_named(Evidence::Human, "human");
    assert_named(Evidence::SelfReported, "self_reported");
}

#[test]
fn the_types_keep_their_traits() {
    fn is_an_error<T: std::error::Error + Display + Clone + Eq>() {}
    fn is_a_result<T: Clone + Debug + Serialize>() {}

    is_an_error::<Error>();
    is_a_result::<Outcome>();
}

#[test]
fn the_markers_have_no_values() {
    let _: fn(Endless) = |marker| match marker {};
    let _: fn(Stoppable) = |marker| match marker {};
}

#[test]
fn the_binary_s_hidden_entry_point_keeps_its_signature() {
    let _: fn() -> ExitCode = spinloop::__main;
}

/// A private field can take one of these away without a change to any signature.
#[test]
fn the_types_keep_their_auto_traits() {
    fn has_all<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static>() {}
    fn can_move<T: Send + Unpin + 'static>() {}
    fn can_be_spawned(_: impl Future<Output = Result<Outcome, Error>> + Send + 'static) {}

    has_all::<Outcome>();
    has_all::<Error>();
    has_all::<Reason>();
    has_all::<Evidence>();
    has_all::<Endless>();
    has_all::<Stoppable>();
    // These hold closures that are only `Send`.
    can_move::<Loop<Endless>>();
    can_move::<Loop<Stoppable>>();
    can_move::<Stage>();
    can_be_spawned(Loop::new("Go.").max_steps(1).run());
}
