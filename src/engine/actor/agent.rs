//! An agent CLI, which takes a whole step by itself between two of our checkpoints.
//!
//! Each step is a fresh invocation, because a CLI's own memory could not be rewound with the files.

use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::patience::{Delay, Patience};
use super::{Actor, Loss, NO_WORDS, Request, Sequel, TurnContext, TurnEnd, meter};
use crate::agent_cli::{Agent, AgentInvocation, AgentReport, Permission, StepOrder, Trouble};
use crate::domain::{Author, Event, ModelInfo, Purpose, Reply, Result, Speaker, Usd, text, units};
use crate::engine::control::{Halt, Waited};
use crate::engine::next::successor;
use crate::engine::words;
use crate::state::RunState;

/// For a rate limit without a time at which it lifts, the waits double from the first to the
/// longest. Twelve of them add up to over two hours, which a plan's limit often takes.
const MAX_WAITS: u32 = 12;
const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_mins(30);
/// The timeline shows a failure on a line or two. The ending has all of it.
const FAILURE_CHARS: usize = 400;

/// Stands in for the last words of an agent that failed in the middle of its work.
const BROKEN_OFF: &str = "(broke off before it had finished)";

pub struct AgentActor(pub Agent);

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
        &self.0.info
    }

    async fn take_turn(&mut self, request: &Request, context: &mut TurnContext) -> Result<TurnEnd> {
        let mut patience = Patience::of(context.recorder.state());
        let mut limit_waits = 0;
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
            let error = self.0.error_for(&trouble);
            let headline = text::headline(error.message(), FAILURE_CHARS);
            if trouble.may_pass() && attempt.changed_files && request.purpose == Purpose::Act {
                self.record_broken_off(attempt, &headline, context)?;
                return Ok(TurnEnd::Replied);
            }

            let delay = match trouble {
                Trouble::Passing(_) => patience.delay(None),
                Trouble::RateLimited { lifts_in } => {
                    limit_waits += 1;
                    let state = context.recorder.state();
                    delay_for_a_limit(lifts_in, limit_waits, request.purpose, state, &mut patience)
                }
                Trouble::LoggedOut | Trouble::Other(_) => None,
            };
            let Some(delay) = delay else {
                context.write_off(&headline, Loss::Known(attempt.cost), Sequel::GiveUp)?;
                return if trouble.may_pass() {
                    Ok(TurnEnd::OutOfReach(error))
                } else {
                    Err(error)
                };
            };
            // A request that was turned away cost nothing, unless the agent says that it did.
            let loss = Loss::Known(attempt.cost.or(Some(Usd::ZERO)));
            context.write_off(&headline, loss, Sequel::Retry)?;
            if context.wait(&delay).await == Waited::CutShort {
                return Ok(TurnEnd::Interrupted);
            }
        }
    }
}

impl AgentActor {
    async fn attempt(&self, request: &Request, context: &mut TurnContext<'_>) -> Result<Attempt> {
        let billing = self.0.info.billing;
        context.checkpoints.take(context.recorder, Author::Person)?;
        let started = Instant::now();
        let conversation = request.conversation(context.recorder);
        let prompt = words::briefing(&request.system, conversation);

        let purpose = request.purpose;
        let body = context.recorder.splice(purpose, &prompt.clone().into());
        context.open_step(purpose)?;
        context.recorder.record(Event::Requested {
            purpose,
            model: self.0.info.spec.clone(),
            // Nothing can be set aside for an agent, so this is known only where it is nothing.
            reserved: meter::cost(billing, None, None, None),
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
        let mut invocation = AgentInvocation::start(&self.0, order, context.launcher)?;
        let halt = self.follow(&mut invocation, purpose, context).await?;
        let report = invocation.finish();
        context.checkpoints.take(context.recorder, Author::Model)?;

        Ok(Attempt {
            cost: meter::cost(billing, None, report.cost, None),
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
        let working = format!("{} is working", self.0.name());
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

        let name = self.0.name();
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

/// `number` counts this turn's waits for a limit, from 1.
fn delay_for_a_limit(
    lifts_in: Option<Duration>,
    number: u32,
    purpose: Purpose,
    state: &RunState,
    patience: &mut Patience,
) -> Option<Delay> {
    let another_can_go_on = purpose == Purpose::Act && successor(state).is_some();
    if another_can_go_on || number > MAX_WAITS {
        return None;
    }
    let backoff = LONGEST_WAIT.min(FIRST_WAIT * 2u32.pow(number - 1));
    match lifts_in {
        Some(time) => Some(Delay {
            // The provider's clock may be a little behind ours.
            time: time + FIRST_WAIT.min(Duration::from_secs(number.into())),
            why: "the plan's limit is reached".to_owned(),
        }),
        None if state.spec.retry_for_ms.is_some() => patience.delay(None),
        None => Some(Delay {
            time: backoff,
            why: format!("rate limited, retry {number} of {MAX_WAITS}"),
        }),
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
