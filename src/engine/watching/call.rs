//! One model call of a watched agent, from its leave until it is written as a step.

use std::time::Instant;

use bytes::Bytes;

use super::conversations::Seat;
use super::purse::Terms;
use super::{CallOutcome, SeatedRequest};
use crate::domain::{Reply, Result, units};
use crate::engine::quote::{self, Loss};

/// Typical of code in JSON, for as long as the provider has not counted.
const BYTES_PER_TOKEN: u64 = 4;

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
    pub partial: String,
    pub cost: Loss,
    pub ms: u64,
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

    /// As it went out.
    pub fn body(&self) -> &Bytes {
        self.capped_body.as_ref().unwrap_or(&self.body_as_it_came)
    }

    pub fn likely_tokens(&self) -> u64 {
        self.body().len() as u64 / BYTES_PER_TOKEN
    }

    /// The cap that it was given in place of its own.
    pub fn lowered_cap(&self) -> Option<u64> {
        self.terms.cap.filter(|_| self.capped_body.is_some())
    }
}

impl FinishedCall {
    pub(super) fn new(mut sent: SentCall, outcome: CallOutcome) -> Self {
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
