//! A step that an agent CLI takes by itself, between two of our checkpoints.

use std::time::{Duration, Instant};

use super::control::Halt;
use super::think::{Asked, Request};
use super::{Driver, meter};
use crate::agent_cli::{Agent, Permission, Transcript, Trouble};
use crate::domain::{
    Author, Context, Error, Event, Purpose, Reply, Result, Speaker, Usd, text, units,
};
use crate::host::Secrets;

/// How long a CLI may take to exit after it has printed its result.
const LINGER: Duration = Duration::from_secs(3);
const MAX_WAITS: u32 = 12;

enum Exit {
    Finished,
    Overdue,
    Halted(Halt),
}

impl Driver {
    pub(super) async fn delegate(&mut self, agent: &Agent, request: &Request) -> Result<Asked> {
        let (purpose, name) = (request.purpose, agent.cli.name());
        let free = meter::settle(agent.info.billing, None, None, None);
        for waits in 0.. {
            self.notice_person()?;
            let (prompt, started) = (self.briefing(request), Instant::now());
            let (body, tokens) = (self.journal.splice(purpose, &prompt.clone().into()), 0);
            self.begin_step(purpose)?;
            self.record(Event::Requested {
                purpose,
                model: agent.info.spec.clone(),
                reserved: free,
                tokens,
                body,
            })?;
            let mark = self.state().files.len();
            let (exit, transcript) = self.invoke(agent, prompt, purpose).await?;
            self.notice(Author::Model)?;

            let cost = meter::settle(agent.info.billing, None, transcript.cost, None);
            match (exit, transcript.trouble) {
                (Exit::Halted(halt), _) => {
                    return self
                        .write_off(halt.words(), cost, false)
                        .map(|()| Asked::Interrupted);
                }
                (_, Some(Trouble::RateLimited)) if waits < MAX_WAITS => {
                    self.write_off(
                        &format!("{name} is rate limited"),
                        cost.or(Some(Usd::ZERO)),
                        true,
                    )?;
                    let wait = Duration::from_secs((5 << waits).min(1800));
                    if !self
                        .wait(
                            &format!("rate limited, retry {} of {MAX_WAITS}", waits + 1),
                            wait,
                        )
                        .await
                    {
                        break;
                    }
                }
                (_, Some(trouble)) => {
                    let error = match trouble {
                        Trouble::LoggedOut => Error::failed(format!("{name} is not logged in"))
                            .help(agent.login_help()),
                        Trouble::RateLimited => {
                            Error::failed(format!("{name} is still rate limited"))
                                .help("resume the run later")
                        }
                        Trouble::Other(message) => {
                            Error::failed(format!("{name} failed: {message}"))
                        }
                    };
                    self.write_off(&text::headline(&error.to_string(), 400), cost, false)?;
                    return Err(error);
                }
                (exit, None) => {
                    let overdue = matches!(exit, Exit::Overdue);
                    let mut reply = Reply {
                        usage: transcript.usage,
                        cut_off: overdue,
                        ..Reply::saying(transcript.answer)
                    };
                    if reply.text.trim().is_empty()
                        && !overdue
                        && purpose == Purpose::Act
                        && !self.state().read_only()
                    {
                        reply.text = "(stopped without a word)".into();
                    }
                    self.record(Event::Replied {
                        purpose,
                        reply,
                        cost,
                        ms: started.elapsed().as_millis() as u64,
                    })?;
                    self.remark_on_step(
                        name,
                        overdue,
                        transcript.denied && self.state().files.len() == mark,
                    )?;
                    return Ok(Asked::Answered);
                }
            }
        }
        Ok(Asked::Interrupted)
    }

    fn remark_on_step(&mut self, name: &str, overdue: bool, denied: bool) -> Result<()> {
        if overdue {
            let limit = units::duration(self.state().spec.step_timeout_ms);
            self.note(format!(
                "{name} was ended at the step's deadline of {limit}; --step-timeout allows more"
            ))?;
            self.record(Event::Told {
                source: Speaker::Engine,
                text: format!("Your last attempt was ended after {limit}."),
            })?;
        }
        if denied && !self.state().read_only() {
            self.note(format!(
                "{name} was denied what it tried and changed nothing, whatever it reports; --autonomous lifts its rules"
            ))?;
        }
        Ok(())
    }

