//! Upgrades the records of the first release as they are read, from journals and traces alike.
//!
//! Four events have gained fields that they cannot do without. The first release kept the same
//! facts in its wording, and this is the only place that takes a meaning from that wording.
//!
//! | Event | Field | Where it comes from |
//! | --- | --- | --- |
//! | `call_started` | `id`, `effect` | The call that is pending, and the name of its tool. |
//! | `call_finished` | `id`, `status` | The same call, and whether the output begins `error:`. |
//! | `paused` | `cause` | The words of `why`. |
//! | `assigned` | the task's `access` | Its `role`. |
//!
//! Stored files are never rewritten, so a resumed run's journal holds records of both kinds. The
//! names and words here are those of the first release, and stay so whatever changes elsewhere.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::domain::{Call, CallStatus, Effect, Event, PauseCause, Spec, Task, TaskAccess};
use crate::state::RunState;

/// What a record's own line does not say about it.
#[derive(Clone, Copy)]
pub struct RecordContext<'a> {
    pub spec: &'a Spec,
    /// The first call of the step that had not finished when the record was written.
    pub pending_call: Option<&'a Call>,
}

impl<'a> RecordContext<'a> {
    /// For the record that follows those which `state` is the fold of.
    pub fn after(state: &'a RunState) -> Self {
        Self {
            spec: &state.spec,
            pending_call: state.pending_call(),
        }
    }

    fn call_id(self) -> String {
        match self.pending_call {
            Some(call) => call.id.clone(),
            None => String::new(),
        }
    }
}

/// The event of a line that the first release wrote and that lacks a field. `None` for any other.
pub fn upgrade(line: &[u8], context: RecordContext) -> Option<Event> {
    match serde_json::from_slice(line).ok()? {
        FirstRelease::CallStarted { effect: None } => Some(call_started(context)),
        FirstRelease::CallFinished {
            status: None,
            output,
            ms,
            whole,
        } => Some(Event::CallFinished {
            status: first_release_status(output.as_bytes()),
            id: context.call_id(),
            output,
            ms,
            whole,
        }),
        FirstRelease::Paused { cause: None, why } => Some(Event::paused(pause_cause(&why)?)),
        FirstRelease::Assigned { task } if task.access.is_none() => Some(Event::Assigned {
            task: task.upgraded()?,
        }),
        // A later release has given the field a value that we do not know, and we do not guess.
        _ => None,
    }
}

/// The four events as the first release wrote them. Each added field is named only to make sure
/// that it is absent.
#[derive(Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
enum FirstRelease {
    CallStarted {
        effect: Option<IgnoredAny>,
    },
    CallFinished {
        status: Option<IgnoredAny>,
        output: String,
        ms: u64,
        whole: Option<String>,
    },
    Paused {
        cause: Option<IgnoredAny>,
        why: String,
    },
    Assigned {
        task: FirstReleaseTask,
    },
}

/// The upgrade of a `call_started`, whose data was empty.
pub fn call_started(context: RecordContext) -> Event {
    let effect = match context.pending_call {
        Some(call) => effect_of(&call.name, context.spec),
        None => Effect::Opaque,
    };
    Event::CallStarted {
        id: context.call_id(),
        effect,
    }
}

fn effect_of(tool: &str, spec: &Spec) -> Effect {
    // A closure can take the name of a built-in tool.
    if spec.is_closure(tool) {
        return Effect::Opaque;
    }
    match tool {
        "read_file" | "list_dir" | "search" => Effect::Reads,
        "write_file" | "edit_file" | "set_state" => Effect::Edits,
        "ask_human" => Effect::Asks,
        _ => Effect::Opaque,
    }
}

