//! The lines that an event is printed as. Most events have none.
//!
//! What concerns the whole run starts at the margin. What happens in a step is an entry: indented,
//! labelled, and cut to its first lines, since `replay` has the rest.

use crate::app::view::card::remedy;
use crate::app::view::failures::{accepted_doubts, cutoff_in_words};
use crate::app::view::gist::Gist;
use crate::app::view::test_changes::{Earlier, Fate, test_changes};
use crate::domain::{
    Author, Change, Event, Inner, InnerKind, Purpose, Reason, Reply, StageResult, Style,
};
use crate::domain::{CallStatus, Task, Verdict, text, units};
use crate::improve::Assignment;
use crate::state::{Remark, RunState};

/// Enough of a thought, an observation or a verdict to see what it is about.
const FIRST_LINES: usize = 4;
/// A line of minified code must not flood a log.
const MAX_LINE_WIDTH: usize = 200;
/// A long command must leave room for what came of it.
const MAX_STAGE_NAME_WIDTH: usize = 60;
/// As many changed files as fit a line.
const MAX_CHANGES: usize = 6;
/// As many tests of one fate.
const MAX_TESTS: usize = 3;
/// Wide enough for the longest label, `observation`.
const LABEL_WIDTH: usize = 12;

/// `state` is the run's after the event.
pub(super) fn describe(event: &Event, state: &RunState) -> String {
    let id = &state.id;
    match event {
        Event::ModelChosen { fresh: false, .. } if is_opening(state) => opening(state),
        Event::Resumed {} => format!("run {id} goes on, on {}\n", state.model.label()),
        Event::Assigned { task } => assignment(task, state),
        Event::StepStarted {} => format!("step {}\n", state.step()),
        Event::Paused { why, .. } => {
            format!("paused {why}; `spinloop-tui attach {id}` takes control\n")
        }
        Event::Replied {
            purpose: Purpose::Act,
            reply,
            ..
        } if !has_shown_its_turn(state) => reply_entries(reply, state.model.style),
        Event::LateResult { step, output, .. } => entry(&format!("for step {step}"), output),
        Event::GoalHeard { goal } => entry("goal", goal),
        Event::Inner(inner) => inner_entry(inner),
        Event::CallFinished { status, output, .. } => observation_entry(*status, output, state),
        Event::Changed {
            by: Author::Model,
            changes,
        } => changes_entry(changes),
        Event::Verified { verdict, .. } => {
            verdict_entry(verdict_label(verdict, state), verdict) + &test_entries(verdict, state)
        }
        Event::Secured {} if state.timeline.is_first_secured(state.step()) => {
            let remark = Remark::secured();
            entry(remark.label, &remark.text)
        }
        Event::Reviewed { stage } => {
            let stages = vec![stage.clone()];
            verdict_entry("verdict", &Verdict::of(stages))
        }
        Event::StepEnded {
            message: Some(_),
            verdict: true,
        } if has_no_verdict_of_its_own(state) => refused_stop_entry(state),
        _ => match Remark::of(event) {
            Some(remark) => entry(remark.label, &remark.text),
            None => String::new(),
        },
    }
}

pub(super) fn beside_an_agent(event: &Event, state: &RunState) -> String {
    let id = &state.id;
    let is_before_it = state.step() == 0 && state.step_is_open();
    match event {
        Event::Started { spec, .. } => {
            let name = &spec.model;
            format!("run {id} watches {name}; `spinloop-tui attach {id}` follows it\n")
        }
        Event::Baseline { .. } if state.spec.has_checks() => "the gate runs first\n".to_owned(),
        Event::Stopping { reason, .. } if state.gate.stale && state.spec.has_checks() => {
            match reason {
                Reason::Cancelled => String::new(),
                _ => "the gate checks the final files\n".to_owned(),
            }
        }
        Event::ModelChosen { .. } => String::new(),
        Event::Paused { .. } | Event::Alerted(_) | Event::PassedUnread { .. } => {
            format!("spinloop: {}", describe(event, state).trim_start())
        }
        _ if is_before_it || state.stopping.is_some() => describe(event, state),
        _ => String::new(),
    }
}

/// Neither a step nor a role has begun, so the model that is chosen is the run's first.
fn is_opening(state: &RunState) -> bool {
    state.step() == 0 && state.task.is_none()
}

/// An agent CLI's turn is printed piece by piece as it happens. A hooked agent's arrives whole.
fn has_shown_its_turn(state: &RunState) -> bool {
    state.model.is_agent() && !state.actor_is_outside()
}

/// The step's stop was refused on an earlier verdict, so no other line says that it is red.
fn has_no_verdict_of_its_own(state: &RunState) -> bool {
    let is_unjudged = state.gate_runs() == 0 && !state.was_reviewed();
    state.step() > 0 && is_unjudged && state.turn.model_has_stopped
}

fn opening(state: &RunState) -> String {
    if let Some(agent) = &state.spec.watched {
        return format!("run {} watches {agent}\n", state.id);
    }
    let goal = text::headline(&state.spec.goal, MAX_LINE_WIDTH);
    format!("run {} on {}: {goal}\n", state.id, state.model.label())
}

fn assignment(task: &Task, state: &RunState) -> String {
    let Some(Assignment { cycle, role, .. }) = Assignment::of(task) else {
        return String::new();
    };
    let model = state.model.label();
    format!("cycle {cycle}, {} on {model}\n", role.name())
}

