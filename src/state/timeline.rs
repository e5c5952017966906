//! The little that is kept in memory about each step, for showing.
//!
//! A run can have a hundred thousand steps, so a summary holds no text beyond a title. The rest
//! is read from the journal when someone looks at the step.

use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde_json::Value;

use super::Totals;
use super::gate::GateState;
use super::turn::Turn;
use crate::domain::{
    Author, Change, Event, Inner, InnerKind, ModelInfo, Purpose, REQUEST_CHAINS, Reply, Speaker,
    Spec, Splice, Status, StopAt, Task, Trend, Usage, Usd, Verdict, text,
};

/// More than any screen gives a title, and little enough to keep for every step.
const TITLE_CHARS: usize = 100;

/// A summary of each step, as a slice: item 0 is the start, and item N is step N.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// Never empty.
    steps: Vec<StepSummary>,
    /// The latest step with a revert. Edits up to there have been marked already.
    last_revert: usize,
    /// The first step after whose green gate the model was let go on.
    first_secured: Option<usize>,
    /// The step whose files are in the workdir, while the later work is shelved.
    shelved_for: Option<usize>,
    /// For each chain of requests, the offset of the latest that was stored whole.
    request_bases: [u64; REQUEST_CHAINS],
    /// By step, the bytes of each result that was recorded after the step.
    late_results: HashMap<usize, Vec<Range<u64>>>,
    /// The step of the latest event, if that was such a result. Only the next event shows its end.
    latest_late_result: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepSummary {
    /// The journal offset of the step's first event. Its events end where the next step's begin.
    pub start: u64,
    /// The offset of the latest request in its chain that was stored whole.
    pub request_base: u64,
    /// The file log's length at the end of the step.
    pub files_end: usize,

    pub model: Arc<ModelInfo>,
    pub task: Option<Arc<Task>>,
    /// The first call, or the first words of a reply that has none.
    pub title: Box<str>,
    pub calls: usize,
    /// Lines that the model added and removed.
    pub added: u32,
    pub removed: u32,

    pub cost: Usd,
    /// Some request had no known price, so `cost` is only a part.
    pub unpriced: bool,
    pub usage: Usage,
    /// Input tokens of the latest request for a step.
    pub context: u64,
    pub think_ms: u64,
    /// The run's sums, up to and including this step.
    pub totals: Totals,
    /// The program's state at the end of the step.
    pub vars: Arc<Value>,

    /// The verdict on this step's work, if the gate ran.
    pub mark: Option<Mark>,
    /// The latest step, up to this one, that has a verdict.
    pub verdict_step: Option<usize>,
    /// The latest in which the checks ran. A review, or an accepted doubt, can come steps later.
    pub checked_step: Option<usize>,
    /// The step whose state the ratchet would go back to.
    pub best_step: Option<usize>,

    /// The model changed a file.
    pub edited: bool,
    /// That work was undone, then or later.
    pub reverted: bool,
    /// It was undone only because the run had to end, and comes back if the run goes on.
    pub shelved: bool,
    /// A call failed or was refused.
    pub troubled: bool,
    /// The person wrote a message, changed files or state, or overruled the gate.
    pub steered: bool,
    pub sub_agent: bool,
    /// A watched agent made this call beside its work, as for a title.
    pub side_call: bool,
}

/// A verdict in brief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub passed: bool,
    /// It has not passed, and is not red either.
    pub doubted: bool,
    /// `None` for a doubted verdict, whose count is the very thing in doubt.
    pub failures: Option<u32>,
    /// Against the verdict before.
    pub trend: Option<Trend>,
}

impl Mark {
    fn of(verdict: &Verdict, trend: Option<Trend>) -> Self {
        let doubted = verdict.status() == Status::Doubted;
        Self {
            passed: verdict.passed(),
            doubted,
            failures: if doubted { None } else { verdict.failures() },
            trend,
        }
    }
}

/// What the timeline reads of the run's state, just after an event.
pub(super) struct Snapshot<'a> {
    pub spec: &'a Spec,
    pub model: &'a Arc<ModelInfo>,
    pub task: Option<&'a Arc<Task>>,
    pub turn: &'a Turn,
    pub gate: &'a GateState,
    pub totals: Totals,
    pub vars: &'a Arc<Value>,
    pub files_end: usize,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            steps: vec![StepSummary::default()],
            last_revert: 0,
            first_secured: None,
            shelved_for: None,
            request_bases: Default::default(),
            late_results: HashMap::new(),
            latest_late_result: None,
        }
    }
}

