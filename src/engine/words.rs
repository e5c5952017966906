//! What the engine says to the model, in one place so that it can be read as the model reads it.
//!
//! No code reads these sentences back, so any of them can be improved freely.

use serde_json::Value;

use crate::domain::{Condition, LAST_OUTPUT, Reply, Spec, StageKind, text};
use crate::state::{Conversation, Phase, RunState};

/// What the model says when its work is ready for a person.
pub const READY: &str = "<ready-for-review/>";
/// What the model says when a round of the red team has found nothing.
pub const DRY: &str = "<dry/>";

pub const OUTCOME_UNKNOWN: &str = "error: the run was interrupted during this call, so its \
    outcome is unknown. It was not run again; check what it did before you repeat it.";
pub const CUT_OFF: &str =
    "the reply reached the token limit, so this call was not run. Work in smaller pieces.";
pub const ASK_ONCE_MORE: &str = "The gate was green before you started, so it proves nothing, and \
    you have changed nothing. If the goal needs work, do it now. If it is truly met, say so again.";
pub const NUDGE: &str = "You are repeating yourself: your last steps made the same calls, or went \
    back and forth between the same edits. Try a different approach, or the run will end as \
    stalled.";

/// The message of a revert names this many files, and counts the rest.
const PATHS_NAMED: usize = 20;
/// An agent is reminded of how its last attempt ended, and can read the files for the rest.
const LAST_ATTEMPT_BYTES: usize = 4000;
/// The failure that led to a revert is about files that are gone, so a part of it is enough.
const REVERTED_FEEDBACK_BYTES: usize = 3000;

/// The instructions. They stay the same for the whole conversation, so its prefix can be cached.
pub fn system(state: &RunState) -> String {
    if state.read_only() {
        return "You may read the project's files, and change none. Paths are relative.".into();
    }
    let spec = &state.spec;
    let mut words = String::from("You work towards a goal by calling tools.");
    if spec.file_tools {
        words += " Paths are relative to the project.";
    }
    if spec.has_gate() {
        words += &about_the_gate(spec);
    }
    if spec.human_gate {
        words += &format!(" When the work is ready for a person to review, say {READY}.");
    } else if state.model.is_agent() {
        words += " When you have finished, say what you did.";
    } else {
        words += " When you have finished, reply without a call.";
    }
    if let Some(program) = &spec.program {
        for invariant in &program.invariants {
            words += &format!("\nThis must always hold: {}", invariant.source);
        }
        if let Some(until) = &program.until {
            words += &format!("\nThe goal is met when: {}", until.source);
        }
        if let Some(strategy) = &program.strategy {
            words += &format!("\nStrategy: {strategy}");
        }
    }
    words
}

fn about_the_gate(spec: &Spec) -> String {
    let mut words = String::from(" A gate checks your work, and only it can say done.");
    let commands: Vec<String> = spec
        .commands()
        .map(|command| format!("`{command}`"))
        .collect();
    if !commands.is_empty() {
        words += &format!(" It runs {} for you.", commands.join(", then "));
    }
    words + " Never weaken its checks."
}

/// How things stand before the first step.
pub fn opening(state: &RunState) -> Option<String> {
    let mut parts = Vec::new();
    if state.spec.program.is_some() {
        parts.push(vars(&state.vars));
    }
    match &state.gate.verdict {
        Some(verdict) if verdict.passed() => parts.push(
            "The gate is green already, so it cannot tell when the goal is met. Keep it green."
                .to_owned(),
        ),
        Some(verdict) => parts.push(format!(
            "The gate is red at the start. {}",
            verdict.feedback()
        )),
        None => {}
    }
    if parts.is_empty() {
        return None;
    }
    Some(parts.join("\n\n"))
}

/// A program's state, without the last tool's output, which the model has just seen.
pub fn vars(vars: &Value) -> String {
    let mut shown = vars.clone();
    if let Some(fields) = shown.as_object_mut() {
        fields.shift_remove(LAST_OUTPUT);
    }
    format!("The state is now {shown}")
}

/// The verdict, when it is red and either new or being ignored.
pub fn red_gate(state: &RunState, reply: &Reply) -> Option<String> {
    if state.read_only() {
        return None;
    }
    let red = state.gate.verdict.as_ref()?.blocker()?;
    // A person's rejection is told once. It stays red until they are asked again, whatever the
    // model has done since.
    if red.kind == StageKind::Human && state.turn.last_review != Some(StageKind::Human) {
        return None;
    }
    let feedback = &red.feedback;
    if reply.is_final() {
        Some(format!("You are not done: the gate is red. {feedback}"))
    } else if state.gate_runs() > 0 || state.was_reviewed() {
        Some(format!("The gate is red. {feedback}"))
    } else {
        None
    }
}

