//! What the model is told of the gate's verdicts.

use super::vars;
use crate::domain::{Doubt, StageKind, StageResult, Status, text};
use crate::state::RunState;

/// The news of an excuse names this many tests, and counts the rest.
const TESTS_NAMED: usize = 20;

/// How things stand before the first step.
pub fn opening(state: &RunState) -> Option<String> {
    let mut parts = Vec::new();
    if state.spec.program.is_some() {
        parts.push(vars(&state.vars));
    }
    if let Some(verdict) = &state.gate.verdict {
        let feedback = verdict.feedback();
        parts.push(match verdict.status() {
            Status::Green => {
                "The gate is green already, so it cannot tell when the goal is met. Keep it green."
                    .to_owned()
            }
            Status::Red => format!("The gate is red at the start. {feedback}"),
            Status::Doubted => format!("The gate is in doubt at the start. {feedback}"),
        });
    }
    if state.spec.require_proof && state.gate.last_passed() {
        parts
            .push("You are not done without a new test that fails without your change.".to_owned());
    }
    if parts.is_empty() {
        return None;
    }
    Some(parts.join("\n\n"))
}

/// The verdict, when it is not green and is either new or being ignored.
pub fn objection(state: &RunState) -> Option<String> {
    if state.read_only() {
        return None;
    }
    let stage = state.gate.verdict.as_ref()?.blocker()?;
    // A person's rejection is told once. It stays red until they are asked again, whatever the
    // model has done since.
    if stage.kind == StageKind::Human && state.turn.last_review != Some(StageKind::Human) {
        return None;
    }
    let standing = match stage.status() {
        Status::Doubted => "in doubt",
        Status::Green | Status::Red => "red",
    };
    let feedback = without_known_traces(state, stage);
    if state.turn.model_has_stopped {
        Some(format!(
            "You are not done: the gate is {standing}. {feedback}"
        ))
    } else if state.gate_runs() > 0 || state.was_reviewed() {
        Some(format!("The gate is {standing}. {feedback}"))
    } else {
        None
    }
}

/// A test that keeps failing in the same way would cost its whole traceback at every step.
fn without_known_traces(state: &RunState, stage: &StageResult) -> String {
    let mut feedback = stage.feedback.clone();
    // An agent begins each attempt afresh, so it has heard nothing.
    if state.model.is_agent() {
        return feedback;
    }
    let Some(reading) = stage.tests() else {
        return feedback;
    };
    for test in &reading.failing {
        let as_before = format!("{} fails as before.", test.name);
        let trace = test.trace.trim_end();
        if trace.len() > as_before.len() && state.gate.heard.knows(test) {
            feedback = feedback.replacen(trace, &as_before, 1);
        }
    }
    feedback
}

/// The news of a green gate, for a model that was last told otherwise and goes on.
pub fn turned_green(state: &RunState) -> Option<String> {
    let gate = &state.gate;
    let is_new = (state.gate_runs() > 0 || state.was_reviewed()) && !gate.heard.green;
    let goes_on = state.stopping.is_none() && gate.round().is_none() && !state.read_only();
    (gate.is_green() && is_new && goes_on).then(|| {
        "The gate is green. If a part of the goal is still undone, do it now. \
         Otherwise reply without a call, and say what you did."
            .to_owned()
    })
}

pub fn doubt_accepted(doubt: &Doubt) -> String {
    format!("A person has accepted this, so it no longer holds you up: {doubt}.")
}

pub fn excused(names: &[&String]) -> String {
    let names = text::some_of(names, TESTS_NAMED);
    format!("A person has excused these tests. They may fail, so leave them: {names}.")
}
