//! Writes a watched agent's calls as steps.
//!
//! Its calls can overlap, and the journal has one step at a time. So a call becomes a step only
//! when it is over. That step stays open while the agent runs its tools, and so is the one that
//! their changes and results are recorded in. A result that comes later names its step.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use bytes::Bytes;

use super::conversations::{Role, Seat};
use super::line::Outcome;
use super::purse::Terms;
use super::{SeatedRequest, UnreadRequest};
use crate::domain::{
    Author, Event, Inner, InnerKind, ModelInfo, Purpose, Reply, Result, Speaker, Usd, text, units,
};
use crate::engine::quote::{self, Loss};
use crate::engine::workbench::Workbench;
use crate::model::overheard::{CarriedResult, News};

/// A call whose result has not come while this many later ones were made never gets one.
const MAX_AWAITED: usize = 256;
/// No more side calls are kept back than this, however long a tool takes.
const MAX_PUT_OFF: usize = 16;
/// Nor are more unread routes remarked on.
const MAX_UNREAD_ROUTES: usize = 32;
/// The request has all of it.
const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Typical of code in JSON, for the size that is shown until the provider has counted.
const BYTES_PER_TOKEN: u64 = 4;
/// Parts of the names of the tools by which agents start sub-agents.
const SUB_AGENT_TOOLS: [&str; 3] = ["agent", "task", "delegate"];

pub struct SentCall {
    pub seat: Seat,
    pub terms: Terms,
    pub body_as_it_came: Bytes,
    pub capped_body: Option<Bytes>,
    pub bytes_beyond_tokens: usize,
    sent_at: Instant,
}

pub struct FinishedCall {
    pub sent: SentCall,
    /// The error is why there is none.
    pub reply: Result<Reply, String>,
    /// The words that had arrived of a reply that broke off.
    partial: String,
    cost: Loss,
    ms: u64,
}

impl SentCall {
    /// Also says whether the request now asks for a usage that its client does not expect.
    pub(super) fn new(seated: &mut SeatedRequest, terms: Terms) -> (Self, bool) {
        let request = &mut seated.request;
        let mut sent = Self {
            seat: seated.seat,
            capped_body: None,
            body_as_it_came: request.body.clone(),
            bytes_beyond_tokens: request.bytes_beyond_tokens,
            sent_at: Instant::now(),
            terms,
        };
        if sent.terms.reserved.is_none() {
            return (sent, false);
        }
        let capped = request.capped(sent.terms.cap);
        sent.capped_body = capped.body;
        (sent, capped.has_added_usage)
    }
}

impl FinishedCall {
    pub(super) fn new(mut sent: SentCall, outcome: Outcome) -> Self {
        let quote = sent.terms.quote;
        // Without a budget nothing was promised, and the cap of 128,000 tokens that a client asks
        // for says little. A reply that gives no usage is then taken at the size that it came in.
        let at_most = || quote.worst_case(outcome.received_bytes as u64 / BYTES_PER_TOKEN);
        let reserved = sent.terms.reserved.or_else(at_most);
        sent.terms.reserved = reserved;
        let cost = match &outcome.reply {
            Ok(reply) => Loss::Known(quote::cost(
                quote.billing,
                reply.usage,
                reply.billed,
                reserved,
            )),
            Err(failure) => quote.loss(*failure.charge, reserved),
        };
        Self {
            reply: outcome.reply.map_err(|failure| failure.message),
            partial: outcome.partial,
            cost,
            ms: units::millis(sent.sent_at.elapsed()),
            sent,
        }
    }
}

#[derive(Default)]
pub struct Steps {
    /// Whose the current step is.
    current: Option<Seat>,
    /// The calls that have no result yet, the oldest first.
    awaited: VecDeque<AwaitedCall>,
    /// Side calls that ended while a tool was running. Written at once, they would be the step in
    /// which its changes are found.
    put_off: Vec<FinishedCall>,
    /// An agent with tools has answered or was interrupted, and runs none until it is asked again.
    is_idle: bool,
    has_heard_the_goal: bool,
    /// Why the latest call of its own conversation has no reply.
    pub last_error: Option<String>,
    unread_routes: BTreeSet<String>,
}

struct AwaitedCall {
    step: usize,
    /// Its place among the step's calls.
    index: usize,
    id: String,
    tool: String,
    conversation: u64,
    made_at: Instant,
}

