//! A short way to write journals, and a short way to name what `next` makes of them.

use serde_json::json;

use crate::domain::{
    Author, Billing, Call, CallStatus, Change, Check, Condition, Doubt, Effect, Entry, Event,
    Evidence, Judge, ModelInfo, Opening, Proof, Purpose, Reading, Reason, Record, Reply, Speaker,
    Spec, Splice, StageKind, StageResult, Style, Task, TaskAccess, Usd, Verdict,
};
use crate::engine::next::{Action, next};
use crate::engine::review::Reviewer;
use crate::state::{RunState, Timeline};

/// The tests in the gate of every story.
const TESTS: u32 = 10;
/// The file that is changed, where it does not matter which.
const FILE: &str = "work.txt";

/// An action without its words, so that a row does not break when a sentence is improved.
#[derive(Debug, PartialEq)]
pub enum Next {
    Baseline,
    Brief,
    Restart,
    HandOver,
    TakeOver,
    Think,
    Call,
    CheckInvariants,
    RollBack,
    Verify,
    Confirm,
    AskAboutDoubt,
    Secure,
    Review(Reviewer),
    Revert,
    Unshelve,
    Limit(Reason),
    Fallback,
    Rest,
    Stop(Reason),
    End(Reason),
    Done(Evidence),
    CloseInSilence,
    CloseWithVerdict,
    CloseWithReminder,
    Nudge,
    Round { number: u32, clean: u32 },
    PassRedTeam,
    AddReview { passed: bool },
    Report { text: String, verified: bool },
    WriteOffRequest(Option<Usd>),
    WriteOffCall,
}

impl From<Action> for Next {
    fn from(action: Action) -> Self {
        match action {
            Action::Baseline => Self::Baseline,
            Action::Brief => Self::Brief,
            Action::Restart => Self::Restart,
            Action::HandOver(_) => Self::HandOver,
            Action::TakeOver(_) => Self::TakeOver,
            Action::Think => Self::Think,
            Action::Call => Self::Call,
            Action::CheckInvariants => Self::CheckInvariants,
            Action::RollBack => Self::RollBack,
            Action::Verify => Self::Verify,
            Action::Review(reviewer) => Self::Review(reviewer),
            Action::Confirm => Self::Confirm,
            Action::AskAboutDoubt => Self::AskAboutDoubt,
            Action::Revert => Self::Revert,
            Action::Unshelve => Self::Unshelve,
            Action::Limit(reason) => Self::Limit(reason),
            Action::Fallback => Self::Fallback,
            Action::Rest => Self::Rest,
            Action::End(ending) => ending.evidence.map_or(Self::End(ending.reason), Self::Done),
            Action::Record(event) => event.into(),
        }
    }
}

impl From<Event> for Next {
    fn from(event: Event) -> Self {
        match event {
            Event::Stopping { reason, .. } => Self::Stop(reason),
            Event::StepEnded { message: None, .. } => Self::CloseInSilence,
            Event::StepEnded { verdict: true, .. } => Self::CloseWithVerdict,
            Event::StepEnded { verdict: false, .. } => Self::CloseWithReminder,
            Event::Nudged { .. } => Self::Nudge,
            Event::Secured {} => Self::Secure,
            Event::RoundStarted { round, clean, .. } => Self::Round {
                number: round,
                clean,
            },
            Event::RedTeamPassed {} => Self::PassRedTeam,
            Event::Reviewed { stage } => Self::AddReview {
                passed: stage.passed,
            },
            Event::Reported { report, verified } => Self::Report {
                text: report,
                verified,
            },
            Event::RequestFailed { cost, .. } => Self::WriteOffRequest(cost),
            Event::CallFinished { .. } => Self::WriteOffCall,
            other => panic!("no rule should record {other:?}"),
        }
    }
}

/// A run that has yet to start.
pub struct Setting(Spec);

pub fn run() -> Setting {
    Setting(Spec {
        goal: "Fix it.".into(),
        model: "ollama:small".into(),
        ..Spec::default()
    })
}

impl Setting {
    pub fn with(mut self, change: impl FnOnce(&mut Spec)) -> Self {
        change(&mut self.0);
        self
    }

    pub fn gated(self) -> Self {
        self.with(|spec| spec.gate.push(Check::Command("test".into())))
    }

    pub fn judged(self) -> Self {
        let judge = Judge {
            rubric: "It reads well.".into(),
            model: None,
        };
        self.with(|spec| spec.judge = Some(judge))
    }

    pub fn by_agent(self) -> Self {
        self.with(|spec| spec.model = "cli:claude".into())
    }

