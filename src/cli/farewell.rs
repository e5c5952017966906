//! Lays a run's report out as the few lines that stay in the terminal.

use crate::app::race::{RaceResult, flags_to_go_on};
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

/// How each branch has fared, and what to do with the winner.
pub fn of_race(race: &RaceResult) -> String {
    let mut lines = String::new();
    for branch in &race.branches {
        let Report {
            conclusion, totals, ..
        } = Report::of(branch);
        lines += &format!("{}  {:<21} {totals}\n", branch.id, conclusion.title);
    }
    for failure in &race.failures {
        lines += &format!("a branch could not start: {failure}\n");
    }
    let id = &race.id;
    let cost = match race.cost() {
        Some(cost) if cost.is_zero() => "nothing".to_owned(),
        Some(cost) if race.has_uncertain_cost() => format!("at most {cost}"),
        Some(cost) => cost.to_string(),
        None => "an unknown amount".to_owned(),
    };
    let Some(winner) = race.winner() else {
        lines += &format!("no branch is done; the race spent {cost}\n");
        lines += &format!("  replay  spinloop-tui replay {id}\n");
        if let Some(flags) = race.branches.iter().find_map(flags_to_go_on) {
            lines += &format!("  go on   spinloop-tui resume {id}{flags}\n");
        }
        return lines;
    };
    let conclusion = Report::of(winner).conclusion;
    lines += &format!("{} wins, {conclusion}\nthe race spent {cost}\n", winner.id);
    if !winner.files.drift().is_empty() {
        lines += &format!("  apply   spinloop-tui apply {}\n", winner.id);
    }
    lines + &format!("  replay  spinloop-tui replay {id}\n  clear   spinloop-tui copies --prune\n")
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
