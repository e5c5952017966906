//! The main fold: everything that the engine decides from, and the small rows that the timeline lists.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::gate::GateState;
use super::stall::Stall;
use super::{FileLog, Mark, StepSummary, Totals};
use crate::domain::{
    Answer, Author, Call, CallStatus, Change, Condition, Effect, Ending, Event, InnerKind,
    ModelInfo, ModelKind, ModelSpec, Parent, PauseCause, Purpose, Question, Ratchet, Reason,
    Record, Reply, Speaker, Spec, StageKind, Task, TaskAccess, Usd, VerifyWhen, text,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunState {
    pub id: String,
    pub spec: Spec,
    pub parent: Option<Parent>,
    pub model: Arc<ModelInfo>,
    pub next_seq: u64,
    pub began_at: u64,
    pub last_at: u64,
    /// Row 0 is the start, and row N is step N.
    pub timeline: Vec<StepSummary>,
    pub totals: Totals,
    pub cost_estimated: bool,
    pub requires: Vec<String>,
    /// Replies so far from each scripted model, which is where its script goes on.
    pub script_at: HashMap<ModelSpec, usize>,
    pub in_flight: Option<InFlight>,

    pub turn: Turn,
    pub gate: GateState,
    pub stall: Stall,
    pub manifest: Option<String>,
    pub protected_files: usize,
    pub hidden: Vec<String>,
    pub files: FileLog,
    /// The `.loop` state.
    pub vars: Arc<Value>,
    pub summary: String,

    pub paused: Option<PauseCause>,
    pub question: Option<Question>,
    /// The person has written something that the model has not been sent.
    pub unread_message: bool,
    pub breakpoints: Vec<String>,
    pub shell_allowed: bool,
    /// Protected files that the person has let the model change.
    pub released: Vec<String>,
    pub conversation_id: Option<String>,
    pub task: Option<TaskState>,

    pub stopping: Option<Stopping>,
    pub ending: Option<Ending>,
}

/// A model call that was sent and has not been settled.
#[derive(Clone, Debug, PartialEq)]
pub struct InFlight {
    pub model: ModelSpec,
    pub reserved: Option<Usd>,
}

/// How far the current step has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub open: bool,
    pub reply: Option<Reply>,
    pub next_call: usize,
    pub in_call: bool,
    pub opaque: bool,
    pub call_failed: bool,
    /// The file log's length and the state before the latest call, for a rollback.
    pub before_call: (usize, Arc<Value>),
    pub invariants_due: bool,
    pub violated: Option<Condition>,
    pub rolled_back: bool,
    pub gate_runs: u32,
    pub reviewed: Option<StageKind>,
    pub reverted: bool,
    /// The step's last word to the model has been said by a nudge or a new round.
    pub concluded: bool,
    pub nudged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stopping {
    pub reason: Reason,
    pub detail: String,
    pub verified: bool,
    pub restored: bool,
    pub fallback_done: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskState {
    pub task: Arc<Task>,
    pub first_step: usize,
    pub report: Option<(String, bool)>,
}

impl RunState {
    pub fn new(id: &str) -> Self {
        let turn = Turn {
            open: true,
            invariants_due: true,
            ..Turn::default()
        };
        Self {
            id: id.to_owned(),
            timeline: vec![StepSummary::default()],
            turn,
            ..Self::default()
        }
    }

    /// The number of the current step; 0 before the first.
    pub fn step(&self) -> usize {
        self.timeline.len() - 1
    }

    pub fn pending_call(&self) -> Option<&Call> {
        self.turn
            .reply
            .as_ref()
            .filter(|_| self.turn.open)?
            .calls
            .get(self.turn.next_call)
    }

    pub fn read_only(&self) -> bool {
        self.task
            .as_ref()
            .is_some_and(|task| task.task.access == TaskAccess::ReadOnly)
    }

    pub fn step_is_open(&self) -> bool {
        self.turn.open
    }

    pub fn call_is_running(&self) -> bool {
        self.turn.in_call
    }

    pub fn reply(&self) -> Option<&Reply> {
        self.turn.reply.as_ref()
    }

    pub fn gate_runs(&self) -> u32 {
        self.turn.gate_runs
    }

    pub fn was_reviewed(&self) -> bool {
        self.turn.reviewed.is_some()
    }

    pub fn is_hooked(&self) -> bool {
        self.model.spec.kind() == ModelKind::Hooked
    }

    pub fn ratchet(&self) -> Ratchet {
        self.spec.ratchet.unwrap_or(if self.model.is_agent() {
            Ratchet::Strict
        } else {
            Ratchet::Patient
        })
    }

    pub fn verify_when(&self) -> VerifyWhen {
        self.spec.verify_when.unwrap_or(if self.gate.slow {
            VerifyWhen::Finish
        } else {
            VerifyWhen::Change
        })
    }

    /// The run's clock stands still while it waits for a person.
    pub fn clock_runs(&self) -> bool {
        self.paused.is_none() && self.question.is_none() && self.ending.is_none()
    }

    /// Folds in one record, which starts at byte `offset` of the journal.
    pub fn apply(&mut self, record: &Record, offset: u64) {
        // No process was working before these events, unless the agent lives in a process of its own.
        let idle = matches!(record.event, Event::Resumed {} | Event::Forked { .. })
            && self.conversation_id.is_none();
        if self.clock_runs() && !idle && self.last_at > 0 {
            self.totals.elapsed_ms = self
                .totals
                .elapsed_ms
                .saturating_add(record.at.saturating_sub(self.last_at));
        }
        (self.last_at, self.next_seq) = (record.at, record.seq.saturating_add(1));
        self.apply_event(&record.event, offset);
        let (totals, vars, mark) = (self.totals, self.vars.clone(), self.files.len());
        let (open, row) = (
            self.turn.open || matches!(record.event, Event::StepEnded { .. }),
            self.row(),
        );
        row.totals = totals;
        if open {
            (row.vars, row.files_end) = (vars, mark);
        }
    }

    fn row(&mut self) -> &mut StepSummary {
        let step = self.step();
        &mut self.timeline[step]
    }

    fn apply_event(&mut self, event: &Event, offset: u64) {
        let step = self.step();
        match event {
            Event::Started { spec, requires } => {
                self.requires = requires.clone();
                (self.spec, self.began_at) = ((**spec).clone(), self.last_at);
                let vars = spec.program.as_ref().map(|program| program.state.clone());
                self.vars = Arc::new(vars.unwrap_or_else(|| Value::Object(Default::default())));
            }
            Event::Forked {
                parent,
                workdir,
                carried,
            } => {
                if *workdir != self.spec.workdir {
                    (self.spec.workdir, self.spec.worktree) = (workdir.clone(), None);
                }
                self.parent = Some(parent.clone());
                self.totals.cost += *carried;
                self.go_on();
            }
            Event::Resumed {} if self.ending.is_some() => self.go_on(),
            Event::Resumed {} => (self.paused, self.question) = (None, None),
            Event::ModelChosen { model, fresh } => {
                if *fresh {
                    self.script_at.remove(&model.spec);
                }
                self.model = Arc::new(model.clone());
                if self.turn.open && self.turn.reply.is_none() {
                    self.row().model = self.model.clone();
                }
            }
            Event::Baseline {
                manifest,
                protected,
                ..
            } => (self.manifest, self.protected_files) = (Some(manifest.clone()), protected.len()),
            Event::Hidden { paths } => self.hidden.extend_from_slice(paths),
            Event::Note { .. } | Event::Masked { .. } => {}

            Event::StepStarted {} => {
                let task = self.task.as_ref().map(|task| task.task.clone());
                let row = self.timeline[step].successor(offset, self.model.clone(), task);
                self.timeline.push(row);
                self.turn = Turn {
                    open: true,
                    before_call: (self.files.len(), self.vars.clone()),
                    ..Turn::default()
                };
                self.stall.begin(self.files.fingerprint());
            }
            Event::StepEnded { .. } => {
                if let Some(reply) = &self.turn.reply {
                    self.stall
                        .end(reply, self.files.fingerprint(), self.turn.nudged);
                    self.gate.model_stopped |= reply.is_final();
                }
                // The gate knows nothing of what the message asks for.
                self.gate.wait_for_stop |= self.unread_message && self.gate.is_green();
                // A hooked agent is told when it is blocked.
                self.unread_message &= self.conversation_id.is_none();
                self.turn.open = false;
            }
            Event::Requested {
                purpose,
                model,
                reserved,
                tokens,
                body,
            } => {
                self.in_flight = Some(InFlight {
                    model: model.clone(),
                    reserved: *reserved,
                });
                if *purpose == Purpose::Act {
                    self.unread_message = false;
                    let row = self.row();
                    row.context = *tokens;
                    row.request_base = if body.keep == 0 {
                        offset
                    } else {
                        row.request_base
                    };
                }
            }
            Event::Replied {
                purpose,
                reply,
                cost,
                ms,
            } => self.replied(*purpose, reply, *cost, *ms),
            Event::RequestFailed { cost, .. } => self.settle(*cost),
            Event::Inner(inner) => match inner.kind {
                InnerKind::SubAgent => self.row().sub_agent = true,
                InnerKind::Denied => self.row().troubled = true,
                InnerKind::Tool if self.timeline[step].title.is_empty() => {
                    self.row().title = text::headline(&inner.text, 100).into();
                }
                _ => {}
            },

            Event::CallEdited { arguments } => {
                let next = self.turn.next_call;
                if let Some(call) = self
                    .turn
                    .reply
                    .as_mut()
                    .and_then(|reply| reply.calls.get_mut(next))
                {
                    call.arguments = arguments.clone();
                }
            }
            Event::CallStarted { effect, .. } => {
                self.turn.opaque = *effect == Effect::Opaque;
                self.turn.in_call = true;
                self.turn.before_call = (self.files.len(), self.vars.clone());
            }
            Event::CallFinished { status, .. } => self.call_finished(*status),
            Event::Changed { by, changes } => self.changed(*by, changes),
            Event::StateSet { state, by } => {
                self.vars = Arc::new(state.clone());
                self.row().steered |= *by == Author::Person;
            }
            Event::InvariantsChecked { invariants } => {
                self.turn.invariants_due = false;
                self.turn.violated = invariants
                    .iter()
                    .find(|invariant| !invariant.holds)
                    .cloned();
            }
            Event::RolledBack { state } => {
                self.vars = Arc::new(state.clone());
                (self.turn.rolled_back, self.turn.next_call) = (true, usize::MAX);
                self.row().reverted = true;
            }

            Event::Verified { verdict, .. } => {
                let against_last = self
                    .gate
                    .verified(verdict, step, self.files.len(), &self.vars);
                self.turn.gate_runs += 1;
                if let Some(stopping) = &mut self.stopping {
                    stopping.verified = true;
                }
                if !self.turn.reverted {
                    self.mark(against_last);
                }
            }
            Event::Reviewed { stage } => {
                self.gate.reviewed(stage);
                self.turn.reviewed = Some(stage.kind);
                self.mark(self.timeline[step].mark.and_then(|mark| mark.trend));
            }
            Event::Reverted { .. } => self.reverted(),
            Event::Nudged { .. } => (self.turn.nudged, self.turn.concluded) = (true, true),
            Event::RoundStarted { round, clean, .. } => {
                self.gate.start_round(*round, *clean);
                self.stall = Stall::default();
                self.turn.concluded = true;
            }
            Event::RedTeamPassed {} => (self.gate.round, self.gate.red_team_passed) = (None, true),

            Event::Told {
                source: Speaker::Person,
                ..
            } => {
                (self.stall, self.unread_message) = (Stall::default(), true);
                self.row().steered = true;
            }
            Event::Told { .. } => {}
            Event::Paused { cause, .. } => self.paused = Some(cause.clone()),
            Event::Continued {} => self.paused = None,
            Event::Asked { question } => self.question = Some(question.clone()),
            Event::Answered { answer } => match (self.question.take(), answer) {
                (Some(Question::Shell(_)), Answer::Always) => self.shell_allowed = true,
                (Some(Question::Protected(path)), Answer::Yes | Answer::Always) => {
                    self.released.push(path)
                }
                _ => {}
            },
            Event::LimitsSet { limits } => self.spec.limits = *limits,
            Event::BreakpointsSet { breakpoints } => self.breakpoints = breakpoints.clone(),

            Event::Assigned { task } => {
                self.task = Some(TaskState {
                    task: Arc::new(task.clone()),
                    first_step: step + 1,
                    report: None,
                });
                (self.stall, self.summary) = Default::default();
            }
            Event::Reported { report, verified } => {
                if let Some(task) = &mut self.task {
                    task.report = Some((report.clone(), *verified));
                }
                self.stopping = None;
            }
            Event::Bound { conversation } => self.conversation_id = Some(conversation.clone()),
            Event::Totalled {
                usage,
                cost,
                estimated,
            } => {
                self.totals.usage = usage.unwrap_or(self.totals.usage);
                if let Some(cost) = cost {
                    (self.totals.cost, self.totals.unpriced) = (*cost, false);
                }
                self.cost_estimated = *estimated;
            }

            Event::Stopping { reason, detail } => {
                let (reason, detail) = (*reason, detail.clone());
                self.stopping = Some(Stopping {
                    reason,
                    detail,
                    verified: false,
                    restored: false,
                    fallback_done: false,
                });
            }
            Event::Ended { ending, .. } => {
                (self.ending, self.paused) = (Some(ending.clone()), None)
            }
        }
    }

    /// Reopens a run that had come to an end, or to the point where it was forked.
    fn go_on(&mut self) {
        let was_done = self
            .stopping
            .take()
            .is_some_and(|stopping| stopping.reason == Reason::GoalMet);
        self.gate.wait_for_stop |= was_done;
        (self.ending, self.paused, self.question) = (None, None, None);
        self.turn.invariants_due |= self.turn.violated.take().is_some() && self.step() == 0;
        self.stall.forgive();
    }

    fn settle(&mut self, cost: Option<Usd>) {
        self.in_flight = None;
        self.totals.unpriced |= cost.is_none();
        self.row().unpriced |= cost.is_none();
        let cost = cost.unwrap_or_default();
        self.totals.cost += cost;
        self.row().cost += cost;
    }

    fn replied(&mut self, purpose: Purpose, reply: &Reply, cost: Option<Usd>, ms: u64) {
        if let Some(request) = self
            .in_flight
            .take()
            .filter(|request| request.model.kind() == ModelKind::Script)
        {
            *self.script_at.entry(request.model).or_default() += 1;
        }
        self.settle(cost);
        let usage = reply.usage.unwrap_or_default();
        self.totals.usage += usage;
        self.row().usage += usage;
        if purpose != Purpose::Judge && !reply.text.trim().is_empty() {
            self.summary = reply.text.trim().to_owned();
        }
        match purpose {
            Purpose::Act => {
                let row = self.row();
                (row.think_ms, row.calls) = (ms, reply.calls.len());
                row.context = reply.usage.map_or(row.context, |usage| usage.input_tokens);
                match reply.calls.first() {
                    Some(call) => row.title = call.title().into(),
                    None if row.title.is_empty() => {
                        row.title = text::headline(&reply.text, 100).into()
                    }
                    None => {}
                }
                let (text, calls) = (reply.text.clone(), reply.calls.clone());
                self.turn.reply = Some(Reply {
                    text,
                    calls,
                    cut_off: reply.cut_off,
                    ..Reply::default()
                });
                // An agent's whole step is one call, whose commands can change more than files.
                self.turn.invariants_due = self.model.is_agent() && !self.read_only();
                self.gate.stale |= self.turn.invariants_due;
            }
            Purpose::Judge => self.gate.judge_reply = Some(reply.text.clone()),
            Purpose::Fallback => self
                .stopping
                .iter_mut()
                .for_each(|stopping| stopping.fallback_done = true),
        }
    }

    fn call_finished(&mut self, status: CallStatus) {
        if self.turn.in_call && self.turn.opaque {
            (self.gate.stale, self.gate.acted) = (true, true);
        }
        self.turn.invariants_due = self.turn.in_call;
        self.turn.call_failed = status.is_failure();
        self.turn.in_call = false;
        self.turn.next_call = self.turn.next_call.saturating_add(1);
        self.row().troubled |= self.turn.call_failed;
    }

    fn changed(&mut self, by: Author, changes: &[Change]) {
        self.files.apply(by, changes);
        self.gate.changed(by, changes);
        if by == Author::Model {
            self.stall.touch(self.files.fingerprint());
        }
        let row = self.row();
        match by {
            Author::Model => {
                row.edited = true;
                for change in changes {
                    row.added = row.added.saturating_add(change.added);
                    row.removed = row.removed.saturating_add(change.removed);
                }
            }
            Author::Person => row.steered = true,
            Author::Protection => row.troubled = true,
            _ => {}
        }
    }

    fn mark(&mut self, trend: Option<crate::domain::Trend>) {
        let step = self.step();
        let mark = self.gate.verdict.as_ref().map(|v| Mark {
            passed: v.passed(),
            failures: v.failures(),
            trend,
        });
        let best = self.gate.best.as_ref().map(|best| best.step);
        let row = self.row();
        (row.mark, row.verdict_step, row.best_step) = (mark, Some(step), best);
    }

    fn reverted(&mut self) {
        let step = self.step();
        if let Some(best) = &self.gate.best {
            self.vars = best.vars.clone();
            for row in self
                .timeline
                .iter_mut()
                .skip(best.undone_through + 1)
                .filter(|row| row.edited)
            {
                row.reverted = true;
            }
        }
        self.timeline[step].reverted |= self.spec.origin.is_some();
        self.gate.reverted(step, self.files.len());
        self.turn.reverted = true;
        if let Some(stopping) = &mut self.stopping {
            stopping.restored = true;
        }
    }
}
