//! Reads a reply on its way to the client.
//!
//! The run hears of a reply before the client has its end, and so before the request that follows
//! from it.

use std::io;

use axum::http::header::CONTENT_TYPE;
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};

use crate::engine::watching::{CallOutcome, INTERRUPTED, Receipt};
use crate::model::overheard::{ReplyReader, UsageFilter, Wire};

pub struct Tap {
    response: reqwest::Response,
    receipt: Receipt,
    /// `None` once the receipt has been handed in.
    reader: Option<ReplyReader>,
    filter: Option<UsageFilter>,
    received_bytes: usize,
}

impl Tap {
    pub fn on(
        response: reqwest::Response,
        wire: Wire,
        receipt: Receipt,
        hides_usage: bool,
    ) -> Self {
        let kind = response.headers().get(CONTENT_TYPE);
        let reader = if kind.is_some_and(|it| it.as_bytes().starts_with(b"application/json")) {
            ReplyReader::of_a_document(wire)
        } else {
            ReplyReader::of_a_stream(wire)
        };
        Self {
            response,
            receipt,
            reader: Some(reader),
            filter: hides_usage.then(UsageFilter::default),
            received_bytes: 0,
        }
    }

    pub fn into_chunks(self) -> BoxStream<'static, io::Result<Bytes>> {
        stream::try_unfold(self, Self::next).boxed()
    }

    async fn next(mut self) -> io::Result<Option<(Bytes, Self)>> {
        let received = self.response.chunk().await;
        let Ok(Some(chunk)) = received else {
            self.hand_in();
            received.map_err(io::Error::other)?;
            let rest = self.filter.take().map(UsageFilter::finish);
            return Ok(rest.map(|rest| (rest.into(), self)));
        };
        self.received_bytes += chunk.len();
        if let Some(reader) = &mut self.reader {
            reader.push(&chunk);
            if reader.has_ended() {
                self.hand_in();
            }
        }
        let passed = match &mut self.filter {
            Some(filter) => filter.push(&chunk).into(),
            None => chunk,
        };
        Ok(Some((passed, self)))
    }

    fn hand_in(&mut self) {
        if let Some(outcome) = self.take_outcome() {
            self.receipt.hand_in(outcome);
        }
    }

    fn take_outcome(&mut self) -> Option<CallOutcome> {
        let reader = self.reader.take()?;
        Some(CallOutcome {
            partial: reader.words_so_far(),
            reply: reader.finish(),
            received_bytes: self.received_bytes,
        })
    }
}

/// The client has hung up, perhaps just before the end of a reply that is as good as whole.
impl Drop for Tap {
    fn drop(&mut self) {
        if let Some(mut outcome) = self.take_outcome() {
            if let Err(failure) = &mut outcome.reply {
                failure.message = INTERRUPTED.to_owned();
            }
            self.receipt.hand_in(outcome);
        }
    }
}
