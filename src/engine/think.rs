//! Model calls. The actor's, the judge's and every retry pass through the same meter.

use std::time::{Duration, Instant};

use bytes::Bytes;
use serde_json::Value;

use super::driver::Actor;
use super::meter::{self, Meter};
use super::{Driver, context, words};
use crate::domain::{Author, Event, Purpose, Reason, Reply, Result, Speaker, ToolDef, Usd};
use crate::model::{Model, Prompt, Remedy, RequestFailure};
use crate::state::Conversation;
use crate::tools::Offering;

const MAX_RETRIES: u32 = 5;

/// One question for a model. Without a conversation of its own it continues the run's.
pub(super) struct Request {
    pub purpose: Purpose,
    pub system: String,
    pub tools: Vec<ToolDef>,
    pub aside: Option<Conversation>,
    pub format: Option<Value>,
}

impl Request {
    fn prompt<'a>(&'a self, run: &'a Conversation) -> Prompt<'a> {
        let conversation = self.aside.as_ref().unwrap_or(run);
        Prompt {
            system: &self.system,
            tools: &self.tools,
            conversation,
            format: self.format.as_ref(),
            continues: self.aside.is_none(),
        }
    }
}

#[derive(PartialEq)]
pub(super) enum Asked {
    Answered,
    Interrupted,
    OverBudget,
}

impl Driver {
    pub(super) fn offering(&self) -> Offering {
        match self.setup.attendance.is_attended() || self.state().spec.autonomous {
            _ if self.state().read_only() => Offering::ReadOnly,
            true => Offering::All,
            false => Offering::WithoutApproval,
        }
    }

    pub(super) async fn think(&mut self) -> Result<()> {
        let request = Request {
            purpose: Purpose::Act,
            system: words::system(self.state()),
            tools: self.toolbox.definitions(self.offering()),
            aside: None,
            format: None,
        };
        match self
            .consult(&self.state().model.spec.to_string(), &request)
            .await?
        {
            Asked::OverBudget => self.limit(Reason::Budget).await,
            // An earlier verdict is about to be relied on, so the files have to be what it saw.
            _ if self
                .state()
                .turn
                .reply
                .as_ref()
                .is_some_and(Reply::is_final)
                && self.state().spec.has_gate() =>
            {
                self.notice_person()
            }
            _ => Ok(()),
        }
    }

    /// Gives the model one last turn. If it cannot have one, the fallback's own text is the summary.
    pub(super) async fn fallback(&mut self) -> Result<()> {
        let (state, mut aside) = (self.state(), self.conversation().clone());
        let fallback = state
            .spec
            .program
            .as_ref()
            .and_then(|program| program.fallback.clone())
            .unwrap_or_default();
        let why = state
            .stopping
            .as_ref()
            .map_or("", |stopping| &stopping.detail);
        let text = format!(
            "The run is ending, because {why}. Make no more calls, and answer in words: {fallback}"
        );
        aside.apply(&Event::Told {
            source: Speaker::Engine,
            text,
        });
        let tools = self.toolbox.definitions(Offering::ReadOnly);
        let request = Request {
            purpose: Purpose::Fallback,
            system: words::system(state),
            tools,
            aside: Some(aside),
            format: None,
        };
        let before = state.summary.clone();
        if let Err(error) = self.consult(&state.model.spec.to_string(), &request).await {
            self.note(format!("the fallback turn failed: {error}"))?;
        }
        if self.state().summary != before
            && self
                .state()
                .stopping
                .as_ref()
                .is_some_and(|stopping| stopping.phase == crate::state::WindDown::Summarised)
        {
            return Ok(());
        }
        self.record(Event::Replied {
            purpose: Purpose::Fallback,
            reply: Reply::saying(fallback),
            cost: Some(Usd::ZERO),
            ms: 0,
        })
    }

    pub(super) async fn consult(&mut self, name: &str, request: &Request) -> Result<Asked> {
        let key = self.open_actor(name, request.purpose).await?;
        let mut actor = self.actors.remove(&key).unwrap_or(Actor::Hooked);
        let asked = match &mut actor {
            Actor::Model(pair) => self.call_model(&mut pair.0, &mut pair.1, request).await,
            Actor::Agent(agent) => self.delegate(agent, request).await,
            Actor::Hooked => self.adopt_turn(),
        };
        self.actors.insert(key, actor);
        asked
    }

    pub(super) fn begin_step(&mut self, purpose: Purpose) -> Result<()> {
        if purpose == Purpose::Act && !self.state().step_is_open() {
            self.record(Event::StepStarted {})
        } else {
            Ok(())
        }
    }