/// How a call went, by the start of its output. The first release did not tell a refusal from a
/// failure.
pub fn first_release_status(output: &[u8]) -> CallStatus {
    if output.starts_with(b"error:") {
        CallStatus::Failed
    } else {
        CallStatus::Succeeded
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

/// Only the prompt cycle assigned tasks. Its `cycle`, `role` and `attempt` are the tags.
#[derive(Deserialize)]
struct FirstReleaseTask {
    access: Option<IgnoredAny>,
    prompt: String,
    #[serde(flatten)]
    tags: Map<String, Value>,
}

impl FirstReleaseTask {
    fn upgraded(self) -> Option<Task> {
        let access = if self.tags.get("role")? == "runner" {
            TaskAccess::ReadWrite
        } else {
            TaskAccess::ReadOnly
        };
        Some(Task {
            tags: self.tags,
            prompt: self.prompt,
            access,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::domain::{Activity, ToolDef};

    /// Upgrades an event while a call of `tool`, with the id `c1`, is pending.
    fn upgraded_in(spec: &Spec, tool: &str, kind: &str, data: Value) -> Option<Event> {
        let line = json!({"seq": 1, "at": 1, "kind": kind, "data": data}).to_string();
        let context = RecordContext {
            spec,
            pending_call: Some(&Call::new("c1", tool, Value::Null)),
        };
        upgrade(line.as_bytes(), context)
    }

    fn upgraded(kind: &str, data: Value) -> Option<Event> {
        upgraded_in(&Spec::default(), "shell", kind, data)
    }

    fn started(effect: Effect) -> Option<Event> {
        Some(Event::CallStarted {
            id: "c1".into(),
            effect,
        })
    }

    #[test]
    fn a_started_call_gets_its_id_and_the_effect_of_its_tool() {
        for (tool, effect) in [
            ("read_file", Effect::Reads),
            ("list_dir", Effect::Reads),
            ("search", Effect::Reads),
            ("write_file", Effect::Edits),
            ("edit_file", Effect::Edits),
            ("set_state", Effect::Edits),
            ("ask_human", Effect::Asks),
            ("shell", Effect::Opaque),
            ("a_program_s_tool", Effect::Opaque),
        ] {
            let event = upgraded_in(&Spec::default(), tool, "call_started", json!({}));

            assert_eq!(event, started(effect), "{tool}");
        }
    }

    #[test]
    fn a_closure_is_opaque_even_under_the_name_of_a_built_in_tool() {
        let closure = ToolDef {
            name: "search".into(),
            description: String::new(),
            parameters: json!({}),
        };
        let spec = Spec {
            functions: vec![closure],
            ..Spec::default()
        };

        let event = upgraded_in(&spec, "search", "call_started", json!({}));

        assert_eq!(event, started(Effect::Opaque));
    }

    #[test]
    fn a_finished_call_failed_only_if_its_output_begins_with_the_mark() {
        for (output, status) in [
            ("error: no such file", CallStatus::Failed),
            ("exit 1\nerror: no such file", CallStatus::Succeeded),
            ("", CallStatus::Succeeded),
        ] {
            let data = json!({"output": output, "ms": 4, "whole": "all of it"});
            let expected = Event::CallFinished {
                status,
                id: "c1".into(),
                output: output.into(),
                ms: 4,
                whole: Some("all of it".into()),
            };

            assert_eq!(upgraded("call_finished", data), Some(expected));
        }
    }

    #[test]
    fn a_pause_gets_its_cause_and_keeps_its_words() {
        for (why, before, breakpoint) in [
            ("before think", Activity::Think, None),
            ("before verify", Activity::Verify, None),
            ("before judge", Activity::Judge, None),
            ("before revert", Activity::Revert, None),
            (
                "before act, at tool:shell",
                Activity::Act,
                Some("tool:shell"),
            ),
            ("before act, at a, at b", Activity::Act, Some("a, at b")),
        ] {
            let expected = Event::Paused {
                why: why.into(),
                cause: PauseCause {
                    before,
                    breakpoint: breakpoint.map(String::from),
                },
            };

            assert_eq!(upgraded("paused", json!({"why": why})), Some(expected));
        }
    }

    #[test]
    fn only_the_runner_s_task_may_write() {
        for (role, access) in [
            ("runner", TaskAccess::ReadWrite),
            ("watcher", TaskAccess::ReadOnly),
            ("rewriter", TaskAccess::ReadOnly),
        ] {
            let old = json!({"cycle": 2, "role": role, "attempt": 1, "prompt": "Go."});

            let Some(Event::Assigned { task }) = upgraded("assigned", json!({"task": old})) else {
                panic!("the task of the {role} was not upgraded");
            };

            assert_eq!(task.access, access);
            assert_eq!(task.prompt, "Go.");
            assert_eq!(
                Value::Object(task.tags),
                json!({"cycle": 2, "role": role, "attempt": 1})
            );
        }
    }

    #[test]
    fn a_later_release_s_value_is_not_taken_for_a_missing_field() {
        let task = json!({"role": "runner", "prompt": "", "access": "novel"});
        for (kind, data) in [
            ("call_started", json!({"id": "c1", "effect": "novel"})),
            (
                "call_finished",
                json!({"status": "novel", "output": "", "ms": 0}),
            ),
            ("paused", json!({"why": "before act", "cause": "novel"})),
            ("assigned", json!({"task": task})),
        ] {
            assert_eq!(upgraded(kind, data), None, "{kind}");
        }
    }

    #[test]
    fn a_field_that_we_do_not_know_is_ignored() {
        let event = upgraded("call_started", json!({"novel": true}));

        assert_eq!(event, started(Effect::Opaque));
    }
}
