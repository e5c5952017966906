//! Reads a journal, which may still be growing, and looks steps up in it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::upgrade::{FirstRelease, upgrade};
use crate::domain::{
    CallStatus, Context, Error, Event, FORMAT_VERSION, Purpose, Record, Result, text,
};
use crate::state::{Detail, Outcome, RunState, StepResult};

pub const JOURNAL_FORMAT: &str = "spinloop-journal";
pub const TRACE_FORMAT: &str = "spinloop-trace";

pub struct Reader {
    file: File,
    /// Where the events begin, and how far they have been folded.
    events: Range<u64>,
    pub state: RunState,
    /// Lines of an unknown kind, or damaged.
    pub skipped: usize,
    /// The last line has no end: it is being written, or a crash tore it.
    pub torn: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).or_input(format_args!("cannot read {}", path.display()))?;
        let mut header = Vec::new();
        BufReader::new((&file).take(4096))
            .read_until(b'\n', &mut header)
            .or_input(path.display())?;
        let fields: Value =
            serde_json::from_str(&text::decode(&header).unwrap_or_default()).unwrap_or_default();
        if fields["format"] != JOURNAL_FORMAT {
            return Err(Error::input(format!(
                "{} is not a spinloop journal",
                path.display()
            )));
        }
        check_version(&fields["version"], path)?;
        Ok(Self::over(
            file,
            header.len() as u64,
            fields["run"].as_str().unwrap_or_default(),
        ))
    }

    /// Reads the event lines that begin at byte `start` of a file.
    pub fn over(file: File, start: u64, id: &str) -> Self {
        Self {
            file,
            events: start..start,
            state: RunState::new(id),
            skipped: 0,
            torn: false,
        }
    }

    /// Takes over a file of event lines that have been folded already.
    pub fn folded(file: File, state: RunState) -> Result<Self> {
        let len = file.metadata().or_failed("cannot read the journal")?.len();
        Ok(Self {
            events: 0..len,
            state,
            ..Self::over(file, 0, "")
        })
    }

    /// Forgets what has been folded, so that the events can be gone through from the start.
    pub fn start_over(&mut self) {
        (self.events.end, self.state, self.skipped) =
            (self.events.start, RunState::new(&self.state.id), 0);
    }

    /// Opens a journal and folds all of it.
    pub fn load(path: &Path) -> Result<Self> {
        let mut reader = Self::open(path)?;
        reader.advance()?;
        Ok(reader)
    }

    pub fn offset(&self) -> u64 {
        self.events.end
    }

    pub fn into_state(self) -> RunState {
        self.state
    }

    /// Folds the lines written since the last call, and says whether there were any.
    pub fn advance(&mut self) -> Result<bool> {
        self.fold(skim_record, |_, _| {})
    }

    /// Like [`Self::advance`], and shows each whole record with the state after it.
    pub fn advance_with(&mut self, each: impl FnMut(&Record, &RunState)) -> Result<bool> {
        self.fold(parse_record, each)
    }

    fn fold(
        &mut self,
        parse: fn(&[u8], &RunState) -> Option<Record>,
        mut each: impl FnMut(&Record, &RunState),
    ) -> Result<bool> {
        let (before, len) = (
            self.events.end,
            self.file
                .metadata()
                .or_failed("cannot read the journal")?
                .len(),
        );
        (self.events.end, self.torn) =
            each_line(&self.file, before..len, |line, offset| {
                match parse(line, &self.state) {
                    Some(record) => {
                        self.state.apply(&record, offset);
                        each(&record, &self.state);
                    }
                    None => self.skipped += 1,
                }
            })?;
        Ok(self.events.end > before)
    }

    fn span(&self, step: usize) -> Range<u64> {
        let start = |step: usize| {
            self.state
                .timeline
                .get(step)
                .map_or(self.events.end, |row| row.start)
        };
        start(step).max(self.events.start)..start(step + 1)
    }

    /// Shows each event line that has been folded, with its offset.
    pub fn lines(&self, each: impl FnMut(&[u8], u64)) -> Result<()> {
        each_line(&self.file, self.events.clone(), each).map(drop)
    }

    pub fn records(&self, step: usize, mut each: impl FnMut(Record, u64)) -> Result<()> {
        let parse = |line: &[u8], offset| {
            parse_record(line, &self.state)
                .into_iter()
                .for_each(|record| each(record, offset))
        };
        each_line(&self.file, self.span(step), parse).map(drop)
    }

    pub fn detail(&self, step: usize) -> Result<Detail> {
        let mut detail = Detail::default();
        each_line(&self.file, self.span(step), |line, _| {
            if fields(line).is_none_or(|(_, _, kind, _)| kind != b"requested") {
                parse_record(line, &self.state)
                    .iter()
                    .for_each(|record| detail.apply(&record.event));
            }
        })?;
        Ok(detail)
    }

    /// The bodies that were sent during a step, exactly, each with its purpose.
    pub fn requests(&self, step: usize) -> Result<Vec<(Purpose, String)>> {
        let span = self.span(step);
        let base = self
            .state
            .timeline
            .get(step.saturating_sub(1))
            .map_or(0, |row| row.request_base);
        let (mut last, mut sent) = (String::new(), Vec::new());
        each_line(
            &self.file,
            base.max(self.events.start)..span.end,
            |line, offset| {
                if fields(line).is_some_and(|(_, _, kind, _)| kind != b"requested") {
                    return;
                }
                let Some(Record {
                    event: Event::Requested { purpose, body, .. },
                    ..
                }) = parse_record(line, &self.state)
                else {
                    return;
                };
                if purpose == Purpose::Act {
                    last.truncate(last.floor_char_boundary(body.keep));
                    last.push_str(&body.text);
                }
                if offset >= span.start {
                    sent.push((
                        purpose,
                        if purpose == Purpose::Act {
                            last.clone()
                        } else {
                            body.text
                        },
                    ));
                }
            },
        )?;
        Ok(sent)
    }

    /// The events up to the end of a step, which is what a fork copies.
    pub fn prefix(&self, step: usize) -> Result<impl Read + '_> {
        let (mut closed, mut stopped, mut cut_next) = (None, None, false);
        self.records(step, |record, offset| {
            if std::mem::take(&mut cut_next) {
                closed.get_or_insert(offset);
            }
            match record.event {
                Event::StepEnded { .. } => cut_next = true,
                Event::Stopping { .. } | Event::Ended { .. } => drop(stopped.get_or_insert(offset)),
                _ => {}
            }
        })?;
        let end = closed
            .or(stopped.filter(|_| !cut_next))
            .unwrap_or(self.span(step).end);
        Ok(Window {
            file: &self.file,
            range: self.events.start..end,
        })
    }

    pub fn outcome(&self) -> Result<Outcome> {
        self.outcome_as(&self.state)
    }

    /// The result by a state that may know of an ending which could not be stored.
    pub fn outcome_as(&self, state: &RunState) -> Result<Outcome> {
        let step = |index| {
            self.detail(index)
                .map(|detail| StepResult::new(state, index, detail))
                .transpose()
        };
        Ok(Outcome::new(
            state,
            (1..self.state.timeline.len())
                .filter_map(step)
                .collect::<Result<_>>()?,
        ))
    }
}

