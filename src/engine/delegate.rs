//! A step that an agent CLI takes by itself, between two of our checkpoints.

use std::time::{Duration, Instant};

use super::control::Halt;
use super::think::{Asked, Request};
use super::{Driver, meter};
use crate::agent_cli::{Agent, AgentInvocation, AgentReport, Permission, StepOrder, Trouble};
use crate::domain::{Author, Event, Purpose, Reply, Result, Speaker, Usd, text, units};

const MAX_WAITS: u32 = 12;

impl Driver {
    pub(super) async fn delegate(&mut self, agent: &Agent, request: &Request) -> Result<Asked> {
        let (purpose, name) = (request.purpose, agent.name());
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
            let (halt, report) = self.invoke(agent, prompt, purpose).await?;
            self.notice(Author::Model)?;

            let cost = meter::settle(agent.info.billing, None, report.cost, None);
            match (halt, report.trouble) {
                (Some(halt), _) => {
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
                    let error = agent.error_for(&trouble);
                    self.write_off(&text::headline(&error.to_string(), 400), cost, false)?;
                    return Err(error);
                }
                (None, None) => {
                    let overdue = report.is_overdue;
                    let mut reply = Reply {
                        usage: report.usage,
                        cut_off: overdue,
                        ..Reply::saying(report.answer)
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
                        report.was_denied && self.state().files.len() == mark,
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
    ) -> Result<(Option<Halt>, AgentReport)> {
        let spec = &self.state().spec;
        let permission = match spec.autonomous {
            _ if purpose != Purpose::Act || self.state().read_only() => Permission::ReadOnly,
            true => Permission::Bypass,
            false => Permission::Edit,
        };
        let order = StepOrder {
            prompt,
            permission,
            workdir: &spec.workdir,
            timeout: Duration::from_millis(spec.step_timeout_ms),
        };
        let mut invocation = AgentInvocation::start(agent, order, &self.launcher)?;
        let handle = self.handle();
        handle.announce(&format!("{} is working", agent.name()), None);
        loop {
            let next = self.control.guard(self.journal.state(), invocation.next());
            let progress = match next.await {
                Ok(Some(progress)) => progress,
                Ok(None) => return Ok((None, invocation.finish())),
                Err(halt) => return Ok((Some(halt), invocation.finish())),
            };
            if purpose == Purpose::Act {
                for inner in progress.activity {
                    self.record(Event::Inner(inner))?;
                }
            }
            handle.live().until = progress.retries_in.map(|wait| Instant::now() + wait);
        }
    }
}
