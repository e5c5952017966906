//! Where a run stands. [`RunState::apply`], in `fold.rs`, is the only thing that changes it.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::alerts::Alerts;
use super::gate::GateState;
use super::restarts::Restarts;
use super::safekeeping::Safekeeping;
use super::servers::ServerUse;
use super::stall::Stall;
use super::turn::Turn;
use super::{FileLog, Phase, Stopping, Timeline};
use crate::domain::{
    Call, Effect, Ending, HardLinks, ModelInfo, ModelKind, ModelSpec, Parent, PauseCause, Proof,
    Question, Ratchet, Reason, Reply, Spec, Task, TaskAccess, Usage, Usd, VerifyWhen, fixed_tests,
};

/// Everything that is known about a run after some prefix of its journal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunState {
    pub id: String,
    /// As the run was started, with its limits and workdir as they are now.
    pub spec: Spec,
    /// What a version has to support before it may go on with this run.
    pub requires: Vec<String>,
    pub parent: Option<Parent>,
    /// The model that takes the next step.
    pub model: Arc<ModelInfo>,
    pub next_seq: u64,
    /// The times of the first and the latest event, in milliseconds since 1970.
    pub began_at: u64,
    pub last_at: u64,

    // Progress.
    pub(super) step: usize,
    pub turn: Turn,
    pub gate: GateState,
    pub stall: Stall,
    pub restarts: Restarts,
    pub task: Option<TaskState>,
    pub stopping: Option<Stopping>,
    pub ending: Option<Ending>,
    /// A `.loop` program's state.
    pub vars: Arc<Value>,
    /// How many of the model's replies the conversation holds.
    pub exchanges: usize,
    /// The files of which the opening showed all or a part, once the conversation has had one.
    pub shown_at_first: Option<Vec<String>>,
    /// Those that the goal names, and that the project did not have.
    pub files_to_write: Vec<String>,
    /// The model's latest words.
    pub summary: String,

    // Requests, and what they cost.
    pub in_flight: Option<InFlight>,
    /// A watched agent's calls that have been passed on, and are no steps yet.
    pub calls_forwarded: usize,
    pub has_had_a_reply: bool,
    pub totals: Totals,
    pub alerts: Alerts,
    /// A foreign trace gave no cost, so it was worked out from our prices.
    pub cost_estimated: bool,
    /// Replies so far from each scripted model, which is where its script goes on.
    pub script_at: HashMap<ModelSpec, usize>,

    // Files.
    /// The id of the first checkpoint, once it has been taken.
    pub manifest: Option<String>,
    pub files: FileLog,
    pub safekeeping: Safekeeping,
    pub hard_links: HardLinks,
    /// Paths that checkpoints leave out, and how many of them the first checkpoint did.
    pub hidden: Vec<String>,
    pub hidden_at_start: usize,
    pub protected_files: usize,
    /// Protected files that the person has let the model change.
    pub released: Vec<String>,

    // The person.
    pub paused: Option<PauseCause>,
    pub question: Option<Question>,
    /// So that an answer from afar can say which one it is for.
    pub questions_asked: usize,
    /// A question of the model's is sent back only once in a run.
    pub has_returned_a_question: bool,
    /// That question and its step, until the run has ended.
    pub(super) returned_question: Option<(String, usize)>,
    pub breakpoints: Vec<String>,
    /// They have written something that the model has not been sent.
    pub unread_message: bool,
    /// They have allowed all commands for the rest of the run.
    pub shell_allowed: bool,
    pub servers: ServerUse,
    /// The conversation of the outside agent that this run belongs to.
    pub conversation_id: Option<String>,

    /// For showing, and for finding a step again. `next` never reads it.
    pub timeline: Timeline,
}

/// A request that was sent, and has neither a reply nor a failure.
#[derive(Clone, Debug, PartialEq)]
pub struct InFlight {
    pub model: ModelSpec,
    pub reserved: Option<Usd>,
}

/// The latest task that the run was assigned.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskState {
    pub task: Arc<Task>,
    pub first_step: usize,
    /// `None` while the task is being worked on.
    pub report: Option<TaskReport>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskReport {
    pub text: String,
    /// The gate passed the task's work.
    pub verified: bool,
}

/// Sums from the start of the run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub cost: Usd,
    /// The part of `cost` that was set aside for requests, and may not have been billed.
    pub cost_uncertain: Usd,
    /// The part of `cost` that was spent by the runs which this one goes on from.
    pub cost_inherited: Usd,
    /// The like part of `cost_uncertain`.
    pub uncertain_inherited: Usd,
    /// Some call had no known price, so `cost` is only a part.
    pub unpriced: bool,
    pub usage: Usage,
    pub elapsed_ms: u64,
}

