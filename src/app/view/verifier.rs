//! The gate as it stands at the selected step: its stages, its history and what is wrong.

use std::borrow::Cow;
use std::fmt;

use super::failures::FailureReport;
use super::history::FailureHistory;
use super::program::ProgramView;
use super::test_changes::Earlier;
use super::{Viewpoint, verdict_steps};
use crate::domain::{Spec, StageKind, StageResult, Status, Verdict, text};

/// A grade is a page at most. Beyond that a model has run on, and only wrapping it would cost.
const MAX_GRADE_BYTES: usize = 6000;

#[derive(Clone, Debug, PartialEq)]
pub struct VerifierView<'a> {
    pub stages: Vec<StageEntry<'a>>,
    pub missing_gate: Option<MissingGate>,
    /// The work that this verdict is about has been taken out of the files.
    pub is_undone: bool,
    /// The verdict is this earlier step's, since the run has gone back to its files.
    pub restored: Option<usize>,
    /// The verdict is from before a watched agent began, and the gate has not run since.
    pub is_from_the_start: bool,
    pub history: Option<FailureHistory>,
    pub red_team: Option<RedTeamProgress>,
    /// What the watcher said of the selected step's prompt cycle.
    pub grade: Option<&'a str>,
    pub failures: Option<FailureReport<'a>>,
    pub program: Option<ProgramView<'a>>,
}

impl<'a> VerifierView<'a> {
    /// `verdict` is the [`standing_verdict`], and `max_verdicts` is how many the history has room
    /// for.
    pub fn of(viewpoint: Viewpoint<'a>, verdict: Option<&'a Verdict>, max_verdicts: usize) -> Self {
        let state = viewpoint.state;
        let selected = viewpoint.selected();

        let mut earlier = Earlier {
            start: state.gate.start.as_deref(),
            previous: None,
        };
        // Only in the step in which the checks ran is a fixed or broken test news. What seemed to
        // pass before it was overturned has not been broken since.
        let overturns = verdict.is_some_and(|verdict| verdict.overturns);
        if verdict_steps::checked_step(state, selected) == Some(selected) && !overturns {
            let replaced = verdict_steps::replaced_verdict_step(state, selected);
            earlier.previous = replaced.and_then(|step| verdict_in(viewpoint, step));
        }
        let judged = verdict_steps::verdict_step(state, selected);
        Self {
            stages: stages(&state.spec, verdict),
            missing_gate: MissingGate::of(&state.spec, verdict),
            is_undone: judged.is_some_and(|step| viewpoint.summary(step).reverted),
            restored: verdict_steps::restored_at(state, selected),
            is_from_the_start: state.spec.is_watched() && judged == Some(0) && selected > 0,
            history: FailureHistory::of(viewpoint, max_verdicts),
            red_team: RedTeamProgress::of(viewpoint),
            grade: grade(viewpoint),
            failures: verdict.map(|verdict| FailureReport::of(verdict, earlier)),
            program: ProgramView::standing(viewpoint),
        }
    }
}

/// The verdict at the selected step. Its checks may have run some steps before it was reviewed,
/// or before its doubt was accepted.
pub fn standing_verdict(viewpoint: Viewpoint<'_>) -> Option<Cow<'_, Verdict>> {
    let judged = verdict_steps::verdict_step(viewpoint.state, viewpoint.selected())?;
    let own = verdict_in(viewpoint, judged);
    let checked = verdict_steps::checked_step(viewpoint.state, viewpoint.selected());
    let Some(checked) = checked.filter(|checked| *checked != judged) else {
        return own.map(Cow::Borrowed);
    };

    let mut verdict = verdict_in(viewpoint, checked)?.clone();
    let reviews = own.map_or(&[][..], |own| &own.stages);
    let is_replaced = |stage: &StageResult| reviews.iter().any(|it| it.kind == stage.kind);
    verdict.stages.retain(|stage| !is_replaced(stage));
    // Nothing is reviewed or accepted later without its doubts having been settled.
    for stage in &mut verdict.stages {
        stage.passed |= stage.status() == Status::Doubted;
    }
    verdict.stages.extend_from_slice(reviews);
    Some(Cow::Owned(verdict))
}

fn verdict_in(viewpoint: Viewpoint<'_>, step: usize) -> Option<&Verdict> {
    viewpoint.detail(step)?.verdict.as_ref()
}

#[derive(Clone, Debug, PartialEq)]
pub enum StageEntry<'a> {
    Ran {
        name: &'a str,
        status: Status,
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
    spec.commands()
        .chain(spec.held_out.as_deref())
        .chain(judge)
        .chain(review)
}

fn ran_entry(stage: &StageResult) -> StageEntry<'_> {
    StageEntry::Ran {
        name: &stage.name,
        status: stage.status(),
        result: result_in_words(stage),
        ms: matches!(stage.kind, StageKind::Command | StageKind::HeldOut).then_some(stage.ms),
    }
}

