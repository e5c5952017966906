//! What a run's ending says: on whose word it is done, or what stood in its way.

use super::advice::advice;
use crate::domain::{Ending, Evidence, Question, Reason};
use crate::state::{RunState, Stopping};

/// The ending for a reason. Only one that is done has evidence.
pub fn ending(state: &RunState, reason: Reason, detail: &str) -> Ending {
    let evidence = match reason {
        Reason::GoalMet => Some(strongest_evidence(state)),
        _ => None,
    };
    let mut parts = advice(state, reason);
    if !detail.is_empty() {
        parts.insert(0, detail.to_owned());
    }
    Ending {
        reason,
        evidence,
        detail: parts.join("; "),
    }
}

/// Why a run is done although the model had not said that it was finished.
pub fn done_before_the_model_stopped(state: &RunState, stopping: &Stopping) -> String {
    let Some(green) = state.gate.secured.latest() else {
        return String::new();
    };
    // The time ran out only while its finished work was being confirmed.
    if state.turn.model_has_stopped && !state.turn.reverted && !state.unread_message {
        return String::new();
    }
    let cause = match stopping.reason {
        Reason::NeedsHuman if matches!(state.question, Some(Question::Doubt(_))) => {
            "its later work is doubted".to_owned()
        }
        Reason::NeedsHuman => format!("nobody was there to answer \"{}\"", stopping.detail),
        _ if stopping.detail.is_empty() => stopping.reason.name().replace('_', " "),
        _ => stopping.detail.clone(),
    };
    // Later files may have passed too, and are then the best.
    let best = state.gate.ratchet.best.as_ref();
    let step = match best {
        Some(best) if !state.gate.secured.is_present => best.step,
        _ => green.step,
    };
    let mut words = format!(
        "the model had not finished: {cause}; these are the last green files, of step {step}"
    );
    if state.gate.shelf.is_some() {
        words += ", and `resume` goes on from its later work";
    }
    words
}

fn strongest_evidence(state: &RunState) -> Evidence {
    let spec = &state.spec;
    let until_tools = tools_that_decided_until(state);
    let until_ran_a_command = until_tools.iter().any(|tool| !spec.is_closure(tool));

    if spec.human_gate {
        Evidence::Human
    } else if spec.commands().next().is_some() || spec.held_out.is_some() || until_ran_a_command {
        Evidence::Command
    } else if !spec.gate.is_empty() || !until_tools.is_empty() {
        Evidence::Function
    } else if spec.judge.is_some() {
        Evidence::Judge
    } else {
        Evidence::SelfReported
    }
}

/// There are none if the state alone makes `until` true, since the model sets the state itself.
fn tools_that_decided_until(state: &RunState) -> Vec<&str> {
    match state.spec.until() {
        Some(until) if !until.holds_by_state(&state.vars) => until.tools().collect(),
        _ => Vec::new(),
    }
}