impl Deref for Timeline {
    type Target = [StepSummary];

    fn deref(&self) -> &[StepSummary] {
        &self.steps
    }
}

impl Timeline {
    /// Whether this is the step at which it is news that green does not end the run.
    pub fn is_first_secured(&self, step: usize) -> bool {
        self.first_secured == Some(step)
    }

    pub fn shelved_for(&self) -> Option<usize> {
        self.shelved_for
    }

    /// Where the journal has the results that came after their step was over.
    pub fn late_results(&self, step: usize) -> &[Range<u64>] {
        self.late_results.get(&step).map_or(&[], Vec::as_slice)
    }

    pub(super) fn apply(&mut self, event: &Event, offset: u64, now: &Snapshot) {
        self.end_late_result(offset);
        match event {
            Event::Requested {
                purpose: Purpose::Act,
                tokens,
                body,
                ..
            } => self.requested(*tokens, body, offset),
            Event::LateResult { step, status, .. } => {
                if let Some(summary) = self.steps.get_mut(*step) {
                    summary.troubled |= status.is_failure();
                    let results = self.late_results.entry(*step).or_default();
                    results.push(offset..u64::MAX);
                    self.latest_late_result = Some(*step);
                }
            }
            Event::StepStarted {} => {
                let successor = self.current().successor(offset, now);
                self.steps.push(successor);
                self.shelved_for = None;
            }
            // The mark is for the step's own work, and not for the files that a revert left.
            Event::Verified { .. } if now.turn.reverted => {}
            Event::Verified { .. } => {
                // The start is measured again after an excuse, which has made nothing better.
                let is_start = self.current_step() == 0;
                self.mark_verdict(now.gate, if is_start { None } else { now.gate.trend });
                self.current().checked_step = Some(self.current_step());
            }
            Event::Reviewed { .. } | Event::DoubtAccepted {} => {
                let trend = self.current().mark.and_then(|mark| mark.trend);
                self.mark_verdict(now.gate, trend);
                self.current().steered |= matches!(event, Event::DoubtAccepted {});
            }
            Event::Secured {} => self.mark_secured(now),
            Event::Reverted {
                to_step,
                shelved: true,
                ..
            } => self.mark_shelved(*to_step),
            Event::Reverted { to_step, .. } => self.mark_reverted(*to_step, now.spec),
            Event::Unshelved { .. } => self.mark_unshelved(),
            _ => self.current().apply(event, now),
        }

        let current = self.current();
        current.totals = now.totals;
        // What changes between two steps is no part of the first.
        if now.turn.is_open() || matches!(event, Event::StepEnded { .. }) {
            current.vars = now.vars.clone();
            current.files_end = now.files_end;
        }
    }

    fn requested(&mut self, tokens: u64, body: &Splice, offset: u64) {
        let base = &mut self.request_bases[body.chain % REQUEST_CHAINS];
        if body.keep == 0 {
            *base = offset;
        }
        self.current().request_base = *base;
        self.current().context = tokens;
    }

    fn end_late_result(&mut self, offset: u64) {
        if let Some(step) = self.latest_late_result.take()
            && let Some(results) = self.late_results.get_mut(&step)
            && let Some(bytes) = results.last_mut()
        {
            bytes.end = offset;
        }
    }

    fn current_step(&self) -> usize {
        self.steps.len() - 1
    }

    fn current(&mut self) -> &mut StepSummary {
        let step = self.current_step();
        &mut self.steps[step]
    }

    fn mark_verdict(&mut self, gate: &GateState, trend: Option<Trend>) {
        let step = self.current_step();
        let current = self.current();
        current.mark = gate
            .verdict
            .as_ref()
            .map(|verdict| Mark::of(verdict, trend));
        current.verdict_step = Some(step);
        current.best_step = gate.ratchet.best.as_ref().map(|best| best.step);
    }

    fn mark_secured(&mut self, now: &Snapshot) {
        if now.spec.stop_at == StopAt::Finish && !now.turn.model_has_stopped {
            let step = self.current_step();
            self.first_secured.get_or_insert(step);
        }
    }

    fn mark_shelved(&mut self, to_step: usize) {
        self.shelved_for = Some(to_step);
        for step in self.steps.iter_mut().skip(to_step.saturating_add(1)) {
            if step.edited && !step.reverted {
                step.reverted = true;
                step.shelved = true;
            }
        }
    }

