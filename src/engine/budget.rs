//! The money that a run draws on: its own, or what it shares with the other branches of a race.
//!
//! Before a request is sent, its worst case is claimed. In a race, what is left is looked at and
//! claimed under one lock, so two branches cannot both be promised the same dollar.
//!
//! The amount is not kept here: it is each run's limit, which a person can raise at any time.

use crate::domain::{Alert, LogFailure, Result, Usd};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Claim, Claims, Ledger};

/// A shorter reply is not made do with, while waiting could bring money for a longer one.
pub const REPLY_WORTH_WAITING_FOR: u64 = 4096;

pub struct Account {
    dirs: Dirs,
}

/// Leave to send one request.
#[derive(Debug, PartialEq)]
pub struct Reservation {
    pub max_output: u64,
    /// `None` when the price is unknown.
    pub worst_case: Option<Usd>,
}

#[derive(Debug, PartialEq)]
pub enum Grant {
    Given(Reservation),
    /// The money is there, but is set aside for another branch, which may not use it.
    NotYet,
    Refused,
}

/// Told what is left, if there is a limit, it says what request that pays for.
pub trait Fit: Fn(Option<Usd>) -> Option<Reservation> {}
impl<F: Fn(Option<Usd>) -> Option<Reservation>> Fit for F {}

impl Account {
    pub fn new(dirs: Dirs) -> Self {
        Self { dirs }
    }

    /// Claims a request's worst case.
    pub fn reserve(&self, state: &RunState, fit: impl Fit) -> Result<Grant> {
        let Some(race) = &state.spec.race else {
            return Ok(fit(left_of_its_own(state)).map_or(Grant::Refused, Grant::Given));
        };
        let is_live = |run: &str| store::is_live(&self.dirs, run);
        Ledger::of(&self.dirs, race).update(|claims| share_out(claims, state, fit, is_live))
    }

    /// Gives back what a request turned out not to cost, once the journal has its real cost. If
    /// that fails, the reservation stands, which errs on the safe side.
    pub fn release(&self, state: &RunState) {
        if let Some(race) = &state.spec.race
            && state.in_flight.is_none()
        {
            let settled = Ledger::of(&self.dirs, race).update(|claims| settle(claims, state));
            settled.or_log("settle a request in the race's ledger");
        }
    }

    /// The alerts that are due. Of a race's branches, the first to ask is given them.
    pub fn take_alerts(&self, state: &RunState) -> Result<Vec<Alert>> {
        let percents = &state.spec.alerts;
        let Some(budget) = state.spec.limits.budget.filter(|_| !percents.is_empty()) else {
            return Ok(Vec::new());
        };
        let Some(race) = &state.spec.race else {
            let known = state.alerts.known_spend;
            return Ok(Alert::between(known, state.totals.cost, budget, percents));
        };
        Ledger::of(&self.dirs, race).update(|claims| {
            let others = claims.iter().filter(|(run, _)| **run != state.id);
            let spent = others.fold(state.totals.cost, |sum, (_, other)| sum + other.spent);
            let alerted_at = claims.values().map(|claim| claim.alerted_at);
            let known = alerted_at.fold(state.totals.cost_inherited, Usd::max);

            let alerts = Alert::between(known, spent, budget, percents);
            if !alerts.is_empty() {
                claims.entry(state.id.clone()).or_default().alerted_at = spent;
            }
            alerts
        })
    }

    /// For a branch that pauses: the others need not save up for its next request meanwhile.
    pub fn stand_back(&self, state: &RunState) {
        let Some(race) = &state.spec.race else { return };
        let noted = Ledger::of(&self.dirs, race).update(|claims| {
            claims.entry(state.id.clone()).or_default().usual_need = Usd::ZERO;
        });
        noted.or_log("note a pause in the race's ledger");
    }
}

fn left_of_its_own(state: &RunState) -> Option<Usd> {
    Some(state.spec.limits.budget? - state.totals.cost)
}

