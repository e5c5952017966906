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
    /// Counts a step whose cost the trace records.
    pub fn leave_out_step(&mut self) {
        self.is_partial = true;
    }

    /// Counts a step, and returns its estimate if its model has a price.
    pub fn add_step(&mut self, model: &str, usage: Usage) -> Option<Usd> {
        let Some(price) = self.price_of(model) else {
            self.is_partial = true;
            return None;
        };
        let cost = price.cost(usage);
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
