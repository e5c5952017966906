//! What shows that the work changed something. A green gate alone does not: it may have been green
//! all along.

mod added;
mod fixed;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use added::NewTests;
pub use fixed::fixed_tests;

use super::units;

/// Both counts are lower bounds: a test that a runner hides is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    /// The person's failing tests that now pass.
    pub fixed: u32,
    /// New tests that pass now, and that fail or cannot be loaded on the original source.
    pub added: u32,
}

impl Proof {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// `2 failing tests fixed, and 1 new test that fails on the original source`
impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fixed = units::plural(self.fixed as usize, "failing test");
        let added = units::plural(self.added as usize, "new test");
        let fail = if self.added == 1 { "fails" } else { "fail" };
        match (self.fixed, self.added) {
            (0, 0) => write!(out, "no test shows the change"),
            (_, 0) => write!(out, "{fixed} fixed"),
            (0, _) => write!(out, "{added} that {fail} on the original source"),
            _ => write!(
                out,
                "{fixed} fixed, and {added} that {fail} on the original source"
            ),
        }
    }
}
