//! One entry of the timeline: a step in a line, made from its summary alone.

use std::fmt;

use super::Viewpoint;
use super::tool_kind::ToolKind;
use super::verdict_steps::assignment;
use crate::domain::{ModelInfo, Trend, Usd};
use crate::improve::Role;
use crate::state::{RunState, StepSummary};

#[derive(Clone, Debug, PartialEq)]
pub struct TimelineEntry<'a> {
    pub step: usize,
    pub heading: Option<CycleHeading<'a>>,
    pub badge: StepBadge,
    pub title: StepTitle<'a>,
    pub by_sub_agent: bool,
    pub is_a_side_call: bool,
    /// The person wrote a message, changed files or state, or overruled the gate.
    pub steered: bool,
    /// A call failed, but the gate ran too and so `outcome` does not say it.
    pub has_hidden_error: bool,
    pub has_a_finding: bool,
    pub edit: Option<EditSize>,
    pub outcome: Option<StepOutcome>,
    pub cost: Usd,
}

impl<'a> TimelineEntry<'a> {
    pub fn of(viewpoint: Viewpoint<'a>, step: usize) -> Self {
        let summary = viewpoint.summary(step);
        let edit = EditSize {
            added: summary.added,
            removed: summary.removed,
        };
        Self {
            step,
            heading: CycleHeading::above(viewpoint.state, step),
            badge: StepBadge::of(viewpoint, step),
            title: StepTitle::of(summary),
            by_sub_agent: summary.sub_agent,
            is_a_side_call: summary.side_call,
            steered: summary.steered,
            has_hidden_error: summary.troubled && summary.mark.is_some(),
            has_a_finding: !viewpoint.findings_at(step).is_empty(),
            edit: summary.edited.then_some(edit),
            outcome: StepOutcome::of(summary),
            cost: summary.cost,
        }
    }
}

/// Stands above the first step of each role's turn in a prompt cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CycleHeading<'a> {
    pub cycle: u32,
    pub role: Role,
    pub model: &'a ModelInfo,
}

impl<'a> CycleHeading<'a> {
    pub fn above(state: &'a RunState, step: usize) -> Option<Self> {
        let summary = state.timeline.get(step)?;
        let own = assignment(summary)?;
        let previous = assignment(state.timeline.get(step.checked_sub(1)?)?);
        // A role's second attempt is a task of its own, and stays under the same heading.
        if previous.is_some_and(|previous| previous.cycle == own.cycle && previous.role == own.role)
        {
            return None;
        }
        Some(Self {
            cycle: own.cycle,
            role: own.role,
            model: &summary.model,
        })
    }
}

/// The step at a glance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepBadge {
    UnderWay,
    Start,
    Passed,
    /// It was reverted or is doubted, or a call failed.
    Troubled,
    Ordinary,
}

impl StepBadge {
    fn of(viewpoint: Viewpoint, step: usize) -> Self {
        let summary = viewpoint.summary(step);
        let is_doubted = summary.mark.is_some_and(|mark| mark.doubted);
        if viewpoint.is_current(step) && viewpoint.state.step_is_open() {
            Self::UnderWay
        } else if step == 0 {
            Self::Start
        } else if summary.mark.is_some_and(|mark| mark.passed) {
            Self::Passed
        } else if summary.reverted || summary.troubled || is_doubted {
            Self::Troubled
        } else {
            Self::Ordinary
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepTitle<'a> {
    /// The first call, and how many more there were.
    Call {
        tool: &'a str,
        subject: &'a str,
        more: usize,
    },
    /// What a model that made no call said.
    Words(&'a str),
}

impl<'a> StepTitle<'a> {
    pub(super) fn of(summary: &'a StepSummary) -> Self {
        let title = &*summary.title;
        let Some(more) = summary.calls.checked_sub(1) else {
            return Self::Words(title);
        };
        // To stay small, a summary keeps the tool's name and its subject in one string.
        let (tool, subject) = title.split_once(' ').unwrap_or((title, ""));
        Self::Call {
            tool,
            subject,
            more,
        }
    }

    pub(super) fn tool_kind(self) -> ToolKind {
        match self {
            Self::Call { tool, .. } => ToolKind::named(tool),
            Self::Words(_) => ToolKind::Other,
        }
    }

    /// Empty for a step without a call.
    pub(super) fn subject(self) -> &'a str {
        match self {
            Self::Call { subject, .. } => subject,
            Self::Words(_) => "",
        }
    }
}

/// Lines that the model added and removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EditSize {
    pub added: u32,
    pub removed: u32,
}

/// What came of a step. A red gate has its count of failures, when it gave one above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    Passed,
    Better(Option<u32>),
    Worse(Option<u32>),
    Red(Option<u32>),
    Doubted,
    Reverted,
    Shelved,
    CallFailed,
}

