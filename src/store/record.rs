//! Turns a journal's line into a record, either whole or skimmed.
//!
//! Most of a journal's bytes are requests and outputs, which [`RunState`] does not keep. A skim
//! passes over them unparsed, and that is what makes a long run quick to open. It relies on the
//! order in which we write fields, and falls back on a whole parse for any other layout. Skimmed
//! and whole records must fold to the same state.
//!
//! [`RunState`]: crate::state::RunState

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::upgrade::{self, RecordContext};
use crate::domain::{CallStatus, Event, Record};

/// `None` for a line that is damaged, or of a kind that this release does not know.
pub fn parse(line: &[u8], context: RecordContext) -> Option<Record> {
    let envelope = Envelope::of(line);
    let stamp = match &envelope {
        Some(envelope) => envelope.stamp,
        None => from_json(line)?,
    };
    let as_current = || from_json(line);
    let as_old = || upgrade::upgrade(line, context);
    // At most one of the two fits. The order only spares a long output from being parsed twice.
    let event = match envelope.and_then(|envelope| envelope.old_output()) {
        Some(_) => as_old().or_else(as_current),
        None => as_current().or_else(as_old),
    };
    Some(stamp.on(event?))
}

/// Like [`parse`], but may leave out whatever a run's state does not keep.
pub fn skim(line: &[u8], context: RecordContext) -> Option<Record> {
    if let Some(envelope) = Envelope::of(line)
        && let Some(event) = envelope.skim_event(context)
    {
        return Some(envelope.stamp.on(event));
    }
    parse(line, context)
}

/// Whether a line is a request, where that shows without parsing it.
pub fn is_request(line: &[u8]) -> Option<bool> {
    Some(Envelope::of(line)?.kind == b"requested")
}

#[derive(Clone, Copy, Deserialize)]
struct Stamp {
    seq: u64,
    at: u64,
}

impl Stamp {
    fn on(self, event: Event) -> Record {
        Record {
            seq: self.seq,
            at: self.at,
            event,
        }
    }
}

/// A line that is laid out as we write it, `{"seq":1,"at":2,"kind":"note","data":{...}}`, split
/// without a look at its data.
struct Envelope<'a> {
    stamp: Stamp,
    kind: &'a [u8],
    /// A JSON object, unless the line is damaged.
    data: &'a [u8],
}