pub fn check_version(version: &Value, path: &Path) -> Result<()> {
    match version.as_u64() {
        Some(1..=FORMAT_VERSION) => Ok(()),
        Some(newer @ 1..) => Err(Error::input(format!(
            "{} has format version {newer}, which is newer than this spinloop-tui reads ({FORMAT_VERSION})",
            path.display()
        ))
        .help("upgrade spinloop-tui")),
        _ => Err(Error::input(format!("{} has no valid format version", path.display()))),
    }
}

/// Reads a range of a file without moving its cursor.
struct Window<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Read for Window<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let wanted = self
            .range
            .end
            .saturating_sub(self.range.start)
            .min(buffer.len() as u64) as usize;
        let read = self.file.read_at(&mut buffer[..wanted], self.range.start)?;
        self.range.start += read as u64;
        Ok(read)
    }
}

/// Returns the end of the last whole line, and whether an unfinished one follows.
/// A trace keeps the same lines, with commas between them and a `]` after the last.
fn each_line(
    file: &File,
    range: Range<u64>,
    mut each: impl FnMut(&[u8], u64),
) -> Result<(u64, bool)> {
    let capacity = range.end.saturating_sub(range.start).min(256 << 10) as usize;
    let mut offset = range.start;
    let mut lines = BufReader::with_capacity(capacity, Window { file, range });
    let mut line = Vec::new();
    loop {
        // The rest of a trace is its result, which can be as large as its events.
        if matches!(
            lines
                .fill_buf()
                .or_failed("cannot read the journal")?
                .first(),
            None | Some(b']')
        ) {
            return Ok((offset, false));
        }
        line.clear();
        lines
            .read_until(b'\n', &mut line)
            .or_failed("cannot read the journal")?;
        if !line.ends_with(b"\n") && serde_json::from_slice::<serde::de::IgnoredAny>(&line).is_err()
        {
            return Ok((offset, true));
        }
        let trimmed = line.trim_ascii();
        if !trimmed.is_empty() {
            each(trimmed.strip_suffix(b",").unwrap_or(trimmed), offset);
        }
        offset += line.len() as u64;
    }
}

