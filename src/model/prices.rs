//! The dated price table that is built into the binary.

use crate::domain::{LongRates, Price};

const TABLE: &str = include_str!("../../assets/prices.csv");

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Listing {
    pub price: Price,
    pub window: Option<u64>,
    pub max_output: Option<u64>,
}

/// Today's row for a model. A vendor's prefix and a snapshot's date are not part of its name.
pub fn lookup(model: &str) -> Option<Listing> {
    lookup_on(model, &jiff::Timestamp::now().to_string()[..10])
}

fn lookup_on(model: &str, day: &str) -> Option<Listing> {
    let name = model.rsplit('/').next().unwrap_or(model);
    let is_snapshot = |date: &str| {
        date == "-latest"
            || [9, 11].contains(&date.len()) && date.chars().all(|c| c.is_ascii_digit() || c == '-')
    };
    let names = |row: &Vec<&str>| {
        name.strip_prefix(row[1])
            .is_some_and(|rest| rest.is_empty() || is_snapshot(rest))
    };
    let rows = TABLE
        .lines()
        .map(|line| line.split(',').collect::<Vec<_>>())
        .filter(|row| row.len() == 12);
    let row = rows
        .filter(|row| names(row) && row[2] <= day)
        .max_by_key(|row| row[2])?;
    let long = || {
        Some(LongRates {
            above: row[9].parse().ok()?,
            input: row[10].parse().ok()?,
            output: row[11].parse().ok()?,
        })
    };
    let (input, output) = (row[3].parse().ok()?, row[6].parse().ok()?);
    let price = Price {
        input,
        output,
        cached: row[4].parse().ok(),
        cache_write: row[5].parse().ok(),
        long: long(),
    };
    Some(Listing {
        price,
        window: row[7].parse().ok(),
        max_output: row[8].parse().ok(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(model: &str, day: &str) -> Option<String> {
        lookup_on(model, day).map(|listing| listing.price.input.exact())
    }

    #[test]
    fn an_announced_change_takes_effect_on_its_day() {
        assert_eq!(input("gemini-3.8-flash", "2026-12-31").unwrap(), "0.75");
        assert_eq!(input("gemini-3.8-flash", "2027-01-01").unwrap(), "1.5");
    }

    #[test]
    fn a_snapshot_has_its_model_s_price_and_a_relative_has_none() {
        assert_eq!(
            input("openai/gpt-4o-mini-2024-07-18", "2026-12-25").unwrap(),
            "0.15"
        );
        assert_eq!(
            input("claude-haiku-4-5-20251001", "2026-12-25").unwrap(),
            "1"
        );
        assert_eq!(
            [
                input("gpt-4o-ultra", "2026-12-25"),
                input("claude-opus-5-9", "2026-12-25")
            ],
            [None, None]
        );
    }

    #[test]
    fn every_row_can_be_read() {
        for line in TABLE.lines().filter(|line| !line.starts_with('#')).skip(1) {
            assert!(
                lookup_on(line.split(',').nth(1).unwrap(), "2099").is_some(),
                "{line}"
            );
        }
    }
}
