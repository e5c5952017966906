//! Carries out the model's pending call, with a checkpoint around whatever it can change.
//!
//! Only the call's effect matters here. What is particular to a tool belongs to that tool.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use super::control::Halt;
use super::{Attendance, Driver, words};
use crate::domain::{
    Answer, Author, Call, CallStatus, Effect, Error, Event, Question, Result, text,
};
use crate::host::{JobKind, Secrets};
use crate::tools::{
    self, Approval, Edit, Execution, Invocation, Observation, Proposal, StateUpdate, ToolContext,
};
use crate::workspace::Written;

const MIN_OBSERVATION: usize = 1000;
const MAX_OBSERVATION: usize = 48 << 10;
const MAX_RECORDED: usize = 256 << 10;

impl Driver {
    pub(super) async fn call(&mut self) -> Result<()> {
        let Some(call) = self.state().pending_call().cloned() else {
            return Ok(());
        };
        if self.state().reply().is_some_and(|reply| reply.cut_off) {
            return self.refuse(words::CUT_OFF);
        }
        match self.toolbox.resolve(&call, self.offering()) {
            Ok(Invocation::Runs(execution)) => self.run_tool(&call, &execution).await,
            Ok(Invocation::EditsFile(edit)) => self.edit_file(&call, &edit).await,
            Ok(Invocation::SetsState(update)) => self.update_state(&call, &update),
            Ok(Invocation::Asks(question)) => self.relay_question(&call, question).await,
            Err(refusal) => self.refuse(&refusal),
        }
    }

    async fn run_tool(&mut self, call: &Call, execution: &Execution) -> Result<()> {
        let mut approval = Approval::NotAsked;
        if let Some(question) = &execution.approval_question
            && !self.state().spec.autonomous
            && !self.state().shell_allowed
        {
            match self.ask(question.clone()).await? {
                Some(Answer::Yes | Answer::Always) => approval = Approval::Given,
                Some(Answer::No(note) | Answer::Text(note)) => {
                    return self.refuse(format!("the person refused this command. {note}").trim());
                }
                None => return Ok(()),
            }
        }
        let is_opaque = execution.effect == Effect::Opaque;
        if is_opaque {
            self.notice_person()?;
        }
        self.start_call(call, execution.effect)?;
        let started = Instant::now();
        let max_bytes = self.observation_limit();
        let observation = match self.execute(execution, approval, max_bytes).await? {
            Ok(observation) => observation,
            Err(halt) => {
                let so_far = text::plain_keeping_tabs(&self.control.handle.live().text);
                Err(format!("{}\n{so_far}", halt.words()))
            }
        };
        if is_opaque {
            self.notice(Author::Model)?;
        }
        self.remember_and_finish_call(call, observation, started)
    }

    /// Awaits a tool where a person can watch and interrupt it.
    pub(super) async fn execute(
        &mut self,
        execution: &Execution,
        approval: Approval,
        max_bytes: usize,
    ) -> Result<Result<Observation, Halt>> {
        let is_unread = execution.approval_question.is_some() && approval == Approval::NotAsked;
        if is_unread && self.launcher.fails_to_confine(JobKind::Tool) {
            self.note(
                "this system cannot confine commands, so this one runs with all your rights",
            )?;
        }
        let handle = self.handle();
        if execution.effect == Effect::Opaque {
            handle.announce(&format!("running {}", execution.title), None);
        }
        let context = ToolContext {
            files: self.workspace.files(),
            launcher: &self.launcher,
            time_limit: Duration::from_millis(self.state().spec.tool_timeout_ms),
            max_bytes,
            approval,
            watch: &|bytes| handle.append(&String::from_utf8_lossy(bytes)),
        };
        let work = execution.run(&context);
        match self.control.guard(self.journal.state(), work).await {
            Ok(observation) => Ok(Ok(observation?)),
            Err(halt) => Ok(Err(halt)),
        }
    }

    async fn edit_file(&mut self, call: &Call, edit: &Edit) -> Result<()> {
        let started = Instant::now();
        if let Ok(path) = self.workspace.files().resolve(&edit.path)
            && !path.is_empty()
            && let Some(theirs) = self.workspace.scan_path(&path)?
        {
            self.record_changes(Author::Person, vec![theirs])?;
        }
        let mut proposal = edit.propose(self.workspace.files());
        if let Ok(Proposal {
            path,
            before,
            after,
        }) = &proposal
            && !self.may_hold(path, before.as_deref(), after.as_bytes())?
        {
            let answer = if self.setup.attendance == Attendance::Attended {
                self.ask(Question::Protected(path.clone())).await?
            } else {
                Some(Answer::No(String::new()))
            };
            match answer {
                // The answer is recorded, so the call is simply decided again.
                Some(Answer::Yes | Answer::Always) | None => return Ok(()),
                Some(Answer::No(note) | Answer::Text(note)) => {
                    let refusal = format!("{}\n{note}", words::protected(path));
                    proposal = Err(refusal.trim().to_owned());
                }
            }
        }
        self.start_call(call, Effect::Edits)?;
        let observation = match proposal {
            Ok(proposal) => self.write_proposal(edit, &proposal)?,
            Err(refusal) => Err(refusal),
        };
        self.remember_and_finish_call(call, observation, started)
    }

