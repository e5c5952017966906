//! The reviews that green work goes through, in order, before it is done.
//!
//! To add one, copy `person.rs`, give it a row in [`Reviewer`], and give its stage a
//! [`StageKind`](crate::domain::StageKind) to be shown under.

mod held_out;
mod judge;
mod person;
mod red_team;

use async_trait::async_trait;
use strum::IntoEnumIterator;

use super::next::Action;
use super::workbench::Workbench;
use crate::domain::{Activity, Reply, Result, Spec};
use crate::state::RunState;

/// In the order in which they see the work: the cheap ones first, and a person's time last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Reviewer {
    HeldOut,
    Judge,
    RedTeam,
    Person,
}

impl Reviewer {
    pub fn rules(self) -> &'static dyn Review {
        match self {
            Self::HeldOut => &held_out::HeldOutReview,
            Self::Judge => &judge::JudgeReview,
            Self::RedTeam => &red_team::RedTeamReview,
            Self::Person => &person::PersonReview,
        }
    }
}

#[async_trait(?Send)]
pub trait Review {
    /// Whether a run with this spec has to pass it.
    fn is_required(&self, spec: &Spec) -> bool;

    /// Where the work stands with it. Like `next`, of which it is a part, this is pure.
    fn status(&self, state: &RunState, reply: &Reply) -> ReviewStatus;

    /// Performs [`Action::Review`]. A review that never awaits that action has nothing to do here.
    async fn conduct(&self, _bench: &mut Workbench) -> Result<()> {
        Ok(())
    }

    /// What the run pauses before, if it can pause before this review is conducted.
    fn activity(&self) -> Option<Activity> {
        None
    }
}

#[expect(
    clippy::large_enum_variant,
    reason = "it is taken apart at once, and never stored"
)]
pub enum ReviewStatus {
    /// The next review may see the work.
    Passed,
    /// The model has more to do first.
    Withheld,
    /// This has to happen before the review can say.
    Awaits(Action),
}

/// The reviews of a run, in order.
pub fn required(spec: &Spec) -> impl Iterator<Item = &'static dyn Review> {
    Reviewer::iter()
        .map(Reviewer::rules)
        .filter(|review| review.is_required(spec))
}
