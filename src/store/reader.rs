//! Reads a journal, which may still be growing, and looks steps up in it.
//!
//! Only the run's state is kept in memory. A step's text is read from the file each time that it
//! is asked for, by the offsets in that state.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use serde_json::Value;

use super::header::{JOURNAL_FORMAT, JournalHeader, MAX_HEADER_BYTES};
use super::lines::{FileRange, each_line, is_json};
use super::record;
use super::splice::Joiner;
use super::upgrade::RecordContext;
use crate::domain::{Context, Ending, Error, Event, Purpose, Record, Result, text, units};
use crate::state::{Detail, Outcome, RunState, StepResult};

pub struct Reader {
    file: File,
    /// The bytes of the events that `state` is the fold of.
    folded: Range<u64>,
    state: RunState,
    skipped_lines: usize,
    is_torn: bool,
}

impl Reader {
    /// Opens a journal and folds all of it.
    pub fn load(path: &Path) -> Result<Self> {
        let mut reader = Self::open(path)?;
        reader.advance()?;
        Ok(reader)
    }

    /// Like [`Self::load`], for a caller that is going to act on what the journal says.
    pub fn load_intact(path: &Path) -> Result<Self> {
        let mut reader = Self::open(path)?;
        reader.advance_with(|_, _| {})?;
        reader.check_is_intact()?;
        Ok(reader)
    }

    /// An event that we cannot read might have changed a file, or what is to be done next.
    pub(super) fn check_is_intact(&self) -> Result<()> {
        if self.skipped_lines == 0 {
            return Ok(());
        }
        let (id, lines) = (&self.state.id, units::plural(self.skipped_lines, "line"));
        let message = format!(
            "the journal of run {id} is damaged, or is a later version's: \
             it has {lines} that this version cannot read"
        );
        let fix = "no file was changed; `replay` shows the rest, and if a later version wrote it, \
                   upgrade spinloop-tui";
        Err(Error::input(message).help(fix))
    }

    /// Opens a journal and folds nothing yet.
    pub fn open(path: &Path) -> Result<Self> {
        let (file, start, header) = Self::open_with_header(path)?;
        Ok(Self::at_offset(file, start, &header.run))
    }

    /// Whether a run needs more than the first release had. This reads only the header.
    pub fn has_requirements(path: &Path) -> bool {
        Self::open_with_header(path).is_ok_and(|(_, _, header)| header.has_requirements)
    }

    /// The file, the offset of its first event, and its header.
    fn open_with_header(path: &Path) -> Result<(File, u64, JournalHeader)> {
        let shown = path.display();
        let file = File::open(path).or_input(format_args!("cannot read {shown}"))?;
        let mut first_line = Vec::new();
        BufReader::new((&file).take(MAX_HEADER_BYTES))
            .read_until(b'\n', &mut first_line)
            .or_input(&shown)?;
        let decoded = text::decode(&first_line).unwrap_or_default();
        let fields: Value = serde_json::from_str(&decoded).unwrap_or_default();
        if fields["format"] != JOURNAL_FORMAT {
            return Err(Error::input(format!("{shown} is not a spinloop journal")));
        }
        let header = JournalHeader::from_fields(&fields, path)?;
        Ok((file, first_line.len() as u64, header))
    }

    /// A reader of the event lines that begin at byte `start` of a file.
    pub fn at_offset(file: File, start: u64, run: &str) -> Self {
        Self {
            file,
            folded: start..start,
            state: RunState::new(run),
            skipped_lines: 0,
            is_torn: false,
        }
    }

    /// A reader of a file that holds only event lines, of which `state` is the fold.
    pub fn already_folded(file: File, state: RunState) -> Result<Self> {
        Ok(Self {
            folded: 0..length_of(&file)?,
            file,
            state,
            skipped_lines: 0,
            is_torn: false,
        })
    }

    /// Another reader of the same events, which has folded none of them.
    pub fn anew(&self) -> Result<Self> {
        let file = self.file.try_clone().or_failed("cannot read the journal")?;
        Ok(Self::at_offset(file, self.folded.start, &self.state.id))
    }

    /// How much less this has folded than another reader of the same events.
    pub fn bytes_behind(&self, other: &Self) -> u64 {
        other.folded.end.saturating_sub(self.folded.end)
    }

    pub fn state(&self) -> &RunState {
        &self.state
    }

    pub fn into_state(self) -> RunState {
        self.state
    }

    /// How many lines were damaged, or of a kind that this release does not know.
    pub fn skipped_lines(&self) -> usize {
        self.skipped_lines
    }

    /// Whether the last line has no end: it is being written, or a crash tore it.
    pub fn is_torn(&self) -> bool {
        self.is_torn
    }

    /// The end of the last line that has been folded.
    pub(super) fn offset(&self) -> u64 {
        self.folded.end
    }

    /// Shows the run as ended although its journal does not, as when the disk was full.
    pub fn assume_ending(&mut self, ending: Ending) {
        self.state.ending = Some(ending);
    }

    /// Forgets what has been folded, so that the events can be gone through from the start.
    pub fn start_over(&mut self) {
        self.folded.end = self.folded.start;
        self.state = RunState::new(&self.state.id);
        self.skipped_lines = 0;
    }

    /// Folds the lines written since the last call, and says whether there were any.
    pub fn advance(&mut self) -> Result<bool> {
        self.fold_new_lines(record::skim, |_, _| {})
    }