fn settle(claims: &mut Claims, state: &RunState) -> Claim {
    let best = state.gate.ratchet.best.as_ref();
    let own = claims.entry(state.id.clone()).or_default();
    own.spent = state.totals.since_the_fork().cost;
    own.reserved = Usd::ZERO;
    own.failures = match best {
        Some(best) if best.verdict.passed() => Some(0),
        _ => best.and_then(|best| best.verdict.failures()),
    };
    *own
}

/// When money is short, the branches furthest behind are the first to get none: each leaves enough
/// for the next request of every branch that is ahead of it.
fn share_out(
    claims: &mut Claims,
    state: &RunState,
    fit: impl Fit,
    is_live: impl Fn(&str) -> bool,
) -> Grant {
    let own = settle(claims, state);
    let rank = |claim: &Claim| claim.failures.unwrap_or(u32::MAX);
    let (mut gone, mut set_aside) = (Usd::ZERO, Usd::ZERO);
    for (run, other) in claims.iter().filter(|(run, _)| **run != state.id) {
        gone += other.spent;
        if !is_live(run) {
            gone += other.reserved;
            continue;
        }
        set_aside += other.reserved;
        if rank(other) < rank(&own) {
            set_aside += other.usual_need;
        }
    }

    let at_best = left_of_its_own(state).map(|left| left - gone);
    let Some(hoped_for) = fit(at_best) else {
        return Grant::Refused;
    };
    let enough = hoped_for.max_output.min(REPLY_WORTH_WAITING_FOR);
    let Some(reservation) =
        fit(at_best.map(|left| left - set_aside)).filter(|it| it.max_output >= enough)
    else {
        return Grant::NotYet;
    };
    let reserved = reservation.worst_case.unwrap_or_default();
    let claim = Claim {
        reserved,
        usual_need: reserved,
        ..own
    };
    claims.insert(state.id.clone(), claim);
    Grant::Given(reservation)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(amount: &str) -> Usd {
        amount.parse().unwrap()
    }

    /// What a branch with a limit of one dollar gets for a request of 30 cents, beside another.
    fn beside(other: Claim, other_is_live: bool) -> Grant {
        let mut state = RunState::new("own");
        state.spec.limits.budget = Some(usd("1"));
        let fit = |left: Option<Usd>| {
            (left? >= usd("0.3")).then(|| Reservation {
                max_output: 1,
                worst_case: Some(usd("0.3")),
            })
        };
        share_out(
            &mut Claims::from([("other".into(), other)]),
            &state,
            fit,
            |_| other_is_live,
        )
    }

    fn claim(spent: &str, reserved: &str) -> Claim {
        Claim {
            spent: usd(spent),
            reserved: usd(reserved),
            ..Claim::default()
        }
    }

    #[test]
    fn money_that_is_spent_is_gone_and_money_that_is_reserved_is_waited_for() {
        assert!(matches!(beside(claim("0.4", "0.3"), true), Grant::Given(_)));
        assert_eq!(beside(claim("0.4", "0.4"), true), Grant::NotYet);
        assert_eq!(beside(claim("0.8", "0"), true), Grant::Refused);
    }

    #[test]
    fn the_reservation_of_a_branch_that_crashed_counts_as_spent() {
        assert_eq!(beside(claim("0.4", "0.4"), false), Grant::Refused);
    }

    #[test]
    fn the_last_money_goes_to_the_branch_that_is_ahead_for_as_long_as_that_goes_on() {
        let level = Claim {
            usual_need: usd("0.3"),
            ..claim("0.6", "0")
        };
        let ahead = Claim {
            failures: Some(1),
            ..level
        };

        assert_eq!(beside(ahead, true), Grant::NotYet);
        assert!(matches!(beside(ahead, false), Grant::Given(_)));
        assert!(matches!(beside(level, true), Grant::Given(_)));
    }
}
