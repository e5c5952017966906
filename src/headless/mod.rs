//! The line printer, for runs without a screen. Nothing but plain text leaves it.

use std::fmt::Write as _;
use std::io::Write as _;

use crate::Loop;
use crate::domain::{Author, Event, InnerKind, Purpose, Record, Verdict, text, units};
use crate::engine::Observer;
use crate::state::{Remark, RunState};

/// Lines shown of a thought, an observation or a verdict.
const FIRST_LINES: usize = 4;

impl<S> Loop<S> {
    /// Prints each step's thought, calls, first lines of output and verdict on standard error.
    pub fn print_steps(mut self) -> Self {
        self.parts.observer = Some(printer());
        self
    }
}

pub fn printer() -> Observer {
    Box::new(|record, state| eprint(&describe(record, state)))
}

/// A reader that has gone away is no reason to stop a run.
pub fn eprint(text: &str) {
    if !text.is_empty() {
        let _ = std::io::stderr().write_all(text::plain(text).as_bytes());
    }
}

fn entry(label: &str, body: &str) -> String {
    let mut lines = body.lines().filter(|line| !line.trim().is_empty());
    let mut out = String::new();
    for (at, line) in lines.by_ref().take(FIRST_LINES).enumerate() {
        let _ = writeln!(
            out,
            "  {:<12} {}",
            if at == 0 { label } else { "" },
            text::headline(line, 200)
        );
    }
    match lines.count() {
        0 => out,
        more => out + &format!("  {:<12} ({} more)\n", "", units::plural(more, "line")),
    }
}

fn verdict(label: &str, verdict: &Verdict) -> String {
    let Some(red) = verdict.red() else {
        return entry(label, "passed");
    };
    let named = red
        .tally
        .iter()
        .flat_map(|tally| &tally.failing)
        .map(|failure| format!("{} {}\n", failure.name, failure.message));
    let details = Some(named.collect::<String>())
        .filter(|named| !named.is_empty())
        .unwrap_or_else(|| text::plain(&red.output));
    entry(
        label,
        &format!(
            "red: {}: {}\n{details}",
            text::headline(&red.name, 60),
            red.objection.clone().unwrap_or_else(|| red.summary())
        ),
    )
}

pub fn describe(record: &Record, state: &RunState) -> String {
    match &record.event {
        Event::ModelChosen {
            fresh: false,
            model,
        } if state.step() == 0 && state.task.is_none() => {
            format!(
                "run {} on {}: {}\n",
                state.id,
                model.label(),
                text::headline(&state.spec.goal, 200)
            )
        }
        Event::Resumed {} => format!("run {} goes on, on {}\n", state.id, state.model.label()),
        Event::Assigned { task } => match crate::improve::Assignment::of(task) {
            Some(turn) => format!(
                "cycle {}, {} on {}\n",
                turn.cycle,
                turn.role.name(),
                state.model.label()
            ),
            None => String::new(),
        },
        Event::StepStarted {} => format!("step {}\n", state.step()),
        Event::Replied {
            purpose: Purpose::Act,
            reply,
            ..
        } if !state.model.is_agent() || state.is_hooked() => reply
            .calls
            .iter()
            .fold(entry("thought", &reply.thought()), |out, call| {
                out + &entry("tool", &call.title())
            }),
        Event::Inner(inner) => {
            let label = match inner.kind {
                InnerKind::SubAgent => return entry("sub-agent", "this step is a sub-agent's"),
                kind => kind.label(),
            };
            entry(label, &inner.text)
        }
        Event::CallFinished { output, .. } => entry("observation", output),
        Event::Changed {
            by: Author::Model,
            changes,
        } => entry(
            "changed",
            &text::some_of(
                changes
                    .iter()
                    .map(|it| format!("{} +{} -{}", it.path, it.added, it.removed)),
                6,
            ),
        ),
        Event::Verified { verdict: found, .. } => verdict(
            if state.gate_runs() > 1 {
                "once more"
            } else {
                "verdict"
            },
            found,
        ),
        Event::StepEnded {
            message: Some(_),
            verdict: true,
        } if state.step() > 0 && state.gate_runs() == 0 && !state.was_reviewed() => {
            entry("verdict", "red: the model stopped, but nothing has changed")
        }
        Event::Reviewed { stage } => verdict(
            "verdict",
            &Verdict {
                stages: vec![stage.clone()],
            },
        ),
        Event::Paused { why, .. } => format!(
            "paused {why}; `spinloop-tui attach {}` takes control\n",
            state.id
        ),
        event => Remark::of(event)
            .map(|remark| entry(remark.label, &remark.text))
            .unwrap_or_default(),
    }
}
