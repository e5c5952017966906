//! A length of time as the value of an option.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::domain::{json, units};

/// Milliseconds, which a person writes like `30m` or as a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Millis(pub u64);

impl FromStr for Millis {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        units::parse_duration(written).map(Self)
    }
}

impl<'de> Deserialize<'de> for Millis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A file may hold a string or a bare number.
        let written = Value::deserialize(deserializer)?;
        json::content(&written).parse().map_err(de::Error::custom)
    }
}

impl From<Millis> for u64 {
    fn from(time: Millis) -> Self {
        time.0
    }
}
