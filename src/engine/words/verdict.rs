//! What the model is told of the gate's verdicts.

use super::{blocks, vars};
use crate::domain::{Doubt, FailedTest, StageKind, StageResult, Status, Style, text};
use crate::gate;
use crate::state::RunState;
use crate::tools::GATE_LOG;

/// The news of an excuse names this many tests, and counts the rest.
const TESTS_NAMED: usize = 20;
/// And so does each kind of change in a verdict.
const CHANGES_NAMED: usize = 5;
/// A runner's heading and summary take about this many bytes, and are not worth reading.
const LEFT_OUT_UNSAID: usize = 1000;

/// How things stand as a conversation begins.
pub fn opening(state: &RunState) -> Option<String> {
    let mut parts = Vec::new();
    if state.spec.program.is_some() {
        parts.push(vars(&state.vars));
    }
    if let Some(verdict) = &state.gate.verdict {
        let feedback = verdict.blocker().map(|stage| news(state, stage));
        let feedback = feedback.unwrap_or_default();
        parts.push(match verdict.status() {
            Status::Green => {
                "The gate is green already, so it cannot tell when the goal is met. Keep it green."
                    .to_owned()
            }
            Status::Red if state.model.style == Style::Blocks => {
                format!("The tests fail. {feedback}")
            }
            Status::Red => format!("The gate is red at the start. {feedback}"),
            Status::Doubted => format!("The gate is in doubt at the start. {feedback}"),
        });
    }
    if state.spec.require_proof && state.gate.last_passed() {
        parts
            .push("You are not done without a new test that fails without your change.".to_owned());
    }
    parts.extend(state.restarts.note.clone());
    if state.model.style == Style::Blocks {
        parts.push(blocks::request(state));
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
    let feedback = news(state, stage);
    let is_news = state.gate_runs() > 0 || state.was_reviewed();
    if state.model.style == Style::Blocks && (is_news || state.turn.model_has_stopped) {
        let unchanged = if state.turn.model_has_stopped {
            "Your reply changed no file. "
        } else {
            ""
        };
        let request = blocks::request(state);
        Some(format!(
            "{unchanged}The gate is {standing}. {feedback}\n\n{request}"
        ))
    } else if state.turn.model_has_stopped {
        Some(format!(
            "You are not done: the gate is {standing}. {feedback}"
        ))
    } else if is_news {
        Some(format!("The gate is {standing}. {feedback}"))
    } else {
        None
    }
}

/// The stage's feedback, as news: what has changed, and no traceback that has been sent before.
fn news(state: &RunState, stage: &StageResult) -> String {
    // An agent begins each attempt afresh, so it has heard nothing.
    let Some(reading) = stage.tests().filter(|_| !state.model.is_agent()) else {
        return with_the_log(state, stage, stage.feedback.clone());
    };
    let heard = &state.gate.heard;
    let is_known = |test: &FailedTest| !test.trace.is_empty() && heard.knows(test);
    let known = reading.failing.iter().filter(|test| is_known(test));
    let changes = [
        ("Fixed", heard.fixed_in(stage)),
        ("Newly failing", heard.newly_failing_in(stage)),
        (
            "Still failing as before",
            known.map(|it| it.name.as_str()).collect(),
        ),
    ];

    let mut words = gate::digest_without(&stage.feedback, reading, is_known);
    for (label, tests) in changes {
        if !tests.is_empty() {
            words += &format!("\n{label}: {}", text::some_of(tests, CHANGES_NAMED));
        }
    }
    with_the_log(state, stage, words)
}

/// Says where the rest is, if the feedback leaves much of the output out.
fn with_the_log(state: &RunState, stage: &StageResult, words: String) -> String {
    let spec = &state.spec;
    let can_read = spec.file_tools && spec.program.is_none() && !state.model.is_agent();
    let is_worth_reading =
        stage.output_for_the_model().len() > stage.feedback.len() + LEFT_OUT_UNSAID;
    if can_read && is_worth_reading && !state.model.takes_single_attempts() {
        let reading = match state.model.style {
            Style::Calls => format!("read_file {GATE_LOG}"),
            Style::Blocks => format!("`show {GATE_LOG}`"),
        };
        format!("{}\n{reading} has the whole output.", words.trim_end())
    } else {
        words
    }
}

/// The news of a green gate, for a model that was last told otherwise and goes on.
pub fn turned_green(state: &RunState) -> Option<String> {
    let gate = &state.gate;
    let is_new = (state.gate_runs() > 0 || state.was_reviewed()) && !gate.heard.green;
    let goes_on = state.stopping.is_none() && gate.round().is_none() && !state.read_only();
    (gate.is_green() && is_new && goes_on).then(|| {
        if state.model.style == Style::Blocks {
            return blocks::GREEN.to_owned();
        }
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
