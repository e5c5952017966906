//! A model, whose turn is one request. Every request and every retry passes through the meter.

use std::time::Instant;

use async_trait::async_trait;
use bytes::Bytes;

use super::meter::{Meter, RequestSize};
use super::patience::{Delay, Patience};
use super::{Actor, Request, Sequel, TurnContext, TurnEnd, blocks, masking};
use crate::domain::{Event, ModelInfo, Purpose, Reply, Result, Speaker, Style, units};
use crate::engine::budget::{Grant, Reservation};
use crate::engine::control::{Halt, Handle, Waited};
use crate::engine::quote::{self, Loss, Quote};
use crate::engine::recorder::Recorder;
use crate::model::{FailureKind, Model, Prompt, Remedy, RequestFailure};
use crate::state::RunState;

/// How often in one turn a model is told that the server could not parse its call.
const MAX_CORRECTIONS: u32 = 4;
/// Masking begins when a request fills this share of the room, and takes it down to the other.
/// The gap is wide because each masking costs the provider's cached prefix.
const CROWDED: f64 = 0.9;
const ROOMY: f64 = 0.45;

pub struct ModelActor {
    model: Model,
    meter: Meter,
}

/// What came of sending a request.
enum Sent {
    Replied(Reply),
    Failed(RequestFailure),
    Halted(Halt),
}

#[async_trait(?Send)]
impl Actor for ModelActor {
    fn info(&self) -> &ModelInfo {
        &self.model.info
    }

    async fn take_turn(&mut self, request: &Request, context: &mut TurnContext) -> Result<TurnEnd> {
        let mut patience = Patience::of(context.recorder.state(), request.purpose);
        let mut corrections = 0;
        loop {
            let size = self.fit_into_window(request, context.recorder)?;
            let reservation = match self.reserve(size, context)? {
                Grant::Given(reservation) => reservation,
                Grant::Refused => return Ok(TurnEnd::OverBudget),
                Grant::NotYet => match context.wait(&Delay::for_money()).await? {
                    Waited::ToTheEnd => continue,
                    Waited::CutShort => return Ok(TurnEnd::Interrupted),
                },
            };
            let reserved = reservation.worst_case;
            let body = self.record_request(request.purpose, size, &reservation, context)?;

            let started = Instant::now();
            let failure = match self.send(request, body, context).await {
                Sent::Replied(mut reply) => {
                    self.meter.learn(size, &reply);
                    if self.info().style == Style::Blocks && request.purpose == Purpose::Act {
                        blocks::add_calls(&mut reply, context);
                    }
                    context.recorder.record(Event::Replied {
                        purpose: request.purpose,
                        cost: quote::cost(self.info().billing, reply.usage, reply.billed, reserved),
                        reply,
                        ms: units::millis(started.elapsed()),
                    })?;
                    return Ok(TurnEnd::Replied);
                }
                // The provider may go on to the end of a reply that nobody listens to.
                Sent::Halted(halt) => {
                    context.write_off(&halt.to_string(), Loss::AtMost(reserved), Sequel::GiveUp)?;
                    return Ok(TurnEnd::Interrupted);
                }
                Sent::Failed(failure) => failure,
            };

            let loss = self.quote(size).loss(*failure.charge, reserved);
            if matches!(loss, Loss::AtMost(Some(cost)) if !cost.is_zero()) {
                patience.count_a_paid_failure();
            }
            let remedy = match failure.remedy {
                // A judge makes no calls, so it has nothing to put right.
                Remedy::TellModel if request.purpose == Purpose::Judge => Remedy::Retry(None),
                remedy => remedy,
            };
            match remedy {
                Remedy::Retry(asked_for) if let Some(delay) = patience.delay(asked_for) => {
                    context.write_off(&failure.message, loss, Sequel::Retry)?;
                    if context.wait(&delay).await? == Waited::CutShort {
                        return Ok(TurnEnd::Interrupted);
                    }
                }
                Remedy::SendAnew => context.write_off(&failure.message, loss, Sequel::Retry)?,
                Remedy::Shorten(_) => {
                    if !self.shorten(request, size, &failure, loss, context)? {
                        let fix = "nothing more can be masked; use a model with a larger window, \
                                   or shorten the goal";
                        return Ok(TurnEnd::OutOfReach(failure.into_error().help(fix)));
                    }
                }
                Remedy::TellModel => {
                    correct(request, corrections, failure, loss, context)?;
                    corrections += 1;
                }
                Remedy::Retry(_) | Remedy::AddCredit => {
                    context.write_off(&failure.message, loss, Sequel::GiveUp)?;
                    return Ok(TurnEnd::OutOfReach(failure.into_error()));
                }
                Remedy::GiveUp => {
                    context.write_off(&failure.message, loss, Sequel::GiveUp)?;
                    // A refusal of the first request is likelier to be a slip in the settings.
                    let has_broken_down = context.recorder.state().has_had_a_reply
                        && matches!(failure.kind, FailureKind::Refused(_));
                    if has_broken_down {
                        return Ok(TurnEnd::OutOfReach(failure.into_error()));
                    }
                    return Err(failure.into_error());
                }
            }
        }
    }
}