    /// Like [`Self::advance`], but slower, and shows each whole record with the state after it.
    pub fn advance_with(&mut self, visit: impl FnMut(&Record, &RunState)) -> Result<bool> {
        self.fold_new_lines(record::parse, visit)
    }

    fn fold_new_lines(
        &mut self,
        read: impl Fn(&[u8], RecordContext) -> Option<Record>,
        mut visit: impl FnMut(&Record, &RunState),
    ) -> Result<bool> {
        let start = self.folded.end;
        let unread = start..length_of(&self.file)?;
        let end = each_line(&self.file, unread, |line, offset| {
            let Some(record) = read(line, RecordContext::after(&self.state)) else {
                self.skipped_lines += 1;
                return;
            };
            self.state.apply(&record, offset);
            visit(&record, &self.state);
        })?;
        self.folded.end = end.offset;
        self.is_torn = end.is_torn;
        Ok(end.offset > start)
    }

    /// Shows each line that has been folded and is JSON, as it was stored.
    pub fn each_stored_line(&self, mut visit: impl FnMut(&[u8])) -> Result<()> {
        each_line(&self.file, self.folded.clone(), |line, _| {
            if is_json(line) {
                visit(line);
            }
        })?;
        Ok(())
    }

    /// Everything about one step but its requests.
    pub fn detail(&self, step: usize) -> Result<Detail> {
        let mut detail = Detail::default();
        each_line(&self.file, self.bytes_of(step), |line, _| {
            if record::is_request(line) == Some(true) {
                return;
            }
            let unfinished = detail.calls.iter().find(|made| made.output.is_none());
            let context = RecordContext {
                spec: &self.state.spec,
                pending_call: unfinished.map(|made| &made.call),
            };
            if let Some(record) = record::parse(line, context) {
                detail.apply(&record.event);
            }
        })?;
        self.add_late_results(step, &mut detail)?;
        Ok(detail)
    }

    fn add_late_results(&self, step: usize, detail: &mut Detail) -> Result<()> {
        for bytes in self.state.timeline.late_results(step) {
            let bytes = bytes.start..bytes.end.min(self.folded.end);
            each_line(&self.file, bytes, |line, _| {
                if let Ok(event) = serde_json::from_slice(line) {
                    detail.apply_late_result(&event);
                }
            })?;
        }
        Ok(())
    }

    /// The bodies that were sent during a step, exactly, each with its purpose.
    pub fn requests(&self, step: usize) -> Result<Vec<(Purpose, String)>> {
        let own_bytes = self.bytes_of(step);
        // The step's first request may be a splice on a chain that began in an earlier step.
        let step_before = self.state.timeline.get(step.saturating_sub(1));
        let own = self.state.timeline.get(step);
        let bases = step_before.into_iter().chain(own).map(|it| it.request_base);
        let chain_start = bases.min().unwrap_or(0);
        let chain = chain_start.max(self.folded.start)..own_bytes.end;

        let mut joiner = Joiner::default();
        let mut sent = Vec::new();
        each_line(&self.file, chain, |line, offset| {
            if record::is_request(line) == Some(false) {
                return;
            }
            if let Ok(Event::Requested { purpose, body, .. }) = serde_json::from_slice(line) {
                let whole = joiner.join(purpose, &body);
                if own_bytes.contains(&offset) {
                    sent.push((purpose, whole.to_owned()));
                }
            }
        })?;
        Ok(sent)
    }

    /// The stored events up to the end of a step, which is what a fork copies.
    ///
    /// They stop after the step's `step_ended`. A step that never got there is copied up to where
    /// the run began to end, so that the fork does not end too.
    pub(super) fn events_through(&self, step: usize) -> Result<impl Read + '_> {
        let own_bytes = self.bytes_of(step);
        let mut has_ended = false;
        let mut after_step = None;
        let mut before_stopping = None;
        each_line(&self.file, own_bytes.clone(), |line, offset| {
            let Some(record) = record::skim(line, RecordContext::after(&self.state)) else {
                return;
            };
            if has_ended {
                after_step.get_or_insert(offset);
            }
            match record.event {
                Event::StepEnded { .. } => has_ended = true,
                Event::Stopping { .. } | Event::Ended { .. } => {
                    before_stopping.get_or_insert(offset);
                }
                _ => {}
            }
        })?;
        let cut = if has_ended {
            after_step
        } else {
            before_stopping
        };
        let end = cut.unwrap_or(own_bytes.end);
        Ok(FileRange::new(&self.file, self.folded.start..end))
    }

    /// The run's result, with every step.
    pub fn outcome(&self) -> Result<Outcome> {
        self.outcome_as(&self.state)
    }

    /// The result by a state that may know of an ending which could not be stored.
    pub fn outcome_as(&self, state: &RunState) -> Result<Outcome> {
        let mut steps = Vec::new();
        for step in 1..=self.state.step() {
            steps.extend(StepResult::new(state, step, self.detail(step)?));
        }
        Ok(Outcome::new(state, steps))
    }

    /// A step's events end where the next step's begin.
    fn bytes_of(&self, step: usize) -> Range<u64> {
        let start_of = |step: usize| match self.state.timeline.get(step) {
            Some(summary) => summary.start,
            None => self.folded.end,
        };
        // Step 0 starts at offset 0, which is before the header ends.
        start_of(step).max(self.folded.start)..start_of(step + 1)
    }
}

fn length_of(file: &File) -> Result<u64> {
    Ok(file.metadata().or_failed("cannot read the journal")?.len())
}