    fn adopt_turn(&mut self) -> Result<Asked> {
        let said = self
            .hooked_turn
            .take()
            .filter(|said| !said.trim().is_empty());
        self.begin_step(Purpose::Act)?;
        self.notice(Author::Model)?;
        let reply = Reply::saying(said.unwrap_or_else(|| "(stopped without a word)".into()));
        self.record(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: Some(Usd::ZERO),
            ms: 0,
        })
        .map(|()| Asked::Answered)
    }

    async fn call_model(
        &mut self,
        model: &mut Model,
        meter: &mut Meter,
        request: &Request,
    ) -> Result<Asked> {
        let (purpose, billing, mut retries) = (request.purpose, model.info.billing, 0);
        loop {
            let bytes = self.fit(model, meter, request)?;
            let (state, epoch) = (
                self.state(),
                request.aside.is_none().then_some(self.conversation().epoch),
            );
            let left = state
                .spec
                .limits
                .budget
                .map(|budget| budget - state.totals.cost);
            let Some(reservation) = meter.reserve(billing, epoch, bytes, model.max_output, left)
            else {
                return Ok(Asked::OverBudget);
            };
            let (body, reserved) = (model.body(reservation.max_output), reservation.worst_case);
            let (splice, tokens) = (
                self.journal.splice(purpose, &body),
                (bytes as f64 * meter.tokens_per_byte()) as u64,
            );
            self.begin_step(purpose)?;
            self.record(Event::Requested {
                purpose,
                model: model.info.spec.clone(),
                reserved,
                tokens,
                body: splice,
            })?;

            let started = Instant::now();
            let failure = match self.send(model, request, body).await {
                Ok(Ok(reply)) => {
                    epoch
                        .zip(reply.usage)
                        .into_iter()
                        .for_each(|(epoch, usage)| meter.learn(epoch, bytes, usage));
                    let (cost, ms) = (
                        meter::settle(billing, reply.usage, reply.billed, reserved),
                        started.elapsed().as_millis() as u64,
                    );
                    return self
                        .record(Event::Replied {
                            purpose,
                            reply,
                            cost,
                            ms,
                        })
                        .map(|()| Asked::Answered);
                }
                Ok(Err(failure)) => failure,
                Err(halt) => {
                    return self
                        .write_off(halt.words(), reserved, false)
                        .map(|()| Asked::Interrupted);
                }
            };
            let cost = match &failure.charge {
                Some(charge) => meter::settle(billing, charge.usage, charge.billed, reserved),
                None => Some(Usd::ZERO),
            };
            let shorter = (failure.remedy == Remedy::Shorten && request.aside.is_none())
                .then(|| context::shorten(self.conversation(), bytes, bytes / 2, true))
                .flatten();
            let retry = matches!(failure.remedy, Remedy::Retry(_)) && retries < MAX_RETRIES;
            self.write_off(&failure.message, cost, retry || shorter.is_some())?;
            match (shorter, failure.remedy) {
                (Some(masking), _) => self.record(masking)?,
                (None, Remedy::Retry(asked)) if retry => {
                    retries += 1;
                    let backoff = Duration::from_millis((250 << retries) + fastrand::u64(..250));
                    if !self
                        .wait(
                            &format!("retry {retries} of {MAX_RETRIES}"),
                            asked.unwrap_or(backoff),
                        )
                        .await
                    {
                        return Ok(Asked::Interrupted);
                    }
                }
                (None, Remedy::Shorten) => {
                    return Err(failure
                        .into_error()
                        .help("nothing more can be masked; raise --context, or shorten the goal"));
                }
                (None, _) => return Err(failure.into_error()),
            }
        }
    }

    /// Encodes the request, after masking if it has come near the window. Returns its size.
    fn fit(&mut self, model: &mut Model, meter: &Meter, request: &Request) -> Result<usize> {
        let bytes = model.prepare(&request.prompt(self.conversation()));
        let room = (model.info.window.unwrap_or(u64::MAX) - model.max_output) as f64
            / meter.tokens_per_byte();
        let crowded = request.aside.is_none() && bytes as f64 > room * 0.9;
        let Some(masking) = crowded
            .then(|| context::shorten(self.conversation(), bytes, (room * 0.45) as usize, false))
            .flatten()
        else {
            return Ok(bytes);
        };
        self.record(masking)?;
        Ok(model.prepare(&request.prompt(self.conversation())))
    }

    async fn send(
        &mut self,
        model: &mut Model,
        request: &Request,
        body: Bytes,
    ) -> Result<Result<Reply, RequestFailure>, super::control::Halt> {
        let (handle, state) = (self.handle(), self.journal.state());
        let waiting = match request.purpose {
            Purpose::Judge => "asking the judge",
            _ if !model.is_local() => "waiting for the model",
            _ if state.totals.usage.input_tokens == 0 => "loading the model and reading the prompt",
            _ => "reading the prompt",
        };
        handle.announce(waiting, None);
        let mut shown = (0, 0);
        let watch = |reply: &Reply| {
            if shown == (0, 0) && request.purpose != Purpose::Judge {
                handle.live().doing = "thinking".into();
            }
            handle.append(reply.thinking.get(shown.0..).unwrap_or_default());
            handle.append(reply.text.get(shown.1..).unwrap_or_default());
            shown = (reply.thinking.len(), reply.text.len());
        };
        let turn = state.script_at.get(&model.info.spec).copied().unwrap_or(0);
        self.control
            .guard(
                state,
                model.send(
                    body,
                    &request.prompt(self.journal.conversation()),
                    turn,
                    watch,
                ),
            )
            .await
    }

    pub(super) fn write_off(&mut self, error: &str, cost: Option<Usd>, retry: bool) -> Result<()> {
        let partial = self.control.handle.live().text.clone();
        self.record(Event::RequestFailed {
            error: error.to_owned(),
            partial,
            cost,
            retry,
        })
    }
}
