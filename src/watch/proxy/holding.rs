//! Keeps a client waiting while the run holds its request.
//!
//! Gemini CLI gives up after a minute of silence, and the others after five or more. So a request
//! that is held for long is answered with status 200, and then with bytes that its client passes
//! over. The price is that a later error has to travel inside the reply.

use std::io;
use std::time::Duration;

use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::time::timeout;

use super::call::Answer;
use crate::engine::watching::Leave;
use crate::model::overheard::{OverheardRequest, Wire};

/// The longest silence. A checkpoint takes far less, so an ordinary call keeps its own status.
const PATIENCE: Duration = Duration::from_secs(5);

const PING: &str = "event: ping\ndata: {\"type\": \"ping\"}\n\n";
const COMMENT: &str = ": held by spinloop\n\n";

/// How one client is kept waiting.
#[derive(Clone, Copy)]
pub struct Holding {
    wire: Wire,
    is_streamed: bool,
    sign_of_life: &'static str,
}

impl Holding {
    pub fn of(request: &OverheardRequest, headers: &HeaderMap) -> Self {
        let originator = headers.get("originator").map(|it| it.as_bytes());
        let is_codex = originator.is_some_and(|it| it.starts_with(b"codex"));
        let sign_of_life = match request.wire {
            // JSON may begin with any amount of space.
            _ if !request.is_streamed => " ",
            Wire::Ollama => " ",
            Wire::Messages => PING,
            // Codex takes no comment for a sign of life, and OpenAI's libraries know no ping.
            Wire::Responses if is_codex => PING,
            Wire::Responses | Wire::Chat => COMMENT,
            // After a comment, Gemini CLI loses the reply.
            Wire::Gemini => "\n",
        };
        Self {
            wire: request.wire,
            is_streamed: request.is_streamed,
            sign_of_life,
        }
    }

    fn content_type(self) -> &'static str {
        match self.wire {
            _ if !self.is_streamed => "application/json",
            Wire::Ollama => "application/x-ndjson",
            _ => "text/event-stream",
        }
    }

    /// What follows the signs of life.
    fn rest_of(self, answer: Answer) -> BoxStream<'static, io::Result<Bytes>> {
        let error = match answer {
            Answer::Reply(_, _, chunks) => return chunks,
            Answer::Error(response, words) if self.is_streamed => {
                Ok(self.wire.error_in_stream(response.status(), &words).into())
            }
            // The client would take a document for a reply. If its connection breaks, it asks
            // again, and is then told the error with its status.
            Answer::Error(..) | Answer::Unread(_) => Err(io::ErrorKind::ConnectionAborted.into()),
        };
        stream::iter([error]).boxed()
    }
}

/// Waits for leave and then acts on it. If the client hangs up meanwhile, nothing is sent.
pub async fn answer_in_time<Acting>(
    holding: Holding,
    leave: impl Future<Output = Leave> + Send + 'static,
    act_on: impl FnOnce(Leave) -> Acting + Send + 'static,
) -> Response
where
    Acting: Future<Output = Answer> + Send,
{
    let mut leave = Box::pin(leave);
    if let Ok(leave) = timeout(PATIENCE, &mut leave).await {
        return act_on(leave).await.into_response();
    }
    log::info!("a client is kept waiting");
    let sign_of_life = move || stream::iter([Ok(Bytes::from(holding.sign_of_life))]).boxed();
    let answer = Box::pin(async move { act_on(leave.await).await });
    let pieces = stream::unfold(Some(answer), move |answer| async move {
        let mut answer = answer?;
        Some(match timeout(PATIENCE, &mut answer).await {
            Ok(answer) => (holding.rest_of(answer), None),
            Err(_) => (sign_of_life(), Some(answer)),
        })
    });
    let body = Body::from_stream(sign_of_life().chain(pieces.flatten()));
    ([(CONTENT_TYPE, holding.content_type())], body).into_response()
}
