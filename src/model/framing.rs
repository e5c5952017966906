//! Cuts the body of a response into JSON events, wherever its bytes happen to be split.
//!
//! Most providers send server-sent events, and Ollama sends one JSON object a line. No stream is
//! held to one of the two, because a server of events may still report an error as bare JSON,
//! under status 200 and even in the middle of its events.

use std::collections::VecDeque;
use std::num::NonZeroUsize;

use serde_json::{Map, Value};
use sse_core::{SseDecoder, SseEvent};

use super::RequestFailure;
use super::codec::DONE;
use crate::domain::text;

/// How the lines of server-sent events begin. A colon alone begins a comment.
const SSE_LINE_STARTS: [&str; 5] = ["data:", "event:", "id:", "retry:", ":"];
const BYTE_ORDER_MARK: char = '\u{feff}';
/// Enough of a stray text to recognise it by, such as a proxy's login page.
const QUOTED_CHARACTERS: usize = 80;

pub struct Framer {
    unfinished_line: Vec<u8>,
    sse: SseDecoder,
    /// The lines of an object that has not ended yet.
    unfinished_json: String,
    /// A failure waits its turn here, because rubbish after a stream's end marker does no harm.
    events: VecDeque<Result<Value, RequestFailure>>,
}

impl Framer {
    pub fn new() -> Self {
        Self {
            unfinished_line: Vec::new(),
            // One event can hold a whole reply, and it is the caller who bounds that.
            sse: SseDecoder::with_limit(NonZeroUsize::MAX),
            unfinished_json: String::new(),
            events: VecDeque::new(),
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished_line.extend(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// Ends the body. Its last event counts even without the line breaks that should follow it.
    pub fn close(&mut self) {
        self.end_line();
        self.end_sse_event();
    }

    pub fn next_event(&mut self) -> Option<Result<Value, RequestFailure>> {
        self.events.pop_front()
    }

    fn end_line(&mut self) {
        let bytes = std::mem::take(&mut self.unfinished_line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim().trim_start_matches(BYTE_ORDER_MARK);
        if SSE_LINE_STARTS.iter().any(|start| line.starts_with(start)) {
            self.decode_sse(line.as_bytes());
            self.decode_sse(b"\n");
            return;
        }
        self.end_sse_event();
        if line.is_empty() {
            self.reject_unfinished_json();
        } else {
            self.read_json_line(line);
        }
    }

    fn end_sse_event(&mut self) {
        self.decode_sse(b"\n");
    }

    fn decode_sse(&mut self, mut bytes: &[u8]) {
        while let Some(event) = self.sse.next(&mut bytes) {
            match event {
                // A server that leaves out the blank lines sends all its objects in one message.
                Ok(SseEvent::Message(message)) => {
                    for line in message.data.lines() {
                        self.read_json_line(line.trim());
                    }
                }
                Ok(SseEvent::Retry(_)) => {}
                Err(cause) => self.fail(cause.to_string()),
            }
        }
    }

    fn read_json_line(&mut self, line: &str) {
        self.unfinished_json.push_str(line);
        let event = if self.unfinished_json == DONE {
            Value::from(DONE)
        } else if let Ok(object) = serde_json::from_str::<Map<_, _>>(&self.unfinished_json) {
            Value::Object(object)
        } else {
            // The next line may complete it.
            return;
        };
        self.unfinished_json.clear();
        self.events.push_back(Ok(event));
    }

    /// No object reaches across a blank line.
    fn reject_unfinished_json(&mut self) {
        let stray = std::mem::take(&mut self.unfinished_json);
        if !stray.is_empty() {
            let quoted = text::headline(&stray, QUOTED_CHARACTERS);
            self.fail(format!("the stream is not JSON: {quoted}"));
        }
    }

    fn fail(&mut self, message: String) {
        self.events.push_back(Err(RequestFailure::broken(message)));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The events of a body that arrives one byte at a time.
    fn events_of(body: &str) -> Result<Vec<Value>, RequestFailure> {
        let mut framer = Framer::new();
        for byte in body.bytes() {
            framer.push(&[byte]);
        }
        framer.close();
        std::iter::from_fn(|| framer.next_event()).collect()
    }

    #[track_caller]
    fn assert_has_both_events(body: &str) {
        let expected = [json!({"a": "é"}), json!({"b": {}})];
        assert_eq!(events_of(body).unwrap(), expected);
    }

    #[test]
    fn server_sent_events_are_read() {
        assert_has_both_events("data: {\"a\":\"é\"}\n\ndata:{\"b\":{}}\n\n");
    }

    #[test]
    fn lines_of_json_are_read() {
        assert_has_both_events("{\"a\":\"é\"}\n{\"b\":{}}\n");
    }

    #[test]
    fn comments_other_fields_and_carriage_returns_are_skipped() {
        assert_has_both_events(
            "\u{feff}: hello\r\n\r\nevent: a\r\nid: 1\r\ndata: {\"a\":\"é\"}\r\n\r\n\
             retry: 5\r\ndata:\r\n\r\ndata: {\"b\":{}}\r\n\r\n",
        );
    }

    #[test]
    fn the_last_event_needs_no_line_break() {
        assert_has_both_events("data: {\"a\":\"é\"}\n\ndata: {\"b\":{}}\n");
        assert_has_both_events("data: {\"a\":\"é\"}\n\ndata: {\"b\":{}}");
        assert_has_both_events("{\"a\":\"é\"}\n{\"b\":{}}");
    }

    #[test]
    fn events_need_no_blank_line_between_them() {
        assert_has_both_events("data: {\"a\":\"é\"}\ndata: {\"b\":{}}\n");
    }

    #[test]
    fn an_event_may_span_several_lines() {
        assert_has_both_events("data: {\"a\":\"é\"}\n\ndata: {\"b\":{}\ndata: }\n\n");
    }

    #[test]
    fn bare_json_after_an_event_is_an_event_too() {
        assert_has_both_events("data: {\"a\":\"é\"}\n\n{\n  \"b\": {}\n}\n");
    }

    #[test]
    fn the_done_marker_is_a_string() {
        assert_eq!(events_of("data: [DONE]\n\n").unwrap(), [DONE]);
    }

    #[test]
    fn a_page_that_is_not_json_is_quoted() {
        let failure = events_of("<html>Log in</html>\n").unwrap_err();

        assert_eq!(
            failure.message,
            "the stream is not JSON: <html>Log in</html>"
        );
    }

    #[test]
    fn half_an_event_is_no_event() {
        assert!(events_of("data: {\"b\":{}").unwrap().is_empty());
    }
}
