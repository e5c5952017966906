//! What can be told about a gate's command without running it, or from its first run.
//!
//! Only the shell knows for sure, so each answer here errs on the side that costs the person least.

mod cannot_run;
mod exists;
mod expansion;
mod order;
mod reporting;
mod scripts;
mod thoroughness;
mod words;

pub use words::{base_name, simple_commands};

pub use cannot_run::cannot_run;
pub use exists::check_exists;
pub use order::{a_failure_hides_more, is_cut_off_by_head, runs_tests};
pub use reporting::must_report;
pub use scripts::{commands_in, scripts, scripts_from, tests_named_by};
pub use thoroughness::{PYTEST_OPTIONS, Thoroughness, withholds_names};
