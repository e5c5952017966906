//! Runs the model's pending call, with a checkpoint around whatever it can change.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use serde_json::Value;

use super::control::Halt;
use super::{Driver, words};
use crate::domain::{
    Answer, Author, Call, CallStatus, Effect, Event, LAST_OUTPUT, Question, Result, Scope, Type,
    text, units,
};
use crate::host::{Job, Output, Secrets, sandbox};
use crate::tools::{self, Edit, Invocation};
use crate::workspace::Written;

const MAX_OBSERVATION: usize = 48 << 10;
const MAX_RECORDED: usize = 256 << 10;

/// A tool's output, or its error.
pub(super) type Observation = Result<String, String>;

impl Driver {
    pub(super) async fn call(&mut self) -> Result<()> {
        let Some(call) = self.state().pending_call().cloned() else {
            return Ok(());
        };
        if self
            .state()
            .turn
            .reply
            .as_ref()
            .is_some_and(|reply| reply.cut_off)
        {
            return self.refuse(words::CUT_OFF);
        }
        let invocation = match tools::resolve(&self.state().spec, &self.tools(), &call) {
            Ok(invocation) => invocation,
            Err(why) => return self.refuse(&why),
        };
        let mut by_hand = false;
        match &invocation {
            Invocation::Edit(edit) => return self.edit(&call, edit).await,
            Invocation::Ask(question) => return self.ask_human(question).await,
            Invocation::Shell(command)
                if !self.state().spec.autonomous && !self.state().shell_allowed =>
            {
                match self.ask(Question::Shell(command.clone())).await? {
                    Some(Answer::Yes | Answer::Always) => by_hand = true,
                    Some(Answer::No(note) | Answer::Text(note)) => {
                        return self
                            .refuse(format!("the person refused this command. {note}").trim());
                    }
                    None => return Ok(()),
                }
            }
            _ => {}
        }
        let opaque = matches!(
            invocation,
            Invocation::Shell(_) | Invocation::Body { .. } | Invocation::Function(_)
        );
        if opaque {
            self.notice_person()?;
        }
        let effect = match &invocation {
            Invocation::Look(_) => Effect::Reads,
            Invocation::SetState(_) => Effect::Edits,
            _ => Effect::Opaque,
        };
        self.record(Event::CallStarted {
            id: call.id.clone(),
            effect,
        })?;
        let started = Instant::now();
        let observation = self
            .invoke_tool(&call, invocation, by_hand)
            .await?
            .unwrap_or_else(|halt| {
                Err(format!(
                    "{}\n{}",
                    halt.words(),
                    text::plain_keeping_tabs(&self.control.handle.live().text)
                ))
            });
        if opaque {
            self.notice(Author::Model)?;
        }
        self.finish_call(&call, observation, started)
    }

