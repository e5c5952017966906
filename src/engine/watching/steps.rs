//! Writes a watched agent's calls as steps.
//!
//! Its calls can overlap, and the journal has one step at a time. So a call becomes a step only
//! when it is over. That step stays open while the agent runs its tools, and so is the one that
//! their changes and results are recorded in. A result that comes later names its step.

use std::collections::BTreeSet;

use super::UnreadRequest;
use super::awaited::Awaited;
use super::call::FinishedCall;
use super::conversations::{Role, Seat, SideCalls};
use crate::domain::{
    Author, Event, Inner, InnerKind, ModelInfo, Purpose, Result, Speaker, Usd, text, units,
};
use crate::engine::workbench::Workbench;
use crate::model::overheard::{CarriedResult, News};

/// No more side calls are kept back than this, however long a tool takes.
const MAX_PUT_OFF: usize = 16;
/// Nor are more unread routes remarked on.
const MAX_UNREAD_ROUTES: usize = 32;
/// The request has all of it.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Steps {
    /// Whose the current step is.
    current: Option<Seat>,
    pub awaited: Awaited,
    /// Side calls that ended while a tool was running. Written at once, they would be the step in
    /// which its changes are found.
    put_off: Vec<FinishedCall>,
    /// It is an agent of which we know that. Any other may do something with a bare answer.
    edits_only_by_tools: bool,
    /// Its own conversation has had an answer, or was interrupted, and has not gone on since.
    has_stopped: bool,
    /// The step after which the person last spoke. A tool from before may have been interrupted.
    prompted_at: usize,
    has_heard_the_goal: bool,
    /// Why the latest call of its own conversation has no reply.
    pub last_error: Option<String>,
    unread_routes: BTreeSet<String>,
}

impl Steps {
    pub fn new(side_calls: SideCalls) -> Self {
        Self {
            edits_only_by_tools: matches!(side_calls, SideCalls::OfferNoTools),
            ..Self::default()
        }
    }

    /// Whether the agent waits for the person, so that whatever changes now is theirs.
    pub fn is_idle(&self) -> bool {
        self.edits_only_by_tools
            && self.has_stopped
            && !self.awaited.has_any_after(self.prompted_at)
    }

    pub fn cost_put_off(&self) -> Usd {
        let costs = self.put_off.iter().filter_map(|call| call.cost.cost());
        costs.fold(Usd::ZERO, |sum, one| sum + one)
    }

    /// Records what has happened since the last request: changes, results and the person's words.
    pub fn take_in(&mut self, bench: &mut Workbench, seat: Seat, news: News) -> Result<()> {
        match (self.is_idle(), &news.words) {
            (true, Some(_)) => bench.checkpoint_if_touched(Author::Person)?,
            // It may be the title of what the person has just said.
            (true, None) if seat.role == Role::SideCall => {}
            _ => bench.checkpoint_if_touched(Author::Model)?,
        }
        if seat.role == Role::SideCall {
            return Ok(());
        }
        // A sub-agent can go on in the background.
        self.has_stopped &= seat.role != Role::Main;
        self.record_results(bench, seat, news.results)?;
        let Some(words) = news.words else {
            return Ok(());
        };
        let words = text::clip(&words, MAX_MESSAGE_BYTES);
        // What follows is no repeat of a request that has failed.
        self.current = None;
        self.prompted_at = bench.state().step();
        if std::mem::replace(&mut self.has_heard_the_goal, true) {
            bench.recorder.tell(Speaker::Person, words)
        } else {
            bench.record(Event::GoalHeard { goal: words })
        }
    }

    fn record_results(
        &mut self,
        bench: &mut Workbench,
        seat: Seat,
        results: Vec<CarriedResult>,
    ) -> Result<()> {
        let answered = self.awaited.settle(seat.conversation, results);
        for (call, CarriedResult { status, output, .. }) in answered {
            let state = bench.state();
            let is_next = state.step() == call.step
                && state.step_is_open()
                && state.turn.calls_done == call.index;
            bench.record(if is_next {
                Event::CallFinished {
                    status,
                    id: call.id,
                    output,
                    ms: units::millis(call.made_at.elapsed()),
                    whole: None,
                }
            } else {
                Event::LateResult {
                    step: call.step,
                    call: call.index,
                    status,
                    output,
                }
            })?;
        }
        Ok(())
    }

