//! The journal's vocabulary. Its JSON is a stored format: add to it, and never rename or remove.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Answer, Author, Change, Condition, Evidence, Limits, ModelInfo, Question, Reason, Reply, Role,
    Spec, Stage, Usage, Usd, Verdict,
};

/// The version of journals and traces.
pub const FORMAT_VERSION: u64 = 1;

/// One line of a journal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub seq: u64,
    /// Milliseconds since 1970, or 0 when a foreign trace does not say.
    pub at: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Event {
    Started {
        spec: Box<Spec>,
    },
    /// Everything before this was copied from the parent.
    Forked {
        parent: Parent,
        workdir: std::path::PathBuf,
        carried: Usd,
    },
    /// A new process took the run up.
    Resumed {},
    /// `fresh` starts a script at its first reply.
    ModelChosen {
        model: ModelInfo,
        fresh: bool,
    },
    Baseline {
        manifest: String,
        files: usize,
        protected: Vec<String>,
    },
    /// Paths that checkpoints leave out, from now on and whatever becomes of the ignore rules.
    Hidden {
        paths: Vec<String>,
    },
    Note {
        text: String,
    },

    StepStarted {},
    /// `verdict` marks the message as the gate's latest word, which is never masked.
    StepEnded {
        message: Option<String>,
        verdict: bool,
    },
    /// Written before the request is sent. `reserved` is `None` when the price is unknown; `tokens` is an estimate.
    Requested {
        purpose: Purpose,
        model: String,
        reserved: Option<Usd>,
        tokens: u64,
        body: Splice,
    },
    /// `cost` is `None` when the price is unknown.
    Replied {
        purpose: Purpose,
        reply: Reply,
        cost: Option<Usd>,
        ms: u64,
    },
    RequestFailed {
        error: String,
        partial: String,
        cost: Option<Usd>,
        retry: bool,
    },
    /// The first `exchanges` lose their observations, and the first `dropped` leave the conversation.
    Masked {
        exchanges: usize,
        dropped: usize,
    },
    /// Something that an agent did inside its step.
    Inner(Inner),

    CallEdited {
        arguments: Value,
    },
    CallStarted {},
    /// `whole` is there when the model was shown only a part.
    CallFinished {
        output: String,
        ms: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        whole: Option<String>,
    },
    Changed {
        by: Author,
        changes: Vec<Change>,
    },
    StateSet {
        state: Value,
        by: Author,
    },
    InvariantsChecked {
        invariants: Vec<Condition>,
    },
    RolledBack {
        state: Value,
    },

    Verified {
        verdict: Verdict,
        until: Option<Condition>,
    },
    /// The judge's or the person's stage, added to the latest verdict.
    Reviewed {
        stage: Stage,
    },
    /// `kept` names files that someone else had changed since.
    Reverted {
        to_step: usize,
        message: String,
        kept: Vec<String>,
    },
    Nudged {
        message: String,
    },
    /// `clean` counts the clean rounds in a row before this one.
    RoundStarted {
        round: u32,
        clean: u32,
        message: String,
    },
    RedTeamPassed {},

    Told {
        source: Source,
        text: String,
    },
    Paused {
        why: String,
    },
    Continued {},
    Asked {
        question: Question,
    },
    Answered {
        answer: Answer,
    },
    LimitsSet {
        limits: Limits,
    },
    BreakpointsSet {
        breakpoints: Vec<String>,
    },

    /// A role of the prompt cycle begins, in a conversation of its own.
    Assigned {
        task: Task,
    },
    Reported {
        report: String,
        verified: bool,
    },
    /// The conversation of another program that drives this run through its Stop hook.
    Bound {
        conversation: String,
    },
    /// Totals that a foreign trace states, which win over the sums of its steps.
    Totalled {
        usage: Option<Usage>,
        cost: Option<Usd>,
        estimated: bool,
    },

    /// The run will end once the last gate, the return to the best state and the fallback turn are done.
    Stopping {
        reason: Reason,
        detail: String,
    },
    /// `changes` is the net effect of the whole run.
    Ended {
        ending: Ending,
        changes: Vec<Change>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub reason: Reason,
    pub evidence: Option<Evidence>,
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub run: String,
    pub step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Act,
    Judge,
    Fallback,
}

/// A request body, as the first `keep` bytes of the previous actor's request followed by `text`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub keep: usize,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Person,
    Engine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inner {
    pub kind: InnerKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InnerKind {
    Thought,
    Tool,
    Observation,
    Denied,
    Notice,
    /// An event of a type that we do not know, as it was printed.
    Raw,
    /// Marks the step as a sub-agent's.
    SubAgent,
}

impl InnerKind {
    pub fn label(self) -> &'static str {
        [
            "thought",
            "tool",
            "observation",
            "denied",
            "notice",
            "raw",
            "sub-agent",
        ][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub cycle: u32,
    pub role: Role,
    pub attempt: u32,
    pub prompt: String,
}
