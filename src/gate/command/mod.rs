//! What can be told about a gate's command without running it.
//!
//! Only the shell knows for sure, so each answer here errs on the side that costs the person least.

mod exists;
mod reporting;
mod scripts;
mod words;

pub use exists::check_exists;
pub use reporting::must_report;
pub use scripts::{commands_in, scripts, scripts_from, tests_named_by};
