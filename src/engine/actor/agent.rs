//! An agent CLI, which takes a whole step by itself between two of our checkpoints.
//!
//! Each step is a fresh invocation, because a CLI's own memory could not be rewound with the files.

use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::outage::Outage;
use super::patience::Patience;
use super::{Actor, NO_WORDS, Request, Sequel, TurnContext, TurnEnd};
use crate::agent_cli::{Agent, AgentInvocation, AgentReport, Permission, StepOrder};
use crate::domain::{Author, Event, ModelInfo, Purpose, Reply, Result, Speaker, Usd, text, units};
use crate::engine::control::{Halt, Waited};
use crate::engine::quote::{self, Loss};
use crate::engine::words;
use crate::state::RunState;

/// The timeline shows a failure on a line or two. The ending has all of it.
const FAILURE_CHARS: usize = 400;

/// Stands in for the last words of an agent that failed in the middle of its work.
const BROKEN_OFF: &str = "(broke off before it had finished)";

pub struct AgentActor {
    agent: Agent,
    /// Its latest step broke off, and the next has to wait as a retry would.
    outage: Option<Outage>,
}

/// One invocation that is over.
struct Attempt {
    report: AgentReport,
    halt: Option<Halt>,
    cost: Option<Usd>,
    took: Duration,
    changed_files: bool,
}

#[async_trait(?Send)]
impl Actor for AgentActor {
    fn info(&self) -> &ModelInfo {
        &self.agent.info
    }

    async fn take_turn(&mut self, request: &Request, context: &mut TurnContext) -> Result<TurnEnd> {
        let mut outage = self.outage.take();
        if let Some(outage) = &mut outage {
            let Some(delay) = outage.delay(context.recorder.state()) else {
                return Ok(TurnEnd::OutOfReach(self.agent.error_for(&outage.latest)));
            };
            if context.wait(&delay).await? == Waited::CutShort {
                return Ok(TurnEnd::Interrupted);
            }
        }
        loop {
            let mut attempt = self.attempt(request, context).await?;
            if let Some(halt) = attempt.halt {
                context.write_off(&halt.to_string(), Loss::Known(attempt.cost), Sequel::GiveUp)?;
                return Ok(TurnEnd::Interrupted);
            }
            let Some(trouble) = attempt.report.trouble.take() else {
                self.record_reply(attempt, request.purpose, context)?;
                return Ok(TurnEnd::Replied);
            };
            let error = self.agent.error_for(&trouble);
            let headline = text::headline(error.message(), FAILURE_CHARS);
            let may_pass = trouble.may_pass();
            let patience = Patience::of(context.recorder.state(), request.purpose);
            let mut ongoing = Outage::after(outage.take(), trouble, attempt.took, patience);
            if may_pass && attempt.changed_files && request.purpose == Purpose::Act {
                self.outage = Some(ongoing);
                self.record_broken_off(attempt, &headline, context)?;
                return Ok(TurnEnd::Replied);
            }

            let Some(delay) = ongoing.delay(context.recorder.state()) else {
                context.write_off(&headline, Loss::Known(attempt.cost), Sequel::GiveUp)?;
                return if may_pass {
                    Ok(TurnEnd::OutOfReach(error))
                } else {
                    Err(error)
                };
            };
            // A request that was turned away cost nothing, unless the agent says that it did.
            let loss = Loss::Known(attempt.cost.or(Some(Usd::ZERO)));
            context.write_off(&headline, loss, Sequel::Retry)?;
            if context.wait(&delay).await? == Waited::CutShort {
                return Ok(TurnEnd::Interrupted);
            }
            outage = Some(ongoing);
        }
    }
}

impl AgentActor {
    pub fn new(agent: Agent) -> Self {
        Self {
            agent,
            outage: None,
        }
    }

