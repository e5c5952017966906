//! The run's journal: one event per line, only ever appended.
//!
//! An event is written before its effect begins. After a crash the journal may therefore name a
//! call that never finished, but no call has run unrecorded.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use serde_json::Value;

use super::header::JournalHeader;
use super::lock::RunLock;
use super::splice::Splicer;
use super::upgrade::RecordContext;
use super::{Reader, Summary, record};
use crate::domain::{Context, Error, Event, LogFailure, Purpose, Record, Result, Splice};
use crate::host::{self, Dirs, Secrets};
use crate::state::{Conversation, RunState};

/// A secret such as `1234567` can be part of these by chance. Scrubbed, they would send a restore
/// to the wrong file.
const FIELDS_THAT_NAME_FILES: &[&str] = &["workdir", "path", "paths", "blob", "manifest"];
/// Inside these, fields are named by a model or a program, and not by us.
const FREE_FORM_FIELDS: &[&str] = &["arguments", "state", "reply", "program"];

/// A run's one writer, with the folds of everything written so far.
pub struct Journal {
    file: File,
    path: PathBuf,
    /// The end of the last whole line.
    len: u64,
    state: RunState,
    conversation: Conversation,
    splicer: Splicer,
    secrets: Secrets,
    _lock: RunLock,
}

impl Journal {
    /// Starts an empty journal. Its header is written with its first event, on which it depends.
    pub fn create(dirs: &Dirs, id: &str) -> Result<Self> {
        host::fs::private_dir(&dirs.run(id))?;
        Self::lock(dirs, id)
    }

    /// Starts a journal with a copy of the `parent`'s events up to the end of `step`.
    pub fn branch(
        dirs: &Dirs,
        id: &str,
        parent: &Reader,
        step: usize,
        also_requires: &[String],
    ) -> Result<Self> {
        let mut events = parent.events_through(step)?;
        let mut journal = Self::create(dirs, id)?;
        let mut requires = parent.state().requires.clone();
        for entry in also_requires {
            if !requires.contains(entry) {
                requires.push(entry.clone());
            }
        }
        journal.write_header(&requires)?;
        io::copy(&mut events, &mut journal.file).or_failed(cannot_write(&journal.path))?;
        journal.catch_up(Reader::open(&journal.path)?)?;
        Ok(journal)
    }

    /// Opens a journal to go on with it. A torn last line is cut off.
    pub fn open(dirs: &Dirs, id: &str) -> Result<Self> {
        let reader = Reader::open(&dirs.journal(id))?;
        let mut journal = Self::lock(dirs, id)?;
        journal.catch_up(reader)?;
        Ok(journal)
    }

    /// Becomes the run's writer, with nothing folded.
    fn lock(dirs: &Dirs, id: &str) -> Result<Self> {
        let lock = RunLock::take(dirs, id)?;
        let path = dirs.journal(id);
        Ok(Self {
            file: host::fs::private_log(&path).or_failed(cannot_write(&path))?,
            path,
            len: 0,
            state: RunState::new(id),
            conversation: Conversation::default(),
            splicer: Splicer::default(),
            secrets: Secrets::from_env(),
            _lock: lock,
        })
    }

    /// Folds the events that the file holds, through a reader that has folded none.
    fn catch_up(&mut self, mut reader: Reader) -> Result<()> {
        reader.advance_with(|record, _| self.conversation.apply(&record.event))?;
        reader.check_is_intact()?;
        self.end_file_at(reader.offset())
            .or_failed(cannot_write(&self.path))?;
        let was_torn = reader.is_torn();
        self.state = reader.into_state();
        if was_torn {
            let text = "the journal's last line was torn by a crash, and was skipped".into();
            self.append(Event::Note { text })?;
        }
        Ok(())
    }

    /// Cuts the file after its last whole line, which an editor may have saved without its end.
    fn end_file_at(&mut self, len: u64) -> io::Result<()> {
        self.file.set_len(len)?;
        self.len = len;
        let mut last_byte = [0];
        self.file
            .read_exact_at(&mut last_byte, len.saturating_sub(1))?;
        if last_byte != *b"\n" {
            self.file.write_all(b"\n")?;
            self.len += 1;
        }
        Ok(())
    }

    pub fn state(&self) -> &RunState {
        &self.state
    }

