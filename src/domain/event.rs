//! The journal's vocabulary.
//!
//! This JSON is a stored format: add to it, and never rename or remove. When an event gains a
//! field that it needs, `store::upgrade` supplies that field for the records of earlier releases.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Alert, Answer, Author, CallStatus, Change, Condition, Displaced, Effect, Evidence, HardLinks,
    Inner, Limits, ModelInfo, ModelSettings, ModelSpec, Opening, PauseCause, Proof, Question,
    Reason, Reply, Spec, StageResult, Task, Usage, Usd, Verdict, WorkingCopy,
};

/// The version of journals and traces.
pub const FORMAT_VERSION: u64 = 1;

/// A watched agent's conversations are stored in this many chains of requests.
pub const REQUEST_CHAINS: usize = 16;

/// One line of a journal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub seq: u64,
    /// Milliseconds since 1970, or 0 when a foreign trace does not say.
    pub at: u64,
    #[serde(flatten)]
    pub event: Event,
}

/// The next of a run's models takes over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub to: String,
    pub why: String,
}

/// Something that happened in a run, or that is about to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
pub enum Event {
    // The run and its process.
    /// The first event of every journal.
    Started {
        spec: Box<Spec>,
        /// What a version has to support before it may go on with this run.
        #[serde(default)]
        requires: Vec<String>,
    },
    /// Everything before this was copied from the parent.
    Forked {
        parent: Parent,
        workdir: PathBuf,
        /// What the parent spent beyond the copied events, if this run answers for it.
        carried: Usd,
        /// There when `workdir` is a new copy.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        copy: Option<WorkingCopy>,
        /// The race whose budget this run shares.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        race: Option<String>,
    },
    /// A new process took the run up.
    Resumed {},
    ModelChosen {
        model: ModelInfo,
        /// A person chose it, which also starts a script at its first reply.
        fresh: bool,
    },
    /// The first checkpoint, to which all later changes are relative.
    Baseline {
        manifest: String,
        files: usize,
        protected: Vec<String>,
        #[serde(default, skip_serializing_if = "HardLinks::is_empty")]
        hard_links: HardLinks,
    },
    /// Paths that checkpoints leave out, from now on and whatever becomes of the ignore rules.
    Hidden {
        paths: Vec<String>,
    },
    /// A remark for the person. The model never sees it.
    Note {
        text: String,
    },

    /// The spend has passed a share of the budget that the person wanted to hear of.
    Alerted(Alert),

    // Steps, and the model's part in them.
    /// What the model is given before its first step.
    Briefed {
        opening: Opening,
    },
    /// Nobody was there to answer, and the model was told to try the work first.
    QuestionReturned {
        question: String,
    },
    StepStarted {},
    StepEnded {
        /// The step's last word to the model.
        message: Option<String>,
        /// The message is the gate's latest verdict, which is never masked.
        verdict: bool,
    },
    /// Written before the request is sent, so that a crash cannot hide what it may have cost.
    Requested {
        purpose: Purpose,
        model: ModelSpec,
        /// The most that it can cost, or `None` when the price is unknown.
        reserved: Option<Usd>,
        /// An estimate of the request's size.
        tokens: u64,
        body: Splice,
    },
    Replied {
        purpose: Purpose,
        reply: Reply,
        /// `None` when the price is unknown.
        cost: Option<Usd>,
        ms: u64,
    },
    RequestFailed {
        error: String,
        /// What had arrived of the reply.
        partial: String,
        cost: Option<Usd>,
        /// That is what it cost, and not the most that it can have.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        cost_is_known: bool,
        /// The request will be sent again.
        retry: bool,
    },
    /// The first `exchanges` lose their observations, and the first `dropped` are left out whole.
    Masked {
        exchanges: usize,
        /// Those among the first `exchanges`, counted from 1, that keep theirs.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        spared: Vec<usize>,
        dropped: usize,
    },
    /// Something that an agent did inside its step.
    Inner(Inner),

    // The calls of a watched agent, each of which becomes a step once it is over.
    /// The first thing that the agent is asked. Until then, its name stands for the goal.
    GoalHeard {
        goal: String,
    },
    /// Written before such a call is passed on.
    Forwarded {
        model: ModelSpec,
        /// What the budget has set aside for it.
        reserved: Option<Usd>,
    },
    /// Requests to this route were passed on, and are in no step and no total.
    PassedUnread {
        route: String,
        why: String,
    },
    /// The result of a tool call, in a step that other calls have come after.
    LateResult {
        step: usize,
        /// Its place among that step's calls, from 0.
        call: usize,
        status: CallStatus,
        output: String,
    },

