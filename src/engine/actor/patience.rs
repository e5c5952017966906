//! How long one turn waits for a server or an agent that keeps failing.
//!
//! Before a run's first reply, the likeliest cause is a wrong address, and a person is waiting to
//! hear that. After it, the likeliest is an outage, and the person has gone to bed.

use std::time::{Duration, Instant};

use crate::domain::{Purpose, units};
use crate::engine::next::successor;
use crate::state::RunState;

const AFTER_THE_FIRST_REPLY: Duration = Duration::from_mins(30);
/// Made whatever the time, unless the person has set one. They take about a quarter of a minute.
const FIRST_RETRIES: u32 = 5;
/// The waits double from the first to the longest.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_mins(1);
/// Failures that may be billed would soon use up the budget. After this many, each wait is as
/// many times longer again, up to the longest for them.
const QUICK_PAID_RETRIES: u32 = 3;
const LONGEST_WAIT_TO_PAY: Duration = Duration::from_mins(8);
/// Keeps runs that failed together from coming back together.
const MAX_JITTER_MS: u64 = 250;

pub struct Patience {
    limit: Duration,
    is_the_person_s: bool,
    /// The next of the run's models could take over.
    has_a_successor: bool,
    retries: u32,
    paid_failures: u32,
    first_failure: Option<Instant>,
}

/// A wait before the next try.
pub struct Delay {
    pub time: Duration,
    /// What the screen says beside its countdown.
    pub why: String,
}

impl Delay {
    /// The wait before a branch of a race asks for money again.
    pub fn for_money() -> Self {
        Self {
            time: Duration::from_millis(50),
            why: "other branches hold what is left of the budget; asking again".to_owned(),
        }
    }
}

impl Patience {
    pub fn of(state: &RunState, purpose: Purpose) -> Self {
        let given = state.spec.retry_for_ms.map(Duration::from_millis);
        let usual = state.has_had_a_reply.then_some(AFTER_THE_FIRST_REPLY);
        Self {
            limit: given.or(usual).unwrap_or_default(),
            is_the_person_s: given.is_some(),
            has_a_successor: purpose == Purpose::Act && successor(state).is_some(),
            retries: 0,
            paid_failures: 0,
            first_failure: None,
        }
    }

    pub fn has_a_successor(&self) -> bool {
        self.has_a_successor
    }

    pub fn count_a_paid_failure(&mut self) {
        self.paid_failures += 1;
    }

    fn backoff(&self) -> Duration {
        let doubled = FIRST_WAIT.saturating_mul(2u32.saturating_pow(self.retries));
        match self.paid_failures.saturating_sub(QUICK_PAID_RETRIES) {
            0 => doubled.min(LONGEST_WAIT),
            beyond => {
                let longer = doubled.saturating_mul(QUICK_PAID_RETRIES.saturating_pow(beyond));
                longer.min(LONGEST_WAIT_TO_PAY)
            }
        }
    }

    /// The wait after a failure, or `None` once it is time to give up.
    pub fn delay(&mut self, asked_for: Option<Duration>) -> Option<Delay> {
        let failing_for = self
            .first_failure
            .get_or_insert_with(Instant::now)
            .elapsed();
        self.delay_after(failing_for, asked_for)
    }

    fn delay_after(&mut self, failing_for: Duration, asked_for: Option<Duration>) -> Option<Delay> {
        let left = self.limit.saturating_sub(failing_for);
        let is_owed = !self.is_the_person_s && self.retries < FIRST_RETRIES;
        let backoff = self.backoff();
        // A server that asks for no wait at all is not hammered for half an hour.
        let least = if self.retries < FIRST_RETRIES {
            Duration::ZERO
        } else {
            backoff.min(left)
        };
        let time = match asked_for {
            Some(time) if time > left && !is_owed => return None,
            Some(time) if time > left.max(LONGEST_WAIT) && self.has_a_successor => return None,
            Some(time) => time.max(least),
            None if is_owed => backoff + jitter(),
            None => left.min(backoff + jitter()),
        };
        if left.is_zero() && !is_owed {
            return None;
        }
        self.retries += 1;
        let why = match left {
            Duration::ZERO => format!("retry {} of {FIRST_RETRIES}", self.retries),
            left => {
                let left = units::duration(units::millis(left));
                format!("{left} until giving up; retry {}", self.retries)
            }
        };
        Some(Delay { time, why })
    }
}

fn jitter() -> Duration {
    Duration::from_millis(fastrand::u64(..MAX_JITTER_MS))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The retries and the seconds until it gives up on a server that always answers alike.
    fn outage(has_had_a_reply: bool, retry_for: Option<u64>, asked_for: Option<u64>) -> (u32, u64) {
        let mut state = RunState::new("run");
        state.has_had_a_reply = has_had_a_reply;
        state.spec.retry_for_ms = retry_for.map(|seconds| seconds * 1000);
        let mut patience = Patience::of(&state, Purpose::Act);
        let mut waited = Duration::ZERO;
        while let Some(delay) = patience.delay_after(waited, asked_for.map(Duration::from_secs)) {
            waited += delay.time;
        }
        (patience.retries, waited.as_secs())
    }

    #[test]
    fn a_wrong_address_fails_fast_and_an_outage_is_waited_out_for_half_an_hour() {
        assert!(matches!(outage(false, None, None), (5, 15..=16)));
        assert!(matches!(outage(true, None, None), (30..=40, 1800)));
    }

    #[test]
    fn five_minutes_of_failures_that_may_be_billed_take_few_tries() {
        let mut state = RunState::new("run");
        state.has_had_a_reply = true;
        let mut patience = Patience::of(&state, Purpose::Act);
        let mut waited = Duration::ZERO;

        while waited < Duration::from_mins(5) {
            patience.count_a_paid_failure();
            waited += patience.delay_after(waited, None).unwrap().time;
        }

        assert_eq!(patience.retries, 6);
    }

    #[test]
    fn a_wait_of_an_hour_is_not_sat_out_while_another_model_could_work() {
        let mut state = RunState::new("run");
        let delay = |state: &RunState| {
            Patience::of(state, Purpose::Act).delay(Some(Duration::from_hours(1)))
        };
        assert!(delay(&state).is_some());

        state.spec.next_models.push("other".into());

        assert!(delay(&state).is_none());
    }

    #[test]
    fn the_person_s_time_holds_before_the_first_reply_and_after_it() {
        assert_eq!(outage(false, Some(100), None).1, 100);
        assert_eq!(outage(true, Some(3), None).1, 3);
        assert_eq!(outage(true, Some(0), None), (0, 0));
    }

    #[test]
    fn a_wait_that_the_server_asks_for_is_kept_unless_it_outlasts_the_person_s_time() {
        assert_eq!(outage(false, None, Some(3600)), (5, 5 * 3600));
        assert_eq!(outage(true, Some(60), Some(3600)), (0, 0));
    }

    #[test]
    fn a_server_that_asks_for_no_wait_is_not_hammered() {
        assert!(matches!(outage(true, None, Some(0)), (30..=40, 1800)));
    }
}
