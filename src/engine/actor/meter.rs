//! Sizes requests in tokens and in money, from what a model's last reply taught.
//!
//! There are two kinds of answer here. A *likely* size is a fair guess, for fitting the window.
//! The worst case is a bound, because the budget is a promise.

use crate::domain::{Billing, Reply, Usage, Usd};
use crate::engine::budget::Reservation;

/// A reply shorter than this is not worth asking for.
const MIN_REPLY_TOKENS: u64 = 1024;
/// A request that is interrupted counts all that was reserved for it. So one request reserves only
/// this fraction of what is left, as long as that allows a reply of this many tokens.
const REQUESTS_PER_BUDGET: u64 = 6;
const AMPLE_REPLY_TOKENS: u64 = 4096;
/// Providers wrap tools in instructions of their own, and bill for those too.
const HIDDEN_TOKENS: u64 = 600;
/// They also put a few tokens around each new message.
const FRAMING_TOKENS: u64 = 64;
/// Typical of code in JSON, for as long as no reply has shown better.
const BYTES_PER_TOKEN: f64 = 3.5;
/// A measured ratio outside this range comes from a server that counts something else.
const FEWEST_TOKENS_PER_BYTE: f64 = 0.2;
const MOST_TOKENS_PER_BYTE: f64 = 1.0;

#[derive(Default)]
pub struct Meter {
    last: Option<Sample>,
    /// A reply has been cut off, so this model needs more than a modest cap.
    writes_at_length: bool,
}

#[derive(Clone, Copy)]
pub struct RequestSize {
    pub bytes: usize,
    /// The epoch of the run's conversation, or `None` for a request with one of its own.
    pub epoch: Option<u64>,
}

/// A request of the run's conversation, and what the provider counted for it.
#[derive(Clone, Copy)]
struct Sample {
    size: RequestSize,
    usage: Usage,
}

impl Meter {
    pub fn learn(&mut self, size: RequestSize, reply: &Reply) {
        self.writes_at_length |= reply.cut_off;
        if size.epoch.is_some()
            && let Some(usage) = reply.usage
        {
            // A count of zero is no count, and casts doubt on the one before.
            self.last = (usage.input_tokens > 0).then_some(Sample { size, usage });
        }
    }

    pub fn likely_tokens(&self, bytes: usize) -> u64 {
        (bytes as f64 * self.tokens_per_byte()) as u64
    }

    pub fn likely_bytes(&self, tokens: u64) -> f64 {
        tokens as f64 / self.tokens_per_byte()
    }

    fn tokens_per_byte(&self) -> f64 {
        let Some(last) = self.last else {
            return 1.0 / BYTES_PER_TOKEN;
        };
        let measured = last.usage.input_tokens as f64 / last.size.bytes.max(1) as f64;
        measured.clamp(FEWEST_TOKENS_PER_BYTE, MOST_TOKENS_PER_BYTE)
    }

    /// A cap that keeps one lost request from taking most of what is `left`.
    pub fn modest_cap(
        &self,
        billing: Billing,
        size: RequestSize,
        left: Option<Usd>,
    ) -> Option<u64> {
        let Billing::Priced(price) = billing else {
            return None;
        };
        if self.writes_at_length {
            return None;
        }
        let share = left?.part(REQUESTS_PER_BUDGET);
        let affordable = price.affordable_output(self.most_tokens(size), share);
        Some(affordable.unwrap_or(0).max(AMPLE_REPLY_TOKENS))
    }

    /// The most that a request without any output can cost.
    pub fn cost_of_input(&self, billing: Billing, size: RequestSize) -> Option<Usd> {
        match billing {
            Billing::Priced(price) => Some(price.worst_case(self.most_tokens(size), 0)),
            Billing::Free | Billing::Plan => Some(Usd::ZERO),
            Billing::Unknown => None,
        }
    }

    /// Lowers the output cap to what `left` pays for. `None` means that no useful reply fits.
    pub fn fit(
        &self,
        billing: Billing,
        size: RequestSize,
        cap: u64,
        left: Option<Usd>,
    ) -> Option<Reservation> {
        let uncapped = |worst_case| Reservation {
            max_output: cap,
            worst_case,
        };
        let price = match billing {
            Billing::Priced(price) => price,
            Billing::Free | Billing::Plan => return Some(uncapped(Some(Usd::ZERO))),
            Billing::Unknown if left.is_none() => return Some(uncapped(None)),
            Billing::Unknown => return None,
        };
        let input = self.most_tokens(size);
        let max_output = match left {
            Some(left) => cap.min(price.affordable_output(input, left)?),
            None => cap,
        };
        if max_output < MIN_REPLY_TOKENS.min(cap) {
            return None;
        }
        Some(Reservation {
            max_output,
            worst_case: Some(price.worst_case(input, max_output)),
        })
    }

    /// No token is shorter than a byte, and an unchanged prefix counts what it did before.
    fn most_tokens(&self, size: RequestSize) -> u64 {
        match self.last {
            Some(last) if last.size.epoch == size.epoch && last.size.bytes <= size.bytes => {
                let added = (size.bytes - last.size.bytes) as u64;
                // The last reply's reasoning can come back as a short signature, and be billed at
                // its full length.
                last.usage.input_tokens + last.usage.output_tokens + added + FRAMING_TOKENS
            }
            _ => size.bytes as u64 + HIDDEN_TOKENS,
        }
    }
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

    /// A dollar for each million tokens, in and out.
    fn priced() -> Billing {
        Billing::Priced("1,1".parse().unwrap())
    }

    fn usd(amount: &str) -> Option<Usd> {
        Some(amount.parse().unwrap())
    }

    fn request(bytes: usize, epoch: u64) -> RequestSize {
        let epoch = Some(epoch);
        RequestSize { bytes, epoch }
    }

    /// It has seen 4,000 bytes of epoch 1 count as 1,000 tokens.
    fn taught() -> Meter {
        let usage = Usage {
            input_tokens: 1000,
            output_tokens: 50,
            ..Usage::default()
        };
        let mut meter = Meter::default();
        let usage = Some(usage);
        meter.learn(
            request(4000, 1),
            &Reply {
                usage,
                ..Reply::default()
            },
        );
        meter
    }

    #[test]
    fn the_output_cap_is_lowered_to_what_is_left() {
        let reservation = Meter::default().fit(priced(), request(400, 1), CAP, usd("0.003"));

        let expected = Reservation {
            max_output: 2000,
            worst_case: usd("0.003"),
        };
        assert_eq!(reservation, Some(expected));
    }

    #[test]
    fn a_reply_too_short_to_be_useful_is_not_asked_for() {
        let fit = |left| Meter::default().fit(priced(), request(400, 1), CAP, usd(left));

        assert!(fit("0.002023").is_none());
        assert!(fit("0.002024").is_some());
    }

    #[test]
    fn an_unchanged_prefix_counts_what_it_did_before() {
        let added_bytes = 100;

        let most = taught().most_tokens(request(4000 + added_bytes, 1));

        assert_eq!(most, 1000 + 50 + added_bytes as u64 + FRAMING_TOKENS);
    }

    #[test]
    fn after_masking_every_byte_counts_as_a_token_again() {
        assert_eq!(taught().most_tokens(request(4100, 2)), 4100 + HIDDEN_TOKENS);
    }

    #[test]
    fn a_reply_without_usage_costs_all_that_was_reserved() {
        assert_eq!(cost(priced(), None, None, usd("0.25")), usd("0.25"));
    }
}