    // Tool calls. A reply's calls run in order, so each of these is about the first unfinished one.
    CallEdited {
        arguments: Value,
    },
    /// Written before the tool runs. A question has none, nor do most calls that are refused.
    CallStarted {
        id: String,
        effect: Effect,
    },
    CallFinished {
        // The status comes first, so that a reader can skim it without reading the output.
        status: CallStatus,
        id: String,
        /// What the model is shown.
        output: String,
        ms: u64,
        /// All of the output, when the model was shown only a part.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        whole: Option<String>,
    },
    Changed {
        by: Author,
        changes: Vec<Change>,
    },
    /// The model has been shown this file as it is now.
    Read {
        path: String,
        /// The id of its bytes, which the checkpoint store need not hold.
        blob: String,
    },
    /// These versions are overwritten. Where we do that ourselves, this is written first.
    Displaced {
        files: Vec<Displaced>,
    },
    /// These paths are gone or changed, and no checkpoint holds them.
    Destroyed {
        paths: Vec<String>,
    },
    /// The whole new state of a `.loop` program.
    StateSet {
        state: Value,
        by: Author,
    },
    InvariantsChecked {
        invariants: Vec<Condition>,
    },
    /// A call broke an invariant and was undone. `state` is the state from before it.
    RolledBack {
        state: Value,
    },

    // The gate.
    Verified {
        verdict: Verdict,
        until: Option<Condition>,
    },
    /// These files changed while the gate ran, so that run counts for nothing.
    Unsettled {
        paths: Vec<String>,
    },
    /// The latest verdict is green and has stood up to the original tests.
    Confirmed {
        proof: Proof,
    },
    /// The work would do as it is. The model goes on, and the run can fall back on these files.
    Secured {},
    /// The judge's or the person's stage, added to the latest verdict.
    Reviewed {
        stage: StageResult,
    },
    /// The files went back to the best state so far, or to the last green one.
    Reverted {
        to_step: usize,
        message: String,
        /// Files that were left alone, because someone else had changed them since.
        kept: Vec<String>,
        /// The work was only cut short, and comes back if the run goes on.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        shelved: bool,
    },
    /// A revert was due, and the person has kept the edits that they had approved.
    RevertDeclined {},
    /// The run goes on, and the work that was shelved at its end is back in the files.
    Unshelved {
        message: String,
        /// Files that were left alone, because the person has changed them since.
        kept: Vec<String>,
    },
    /// The model was told that it repeats itself.
    Nudged {
        message: String,
    },
    /// The model was stuck, and its conversation begins again with this note of what has failed.
    Restarted {
        note: String,
        /// The files that it has read, the latest first, each with the line at which it began.
        read: Vec<(String, Option<usize>)>,
        /// The new conversation is another model's.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        handover: Option<Handover>,
    },
    /// A round of the red team begins.
    RoundStarted {
        round: u32,
        /// The clean rounds in a row before this one.
        clean: u32,
        message: String,
    },
    RedTeamPassed {},

    // The person.
    Told {
        source: Speaker,
        text: String,
    },
    Paused {
        /// The cause in words, for those who read the JSON. Build it with [`Event::paused`].
        why: String,
        cause: PauseCause,
    },
    Continued {},
    Asked {
        question: Question,
    },
    Answered {
        answer: Answer,
    },
    /// From now on these may fail: tests whose names contain a pattern, and tests by whole name.
    Excused {
        patterns: Vec<String>,
        tests: Vec<String>,
    },
    /// The person has taken the latest verdict's doubts as settled.
    DoubtAccepted {},
    LimitsSet {
        limits: Limits,
    },
    SettingsChanged {
        settings: ModelSettings,
    },
    BreakpointsSet {
        breakpoints: Vec<String>,
    },

    // Work that is steered from outside the engine.
    Assigned {
        task: Task,
    },
    /// The current task is over.
    Reported {
        report: String,
        /// The gate passed its work.
        verified: bool,
    },
    /// Names the conversation of the outside agent that this run belongs to.
    Bound {
        conversation: String,
    },
    /// Totals that a foreign trace states, which win over the sums of its steps.
    Totalled {
        usage: Option<Usage>,
        cost: Option<Usd>,
        estimated: bool,
    },

    // The end.
    /// The run winds down: a last gate, the return to the best state, and the fallback turn.
    Stopping {
        reason: Reason,
        detail: String,
    },
    /// Only a resume or a fork adds events after this one.
    Ended {
        ending: Ending,
        /// The net effect of the whole run.
        changes: Vec<Change>,
    },
}

impl Event {
    pub fn paused(cause: PauseCause) -> Self {
        Self::Paused {
            why: cause.to_string(),
            cause,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub reason: Reason,
    /// What proved the work, when the reason is that the goal is met.
    pub evidence: Option<Evidence>,
    pub detail: String,
}

/// The run, and the step of it, that a fork branched from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub run: String,
    pub step: usize,
}

/// What a model is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The next step towards the goal.
    Act,
    Judge,
    /// A program's last words, when it ends without its goal.
    Fallback,
}

/// A request's body: the first `keep` bytes of the last [`Purpose::Act`] request, then `text`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Splice {
    pub keep: usize,
    /// After the text come this many of that request's last bytes.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub keep_end: usize,
    /// The last request is that of this chain, which is below [`REQUEST_CHAINS`].
    #[serde(default, skip_serializing_if = "is_zero")]
    pub chain: usize,
    pub text: String,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// Who said something to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    Person,
    Engine,
}
