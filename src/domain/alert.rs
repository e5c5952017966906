//! Warnings that the spend has passed a share of the budget.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Usd;

/// A share of a budget, from 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "i64")]
pub struct Percent(u8);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub percent: Percent,
    /// In a race, by all of its branches.
    pub spent: Usd,
    pub budget: Usd,
}

impl Percent {
    pub fn of(self, budget: Usd) -> Usd {
        budget.times(self.0.into()).part(100)
    }
}

impl Alert {
    /// Those that are passed as the spend goes from `before` to `spent`.
    pub fn between(before: Usd, spent: Usd, budget: Usd, percents: &[Percent]) -> Vec<Self> {
        let mut alerts = Vec::new();
        for &percent in percents {
            let mark = percent.of(budget);
            if before < mark && mark <= spent {
                alerts.push(Self {
                    percent,
                    spent,
                    budget,
                });
            }
        }
        alerts
    }
}

impl TryFrom<i64> for Percent {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        number.to_string().parse()
    }
}

impl From<Percent> for i64 {
    fn from(percent: Percent) -> Self {
        percent.0.into()
    }
}

impl FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.strip_suffix('%').unwrap_or(text).parse() {
            Ok(number @ 1..=100) => Ok(Self(number)),
            _ => Err(format!(
                "`{text}` is no share of the budget; give a whole number from 1 to 100, like 80"
            )),
        }
    }
}

impl Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}%", self.0)
    }
}

impl Display for Alert {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            percent,
            spent,
            budget,
        } = self;
        write!(
            formatter,
            "passed {percent} of the budget, at {spent} of {budget}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The alerts at 50% and 80% of a dollar.
    fn passed(before: &str, spent: &str) -> Vec<i64> {
        let [before, spent, budget] = [before, spent, "1"].map(|it| it.parse().unwrap());
        let alerts = Alert::between(before, spent, budget, &[Percent(50), Percent(80)]);
        alerts.iter().map(|alert| alert.percent.into()).collect()
    }

    #[test]
    fn a_share_is_passed_by_the_payment_that_reaches_it_and_by_no_other() {
        assert!(passed("0", "0.49").is_empty());
        assert_eq!(passed("0.49", "0.50"), [50]);
        assert!(passed("0.50", "0.79").is_empty());
    }

    #[test]
    fn one_payment_can_pass_several() {
        assert_eq!(passed("0.1", "0.9"), [50, 80]);
    }

    #[test]
    fn a_share_is_a_whole_number_up_to_100_with_or_without_its_sign() {
        assert_eq!("100".parse(), Ok(Percent(100)));
        assert_eq!("1%".parse(), Ok(Percent(1)));
        for wrong in ["0", "101", "0.8", "-5", "most", ""] {
            assert!(wrong.parse::<Percent>().is_err(), "{wrong}");
        }
    }
}