impl ModelActor {
    pub fn new(model: Model) -> Self {
        Self {
            model,
            meter: Meter::default(),
        }
    }

    /// Encodes the request, after masking if it has come near the window.
    fn fit_into_window(
        &mut self,
        request: &Request,
        recorder: &mut Recorder,
    ) -> Result<RequestSize> {
        let size = self.encode(request, recorder);
        let window = self.info().window.unwrap_or(u64::MAX);
        let room = self
            .meter
            .likely_bytes(window.saturating_sub(self.model.max_output));
        if !request.continues_the_run() || size.bytes as f64 <= room * CROWDED {
            return Ok(size);
        }
        let target = (room * ROOMY) as usize;
        let Some(masking) = masking::make_room(recorder.conversation(), size.bytes, target) else {
            return Ok(size);
        };
        recorder.record(masking)?;
        Ok(self.encode(request, recorder))
    }

    fn encode(&mut self, request: &Request, recorder: &Recorder) -> RequestSize {
        let epoch = recorder.conversation().epoch;
        RequestSize {
            bytes: self.model.prepare(&prompt(request, recorder)),
            epoch: request.continues_the_run().then_some(epoch),
        }
    }

    fn quote(&self, size: RequestSize) -> Quote {
        Quote {
            billing: self.info().billing,
            most_input_tokens: self.meter.most_tokens(size),
        }
    }

    fn reserve(&self, size: RequestSize, context: &TurnContext) -> Result<Grant> {
        let quote = self.quote(size);
        let cap = self.model.max_output;
        let is_the_person_s = context.recorder.state().spec.tuning.max_output.is_some();
        let may_be_modest = !is_the_person_s && !self.meter.writes_at_length();
        let fit = |left| match quote.modest_cap(left) {
            Some(modest) if may_be_modest => quote.fit(cap.min(modest), left),
            _ => quote.fit(cap, left),
        };
        context.account.reserve(context.recorder.state(), fit)
    }

    /// Returns the body to send, exactly as it was recorded.
    fn record_request(
        &mut self,
        purpose: Purpose,
        size: RequestSize,
        reservation: &Reservation,
        context: &mut TurnContext,
    ) -> Result<Bytes> {
        let body = self.model.body(reservation.max_output);
        let splice = context.recorder.splice(purpose, &body);
        context.open_step(purpose)?;
        context.recorder.record(Event::Requested {
            purpose,
            model: self.info().spec.clone(),
            reserved: reservation.worst_case,
            tokens: self.meter.likely_tokens(size.bytes),
            body: splice,
        })?;
        Ok(body)
    }

