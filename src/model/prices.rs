//! The dated price table that is built into the binary.
//!
//! A model gets a price only under its own name. A budget rests on the price, so a guess from a
//! similar name would be worse than none.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::domain::{LogFailure, LongRates, Price, Usd};

const CSV: &str = include_str!("../../assets/prices.csv");

static TABLE: LazyLock<Vec<PriceRow>> = LazyLock::new(|| {
    let rows = read_rows().or_log("read the price table");
    rows.unwrap_or_default()
});

/// What the table says about a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PriceListing {
    pub price: Price,
    pub window: Option<u64>,
    pub max_output: Option<u64>,
}

/// Today's listing for a model. A vendor's prefix and a snapshot's date are not part of its name.
pub fn lookup(model: &str) -> Option<PriceListing> {
    let today = jiff::Timestamp::now().strftime("%Y-%m-%d").to_string();
    lookup_on(model, &today)
}

fn lookup_on(model: &str, day: &str) -> Option<PriceListing> {
    let name = model.rsplit('/').next().unwrap_or(model);
    let in_force = TABLE
        .iter()
        .filter(|row| row.is_about(name) && row.from.as_str() <= day);
    let latest = in_force.max_by_key(|row| &row.from)?;
    Some(latest.listing())
}

fn read_rows() -> csv::Result<Vec<PriceRow>> {
    let reader = csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_reader(CSV.as_bytes());
    reader.into_deserialize().collect()
}

/// A line of the file, whose opening comment explains the columns.
#[derive(Deserialize)]
struct PriceRow {
    model: String,
    /// An ISO date, or empty for "always". Both sort as text.
    from: String,
    input: Usd,
    cached: Option<Usd>,
    cache_write: Option<Usd>,
    output: Usd,
    window: Option<u64>,
    max_output: Option<u64>,
    long_above: Option<u64>,
    long_input: Option<Usd>,
    long_output: Option<Usd>,
}

impl PriceRow {
    fn is_about(&self, name: &str) -> bool {
        match name.strip_prefix(&self.model) {
            Some("" | "-latest") => true,
            Some(suffix) => is_snapshot_date(suffix),
            None => false,
        }
    }

    fn listing(&self) -> PriceListing {
        PriceListing {
            price: Price {
                input: self.input,
                output: self.output,
                cached: self.cached,
                cache_write: self.cache_write,
                long: self.long_rates(),
            },
            window: self.window,
            max_output: self.max_output,
        }
    }

    fn long_rates(&self) -> Option<LongRates> {
        Some(LongRates {
            above: self.long_above?,
            input: self.long_input?,
            output: self.long_output?,
        })
    }
}

fn is_snapshot_date(suffix: &str) -> bool {
    let date_lengths = ["-20251001".len(), "-2024-07-18".len()];
    let is_date_part = |byte: u8| byte.is_ascii_digit() || byte == b'-';
    date_lengths.contains(&suffix.len()) && suffix.bytes().all(is_date_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: &str = "2026-12-25";

    fn input_price(model: &str, day: &str) -> Option<String> {
        lookup_on(model, day).map(|listing| listing.price.input.exact())
    }

    #[test]
    fn an_announced_change_takes_effect_on_its_day() {
        let model = "gemini-3.8-flash";

        assert_eq!(input_price(model, "2026-12-31").unwrap(), "0.75");
        assert_eq!(input_price(model, "2027-01-01").unwrap(), "1.5");
    }

    #[test]
    fn a_snapshot_has_the_price_of_its_model() {
        let with_vendor = "openai/gpt-4o-mini-2024-07-18";

        assert_eq!(input_price(with_vendor, DAY).unwrap(), "0.15");
        assert_eq!(input_price("claude-haiku-4-5-20251001", DAY).unwrap(), "1");
    }

    #[test]
    fn a_relative_of_a_model_has_no_price() {
        assert_eq!(input_price("gpt-4o-ultra", DAY), None);
        assert_eq!(input_price("claude-opus-5-9", DAY), None);
    }

    #[test]
    fn every_row_can_be_read_and_found() {
        for row in read_rows().unwrap() {
            assert!(lookup_on(&row.model, "2099").is_some(), "{}", row.model);
        }
    }
}
