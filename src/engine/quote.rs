//! What one request can cost at the most, and what it counts as having cost afterwards.
//!
//! Our own requests and those of a watched agent are held to the budget by the same rules.

use super::budget::Reservation;
use crate::domain::{Billing, Usage, Usd};
use crate::model::Charge;

/// A reply shorter than this is not worth asking for.
pub const MIN_REPLY_TOKENS: u64 = 1024;
/// A request that is interrupted counts all that was reserved for it. So one request reserves only
/// this fraction of what is left, as long as that allows a reply of this many tokens.
const REQUESTS_PER_BUDGET: u64 = 6;
const AMPLE_REPLY_TOKENS: u64 = 4096;
/// Providers wrap tools in instructions of their own, and bill for those too.
pub const HIDDEN_TOKENS: u64 = 600;
/// They also put a few tokens around each new message.
pub const FRAMING_TOKENS: u64 = 64;

/// The terms of one request.
#[derive(Clone, Copy)]
pub struct Quote {
    pub billing: Billing,
    /// A bound, and not a guess, because the budget is a promise.
    pub most_input_tokens: u64,
}

/// What a failed request counts as having cost. `None` when the price is unknown.
#[derive(Clone, Copy)]
pub enum Loss {
    Known(Option<Usd>),
    AtMost(Option<Usd>),
}

impl Quote {
    /// A cap that keeps one lost request from taking most of what is `left`.
    pub fn modest_cap(self, left: Option<Usd>) -> Option<u64> {
        let Billing::Priced(price) = self.billing else {
            return None;
        };
        let share = left?.part(REQUESTS_PER_BUDGET);
        let affordable = price.affordable_output(self.most_input_tokens, share);
        Some(affordable.unwrap_or(0).max(AMPLE_REPLY_TOKENS))
    }

    /// Lowers the output cap to what `left` pays for. `None` means that no useful reply fits.
    pub fn fit(self, cap: u64, left: Option<Usd>) -> Option<Reservation> {
        let max_output = match (self.billing, left) {
            (Billing::Priced(price), Some(left)) => {
                cap.min(price.affordable_output(self.most_input_tokens, left)?)
            }
            (Billing::Unknown, Some(_)) => return None,
            _ => cap,
        };
        (max_output >= MIN_REPLY_TOKENS.min(cap)).then(|| Reservation {
            max_output,
            worst_case: self.worst_case(max_output),
        })
    }

    pub fn worst_case(self, output_tokens: u64) -> Option<Usd> {
        match self.billing {
            Billing::Priced(price) => Some(price.worst_case(self.most_input_tokens, output_tokens)),
            Billing::Free | Billing::Plan => Some(Usd::ZERO),
            Billing::Unknown => None,
        }
    }

    pub fn loss(self, charge: Charge, reserved: Option<Usd>) -> Loss {
        match charge {
            Charge::Nothing => Loss::Known(Some(Usd::ZERO)),
            Charge::AtMostTheInput => Loss::AtMost(self.worst_case(0)),
            Charge::Unknown => Loss::AtMost(reserved),
            Charge::Reported { usage, billed } => match cost(self.billing, usage, billed, None) {
                None => Loss::AtMost(reserved),
                cost => Loss::Known(cost),
            },
        }
    }
}

impl Loss {
    pub fn cost(self) -> Option<Usd> {
        let (Self::Known(cost) | Self::AtMost(cost)) = self;
        cost
    }

    pub fn is_known(self) -> bool {
        matches!(self, Self::Known(_))
    }
}

/// The most tokens of a request that is unlike any before. No token is shorter than a byte.
pub fn most_tokens_of(bytes: usize) -> u64 {
    bytes as u64 + HIDDEN_TOKENS
}

/// The same for one that adds some bytes to a request whose usage is known.
pub fn most_tokens_after(earlier: Usage, added_bytes: usize) -> u64 {
    // The last reply's reasoning can come back as a short signature, and be billed at its full
    // length.
    earlier.input_tokens + earlier.output_tokens + added_bytes as u64 + FRAMING_TOKENS
}

/// What a request cost: the provider's own figure, else its usage at our price, else all that was
/// reserved. `None` when there is no telling.
pub fn cost(
    billing: Billing,
    usage: Option<Usage>,
    billed: Option<Usd>,
    reserved: Option<Usd>,
) -> Option<Usd> {
    match billing {
        Billing::Free | Billing::Plan => Some(Usd::ZERO),
        Billing::Priced(price) => {
            // A proxy says 0 for a model whose price it does not know.
            let billed = billed.filter(|billed| !billed.is_zero());
            billed.or(usage.map(|usage| price.cost(usage))).or(reserved)
        }
        Billing::Unknown => billed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CAP: u64 = 8000;

    /// A thousand tokens of input, at a dollar for each million, in and out.
    fn quote() -> Quote {
        Quote {
            billing: Billing::Priced("1,1".parse().unwrap()),
            most_input_tokens: 1000,
        }
    }

    fn usd(amount: &str) -> Option<Usd> {
        Some(amount.parse().unwrap())
    }

    #[test]
    fn the_output_cap_is_lowered_to_what_is_left() {
        let expected = Reservation {
            max_output: 2000,
            worst_case: usd("0.003"),
        };

        assert_eq!(quote().fit(CAP, usd("0.003")), Some(expected));
    }

    #[test]
    fn a_reply_too_short_to_be_useful_is_not_asked_for() {
        assert!(quote().fit(CAP, usd("0.002023")).is_none());
        assert!(quote().fit(CAP, usd("0.002024")).is_some());
    }

    #[test]
    fn a_reply_without_usage_costs_all_that_was_reserved() {
        assert_eq!(cost(quote().billing, None, None, usd("0.25")), usd("0.25"));
    }
}