    fn write_proposal(&mut self, edit: &Edit, proposal: &Proposal) -> Result<Observation> {
        let Proposal { path, after, .. } = proposal;
        match self.workspace.write(path, after.as_bytes())? {
            Written::Changed(change) => {
                self.record_changes(Author::Model, vec![change])?;
                Ok(Ok(edit.report(proposal)))
            }
            Written::Unchanged => Ok(Ok(edit.report(proposal))),
            // Nothing that the model can do would help.
            Written::Failed(cause) if cause.kind() == ErrorKind::StorageFull => {
                Err(Error::failed(format!("cannot write {path}: {cause}")))
            }
            Written::Failed(cause) => Ok(Err(format!("cannot write {path}: {cause}"))),
        }
    }

    fn update_state(&mut self, call: &Call, update: &StateUpdate) -> Result<()> {
        self.start_call(call, Effect::Edits)?;
        let started = Instant::now();
        let observation = match update.apply(&self.state().vars) {
            Ok(state) => {
                let shown = words::vars(&state);
                let by = Author::Model;
                self.record(Event::StateSet { state, by })?;
                Ok(shown)
            }
            Err(refusal) => Err(refusal),
        };
        let result = CallResult::new(observation, self.observation_limit());
        self.finish_call(call, result, started.elapsed())
    }

    async fn relay_question(&mut self, call: &Call, question: String) -> Result<()> {
        let Some(answer) = self.ask(Question::Model(question)).await? else {
            return Ok(());
        };
        let result = CallResult {
            status: CallStatus::Succeeded,
            shown: tools::answer_observation(&answer),
            whole: None,
        };
        self.finish_call(call, result, Duration::ZERO)?;
        self.notice_person()
    }

    /// Answers the pending call without running it.
    pub(super) fn refuse(&mut self, why: &str) -> Result<()> {
        let call = self.state().pending_call().cloned().unwrap_or_default();
        let result = CallResult {
            status: CallStatus::Refused,
            shown: format!("error: {why}"),
            whole: None,
        };
        self.finish_call(&call, result, Duration::ZERO)
    }

    /// About a quarter of the window, so that one observation cannot crowd out the rest.
    fn observation_limit(&self) -> usize {
        match self.state().model.window {
            Some(tokens) => (tokens as usize).clamp(MIN_OBSERVATION, MAX_OBSERVATION),
            None => MAX_OBSERVATION,
        }
    }

    fn start_call(&mut self, call: &Call, effect: Effect) -> Result<()> {
        let id = call.id.clone();
        self.record(Event::CallStarted { id, effect })
    }

    fn remember_and_finish_call(
        &mut self,
        call: &Call,
        observation: Observation,
        started: Instant,
    ) -> Result<()> {
        let result = CallResult::new(observation, self.observation_limit());
        let shown = if result.status.is_failure() {
            Err(result.shown.clone())
        } else {
            Ok(result.shown.clone())
        };
        self.remember_output(call, &shown)?;
        self.finish_call(call, result, started.elapsed())
    }

    fn finish_call(&mut self, call: &Call, result: CallResult, took: Duration) -> Result<()> {
        self.record(Event::CallFinished {
            status: result.status,
            id: call.id.clone(),
            output: result.shown,
            ms: took.as_millis() as u64,
            whole: result.whole,
        })
    }
}

/// An observation as the model sees it and the journal keeps it.
struct CallResult {
    status: CallStatus,
    shown: String,
    /// There when the model is shown only a part.
    whole: Option<String>,
}

impl CallResult {
    fn new(observation: Observation, max_bytes: usize) -> Self {
        let (status, whole) = match observation {
            Ok(output) => (CallStatus::Succeeded, output),
            Err(why) => (CallStatus::Failed, format!("error: {why}")),
        };
        let whole = Secrets::scrub_shapes(&whole);
        let is_cut = whole.len() > max_bytes;
        Self {
            status,
            shown: text::clip(&whole, max_bytes),
            whole: is_cut.then(|| text::clip(&whole, MAX_RECORDED)),
        }
    }
}