    /// Takes the program from the text of a `.loop` file.
    pub fn programmed(self, source: &str) -> Self {
        let program = crate::lang::Checked::source("story.loop", source)
            .into_spec()
            .unwrap()
            .program;
        self.with(|spec| spec.program = program)
    }

    /// The first two events, and no checkpoint yet.
    pub fn started(self) -> Story {
        let model = ModelInfo {
            spec: self.0.model.as_str().into(),
            billing: Billing::Free,
            ..ModelInfo::default()
        };
        let story = Story {
            state: RunState::new("story"),
            clock_ms: 1,
        };
        story
            .then(Event::Started {
                spec: Box::new(self.0),
                requires: Vec::new(),
            })
            .then(Event::ModelChosen {
                model,
                fresh: false,
            })
    }

    /// Past step 0, with this many tests failing if there is a gate.
    pub fn opened_with(self, failing: u32) -> Story {
        let mut story = self.started().checkpointed();
        if story.state.spec.has_invariants() {
            story = story.invariants_hold();
        }
        if story.state.spec.has_checks() {
            story = story.verified(failing);
        }
        story.briefed().decided()
    }

    pub fn opened(self) -> Story {
        self.opened_with(2)
    }
}

/// A journal so far, folded.
pub struct Story {
    state: RunState,
    clock_ms: u64,
}

impl Story {
    /// Every row also shows that its rule does not read the timeline, which is only for showing.
    pub fn next(mut self) -> Next {
        self.state.timeline = Timeline::default();
        next(&self.state).into()
    }

    pub fn then(mut self, event: Event) -> Self {
        let record = Record {
            seq: self.state.next_seq,
            at: self.clock_ms,
            event,
        };
        self.state.apply(&record, 0);
        self
    }

    /// Records the event that `next` decides on.
    pub fn decided(self) -> Self {
        match next(&self.state) {
            Action::Record(event) => self.then(event),
            Action::End(ending) => self.then(Event::Ended {
                ending,
                changes: Vec::new(),
            }),
            other => panic!("{other:?} is more than an event"),
        }
    }

    pub fn repeated(self, times: usize, step: impl Fn(Self) -> Self) -> Self {
        (0..times).fold(self, |story, _| step(story))
    }

    pub fn an_hour_later(mut self) -> Self {
        self.clock_ms += 3_600_000;
        self.then(Event::Note { text: "".into() })
    }

    pub fn checkpointed(self) -> Self {
        self.then(Event::Baseline {
            hard_links: crate::domain::HardLinks::new(),
            manifest: "manifest".into(),
            files: 1,
            protected: Vec::new(),
        })
    }

    pub fn briefed(self) -> Self {
        let opening = Opening::default();
        self.then(Event::Briefed { opening })
    }

    pub fn shown(self, paths: &[&str]) -> Self {
        let opening = Opening {
            shown: paths.iter().map(|path| path.to_string()).collect(),
            ..Opening::default()
        };
        self.then(Event::Briefed { opening })
    }

    pub fn by_a_small_model(self) -> Self {
        let model = ModelInfo {
            style: Style::Blocks,
            small: true,
            ..ModelInfo::clone(&self.state.model)
        };
        let fresh = false;
        self.then(Event::ModelChosen { model, fresh })
    }

    pub fn closed(self) -> Self {
        self.then(Event::StepEnded {
            message: None,
            verdict: false,
        })
    }

    pub fn stopping(self, reason: Reason) -> Self {
        self.then(Event::Stopping {
            reason,
            detail: String::new(),
        })
    }

    pub fn resumed(self) -> Self {
        self.then(Event::Resumed {})
    }

    pub fn assigned(self, access: TaskAccess) -> Self {
        let task = Task {
            tags: serde_json::Map::new(),
            prompt: "Do this.".into(),
            access,
        };
        self.then(Event::Assigned { task })
    }

    pub fn told_by_person(self) -> Self {
        self.then(Event::Told {
            source: Speaker::Person,
            text: "Also do that.".into(),
        })
    }
}

/// What the model does. Each of these begins a step.
impl Story {
    pub fn requested(self, reserved: Option<Usd>) -> Self {
        let model = self.state.model.spec.clone();
        self.then(Event::StepStarted {}).then(Event::Requested {
            purpose: Purpose::Act,
            model,
            reserved,
            tokens: 0,
            body: Splice::default(),
        })
    }

    pub fn said(self, text: &str) -> Self {
        self.requested(None)
            .replied(Purpose::Act, Reply::saying(text))
    }