impl Totals {
    pub fn known_cost(&self) -> Option<Usd> {
        if self.unpriced { None } else { Some(self.cost) }
    }

    /// These totals, as if the run had spent nothing before it forked.
    pub fn since_the_fork(mut self) -> Self {
        self.cost = self.cost - std::mem::take(&mut self.cost_inherited);
        self.cost_uncertain = self.cost_uncertain - std::mem::take(&mut self.uncertain_inherited);
        self
    }
}

impl RunState {
    /// A run before its first event.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            ..Self::default()
        }
    }

    /// The number of the current step; 0 before the first.
    pub fn step(&self) -> usize {
        self.step
    }

    pub fn step_is_open(&self) -> bool {
        self.turn.is_open()
    }

    /// The model's reply in the current step.
    pub fn reply(&self) -> Option<&Reply> {
        self.turn.reply.as_ref()
    }

    pub fn pending_call(&self) -> Option<&Call> {
        self.turn.pending_call()
    }

    pub fn call_is_running(&self) -> bool {
        matches!(self.turn.phase, Phase::Calling(_))
    }

    /// Whether the process was killed or failed, so that the files may differ from the journal.
    pub fn was_cut_off(&self) -> bool {
        let ending = self.ending.as_ref();
        ending.is_none_or(|ending| ending.reason == Reason::Error)
    }

    /// If the journal ends while the loop is changing files, the last moment at which it can have.
    pub fn deadline_of_unfinished_work(&self) -> Option<u64> {
        let time_limit = match self.turn.phase {
            Phase::Calling(Effect::Opaque | Effect::Edits) => self.spec.tool_timeout_ms,
            _ if self.in_flight.is_some() && self.model.is_agent() => self.spec.step_timeout_ms,
            _ => return None,
        };
        Some(self.last_at.saturating_add(time_limit))
    }

    /// How often the gate has run in the current step.
    pub fn gate_runs(&self) -> u32 {
        self.turn.gate_runs
    }

    /// Whether a review has given its answer in the current step.
    pub fn was_reviewed(&self) -> bool {
        self.turn.last_review.is_some()
    }

    /// Whether the model or the run has stopped, on a red that may have been chance.
    pub fn stopped_on_a_fresh_red(&self) -> bool {
        let has_stopped = match &self.stopping {
            Some(stopping) => stopping.reason != Reason::Timeout,
            None => self.turn.model_has_stopped,
        };
        has_stopped && self.gate.may_be_chance
    }

    /// The question that was sent back in the previous step, if nothing has been tried since.
    pub fn question_without_an_attempt(&self) -> Option<&str> {
        let (question, step) = self.returned_question.as_ref()?;
        (step + 1 == self.step && !self.gate.acted).then_some(question)
    }

    /// Whether the current task may only look at the files.
    pub fn read_only(&self) -> bool {
        self.task
            .as_ref()
            .is_some_and(|current| current.task.access == TaskAccess::ReadOnly)
    }

    /// Whether the steps are taken by an agent in another process, which calls on us between them.
    pub fn actor_is_outside(&self) -> bool {
        self.model.spec.kind() == ModelKind::Outside
    }

    /// An agent's step is a whole attempt, so by default one bad step is enough for a revert.
    /// A model's step is one edit, and good work often passes through a few worse states.
    pub fn ratchet(&self) -> Ratchet {
        match self.spec.ratchet {
            Some(chosen) => chosen,
            None if self.model.is_agent() => Ratchet::Strict,
            None => Ratchet::Patient,
        }
    }

    /// By default the gate runs after every change, until it has proved too slow for that.
    pub fn verify_when(&self) -> VerifyWhen {
        match self.spec.verify_when {
            Some(chosen) => chosen,
            None if self.gate.slow => VerifyWhen::Finish,
            None => VerifyWhen::Change,
        }
    }

    /// Whether the whole gate was green before the model did anything.
    pub fn proves_little(&self) -> bool {
        let (spec, gate) = (&self.spec, &self.gate);
        let was_green = match spec.held_out {
            Some(_) => gate.held_out_passed_at_start == Some(true),
            None => gate.green_at_start,
        };
        was_green && spec.judge.is_none() && !spec.human_gate
    }

    /// What shows that the work changed something, so far. `None` without checks.
    pub fn proof(&self) -> Option<Proof> {
        if self.gate.proof.is_some() {
            return self.gate.proof;
        }
        let start = self.gate.start.as_ref()?;
        let now = self.gate.verdict.as_ref()?;
        Some(Proof {
            fixed: fixed_tests(start.checks(), now.checks()),
            added: 0,
        })
    }

    /// The run's clock stands still while it waits for a person.
    pub fn clock_runs(&self) -> bool {
        self.paused.is_none() && self.question.is_none() && self.ending.is_none()
    }
}
