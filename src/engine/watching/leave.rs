//! Answers the requests that wait, in the order in which they came.

use super::call::SentCall;
use super::conversations::Role;
use super::purse::{self, Commitments, Decision, Refusal, Terms};
use super::{Follower, Leave, Pass, Receipt, SeatedRequest, UnreadRequest};
use crate::domain::{Event, Reason, Result, Usd};
use crate::engine::control::Pace;

const REFUSALS_REMEMBERED: usize = 8;

impl Follower<'_> {
    pub(super) fn let_requests_go(&mut self) -> Result<()> {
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
        Some(Refusal::new(reason, why))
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
