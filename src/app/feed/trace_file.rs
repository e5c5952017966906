//! Follows another tool's file, which has to be converted again whenever that tool writes to it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::domain::LogFailure;
use crate::store::Reader;
use crate::trace;

/// A person sees no gain from more readings than five a second.
const SHORTEST_REST: Duration = Duration::from_millis(200);
/// A reading is followed by a rest this many times as long, so a large file slows no viewer.
const REST_PER_READING: u32 = 10;

pub(super) struct TraceFile {
    path: PathBuf,
    /// That of the last reading, if it could be learnt.
    revision: Option<u64>,
    resting_until: Instant,
}

impl TraceFile {
    pub(super) fn at(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            revision: trace::revision(path),
            resting_until: Instant::now(),
        }
    }

    /// Reads the file again if it has changed. If it cannot be read just now, the last
    /// reading stands.
    pub(super) fn read_if_changed(&mut self) -> Option<Reader> {
        let started = Instant::now();
        if started < self.resting_until {
            return None;
        }
        let revision = trace::revision(&self.path)?;
        if self.revision == Some(revision) {
            return None;
        }
        self.revision = Some(revision);
        let reader = trace::open(&self.path).or_log("read a trace file again")?;
        let rest = SHORTEST_REST.max(started.elapsed() * REST_PER_READING);
        self.resting_until = Instant::now() + rest;
        Some(reader)
    }
}
