//! A run's files, as protection asks about them.

use std::collections::HashSet;

use crate::domain::{Author, Entry, Result};
use crate::gate::{Project, Substitute};
use crate::state::RunState;
use crate::workspace::Workspace;

const FILE_TYPE_BITS: u32 = 0o170_000;
const LINK_TYPE: u32 = 0o120_000;

pub struct RunFiles<'a> {
    workspace: &'a Workspace,
    state: &'a RunState,
    /// What the gate created and the person has not touched, such as a new test's snapshot. The
    /// person left no such file, so nothing in it is theirs.
    made_by_gate: HashSet<&'a str>,
}

impl<'a> RunFiles<'a> {
    pub fn new(workspace: &'a Workspace, state: &'a RunState) -> Self {
        let mut made_by_gate = HashSet::new();
        for (mark, change) in state.files.by_others() {
            let path = change.path.as_str();
            let creates = change.before.is_none() && state.files.is_first_change(mark);
            if creates && change.by == Author::Gate {
                made_by_gate.insert(path);
            } else if change.by.is_outside() {
                made_by_gate.remove(path);
            }
        }
        Self {
            workspace,
            state,
            made_by_gate,
        }
    }

    /// Whether the file is other than the person left it.
    pub fn has_history_of(&self, path: &str) -> bool {
        self.made_by_gate.contains(path) || self.state.files.drift().contains_key(path)
    }

    pub fn original_entry(&self, path: &str) -> Option<Entry> {
        if self.made_by_gate.contains(path) {
            return None;
        }
        match self.state.files.drift().get(path) {
            Some(drift) => drift.original.clone(),
            None => self.workspace.entry(path),
        }
    }

    fn current_entry(&self, path: &str) -> Option<Entry> {
        match self.state.files.drift().get(path) {
            Some(drift) => drift.current.clone(),
            None => self.workspace.entry(path),
        }
    }

    /// A spliced version is stored, so that it can be written like any other.
    pub fn entry_for(&self, path: &str, substitute: &Substitute) -> Result<Option<Entry>> {
        match substitute {
            Substitute::Original => Ok(self.original_entry(path)),
            Substitute::Spliced(bytes) => {
                let present = self.current_entry(path).filter(|entry| !is_link(entry));
                self.workspace.store(bytes, present.as_ref()).map(Some)
            }
        }
    }

    pub fn read(&self, entry: Option<&Entry>) -> Result<Option<Vec<u8>>> {
        let objects = self.workspace.objects();
        entry.map(|entry| objects.read(&entry.blob)).transpose()
    }
}

impl Project for RunFiles<'_> {
    fn paths(&self) -> Vec<&str> {
        self.workspace.recorded_paths().collect()
    }

    fn changed(&self) -> Vec<&str> {
        let drift = self.state.files.drift();
        drift.keys().map(String::as_str).collect()
    }

    fn is_new(&self, path: &str) -> bool {
        self.original_entry(path).is_none() && self.current_entry(path).is_some()
    }

    fn original(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.read(self.original_entry(path).as_ref())
    }

    fn current(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.read(self.current_entry(path).as_ref())
    }

    fn is_released(&self, path: &str) -> bool {
        self.state.released.iter().any(|released| released == path)
    }
}

pub fn is_link(entry: &Entry) -> bool {
    entry.mode & FILE_TYPE_BITS == LINK_TYPE
}
