//! Lays a run's report out as the few lines that stay in the terminal.

use crate::app::report::Report;
use crate::domain::text;
use crate::state::RunState;

/// About as many paths as fit two lines.
const MAX_PATHS: usize = 8;

/// How the run ended, and the commands that a person may want next.
pub fn with_commands(state: &RunState) -> String {
    let report = Report::of(state);
    let mut lines = ending(&report, state);
    for command in &report.next {
        lines += &format!("  {:<7}{}\n", command.kind.label(), command.line);
    }
    lines
}

/// Only how the run ended, for one that no command can act on.
pub fn without_commands(state: &RunState) -> String {
    ending(&Report::of(state), state)
}

fn ending(report: &Report, state: &RunState) -> String {
    let mut lines = format!("{}\n{}\n", report.conclusion, report.totals);
    if !report.changed.is_empty() {
        let workdir = state.spec.workdir.display();
        let paths = text::some_of(&report.changed, MAX_PATHS);
        lines += &format!("changed in {workdir}: {paths}\n");
    }
    for loss in &report.losses {
        lines += &format!("{loss}\n");
    }
    lines
}
