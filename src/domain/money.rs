//! Money, and what tokens cost.
//!
//! Sums are decimal, so a budget holds to the last digit. Floats appear only as JSON numbers. No
//! amount is negative, and no arithmetic here can overflow.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};
use std::str::FromStr;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};

/// Amounts from outside stay within this many dollars, so sums and products stay exact.
const MAX_DOLLARS: i64 = 1_000_000_000;

/// A float is rounded to this many places, which drops the noise of a provider's own arithmetic.
const FLOAT_PLACES: u32 = 12;

/// Below this many dollars, a float is precise enough to hold all of those places.
const MAX_ROUNDED_DOLLARS: f64 = 1000.0;

/// An amount of US dollars.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Usd(Decimal);

impl Usd {
    pub const ZERO: Self = Self(Decimal::ZERO);

    pub fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    pub fn times(self, factor: u64) -> Self {
        Self(self.0.saturating_mul(factor.into()))
    }

    /// One of this many equal parts.
    pub fn part(self, parts: u64) -> Self {
        Self(self.0.checked_div(parts.into()).unwrap_or(self.0))
    }

    /// Every digit, without a currency sign.
    pub fn exact(self) -> String {
        self.0.normalize().to_string()
    }

    /// The cost of `tokens`, where this is the price of a million.
    fn for_tokens(self, tokens: u64) -> Self {
        Self(self.times(tokens).0 / Decimal::from(1_000_000))
    }
}

impl FromStr for Usd {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().trim_start_matches('$');
        let allowed = Decimal::ZERO..=Decimal::from(MAX_DOLLARS);
        match Decimal::from_str(digits).or_else(|_| Decimal::from_scientific(digits)) {
            Ok(amount) if allowed.contains(&amount) => Ok(Self(amount)),
            _ => Err(format!(
                "`{text}` is not an amount of dollars; write it like 0.50"
            )),
        }
    }
}

impl TryFrom<f64> for Usd {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        if !(0.0..MAX_ROUNDED_DOLLARS).contains(&amount) {
            return amount.to_string().parse();
        }
        let units = (amount * 10_i64.pow(FLOAT_PLACES) as f64).round() as i64;
        Ok(Self(Decimal::new(units, FLOAT_PLACES).normalize()))
    }
}

impl From<Usd> for f64 {
    fn from(amount: Usd) -> f64 {
        // At the sizes that money has, both parts are exact as floats. So their quotient is the
        // nearest float, and prints as the digits that the amount has.
        let exact = amount.0.normalize();
        exact.mantissa() as f64 / 10_u128.pow(exact.scale()) as f64
    }
}

/// `$1.25`, `$0.50`, `$0.0071` or `<$0.0001`. One call often costs less than a cent.
impl fmt::Display for Usd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cents_are_enough = self.0 >= Decimal::ONE || self.0.round_dp(2) == self.0;
        let places = if cents_are_enough { 2 } else { 4 };
        let rounded = self.0.round_dp(places);
        if rounded.is_zero() && !self.is_zero() {
            return formatter.pad("<$0.0001");
        }
        formatter.pad(&format!("${rounded:.*}", places as usize))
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

/// Stops at zero.
impl Sub for Usd {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0).max(Decimal::ZERO))
    }
}

/// Tokens of one or more calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    /// All of the input, including what was read from the cache or written to it.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    /// All of the output, including reasoning.
    pub output_tokens: u64,
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let add = |sum: &mut u64, more| *sum = sum.saturating_add(more);
        add(&mut self.input_tokens, other.input_tokens);
        add(&mut self.cached_tokens, other.cached_tokens);
        add(&mut self.output_tokens, other.output_tokens);
        add(&mut self.cache_write_tokens, other.cache_write_tokens);
    }
}

/// How a model is paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Billing {
    /// It is local or scripted.
    Free,
    /// A subscription pays for it, so a call adds nothing.
    Plan,
    Priced(Price),
    #[default]
    Unknown,
}

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Usd,
    pub output: Usd,
    /// For input that is read from the cache. `None` is the same as `input`.
    pub cached: Option<Usd>,
    /// For input that is written to the cache. `None` is the same as `input`.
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

/// The four rates that one call pays.
struct CallRates {
    input: Usd,
    cached: Usd,
    cache_write: Usd,
    output: Usd,
}

