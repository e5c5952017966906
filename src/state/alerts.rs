//! The alerts that a run has raised, and the spend from which the next is reckoned.

use crate::domain::{Alert, Usd};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alerts {
    /// In order.
    pub raised: Vec<Alert>,
    /// The person knows of this much of the spend, so no share up to it is news.
    pub known_spend: Usd,
}

impl Alerts {
    /// The latest, unless the budget has been changed since.
    pub fn standing(&self, budget: Option<Usd>) -> Option<&Alert> {
        self.raised.last().filter(|it| Some(it.budget) == budget)
    }

    pub(super) fn add(&mut self, alert: Alert) {
        self.known_spend = alert.spent;
        self.raised.push(alert);
    }
}
