//! Writes another tool's steps as our events.
//!
//! An agent's own word on how it ended never counts as done, because nothing verified it.

use std::path::Path;

use serde_json::Value;

use super::costs::CostEstimate;
use super::edits;
use super::sink::{Sink, SinkLine};
use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript};
use crate::domain::{
    Author, CallStatus, Change, Ending, Event, Inner, InnerKind, Limits, ModelInfo, ModelKind,
    ModelSpec, Purpose, Reason, Record, Reply, Result, Speaker, Spec, Usage, Usd, text, units,
};
use crate::store::Reader;

/// Enough of a summary to know it by. The inspector has all of it.
const SUMMARY_CHARACTERS: usize = 200;

pub struct Converter {
    pub facts: TraceFacts,
    sink: Sink,
    next_seq: u64,
    /// The latest time that the trace has given.
    at: u64,
    steps: usize,
    estimate: CostEstimate,
}

/// What a trace says about itself as a whole. It may say so anywhere in its file.
#[derive(Default)]
pub struct TraceFacts {
    /// `None` while nothing has been recognised, and for our own events.
    pub origin: Option<TraceOrigin>,
    pub id: String,
    pub goal: String,
    pub model: String,
    pub total_usage: Option<Usage>,
    pub total_cost: Option<Usd>,
    pub ending: Option<Ending>,
    /// How many records were unknown or damaged.
    pub skipped: usize,
}

/// What wrote a trace.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
pub enum TraceOrigin {
    #[strum(serialize = "ATIF")]
    Atif,
    #[strum(serialize = "Claude Code")]
    ClaudeCode,
    Codex,
    #[strum(serialize = "Copilot CLI")]
    Copilot,
    #[strum(serialize = "Gemini CLI")]
    Gemini,
    OpenCode,
    #[strum(serialize = "mini-swe-agent")]
    MiniSweAgent,
    #[strum(serialize = "SWE-agent")]
    SweAgent,
    #[strum(serialize = "a result")]
    BareResult,
}

impl TraceOrigin {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The others may give their cost only at the end, which estimates of the steps would belie.
    fn never_records_costs(self) -> bool {
        matches!(
            self,
            Self::ClaudeCode | Self::Codex | Self::Copilot | Self::Gemini
        )
    }
}

impl Converter {
    pub fn new() -> Result<Self> {
        Ok(Self {
            facts: TraceFacts::default(),
            sink: Sink::new()?,
            next_seq: 0,
            at: 0,
            steps: 0,
            estimate: CostEstimate::default(),
        })
    }

    pub fn has_steps(&self) -> bool {
        self.steps > 0
    }

    pub fn write_transcript(&mut self, origin: TraceOrigin, transcript: ForeignTranscript) {
        self.facts.origin = Some(origin);
        self.facts.skipped += transcript.skipped;
        self.facts.total_usage = transcript.total_usage;
        if transcript.total_usage.is_some() {
            self.estimate.leave_out_step();
        }
        for aside in transcript.opening {
            self.write_aside(aside);
        }
        for step in transcript.steps {
            self.write_step(step);
        }
    }

    /// The person's first words before any step are the goal, and all others are messages.
    pub fn person_said(&mut self, text: String) {
        if text.trim().is_empty() {
            return;
        }
        if !self.has_steps() && self.facts.goal.is_empty() {
            self.facts.goal = text;
            return;
        }
        let source = Speaker::Person;
        self.write(Event::Told { source, text });
    }

    pub fn write_step(&mut self, step: ForeignStep) {
        self.at = self.at.max(step.at);
        self.steps += 1;
        if !step.is_sub_agent && !step.model.is_empty() && step.model != self.facts.model {
            self.facts.model = step.model.clone();
            self.write_model(ModelInfo {
                spec: step.model.as_str().into(),
                ..ModelInfo::default()
            });
        }
        let cost = self.cost_of(&step);

        self.write(Event::StepStarted {});
        if step.is_sub_agent {
            self.write(Event::Inner(Inner {
                kind: InnerKind::SubAgent,
                text: String::new(),
            }));
        }
        self.write_exchange(step.reply, cost, step.results);
        if let Some(verdict) = step.verdict {
            let until = None;
            self.write(Event::Verified { verdict, until });
        }
        if step.is_reverted {
            self.write(Event::Reverted {
                to_step: self.steps - 1,
                message: String::new(),
                kept: Vec::new(),
                shelved: false,
            });
        }
        self.write(Event::StepEnded {
            message: None,
            verdict: false,
        });
        for aside in step.asides {
            self.write_aside(aside);
        }
    }

    fn write_aside(&mut self, aside: Aside) {
        match aside {
            Aside::Person(text) => self.person_said(text),
            Aside::Summary(text) => self.write_summary(text),
            Aside::Remark(text) => self.write(Event::Note { text }),
        }
    }

    /// The model reads a summary as a message, and the person is told that it is not theirs.
    fn write_summary(&mut self, summary: String) {
        let mut note = "a summary took the place of the conversation so far".to_owned();
        if !summary.trim().is_empty() {
            note += &format!(": {}", text::headline(&summary, SUMMARY_CHARACTERS));
        }
        self.write(Event::Note { text: note });
        self.write(Event::Told {
            source: Speaker::Engine,
            text: summary,
        });
    }

    fn cost_of(&mut self, step: &ForeignStep) -> Option<Usd> {
        if step.cost.is_some() {
            self.estimate.leave_out_step();
            return step.cost;
        }
        let model = match step.model.as_str() {
            "" => &self.facts.model,
            own => own,
        };
        let usage = step.reply.usage?;
        let estimate = self
            .estimate
            .add_step(model, usage, step.hour_cache_tokens)?;
        self.facts.origin?.never_records_costs().then_some(estimate)
    }

