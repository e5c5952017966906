//! Follows an agent that makes its own model calls, which a proxy reports.
//!
//! `next` cannot say what such an agent does next. So between the start of a watched run and its
//! end, this loop takes the driver's place. Each request waits here for leave, which is how it is
//! paused and held to the budget. The reply does not wait: it is recorded after it has passed.
//!
//! - `line.rs` has what the proxy and the run say to each other,
//! - `conversations.rs` tells the agent's own work from its side calls and sub-agents,
//! - `leave.rs` lets each request go or refuses it, after `pausing.rs` and `purse.rs` have had
//!   their say,
//! - `call.rs` holds a request from then until it is over,
//! - `steps.rs` writes those calls, which may overlap, as one step after another,
//! - `awaited.rs` finds the tool call that a result belongs to.

mod awaited;
mod call;
mod conversations;
mod leave;
mod line;
mod pausing;
mod purse;
mod steps;

use std::collections::{HashMap, VecDeque};

use tokio::sync::oneshot;

pub use self::conversations::SideCalls;
pub use self::line::{
    Arrival, CallOutcome, INTERRUPTED, Leave, Line, Pass, Receipt, Reports, UnreadRequest,
};

use self::call::{FinishedCall, SentCall};
use self::conversations::{Conversations, Role, Seat};
use self::line::Report;
use self::purse::{Purse, Refusal};
use self::steps::Steps;
use super::Driver;
use super::driver::raise_alerts;
use super::workbench::Workbench;
use crate::domain::{Author, Directive, Event, Reason, Result};
use crate::model::{self, overheard::OverheardRequest};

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
            steps: Steps::new(watched.side_calls),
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
            .seat(&request, self.steps.awaited.has_a_sub_agent());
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

    fn finished(&mut self, number: u64, outcome: CallOutcome) -> Result<()> {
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
        let by = if self.steps.is_idle() {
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