impl Price {
    pub fn cost(&self, usage: Usage) -> Usd {
        let rates = self.rates_at(usage.input_tokens);
        // A server may report parts that add up to more than the whole.
        let cached = usage.cached_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - cached);
        let uncached = usage.input_tokens - cached - written;
        rates.input.for_tokens(uncached)
            + rates.cached.for_tokens(cached)
            + rates.cache_write.for_tokens(written)
            + rates.output.for_tokens(usage.output_tokens)
    }

    /// The most that a call of at most this many tokens can be billed.
    pub fn worst_case(&self, input: u64, output: u64) -> Usd {
        let rates = self.rates_at(input);
        let dearest_input = rates.input.max(rates.cached).max(rates.cache_write);
        dearest_input.for_tokens(input) + rates.output.for_tokens(output)
    }

    /// The longest reply that `money` pays for in the worst case, or `None` if the input alone
    /// costs more.
    pub fn affordable_output(&self, input: u64, money: Usd) -> Option<u64> {
        let prompt = self.worst_case(input, 0);
        if prompt > money {
            return None;
        }
        let one_token = self.rates_at(input).output.for_tokens(1);
        // The division fails where output is free, and then there is no limit.
        let tokens = (money - prompt).0.checked_div(one_token.0);
        let whole_tokens = tokens.and_then(|tokens| tokens.floor().to_u64());
        Some(whole_tokens.unwrap_or(u64::MAX))
    }

    /// A price that a person gave, with the dearer rates that a listing has and they left out.
    pub fn with_surcharges_of(self, listed: Self) -> Self {
        let scale = self.input.0.checked_div(listed.input.0);
        let scaled = |rate: Usd| Usd(rate.0.saturating_mul(scale.unwrap_or(Decimal::ONE)));
        let at_least_their_own = |long: LongRates| LongRates {
            above: long.above,
            input: long.input.max(self.input),
            output: long.output.max(self.output),
        };
        Self {
            cache_write: self.cache_write.or(listed.cache_write.map(scaled)),
            long: self.long.or(listed.long.map(at_least_their_own)),
            ..self
        }
    }

    fn rates_at(&self, input_tokens: u64) -> CallRates {
        let Some(long) = self.long.filter(|long| input_tokens > long.above) else {
            return CallRates {
                input: self.input,
                cached: self.cached.unwrap_or(self.input),
                cache_write: self.cache_write.unwrap_or(self.input),
                output: self.output,
            };
        };
        // Long rates name none for the cache, whose rates rise as that of the input does.
        let rise = long.input.0.checked_div(self.input.0);
        let raised = |rate: Option<Usd>| match rate {
            Some(rate) => Usd(rate.0.saturating_mul(rise.unwrap_or(Decimal::ONE))),
            None => long.input,
        };
        CallRates {
            input: long.input,
            cached: raised(self.cached),
            cache_write: raised(self.cache_write),
            output: long.output,
        }
    }
}

impl FromStr for Price {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((input, output)) = text.split_once(',') else {
            return Err(format!(
                "`{text}` is not a price; write dollars per million tokens as IN,OUT, like 2.5,10"
            ));
        };
        Ok(Self {
            input: input.parse()?,
            output: output.parse()?,
            ..Self::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(text: &str) -> Usd {
        text.parse().unwrap()
    }

    fn price_with_cache() -> Price {
        Price {
            cached: Some(usd("0.2")),
            cache_write: Some(usd("2.5")),
            .."2,10".parse().unwrap()
        }
    }

    #[test]
    fn cached_and_written_tokens_are_billed_once_at_their_own_rate() {
        let usage = Usage {
            input_tokens: 1000,
            cached_tokens: 600,
            cache_write_tokens: 100,
            output_tokens: 50,
        };

        assert_eq!(price_with_cache().cost(usage), usd("0.00147"));
    }

    #[test]
    fn in_the_worst_case_all_input_pays_the_dearest_rate() {
        assert_eq!(price_with_cache().worst_case(1000, 50), usd("0.003"));
    }

    #[test]
    fn a_reply_may_use_what_the_input_leaves_of_the_money() {
        let affordable = |money| price_with_cache().affordable_output(1000, usd(money));

        assert_eq!(affordable("0.003"), Some(50));
        assert_eq!(affordable("0.0025"), Some(0));
        assert_eq!(affordable("0.0024"), None);
    }

    #[test]
    fn past_the_threshold_the_whole_call_pays_long_rates() {
        let price = Price {
            long: Some(LongRates {
                above: 100,
                input: usd("4"),
                output: usd("15"),
            }),
            ..price_with_cache()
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
        // A shell turns an unquoted `$0.50` into `bash.50`.
        for text in ["abc", "-1", "NaN", "inf", "bash.50", "", "1e40"] {
            assert!(text.parse::<Usd>().is_err(), "{text}");
        }
        assert_eq!(usd("$0.5"), usd("5e-1"));
    }

    #[test]
    fn a_float_loses_its_noise() {
        assert_eq!(Usd::try_from(0.1 + 0.2), Ok(usd("0.3")));
        assert_eq!(Usd::try_from(-0.0), Ok(Usd::ZERO));
    }

    #[test]
    fn a_small_amount_shows_more_places_and_never_shows_as_nothing() {
        assert_eq!(usd("0.5").to_string(), "$0.50");
        assert_eq!(usd("0.00712").to_string(), "$0.0071");
        assert_eq!(usd("0.00001").to_string(), "<$0.0001");
    }
}
