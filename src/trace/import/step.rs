//! One model call of a foreign trace, in the form that every importer builds.

use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use crate::domain::{Call, CallStatus, Reply, Usage, Usd, Verdict};

#[derive(Default)]
pub struct ForeignStep {
    /// Milliseconds since 1970, or 0 when the trace does not say.
    pub at: u64,
    pub reply: Reply,
    /// One for each of the reply's calls, which [`Self::add_call`] sees to.
    pub results: Vec<Option<ForeignResult>>,
    pub cost: Option<Usd>,
    /// How many of the tokens that it wrote to the cache are kept for an hour, at a dearer rate.
    pub hour_cache_tokens: u64,
    /// Empty when the trace does not say.
    pub model: String,
    pub is_sub_agent: bool,
    pub verdict: Option<Verdict>,
    pub is_reverted: bool,
    /// What came between it and the next step.
    pub asides: Vec<Aside>,
}

/// Words that are neither a reply nor a result.
pub enum Aside {
    Person(String),
    /// What took the place of the conversation so far. It is empty where the trace withholds it.
    Summary(String),
    /// Something for the reader, which the model did not see.
    Remark(String),
}

pub struct ForeignResult {
    pub status: CallStatus,
    pub output: String,
}

impl ForeignStep {
    pub fn add_call(&mut self, call: Call) {
        self.add_finished_call(call, None);
    }

    /// For a format that keeps a call and its result together. `None` is a call that never ended.
    pub fn add_finished_call(&mut self, call: Call, result: Option<ForeignResult>) {
        self.reply.calls.push(call);
        self.results.push(result);
    }

    /// The empty place for the result of the call with this id. Without an id, it is the first
    /// empty place.
    pub fn place_for_result(&mut self, id: Option<&str>) -> Option<&mut Option<ForeignResult>> {
        for (call, place) in self.reply.calls.iter().zip(&mut self.results) {
            if place.is_none() && id.is_none_or(|id| call.id == id) {
                return Some(place);
            }
        }
        None
    }

    /// Gives a call its result. One that no call waits for is dropped.
    pub fn answer(&mut self, id: Option<&str>, result: ForeignResult) {
        if let Some(place) = self.place_for_result(id) {
            *place = Some(result);
        }
    }

    pub fn awaits_results(&self) -> bool {
        self.results.iter().any(Option::is_none)
    }
}

impl ForeignResult {
    /// The result of a command. One whose exit code was not recorded is not known to have failed.
    pub fn of_command(exit_code: Option<i64>, output: String) -> Self {
        let status = match exit_code {
            None | Some(0) => CallStatus::Succeeded,
            Some(_) => CallStatus::Failed,
        };
        Self { status, output }
    }
}

/// Milliseconds since 1970, from an ISO 8601 time or from seconds. Anything else gives 0.
pub fn timestamp(stamp: &Value) -> u64 {
    let ms = match stamp.as_str() {
        Some(text) => {
            // Python leaves the zone out.
            let parsed = text.parse().or_else(|_| format!("{text}Z").parse());
            parsed.map_or(0, Timestamp::as_millisecond)
        }
        None => (stamp.as_f64().unwrap_or(0.0) * 1000.0) as i64,
    };
    ms.max(0) as u64
}

/// The steps of a format whose later lines can still add to an earlier step.
#[derive(Default)]
pub struct ForeignTranscript {
    /// The folder that the agent began in, if the trace says.
    pub folder: Option<PathBuf>,
    /// What came before the first step.
    pub opening: Vec<Aside>,
    pub steps: Vec<ForeignStep>,
    /// Totals that the trace states, where its steps do not add up to them.
    pub total_usage: Option<Usage>,
    /// How many records were unknown or damaged.
    pub skipped: usize,
}

impl ForeignTranscript {
    pub fn began_in(&mut self, folder: &Value) {
        if self.folder.is_none() {
            self.folder = folder.as_str().map(PathBuf::from);
        }
    }

    pub fn person_said(&mut self, words: String) {
        if !words.trim().is_empty() {
            self.add_aside(Aside::Person(words));
        }
    }

    pub fn add_aside(&mut self, aside: Aside) {
        match self.steps.last_mut() {
            Some(step) => step.asides.push(aside),
            None => self.opening.push(aside),
        }
    }

    /// All that the person said, in order.
    pub fn person_s_words(&self) -> impl Iterator<Item = &str> {
        let later = self.steps.iter().flat_map(|step| &step.asides);
        self.opening
            .iter()
            .chain(later)
            .filter_map(|aside| match aside {
                Aside::Person(words) => Some(words.as_str()),
                Aside::Summary(_) | Aside::Remark(_) => None,
            })
    }

    /// Puts the steps of sub-agents, which were read last, where they happened.
    pub fn sort_by_time(&mut self) {
        if self.steps.iter().all(|step| step.at > 0) {
            self.steps.sort_by_key(|step| step.at);
        }
    }
}