    pub fn add(&mut self, bench: &mut Workbench, call: FinishedCall) -> Result<()> {
        let is_a_tool_running = bench.state().pending_call().is_some();
        let is_a_side_call = call.sent.seat.role == Role::SideCall;
        if is_a_side_call && is_a_tool_running && self.put_off.len() < MAX_PUT_OFF {
            self.put_off.push(call);
            return Ok(());
        }
        self.write_those_put_off(bench)?;
        self.write(bench, call)
    }

    /// Ends the current step, unless it still waits for a reply.
    pub fn close(&mut self, bench: &mut Workbench) -> Result<()> {
        self.write_those_put_off(bench)?;
        if bench.state().reply().is_some() {
            end_step(bench)?;
        }
        Ok(())
    }

    pub fn write_those_put_off(&mut self, bench: &mut Workbench) -> Result<()> {
        for call in std::mem::take(&mut self.put_off) {
            self.write(bench, call)?;
        }
        Ok(())
    }

    pub fn note_unread(&mut self, bench: &mut Workbench, unread: &UnreadRequest) -> Result<()> {
        let UnreadRequest { route, why } = unread.clone();
        if self.unread_routes.len() < MAX_UNREAD_ROUTES && self.unread_routes.insert(route.clone())
        {
            bench.record(Event::PassedUnread { route, why })?;
        }
        Ok(())
    }

    fn write(&mut self, bench: &mut Workbench, call: FinishedCall) -> Result<()> {
        let sent = &call.sent;
        let seat = sent.seat;
        let main_model = bench.state().model.clone();
        self.open_step(bench, seat)?;
        choose_model(bench, &sent.terms.model)?;
        let body = bench.recorder.splice_in_chain(seat.chain, sent.body());
        bench.record(Event::Requested {
            purpose: Purpose::Act,
            model: sent.terms.model.spec.clone(),
            reserved: sent.terms.reserved,
            tokens: sent.likely_tokens(),
            body,
        })?;

        let calls = call.reply.as_ref().map_or(&[][..], |reply| &reply.calls);
        if seat.role != Role::SideCall {
            self.awaited
                .add(bench.state().step(), seat.conversation, calls);
        }
        if seat.role == Role::Main {
            self.has_stopped = calls.is_empty();
            self.last_error = call.reply.as_ref().err().cloned();
            // Up to here, a change may be that of a command which it has left running.
            if self.is_idle() {
                bench.checkpoint_if_touched(Author::Model)?;
            }
        }
        record_reply(bench, call)?;
        // The run is known by the model of its own conversation.
        if seat.role != Role::Main && bench.state().reply().is_some() {
            choose_model(bench, &main_model)?;
        }
        Ok(())
    }

    /// A request that is sent again after a failure stays in the same step.
    fn open_step(&mut self, bench: &mut Workbench, seat: Seat) -> Result<()> {
        let state = bench.state();
        let is_a_repeat = self.current.replace(seat) == Some(seat);
        if is_a_repeat && state.step_is_open() && state.reply().is_none() {
            return Ok(());
        }
        end_step(bench)?;
        bench.record(Event::StepStarted {})?;
        let kind = match seat.role {
            Role::Main => return Ok(()),
            Role::SubAgent => InnerKind::SubAgent,
            Role::SideCall => InnerKind::SideCall,
        };
        let text = String::new();
        bench.record(Event::Inner(Inner { kind, text }))
    }
}

fn record_reply(bench: &mut Workbench, call: FinishedCall) -> Result<()> {
    let cost = call.cost.cost();
    let reply = match call.reply {
        Ok(reply) => reply,
        Err(error) => {
            return bench.record(Event::RequestFailed {
                error,
                partial: call.partial,
                cost,
                cost_is_known: call.cost.is_known(),
                retry: false,
            });
        }
    };
    let cut_off_at = call.sent.lowered_cap().filter(|_| reply.cut_off);
    bench.record(Event::Replied {
        purpose: Purpose::Act,
        reply,
        cost,
        ms: call.ms,
    })?;
    if let Some(tokens) = cut_off_at {
        let remark = format!("the budget allowed this reply only {tokens} tokens");
        bench.recorder.remark(remark)?;
    }
    Ok(())
}

fn end_step(bench: &mut Workbench) -> Result<()> {
    if !bench.state().step_is_open() {
        return Ok(());
    }
    bench.record(Event::StepEnded {
        message: None,
        verdict: false,
    })
}

fn choose_model(bench: &mut Workbench, model: &ModelInfo) -> Result<()> {
    if *bench.state().model == *model {
        return Ok(());
    }
    bench.record(Event::ModelChosen {
        model: model.clone(),
        fresh: false,
    })
}