    async fn attempt(&self, request: &Request, context: &mut TurnContext<'_>) -> Result<Attempt> {
        let billing = self.agent.info.billing;
        context.checkpoints.take(context.recorder, Author::Person)?;
        let started = Instant::now();
        let conversation = request.conversation(context.recorder);
        let prompt = words::briefing(&request.system, conversation);

        let purpose = request.purpose;
        let body = context.recorder.splice(purpose, &prompt.clone().into());
        context.open_step(purpose)?;
        context.recorder.record(Event::Requested {
            purpose,
            model: self.agent.info.spec.clone(),
            // Nothing can be set aside for an agent, so this is known only where it is nothing.
            reserved: quote::cost(billing, None, None, None),
            tokens: 0,
            body,
        })?;

        let state = context.recorder.state();
        let mark = state.files.len();
        let order = StepOrder {
            prompt,
            permission: permission(purpose, state),
            workdir: &state.spec.workdir,
            effort: state.spec.tuning.effort,
            timeout: Duration::from_millis(state.spec.step_timeout_ms),
        };
        let mut invocation = AgentInvocation::start(&self.agent, order, context.launcher)?;
        let halt = self.follow(&mut invocation, purpose, context).await?;
        let report = invocation.finish();
        context.checkpoints.take(context.recorder, Author::Model)?;

        Ok(Attempt {
            cost: quote::cost(billing, None, report.cost, None),
            report,
            halt,
            took: started.elapsed(),
            changed_files: context.recorder.state().files.len() > mark,
        })
    }

    /// Records what the agent does, until it is over or is halted.
    async fn follow(
        &self,
        invocation: &mut AgentInvocation,
        purpose: Purpose,
        context: &mut TurnContext<'_>,
    ) -> Result<Option<Halt>> {
        let working = format!("{} is working", self.agent.name());
        context.control.handle().announce(&working);
        loop {
            let state = context.recorder.state();
            let progress = match context.control.guard(state, invocation.next()).await {
                Ok(Some(progress)) => progress,
                Ok(None) => return Ok(None),
                Err(halt) => return Ok(Some(halt)),
            };
            // What a judge does on its way to a verdict is no part of the step.
            if purpose == Purpose::Act {
                for inner in progress.activity {
                    context.recorder.record(Event::Inner(inner))?;
                }
            }
            context.control.handle().count_down(progress.retries_in);
        }
    }

    /// Makes a step of the work that an agent did before it failed, so that the gate sees it.
    fn record_broken_off(
        &self,
        attempt: Attempt,
        why: &str,
        context: &mut TurnContext,
    ) -> Result<()> {
        let recorder = &mut *context.recorder;
        let state = recorder.state();
        let mut reply = Reply::saying(BROKEN_OFF);
        reply.usage = attempt.report.usage;
        // Only a gate that was red can tell that the work is finished, without the agent's word.
        reply.cut_off = !state.spec.has_checks() || state.gate.last_passed();
        recorder.record(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: attempt.cost,
            ms: units::millis(attempt.took),
        })?;
        recorder.remark(format!("{why}; the gate checks what it had done"))
    }

    fn record_reply(
        &self,
        attempt: Attempt,
        purpose: Purpose,
        context: &mut TurnContext,
    ) -> Result<()> {
        let recorder = &mut *context.recorder;
        let report = attempt.report;
        let may_edit = permission(purpose, recorder.state()) != Permission::ReadOnly;
        let mut reply = Reply::saying(report.answer);
        reply.usage = report.usage;
        reply.cut_off = report.is_overdue;
        // Where the files are the work, an agent that exits in silence has still stopped.
        if may_edit && !report.is_overdue && reply.text.trim().is_empty() {
            reply.text = NO_WORDS.to_owned();
        }
        recorder.record(Event::Replied {
            purpose,
            reply,
            cost: attempt.cost,
            ms: units::millis(attempt.took),
        })?;

        let name = self.agent.name();
        if report.is_overdue {
            let limit = units::duration(recorder.state().spec.step_timeout_ms);
            recorder.remark(format!(
                "{name} was ended at the step's deadline of {limit}; --step-timeout allows more"
            ))?;
            recorder.tell(Speaker::Engine, words::overdue(&limit))?;
        }
        if report.was_denied && !attempt.changed_files && !recorder.state().read_only() {
            recorder.remark(format!(
                "{name} was denied what it tried and changed nothing, whatever it reports; \
                 --autonomous lifts its rules"
            ))?;
        }
        Ok(())
    }
}

fn permission(purpose: Purpose, state: &RunState) -> Permission {
    if purpose != Purpose::Act || state.read_only() {
        Permission::ReadOnly
    } else if state.spec.autonomous {
        Permission::Bypass
    } else {
        Permission::Edit
    }
}
