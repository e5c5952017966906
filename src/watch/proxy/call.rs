//! Takes one model call through: leave from the run, the request on, and the reply back.

use std::io::{self, Read};
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream::BoxStream;
use ruzstd::decoding::StreamingDecoder;

use super::holding::{self, Holding};
use super::relay::{Outgoing, end_to_end, response_of};
use super::tap::Tap;
use super::{MAX_REQUEST_MIB, Site};
use crate::engine::watching::{Arrival, Leave, Pass, UnreadRequest};
use crate::model::RequestFailure;
use crate::model::overheard::{OverheardRequest, Wire};

/// What the client is to be told.
pub enum Answer {
    Reply(StatusCode, HeaderMap, BoxStream<'static, io::Result<Bytes>>),
    /// With the error in words, for a client that has been sent a status already.
    Error(Response, String),
    Unread(Response),
}

/// `wire` is `None` for a request that could cost money, in no format that we read.
pub async fn answer(site: Arc<Site>, outgoing: Outgoing, wire: Option<Wire>) -> Response {
    let request = read(&outgoing, wire).map_err(|why| UnreadRequest {
        route: outgoing.route.clone(),
        why,
    });
    let holding = request
        .as_ref()
        .ok()
        .map(|it| Holding::of(it, &outgoing.headers));
    let mut keys = outgoing.keys();
    keys.push(site.routes.token().to_owned());
    let arrival = Arrival {
        request,
        upstream: outgoing.upstream.clone(),
        keys,
    };
    let line = site.line.clone();
    let leave = async move { line.ask_leave(arrival).await };
    // Whoever sends such a request understands OpenAI's errors, if any.
    let wire = wire.unwrap_or(Wire::Chat);
    let act_on = async move |leave| match leave {
        Leave::Pass(pass) => forward(&site, outgoing, wire, pass).await,
        Leave::PassUnread => Answer::Unread(outgoing.pass_on(&site.clients).await),
        Leave::Invalid(why) => our_error(wire, StatusCode::BAD_REQUEST, &why),
        Leave::Refused(why) => our_error(wire, wire.status_that_stops(), &why),
    };
    match holding {
        Some(holding) => holding::answer_in_time(holding, leave, act_on).await,
        None => act_on(leave.await).await.into_response(),
    }
}

fn read(outgoing: &Outgoing, wire: Option<Wire>) -> Result<OverheardRequest, String> {
    let wire = wire.ok_or("it asks for something other than a reply")?;
    let body = match outgoing.headers.get(CONTENT_ENCODING) {
        None => outgoing.body.clone(),
        // Codex packs its requests when it has a login.
        Some(packing) if packing == "zstd" => unpack(&outgoing.body)?,
        Some(_) => return Err("its body is packed in a way that we do not read".to_owned()),
    };
    let url = &outgoing.url;
    let target = format!("{}?{}", url.path(), url.query().unwrap_or(""));
    OverheardRequest::read(wire, &target, &outgoing.headers, body)
}

fn unpack(packed: &[u8]) -> Result<Bytes, String> {
    let is_damaged = |cause: &dyn std::fmt::Display| format!("its body is damaged: {cause}");
    let decoder = StreamingDecoder::new(packed).map_err(|cause| is_damaged(&cause))?;
    let mut body = Vec::new();
    let read = decoder
        .take((MAX_REQUEST_MIB as u64) << 20)
        .read_to_end(&mut body);
    read.map_err(|cause| is_damaged(&cause))?;
    Ok(body.into())
}

async fn forward(site: &Site, mut outgoing: Outgoing, wire: Wire, pass: Pass) -> Answer {
    let mut receipt = pass.receipt;
    if let Some(body) = pass.capped_body {
        outgoing.body = body;
        outgoing.headers.remove(CONTENT_LENGTH);
        outgoing.headers.remove(CONTENT_ENCODING);
    }
    // We could not read a reply that is packed.
    outgoing.headers.remove(ACCEPT_ENCODING);
    let upstream = outgoing.upstream.clone();
    receipt.note_as_sent();
    let response = match outgoing.send(&site.clients).await {
        Ok(response) => response,
        Err(failure) => {
            let answer = our_error(wire, StatusCode::BAD_GATEWAY, &failure.message);
            receipt.hand_in(failure.into());
            return answer;
        }
    };

    let status = response.status();
    let mut headers = end_to_end(response.headers().clone());
    // The client then cannot know that it has the whole before the run does.
    headers.remove(CONTENT_LENGTH);
    if !status.is_success() {
        let body = response.bytes().await.unwrap_or_default();
        let words = String::from_utf8_lossy(&body);
        let failure = RequestFailure::refused(&upstream, status, &headers, &words);
        let message = failure.message.clone();
        receipt.hand_in(failure.into());
        return Answer::Error(response_of(status, headers, body.into()), message);
    }
    let tap = Tap::on(response, wire, receipt, pass.hides_usage);
    Answer::Reply(status, headers, tap.into_chunks())
}

fn our_error(wire: Wire, status: StatusCode, why: &str) -> Answer {
    let message = format!("spinloop: {why}");
    let error = Json(wire.error(status, &message));
    Answer::Error((status, error).into_response(), message)
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        match self {
            Self::Reply(status, headers, chunks) => {
                response_of(status, headers, Body::from_stream(chunks))
            }
            Self::Error(response, _) | Self::Unread(response) => response,
        }
    }
}
