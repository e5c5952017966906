//! A run in words, for the end of the screen, the terminal after it, and listings.

use super::stored::is_going;
use crate::domain::{Billing, Evidence, Question, Reason, text, units};
use crate::host;
use crate::state::{RunState, Totals};
use crate::store::Summary;

/// `done: verified by a command`, or `not done` and why.
pub fn outcome(state: &RunState) -> String {
    let Some(ending) = &state.ending else {
        return "the record has no end".into();
    };
    let words = match (ending.reason, ending.evidence) {
        (Reason::GoalMet, _) if state.proves_little() => {
            "done, but the gate was green from the start, which proves little"
        }
        (Reason::GoalMet, Some(Evidence::Command)) => "done: verified by a command",
        (Reason::GoalMet, Some(Evidence::Function)) => "done: verified by a function",
        (Reason::GoalMet, Some(Evidence::Judge)) => "done: accepted by a judge",
        (Reason::GoalMet, Some(Evidence::Human)) => "done: approved by a person",
        (Reason::GoalMet, Some(Evidence::SelfReported)) => {
            "done, but only self-reported: nothing outside the model checked it"
        }
        (Reason::GoalMet, None) => "done, as the record says",
        (Reason::ModelFinished, _) if ending.detail.is_empty() => {
            "not done (model_finished): the model stopped, and no gate checked its work"
        }
        (reason, _) if ending.detail.is_empty() => return format!("not done ({})", reason.name()),
        (reason, _) => {
            return format!(
                "not done ({}): {}",
                reason.name(),
                text::plain(&ending.detail)
            );
        }
    };
    words.to_owned()
}

/// Never `$0` for what is free or unknown.
pub fn cost(state: &RunState, totals: &Totals) -> String {
    match (totals.known_cost(), state.model.billing) {
        (None, _) if totals.cost.is_zero() => "unknown".into(),
        (None, _) => format!("{} + unknown", totals.cost),
        (Some(cost), Billing::Free) if cost.is_zero() => "free".into(),
        (Some(cost), Billing::Plan) if cost.is_zero() => "plan".into(),
        (Some(cost), Billing::Unknown) if cost.is_zero() && state.spec.origin.is_none() => {
            "unknown".into()
        }
        (Some(cost), _) if state.cost_estimated => format!("~{cost} (estimate)"),
        (Some(cost), _) => cost.to_string(),
    }
}

pub fn totals(state: &RunState) -> String {
    let sub_agents = match state.timeline.iter().filter(|row| row.sub_agent).count() {
        0 => String::new(),
        count => format!(" ({count} by sub-agents)"),
    };
    let (steps, time) = (
        units::plural(state.step(), "step"),
        units::duration(state.totals.elapsed_ms),
    );
    let cost = cost(state, &state.totals)
        .replace("unknown", "unknown cost")
        .replace("plan", "on your plan");
    format!(
        "{steps}{sub_agents}, {time}, {cost}, {}",
        state.model.label()
    )
}

/// The commands that a person may want next, each with what it does.
pub fn next_commands(state: &RunState) -> Vec<(&'static str, String)> {
    let (id, reason) = (&state.id, state.ending.as_ref().map(|ending| ending.reason));
    let go_on = match (reason, &state.question) {
        _ if state.spec.uses_closures() => None,
        (Some(Reason::NeedsHuman), Some(Question::Review)) => Some(" --approve (or --reject NOTE)"),
        (Some(Reason::NeedsHuman), _) => Some(" --message ANSWER"),
        (Some(Reason::MaxSteps), _) if state.spec.cycles.is_none() => Some(" --max-steps N"),
        (Some(Reason::Budget), _) => Some(" --budget X"),
        (Some(Reason::Timeout), _) => Some(" --timeout T"),
        (Some(Reason::Cancelled | Reason::Error) | None, _) => Some(""),
        _ => None,
    };
    let mut commands = vec![("replay", format!("spinloop-tui replay {id}"))];
    commands.extend(
        (!state.files.drift().is_empty())
            .then(|| ("undo", format!("spinloop-tui restore {id} --at 0"))),
    );
    commands.extend(go_on.map(|flags| ("go on", format!("spinloop-tui resume {id}{flags}"))));
    if let Some(worktree) = &state.spec.worktree {
        let (path, branch) = (quote(&worktree.path.to_string_lossy()), &worktree.branch);
        commands.push((
            "merge",
            format!("git -C {path} add -A && git -C {path} commit && git merge {branch}"),
        ));
        commands.push((
            "drop",
            format!("git worktree remove --force {path} && git branch -D {branch}"),
        ));
    }
    commands
}

/// A word as a shell needs it typed.
pub fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}

/// The few lines that stay in the terminal.
pub fn farewell(state: &RunState, with_commands: bool) -> String {
    let mut lines = vec![outcome(state), totals(state)];
    if !state.files.drift().is_empty() {
        lines.push(format!(
            "changed in {}: {}",
            state.spec.workdir.display(),
            text::some_of(state.files.drift().keys(), 8)
        ));
    }
    let commands = next_commands(state).into_iter().filter(|_| with_commands);
    lines.extend(commands.map(|(purpose, command)| format!("  {purpose:<7}{command}")));
    lines.join("\n") + "\n"
}

pub fn status(run: &Summary) -> &'static str {
    match run.reason {
        Some(reason) => reason.name(),
        None if is_going(run) => "live",
        None => "interrupted",
    }
}

pub fn age(then_ms: u64) -> String {
    match host::now_ms().saturating_sub(then_ms) / 60_000 {
        0 => "now".into(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..2880 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

/// A run's place in the tree, and its columns.
pub fn run_line(depth: usize, run: &Summary) -> (String, String) {
    let branch = match &run.parent {
        Some(parent) if depth > 0 => format!(
            "{}└ {} @{}",
            "  ".repeat(depth.min(5) - 1),
            run.run,
            parent.step
        ),
        _ => run.run.clone(),
    };
    let cost = run.cost.map_or("unknown".into(), |cost| {
        if cost.is_zero() {
            "free".into()
        } else {
            cost.to_string()
        }
    });
    let steps = units::plural(run.steps, "step");
    (
        branch,
        format!(
            "{:<15}{steps:>9}{cost:>9}{:>9}  {}",
            status(run),
            age(run.updated),
            text::headline(&run.goal, 70)
        ),
    )
}

/// What a restore does to one file.
pub fn effect(change: &crate::domain::Change) -> String {
    match (&change.before, &change.after) {
        (_, None) => format!("delete   {}", change.path),
        (None, _) => format!("create   {}", change.path),
        _ => format!(
            "restore  {}  +{} -{}",
            change.path, change.added, change.removed
        ),
    }
}

/// What had to be left out of a record.
pub fn flaws(reader: &crate::store::Reader) -> Vec<String> {
    let torn = reader
        .is_torn()
        .then(|| "the last line is torn or cut off, and was skipped".to_owned());
    let skipped = (reader.skipped_lines() > 0).then(|| {
        format!(
            "{} unknown or damaged, and skipped",
            units::plural(reader.skipped_lines(), "event")
        )
    });
    torn.into_iter().chain(skipped).collect()
}
