//! One model call of a foreign trace, in the form that every importer builds.

use jiff::Timestamp;
use serde_json::Value;

use crate::domain::{Call, CallStatus, Reply, Usd, Verdict};

#[derive(Default)]
pub struct ForeignStep {
    /// Milliseconds since 1970, or 0 when the trace does not say.
    pub at: u64,
    pub reply: Reply,
    /// One for each of the reply's calls, which [`Self::add_call`] sees to.
    pub results: Vec<Option<ForeignResult>>,
    pub cost: Option<Usd>,
    /// Empty when the trace does not say.
    pub model: String,
    pub is_sub_agent: bool,
    pub verdict: Option<Verdict>,
    pub is_reverted: bool,
    /// What the person said after it.
    pub told: Vec<String>,
}

pub struct ForeignResult {
    pub status: CallStatus,
    pub output: String,
}

impl ForeignStep {
    pub fn add_call(&mut self, call: Call) {
        self.reply.calls.push(call);
        self.results.push(None);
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
    /// What the person said before the first step.
    pub opening: Vec<String>,
    pub steps: Vec<ForeignStep>,
    /// How many records were unknown or damaged.
    pub skipped: usize,
}

impl ForeignTranscript {
    pub fn person_said(&mut self, words: String) {
        match self.steps.last_mut() {
            Some(step) => step.told.push(words),
            None => self.opening.push(words),
        }
    }
}