    async fn send(
        &mut self,
        request: &Request,
        body: Bytes,
        context: &mut TurnContext<'_>,
    ) -> Sent {
        let state = context.recorder.state();
        let handle = context.control.handle().clone();
        handle.announce(self.what_it_waits_for(request.purpose, state));

        let script_line = state.script_at.get(&self.info().spec).copied();
        let prompt = prompt(request, context.recorder);
        let watch = show_as_it_comes(handle, request.purpose);
        let sending = self
            .model
            .send(body, &prompt, script_line.unwrap_or(0), watch);
        match context.control.guard(state, sending).await {
            Ok(Ok(reply)) => Sent::Replied(reply),
            Ok(Err(failure)) => Sent::Failed(failure),
            Err(halt) => Sent::Halted(halt),
        }
    }

    /// A local model can be silent for minutes, and the person should know why.
    fn what_it_waits_for(&self, purpose: Purpose, state: &RunState) -> &'static str {
        if purpose == Purpose::Judge {
            "asking the judge"
        } else if !self.model.is_local() {
            "waiting for the model"
        } else if state.totals.usage.input_tokens == 0 {
            "loading the model and reading the prompt"
        } else {
            "reading the prompt"
        }
    }

    /// Fits the request to a window that the server has stated, or else masks. Says whether
    /// either could be done.
    fn shorten(
        &mut self,
        request: &Request,
        size: RequestSize,
        failure: &RequestFailure,
        loss: Loss,
        context: &mut TurnContext,
    ) -> Result<bool> {
        if let Remedy::Shorten(Some(window)) = failure.remedy
            && self.model.learn_window(window)
        {
            context.write_off(&failure.message, loss, Sequel::Retry)?;
            if request.continues_the_run() {
                context.recorder.record(Event::ModelChosen {
                    model: self.info().clone(),
                    fresh: false,
                })?;
            }
            return Ok(true);
        }
        if request.continues_the_run()
            && let Some(masking) =
                masking::after_refusal(context.recorder.conversation(), size.bytes)
        {
            context.write_off(&failure.message, loss, Sequel::Retry)?;
            context.recorder.record(masking)?;
            return Ok(true);
        }
        context.write_off(&failure.message, loss, Sequel::GiveUp)?;
        Ok(false)
    }
}

fn prompt<'a>(request: &'a Request, recorder: &'a Recorder) -> Prompt<'a> {
    Prompt {
        system: &request.system,
        tools: &request.tools,
        conversation: request.conversation(recorder),
        format: request.format.as_ref(),
        continues: request.continues_the_run(),
    }
}

/// The closure is given the reply so far, again and again, and shows what is new in it.
fn show_as_it_comes(handle: Handle, purpose: Purpose) -> impl FnMut(&Reply) {
    let mut thinking_shown = 0;
    let mut text_shown = 0;
    move |reply| {
        if thinking_shown + text_shown == 0 && purpose != Purpose::Judge {
            handle.live().doing = "thinking".into();
        }
        handle.append(reply.thinking.get(thinking_shown..).unwrap_or_default());
        handle.append(reply.text.get(text_shown..).unwrap_or_default());
        thinking_shown = reply.thinking.len();
        text_shown = reply.text.len();
    }
}

/// Tells the model what the server found wrong with its call, or gives up.
fn correct(
    request: &Request,
    corrections_so_far: u32,
    failure: RequestFailure,
    loss: Loss,
    context: &mut TurnContext,
) -> Result<()> {
    if request.continues_the_run() && corrections_so_far < MAX_CORRECTIONS {
        context.write_off(&failure.message, loss, Sequel::Retry)?;
        let text = format!(
            "Your last tool call could not be parsed, so nothing was run. The server said:\n{}\n\
             Make the call again, in exactly the format that you were given.",
            failure.complaint
        );
        let source = Speaker::Engine;
        return context.recorder.record(Event::Told { source, text });
    }
    context.write_off(&failure.message, loss, Sequel::GiveUp)?;
    let fix = "the server cannot parse this model's calls; resume with another --model";
    Err(failure.into_error().help(fix))
}
