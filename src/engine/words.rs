//! What the engine says to the model.

use serde_json::Value;

use crate::domain::{Condition, LAST_OUTPUT, Reason, Reply, StageKind, text, units};
use crate::state::RunState;

pub const READY: &str = "<ready-for-review/>";
pub const DRY: &str = "<dry/>";
pub const OUTCOME_UNKNOWN: &str = "error: the run was interrupted during this call, so its outcome is unknown. \
                                   It was not run again; check what it did before you repeat it.";
pub const CUT_OFF: &str =
    "the reply reached the token limit, so this call was not run. Work in smaller pieces.";
pub const ASK_ONCE_MORE: &str = "The gate was green before you started, so it proves nothing, and you have changed \
                                 nothing. If the goal needs work, do it now. If it is truly met, say so again.";
pub const NUDGE: &str = "You are repeating yourself: your last steps made the same calls, or went back and forth \
                         between the same edits. Try a different approach, or the run will end as stalled.";

/// The instructions. They stay the same for the whole conversation, so that its prefix can be cached.
pub fn system(state: &RunState) -> String {
    let spec = &state.spec;
    if state.read_only() {
        return "You may read the project's files, and change none. Paths are relative.".into();
    }
    let mut parts = vec![String::from("You work towards a goal by calling tools.")];
    if spec.file_tools {
        parts.push("Paths are relative to the project.".into());
    }
    if spec.has_gate() {
        let commands: Vec<_> = spec
            .commands()
            .map(|command| format!("`{command}`"))
            .collect();
        let runs = if commands.is_empty() {
            String::new()
        } else {
            format!(" It runs {} for you.", commands.join(", then "))
        };
        parts.push(format!(
            "A gate checks your work, and only it can say done.{runs} Never weaken its checks."
        ));
    }
    parts.push(match spec.human_gate {
        true => format!("When the work is ready for a person to review, say {READY}."),
        false => "When you have finished, reply without a call.".into(),
    });
    let program = spec.program.as_ref();
    let invariants = program
        .iter()
        .flat_map(|program| &program.invariants)
        .map(|it| format!("\nThis must always hold: {}", it.source));
    let until = program
        .and_then(|program| program.until.as_ref())
        .map(|it| format!("\nThe goal is met when: {}", it.source));
    let strategy = program
        .and_then(|program| program.strategy.as_ref())
        .map(|text| format!("\nStrategy: {text}"));
    parts.join(" ") + &invariants.chain(until).chain(strategy).collect::<String>()
}

pub fn vars(state: &Value) -> String {
    let mut shown = state.clone();
    shown
        .as_object_mut()
        .and_then(|fields| fields.shift_remove(LAST_OUTPUT));
    format!("The state is now {shown}")
}

pub fn opening(state: &RunState) -> Option<String> {
    let gate = state
        .gate
        .verdict
        .as_ref()
        .map(|verdict| match verdict.passed() {
            true => {
                "The gate is green already, so it cannot tell when the goal is met. Keep it green."
                    .to_owned()
            }
            false => format!("The gate is red at the start. {}", verdict.feedback()),
        });
    let parts: Vec<_> = state
        .spec
        .program
        .as_ref()
        .map(|_| vars(&state.vars))
        .into_iter()
        .chain(gate)
        .collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

/// The verdict, when it is red and either new or being ignored.
pub fn red_gate(state: &RunState, reply: &Reply) -> Option<String> {
    let red = state
        .gate
        .verdict
        .as_ref()?
        .red()
        .filter(|_| !state.read_only())?;
    let is_new = state.turn.gate_runs > 0 || state.turn.reviewed.is_some();
    match red.kind {
        StageKind::Human if state.turn.reviewed != Some(StageKind::Human) => None,
        _ if reply.is_final() => Some(format!(
            "You are not done: the gate is red. {}",
            red.feedback
        )),
        _ => is_new.then(|| format!("The gate is red. {}", red.feedback)),
    }
}

/// What a step that ends without a red verdict still has to hear.
pub fn reminder(state: &RunState, reply: &Reply) -> Option<String> {
    let waiting = !state.turn.concluded && state.stopping.is_none();
    match (reply.calls.is_empty(), reply.is_final()) {
        (true, false) if reply.cut_off => {
            Some("Your reply reached the token limit. Be brief, and call a tool.".into())
        }
        (true, false) => {
            Some("Your reply was empty. Call a tool, or give your final answer.".into())
        }
        (_, true) if waiting && state.gate.round.is_some() => Some(format!(
            "Keep hunting, or reply with {DRY} if you found nothing."
        )),
        (_, stopped)
            if waiting
                && state.spec.human_gate
                && state.gate.round.is_none()
                && (stopped || state.turn.gate_runs > 0) =>
        {
            Some(format!(
                "Only a person can approve this work. When it is ready for them, say {READY}."
            ))
        }
        _ => None,
    }
}

pub fn round(number: u32, clean: u32, needed: u32) -> String {
    let instructions = include_str!("../../assets/prompts/red-team.md")
        .trim()
        .replace('\n', " ");
    format!("Red team, round {number} ({clean} of {needed} clean). {instructions}")
}

pub fn violation(invariant: &Condition) -> String {
    format!(
        "the invariant `{}` does not hold: {}",
        invariant.source, invariant.values
    )
}

pub fn reverted(state: &RunState, to_step: usize, undone: &[String], kept: &[String]) -> String {
    let summary = |verdict: Option<&std::sync::Arc<crate::domain::Verdict>>| {
        verdict.map(|v| v.summary()).unwrap_or_default()
    };
    let (best, now) = (
        summary(state.gate.best.as_ref().map(|best| &best.verdict)),
        summary(state.gate.verdict.as_ref()),
    );
    let mut message = format!(
        "Your changes since step {to_step} were reverted, because they made the gate worse (from {best} to {now}). \
         Undone: {}. Read a file again before you edit it, and try another way.",
        if undone.is_empty() {
            "no files".to_owned()
        } else {
            text::some_of(undone, 20)
        }
    );
    if !kept.is_empty() {
        message += &format!(
            " Kept, because a person edited them: {}.",
            text::some_of(kept, 20)
        );
    }
    if state.spec.model == crate::domain::ModelSpec::HOOKED {
        let undo = format!(
            "spinloop-tui restore {} --at {} --unreverted",
            state.id,
            state.step()
        );
        message += &format!(" If any of that was the person's own work, `{undo}` brings it back.");
    }
    let cause = state
        .gate
        .verdict
        .as_ref()
        .map_or("", |verdict| verdict.feedback());
    format!("{message}\nWith those changes, {}", text::clip(cause, 3000))
}

pub fn protected(path: &str) -> String {
    format!(
        "{path} is protected, because it checks your work. You may add test files, and add lines to test files. \
         Fix the work itself. If changing it is the task, a person can allow that with --unprotect {path}"
    )
}

/// Why a limit ended the run, and how to go on.
pub fn limit(state: &RunState, reason: Reason) -> String {
    let limits = state.spec.limits;
    match reason {
        Reason::Budget => {
            format!(
                "{} of the {} budget is spent, and the next call could cost more than the rest",
                state.totals.cost,
                limits.budget.unwrap_or_default()
            )
        }
        Reason::Timeout => format!(
            "the time limit of {} is reached",
            units::duration(limits.timeout_ms.unwrap_or(0))
        ),
        _ => format!(
            "the limit of {} is reached",
            units::plural(limits.max_steps, "step")
        ),
    }
}
