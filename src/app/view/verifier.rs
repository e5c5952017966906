//! The gate as it stands at the selected step: its stages, its history and what is wrong.

use std::fmt;

use super::failures::FailureReport;
use super::history::FailureHistory;
use super::program::ProgramView;
use super::{Viewpoint, verdict_steps};
use crate::domain::{Spec, StageKind, StageResult, Verdict, text};

/// A grade is a page at most. Beyond that a model has run on, and only wrapping it would cost.
const MAX_GRADE_BYTES: usize = 6000;

#[derive(Clone, Debug, PartialEq)]
pub struct VerifierView<'a> {
    pub stages: Vec<StageEntry<'a>>,
    pub missing_gate: Option<MissingGate>,
    pub history: Option<FailureHistory>,
    pub red_team: Option<RedTeamProgress>,
    /// What the watcher said of the selected step's prompt cycle.
    pub grade: Option<&'a str>,
    pub failures: Option<FailureReport<'a>>,
    pub program: Option<ProgramView<'a>>,
}

impl<'a> VerifierView<'a> {
    /// `max_verdicts` is how many verdicts the history has room for.
    pub fn of(viewpoint: Viewpoint<'a>, max_verdicts: usize) -> Self {
        let state = viewpoint.state;
        let selected = viewpoint.selected();
        let verdict_in = |step| viewpoint.detail(step)?.verdict.as_ref();

        let verdict_step = verdict_steps::verdict_step(state, selected);
        let verdict = verdict_step.and_then(verdict_in);
        // Only the step in which the gate ran can be said to have fixed or broken a test.
        let mut replaced = None;
        if verdict_step == Some(selected) {
            replaced = verdict_steps::replaced_verdict_step(state, selected).and_then(verdict_in);
        }
        Self {
            stages: stages(&state.spec, verdict),
            missing_gate: MissingGate::of(&state.spec, verdict),
            history: FailureHistory::of(viewpoint, max_verdicts),
            red_team: RedTeamProgress::of(viewpoint),
            grade: grade(viewpoint),
            failures: verdict.map(|verdict| FailureReport::of(verdict, replaced)),
            program: ProgramView::standing(viewpoint),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StageEntry<'a> {
    Ran {
        name: &'a str,
        passed: bool,
        /// Such as `2 failing, 5 pass`. Empty for a green stage that counts nothing.
        result: String,
        /// Only commands are timed.
        ms: Option<u64>,
    },
    /// The gate ran, and stopped before this stage.
    NotReached(&'a str),
    NoResultYet(&'a str),
}

fn stages<'a>(spec: &'a Spec, verdict: Option<&'a Verdict>) -> Vec<StageEntry<'a>> {
    let Some(verdict) = verdict else {
        return planned_stages(spec).map(StageEntry::NoResultYet).collect();
    };
    // A program's `until` is shown among its conditions, with its values.
    let ran: Vec<&StageResult> = verdict
        .stages
        .iter()
        .filter(|stage| stage.kind != StageKind::Until || spec.program.is_none())
        .collect();

    let mut entries: Vec<StageEntry> = ran.iter().copied().map(ran_entry).collect();
    for name in planned_stages(spec) {
        if !ran.iter().any(|stage| stage.name == name) {
            entries.push(StageEntry::NotReached(name));
        }
    }
    entries
}

fn planned_stages(spec: &Spec) -> impl Iterator<Item = &str> {
    let judge = spec.judge.is_some().then_some("judge");
    let review = spec.human_gate.then_some("review");
    spec.commands().chain(judge).chain(review)
}

fn ran_entry(stage: &StageResult) -> StageEntry<'_> {
    StageEntry::Ran {
        name: &stage.name,
        passed: stage.passed,
        result: result_in_words(stage),
        ms: (stage.kind == StageKind::Command).then_some(stage.ms),
    }
}

fn result_in_words(stage: &StageResult) -> String {
    // The counts of code that did not load say nothing about it.
    let reading = stage.reading.as_ref().filter(|reading| !reading.broken);
    let passing = reading.and_then(|reading| reading.passed);
    if stage.passed {
        return passing.map_or_else(String::new, |count| format!("{count} pass"));
    }
    if stage.objection.is_some() {
        return "not accepted".to_owned();
    }
    match passing {
        None | Some(0) => stage.summary(),
        Some(count) => format!("{}, {count} pass", stage.summary()),
    }
}

/// Why nothing here is verified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingGate {
    ForeignTrace,
    NoneGiven,
}

impl MissingGate {
    fn of(spec: &Spec, verdict: Option<&Verdict>) -> Option<Self> {
        if verdict.is_some() || spec.has_gate() {
            None
        } else if spec.origin.is_some() {
            Some(Self::ForeignTrace)
        } else {
            Some(Self::NoneGiven)
        }
    }
}

impl fmt::Display for MissingGate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ForeignTrace => "This trace has no verdicts: nothing here is verified.",
            Self::NoneGiven => "No gate: nothing checks this work. Give one with --verify.",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RedTeamProgress {
    pub round: u32,
    pub clean: u32,
    pub needed: u32,
}

impl RedTeamProgress {
    /// The state knows only the round in progress, which says nothing of an earlier step.
    fn of(viewpoint: Viewpoint) -> Option<Self> {
        if !viewpoint.cursor.is_following() {
            return None;
        }
        let round = viewpoint.state.gate.round()?;
        Some(Self {
            round: round.number,
            clean: round.clean,
            needed: viewpoint.state.spec.red_team,
        })
    }
}

impl fmt::Display for RedTeamProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "red team: round {}, {} of {} clean",
            self.round, self.clean, self.needed
        )
    }
}

fn grade(viewpoint: Viewpoint<'_>) -> Option<&str> {
    let step = verdict_steps::grade_step(viewpoint.state, viewpoint.selected())?;
    let report = viewpoint.detail(step)?.report.as_ref()?;
    Some(text::head(report, MAX_GRADE_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::{GATE, Sketch};

    #[test]
    fn a_gate_that_has_not_run_lists_its_stages_without_results() {
        let sketch = Sketch::new();
        let view = VerifierView::of(sketch.live(), 10);

        assert_eq!(view.stages, [StageEntry::NoResultYet(GATE)]);
        assert_eq!(view.missing_gate, None);
    }

    #[test]
    fn the_stages_after_a_red_one_are_not_reached() {
        let mut sketch = Sketch::new().failing(&["a", "b"]);
        sketch.state.spec.human_gate = true;

        let ran = StageEntry::Ran {
            name: GATE,
            passed: false,
            result: "2 failing, 8 pass".into(),
            ms: Some(0),
        };
        assert_eq!(
            VerifierView::of(sketch.live(), 10).stages,
            [ran, StageEntry::NotReached("review")]
        );
    }

    #[test]
    fn a_run_without_a_gate_says_so() {
        let mut sketch = Sketch::new();
        sketch.state.spec.gate.clear();

        let view = VerifierView::of(sketch.live(), 10);
        assert_eq!(view.missing_gate, Some(MissingGate::NoneGiven));
    }

    #[test]
    fn only_the_step_in_which_the_gate_ran_is_credited_with_a_fix() {
        let start = Sketch::new().failing(&["a", "b"]);
        let sketch = start.step().failing(&["a"]).step();
        let fixed_at = |step| {
            VerifierView::of(sketch.at(step), 10)
                .failures
                .unwrap()
                .fixed
        };

        assert_eq!(fixed_at(1), ["b"]);
        assert!(fixed_at(2).is_empty());
    }
}