impl<'a> Envelope<'a> {
    fn of(line: &'a [u8]) -> Option<Self> {
        let (seq, rest) = split_number(line.strip_prefix(br#"{"seq":"#)?)?;
        let (at, rest) = split_number(rest.strip_prefix(br#","at":"#)?)?;
        let (kind, rest) = split_before(b'"', rest.strip_prefix(br#","kind":""#)?)?;
        let data = rest.strip_prefix(br#"","data":"#)?.strip_suffix(b"}")?;
        data.ends_with(b"}").then_some(Self {
            stamp: Stamp { seq, at },
            kind,
            data,
        })
    }

    /// `None` where there is no short cut.
    fn skim_event(&self, context: RecordContext) -> Option<Event> {
        match self.kind {
            b"step_started" => Some(Event::StepStarted {}),
            b"step_ended" => Some(Event::StepEnded {
                message: None,
                verdict: from_json(self.last_field("verdict")?)?,
            }),
            b"requested" => self.request_without_text(),
            b"call_started" => self.call_started(context),
            b"call_finished" => Some(Event::CallFinished {
                status: self.call_status()?,
                id: String::new(),
                output: String::new(),
                ms: 0,
                whole: None,
            }),
            _ => None,
        }
    }

    /// The body's text is the line's last value, so the line is closed early, where that begins.
    /// Its name cannot be inside an earlier string, in which the quotes would be escaped.
    fn request_without_text(&self) -> Option<Event> {
        let name = br#","text":""#;
        let name_at = self.data.windows(name.len()).position(|it| it == name)?;
        let before_text = &self.data[..name_at + name.len()];
        let start = br#"{"kind":"requested","data":"#;
        from_json(&[start, before_text, br#""}}}"#].concat())
    }

    fn call_started(&self, context: RecordContext) -> Option<Event> {
        if self.data == b"{}" {
            return Some(upgrade::call_started(context));
        }
        Some(Event::CallStarted {
            id: String::new(),
            effect: from_json(self.last_field("effect")?)?,
        })
    }

    /// The value of the data's last field, if that has this name and no comma in it.
    fn last_field(&self, name: &str) -> Option<&'a [u8]> {
        let field = self.data.rsplit(|byte| *byte == b',').next()?;
        let after_name = field.strip_prefix(b"\"")?.strip_prefix(name.as_bytes())?;
        after_name.strip_prefix(b"\":")?.strip_suffix(b"}")
    }

    fn call_status(&self) -> Option<CallStatus> {
        if let Some(output) = self.old_output() {
            return Some(upgrade::first_release_status(output));
        }
        let (status, _) = split_before(b',', self.data.strip_prefix(br#"{"status":"#)?)?;
        from_json(status)
    }

    /// The data from the output on, if it is a finished call in the first release's layout.
    fn old_output(&self) -> Option<&'a [u8]> {
        if self.kind != b"call_finished" {
            return None;
        }
        self.data.strip_prefix(br#"{"output":""#)
    }
}

fn split_before(mark: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = bytes.iter().position(|byte| *byte == mark)?;
    Some(bytes.split_at(at))
}

/// The number that `bytes` start with, and what follows it.
fn split_number(mut bytes: &[u8]) -> Option<(u64, &[u8])> {
    let mut number: u64 = 0;
    while let [digit @ b'0'..=b'9', rest @ ..] = bytes {
        number = number.checked_mul(10)?;
        number = number.checked_add(u64::from(digit - b'0'))?;
        bytes = rest;
    }
    Some((number, bytes))
}

/// Checking the whole for UTF-8 once is faster than letting the parser check each string.
fn from_json<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(json).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Effect;
    use crate::state::RunState;

    fn line(kind: &str, data: &str) -> Vec<u8> {
        format!(r#"{{"seq":7,"at":9,"kind":"{kind}","data":{data}}}"#).into_bytes()
    }

    fn skimmed(line: &[u8]) -> Option<Record> {
        skim(line, RecordContext::after(&RunState::new("")))
    }

    fn skimmed_call(data: &str) -> (CallStatus, String) {
        match skimmed(&line("call_finished", data)).unwrap().event {
            Event::CallFinished { status, output, .. } => (status, output),
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_skim_takes_the_effect_of_a_call_and_passes_over_its_id() {
        let started = line("call_started", r#"{"id":"a,b","effect":"edits"}"#);
        let expected = Event::CallStarted {
            id: String::new(),
            effect: Effect::Edits,
        };

        assert_eq!(skimmed(&started).unwrap().event, expected);
    }

    #[test]
    fn a_skim_keeps_whether_a_step_ended_with_the_verdict() {
        for verdict in [true, false] {
            let data = format!(r#"{{"message":"red, still","verdict":{verdict}}}"#);
            let message = None;

            let event = skimmed(&line("step_ended", &data)).unwrap().event;

            assert_eq!(event, Event::StepEnded { message, verdict });
        }
    }

    #[test]
    fn a_skim_takes_the_status_of_a_call_and_passes_over_its_output() {
        let refused = r#"{"status":"refused","id":"a","output":"no","ms":1}"#;
        let log = r#"{"status":"succeeded","id":"a","output":"error: in a log","ms":1}"#;

        assert_eq!(skimmed_call(refused), (CallStatus::Refused, String::new()));
        assert_eq!(skimmed_call(log), (CallStatus::Succeeded, String::new()));
    }

    #[test]
    fn a_skim_passes_over_the_first_release_s_outputs_too() {
        let failed = r#"{"output":"error: no such file","ms":1}"#;
        let succeeded = r#"{"output":"no error: fine","ms":1}"#;

        assert_eq!(skimmed_call(failed), (CallStatus::Failed, String::new()));
        assert_eq!(
            skimmed_call(succeeded),
            (CallStatus::Succeeded, String::new())
        );
    }

    #[test]
    fn a_skim_passes_over_the_text_of_a_request_and_nothing_else_of_it() {
        let request = |model: &str, text: &str| {
            let head = format!(r#""purpose":"act","model":"{model}","reserved":null,"tokens":3"#);
            let data = format!(r#"{{{head},"body":{{"keep":5,"text":"{text}"}}}}"#);
            line("requested", &data)
        };
        let parsed = |line: &[u8]| parse(line, RecordContext::after(&RunState::new(""))).unwrap();

        for model in ["a:b", r#"script:/{a},\"text\":\"b"#] {
            let without_text = parsed(&request(model, ""));

            assert_eq!(skimmed(&request(model, "long")), Some(without_text));
        }
    }

    #[test]
    fn a_line_in_another_layout_is_parsed_whole() {
        let reordered = br#"{"kind": "note", "data": {"text": "hi"}, "at": 9, "seq": 7}"#;

        let expected = skimmed(&line("note", r#"{"text":"hi"}"#)).unwrap();

        assert_eq!(skimmed(reordered), Some(expected));
    }

    #[test]
    fn a_cut_off_line_or_an_unknown_kind_is_no_record() {
        let whole = line("call_finished", r#"{"output":"some text","ms":1}"#);

        assert_eq!(skimmed(&whole[..whole.len() - 12]), None);
        assert_eq!(skimmed(&line("novel", "{}")), None);
    }
}
