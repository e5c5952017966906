//! Runs for the views' tests, told event by event and folded as a journal would be.

use serde_json::json;

use super::details::DetailCache;
use super::{Cursor, Viewpoint};
use crate::domain::{
    Author, Call, CallStatus, Change, Check, Doubt, Ending, Event, FailedTest, Purpose, Reading,
    Reason, Record, Reply, Spec, StageResult, Usage, Usd, Verdict,
};
use crate::improve::{Assignment, Role};
use crate::state::RunState;

/// The one command of every sketch's gate.
pub const GATE: &str = "make test";
const TESTS_IN_THE_GATE: u32 = 10;

pub struct Sketch {
    pub state: RunState,
    details: DetailCache,
}

impl Sketch {
    /// A gated run that has not taken its first step.
    pub fn new() -> Self {
        let spec = Spec {
            goal: "Make the tests pass.".into(),
            gate: vec![Check::Command(GATE.into())],
            ..Spec::default()
        };
        let blank = Self {
            state: RunState::new("sketch"),
            details: DetailCache::default(),
        };
        blank.then(Event::Started {
            spec: Box::new(spec),
            requires: Default::default(),
        })
    }

    pub fn then(mut self, event: Event) -> Self {
        let record = Record {
            seq: 0,
            at: 0,
            event,
        };
        self.state.apply(&record, 0);
        self.details.apply(self.state.step(), &record.event);
        self
    }

    pub fn step(self) -> Self {
        self.then(Event::StepStarted {})
    }

    pub fn said(self, words: &str) -> Self {
        self.replied(Reply::saying(words), Usd::ZERO)
    }

    /// A reply of 20 tokens to a request of 100, which took half a second.
    pub fn paid(self, dollars: &str) -> Self {
        let usage = Usage {
            input_tokens: 100,
            output_tokens: 20,
            ..Usage::default()
        };
        let reply = Reply {
            usage: Some(usage),
            ..Reply::default()
        };
        self.replied(reply, usd(dollars))
    }

    pub fn asked_to_read(self, paths: &[&str]) -> Self {
        let read = |path| Call::new("", "read_file", json!({ "path": path }));
        self.called(paths.iter().map(read).collect())
    }

    pub fn called(self, calls: Vec<Call>) -> Self {
        let reply = Reply {
            calls,
            ..Reply::default()
        };
        self.replied(reply, Usd::ZERO)
    }

    fn replied(self, reply: Reply, cost: Usd) -> Self {
        self.then(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: Some(cost),
            ms: 500,
        })
    }

    pub fn call_ended(self, status: CallStatus, output: &str) -> Self {
        self.then(Event::CallFinished {
            status,
            id: String::new(),
            output: output.into(),
            ms: 0,
            whole: None,
        })
    }

    pub fn wrote(self, path: &str) -> Self {
        self.changed(Author::Model, path)
    }

    pub fn changed(self, by: Author, path: &str) -> Self {
        let changes = vec![Change::between(path, "old\n", "new\n")];
        self.then(Event::Changed { by, changes })
    }

    /// The gate runs, and these tests fail. With none it is green.
    pub fn failing(self, tests: &[&str]) -> Self {
        self.verified(verdict_failing(tests))
    }

    pub fn doubting(self, doubt: Doubt) -> Self {
        self.verified(verdict_doubting(doubt))
    }

    pub fn verified(self, verdict: Verdict) -> Self {
        let until = None;
        self.then(Event::Verified { verdict, until })
    }

    pub fn shelved_for(self, step: usize) -> Self {
        self.then(Event::Reverted {
            to_step: step,
            message: String::new(),
            kept: Vec::new(),
            shelved: true,
        })
    }

    pub fn reverted_to(self, step: usize) -> Self {
        self.then(Event::Reverted {
            to_step: step,
            message: String::new(),
            kept: Vec::new(),
            shelved: false,
        })
    }

    pub fn assigned(self, cycle: u32, role: Role) -> Self {
        let assignment = Assignment {
            cycle,
            role,
            attempt: 0,
        };
        let task = assignment.task(String::new());
        self.then(Event::Assigned { task })
    }

    pub fn ended(self, reason: Reason) -> Self {
        let ending = Ending {
            reason,
            evidence: None,
            detail: String::new(),
        };
        let changes = Vec::new();
        self.then(Event::Ended { ending, changes })
    }

    /// Seen by someone who follows it as it runs.
    pub fn live(&self) -> Viewpoint<'_> {
        Viewpoint {
            is_live: true,
            ..self.replayed()
        }
    }

    /// Seen afterwards, at its last step.
    pub fn replayed(&self) -> Viewpoint<'_> {
        Viewpoint {
            state: &self.state,
            details: &self.details,
            findings: &[],
            cursor: Cursor::Following,
            is_live: false,
            now_ms: 0,
        }
    }

    /// Seen afterwards, at one step.
    pub fn at(&self, step: usize) -> Viewpoint<'_> {
        Viewpoint {
            cursor: Cursor::At(step),
            ..self.replayed()
        }
    }
}

pub fn verdict_failing(tests: &[&str]) -> Verdict {
    let failed_test = |name: &&str| FailedTest {
        name: (*name).into(),
        ..FailedTest::default()
    };
    let failed = tests.len() as u32;
    let reading = Reading {
        failed,
        passed: Some(TESTS_IN_THE_GATE - failed),
        failing: tests.iter().map(failed_test).collect(),
        ..Reading::default()
    };
    let stage = StageResult {
        name: GATE.into(),
        passed: tests.is_empty(),
        reading: Some(reading),
        ..StageResult::default()
    };
    Verdict::of(vec![stage])
}

pub fn verdict_doubting(doubt: Doubt) -> Verdict {
    Verdict::of(vec![StageResult {
        name: GATE.into(),
        doubt: Some(doubt),
        ..StageResult::default()
    }])
}

pub fn usd(dollars: &str) -> Usd {
    dollars.parse().unwrap()
}
