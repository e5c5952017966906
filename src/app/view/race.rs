//! A race at a glance: a lane for each branch, and the money that they share.

use std::fmt;
use std::time::Instant;

use super::activity::ActivityView;
use super::details::DetailCache;
use super::history::FailureHistory;
use super::status::RunStatus;
use super::timeline::TimelineEntry;
use super::{Cursor, Viewpoint};
use crate::app::Feed;
use crate::app::race::{LaneFeed, Pick, RaceFeed};
use crate::app::report::{self, Spent};
use crate::domain::{ModelInfo, ModelSpec, StageKind, Usd, text};
use crate::state::RunState;

/// No screen is wider than this.
const MAX_GOAL_CHARS: usize = 300;

/// A race, at one moment.
#[derive(Clone, Copy)]
pub struct RaceView<'a> {
    pub race: &'a RaceFeed,
    /// It stays empty, since a lane shows only what a step's summary has.
    pub details: &'a DetailCache,
    pub now: Instant,
    pub now_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RaceStatus {
    Going { at_work: usize, lanes: usize },
    Won { lane: usize },
    Lost,
}

pub struct LaneView<'a> {
    pub model: String,
    pub is_scripted: bool,
    pub progress: LaneProgress<'a>,
}

pub enum LaneProgress<'a> {
    Queued,
    Copying,
    /// The race was over before its turn came.
    NotNeeded,
    Failed(&'a str),
    Started(Box<BranchView<'a>>),
}

pub struct BranchView<'a> {
    pub state: &'a RunState,
    pub status: RunStatus<'a>,
    pub has_won: bool,
    /// Without what it inherited.
    pub spent: Spent,
    pub history: Option<FailureHistory>,
    pub standing: String,
    /// The latest step that has something to show.
    pub step: TimelineEntry<'a>,
    pub activity: Option<ActivityView<'a>>,
}

/// What the branches have drawn from the race's budget.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Purse {
    pub spent: Usd,
    /// Some of that may not have been billed.
    pub is_uncertain: bool,
    /// For the requests in flight.
    pub reserved: Usd,
    pub budget: Option<Usd>,
    pub is_partly_unknown: bool,
    /// A demo's scripts have a price, which nobody pays.
    pub is_made_up: bool,
}

impl<'a> RaceView<'a> {
    pub fn goal(&self) -> String {
        text::headline(&self.race.spec().goal, MAX_GOAL_CHARS)
    }

    pub fn rule(&self) -> &'static str {
        match self.race.pick() {
            Pick::First => "the first wins",
            Pick::Cheapest => "the cheapest wins",
            Pick::Smallest => "the smallest wins",
        }
    }

    pub fn status(&self) -> RaceStatus {
        let lanes = self.race.lanes();
        if self.race.is_going() {
            return RaceStatus::Going {
                at_work: self
                    .runs()
                    .filter(|run| run.is_live() && run.state().paused.is_none())
                    .count(),
                lanes: lanes.len(),
            };
        }
        let has_won = |lane: &LaneFeed| lane.run.as_ref().is_some_and(|run| self.has_won(run));
        let winner = lanes.iter().position(has_won);
        winner.map_or(RaceStatus::Lost, |lane| RaceStatus::Won { lane })
    }

    /// `max_verdicts` is the room for its failures over time.
    pub fn lane(&self, number: usize, max_verdicts: usize) -> LaneView<'a> {
        let lane = &self.race.lanes()[number];
        let progress = match (&lane.run, &lane.failure) {
            (_, Some(failure)) => LaneProgress::Failed(failure),
            (Some(run), None) => LaneProgress::Started(Box::new(self.branch(run, max_verdicts))),
            _ if !self.race.is_going() => LaneProgress::NotNeeded,
            _ if lane.is_being_copied => LaneProgress::Copying,
            _ => LaneProgress::Queued,
        };
        let planned = ModelInfo {
            spec: ModelSpec::from(lane.model.clone()),
            ..ModelInfo::default()
        };
        let model = lane.run.as_ref().map_or(&planned, |run| &run.state().model);
        LaneView {
            model: model.label(),
            is_scripted: model.spec.script_path().is_some(),
            progress,
        }
    }

    pub fn purse(&self) -> Purse {
        let mut purse = Purse {
            spent: Usd::ZERO,
            reserved: Usd::ZERO,
            budget: self.race.budget(),
            is_partly_unknown: false,
            is_uncertain: false,
            is_made_up: false,
        };
        for state in self.runs().map(Feed::state) {
            let own = state.totals.since_the_fork();
            purse.spent += own.cost;
            purse.is_uncertain |= !own.cost_uncertain.is_zero();
            purse.is_partly_unknown |= own.known_cost().is_none();
            purse.is_made_up |= state.model.scripted && !own.cost.is_zero();
            let reserved = state.in_flight.as_ref().and_then(|it| it.reserved);
            purse.reserved += reserved.unwrap_or_default();
        }
        purse
    }

    fn runs(&self) -> impl Iterator<Item = &'a Feed> {
        self.race.lanes().iter().flat_map(|lane| &lane.run)
    }

    fn has_won(&self, run: &Feed) -> bool {
        self.race.winner() == Some(&run.state().id)
    }

    fn branch(&self, run: &'a Feed, max_verdicts: usize) -> BranchView<'a> {
        let state = run.state();
        let viewpoint = Viewpoint {
            state,
            details: self.details,
            findings: &[],
            cursor: Cursor::Following,
            is_live: run.is_live(),
            now_ms: self.now_ms,
        };
        let has_a_title = |step: &usize| !state.timeline[*step].title.is_empty();
        let latest_step = (1..=state.step()).rfind(has_a_title).unwrap_or(0);
        BranchView {
            state,
            status: RunStatus::of(viewpoint),
            has_won: self.has_won(run),
            spent: report::cost(state, &state.totals.since_the_fork()),
            history: FailureHistory::of(viewpoint, max_verdicts),
            standing: standing(state),
            step: TimelineEntry::of(viewpoint, latest_step),
            activity: ActivityView::of(viewpoint, None, self.now),
        }
    }
}

/// What the gate says of a branch's files now.
pub fn standing(state: &RunState) -> String {
    match &state.gate.verdict {
        None => String::new(),
        Some(_) if state.gate.is_held_up_by(StageKind::HeldOut) => {
            "fails the held-out check".to_owned()
        }
        Some(verdict) => verdict.summary(),
    }
}

impl fmt::Display for RaceStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Going { at_work, lanes } => write!(formatter, "{at_work} of {lanes} at work"),
            Self::Won { lane } => write!(formatter, "branch {} wins", lane + 1),
            Self::Lost => formatter.write_str("no winner"),
        }
    }
}

impl fmt::Display for Purse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.spent.is_zero(), self.is_partly_unknown) {
            (true, true) => formatter.write_str("an unknown amount spent")?,
            (true, false) => formatter.write_str("nothing spent")?,
            (false, true) => write!(formatter, "{} spent", Spent::AtLeast(self.spent))?,
            (false, false) if self.is_uncertain => write!(formatter, "≤{} spent", self.spent)?,
            (false, false) => write!(formatter, "{} spent", self.spent)?,
        }
        match self.budget {
            Some(budget) => write!(formatter, " of {budget}")?,
            None => formatter.write_str(", with no limit")?,
        }
        if self.is_made_up {
            formatter.write_str(", at made-up prices")?;
        }
        if !self.reserved.is_zero() {
            write!(formatter, " · {} reserved", self.reserved)?;
        }
        Ok(())
    }
}
