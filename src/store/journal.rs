//! The run's journal: one event per line, only ever appended.
//!
//! An event is written before its effect begins. After a crash the journal may
//! name a call that never finished, but no call has run unrecorded.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde_json::json;

use super::{JOURNAL_FORMAT, Reader, Summary, parse_record};
use crate::domain::{Context, Error, Event, FORMAT_VERSION, Record, Result};
use crate::host::{self, Dirs, Secrets};
use crate::state::{Conversation, RunState};

/// The writer, with the folds of everything written so far. It holds the run's lock.
pub struct Journal {
    file: File,
    path: PathBuf,
    len: u64,
    secrets: Secrets,
    _lock: File,
    pub state: RunState,
    pub conversation: Conversation,
}

impl Journal {
    pub fn create(dirs: &Dirs, id: &str) -> Result<Self> {
        Self::branch(dirs, id, io::empty())
    }

    /// Starts a journal with events copied from another.
    pub fn branch(dirs: &Dirs, id: &str, mut events: impl Read) -> Result<Self> {
        host::fs::private_dir(&dirs.run(id))?;
        let path = dirs.journal(id);
        let header = json!({"format": JOURNAL_FORMAT, "version": FORMAT_VERSION, "run": id});
        let mut write = || {
            let mut file = host::fs::private_log(&path)?;
            file.write_all(format!("{header}\n").as_bytes())?;
            io::copy(&mut events, &mut file)
        };
        write().or_failed(format_args!("cannot write {}", path.display()))?;
        Self::open(dirs, id)
    }

    /// Opens a journal to go on with it. A torn last line is cut off.
    pub fn open(dirs: &Dirs, id: &str) -> Result<Self> {
        let lock = super::lock::hold_run(dirs, id)?;
        let path = dirs.journal(id);
        let mut reader = Reader::open(&path)?;
        let mut conversation = Conversation::default();
        reader.advance_with(|record, _| conversation.apply(&record.event))?;
        if reader.skipped > 0 {
            return Err(Error::input(format!(
                "run {id} holds {} events that this version cannot read",
                reader.skipped
            ))
            .help("upgrade spinloop-tui to go on with it; `replay` shows the rest"));
        }
        let doing = format!("cannot write {}", path.display());
        let file = host::fs::private_log(&path).or_failed(&doing)?;
        let (len, torn) = (reader.offset(), reader.torn);
        file.set_len(len).or_failed(&doing)?;
        // An editor may have saved the last line without its end.
        let mut last = [b'\n'];
        file.read_exact_at(&mut last, len.saturating_sub(1))
            .or_failed(&doing)?;
        let len = len
            + if last == [b'\n'] {
                0
            } else {
                (&file).write(b"\n").or_failed(&doing)? as u64
            };
        let state = reader.into_state();
        let mut journal = Self {
            file,
            path,
            len,
            secrets: Secrets::from_env(),
            _lock: lock,
            state,
            conversation,
        };
        if torn {
            journal.append(Event::Note {
                text: "the journal's last line was torn by a crash, and was skipped".into(),
            })?;
        }
        Ok(journal)
    }

    /// Scrubs, writes and folds one event, and returns it as it was stored.
    pub fn append(&mut self, event: Event) -> Result<Record> {
        let mut record = Record {
            seq: self.state.next_seq,
            at: host::now_ms().max(self.state.last_at),
            event,
        };
        let mut line = serde_json::to_string(&record).or_failed("cannot encode an event")?;
        if self.secrets.appear_in_json(&line) {
            let mut value = serde_json::to_value(&record).or_failed("cannot encode an event")?;
            self.secrets.scrub_json(&mut value["data"]);
            line = value.to_string();
            record = parse_record(line.as_bytes(), &self.state)
                .ok_or_else(|| Error::failed("a secret could not be scrubbed"))?;
        }
        line.push('\n');
        if let Err(cause) = self.file.write_all(line.as_bytes()) {
            // Half a line would swallow the next one.
            let _ = self.file.set_len(self.len);
            return Err(Error::failed(format!("cannot write {}: {cause}", self.path.display()))
                .help("free some disk space, for example with `spinloop-tui runs --prune 30d`, then resume the run"));
        }
        self.fold(&record);
        self.len += line.len() as u64;
        Ok(record)
    }

    /// Folds an event without storing it, for an ending that the disk has no room for.
    pub fn fold(&mut self, record: &Record) {
        self.state.apply(record, self.len);
        self.conversation.apply(&record.event);
    }

    /// Saves the summary that listings read in place of the journal. They fold the journal if this fails.
    pub fn save_summary(&self) {
        if let Ok(summary) = serde_json::to_vec(&Summary::of(&self.state, self.len)) {
            let path = self.path.with_file_name("summary.json");
            let _ = host::fs::private_log(&path).map(|_| host::fs::write_whole(&path, &summary));
        }
    }

    pub fn path(&self) -> &std::path::Path {
        &self.path
    }

    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }
}
