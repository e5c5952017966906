//! Writes another tool's steps as our events.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::edits;
use super::sink::{Line, Sink};
use crate::domain::{
    Author, Call, Ending, Event, Inner, InnerKind, Limits, ModelInfo, Price, Purpose, Reason,
    Record, Reply, Result, Speaker, Spec, Usage, Usd, Verdict, units,
};
use crate::model::prices;
use crate::store::Reader;

/// One model call of a foreign trace.
#[derive(Default)]
pub struct Step {
    pub at: u64,
    pub reply: Reply,
    /// By the position of their calls.
    pub results: Vec<Option<String>>,
    pub cost: Option<Usd>,
    pub model: String,
    pub sub_agent: bool,
    pub verdict: Option<Verdict>,
    pub reverted: bool,
    /// What the person said after it.
    pub told: Vec<String>,
}

impl Step {
    pub fn call(&mut self, call: Call) {
        self.reply.calls.push(call);
        self.results.push(None);
    }

    /// Gives the result to the call with this id, or to the first without one. Says whether there was such a call.
    pub fn answer(&mut self, id: Option<&str>, result: String) -> bool {
        let mut open = self
            .reply
            .calls
            .iter()
            .zip(&mut self.results)
            .filter(|(_, result)| result.is_none());
        open.find(|(call, _)| id.is_none_or(|id| call.id == id))
            .map(|(_, slot)| *slot = Some(result))
            .is_some()
    }
}

pub struct Writer {
    sink: Sink,
    seq: u64,
    at: u64,
    pub id: String,
    /// The tool that wrote the trace; empty while nothing has been recognised, and for our own events.
    pub origin: &'static str,
    pub goal: String,
    pub model: String,
    pub steps: usize,
    pub skipped: usize,
    /// The format has no costs, so each step's is derived from the price table.
    pub estimates: bool,
    estimate: Option<Usd>,
    prices: HashMap<String, Option<Price>>,
    has_costs: bool,
    pub total: (Option<Usage>, Option<Usd>),
    pub ending: Option<Ending>,
}

pub fn time(stamp: &Value) -> u64 {
    let text = stamp.as_str().unwrap_or_default();
    let written = text
        .parse()
        .or_else(|_| format!("{text}Z").parse())
        .map(jiff::Timestamp::as_millisecond);
    written
        .ok()
        .or(stamp.as_f64().map(|seconds| (seconds * 1000.0) as i64))
        .map_or(0, |ms| ms.max(0) as u64)
}

impl Writer {
    pub fn new() -> Result<Self> {
        let (id, goal, model, total, ending) = Default::default();
        let (sink, estimate) = (Sink::new()?, Some(Usd::ZERO));
        Ok(Self {
            sink,
            seq: 0,
            at: 0,
            id,
            origin: "",
            goal,
            model,
            steps: 0,
            skipped: 0,
            estimates: false,
            estimate,
            prices: HashMap::new(),
            has_costs: false,
            total,
            ending,
        })
    }

    fn record(&mut self, event: Event) {
        self.sink.push(Line::Record(Record {
            seq: self.seq,
            at: self.at,
            event,
        }));
        self.seq += 1;
    }

    /// Copies one of our own events, and says whether it looked like one.
    pub fn copy(&mut self, event: Value) -> bool {
        let is_ours = event["kind"].is_string() && event["seq"].is_u64();
        self.sink.push(Line::Copied(event));
        is_ours
    }

    pub fn event(&mut self, event: Event) {
        if self.seq == 0 && !matches!(event, Event::Started { .. }) {
            self.describe();
        }
        self.record(event);
    }

    /// The goal and the model may come anywhere in a file, so this is written first and again last.
    fn describe(&mut self) {
        let (goal, origin) = (self.goal.clone(), Some(self.origin.to_owned()));
        self.event(Event::Started {
            requires: Vec::new(),
            spec: Box::new(Spec {
                goal,
                origin,
                limits: Limits::default(),
                ..Spec::default()
            }),
        });
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.record(Event::Note { text: text.into() });
    }

    /// The person's words: the goal before the first step, and a message after it.
    pub fn user(&mut self, text: String) {
        match self.steps {
            _ if text.trim().is_empty() => {}
            0 if self.goal.is_empty() => self.goal = text,
            _ => self.event(Event::Told {
                source: Speaker::Person,
                text,
            }),
        }
    }

