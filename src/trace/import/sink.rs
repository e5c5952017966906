//! A journal that has no name on disk. A second thread writes and folds its events, while the
//! first goes on parsing the trace.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::JoinHandle;

use serde_json::Value;

use crate::domain::{Context, Error, LogFailure, Record, Result};
use crate::state::RunState;
use crate::store::Reader;

/// Lines cross between the threads in batches, because each crossing may have to wake a thread.
const BATCH_LINES: usize = 128;

/// The parser waits when it is this far ahead, which bounds the memory in use.
const MAX_WAITING_BATCHES: usize = 8;

type Batch = Vec<SinkLine>;

pub struct Sink {
    batch: Batch,
    to_worker: SyncSender<Batch>,
    /// Written batches come back to be freed, because freeing them on the other thread makes both
    /// threads wait for the allocator.
    from_worker: Receiver<Batch>,
    /// One of these is freed for each new line, so that the allocator hands the same few blocks
    /// out again. It is slower at taking many back at once.
    written: Batch,
    worker: JoinHandle<io::Result<SinkFile>>,
}

#[expect(
    clippy::large_enum_variant,
    reason = "nearly all lines are records, and boxing them would only add work"
)]
pub enum SinkLine {
    Record(Record),
    /// One of our own events, which only a [`Reader`] knows how to read.
    Copied(Value),
}

impl Sink {
    pub fn new() -> Result<Self> {
        let file = SinkFile {
            file: tempfile::tempfile().or_failed("cannot create a temporary file")?,
            len: 0,
            state: Some(RunState::new("")),
        };
        let (to_worker, batches) = mpsc::sync_channel(MAX_WAITING_BATCHES);
        let (written, from_worker) = mpsc::channel();
        Ok(Self {
            batch: Batch::new(),
            to_worker,
            from_worker,
            written: Batch::new(),
            worker: std::thread::spawn(move || file.write_all(batches, written)),
        })
    }

    pub fn push(&mut self, line: SinkLine) {
        drop(self.written.pop());
        self.batch.push(line);
        if self.batch.len() == BATCH_LINES {
            self.send_batch();
        }
    }

    fn send_batch(&mut self) {
        let written = self.from_worker.try_recv().unwrap_or_default();
        let mut empty = std::mem::replace(&mut self.written, written);
        empty.clear();
        let full = std::mem::replace(&mut self.batch, empty);
        // A worker that has failed says why in `finish`.
        self.to_worker.send(full).or_log("pass on converted events");
    }

    pub fn finish(mut self, id: &str) -> Result<Reader> {
        self.send_batch();
        drop(self.to_worker);
        let Ok(written) = self.worker.join() else {
            return Err(Error::failed("the trace could not be converted"));
        };
        let written = written.or_failed("cannot write a temporary file")?;
        let Some(mut state) = written.state else {
            return Ok(Reader::at_offset(written.file, 0, id));
        };
        state.id = id.to_owned();
        Reader::already_folded(written.file, state)
    }
}

/// The worker's side.
struct SinkFile {
    file: File,
    len: u64,
    /// The fold of what has been written. `None` once a line was copied, and so not folded.
    state: Option<RunState>,
}

impl SinkFile {
    fn write_all(mut self, batches: Receiver<Batch>, written: Sender<Batch>) -> io::Result<Self> {
        let mut bytes = Vec::new();
        for batch in batches {
            for line in &batch {
                self.encode(line, &mut bytes)?;
            }
            self.file.write_all(&bytes)?;
            self.len += bytes.len() as u64;
            bytes.clear();
            written.send(batch).or_log("give back a written batch");
        }
        Ok(self)
    }

    /// Adds a line to the `bytes` that are to be written next, and folds it.
    fn encode(&mut self, line: &SinkLine, bytes: &mut Vec<u8>) -> io::Result<()> {
        match line {
            SinkLine::Record(record) => {
                if let Some(state) = &mut self.state {
                    state.apply(record, self.len + bytes.len() as u64);
                }
                serde_json::to_writer(&mut *bytes, record)?;
            }
            SinkLine::Copied(event) => {
                self.state = None;
                serde_json::to_writer(&mut *bytes, event)?;
            }
        }
        bytes.push(b'\n');
        Ok(())
    }
}
