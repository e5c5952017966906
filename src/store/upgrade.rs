//! Reads the records of the first release, whose events had fewer fields.
//!
//! This is the only place that takes a meaning from the wording of a record.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::domain::{CallStatus, Effect, Event, PauseCause, Task, TaskAccess};
use crate::state::RunState;

/// How the first release marked the output of a call that had failed.
pub const FAILURE_PREFIX: &str = "error:";

/// The events that have gained fields, as the first release wrote them.
#[derive(Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum FirstRelease {
    CallStarted {},
    CallFinished {
        output: String,
        ms: u64,
        whole: Option<String>,
    },
    Paused {
        why: String,
    },
    Assigned {
        task: RoleTask,
    },
}

#[derive(Deserialize)]
pub struct RoleTask {
    prompt: String,
    #[serde(flatten)]
    tags: Map<String, Value>,
}

/// `state` is the run just before the event, which says what call it is about.
pub fn upgrade(old: FirstRelease, state: &RunState) -> Option<Event> {
    let call = state.pending_call();
    let id = call.map(|call| call.id.clone()).unwrap_or_default();
    Some(match old {
        FirstRelease::CallStarted {} => Event::CallStarted {
            id,
            effect: call.map_or(Effect::Opaque, |call| effect_of(&call.name, state)),
        },
        FirstRelease::CallFinished { output, ms, whole } => Event::CallFinished {
            status: status_of(&output),
            id,
            output,
            ms,
            whole,
        },
        FirstRelease::Paused { why } => Event::paused(pause_cause(&why)?),
        FirstRelease::Assigned { task } => {
            let access = if task.tags.get("role")? == "runner" {
                TaskAccess::ReadWrite
            } else {
                TaskAccess::ReadOnly
            };
            Event::Assigned {
                task: Task {
                    tags: task.tags,
                    prompt: task.prompt,
                    access,
                },
            }
        }
    })
}

pub fn status_of(output: &str) -> CallStatus {
    if output.starts_with(FAILURE_PREFIX) {
        CallStatus::Failed
    } else {
        CallStatus::Succeeded
    }
}

fn effect_of(tool: &str, state: &RunState) -> Effect {
    let is_closure = state.spec.functions.iter().any(|own| own.name == tool);
    match tool {
        _ if is_closure => Effect::Opaque,
        "read_file" | "list_dir" | "search" => Effect::Reads,
        "write_file" | "edit_file" | "set_state" => Effect::Edits,
        "ask_human" => Effect::Asks,
        _ => Effect::Opaque,
    }
}

/// Reads `before act` or `before act, at tool:shell`.
fn pause_cause(why: &str) -> Option<PauseCause> {
    let place = why.strip_prefix("before ")?;
    let (activity, breakpoint) = match place.split_once(", at ") {
        Some((activity, breakpoint)) => (activity, Some(breakpoint.to_owned())),
        None => (place, None),
    };
    Some(PauseCause {
        before: activity.parse().ok()?,
        breakpoint,
    })
}
