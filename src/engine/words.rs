//! What the engine says to the model, in one place so that it can be read as the model reads it.
//!
//! No code reads these sentences back, so any of them can be improved freely.

mod blocks;
mod restart;
mod undo;
mod verdict;

use serde_json::Value;

pub use restart::what_has_failed;
pub use undo::{reverted, shelved, unshelved};
pub use verdict::{doubt_accepted, excused, objection, opening, turned_green};

use crate::domain::{Condition, LAST_OUTPUT, Question, Reply, Spec, Style, text};
use crate::host::REDACTED;
use crate::state::{Conversation, Phase, RunState};

/// What the model says when its work is ready for a person.
pub const READY: &str = "<ready-for-review/>";
/// What the model says when a round of the red team has found nothing.
pub const DRY: &str = "<dry/>";

pub const OUTCOME_UNKNOWN: &str = "error: the run was interrupted during this call, so its \
    outcome is unknown. It was not run again; check what it did before you repeat it.";
pub const CUT_OFF: &str =
    "the reply reached the token limit, so this call was not run. Work in smaller pieces.";
pub const CALL_WAS_SCRUBBED: &str = "the run was interrupted before this call, and its record \
    leaves out a secret, so it was not run. Make it again.";
pub const ASK_ONCE_MORE: &str = "The gate was green before you started, so it proves nothing, and \
    you have changed nothing. If the goal needs work, do it now. If it is truly met, say so again.";
pub const TRY_FIRST: &str = "Nobody is there to answer, and you have not tried anything yet. \
    Make your best attempt with your other tools. If the goal truly cannot be met without an \
    answer, ask again, which ends the run.";
pub const TAKING_OVER: &str = "Another model began this work, and could not finish it.";
pub const NUDGE: &str = "You are repeating yourself: your last steps made the same calls, or went \
    back and forth between the same edits. Try a different approach, or the run will end as \
    stalled.";

/// An agent is reminded of how its last attempt ended, and can read the files for the rest.
const LAST_ATTEMPT_BYTES: usize = 4000;

/// A message names this many of the files that the person has changed.
const EDITS_NAMED: usize = 10;

/// The instructions. They stay the same for the whole conversation, so its prefix can be cached.
pub fn system(state: &RunState) -> String {
    if state.read_only() {
        return "You may read the project's files, and change none. Paths are relative.".into();
    }
    let spec = &state.spec;
    if state.model.style == Style::Blocks {
        let mut words = blocks::SYSTEM.to_owned();
        if spec.human_gate {
            words += &format!(" When the work is ready for a person to review, say {READY}.");
        }
        return words;
    }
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

/// A program's state, without the last tool's output, which the model has just seen.
pub fn vars(vars: &Value) -> String {
    let mut shown = vars.clone();
    if let Some(fields) = shown.as_object_mut() {
        fields.shift_remove(LAST_OUTPUT);
    }
    format!("The state is now {shown}")
}

/// What a step that ends without a red verdict still has to hear.
pub fn reminder(state: &RunState, reply: &Reply) -> Option<String> {
    let has_stopped = state.turn.model_has_stopped;
    if reply.calls.is_empty() && !has_stopped {
        if state.model.style == Style::Blocks {
            // A block that was not applied has had its own answer.
            return reply.unplaced.is_empty().then(|| blocks::request(state));
        }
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
    if is_hunting && has_stopped {
        return Some(format!(
            "Keep hunting, or reply with {DRY} if you found nothing."
        ));
    }
    let may_be_ready = has_stopped || state.gate_runs() > 0;
    if !is_hunting && state.spec.human_gate && may_be_ready {
        return Some(format!(
            "Only a person can approve this work. When it is ready for them, say {READY}."
        ));
    }
    None
}

pub fn round(state: &RunState, number: u32, clean: u32) -> String {
    let needed = state.spec.red_team;
    let finish_first = if number == 1 && !state.turn.model_has_stopped {
        "The gate is green. If a part of the goal is still undone, do that first.\n"
    } else {
        ""
    };
    let instructions = include_str!("../../assets/prompts/red-team.md")
        .trim()
        .replace('\n', " ");
    format!("{finish_first}Red team, round {number} ({clean} of {needed} clean). {instructions}")
}

pub fn violation(invariant: &Condition) -> String {
    format!(
        "the invariant `{}` does not hold: {}",
        invariant.source, invariant.values
    )
}

/// What the model is shown for a call that failed or was refused.
pub fn failure(why: &str) -> String {
    format!("error: {why}")
}

pub fn would_drop_unread(path: &str, lines: usize) -> String {
    format!(
        "you have read only a part of {path}, and this would drop {lines} lines that you have not \
         seen. Use edit_file to change a part, or read the rest first"
    )
}

pub fn person_edited(paths: &[String]) -> String {
    let paths = text::some_of(paths, EDITS_NAMED);
    format!("The person has changed {paths}. Keep their changes.")
}

pub fn changed_since_read(path: &str) -> String {
    format!(
        "{path} has changed since you last saw it, and this would drop that change. \
         Read it again with read_file first"
    )
}

/// `text` is what the file holds now.
pub fn changed_since_shown(path: &str, text: &str) -> String {
    format!(
        "{path} has changed since you last saw it, so this was not applied. \
         Write your change again, for the file as it is now:\n{text}"
    )
}

pub fn command_holds_a_redaction() -> String {
    format!(
        "{REDACTED} stands for text that you were not shown, so a command must not hold it. \
         Leave that text where it is, or use its variable"
    )
}

pub fn refused(question: &Question, note: &str) -> String {
    match question {
        Question::Shell(_) => with_note("the person refused this command. ", note),
        _ => with_note("the person refused this call. ", note),
    }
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