fn reply_entries(reply: &Reply, style: Style) -> String {
    let mut entries = match style {
        Style::Blocks => entry("thought", &text::without_code(&reply.thought())),
        Style::Calls => entry("thought", &reply.thought()),
    };
    for call in &reply.calls {
        entries += &entry("tool", &call.title());
    }
    for words in &reply.unplaced {
        entries += &entry("not applied", words);
    }
    entries
}

fn observation_entry(status: CallStatus, output: &str, state: &RunState) -> String {
    let answered = state.turn.calls_done.checked_sub(1);
    let Some(call) = answered.and_then(|index| state.reply()?.calls.get(index)) else {
        return entry("observation", output);
    };
    let gist = Gist::of(call, status, output);
    entry(
        "observation",
        &format!("{}\n{}", gist.summary, gist.excerpt),
    )
}

fn inner_entry(inner: &Inner) -> String {
    match inner.kind {
        InnerKind::SideCall => entry("side call", "the agent made it beside its work"),
        InnerKind::SubAgent => entry("sub-agent", "this step is a sub-agent's"),
        kind => entry(kind.label(), &inner.text),
    }
}

fn changes_entry(changes: &[Change]) -> String {
    let files = changes
        .iter()
        .map(|change| format!("{} +{} -{}", change.path, change.added, change.removed));
    entry("changed", &text::some_of(files, MAX_CHANGES))
}

fn refused_stop_entry(state: &RunState) -> String {
    if state.gate.last_passed() {
        return String::new();
    }
    let status = match state.gate.doubt() {
        Some(_) => "doubted",
        None => "red",
    };
    let words = format!("{status}: the model stopped, but nothing has changed");
    entry("verdict", &words)
}

fn verdict_label(verdict: &Verdict, state: &RunState) -> &'static str {
    if verdict.overturns {
        "overturned"
    } else if state.gate_runs() > 1 {
        "once more"
    } else {
        "verdict"
    }
}

fn verdict_entry(label: &str, verdict: &Verdict) -> String {
    let Some(stage) = verdict.blocker() else {
        return match accepted_doubts(verdict).next() {
            Some(doubt) => entry(label, &format!("passed, on an accepted doubt: {doubt}")),
            None => entry(label, "passed"),
        };
    };
    let mut name = text::headline(&stage.name, MAX_STAGE_NAME_WIDTH);
    if verdict.overturns {
        name += " with the original tests";
    }
    if let Some(doubt) = &stage.doubt {
        let words = format!("doubted: {name}: {doubt}\n{}", remedy(doubt));
        return entry(label, &words);
    }
    let why = stage.objection.clone().unwrap_or_else(|| stage.summary());
    entry(label, &format!("red: {name}: {why}\n{}", failures(stage)))
}

/// Why the reading is not whole, and an entry for each way in which tests differ from the start.
fn test_entries(verdict: &Verdict, state: &RunState) -> String {
    let readings = || verdict.stages.iter().filter_map(StageResult::tests);
    // The first release recorded no runner, and spelt one test's name in several ways.
    if readings().all(|reading| reading.runner.is_none()) {
        return String::new();
    }
    let mut entries = String::new();
    for why in readings().filter_map(cutoff_in_words) {
        entries += &entry("cut short", &why);
    }
    let earlier = Earlier {
        start: state.gate.start.as_deref(),
        previous: None,
    };
    for alike in test_changes(verdict, earlier).chunk_by(|one, other| one.fate == other.fate) {
        let label = match alike[0].fate {
            // The verdict's own entry names the failures, and nothing more is known of these.
            Fate::Failing | Fate::NewlyFailing => continue,
            Fate::NewAndFailing => "new, failing",
            fate => fate.word(),
        };
        let names = alike.iter().map(|test| test.name);
        entries += &entry(label, &text::some_of(names, MAX_TESTS));
    }
    entries
}

/// The failed tests by name, or the stage's output if none could be read from it.
fn failures(stage: &StageResult) -> String {
    match &stage.reading {
        Some(reading) if !reading.failing.is_empty() => reading
            .failing
            .iter()
            .map(|test| format!("{} {}\n", test.name, test.message))
            .collect(),
        _ => text::plain(&stage.output),
    }
}

/// The first lines of `body` beside a label. A body without words has no entry.
fn entry(mut label: &str, body: &str) -> String {
    let mut lines = body.lines().filter(|line| !line.trim().is_empty());
    let mut entry = String::new();
    for line in lines.by_ref().take(FIRST_LINES) {
        let line = text::headline(line, MAX_LINE_WIDTH);
        entry += &format!("  {label:<LABEL_WIDTH$} {line}\n");
        label = "";
    }
    let left_out = lines.count();
    if left_out > 0 {
        let left_out = units::plural(left_out, "line");
        entry += &format!("  {label:<LABEL_WIDTH$} ({left_out} more)\n");
    }
    entry
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_entry_counts_the_lines_that_it_leaves_out() {
        let printed = entry("thought", "1\n\n2\n3\n4\n5\n6");

        let lines: Vec<_> = printed.lines().map(str::trim).collect();
        assert_eq!(lines, ["thought      1", "2", "3", "4", "(2 lines more)"]);
    }

    #[test]
    fn an_entry_without_words_is_not_printed() {
        assert_eq!(entry("thought", " \n"), "");
    }
}
