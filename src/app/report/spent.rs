//! What a run has cost, in words that never say `$0` for what is free or unknown.

use std::fmt;

use crate::domain::{Billing, Usd};
use crate::state::{RunState, Totals};

/// Money spent, with how well it is known. It displays as it should read under a label.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spent {
    Exactly(Usd),
    /// Worked out from tokens that were themselves estimated.
    About(Usd),
    /// Of this, a part was set aside for requests that gave no true account of themselves.
    AtMost {
        cost: Usd,
        uncertain: Usd,
    },
    /// This much, and more on calls that have no price.
    AtLeast(Usd),
    Free,
    /// A subscription pays for it.
    OnPlan,
    Unknown,
}

/// What `totals` amount to. They are the run's own, or those at one of its steps.
pub fn cost(state: &RunState, totals: &Totals) -> Spent {
    let Some(cost) = totals.known_cost() else {
        if totals.cost.is_zero() {
            return Spent::Unknown;
        }
        return Spent::AtLeast(totals.cost);
    };
    if cost.is_zero() {
        match state.model.billing {
            Billing::Free => return Spent::Free,
            Billing::Plan => return Spent::OnPlan,
            // Another tool's record states its cost itself, with no price behind it.
            Billing::Unknown if state.spec.origin.is_none() => return Spent::Unknown,
            Billing::Unknown | Billing::Priced(_) => {}
        }
    }
    if state.cost_estimated {
        Spent::About(cost)
    } else if !totals.cost_uncertain.is_zero() {
        let uncertain = totals.cost_uncertain;
        Spent::AtMost { cost, uncertain }
    } else {
        Spent::Exactly(cost)
    }
}

impl Spent {
    /// For a place with little room.
    pub fn brief(self) -> String {
        match self {
            Self::About(cost) => format!("~{cost}"),
            Self::AtMost { cost, .. } => format!("≤{cost}"),
            _ => self.to_string(),
        }
    }

    /// For a place where no label says that this is a cost.
    pub(super) fn unlabelled(self) -> String {
        match self {
            Self::AtLeast(_) | Self::Unknown => format!("{self} cost"),
            Self::OnPlan => "on your plan".to_owned(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exactly(cost) => write!(formatter, "{cost}"),
            Self::About(cost) => write!(formatter, "~{cost} (estimate)"),
            Self::AtMost { cost, uncertain } => write!(formatter, "{cost} ({uncertain} uncertain)"),
            Self::AtLeast(cost) => write!(formatter, "{cost} + unknown"),
            Self::Free => formatter.write_str("free"),
            Self::OnPlan => formatter.write_str("plan"),
            Self::Unknown => formatter.write_str("unknown"),
        }
    }
}
