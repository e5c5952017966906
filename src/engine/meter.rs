//! The hard budget: the worst case of a call is set aside before it is sent.

use crate::domain::{Billing, Error, Usage, Usd};

/// A reply shorter than this is not worth asking for.
const MIN_REPLY: u64 = 1024;
/// Providers wrap tools in instructions of their own, and bill for those too.
const HIDDEN_TOKENS: u64 = 600;
const BYTES_PER_TOKEN: f64 = 3.5;

/// What the last reply taught about one model's conversation.
#[derive(Default)]
pub struct Meter {
    last: Option<Sample>,
}

#[derive(Clone, Copy)]
struct Sample {
    epoch: u64,
    bytes: usize,
    usage: Usage,
}

pub struct Reservation {
    pub max_output: u64,
    /// `None` when the price is unknown.
    pub worst_case: Option<Usd>,
}

impl Meter {
    pub fn learn(&mut self, epoch: u64, bytes: usize, usage: Usage) {
        self.last = (usage.input_tokens > 0).then_some(Sample {
            epoch,
            bytes,
            usage,
        });
    }

    /// A fair guess, for fitting the context window.
    pub fn tokens_per_byte(&self) -> f64 {
        let measured = self
            .last
            .map(|last| last.usage.input_tokens as f64 / last.bytes.max(1) as f64);
        measured.map_or(1.0 / BYTES_PER_TOKEN, |ratio| ratio.clamp(0.2, 1.0))
    }

    /// A bound, for money. No token is shorter than a byte, and an unchanged prefix counts what it did before.
    fn most_tokens(&self, epoch: Option<u64>, bytes: usize) -> u64 {
        match self
            .last
            .filter(|last| Some(last.epoch) == epoch && bytes >= last.bytes)
        {
            // The last reply's reasoning can come back as a short signature and be billed at its full length.
            Some(last) => {
                last.usage.input_tokens
                    + last.usage.output_tokens
                    + (bytes - last.bytes) as u64
                    + 64
            }
            None => bytes as u64 + HIDDEN_TOKENS,
        }
    }

    /// Lowers the output cap to what `left` pays for. `None` means that no useful reply fits.
    pub fn reserve(
        &self,
        billing: Billing,
        epoch: Option<u64>,
        bytes: usize,
        cap: u64,
        left: Option<Usd>,
    ) -> Option<Reservation> {
        let price = match billing {
            Billing::Priced(price) => price,
            Billing::Free | Billing::Plan => {
                return Some(Reservation {
                    max_output: cap,
                    worst_case: Some(Usd::ZERO),
                });
            }
            Billing::Unknown => {
                return left.is_none().then_some(Reservation {
                    max_output: cap,
                    worst_case: None,
                });
            }
        };
        let input = self.most_tokens(epoch, bytes);
        let max_output = left
            .map_or(Some(cap), |left| price.affordable_output(input, left))?
            .min(cap);
        (max_output >= MIN_REPLY.min(cap)).then(|| Reservation {
            max_output,
            worst_case: Some(price.worst_case(input, max_output)),
        })
    }
}

/// What a call cost: the provider's own figure, else its usage at our price, else all that was reserved.
pub fn settle(
    billing: Billing,
    usage: Option<Usage>,
    billed: Option<Usd>,
    reserved: Option<Usd>,
) -> Option<Usd> {
    match billing {
        Billing::Free | Billing::Plan => Some(Usd::ZERO),
        Billing::Priced(price) => billed.or(usage.map(|usage| price.cost(usage))).or(reserved),
        Billing::Unknown => billed,
    }
}

pub fn unknown_price(model: &str) -> Error {
    Error::input(format!("no price is known for `{model}`, so the budget cannot be enforced")).help(
        "give --price IN,OUT in dollars per million tokens, add it under [prices] in config.toml, or drop --budget",
    )
}
