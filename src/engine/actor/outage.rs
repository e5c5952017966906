//! How long to wait for an agent CLI that fails several times in a row.

use std::time::Duration;

use super::patience::{Delay, Patience};
use crate::agent_cli::Trouble;
use crate::state::RunState;

/// For a rate limit without a time at which it lifts, the waits double from the first to the
/// longest. Twelve of them add up to over two hours, which a plan's limit often takes.
const MAX_WAITS: u32 = 12;
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_mins(30);
/// An agent that has worked this long before it fails is not in the same outage as before.
const LONG_ATTEMPT: Duration = Duration::from_mins(5);

pub struct Outage {
    pub latest: Trouble,
    patience: Patience,
    waits_for_a_limit: u32,
}

impl Outage {
    /// The outage once an attempt has failed. `fresh` is the patience for one that is new.
    pub fn after(earlier: Option<Self>, latest: Trouble, took: Duration, fresh: Patience) -> Self {
        match earlier {
            Some(earlier) if took < LONG_ATTEMPT => Self { latest, ..earlier },
            _ => Self {
                latest,
                patience: fresh,
                waits_for_a_limit: 0,
            },
        }
    }

    /// The wait before the next attempt, or `None` once it is time to give up.
    pub fn delay(&mut self, state: &RunState) -> Option<Delay> {
        match self.latest {
            Trouble::Passing(_) => self.patience.delay(None),
            Trouble::RateLimited { lifts_in } => self.delay_for_a_limit(lifts_in, state),
            Trouble::LoggedOut | Trouble::Other(_) => None,
        }
    }

    fn delay_for_a_limit(&mut self, lifts_in: Option<Duration>, state: &RunState) -> Option<Delay> {
        self.waits_for_a_limit += 1;
        let number = self.waits_for_a_limit;
        if self.patience.has_a_successor() || number > MAX_WAITS {
            return None;
        }
        match lifts_in {
            Some(time) => Some(Delay {
                // The provider's clock may be a little behind ours.
                time: time + FIRST_WAIT.min(Duration::from_secs(number.into())),
                why: "the plan's limit resets".to_owned(),
            }),
            None if state.spec.retry_for_ms.is_some() => self.patience.delay(None),
            None => Some(Delay {
                time: LONGEST_WAIT.min(FIRST_WAIT * 2u32.pow(number - 1)),
                why: format!("rate limited, retry {number} of {MAX_WAITS}"),
            }),
        }
    }
}