    pub fn stopped(self) -> Self {
        self.said("Done.")
    }

    /// A reply with this many calls, of which none has run.
    pub fn asked_for(self, calls: usize) -> Self {
        let reply = Reply {
            calls: vec![Call::new("id", "tool", json!({})); calls],
            ..Reply::default()
        };
        self.requested(None).replied(Purpose::Act, reply)
    }

    pub fn looked(self) -> Self {
        self.asked_for(1).call_began(Effect::Reads).call_ended()
    }

    pub fn ran_a_command(self) -> Self {
        self.asked_for(1).call_began(Effect::Opaque).call_ended()
    }

    pub fn wrote(self) -> Self {
        self.wrote_to(FILE)
    }

    pub fn wrote_to(self, path: &str) -> Self {
        self.asked_for(1)
            .call_began(Effect::Edits)
            .changed(path, Author::Model)
            .call_ended()
    }
}

/// What happens within a step.
impl Story {
    pub fn replied(self, purpose: Purpose, reply: Reply) -> Self {
        self.then(Event::Replied {
            purpose,
            reply,
            cost: Some(Usd::ZERO),
            ms: 0,
        })
    }

    pub fn call_began(self, effect: Effect) -> Self {
        let id = "id".into();
        self.then(Event::CallStarted { id, effect })
    }

    pub fn call_ended(self) -> Self {
        self.call_ended_as(CallStatus::Succeeded)
    }

    pub fn call_ended_as(self, status: CallStatus) -> Self {
        self.then(Event::CallFinished {
            status,
            id: "id".into(),
            output: String::new(),
            ms: 0,
            whole: None,
        })
    }

    pub fn changed_by(self, by: Author) -> Self {
        self.changed(FILE, by)
    }

    /// Gives a file contents that it has not had before.
    fn changed(self, path: &str, by: Author) -> Self {
        let version = |number: usize| Entry {
            blob: format!("version {number}"),
            mode: 0o100_644,
        };
        let change = Change {
            path: path.into(),
            before: Some(version(self.state.files.len())),
            after: Some(version(self.state.files.len() + 1)),
            ..Change::default()
        };
        let changes = vec![change];
        self.then(Event::Changed { by, changes })
    }

    pub fn verified(self, failing: u32) -> Self {
        self.verified_in(0, failing)
    }

    pub fn verified_in(self, ms: u64, failing: u32) -> Self {
        let stage = StageResult {
            ms,
            ..stage_failing(failing)
        };
        self.found(Verdict::of(vec![stage]))
    }

    pub fn doubted(self) -> Self {
        let stage = StageResult {
            doubt: Some(Doubt::NoSummary),
            ..StageResult::default()
        };
        self.found(Verdict::of(vec![stage]))
    }

    pub fn confirmed(self) -> Self {
        let proof = Proof::default();
        self.then(Event::Confirmed { proof })
    }

    /// The original tests fail on work that had seemed green.
    pub fn overturned(self) -> Self {
        self.found(Verdict {
            overturns: true,
            ..Verdict::of(vec![stage_failing(2)])
        })
    }

    fn found(self, verdict: Verdict) -> Self {
        let until = None;
        self.then(Event::Verified { verdict, until })
    }

    pub fn reviewed(self, kind: StageKind, passed: bool) -> Self {
        let stage = StageResult {
            kind,
            passed,
            ..StageResult::default()
        };
        self.then(Event::Reviewed { stage })
    }

    pub fn reverted(self) -> Self {
        self.went_back(false)
    }

    pub fn shelved(self) -> Self {
        self.went_back(true)
    }

    fn went_back(self, shelved: bool) -> Self {
        self.then(Event::Reverted {
            to_step: 0,
            message: String::new(),
            kept: Vec::new(),
            shelved,
        })
    }

    pub fn invariants_hold(self) -> Self {
        let invariants = Vec::new();
        self.then(Event::InvariantsChecked { invariants })
    }

    pub fn invariant_broke(self) -> Self {
        let invariants = vec![Condition {
            source: "state.count < 3".into(),
            holds: false,
            values: "state.count is 3".into(),
        }];
        self.then(Event::InvariantsChecked { invariants })
    }

    pub fn rolled_back(self) -> Self {
        let state = json!({"count": 0});
        self.then(Event::RolledBack { state })
    }
}

fn stage_failing(failing: u32) -> StageResult {
    StageResult {
        passed: failing == 0,
        reading: Some(Reading {
            failed: failing,
            passed: Some(TESTS - failing),
            ..Reading::default()
        }),
        ..StageResult::default()
    }
}
