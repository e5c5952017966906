//! What a foreign trace cost. A cost that it records always wins over one that we estimate.

use std::collections::HashMap;

use crate::domain::{Price, Usage, Usd};
use crate::model::prices;

/// Prices a trace's steps by our own table.
#[derive(Default)]
pub struct CostEstimate {
    /// A trace names the same model at every step, and a look-up searches the whole table.
    prices: HashMap<String, Option<Price>>,
    sum: Usd,
    /// A step recorded its own cost or had no price, so the sum is not that of the whole trace.
    is_partial: bool,
}

impl CostEstimate {
    /// Counts a step whose cost the trace records, or whose tokens are only in its totals.
    pub fn leave_out_step(&mut self) {
        self.is_partial = true;
    }

    /// Counts a step, and returns its estimate if its model has a price.
    pub fn add_step(&mut self, model: &str, usage: Usage, hour_cache_tokens: u64) -> Option<Usd> {
        let Some(price) = self.price_of(model) else {
            self.is_partial = true;
            return None;
        };
        let cost = cost_with_hour_cache(price, usage, hour_cache_tokens);
        self.sum += cost;
        Some(cost)
    }

    /// The estimate for the whole trace, if every step that used tokens has one.
    pub fn total(&self) -> Option<Usd> {
        if self.is_partial || self.sum.is_zero() {
            return None;
        }
        Some(self.sum)
    }

    fn price_of(&mut self, model: &str) -> Option<Price> {
        let look_up = || prices::lookup(model).map(|listing| listing.price);
        *self.prices.entry(model.to_owned()).or_insert_with(look_up)
    }
}

/// A token that is cached for an hour costs twice the input rate, which a [`Price`] cannot say. So
/// it is priced as plain input, and then once more.
fn cost_with_hour_cache(price: Price, mut usage: Usage, hour_cache_tokens: u64) -> Usd {
    let tokens = hour_cache_tokens.min(usage.cache_write_tokens);
    usage.cache_write_tokens -= tokens;
    let input_rate = match price.long {
        Some(long) if usage.input_tokens > long.above => long.input,
        _ => price.input,
    };
    let surcharge = Price {
        input: input_rate,
        ..Price::default()
    };
    let kept = Usage {
        input_tokens: tokens,
        ..Usage::default()
    };
    price.cost(usage) + surcharge.cost(kept)
}
