//! The one way into a live run's journal. Whatever is written, the observers are shown.

use bytes::Bytes;

use super::setup::Observer;
use crate::domain::{
    Author, Call, Change, Displaced, Ending, Event, LogFailure, Purpose, Reason, Record, Result,
    Speaker, Splice,
};
use crate::state::{Conversation, Outcome, RunState};
use crate::store::{Journal, Reader};

pub struct Recorder {
    journal: Journal,
    observers: Vec<Observer>,
    /// The calls of the latest reply, with the secrets that the journal leaves out. Scrubbing is
    /// for what is stored, shown and sent, and must not change what a call writes.
    calls_as_made: Vec<Call>,
}

impl Recorder {
    pub fn new(journal: Journal, observers: Vec<Observer>) -> Self {
        Self {
            journal,
            observers,
            calls_as_made: Vec::new(),
        }
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        self.remember_calls(&event);
        let record = self.journal.append(event)?;
        self.show(&record);
        Ok(())
    }

    fn remember_calls(&mut self, event: &Event) {
        match event {
            Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            } => self.calls_as_made.clone_from(&reply.calls),
            Event::CallEdited { arguments } => {
                let pending = self.state().turn.calls_done;
                if let Some(call) = self.calls_as_made.get_mut(pending) {
                    call.arguments = arguments.clone();
                }
            }
            _ => {}
        }
    }

    /// The pending call as the model made it. `None` if it was made to an earlier process.
    pub fn pending_call_as_made(&self) -> Option<Call> {
        self.calls_as_made
            .get(self.state().turn.calls_done)
            .cloned()
    }

    fn show(&mut self, record: &Record) {
        for observer in &mut self.observers {
            observer(record, self.journal.state());
        }
    }

    /// Says something to the person. It is stored, and shown, as a note.
    pub fn remark(&mut self, text: impl Into<String>) -> Result<()> {
        self.record(Event::Note { text: text.into() })
    }

    /// Says something to the model.
    pub fn tell(&mut self, source: Speaker, text: String) -> Result<()> {
        self.record(Event::Told { source, text })
    }

    /// Records nothing when nothing has changed.
    pub fn record_changes(&mut self, by: Author, changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.record(Event::Changed { by, changes })
    }

    pub fn record_displaced(&mut self, files: Vec<Displaced>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        self.record(Event::Displaced { files })
    }

    /// A path is named only once in a run.
    pub fn record_destroyed(&mut self, mut paths: Vec<String>) -> Result<()> {
        paths.retain(|path| !self.state().safekeeping.destroyed().contains(path));
        if paths.is_empty() {
            return Ok(());
        }
        self.record(Event::Destroyed { paths })
    }

    /// Begins to wind the run down.
    pub fn stop(&mut self, reason: Reason, detail: impl Into<String>) -> Result<()> {
        let detail = detail.into();
        self.record(Event::Stopping { reason, detail })
    }

    /// Cannot fail: an ending that the disk has no room for is still this process's result.
    pub fn record_ending(&mut self, ending: Ending, changes: Vec<Change>) {
        let ended = Event::Ended {
            ending: ending.clone(),
            changes,
        };
        if self.record(ended).or_log("store the ending").is_none() {
            let changes = Vec::new();
            let record = self.journal.fold_unstored(Event::Ended { ending, changes });
            self.show(&record);
        }
        self.save_summary();
    }

    /// Brings the run's line in listings up to date.
    pub fn save_summary(&self) {
        self.journal.save_summary();
    }

    /// A request's body in the form in which it is stored.
    pub fn splice(&mut self, purpose: Purpose, body: &Bytes) -> Splice {
        self.journal.splice(purpose, body)
    }

    /// The like for a watched agent's request, which may hold secrets.
    pub fn splice_in_chain(&mut self, chain: usize, body: &Bytes) -> Splice {
        self.journal.splice_in_chain(chain, body)
    }

    /// Has the journal leave these out from now on.
    pub fn keep_secret(&mut self, keys: Vec<String>) {
        self.journal.keep_secret(keys);
    }

    /// The text without the secrets that the journal would leave out.
    pub fn scrub(&self, text: &str) -> String {
        self.journal.secrets().scrub(text)
    }

    pub fn state(&self) -> &RunState {
        self.journal.state()
    }

    pub fn conversation(&self) -> &Conversation {
        self.journal.conversation()
    }

    /// The run's result so far. It has every step, so this reads the whole journal.
    pub fn outcome(&self) -> Result<Outcome> {
        Reader::load(self.journal.path())?.outcome_as(self.state())
    }

    pub fn into_state(self) -> RunState {
        self.journal.into_state()
    }
}
