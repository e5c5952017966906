//! Money, prices and token counts. Sums are decimal; floats appear only as JSON numbers.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

/// An amount of US dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Usd(Decimal);

impl Usd {
    pub const ZERO: Self = Self(Decimal::ZERO);
    /// Amounts from outside stay below this, so no sum or product can overflow.
    const MAX: i64 = 1_000_000_000;

    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    pub fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor.into()))
    }

    /// The cost of `tokens` at this price per million.
    fn per_million(self, tokens: u64) -> Self {
        Self(self.times(tokens).0 / Decimal::from(1_000_000))
    }

    /// Every digit, without a currency sign.
    pub fn exact(self) -> String {
        self.0.normalize().to_string()
    }
}

impl FromStr for Usd {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('$');
        match Decimal::from_str(digits).or_else(|_| Decimal::from_scientific(digits)) {
            Ok(amount) if amount >= Decimal::ZERO && amount <= Self::MAX.into() => Ok(Self(amount)),
            _ => Err(format!(
                "`{text}` is not an amount of dollars; write it like 0.50"
            )),
        }
    }
}

impl TryFrom<f64> for Usd {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        match amount {
            0.0 => Ok(Self::ZERO),
            // Twelve places are kept, which drops the noise of a provider's own float arithmetic.
            0.0..1000.0 => Ok(Self(
                Decimal::new((amount * 1e12).round() as i64, 12).normalize(),
            )),
            _ => amount.to_string().parse(),
        }
    }
}

impl From<Usd> for f64 {
    fn from(amount: Usd) -> f64 {
        // Both parts are exact as floats at the sizes that money has, so the quotient is the nearest float.
        let exact = amount.0.normalize();
        exact.mantissa() as f64 / 10u128.pow(exact.scale()) as f64
    }
}

impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = if self.0 >= Decimal::ONE || self.0.round_dp(2) == self.0 {
            2
        } else {
            4
        };
        match self.0.round_dp(places) {
            rounded if rounded.is_zero() && !self.is_zero() => f.pad("<$0.0001"),
            rounded => f.pad(&format!("${rounded:.*}", places as usize)),
        }
    }
}

impl Add for Usd {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero: there is no negative money here.
impl Sub for Usd {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0).max(Decimal::ZERO))
    }
}

/// Tokens of one or more calls. Input includes cached tokens, and output includes reasoning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_write_tokens = self
            .cache_write_tokens
            .saturating_add(other.cache_write_tokens);
    }
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Usd,
    pub output: Usd,
    pub cached: Option<Usd>,
    pub cache_write: Option<Usd>,
    pub long: Option<LongRates>,
}

/// What the whole call pays once its input passes `above` tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongRates {
    pub above: u64,
    pub input: Usd,
    pub output: Usd,
}

impl Price {
    pub fn cost(&self, usage: Usage) -> Usd {
        let rates = self.at(usage.input_tokens);
        let cached = usage.cached_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - cached);
        rates
            .input
            .per_million(usage.input_tokens - cached - written)
            + rates.cached.unwrap_or(rates.input).per_million(cached)
            + rates
                .cache_write
                .unwrap_or(rates.input)
                .per_million(written)
            + rates.output.per_million(usage.output_tokens)
    }

    /// The most that a call of at most this size can be billed.
    pub fn worst_case(&self, input: u64, output: u64) -> Usd {
        let rates = self.at(input);
        let dearest = rates
            .input
            .max(rates.cache_write.unwrap_or_default())
            .max(rates.cached.unwrap_or_default());
        dearest.per_million(input) + rates.output.per_million(output)
    }

    /// The longest reply that `money` pays for in the worst case, or `None` if the input alone costs more.
    pub fn affordable_output(&self, input: u64, money: Usd) -> Option<u64> {
        let prompt = self.worst_case(input, 0);
        let token = self.at(input).output.per_million(1);
        let tokens = (money - prompt)
            .0
            .checked_div(token.0)
            .and_then(|tokens| tokens.floor().to_u64());
        (prompt <= money).then(|| tokens.unwrap_or(u64::MAX))
    }

    fn at(&self, input: u64) -> Self {
        let Some(long) = self.long.filter(|long| input > long.above) else {
            return *self;
        };
        let scale = long
            .input
            .0
            .checked_div(self.input.0)
            .unwrap_or(Decimal::ONE);
        let scaled = |rate: Option<Usd>| rate.map(|rate| Usd(rate.0.saturating_mul(scale)));
        let (cached, cache_write) = (scaled(self.cached), scaled(self.cache_write));
        Self {
            input: long.input,
            output: long.output,
            cached,
            cache_write,
            long: None,
        }
    }
}

impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (input, output) = text.split_once(',').ok_or_else(|| {
            format!(
                "`{text}` is not a price; write dollars per million tokens as IN,OUT, like 2.5,10"
            )
        })?;
        Ok(Self {
            input: input.parse()?,
            output: output.parse()?,
            ..Self::default()
        })
    }
}

/// How a model is paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Billing {
    Free,
    Plan,
    Priced(Price),
    #[default]
    Unknown,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(text: &str) -> Usd {
        text.parse().unwrap()
    }

    #[test]
    fn cached_and_written_tokens_are_billed_once_at_their_own_rate() {
        let price = Price {
            cached: Some(usd("0.2")),
            cache_write: Some(usd("2.5")),
            .."2,10".parse().unwrap()
        };
        let usage = Usage {
            input_tokens: 1000,
            cached_tokens: 600,
            cache_write_tokens: 100,
            output_tokens: 50,
        };
        assert_eq!(price.cost(usage), usd("0.00147"));
        assert_eq!(price.worst_case(1000, 50), usd("0.003"));
    }

    #[test]
    fn past_the_threshold_the_whole_call_pays_long_rates() {
        let long = Some(LongRates {
            above: 100,
            input: usd("4"),
            output: usd("15"),
        });
        let price = Price {
            cached: Some(usd("0.2")),
            long,
            .."2,10".parse().unwrap()
        };
        let usage = Usage {
            input_tokens: 1000,
            cached_tokens: 500,
            output_tokens: 100,
            ..Usage::default()
        };
        assert_eq!(price.cost(usage), usd("0.0037"));
    }

    #[test]
    fn only_plain_amounts_are_money() {
        for bad in ["abc", "-1", "NaN", "inf", "bash.50", "", "1e40"] {
            assert!(bad.parse::<Usd>().is_err(), "{bad}");
        }
        assert_eq!(
            ["$0.5", "0.00712", "0.00001"].map(|text| usd(text).to_string()),
            ["$0.50", "$0.0071", "<$0.0001"]
        );
    }
}