fn result_in_words(stage: &StageResult) -> String {
    if stage.objection.is_some() && stage.status() == Status::Red {
        return "not accepted".to_owned();
    }
    let mut parts = Vec::new();
    if stage.kind == StageKind::HeldOut {
        parts.push("held out".to_owned());
    }
    match stage.status() {
        Status::Green if stage.doubt.is_some() => parts.push("accepted".to_owned()),
        Status::Green => {}
        Status::Doubted => parts.push("doubted".to_owned()),
        Status::Red => parts.push(stage.summary()),
    }
    // The counts of code that did not load say nothing about it.
    if let Some(reading) = stage.reading.as_ref().filter(|reading| !reading.broken) {
        if let Some(count @ 1..) = reading.passed {
            parts.push(format!("{count} pass"));
        }
        if !reading.excused.is_empty() {
            parts.push(format!("{} excused", reading.excused.len()));
        }
    }
    parts.join(", ")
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
    use crate::app::view::test_changes::Fate;
    use crate::domain::{Doubt, Event};

    fn with_view<T>(viewpoint: Viewpoint, look: impl FnOnce(VerifierView) -> T) -> T {
        let verdict = standing_verdict(viewpoint);
        look(VerifierView::of(viewpoint, verdict.as_deref(), 10))
    }

    fn ran(name: &'static str, status: Status, result: &str) -> StageEntry<'static> {
        StageEntry::Ran {
            name,
            status,
            result: result.into(),
            ms: (name == GATE).then_some(0),
        }
    }

    #[track_caller]
    fn assert_stages(viewpoint: Viewpoint, expected: &[StageEntry]) {
        with_view(viewpoint, |view| assert_eq!(view.stages, expected));
    }

    #[test]
    fn a_gate_that_has_not_run_lists_its_stages_without_results() {
        assert_stages(Sketch::new().live(), &[StageEntry::NoResultYet(GATE)]);
    }

    #[test]
    fn the_stages_after_a_red_one_are_not_reached() {
        let mut sketch = Sketch::new().failing(&["a", "b"]);
        sketch.state.spec.human_gate = true;

        let red = ran(GATE, Status::Red, "2 failing, 8 pass");
        assert_stages(sketch.live(), &[red, StageEntry::NotReached("review")]);
    }

    #[test]
    fn a_review_in_a_later_step_is_shown_below_the_checks() {
        let stage = StageResult {
            kind: StageKind::Judge,
            name: "judge".into(),
            ..StageResult::default()
        };
        let green = Sketch::new().step().failing(&[]);
        let sketch = green.step().then(Event::Reviewed { stage });

        let expected = [
            ran(GATE, Status::Green, "10 pass"),
            ran("judge", Status::Red, "rejected"),
        ];
        assert_stages(sketch.live(), &expected);
    }

    #[test]
    fn a_doubt_shows_as_accepted_from_the_step_in_which_it_was() {
        let doubted = Sketch::new().step().doubting(Doubt::NoTestsRan);
        let sketch = doubted.step().then(Event::DoubtAccepted {});

        assert_stages(sketch.at(1), &[ran(GATE, Status::Doubted, "doubted")]);
        assert_stages(sketch.at(2), &[ran(GATE, Status::Green, "accepted")]);
    }

    #[test]
    fn only_a_run_without_a_gate_says_so() {
        let mut sketch = Sketch::new();
        assert_eq!(with_view(sketch.live(), |view| view.missing_gate), None);

        sketch.state.spec.gate.clear();
        let missing = with_view(sketch.live(), |view| view.missing_gate);
        assert_eq!(missing, Some(MissingGate::NoneGiven));
    }

    #[test]
    fn a_fix_stays_listed_and_is_news_only_in_its_own_step() {
        let start = Sketch::new().failing(&["a", "b"]);
        let sketch = start.step().failing(&["a"]).step();
        let first_test_at = |step| {
            with_view(sketch.at(step), |view| {
                let test = view.failures.unwrap().groups[0].listed[0];
                (test.fate, test.is_news)
            })
        };

        assert_eq!(first_test_at(1), (Fate::Fixed, true));
        assert_eq!(first_test_at(2), (Fate::Fixed, false));
    }
}