    /// Closes the journal, which lets go of the run's lock.
    pub fn into_state(self) -> RunState {
        self.state
    }

    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    /// The form in which a request's body is stored. Each splice must then be appended, because
    /// the next one builds on it.
    pub fn splice(&mut self, purpose: Purpose, body: &Bytes) -> Splice {
        self.splicer.splice(purpose, body)
    }

    /// The like for a watched agent's request. It is scrubbed first, since a splice counts
    /// the bytes of what is stored.
    pub fn splice_in_chain(&mut self, chain: usize, body: &Bytes) -> Splice {
        // It has been read as JSON, so it is text.
        let text = str::from_utf8(body).unwrap_or_default();
        if !self.secrets.appear_in_json(text) {
            return self.splicer.splice_in_chain(chain, body);
        }
        let scrubbed = self.secrets.as_in_json().scrub(text);
        self.splicer.splice_in_chain(chain, &scrubbed.into())
    }

    pub fn keep_secret(&mut self, keys: Vec<String>) {
        self.secrets.add(keys);
    }

    /// Scrubs, writes and folds one event, and returns it as it was stored.
    pub fn append(&mut self, event: Event) -> Result<Record> {
        if self.len == 0 {
            match &event {
                Event::Started { requires, .. } => self.write_header(requires)?,
                _ => self.write_header(&[])?,
            }
        }
        let mut record = self.stamp(event);
        let mut line = serde_json::to_string(&record).or_failed("cannot encode an event")?;
        if self.secrets.appear_in_json(&line) {
            line = self.scrubbed_line(&record)?;
            // The folds get what was stored, so that they are the same as any reader's.
            record = record::parse(line.as_bytes(), RecordContext::after(&self.state))
                .ok_or_else(|| Error::failed("a secret could not be scrubbed"))?;
        }
        line.push('\n');
        let offset = self.len;
        self.write_line(&line)?;
        self.fold(&record, offset);
        Ok(record)
    }

    /// Folds an event without storing it, for an ending that the disk has no room for.
    pub fn fold_unstored(&mut self, event: Event) -> Record {
        let record = self.stamp(event);
        self.fold(&record, self.len);
        record
    }

    /// Saves the summary that listings read in place of the journal. If that fails, they fold the
    /// journal.
    pub fn save_summary(&self) {
        let summary = Summary::of(&self.state, self.len);
        summary
            .save_beside(&self.path)
            .or_log("save the run's summary");
    }

    fn stamp(&self, event: Event) -> Record {
        Record {
            seq: self.state.next_seq,
            // The system's clock can be set back, and a run's must not be.
            at: host::now_ms().max(self.state.last_at),
            event,
        }
    }

    fn scrubbed_line(&self, record: &Record) -> Result<String> {
        let mut fields = serde_json::to_value(record).or_failed("cannot encode an event")?;
        self.scrub_all_but_names(&mut fields["data"]);
        Ok(fields.to_string())
    }

    fn scrub_all_but_names(&self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                for item in items {
                    self.scrub_all_but_names(item);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    if FREE_FORM_FIELDS.contains(&name.as_str()) {
                        self.secrets.scrub_json(field);
                    } else if !FIELDS_THAT_NAME_FILES.contains(&name.as_str()) {
                        self.scrub_all_but_names(field);
                    }
                }
            }
            _ => self.secrets.scrub_json(value),
        }
    }

    fn write_header(&mut self, requires: &[String]) -> Result<()> {
        self.write_line(&JournalHeader::line(&self.state.id, requires))
    }

    fn write_line(&mut self, line: &str) -> Result<()> {
        if let Err(cause) = self.file.write_all(line.as_bytes()) {
            // Half a line would swallow the next one.
            self.file
                .set_len(self.len)
                .or_log("cut half a line off the journal");
            let fix = "free some disk space, for example with `spinloop-tui runs --prune 30d`, \
                       then resume the run";
            return Err(Error::failed(cause)
                .context(cannot_write(&self.path))
                .help(fix));
        }
        self.len += line.len() as u64;
        Ok(())
    }

    fn fold(&mut self, record: &Record, offset: u64) {
        self.state.apply(record, offset);
        // A watched agent keeps its own, and ours would only grow.
        if !self.state.spec.is_watched() {
            self.conversation.apply(&record.event);
        }
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