/// What a step that ends without a red verdict still has to hear.
pub fn reminder(state: &RunState, reply: &Reply) -> Option<String> {
    if reply.calls.is_empty() && !reply.is_final() {
        let words = if reply.cut_off {
            "Your reply reached the token limit. Be brief, and call a tool."
        } else {
            "Your reply was empty. Call a tool, or give your final answer."
        };
        return Some(words.to_owned());
    }
    let has_last_word = matches!(state.turn.phase, Phase::Closing(_));
    if has_last_word || state.stopping.is_some() {
        return None;
    }
    let is_hunting = state.gate.round().is_some();
    if is_hunting && reply.is_final() {
        return Some(format!(
            "Keep hunting, or reply with {DRY} if you found nothing."
        ));
    }
    let may_be_ready = reply.is_final() || state.gate_runs() > 0;
    if !is_hunting && state.spec.human_gate && may_be_ready {
        return Some(format!(
            "Only a person can approve this work. When it is ready for them, say {READY}."
        ));
    }
    None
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

/// Tells of a revert that is about to be made. `state` still has the verdict that led to it.
pub fn reverted(state: &RunState, undone: &[String], kept: &[String]) -> String {
    let best = state.revert_target();
    let worse = state.gate.verdict.as_ref();
    let to_step = best.map_or(0, |best| best.step);
    let from = best.map(|best| best.verdict.summary()).unwrap_or_default();
    let to = worse.map(|worse| worse.summary()).unwrap_or_default();
    let undone = if undone.is_empty() {
        "no files".to_owned()
    } else {
        text::some_of(undone, PATHS_NAMED)
    };

    let mut words = format!(
        "Your changes since step {to_step} were reverted, because they made the gate worse \
         (from {from} to {to}). Undone: {undone}. \
         Read a file again before you edit it, and try another way."
    );
    if !kept.is_empty() {
        let kept = text::some_of(kept, PATHS_NAMED);
        words += &format!(" Kept, because a person edited them: {kept}.");
    }
    // Between two stops of an outside agent, we cannot tell its edits from the person's.
    if state.actor_is_outside() {
        words += &format!(
            " If any of that was the person's own work, \
             `spinloop-tui restore {} --at {} --unreverted` brings it back.",
            state.id,
            state.step()
        );
    }
    let cause = worse.map_or("", |worse| worse.feedback());
    let cause = text::clip(cause, REVERTED_FEEDBACK_BYTES);
    words += &format!("\nWith those changes, {cause}");
    if let Some(best) = best
        && state.spec.program.is_some()
    {
        words += &format!("\n{}", vars(&best.vars));
    }
    words
}

/// What the model is shown for a call that failed or was refused.
pub fn failure(why: &str) -> String {
    format!("error: {why}")
}

pub fn command_refused(note: &str) -> String {
    with_note("the person refused this command. ", note)
}

pub fn call_skipped(note: &str) -> String {
    with_note("the person skipped this call. ", note)
}

/// The person's note may be empty.
fn with_note(words: &str, note: &str) -> String {
    format!("{words}{note}").trim().to_owned()
}

pub fn call_edited(arguments: &Value) -> String {
    format!("A person changed the arguments of your call to {arguments}")
}

pub fn state_edited(state: &Value) -> String {
    format!("A person changed the state. {}", vars(state))
}

pub fn rolled_back(invariant: &Condition) -> String {
    let why = violation(invariant);
    format!("Your last call was rolled back, because {why}")
}

pub fn overdue(limit: &str) -> String {
    format!("Your last attempt was ended after {limit}.")
}

/// Asks for a program's fallback.
pub fn last_turn(state: &RunState, fallback: &str) -> String {
    let why = state.stopping.as_ref().map_or("", |it| &it.detail);
    format!("The run is ending, because {why}. Make no more calls, and answer in words: {fallback}")
}

/// All that a fresh invocation of an agent has to know.
///
/// It begins with our own instructions, because a CLI takes a leading slash for a command.
pub fn briefing(system: &str, conversation: &Conversation) -> String {
    let mut messages = conversation.briefing().into_iter().map(String::from);
    let mut parts = vec![system.to_owned()];
    // The goal comes first, then the last attempt, and then what was said of that attempt.
    parts.extend(messages.next());
    if let Some(last) = conversation.exchanges.last()
        && let Some(reply) = &last.reply
    {
        let words = text::clip(&reply.text, LAST_ATTEMPT_BYTES);
        parts.push(format!(
            "Your last attempt ended with these words:\n{words}"
        ));
    }
    parts.extend(messages);
    parts.join("\n\n")
}
