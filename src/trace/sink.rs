//! Writes and folds converted events on a second thread, while the first goes on parsing.

use std::fs::File;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::JoinHandle;

use serde_json::Value;

use crate::domain::{Context, Error, Record, Result};
use crate::state::RunState;
use crate::store::Reader;

const BATCH: usize = 128;

#[expect(
    clippy::large_enum_variant,
    reason = "nearly all lines are records, and boxing them would only add work"
)]
pub enum Line {
    Record(Record),
    /// One of our own events, perhaps of a kind that we do not know.
    Copied(Value),
}

/// A journal that has no name on disk.
pub struct Sink {
    batch: Vec<Line>,
    batches: SyncSender<Vec<Line>>,
    /// Written batches come back, because freeing them on the other thread makes both wait for the allocator.
    written: Receiver<Vec<Line>>,
    worker: JoinHandle<io::Result<(File, Option<RunState>)>>,
}

impl Sink {
    pub fn new() -> Result<Self> {
        let mut file = tempfile::tempfile().or_failed("cannot create a temporary file")?;
        let (batches, received) = mpsc::sync_channel::<Vec<Line>>(8);
        let (give_back, written) = mpsc::channel();
        let worker = std::thread::spawn(move || {
            let (mut state, mut written, mut bytes) = (Some(RunState::new("")), 0, Vec::new());
            for batch in received {
                for line in &batch {
                    match line {
                        Line::Record(record) => {
                            state.iter_mut().for_each(|state| {
                                state.apply(record, written + bytes.len() as u64)
                            });
                            serde_json::to_writer(&mut bytes, record)?;
                        }
                        Line::Copied(event) => {
                            state = None;
                            serde_json::to_writer(&mut bytes, event)?;
                        }
                    }
                    bytes.push(b'\n');
                }
                file.write_all(&bytes)?;
                written += bytes.len() as u64;
                bytes.clear();
                let _ = give_back.send(batch);
            }
            Ok((file, state))
        });
        Ok(Self {
            batch: Vec::new(),
            batches,
            written,
            worker,
        })
    }

    pub fn push(&mut self, line: Line) {
        self.batch.push(line);
        if self.batch.len() == BATCH {
            let mut empty = self.written.try_recv().unwrap_or_default();
            empty.clear();
            // A worker that has failed says why in `finish`.
            let _ = self.batches.send(std::mem::replace(&mut self.batch, empty));
        }
    }

    pub fn finish(self, id: &str) -> Result<Reader> {
        let _ = self.batches.send(self.batch);
        drop(self.batches);
        let written = self
            .worker
            .join()
            .map_err(|_| Error::failed("the trace could not be converted"))?;
        match written.or_failed("cannot write a temporary file")? {
            (file, Some(state)) => Reader::folded(
                file,
                RunState {
                    id: id.to_owned(),
                    ..state
                },
            ),
            (file, None) => Ok(Reader::over(file, 0, id)),
        }
    }
}
