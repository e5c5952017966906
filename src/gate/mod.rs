//! The gate: judging its stages, reading their output, and keeping the model's hands off it.
//!
//! Nothing here starts a process or asks a model. The engine does that, and brings the results.

mod command;
mod globs;
mod held_out;
pub mod judge;
mod protection;
mod readers;
mod reports;
mod stage;
mod suggest;

pub use command::{
    PYTEST_OPTIONS, Thoroughness, a_failure_hides_more, cannot_run, check_exists, must_report,
    withholds_names,
};
pub use command::{base_name, simple_commands};
pub use globs::globs;
pub use held_out::{conceal, given_away_by, off_limits, withheld_paths};
pub use protection::{
    Breach, Project, Protection, Substitute, Substitutes, Versions, is_a_test, is_code,
};
pub use readers::read_summaries;
pub use reports::Reports;
pub use stage::{
    CommandRun, Standard, Swap, cast_doubt, closure_result, command_result, digest_without,
    missing_proof, until_result,
};
pub use suggest::suggest;
