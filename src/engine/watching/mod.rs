//! Follows an agent that makes its own model calls, which a proxy reports.
//!
//! `next` cannot say what such an agent does next. So between the start of a watched run and its
//! end, this loop takes the driver's place. Each request waits here for leave, which is how it is
//! paused and held to the budget. The reply does not wait: it is recorded after it has passed.
//!
//! - `line.rs` has what the proxy and the run say to each other,
//! - `conversations.rs` tells the agent's own work from its side calls and sub-agents,
//! - `purse.rs` sets money aside for the calls that are under way,
//! - `steps.rs` writes calls, which may overlap, as one step after another.

mod conversations;
mod line;
mod purse;
mod steps;

use std::collections::{HashMap, VecDeque};

use tokio::sync::oneshot;

pub use self::conversations::SideCalls;
pub use self::line::{
    Arrival, INTERRUPTED, Leave, Line, Outcome, Pass, Receipt, Reports, UnreadRequest,
};

use self::conversations::{Conversations, Role, Seat};
use self::line::Report;
use self::purse::{Commitments, Decision, Purse, Refusal, Terms};
use self::steps::{FinishedCall, SentCall, Steps};
use super::control::Pace;
use super::driver::raise_alerts;
use super::next::Action;
use super::workbench::Workbench;
use super::{Driver, steering};
use crate::domain::{Activity, Author, Directive, Event, PauseCause, Reason, Result, Usd};
use crate::model::{self, overheard::OverheardRequest};

const REFUSALS_REMEMBERED: usize = 8;

/// What the run needs to know of the agent that it watches.
pub struct Watched<'a> {
    pub reports: Reports,
    pub side_calls: SideCalls,
    pub models: &'a model::Settings,
    /// Asks the agent to end.
    pub terminate: &'a dyn Fn(),
    /// For the ending, in case none does.
    pub why_no_call_came: String,
}

impl Driver {
    /// Records the agent's calls until it has ended, and then begins to wind the run down.
    pub async fn watch(&mut self, mut watched: Watched<'_>) -> Result<()> {
        let mut follower = Follower {
            bench: &mut self.bench,
            line: watched.reports.line.clone(),
            conversations: Conversations::new(watched.side_calls),
            purse: Purse::new(watched.models),
            steps: Steps::default(),
            held: VecDeque::new(),
            under_way: HashMap::new(),
            calls_sent: 0,
            has_had_a_request: false,
            breakpoint: None,
            refusal: None,
            refusals_remarked_on: VecDeque::new(),
        };
        loop {
            tokio::select! {
                report = watched.reports.next() => match report {
                    Report::Arrived(arrival, leave) => follower.arrived(*arrival, leave)?,
                    Report::Finished(number, outcome) => follower.finished(number, *outcome)?,
                    Report::AgentEnded(failure) => {
                        return follower.agent_ended(failure, &watched.why_no_call_came);
                    }
                },
                directive = follower.bench.control.receive() => {
                    if directive == Directive::Cancel {
                        (watched.terminate)();
                    }
                    follower.obey(directive).await?;
                }
            }
            follower.let_requests_go()?;
            raise_alerts(follower.bench)?;
        }
    }
}

struct Follower<'a> {
    bench: &'a mut Workbench,
    line: Line,
    conversations: Conversations,
    purse: Purse<'a>,
    steps: Steps,
    /// The requests that wait for leave, which they get in this order.
    held: VecDeque<HeldRequest>,
    /// By their numbers.
    under_way: HashMap<u64, SentCall>,
    calls_sent: u64,
    has_had_a_request: bool,
    /// One that has held since the last request went out.
    breakpoint: Option<String>,
    /// Why the agent's latest request was turned away, if it was.
    refusal: Option<Refusal>,
    refusals_remarked_on: VecDeque<String>,
}

struct HeldRequest {
    request: Result<SeatedRequest, UnreadRequest>,
    leave: oneshot::Sender<Leave>,
}

struct SeatedRequest {
    request: OverheardRequest,
    upstream: String,
    seat: Seat,
}

