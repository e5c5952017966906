//! The red team: the model attacks its own green work, until enough rounds in a row find nothing.
//!
//! The rounds are ordinary steps, so all that this review does is to say when one begins.

use async_trait::async_trait;

use super::{Review, ReviewStatus};
use crate::domain::{Event, Reply, Spec};
use crate::engine::next::Action;
use crate::engine::words;
use crate::state::{RedTeam, RunState};

pub struct RedTeamReview;

#[async_trait(?Send)]
impl Review for RedTeamReview {
    fn is_required(&self, spec: &Spec) -> bool {
        spec.red_team > 0
    }

    fn status(&self, state: &RunState, reply: &Reply) -> ReviewStatus {
        match state.gate.red_team {
            RedTeam::NotBegun => next_round(state, 1, 0),
            // A round that changed files found something, whatever the model says of it.
            RedTeam::Hunting(round) if round.changed => next_round(state, round.number + 1, 0),
            RedTeam::Hunting(round) if reply.text.contains(words::DRY) => {
                next_round(state, round.number + 1, round.clean + 1)
            }
            RedTeam::Hunting(_) => ReviewStatus::Withheld,
            RedTeam::Passed => ReviewStatus::Passed,
        }
    }
}

/// Begins round number `round`, unless the `clean` ones before it are enough.
fn next_round(state: &RunState, round: u32, clean: u32) -> ReviewStatus {
    let event = if clean >= state.spec.red_team {
        Event::RedTeamPassed {}
    } else {
        Event::RoundStarted {
            round,
            clean,
            message: words::round(state, round, clean),
        }
    };
    ReviewStatus::Awaits(Action::Record(event))
}
