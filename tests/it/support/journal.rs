//! A run's journal, read as docs/formats.md describes it.

use std::collections::HashMap;
use std::fs;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Project, Reason, until};

pub struct Journal {
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    at: u64,
    kind: String,
    data: Value,
}

/// A file that a `changed` or an `ended` event lists.
#[derive(Debug, Deserialize)]
pub struct Change {
    pub path: String,
    pub patch: String,
    pub after: Option<Version>,
}

#[derive(Debug, Deserialize)]
pub struct Version {
    pub blob: String,
}

/// The data of an `ended` event.
#[derive(Deserialize)]
pub struct Ended {
    pub ending: Ending,
    pub changes: Vec<Change>,
}

#[derive(Deserialize)]
pub struct Ending {
    pub reason: Reason,
}

#[derive(Deserialize)]
struct Requested {
    purpose: String,
    body: Splice,
}

/// The first `keep` bytes of the previous request in its chain, then `text`, and then the last
/// `keep_end` bytes.
#[derive(Deserialize)]
struct Splice {
    keep: usize,
    #[serde(default)]
    keep_end: usize,
    #[serde(default)]
    chain: usize,
    text: String,
}

impl Journal {
    /// Skips the header, and a last line that is still being written.
    pub fn parse(text: &str) -> Self {
        let events = text.split_inclusive('\n').skip(1);
        let whole = events.filter(|line| line.ends_with('\n'));
        let records = whole.map(|line| serde_json::from_str(line).unwrap());
        Self {
            records: records.collect(),
        }
    }

    pub fn kinds(&self) -> Vec<&str> {
        self.records.iter().map(|record| &*record.kind).collect()
    }

    /// The time from the first event to the last.
    pub fn duration_ms(&self) -> u64 {
        self.records.last().unwrap().at - self.records[0].at
    }

    pub fn count(&self, kind: &str) -> usize {
        self.data_of(kind).count()
    }

    /// One field of every event of a kind.
    pub fn fields<T: DeserializeOwned>(&self, kind: &str, field: &str) -> Vec<T> {
        let read = |data: &Value| T::deserialize(&data[field]).unwrap();
        self.data_of(kind).map(read).collect()
    }

    /// What the run remarked on for the person, a line for each note.
    pub fn notes(&self) -> String {
        self.fields::<String>("note", "text").join("\n")
    }

    /// The messages that were put into the conversation between steps.
    pub fn told(&self) -> Vec<String> {
        self.fields("told", "text")
    }

    /// Every change to a file, by any author, in order.
    pub fn changes(&self) -> Vec<Change> {
        let batches = self.fields::<Vec<Change>>("changed", "changes");
        batches.into_iter().flatten().collect()
    }

    /// The latest end of the run.
    pub fn ended(&self) -> Option<Ended> {
        let data = self.data_of("ended").last()?;
        Some(Ended::deserialize(data).unwrap())
    }

    /// The whole body of each request to the model that does the work.
    pub fn actor_requests(&self) -> Vec<String> {
        let mut bodies = Vec::new();
        let mut chains: HashMap<usize, String> = HashMap::new();
        for splice in self.splices("act") {
            let body = chains.entry(splice.chain).or_default();
            body.replace_range(splice.keep..body.len() - splice.keep_end, &splice.text);
            bodies.push(body.clone());
        }
        bodies
    }

    /// The body of the last request to that model, which holds all that it was told.
    pub fn last_actor_request(&self) -> String {
        self.actor_requests().pop().expect("the model was asked")
    }

    /// The body of each request to the judge. They share nothing with an earlier one.
    pub fn judge_requests(&self) -> Vec<String> {
        self.splices("judge").map(|splice| splice.text).collect()
    }

    fn splices(&self, purpose: &str) -> impl Iterator<Item = Splice> {
        self.data_of("requested")
            .map(|data| Requested::deserialize(data).unwrap())
            .filter(move |request| request.purpose == purpose)
            .map(|request| request.body)
    }

    fn data_of(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.records
            .iter()
            .filter(move |record| record.kind == kind)
            .map(|record| &record.data)
    }
}

impl Project {
    pub fn journal_of(&self, run: &str) -> Journal {
        Journal::parse(&self.journal_text(run))
    }

    /// The journal's bytes, for tests of what is stored rather than of what happened.
    pub fn journal_text(&self, run: &str) -> String {
        fs::read_to_string(self.path(&journal_file(run))).unwrap()
    }

    pub fn replace_journal(&self, run: &str, text: &str) {
        self.write(&journal_file(run), text);
    }

    /// Waits until some run has recorded an event of this kind, and returns that run's journal.
    #[track_caller]
    pub fn wait_for_event(&self, kind: &str) -> Journal {
        self.wait_for_any_event(&[kind])
    }

    #[track_caller]
    pub fn wait_for_any_event(&self, kinds: &[&str]) -> Journal {
        let has_one = |journal: &Journal| kinds.iter().any(|kind| journal.count(kind) > 0);
        let mut found = None;
        until(&format!("an event of {kinds:?}"), || {
            found = self.all_journals().into_iter().find(has_one);
            found.is_some()
        });
        found.unwrap()
    }

    /// A run that is only just starting may have no folder or no journal yet.
    fn all_journals(&self) -> Vec<Journal> {
        let Ok(runs) = fs::read_dir(self.path("../data/runs")) else {
            return Vec::new();
        };
        let mut journals = Vec::new();
        for run in runs.flatten() {
            if let Ok(text) = fs::read_to_string(run.path().join("events.jsonl")) {
                journals.push(Journal::parse(&text));
            }
        }
        journals
    }
}

fn journal_file(run: &str) -> String {
    format!("../data/runs/{run}/events.jsonl")
}