    fn mark_unshelved(&mut self) {
        self.shelved_for = None;
        for step in self.steps.iter_mut().filter(|step| step.shelved) {
            step.reverted = false;
            step.shelved = false;
        }
    }

    fn mark_reverted(&mut self, to_step: usize, spec: &Spec) {
        let first_undone = to_step.max(self.last_revert).saturating_add(1);
        for step in self.steps.iter_mut().skip(first_undone) {
            step.reverted |= step.edited;
        }
        // A foreign trace may say that a step was reverted without saying what it changed.
        self.current().reverted |= spec.origin.is_some();
        self.last_revert = self.current_step();
    }
}

impl StepSummary {
    fn successor(&self, start: u64, now: &Snapshot) -> Self {
        Self {
            start,
            model: now.model.clone(),
            task: now.task.cloned(),
            request_base: self.request_base,
            verdict_step: self.verdict_step,
            checked_step: self.checked_step,
            best_step: self.best_step,
            context: self.context,
            ..Self::default()
        }
    }

    fn apply(&mut self, event: &Event, now: &Snapshot) {
        match event {
            // A model that is chosen after the reply takes the next step, and not this one.
            Event::ModelChosen { .. } if now.turn.is_open() && now.turn.reply.is_none() => {
                self.model = now.model.clone();
            }
            Event::Replied {
                purpose,
                reply,
                cost,
                ms,
            } => {
                self.pay(*cost);
                self.usage += reply.usage.unwrap_or_default();
                if now.spec.is_watched() {
                    self.title = Box::default();
                }
                if *purpose == Purpose::Act {
                    self.replied(reply, *ms);
                }
            }
            Event::RequestFailed { cost, error, .. } => {
                self.pay(*cost);
                // Our own loop says why it waits. A watched agent may never try again.
                if now.spec.is_watched() {
                    self.title = text::headline(error, TITLE_CHARS).into();
                }
            }
            Event::Inner(inner) => self.agent_acted(inner),
            Event::CallFinished { status, .. } => self.troubled |= status.is_failure(),
            Event::Changed { by, changes } => self.files_changed(*by, changes),
            Event::StateSet { by, .. } => self.steered |= *by == Author::Person,
            Event::Told { source, .. } => self.steered |= *source == Speaker::Person,
            Event::Excused { .. } | Event::RevertDeclined {} => self.steered = true,
            Event::RolledBack { .. } => self.reverted = true,
            Event::Destroyed { .. } => self.troubled = true,
            Event::Restarted {
                handover: Some(handover),
                ..
            } if self.title.is_empty() => {
                let words = format!("{} takes over, because {}", handover.to, handover.why);
                self.title = text::headline(&words, TITLE_CHARS).into();
            }
            _ => {}
        }
    }

    fn pay(&mut self, cost: Option<Usd>) {
        match cost {
            Some(cost) => self.cost += cost,
            None => self.unpriced = true,
        }
    }

    fn replied(&mut self, reply: &Reply, ms: u64) {
        self.think_ms = ms;
        self.calls = reply.calls.len();
        // The provider's count takes the place of our estimate.
        if let Some(usage) = reply.usage {
            self.context = usage.input_tokens;
        }
        if let Some(call) = reply.calls.first() {
            self.title = call.title().into();
        } else if self.title.is_empty() {
            let words = match reply.unplaced.first() {
                Some(_) => "a block that was not applied".to_owned(),
                None => text::without_code(&reply.text),
            };
            self.title = text::headline(&words, TITLE_CHARS).into();
        }
    }

    fn agent_acted(&mut self, inner: &Inner) {
        match inner.kind {
            InnerKind::SubAgent => self.sub_agent = true,
            InnerKind::SideCall => self.side_call = true,
            InnerKind::Denied => self.troubled = true,
            InnerKind::Tool if self.title.is_empty() => {
                self.title = text::headline(&inner.text, TITLE_CHARS).into();
            }
            _ => {}
        }
    }

    fn files_changed(&mut self, by: Author, changes: &[Change]) {
        match by {
            Author::Model => {
                self.edited = true;
                for change in changes {
                    self.added = self.added.saturating_add(change.added);
                    self.removed = self.removed.saturating_add(change.removed);
                }
            }
            Author::Person => self.steered = true,
            Author::Protection => self.troubled = true,
            _ => {}
        }
    }
}
