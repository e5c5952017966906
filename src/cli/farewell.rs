//! Lays a run's report out as the few lines that stay in the terminal.

use crate::app::race::RaceResult;
use crate::app::report::{NextKind, Report};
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

/// How each branch has fared, and what to do with the winner.
pub fn of_race(race: &RaceResult) -> String {
    let mut lines = String::new();
    for branch in &race.branches {
        let report = Report::of(branch);
        let mark = if race.winner.as_ref() == Some(&branch.id) {
            "★"
        } else {
            " "
        };
        lines += &format!(
            "{mark} {}  {:<21} {}\n",
            branch.id, report.conclusion.title, report.totals
        );
    }
    for failure in &race.failures {
        lines += &format!("  a branch could not start: {failure}\n");
    }
    let cost = race
        .cost()
        .map_or("an unknown amount".to_owned(), |cost| cost.to_string());
    let Some(winner) = race
        .branches
        .iter()
        .find(|it| race.winner.as_ref() == Some(&it.id))
    else {
        let id = &race.id;
        return lines
            + &format!(
                "no branch is done; the race spent {cost}\n  go on  spinloop-tui resume {id}\n"
            );
    };
    let report = Report::of(winner);
    lines += &format!(
        "{} wins, {}\nthe race spent {cost}\n",
        winner.id, report.conclusion
    );
    for command in &report.next {
        if matches!(command.kind, NextKind::Apply | NextKind::Replay) {
            lines += &format!("  {:<7}{}\n", command.kind.label(), command.line);
        }
    }
    lines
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