impl StepOutcome {
    fn of(summary: &StepSummary) -> Option<Self> {
        if summary.shelved {
            return Some(Self::Shelved);
        }
        if summary.reverted {
            return Some(Self::Reverted);
        }
        let Some(mark) = summary.mark else {
            return summary.troubled.then_some(Self::CallFailed);
        };
        if mark.passed {
            return Some(Self::Passed);
        }
        if mark.doubted {
            return Some(Self::Doubted);
        }
        let failing = mark.failures.filter(|failures| *failures > 0);
        Some(match mark.trend {
            Some(Trend::Better) => Self::Better(failing),
            Some(Trend::Worse) => Self::Worse(failing),
            Some(Trend::Same | Trend::Unknown) | None => Self::Red(failing),
        })
    }
}

impl fmt::Display for StepOutcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Better(Some(count)) | Self::Worse(Some(count)) | Self::Red(Some(count)) => {
                write!(formatter, "{count} failing")
            }
            Self::Passed => formatter.write_str("passed"),
            Self::Better(None) => formatter.write_str("better"),
            Self::Worse(None) => formatter.write_str("worse"),
            Self::Red(None) => formatter.write_str("red"),
            Self::Doubted => formatter.write_str("doubted"),
            Self::Shelved => formatter.write_str("shelved"),
            Self::Reverted => formatter.write_str("reverted"),
            Self::CallFailed => formatter.write_str("error"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::{CallStatus, Doubt, Event};

    fn last_entry(sketch: &Sketch) -> TimelineEntry<'_> {
        TimelineEntry::of(sketch.replayed(), sketch.state.step())
    }

    #[test]
    fn a_step_is_named_for_its_first_call() {
        let sketch = Sketch::new().step().asked_to_read(&["a.txt", "b.txt"]);

        let expected = StepTitle::Call {
            tool: "read_file",
            subject: "a.txt",
            more: 1,
        };
        assert_eq!(last_entry(&sketch).title, expected);
    }

    #[test]
    fn a_step_without_a_call_is_named_for_the_model_s_words() {
        let sketch = Sketch::new().step().said("All done.");

        assert_eq!(last_entry(&sketch).title, StepTitle::Words("All done."));
    }

    #[test]
    fn only_a_live_run_has_a_step_under_way() {
        let sketch = Sketch::new().step();

        assert_eq!(StepBadge::of(sketch.live(), 1), StepBadge::UnderWay);
        assert_eq!(StepBadge::of(sketch.replayed(), 1), StepBadge::Ordinary);
    }

    #[test]
    fn fewer_failures_than_before_are_better() {
        let sketch = Sketch::new().failing(&["a", "b"]).step().failing(&["a"]);

        let outcome = last_entry(&sketch).outcome;
        assert_eq!(outcome, Some(StepOutcome::Better(Some(1))));
    }

    #[test]
    fn a_revert_takes_the_place_of_the_verdict() {
        let start = Sketch::new().failing(&["a"]);
        let worse = start.step().wrote("f").failing(&["a", "b"]);
        assert_eq!(
            last_entry(&worse).outcome,
            Some(StepOutcome::Worse(Some(2)))
        );

        let reverted = worse.reverted_to(0);
        assert_eq!(last_entry(&reverted).outcome, Some(StepOutcome::Reverted));
    }

    #[test]
    fn a_doubted_step_is_passed_once_the_doubt_is_accepted() {
        let doubted = Sketch::new().step().doubting(Doubt::NoTestsRan);
        assert_eq!(last_entry(&doubted).outcome, Some(StepOutcome::Doubted));

        let accepted = doubted.then(Event::DoubtAccepted {});
        assert_eq!(last_entry(&accepted).outcome, Some(StepOutcome::Passed));
        assert!(last_entry(&accepted).steered);
    }

    #[test]
    fn shelved_work_comes_back_and_reverted_work_does_not() {
        let worse = |sketch: Sketch| sketch.step().wrote("f").failing(&["a", "b"]);
        let reverted = worse(Sketch::new().failing(&["a"])).reverted_to(0);
        let shelved = worse(reverted).shelved_for(0);
        assert_eq!(last_entry(&shelved).outcome, Some(StepOutcome::Shelved));

        let resumed = shelved.then(Event::Unshelved {
            message: String::new(),
            kept: Vec::new(),
        });
        let is_reverted = |step: usize| resumed.state.timeline[step].reverted;
        assert_eq!([1, 2].map(is_reverted), [true, false]);
    }

    #[test]
    fn a_failed_call_is_the_outcome_until_a_verdict_hides_it() {
        let asked = Sketch::new().step().asked_to_read(&["gone"]);
        let failed = asked.call_ended(CallStatus::Failed, "no such file");
        assert_eq!(last_entry(&failed).outcome, Some(StepOutcome::CallFailed));
        assert!(!last_entry(&failed).has_hidden_error);

        let verified = failed.failing(&[]);
        assert_eq!(last_entry(&verified).outcome, Some(StepOutcome::Passed));
        assert!(last_entry(&verified).has_hidden_error);
    }

    #[test]
    fn a_heading_stands_above_the_first_step_of_each_role() {
        let ran = Sketch::new().assigned(1, Role::Runner).step().step();
        let state = ran.assigned(1, Role::Watcher).step().state;

        let role_above = |step| CycleHeading::above(&state, step).map(|heading| heading.role);
        assert_eq!(
            [0, 1, 2, 3].map(role_above),
            [None, Some(Role::Runner), None, Some(Role::Watcher)]
        );
    }
}
