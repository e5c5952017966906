//! The wall clock.

use std::time::UNIX_EPOCH;

use crate::domain::units;

/// Milliseconds since 1970, or 0 on a clock that is set before that.
pub fn now_ms() -> u64 {
    match UNIX_EPOCH.elapsed() {
        Ok(since_1970) => units::millis(since_1970),
        Err(_) => 0,
    }
}
