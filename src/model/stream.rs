//! Sends one request and turns the bytes that come back into a reply.

use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;

use super::codec::{Codec, Decoder};
use super::{Endpoint, Failure};
use crate::domain::{Reply, text};

/// How long a server may say nothing. Loading a model and reading a prompt can take minutes on a CPU.
const SILENCE: Duration = Duration::from_secs(15 * 60);
/// These hold when a server ignores the output cap.
const MAX_STREAM: usize = 64 << 20;
const MAX_TEXT: usize = 1 << 20;

pub async fn exchange(
    endpoint: &Endpoint,
    codec: &dyn Codec,
    body: Bytes,
    mut watch: impl FnMut(&Reply),
) -> Result<Reply, Failure> {
    let silent = |_| Failure::broken("the server said nothing for 15 minutes");
    let sent = tokio::time::timeout(SILENCE, endpoint.post(&codec.path()).body(body).send())
        .await
        .map_err(silent)?;
    let mut response = sent.map_err(|cause| endpoint.unreachable(cause))?;
    if !response.status().is_success() {
        return Err(endpoint.refusal(response).await);
    }
    let mut stream = Stream::new(codec);
    while !stream.ended {
        match tokio::time::timeout(SILENCE, response.chunk())
            .await
            .map_err(silent)?
        {
            Ok(Some(chunk)) => stream.push(&chunk)?,
            Ok(None) | Err(_) => break,
        }
        watch(&stream.reply);
    }
    // Reading to the end lets the connection be used again.
    tokio::spawn(tokio::time::timeout(Duration::from_secs(1), async move {
        response.chunk().await.map(drop)
    }));
    stream.finish()
}

/// Frames server-sent events and newline-delimited JSON alike, wherever the bytes are split.
pub struct Stream {
    decoder: Box<dyn Decoder>,
    line: Vec<u8>,
    event: String,
    received: usize,
    reply: Reply,
    ended: bool,
}

impl Stream {
    pub fn new(codec: &dyn Codec) -> Self {
        let (line, event, reply) = Default::default();
        Self {
            decoder: codec.decoder(),
            line,
            event,
            received: 0,
            reply,
            ended: false,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.received += bytes.len();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                self.end_line()?;
            }
        }
        if self.received > MAX_STREAM
            || self.reply.text.len() + self.reply.thinking.len() > MAX_TEXT
        {
            self.reply.text = text::clip(&self.reply.text, 16 << 10);
            self.reply.thinking = text::clip(&self.reply.thinking, 16 << 10);
            (self.reply.cut_off, self.reply.usage, self.ended) = (true, None, true);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Reply, Failure> {
        self.end_line()?;
        if self.ended {
            Ok(self.reply)
        } else {
            Err(Failure::broken("the stream broke off before its end"))
        }
    }

    fn end_line(&mut self) -> Result<(), Failure> {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim().trim_start_matches('\u{feff}');
        if self.ended
            || [":", "event:", "id:", "retry:"]
                .iter()
                .any(|field| line.starts_with(field))
        {
            return Ok(());
        }
        if line.is_empty() && !self.event.is_empty() {
            return Err(Failure::broken(format!(
                "the stream is not JSON: {}",
                text::headline(&self.event, 80)
            )));
        }
        self.event
            .push_str(line.strip_prefix("data:").unwrap_or(line).trim());
        let event = match self.event.as_str() {
            "[DONE]" => Some(Value::from("[DONE]")),
            json if json.ends_with('}') => serde_json::from_str(json).ok(),
            _ => None,
        };
        let Some(event) = event else { return Ok(()) };
        self.event.clear();
        let decoded = self.decoder.event(&event, &mut self.reply);
        if !event["error"].is_null() {
            // Only usage that comes with the error is final.
            let (usage, billed) = (
                self.reply.usage.filter(|_| event["usage"].is_object()),
                self.reply.billed,
            );
            return Err(Failure {
                usage,
                billed,
                ..Failure::in_stream(&event)
            });
        }
        self.ended = decoded?;
        Ok(())
    }
}