impl Steps {
    pub fn awaits_a_sub_agent(&self) -> bool {
        self.awaited.iter().any(AwaitedCall::starts_a_sub_agent)
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub fn awaits_a_tool(&self) -> bool {
        !self.awaited.iter().all(AwaitedCall::starts_a_sub_agent)
    }

    pub fn cost_put_off(&self) -> Usd {
        let costs = self.put_off.iter().filter_map(|call| call.cost.cost());
        costs.fold(Usd::ZERO, |sum, one| sum + one)
    }

    /// Records what has happened since the last request: changes, results and the person's words.
    pub fn take_in(&mut self, bench: &mut Workbench, seat: Seat, news: News) -> Result<()> {
        match (self.is_idle, &news.words) {
            (true, Some(_)) => bench.checkpoint_if_touched(Author::Person)?,
            // It may be the title of what the person has just said.
            (true, None) if seat.role == Role::SideCall => {}
            _ => bench.checkpoint_if_touched(Author::Model)?,
        }
        if seat.role == Role::SideCall {
            return Ok(());
        }
        self.is_idle = false;
        self.record_results(bench, seat, news.results)?;
        // The conversation has gone on without the others, as when a tool is interrupted.
        self.awaited
            .retain(|call| call.conversation != seat.conversation);
        let Some(words) = news.words else {
            return Ok(());
        };
        let words = text::clip(&words, MAX_MESSAGE_BYTES);
        // What follows is no repeat of a request that has failed.
        self.current = None;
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
        let mut answered = Vec::new();
        for result in results {
            answered.extend(self.take_call_of(&result, seat).map(|call| (call, result)));
        }
        answered.sort_by_key(|(call, _)| (call.step, call.index));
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

    /// Gemini and Ollama may give a call no id, and their clients then make one up or send none.
    fn take_call_of(&mut self, result: &CarriedResult, seat: Seat) -> Option<AwaitedCall> {
        let has_its_id = |call: &AwaitedCall| !call.id.is_empty() && call.id == result.id;
        let could_be_it = |call: &AwaitedCall| {
            let is_unnamed = result.tool.is_empty() && result.id.is_empty();
            call.conversation == seat.conversation && (call.tool == result.tool || is_unnamed)
        };
        let by_id = self.awaited.iter().rposition(has_its_id);
        let index = by_id.or_else(|| self.awaited.iter().position(could_be_it))?;
        self.awaited.remove(index)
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
        let FinishedCall { sent, cost, ms, .. } = call;
        let main_model = bench.state().model.clone();
        self.open_step(bench, sent.seat)?;
        choose_model(bench, &sent.terms.model)?;
        let whole = sent.capped_body.as_ref().unwrap_or(&sent.body_as_it_came);
        let body = bench.recorder.splice_in_chain(sent.seat.chain, whole);
        bench.record(Event::Requested {
            purpose: Purpose::Act,
            model: sent.terms.model.spec.clone(),
            reserved: sent.terms.reserved,
            tokens: whole.len() as u64 / BYTES_PER_TOKEN,
            body,
        })?;
        let error_of_the_call = call.reply.as_ref().err().cloned();
        match call.reply {
            Ok(reply) => {
                self.await_results(bench.state().step(), sent.seat, &reply);
                let lowered_cap = sent.terms.cap.filter(|_| sent.capped_body.is_some());
                let cut_off_at = lowered_cap.filter(|_| reply.cut_off);
                bench.record(Event::Replied {
                    purpose: Purpose::Act,
                    reply,
                    cost: cost.cost(),
                    ms,
                })?;
                if let Some(tokens) = cut_off_at {
                    let remark = format!("the budget allowed this reply only {tokens} tokens");
                    bench.recorder.remark(remark)?;
                }
            }
            Err(error) => bench.record(Event::RequestFailed {
                error,
                partial: call.partial,
                cost: cost.cost(),
                cost_is_known: cost.is_known(),
                retry: false,
            })?,
        }
        if sent.seat.role == Role::Main {
            self.is_idle = sent.seat.offers_tools && self.awaited.is_empty();
            self.last_error = error_of_the_call;
        }
        // The run is known by the model of its own conversation.
        if sent.seat.role != Role::Main && bench.state().reply().is_some() {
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

    fn await_results(&mut self, step: usize, seat: Seat, reply: &Reply) {
        if seat.role == Role::SideCall {
            return;
        }
        for (index, call) in reply.calls.iter().enumerate() {
            self.awaited.push_back(AwaitedCall {
                step,
                index,
                id: call.id.clone(),
                tool: call.name.clone(),
                conversation: seat.conversation,
                made_at: Instant::now(),
            });
        }
        let surplus = self.awaited.len().saturating_sub(MAX_AWAITED);
        self.awaited.drain(..surplus);
    }
}

impl AwaitedCall {
    fn starts_a_sub_agent(&self) -> bool {
        let tool = self.tool.to_lowercase();
        SUB_AGENT_TOOLS.iter().any(|part| tool.contains(part))
    }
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