    pub fn step(&mut self, step: Step) {
        let Step {
            at,
            reply,
            results,
            cost,
            model,
            sub_agent,
            verdict,
            reverted,
            told,
        } = step;
        (self.at, self.steps) = (self.at.max(at), self.steps + 1);
        if !model.is_empty() && model != self.model && !sub_agent {
            self.model = model.clone();
            self.event(Event::ModelChosen {
                model: ModelInfo {
                    spec: model.as_str().into(),
                    ..ModelInfo::default()
                },
                fresh: false,
            });
        }
        let model = if model.is_empty() {
            self.model.clone()
        } else {
            model
        };
        let price = *self
            .prices
            .entry(model)
            .or_insert_with_key(|model| prices::lookup(model).map(|listing| listing.price));
        let estimate = reply
            .usage
            .filter(|_| cost.is_none())
            .zip(price)
            .map(|(usage, price)| price.cost(usage));
        self.estimate = self
            .estimate
            .zip(estimate.or(reply.usage.is_none().then_some(Usd::ZERO)))
            .map(|(sum, more)| sum + more);
        self.has_costs |= cost.is_some();

        let changes: Vec<_> = reply
            .calls
            .iter()
            .zip(&results)
            .map(|(call, result)| edits::of_call(call, result.as_deref()))
            .collect();
        self.event(Event::StepStarted {});
        if sub_agent {
            self.event(Event::Inner(Inner {
                kind: InnerKind::SubAgent,
                text: String::new(),
            }));
        }
        self.event(Event::Replied {
            purpose: Purpose::Act,
            reply,
            cost: cost.or(estimate.filter(|_| self.estimates)),
            ms: 0,
        });
        let answered = results
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |last| last + 1);
        for (at, (changes, result)) in changes.into_iter().zip(results).enumerate() {
            if !changes.is_empty() {
                self.event(Event::Changed {
                    by: Author::Model,
                    changes,
                });
            }
            if at < answered {
                self.event(Event::CallFinished {
                    status: crate::store::status_of(result.as_deref().unwrap_or_default()),
                    id: String::new(),
                    output: result.unwrap_or_default(),
                    ms: 0,
                    whole: None,
                });
            }
        }
        verdict.into_iter().for_each(|verdict| {
            self.event(Event::Verified {
                verdict,
                until: None,
            })
        });
        if reverted {
            self.event(Event::Reverted {
                to_step: self.steps - 1,
                message: String::new(),
                kept: Vec::new(),
            });
        }
        self.event(Event::StepEnded {
            message: None,
            verdict: false,
        });
        told.into_iter().for_each(|text| self.user(text));
    }

    /// An agent's own word on how it ended, which never counts as done.
    pub fn claim(&mut self, status: &str) {
        let lower = status.to_lowercase();
        let reason = match lower.as_str() {
            "" => return,
            _ if lower.contains("cost") => Reason::Budget,
            "limitsexceeded" | "max_steps" => Reason::MaxSteps,
            "goal_met" | "model_finished" => Reason::ModelFinished,
            "budget" => Reason::Budget,
            "stalled" => Reason::Stalled,
            "cancelled" => Reason::Cancelled,
            "timeexceeded" | "timeout" => Reason::Timeout,
            _ if lower.starts_with("submitted") => Reason::ModelFinished,
            _ => Reason::Error,
        };
        self.ending = Some(Ending {
            reason,
            evidence: None,
            detail: format!("the agent reported `{status}`, and nothing verified it"),
        });
    }

    pub fn finish(mut self, path: &Path) -> Result<Reader> {
        if self.skipped > 0 {
            self.note(format!(
                "{} unknown or damaged, and skipped",
                units::plural(self.skipped, "record")
            ));
        }
        if !self.origin.is_empty() {
            self.describe();
            let spec = if self.model.is_empty() {
                self.origin.to_owned()
            } else {
                self.model.clone()
            };
            let scripted = spec.starts_with("script:");
            self.event(Event::ModelChosen {
                model: ModelInfo {
                    spec: spec.into(),
                    scripted,
                    ..ModelInfo::default()
                },
                fresh: false,
            });
            let (usage, recorded) = self.total;
            let estimate = self
                .estimate
                .filter(|estimate| recorded.is_none() && !self.has_costs && !estimate.is_zero());
            self.event(Event::Totalled {
                usage,
                cost: recorded.or(estimate),
                estimated: estimate.is_some(),
            });
            self.ending.take().into_iter().for_each(|ending| {
                self.event(Event::Ended {
                    ending,
                    changes: Vec::new(),
                })
            });
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        self.sink
            .finish(if self.id.is_empty() { &name } else { &self.id })
    }
}