    /// Writes a reply, and then what each of its calls changed and returned.
    fn write_exchange(
        &mut self,
        reply: Reply,
        cost: Option<Usd>,
        results: Vec<Option<ForeignResult>>,
    ) {
        let last_answered = results.iter().rposition(Option::is_some);
        let mut after_reply = Vec::new();
        for (index, (call, result)) in reply.calls.iter().zip(results).enumerate() {
            // Results go to their calls in order, so a gap before the last one has to be filled.
            let result = result.unwrap_or(ForeignResult {
                status: CallStatus::Succeeded,
                output: String::new(),
            });
            if !result.status.is_failure() {
                after_reply.extend(changed_by_model(edits::of_call(call)));
            }
            if last_answered.is_some_and(|last| index <= last) {
                after_reply.push(Event::CallFinished {
                    status: result.status,
                    id: call.id.clone(),
                    output: result.output,
                    ms: 0,
                    whole: None,
                });
            }
        }
        self.write(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost,
            ms: 0,
        });
        for event in after_reply {
            self.write(event);
        }
    }

    /// Writes changes that the trace gives for the whole run, and for no call.
    pub fn write_changes(&mut self, changes: Vec<Change>) {
        if let Some(event) = changed_by_model(changes) {
            self.write(event);
        }
    }

    /// Copies one of our own events, which may be of a kind that this release does not know.
    pub fn copy_own_event(&mut self, event: Value) {
        self.sink.push(SinkLine::Copied(event));
    }

    /// Tells the person something about the file.
    pub fn remark(&mut self, text: impl Into<String>) {
        self.push(Event::Note { text: text.into() });
    }

    /// Writes an event, after a `started` if it would be the first.
    pub fn write(&mut self, event: Event) {
        if self.next_seq == 0 {
            self.write_start();
        }
        self.push(event);
    }

    /// Ends the trace by the agent's own word, if it gave one.
    pub fn claim_ending(&mut self, status: &str) {
        if status.is_empty() {
            return;
        }
        self.facts.ending = Some(Ending {
            reason: claimed_reason(&status.to_lowercase()),
            evidence: None,
            detail: format!("the agent reported `{status}`, and nothing verified it"),
        });
    }

    /// A trace without an id of its own is named for its file.
    pub fn finish(mut self, path: &Path) -> Result<Reader> {
        if self.facts.skipped > 0 {
            let records = units::plural(self.facts.skipped, "record");
            self.remark(format!("{records} unknown or damaged, and skipped"));
        }
        if let Some(origin) = self.facts.origin {
            self.write_facts(origin);
        }
        match self.facts.id.as_str() {
            "" => {
                let name = path.file_stem().unwrap_or_default();
                self.sink.finish(&name.to_string_lossy())
            }
            id => self.sink.finish(id),
        }
    }

    /// The start and the model are written again, because only now are they sure to be known.
    fn write_facts(&mut self, origin: TraceOrigin) {
        self.write_start();
        let spec = ModelSpec::from(match self.facts.model.as_str() {
            "" => origin.name(),
            model => model,
        });
        self.write_model(ModelInfo {
            scripted: spec.kind() == ModelKind::Script,
            spec,
            ..ModelInfo::default()
        });
        let recorded = self.facts.total_cost;
        let cost = recorded.or(self.estimate.total());
        self.write(Event::Totalled {
            usage: self.facts.total_usage,
            cost,
            estimated: recorded.is_none() && cost.is_some(),
        });
        if let Some(ending) = self.facts.ending.take() {
            let changes = Vec::new();
            self.write(Event::Ended { ending, changes });
        }
    }

    fn write_start(&mut self) {
        let origin = self.facts.origin.map_or("", TraceOrigin::name);
        let spec = Spec {
            goal: self.facts.goal.clone(),
            origin: Some(origin.to_owned()),
            // Our default limits never applied to this run.
            limits: Limits::default(),
            ..Spec::default()
        };
        self.push(Event::Started {
            spec: Box::new(spec),
            requires: Vec::new(),
        });
    }

    fn write_model(&mut self, model: ModelInfo) {
        let fresh = false;
        self.write(Event::ModelChosen { model, fresh });
    }

    fn push(&mut self, event: Event) {
        self.sink.push(SinkLine::Record(Record {
            seq: self.next_seq,
            at: self.at,
            event,
        }));
        self.next_seq += 1;
    }
}

fn changed_by_model(changes: Vec<Change>) -> Option<Event> {
    if changes.is_empty() {
        return None;
    }
    let by = Author::Model;
    Some(Event::Changed { by, changes })
}

/// Reads the exit statuses of SWE-agent and mini-swe-agent, and our own reasons, in lower case.
fn claimed_reason(status: &str) -> Reason {
    // This comes first for SWE-agent's `submitted (exit_cost)`.
    if status.contains("cost") {
        return Reason::Budget;
    }
    match status {
        "budget" => Reason::Budget,
        "limitsexceeded" | "max_steps" => Reason::MaxSteps,
        "timeexceeded" | "timeout" => Reason::Timeout,
        "stalled" => Reason::Stalled,
        "cancelled" => Reason::Cancelled,
        "goal_met" | "model_finished" => Reason::ModelFinished,
        _ if status.starts_with("submitted") => Reason::ModelFinished,
        _ => Reason::Error,
    }
}
