//! Carries out the model's pending call, with a checkpoint around whatever it can change.
//!
//! Only the call's effect matters here. What is particular to a tool belongs to that tool.

use std::time::Duration;

use super::edit::edit_file;
use super::observation::{StartedCall, bytes_shown};
use super::question::relay_question;
use super::stale;
use crate::domain::{Answer, Author, Call, CallStatus, Effect, Event, Question, Result, text};
use crate::engine::control::Halt;
use crate::engine::workbench::Workbench;
use crate::engine::{steering, words};
use crate::host::{JobKind, REDACTED};
use crate::state::RunState;
use crate::tools::{Approval, Drafted, Execution, Invocation, Offering, StateUpdate, ToolContext};

pub async fn call(bench: &mut Workbench) -> Result<()> {
    let Some(stored) = bench.state().pending_call() else {
        return Ok(());
    };
    let call = match bench.recorder.pending_call_as_made() {
        Some(call) => call,
        // It was an earlier process that heard the call, and the journal has it without secrets.
        None if holds_a_redaction(stored) => return refuse_call(bench, words::CALL_WAS_SCRUBBED),
        None => stored.clone(),
    };
    // The arguments of a reply that was cut off may be cut off too, and still be valid.
    let turn = &bench.state().turn;
    if turn.reply.as_ref().is_some_and(|reply| reply.cut_off) && !turn.is_in_blocks {
        return refuse_call(bench, words::CUT_OFF);
    }
    match bench.toolbox.resolve(&call, offering(bench)) {
        Ok(Invocation::Runs(execution)) => run_tool(bench, &call, &execution).await,
        Ok(Invocation::EditsFile(edit)) => edit_file(bench, &call, &edit).await,
        Ok(Invocation::SetsState(update)) => update_state(bench, &call, &update),
        Ok(Invocation::Asks(question)) => relay_question(bench, &call, question).await,
        Err(refusal) => refuse_call(bench, &refusal),
    }
}

fn holds_a_redaction(call: &Call) -> bool {
    call.arguments.to_string().contains(REDACTED)
}

/// Which tools the model may call now.
pub fn offering(bench: &Workbench) -> Offering {
    if bench.state().read_only() {
        Offering::ReadOnly
    } else if bench.control.attendance.is_attended() || bench.state().spec.autonomous {
        Offering::All
    } else {
        Offering::WithoutApproval
    }
}

/// Answers the pending call without running it.
pub fn refuse_call(bench: &mut Workbench, why: &str) -> Result<()> {
    let id = bench.state().pending_call().map(|call| call.id.clone());
    let output = words::failure(why);
    answer_at_once(bench, id.unwrap_or_default(), CallStatus::Refused, output)
}

pub fn answer_at_once(
    bench: &mut Workbench,
    id: String,
    status: CallStatus,
    output: String,
) -> Result<()> {
    bench.record(Event::CallFinished {
        status,
        id,
        output,
        ms: 0,
        whole: None,
    })
}

async fn run_tool(bench: &mut Workbench, call: &Call, execution: &Execution) -> Result<()> {
    let is_opaque = execution.effect == Effect::Opaque;
    // There is no telling whether a command would write the mark over the real value.
    if execution.effect != Effect::Reads && holds_a_redaction(call) {
        return refuse_call(bench, &words::command_holds_a_redaction());
    }
    let approval = match &execution.approval_question {
        Some(question) if !is_preapproved(question, bench.state()) => {
            match steering::ask(bench, question.clone()).await? {
                Some(Answer::Yes | Answer::Always) => Approval::Given,
                Some(Answer::No(note) | Answer::Text(note)) => {
                    return refuse_call(bench, &words::refused(question, &note));
                }
                None => return Ok(()),
            }
        }
        _ => Approval::NotAsked,
    };

    if is_opaque {
        bench.checkpoint_if_touched(Author::Person)?;
    }
    let file_shown = execution.file_shown();
    let reading = file_shown.and_then(|path| stale::reading_of(bench, &path));
    let started = StartedCall::record(bench, call, execution.effect)?;
    let max_bytes = bytes_shown(bench.state());
    let observation = match execute(bench, execution, approval, max_bytes).await? {
        Ok(Drafted {
            observation,
            drafts,
        }) => {
            let recorder = &mut bench.recorder;
            let written = bench.checkpoints.write_drafts(recorder, &drafts)?;
            written.and(observation)
        }
        Err(halt) => {
            let so_far = text::plain_keeping_tabs(&bench.control.handle().live().text);
            Err(format!("{halt}\n{so_far}"))
        }
    };
    if is_opaque {
        bench.checkpoint(Author::Model)?;
    }
    if let Some(reading) = reading.filter(|_| observation.is_ok()) {
        bench.record(reading)?;
    }
    started.finish(bench, observation)
}

fn is_preapproved(question: &Question, state: &RunState) -> bool {
    let is_allowed_by_now = match question {
        Question::Tool { name, .. } => state.servers.allowed_tools.contains(name),
        _ => state.shell_allowed,
    };
    state.spec.autonomous || is_allowed_by_now
}

/// Awaits a tool where a person can watch and interrupt it.
pub async fn execute(
    bench: &mut Workbench,
    execution: &Execution,
    approval: Approval,
    max_bytes: usize,
) -> Result<Result<Drafted, Halt>> {
    let is_a_command = matches!(execution.approval_question, Some(Question::Shell(_)));
    let is_unread = is_a_command && approval == Approval::NotAsked;
    if is_unread && bench.launcher.fails_to_confine(JobKind::Tool) {
        let warning = "this system cannot confine commands, so this one runs with all your rights";
        bench.recorder.remark(warning)?;
    }
    let handle = bench.control.handle().clone();
    if execution.may_take_long() {
        handle.announce(&format!("running {}", execution.title));
    }
    let state = bench.recorder.state();
    let mut checkpointed = Vec::new();
    if execution.is_sandboxed() && bench.modules.has_scripts() {
        checkpointed = bench.checkpoints.paths();
    }
    let context = ToolContext {
        checkpointed: &checkpointed,
        files: bench.checkpoints.files(),
        verdict: state.gate.verdict.as_deref(),
        launcher: &bench.launcher,
        modules: &bench.modules,
        servers: &bench.servers,
        time_limit: Duration::from_millis(state.spec.tool_timeout_ms),
        max_bytes,
        approval,
        watch: &|bytes| handle.append_bytes(bytes),
    };
    match bench.control.guard(state, execution.run(&context)).await {
        Ok(drafted) => Ok(Ok(drafted?)),
        Err(halt) => Ok(Err(halt)),
    }
}

fn update_state(bench: &mut Workbench, call: &Call, update: &StateUpdate) -> Result<()> {
    let started = StartedCall::record(bench, call, Effect::Edits)?;
    let observation = match update.apply(&bench.state().vars) {
        Ok(state) => {
            let shown = words::vars(&state);
            let by = Author::Model;
            bench.record(Event::StateSet { state, by })?;
            Ok(shown)
        }
        Err(refusal) => Err(refusal),
    };
    // The model may be copying from `last_tool_output`, so this call does not replace it.
    started.finish_without_setting_last_output(bench, observation)
}