/// What the proxy reports.
impl Follower<'_> {
    fn arrived(&mut self, arrival: Arrival, leave: oneshot::Sender<Leave>) -> Result<()> {
        self.has_had_a_request = true;
        self.bench.recorder.keep_secret(arrival.keys);
        let request = match arrival.request {
            Ok(request) => Ok(self.take_in(request, arrival.upstream)?),
            Err(unread) => {
                self.bench.checkpoint_if_touched(Author::Model)?;
                Err(unread)
            }
        };
        self.held.push_back(HeldRequest { request, leave });
        Ok(())
    }

    /// Records what a request shows of all that has happened since the last.
    fn take_in(&mut self, request: OverheardRequest, upstream: String) -> Result<SeatedRequest> {
        let seat = self
            .conversations
            .seat(&request, self.steps.awaits_a_sub_agent());
        let mut news = request.news();
        news.words = self.conversations.new_words(seat, news.words);
        self.steps.take_in(self.bench, seat, news)?;
        self.note_breakpoints();
        if seat.role != Role::SideCall {
            self.steps.close(self.bench)?;
        }
        Ok(SeatedRequest {
            request,
            upstream,
            seat,
        })
    }

    fn finished(&mut self, number: u64, outcome: Outcome) -> Result<()> {
        let Some(sent) = self.under_way.remove(&number) else {
            return Ok(());
        };
        let finished = FinishedCall::new(sent, outcome);
        if let Ok(reply) = &finished.reply {
            self.purse.learn(&finished.sent, reply);
            self.conversations.answered(finished.sent.seat);
        }
        self.steps.add(self.bench, finished)?;
        self.note_breakpoints();
        Ok(())
    }

    fn agent_ended(mut self, failure: Option<String>, why_no_call_came: &str) -> Result<()> {
        // Another program may well do something with the answer that it was given.
        let waited_for_the_person =
            self.steps.is_idle() && self.conversations.edits_only_by_tools();
        let by = if waited_for_the_person {
            Author::Person
        } else {
            Author::Model
        };
        // Whatever judges the work looks at every file.
        let bench = &mut *self.bench;
        bench.checkpoints.take_as_found(&mut bench.recorder, by)?;
        self.steps.write_those_put_off(bench)?;
        if bench.state().paused.is_some() {
            bench.record(Event::Continued {})?;
        }
        if bench.control.cancelled {
            return bench.recorder.stop(Reason::Cancelled, "");
        }
        if let Some(Refusal { reason, why, .. }) = self.refusal {
            return bench.recorder.stop(reason, why);
        }
        let mut details = Vec::from_iter(failure);
        let last_error = self.steps.last_error.filter(|error| error != INTERRUPTED);
        details.extend(last_error.map(|error| format!("its last call failed: {error}")));
        if !self.has_had_a_request {
            details.push(format!("no model call came through: {why_no_call_came}"));
        }
        bench
            .recorder
            .stop(Reason::ModelFinished, details.join("; "))
    }
}