    /// A command that the person has read and approved `by_hand` runs with their own rights.
    pub(super) async fn invoke_tool(
        &mut self,
        call: &Call,
        invocation: Invocation,
        by_hand: bool,
    ) -> Result<Result<Observation, Halt>> {
        let (workdir, timeout) = (
            self.state().spec.workdir.clone(),
            self.state().spec.tool_timeout_ms,
        );
        let doing = format!("running {}", call.title());
        Ok(Ok(match invocation {
            Invocation::Look(look) => look.run(self.workspace.files(), self.observation_limit()),
            Invocation::SetState(fields) => self.set_state(&fields)?,
            Invocation::Shell(command) => {
                let job = self.prepare(
                    Job::shell(&command, &workdir),
                    (!by_hand).then_some(Scope::Tools),
                )?;
                let confined = job.confinement.is_some();
                if !confined && !by_hand && self.state().spec.sandbox.scope != Scope::Off {
                    self.note("this system cannot confine commands, so this one runs with all your rights")?;
                }
                return Ok(self
                    .run_job(job, &doing, timeout)
                    .await
                    .map(|output| shell_observation(&output, timeout, confined)));
            }
            Invocation::Body { command, env } => {
                let returns = tools::declaration(&self.state().spec, &call.name)
                    .and_then(|tool| tool.returns.clone());
                // Where the exit status is the answer, a pipe must not hide it.
                let job = crate::gate::job_for(
                    &command,
                    &workdir,
                    returns != Some(Type::Bool) || self.state().spec.trust_exit,
                );
                let job = env
                    .iter()
                    .fold(job, |job, (name, value)| job.env(name, value));
                let job = self.prepare(
                    Job {
                        separate_stderr: true,
                        ..job
                    },
                    Some(Scope::All),
                )?;

                return Ok(self
                    .run_job(job, &doing, timeout)
                    .await
                    .map(|output| body_observation(&output, returns, timeout)));
            }
            Invocation::Function(arguments) => {
                self.control.handle.announce(&doing, None);
                let function = self.setup.closures.tools.get_mut(&call.name);
                let result =
                    function.map(|function| catch_unwind(AssertUnwindSafe(|| function(arguments))));
                result
                    .and_then(Result::ok)
                    .unwrap_or_else(|| Err(format!("`{}` panicked", call.name)))
            }
            Invocation::Edit(_) | Invocation::Ask(_) => {
                Err(format!("`{}` cannot be called from a condition", call.name))
            }
        }))
    }

    /// Answers the pending call without running it.
    pub(super) fn refuse(&mut self, why: &str) -> Result<()> {
        self.record(Event::CallFinished {
            status: CallStatus::Refused,
            id: self
                .state()
                .pending_call()
                .map(|call| call.id.clone())
                .unwrap_or_default(),
            output: format!("error: {why}"),
            ms: 0,
            whole: None,
        })
    }

    /// About a quarter of the window, so that one observation cannot crowd out the rest.
    fn observation_limit(&self) -> usize {
        self.state().model.window.map_or(MAX_OBSERVATION, |window| {
            (window as usize).clamp(1000, MAX_OBSERVATION)
        })
    }

    fn finish_call(
        &mut self,
        call: &Call,
        observation: Observation,
        started: Instant,
    ) -> Result<()> {
        let succeeded = observation.is_ok();
        let whole =
            Secrets::scrub_shapes(&observation.unwrap_or_else(|why| format!("error: {why}")))
                .into_owned();
        let output = text::clip(&whole, self.observation_limit());
        let whole = (whole != output).then(|| text::clip(&whole, MAX_RECORDED));
        if call.name != "set_state" {
            self.remember_output(call, succeeded, &output)?;
        }
        self.record(Event::CallFinished {
            status: if succeeded {
                CallStatus::Succeeded
            } else {
                CallStatus::Failed
            },
            id: call.id.clone(),
            output,
            ms: started.elapsed().as_millis() as u64,
            whole,
        })
    }

    async fn ask_human(&mut self, question: &str) -> Result<()> {
        let output = match self.ask(Question::Model(question.to_owned())).await? {
            Some(Answer::Text(answer)) => format!("The person answers: {answer}"),
            Some(Answer::Yes | Answer::Always) => "The person answers: yes".to_owned(),
            Some(Answer::No(note)) => format!("The person gives no answer. {note}"),
            None => return Ok(()),
        };
        self.record(Event::CallFinished {
            status: CallStatus::Succeeded,
            id: self
                .state()
                .pending_call()
                .map(|call| call.id.clone())
                .unwrap_or_default(),
            output,
            ms: 0,
            whole: None,
        })?;
        self.notice_person()
    }

