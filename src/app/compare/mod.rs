//! Two runs aligned from where they part, with the difference between their final files.

mod files;

use serde_json::Value;

use super::{Feed, report};
use crate::domain::{Change, LogFailure, Reason, Result, text, units};
use crate::state::{RunState, StepSummary};

/// Our ids are short, but another tool's run is named after its file.
const MAX_ID_WIDTH: usize = 40;

/// Two runs as a table, and the difference between their files.
pub struct Comparison {
    pub totals: Vec<ComparedRow>,
    /// The number of steps that both runs took alike.
    shared_steps: usize,
    /// The steps after those.
    pub steps: Vec<ComparedRow>,
    /// From the left run's files to the right run's.
    pub changes: Vec<Change>,
}

/// One thing that is said of both runs.
pub struct ComparedRow {
    pub label: String,
    pub left: ComparedValue,
    pub right: ComparedValue,
}

/// What is said of one run.
#[derive(Default)]
pub struct ComparedValue {
    pub text: String,
    /// It tells of a green gate or a goal that was met.
    pub passed: bool,
}

impl Comparison {
    pub fn of(left: &Feed, right: &Feed) -> Result<Self> {
        let runs = Pair {
            left: left.state(),
            right: right.state(),
        };
        let shared_steps = count_shared_steps(left, right);
        let last_step = runs.left.step().max(runs.right.step());
        let mut steps = Vec::new();
        for step in shared_steps + 1..=last_step {
            steps.push(runs.row(&format!("step {step}"), |state| {
                let summary = state.timeline.get(step);
                summary.map(describe_step).unwrap_or_default()
            }));
        }
        Ok(Self {
            totals: runs.totals(),
            shared_steps,
            steps,
            changes: files::difference(left, right)?,
        })
    }

    /// Where the runs part, as a sentence.
    pub fn parting(&self) -> String {
        if self.steps.is_empty() {
            "they took the same steps".to_owned()
        } else if self.shared_steps == 0 {
            "they differ from the first step".to_owned()
        } else {
            format!("they part after step {}", self.shared_steps)
        }
    }
}

impl From<String> for ComparedValue {
    fn from(text: String) -> Self {
        Self {
            text,
            passed: false,
        }
    }
}

struct Pair<'a> {
    left: &'a RunState,
    right: &'a RunState,
}

impl Pair<'_> {
    fn totals(&self) -> Vec<ComparedRow> {
        vec![
            self.row("run", |state| text::headline(&state.id, MAX_ID_WIDTH)),
            self.row("model", |state| state.model.label()),
            self.row("outcome", describe_ending),
            self.row("steps", |state| state.step().to_string()),
            self.row("failures", describe_verdict),
            self.row("cost", |state| {
                let own = report::cost(state, &state.totals.since_the_fork());
                match state.totals.cost_inherited {
                    before if before.is_zero() => own.to_string(),
                    before => format!("{own}, after {before}"),
                }
            }),
            self.row("tokens", describe_tokens),
            self.row("time", |state| units::duration(state.totals.elapsed_ms)),
        ]
    }

    fn row<Said>(&self, label: &str, describe: impl Fn(&RunState) -> Said) -> ComparedRow
    where
        Said: Into<ComparedValue>,
    {
        ComparedRow {
            label: label.to_owned(),
            left: describe(self.left).into(),
            right: describe(self.right).into(),
        }
    }
}

fn describe_ending(state: &RunState) -> ComparedValue {
    let Some(ending) = &state.ending else {
        return "no end".to_owned().into();
    };
    ComparedValue {
        text: ending.reason.name().to_owned(),
        passed: ending.reason == Reason::GoalMet,
    }
}

fn describe_verdict(state: &RunState) -> ComparedValue {
    let Some(verdict) = &state.gate.verdict else {
        return "no verdict".to_owned().into();
    };
    ComparedValue {
        text: match verdict.doubt() {
            Some(_) => "doubted".to_owned(),
            None => verdict.summary(),
        },
        passed: verdict.blocker().is_none(),
    }
}

fn describe_tokens(state: &RunState) -> String {
    let input = units::count(state.totals.usage.input_tokens);
    let output = units::count(state.totals.usage.output_tokens);
    format!("{input} in, {output} out")
}

fn describe_step(step: &StepSummary) -> ComparedValue {
    let title = &step.title;
    if step.reverted {
        return format!("[reverted] {title}").into();
    }
    let Some(mark) = step.mark else {
        return title.to_string().into();
    };
    let text = match mark.failures {
        _ if mark.passed => format!("[passed] {title}"),
        _ if mark.doubted => format!("[doubted] {title}"),
        Some(failures) => format!("[{failures} failing] {title}"),
        None => format!("[red] {title}"),
    };
    ComparedValue {
        text,
        passed: mark.passed,
    }
}

fn count_shared_steps(left: &Feed, right: &Feed) -> usize {
    let both_have = left.state().step().min(right.state().step());
    (1..=both_have)
        .take_while(|step| Move::at(left, *step) == Move::at(right, *step))
        .count()
}

/// A reply without what differs between any two runs, such as the ids of its calls.
#[derive(PartialEq)]
struct Move {
    text: String,
    /// The name and the arguments of each call.
    calls: Vec<(String, Value)>,
}

impl Move {
    fn at(feed: &Feed, step: usize) -> Option<Self> {
        let detail = feed
            .reader()
            .detail(step)
            .or_log("read a step to compare")?;
        let reply = detail.reply?;
        let calls = reply.calls.into_iter();
        Some(Self {
            text: reply.text,
            calls: calls.map(|call| (call.name, call.arguments)).collect(),
        })
    }
}