    /// Everything that a fresh invocation needs to know. It never starts with a slash, which would be a command.
    fn briefing(&self, request: &Request) -> String {
        let conversation = request.aside.as_ref().unwrap_or(self.conversation());
        let mut parts = vec![request.system.clone()];
        parts.extend(conversation.briefing().into_iter().map(String::from));
        if let Some(last) = conversation
            .exchanges
            .last()
            .and_then(|exchange| exchange.reply.as_ref())
        {
            parts.insert(
                2,
                format!(
                    "Your last attempt ended with these words:\n{}",
                    text::clip(&last.text, 4000)
                ),
            );
        }
        parts.join("\n\n")
    }

    async fn invoke(
        &mut self,
        agent: &Agent,
        prompt: String,
        purpose: Purpose,
    ) -> Result<(Exit, Transcript)> {
        let (spec, name) = (&self.state().spec, agent.cli.name());
        let permission = match spec.autonomous {
            _ if purpose != Purpose::Act || self.state().read_only() => Permission::ReadOnly,
            true => Permission::Bypass,
            false => Permission::Edit,
        };
        let mut deadline =
            tokio::time::Instant::now() + Duration::from_millis(spec.step_timeout_ms);
        let usage_file = self
            .launcher
            .temp_dir()?
            .join(format!("usage-{}.json", self.state().next_seq));
        let job = agent.job(&self.launcher, &spec.workdir, permission, &usage_file);
        let mut child = self
            .launcher
            .spawn(job)
            .or_failed(format_args!("cannot start {name}"))?;
        child.send(prompt);

        let (handle, working) = (self.handle(), format!("{name} is working"));
        handle.announce(&working, None);
        let mut transcript = Transcript::new(agent.cli);
        let exit = loop {
            let until = if transcript.finished {
                deadline.min(tokio::time::Instant::now() + LINGER)
            } else {
                deadline
            };
            deadline = if transcript.finished && agent.cli != crate::domain::AgentCli::Opencode {
                until
            } else {
                deadline
            };
            let exit = match self
                .control
                .guard(
                    self.journal.state(),
                    tokio::time::timeout_at(until, child.read()),
                )
                .await
            {
                Ok(Ok(Some(bytes))) => {
                    transcript.push(bytes);
                    (transcript.trouble == Some(Trouble::LoggedOut)).then_some(Exit::Finished)
                }
                Ok(Ok(None)) => {
                    transcript.push(b"\n");
                    Some(Exit::Finished)
                }
                Ok(Err(_)) => Some(if transcript.finished {
                    Exit::Finished
                } else {
                    Exit::Overdue
                }),
                Err(halt) => Some(Exit::Halted(halt)),
            };
            for mut inner in std::mem::take(&mut transcript.fresh)
                .into_iter()
                .filter(|_| purpose == Purpose::Act)
            {
                inner.text = Secrets::scrub_shapes(&inner.text).into_owned();
                self.record(Event::Inner(inner))?;
            }
            handle.live().until = transcript.waiting.map(|wait| Instant::now() + wait);
            if let Some(exit) = exit {
                break exit;
            }
        };
        if let Some(code) = child
            .exit_code()
            .filter(|code| *code != 0 && !transcript.finished && transcript.trouble.is_none())
        {
            let stderr = text::plain(&child.stderr());
            let last_words: Vec<_> = text::tail(&stderr, 350).split_whitespace().collect();
            transcript.fail(
                &serde_json::Value::Null,
                &format!("exit {code}. {}", last_words.join(" ")),
            );
        }
        drop(child);
        transcript.usage_file(&std::fs::read(usage_file).unwrap_or_default());
        Ok((exit, transcript))
    }
}