/// Splits a line that is laid out as we write it, without reading its data.
fn fields(line: &[u8]) -> Option<(u64, u64, &[u8], &[u8])> {
    fn number<'a>(bytes: &'a [u8], key: &[u8]) -> Option<(u64, &'a [u8])> {
        let bytes = bytes.strip_prefix(key)?;
        let (digits, rest) = bytes.split_at(bytes.iter().position(|byte| !byte.is_ascii_digit())?);
        Some((
            digits.iter().try_fold(0u64, |sum, digit| {
                sum.checked_mul(10)?.checked_add((digit - b'0').into())
            })?,
            rest,
        ))
    }
    let (seq, rest) = number(line, b"{\"seq\":")?;
    let (at, rest) = number(rest, b",\"at\":")?;
    let rest = rest.strip_prefix(b",\"kind\":\"")?;
    let (kind, rest) = rest.split_at(rest.iter().position(|byte| *byte == b'"')?);
    Some((seq, at, kind, rest.strip_prefix(b"\",\"data\":")?))
}

pub fn parse_record(line: &[u8], state: &RunState) -> Option<Record> {
    #[derive(Deserialize)]
    struct Stamp {
        seq: u64,
        at: u64,
    }
    let stamp = fields(line).map(|(seq, at, ..)| Stamp { seq, at });
    let Stamp { seq, at } = stamp.or_else(|| serde_json::from_slice(line).ok())?;
    Some(Record {
        seq,
        at,
        event: serde_json::from_slice(line)
            .ok()
            .or_else(|| upgrade(serde_json::from_slice(line).ok()?, state))?,
    })
}

/// Like [`parse_record`], but leaves out the large texts that [`RunState`] does not keep.
fn skim_record(line: &[u8], state: &RunState) -> Option<Record> {
    const TEXT: &[u8] = b",\"text\":\"";
    let Some((seq, at, kind, data)) = fields(line).filter(|_| line.ends_with(b"}}")) else {
        return parse_record(line, state);
    };
    let event = match kind {
        b"step_started" => Event::StepStarted {},
        b"step_ended" => Event::StepEnded {
            message: None,
            verdict: false,
        },
        b"call_started" if data == b"{}}" => upgrade(FirstRelease::CallStarted {}, state)?,
        b"call_finished" if data.starts_with(b"{\"output\":\"") => {
            let failed = data.starts_with(b"{\"output\":\"error:");
            Event::CallFinished {
                status: if failed {
                    CallStatus::Failed
                } else {
                    CallStatus::Succeeded
                },
                id: String::new(),
                output: String::new(),
                ms: 0,
                whole: None,
            }
        }
        b"call_finished" if data.starts_with(b"{\"status\":\"succeeded\"") => Event::CallFinished {
            status: CallStatus::Succeeded,
            id: String::new(),
            output: String::new(),
            ms: 0,
            whole: None,
        },
        b"requested" => match line.windows(TEXT.len()).position(|window| window == TEXT) {
            Some(text) => {
                return parse_record(&[&line[..text + TEXT.len()], b"\"}}}"].concat(), state)
                    .or_else(|| parse_record(line, state));
            }
            None => return parse_record(line, state),
        },
        _ => return parse_record(line, state),
    };
    Some(Record { seq, at, event })
}