/// Giving leave.
impl Follower<'_> {
    fn let_requests_go(&mut self) -> Result<()> {
        // A client that has given up sends its request again, and both must not be paid for.
        self.held.retain(|held| !held.leave.is_closed());
        while !self.held.is_empty()
            && !self.is_paused()?
            && let Some(mut held) = self.held.pop_front()
        {
            // The request is only borrowed, since to free a long one takes time that the agent
            // would spend waiting.
            let answer = match &mut held.request {
                Err(unread) => self.answer_unread(unread)?,
                Ok(seated) => match self.decide(seated) {
                    Decision::Send(terms) => self.send(seated, *terms)?,
                    Decision::Refuse(refusal) => self.refuse(refusal, seated.seat.role)?,
                    Decision::Wait => {
                        self.held.push_front(held);
                        break;
                    }
                },
            };
            // If the client has gone this very moment, the receipt in the answer says so.
            drop(held.leave.send(answer));
            if self.bench.control.pace == Pace::Step {
                self.bench.control.pace = Pace::Pause;
            }
        }
        Ok(())
    }

    fn decide(&self, seated: &SeatedRequest) -> Decision {
        if let Some(refusal) = self.refusal_of_everything() {
            return Decision::Refuse(refusal);
        }
        let reserved = self.under_way.values().filter_map(|it| it.terms.reserved);
        let commitments = Commitments {
            unrecorded: self.steps.cost_put_off(),
            set_aside: reserved.fold(Usd::ZERO, |sum, one| sum + one),
        };
        self.purse.decide(self.bench.state(), seated, commitments)
    }

    /// A watched run begins with no limit but its budget, and a person can set the others.
    fn refusal_of_everything(&self) -> Option<Refusal> {
        let state = self.bench.state();
        let (reason, why) = if self.bench.control.cancelled {
            (Reason::Cancelled, "the run has been cancelled")
        } else if state.spec.limits.steps_are_spent(state.step()) {
            (Reason::MaxSteps, "the run has taken all of its steps")
        } else if state.spec.limits.time_is_spent(state.totals.elapsed_ms) {
            (Reason::Timeout, "the run's time is up")
        } else {
            return None;
        };
        Some(Refusal::for_good(reason, why))
    }

    fn answer_unread(&mut self, unread: &UnreadRequest) -> Result<Leave> {
        let refusal = self.refusal_of_everything();
        match refusal.or_else(|| purse::refusal_of_unread(self.bench.state(), unread)) {
            Some(refusal) => self.refuse(refusal, Role::Main),
            None => {
                self.steps.note_unread(self.bench, unread)?;
                Ok(Leave::PassUnread)
            }
        }
    }

    fn send(&mut self, seated: &mut SeatedRequest, terms: Terms) -> Result<Leave> {
        if seated.seat.role != Role::SideCall {
            self.refusal = None;
        }
        self.bench.record(Event::Forwarded {
            model: terms.model.spec.clone(),
            reserved: terms.reserved,
        })?;
        let (sent, hides_usage) = SentCall::new(seated, terms);
        self.calls_sent += 1;
        let pass = Pass {
            capped_body: sent.capped_body.clone(),
            hides_usage,
            receipt: Receipt::new(self.calls_sent, self.line.clone()),
        };
        self.under_way.insert(self.calls_sent, sent);
        Ok(Leave::Pass(pass))
    }

    fn refuse(&mut self, refusal: Refusal, role: Role) -> Result<Leave> {
        let why = refusal.why.clone();
        let leave = if refusal.lacks_a_price {
            Leave::Invalid
        } else {
            Leave::Refused
        };
        // A client may try again and again, and with several models in turn.
        if !self.refusals_remarked_on.contains(&why) {
            self.refusals_remarked_on.truncate(REFUSALS_REMEMBERED);
            self.refusals_remarked_on.push_front(why.clone());
            let remark = format!("a call was refused: {why}");
            self.bench.recorder.remark(remark)?;
        }
        // An agent goes on without a title, so that is no reason for its end.
        if role != Role::SideCall {
            self.refusal = Some(refusal);
        }
        Ok(leave(why))
    }
}

/// The person.
impl Follower<'_> {
    /// A reply cannot be held back, so what it sets off is kept for the next request.
    fn note_breakpoints(&mut self) {
        let state = self.bench.recorder.state();
        let hit = self.bench.control.hits.first_new(state, &Action::Think);
        self.breakpoint = self.breakpoint.take().or(hit);
    }

    fn is_paused(&mut self) -> Result<bool> {
        if self.bench.control.cancelled {
            return Ok(false);
        }
        self.note_breakpoints();
        let breakpoint = self.breakpoint.take();
        if breakpoint.is_some() || self.bench.control.pace == Pace::Pause {
            self.pause(breakpoint)?;
        }
        Ok(self.bench.state().paused.is_some())
    }

    fn pause(&mut self, breakpoint: Option<String>) -> Result<()> {
        let before = Activity::Think;
        steering::pause(self.bench, PauseCause { before, breakpoint })
    }

    async fn obey(&mut self, directive: Directive) -> Result<()> {
        match directive {
            // The next request may be long in coming, and the person should see that it will wait.
            Directive::Pause => self.pause(None),
            Directive::Continue => self.proceed(Pace::Run),
            Directive::Step | Directive::Phase => self.proceed(Pace::Step),
            directive if directive.needs_our_own_loop() => Ok(()),
            directive => steering::obey(self.bench, directive).await,
        }
    }

    fn proceed(&mut self, pace: Pace) -> Result<()> {
        self.bench.control.pace = pace;
        if self.bench.state().paused.is_none() {
            return Ok(());
        }
        // Only an agent that waits for us is sure to have changed nothing itself.
        if !self.held.is_empty() && self.under_way.is_empty() && !self.steps.awaits_a_tool() {
            self.bench.checkpoint_if_touched(Author::Person)?;
        }
        self.bench.record(Event::Continued {})
    }
}
