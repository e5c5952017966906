//! Sizes requests in tokens, from what a model's last reply taught.
//!
//! There are two kinds of answer here. A *likely* size is a fair guess, for fitting the window.
//! The *most* is a bound, because the budget is a promise.

use crate::domain::{Reply, Usage};
use crate::engine::quote;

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

    pub fn writes_at_length(&self) -> bool {
        self.writes_at_length
    }

    /// An unchanged prefix counts what it did before.
    pub fn most_tokens(&self, size: RequestSize) -> u64 {
        match self.last {
            Some(last) if last.size.epoch == size.epoch && last.size.bytes <= size.bytes => {
                quote::most_tokens_after(last.usage, size.bytes - last.size.bytes)
            }
            _ => quote::most_tokens_of(size.bytes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::quote::{FRAMING_TOKENS, HIDDEN_TOKENS};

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
    fn an_unchanged_prefix_counts_what_it_did_before() {
        let added_bytes = 100;

        let most = taught().most_tokens(request(4000 + added_bytes, 1));

        assert_eq!(most, 1000 + 50 + added_bytes as u64 + FRAMING_TOKENS);
    }

    #[test]
    fn after_masking_every_byte_counts_as_a_token_again() {
        assert_eq!(taught().most_tokens(request(4100, 2)), 4100 + HIDDEN_TOKENS);
    }
}
