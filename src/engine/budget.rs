//! The money that runs draw on. A run has a budget to itself, unless it is given a clone of one.
//!
//! Before a request is sent, its worst case is claimed. What is left is looked at and claimed
//! under one lock, so two runs cannot both be promised the same dollar.
//!
//! The amount is not kept here: it is each run's limit, which a person can raise at any time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::domain::Usd;
use crate::state::RunState;

#[derive(Clone, Default)]
pub struct Budget {
    /// For each account, what its run has spent since it joined, plus its request in flight.
    claims: Arc<Mutex<Vec<Usd>>>,
}

/// One run's place in a budget.
pub struct Account {
    budget: Budget,
    index: usize,
    /// Forks of one run all begin with its spend, which must not count against each other.
    spent_before: Usd,
}

/// Leave to send one request.
#[derive(Debug, PartialEq)]
pub struct Reservation {
    pub max_output: u64,
    /// `None` when the price is unknown.
    pub worst_case: Option<Usd>,
}

impl Budget {
    pub fn join(&self, state: &RunState) -> Account {
        let mut claims = self.lock();
        claims.push(Usd::ZERO);
        Account {
            budget: self.clone(),
            index: claims.len() - 1,
            spent_before: state.totals.cost,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Usd>> {
        // Each change is one assignment, so a run that panicked has left the claims whole.
        self.claims.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Account {
    /// Claims a request's worst case. `fit` is told what is left, if there is a limit, and says
    /// what request that pays for.
    pub fn reserve(
        &self,
        state: &RunState,
        fit: impl FnOnce(Option<Usd>) -> Option<Reservation>,
    ) -> Option<Reservation> {
        let mut claims = self.budget.lock();
        claims[self.index] = self.spent_since_joining(state);
        let claimed = claims.iter().fold(Usd::ZERO, |sum, claim| sum + *claim);
        let limit = state.spec.limits.budget;
        let reservation = fit(limit.map(|limit| limit - self.spent_before - claimed))?;
        claims[self.index] += reservation.worst_case.unwrap_or_default();
        Some(reservation)
    }

    /// Gives back what a request turned out not to cost, once the journal has its real cost.
    pub fn release(&self, state: &RunState) {
        self.budget.lock()[self.index] = self.spent_since_joining(state);
    }

    fn spent_since_joining(&self, state: &RunState) -> Usd {
        state.totals.cost - self.spent_before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(amount: &str) -> Usd {
        amount.parse().unwrap()
    }

    /// A run with a limit of one dollar.
    fn run_that_spent(amount: &str) -> RunState {
        let mut state = RunState::new("run");
        state.spec.limits.budget = Some(usd("1"));
        state.totals.cost = usd(amount);
        state
    }

    /// Claims an amount, and returns what was left before that.
    fn claim(account: &Account, state: &RunState, amount: &str) -> Option<Usd> {
        let mut was_left = None;
        account.reserve(state, |left| {
            was_left = left;
            Some(Reservation {
                max_output: 1,
                worst_case: Some(usd(amount)),
            })
        });
        was_left
    }

    #[test]
    fn a_run_alone_has_its_limit_less_its_spend() {
        let account = Budget::default().join(&run_that_spent("0.1"));

        let left = claim(&account, &run_that_spent("0.3"), "0.5");

        assert_eq!(left, Some(usd("0.7")));
    }

    #[test]
    fn a_request_in_flight_is_not_offered_to_another_run() {
        let budget = Budget::default();
        let state = run_that_spent("0");
        let [first, second] = [budget.join(&state), budget.join(&state)];

        claim(&first, &state, "0.8");

        assert_eq!(claim(&second, &state, "0"), Some(usd("0.2")));
    }

    #[test]
    fn what_a_request_did_not_cost_goes_back_to_all() {
        let budget = Budget::default();
        let state = run_that_spent("0");
        let [first, second] = [budget.join(&state), budget.join(&state)];

        claim(&first, &state, "0.8");
        first.release(&run_that_spent("0.1"));

        assert_eq!(claim(&second, &state, "0"), Some(usd("0.9")));
    }

    #[test]
    fn the_spend_that_two_forks_inherit_counts_once() {
        let budget = Budget::default();
        let state = run_that_spent("0.4");
        let [first, second] = [budget.join(&state), budget.join(&state)];

        first.release(&state);

        assert_eq!(claim(&second, &state, "0"), Some(usd("0.6")));
    }
}