    async fn edit(&mut self, call: &Call, edit: &Edit) -> Result<()> {
        let started = Instant::now();
        let path = self
            .workspace
            .files()
            .resolve(&edit.path)
            .ok()
            .filter(|path| !path.is_empty());
        let theirs = path
            .map(|path| self.workspace.scan_path(&path))
            .transpose()?
            .flatten();
        self.record_changes(Author::Person, theirs.into_iter().collect())?;
        let mut proposal = edit.propose(self.workspace.files());
        if let Ok(proposed) = &proposal
            && !self.may_hold(
                &proposed.path,
                proposed.before.as_deref(),
                proposed.after.as_bytes(),
            )?
        {
            let (path, refusal) = (proposed.path.clone(), words::protected(&proposed.path));
            let answer = if self.setup.attendance == super::Attendance::Attended {
                self.ask(Question::Protected(path)).await?
            } else {
                Some(Answer::No(String::new()))
            };
            match answer {
                // The answer is recorded, so the call is simply decided again.
                Some(Answer::Yes | Answer::Always) | None => return Ok(()),
                Some(Answer::No(note) | Answer::Text(note)) => {
                    proposal = Err(format!("{refusal}\n{note}").trim().to_owned())
                }
            }
        }
        self.record(Event::CallStarted {
            id: call.id.clone(),
            effect: Effect::Edits,
        })?;
        let verb = if edit.old.is_some() {
            "edited"
        } else {
            "wrote"
        };
        let observation = match proposal {
            Ok(proposal) => match self
                .workspace
                .write(&proposal.path, proposal.after.as_bytes())?
            {
                Written::Changed(change) => {
                    self.record_changes(Author::Model, vec![change])?;
                    Ok(format!("{verb} {}", proposal.path))
                }
                Written::Unchanged => {
                    Ok(format!("{verb} {}, which changed nothing", proposal.path))
                }
                Written::Failed(cause) if cause.kind() == std::io::ErrorKind::StorageFull => {
                    return Err(crate::domain::Error::failed(format!(
                        "cannot write {}: {cause}",
                        proposal.path
                    )));
                }
                Written::Failed(cause) => Err(format!("cannot write {}: {cause}", proposal.path)),
            },
            Err(why) => Err(why),
        };
        self.finish_call(call, observation, started)
    }

    fn set_state(&mut self, fields: &Value) -> Result<Observation> {
        let updated = match &self.state().spec.program {
            Some(program) if fields.get(LAST_OUTPUT).is_none() => {
                program.update(&self.state().vars, fields)
            }
            _ => Err(format!("`state.{LAST_OUTPUT}` is set only by tools")),
        };
        let Ok(state) = updated else {
            return Ok(updated.map(|_| String::new()));
        };
        let shown = words::vars(&state);
        self.record(Event::StateSet {
            state,
            by: Author::Model,
        })
        .map(|()| Ok(shown))
    }
}

fn timed_out(timeout_ms: u64, output: &str) -> String {
    format!(
        "it timed out after {} and was ended. Run something shorter; a person can raise --tool-timeout.\n{output}",
        units::duration(timeout_ms)
    )
}

fn shell_observation(output: &Output, timeout_ms: u64, confined: bool) -> Observation {
    let mut text = text::plain_keeping_tabs(&output.text);
    if let Some(hint) = sandbox::denial_hint(&text).filter(|_| confined) {
        text = format!("{}\n{hint}", text.trim_end());
    }
    match output.code {
        Some(0) => Ok(text),
        Some(code) => Err(format!("exit {code}\n{text}")),
        None => Err(timed_out(timeout_ms, &text)),
    }
}

/// The output as the declared type, written the way that [`Type::read`] reads it back.
fn body_observation(output: &Output, returns: Option<Type>, timeout_ms: u64) -> Observation {
    match (output.code, returns.unwrap_or(Type::String)) {
        (None, _) => Err(timed_out(timeout_ms, &output.text)),
        (Some(code), Type::Bool) => Ok(matches!(code, 0 | 141).to_string()),
        (Some(0), ty) => match ty.read(&output.text) {
            Some(value) => Ok(value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)),
            None => Err(format!(
                "the output is not {ty}: {}",
                text::headline(&output.text, 200)
            )),
        },
        (Some(code), _) => Err(format!("exit {code}\n{}{}", output.text, output.stderr)),
    }
}
