//! Where a run's tokens went: each piece of the conversation, charged for every request that
//! carried it, cached or not.
//!
//! A provider counts only whole requests. What one request grew by is shared out among its new
//! pieces by their bytes, so the parts always add up to the provider's totals.

mod cache;
mod opening;
mod window;

use foldhash::HashMap;
use serde::Serialize;

use self::cache::CacheWatch;
use self::window::{Lifetime, Piece, Window};
use super::FindingKind;
use super::finding::Findings;
use super::witness::{Fact, FinishedCall};
use crate::domain::{Event, InnerKind, Purpose, Reply, Speaker, Usage};
use crate::state::RunState;

/// A fair guess for code and English.
const BYTES_PER_TOKEN: f64 = 4.0;
/// Reading a shorter observation again costs too little to mention.
const BYTES_WORTH_KEEPING: usize = 400;
/// The rest are summed up in one line.
const MAX_CHARGES: usize = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    /// The costliest comes first.
    #[serde(rename = "tokens")]
    pub charges: Vec<Charge>,
    /// Not every request was counted by its provider.
    #[serde(rename = "tokens_estimated")]
    pub is_estimated: bool,
    #[serde(skip)]
    pub windows: Vec<WindowAtStep>,
}

/// What one piece of the conversation has cost in all.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Charge {
    pub source: String,
    pub kind: SourceKind,
    /// The step that it came from. `None` for what is not of one step.
    pub step: Option<usize>,
    pub tokens: u64,
    /// How many requests carried it.
    pub requests: u64,
}

/// The names are public.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumCount, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    /// The system prompt, the tools' definitions, the goal and the project's instructions.
    Opening,
    Observation,
    Verdict,
    Reply,
    /// Messages, other conversations, and what the record does not show.
    Other,
}

/// What one step's request held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WindowAtStep {
    pub step: usize,
    /// Tokens, by the place of their [`SourceKind`].
    pub tokens: [f32; <SourceKind as strum::EnumCount>::COUNT],
    /// Older observations were masked or summed up just before it.
    pub was_masked: bool,
    pub missed_the_cache: bool,
}

#[derive(Default)]
pub struct Profiler {
    window: Window,
    cache: CacheWatch,
    windows: Vec<WindowAtStep>,
    /// By fingerprint, the step of each observation that has been masked.
    masked: HashMap<u64, usize>,
    was_masked: bool,
    /// What the step is, if it is no part of the run's own conversation.
    aside: Option<InnerKind>,
    /// Our own guess at the request in flight.
    estimate: Option<u64>,
    has_estimates: bool,
}

impl Profiler {
    pub fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Recorded(event) => {
                if !state.turn.is_aside {
                    self.cache.notice(event);
                }
                self.recorded(event, state, findings);
            }
            Fact::Called(finished) if !finished.is_a_sub_agent_s => {
                self.observed(finished, findings)
            }
            _ => {}
        }
    }

    fn recorded(&mut self, event: &Event, state: &RunState, findings: &mut Findings) {
        let step = state.step();
        let mut add = |source: &str, kind, text: &str, lifetime| {
            self.window
                .add(Piece::new(source, kind, step, text.len(), lifetime));
        };
        match event {
            // Another tool's trace states its start again at its end.
            Event::Started { spec, .. } if step == 0 && !spec.is_watched() => {
                add(
                    "the goal",
                    SourceKind::Opening,
                    &spec.goal,
                    Lifetime::Pinned,
                );
            }
            Event::GoalHeard { goal } => {
                add("the goal", SourceKind::Opening, goal, Lifetime::Pinned);
            }
            // In another tool's trace, this is the summary that replaced the conversation.
            Event::Told {
                source: Speaker::Engine,
                text,
            } if state.spec.origin.is_some() => {
                self.window.sum_up(step, text.len());
            }
            Event::Briefed { opening } => {
                if let Some(file) = &opening.instructions {
                    add(
                        &file.path,
                        SourceKind::Opening,
                        &file.text,
                        Lifetime::Conversation,
                    );
                }
                let overview = "the listing and files of the opening";
                add(
                    overview,
                    SourceKind::Opening,
                    &opening.overview,
                    Lifetime::UntilMasked,
                );
            }
            Event::Told {
                source: Speaker::Person,
                text,
            } => {
                add("your message", SourceKind::Other, text, Lifetime::Pinned);
            }
            Event::StepEnded {
                message: Some(message),
                verdict: true,
            } => {
                add(
                    "verdict",
                    SourceKind::Verdict,
                    message,
                    Lifetime::WhileLatest,
                );
            }
            Event::StepEnded {
                message: Some(text),
                ..
            }
            | Event::Told { text, .. }
            | Event::Reverted { message: text, .. }
            | Event::Unshelved { message: text, .. }
            | Event::RoundStarted { message: text, .. }
            | Event::Nudged { message: text } => {
                let lifetime = if step == 0 {
                    Lifetime::Conversation
                } else {
                    Lifetime::UntilMasked
                };
                add("a note from the loop", SourceKind::Other, text, lifetime);
            }
            Event::Restarted { .. } => self.window.keep_only(|it| it.lifetime >= Lifetime::Pinned),
            Event::Assigned { task } => {
                self.window.keep_only(|it| it.lifetime == Lifetime::Fixed);
                let prompt = Piece::new(
                    "the task",
                    SourceKind::Opening,
                    step,
                    task.prompt.len(),
                    Lifetime::Pinned,
                );
                self.window.add(prompt);
            }
            Event::Masked {
                exchanges,
                spared,
                dropped,
            } => {
                let gone = self.window.mask(*exchanges, spared, *dropped);
                self.masked.extend(gone);
                self.was_masked = true;
            }
            Event::StepStarted {} => self.aside = None,
            Event::Inner(inner) if inner.kind.marks_an_aside() => self.aside = Some(inner.kind),
            Event::Requested {
                purpose,
                tokens,
                body,
                ..
            } => {
                self.estimate = Some(*tokens);
                if *purpose == Purpose::Act && body.keep == 0 && self.aside.is_none() {
                    opening::add_fixed_parts(&body.text, &mut self.window);
                }
            }
            Event::Replied { purpose, reply, .. } => self.replied(*purpose, reply, state, findings),
            _ => {}
        }
    }

    fn observed(&mut self, finished: &FinishedCall, findings: &mut Findings) {
        let (title, step, bytes) = (finished.call.title(), findings.step, finished.output.len());
        if bytes >= BYTES_WORTH_KEEPING
            && finished.command.is_none()
            && let Some(earlier) = self.masked.remove(&finished.fingerprint)
        {
            let sentence =
                format!("`{title}` was needed again after step {earlier}'s result was masked");
            findings.add(FindingKind::NeededAfterMasking.at(step, sentence));
        }
        let mut piece = Piece::new(
            &title,
            SourceKind::Observation,
            step,
            bytes,
            Lifetime::UntilMasked,
        );
        piece.fingerprint = Some(finished.fingerprint);
        self.window.add(piece);
    }

    fn replied(
        &mut self,
        purpose: Purpose,
        reply: &Reply,
        state: &RunState,
        findings: &mut Findings,
    ) {
        let (step, estimate) = (state.step(), self.estimate.take());
        let usage = reply
            .usage
            .filter(|it| it.input_tokens + it.output_tokens > 0);
        let elsewhere = match purpose {
            Purpose::Judge => Some("the judge"),
            Purpose::Fallback => Some("the fallback turn"),
            Purpose::Act if self.aside == Some(InnerKind::SideCall) => Some("side calls"),
            Purpose::Act if self.aside.is_some() => Some("sub-agents"),
            Purpose::Act => state
                .model
                .is_agent()
                .then_some("the agent's own conversation"),
        };
        self.has_estimates |= usage.is_none();
        if let Some(source) = elsewhere {
            let tokens = usage
                .map(|it| it.input_tokens + it.output_tokens)
                .or(estimate);
            return self.window.charge_elsewhere(source, tokens.unwrap_or(0));
        }

        let input = usage.map(|it| it.input_tokens).or(estimate);
        let request = self.window.send(input, state.spec.is_of_another_agent());
        let missed_the_cache = self
            .cache
            .replied(usage, request.was_compacted, state, findings);
        self.windows.push(WindowAtStep {
            step,
            tokens: request.tokens,
            was_masked: std::mem::take(&mut self.was_masked) || request.was_compacted,
            missed_the_cache,
        });
        self.window.begin_exchange(piece_of(reply, usage, step));
    }

    pub fn profile(&self, state: &RunState) -> Profile {
        let Usage {
            input_tokens,
            output_tokens,
            ..
        } = state.totals.usage;
        let stated = (input_tokens + output_tokens) as f64;
        let mut shares = self.window.shares();
        let sum: f64 = shares.iter().map(|(_, share)| share).sum();

        // A trace may give its total alone, or one that covers more than its steps.
        if stated > sum + 0.5 {
            let rest = if self.has_estimates {
                "the agent's own prompt, and whatever else is not recorded"
            } else {
                "not in any step"
            };
            shares.push((Charge::of_no_step(rest, 0), stated - sum));
        } else if stated > 0.0 && sum > 0.0 && state.spec.origin.is_some() {
            shares
                .iter_mut()
                .for_each(|(_, share)| *share *= stated / sum);
        }
        Profile {
            charges: rounded_and_ranked(shares),
            is_estimated: self.has_estimates,
            windows: self.windows.clone(),
        }
    }
}

impl Charge {
    fn of_no_step(source: &str, requests: u64) -> Self {
        Self {
            source: source.to_owned(),
            kind: SourceKind::Other,
            step: None,
            tokens: 0,
            requests,
        }
    }
}

/// A reply is paid for once as output, and then again in each request that carries it.
fn piece_of(reply: &Reply, usage: Option<Usage>, step: usize) -> Piece {
    let calls = reply
        .calls
        .iter()
        .map(|it| it.name.len() + it.arguments.to_string().len());
    let bytes = reply.text.len() + calls.sum::<usize>();
    let source = match reply.calls.first() {
        Some(call) => format!("reply: {}", call.title()),
        None => "reply".to_owned(),
    };
    let mut piece = Piece::new(
        &source,
        SourceKind::Reply,
        step,
        bytes,
        Lifetime::Conversation,
    );
    let guess = (bytes + reply.thinking.len()) as f64 / BYTES_PER_TOKEN;
    piece.paid = usage.map_or(guess, |it| it.output_tokens as f64);
    piece
}

/// Rounds the running sum and not each part, so that the parts still add up.
fn rounded_and_ranked(mut shares: Vec<(Charge, f64)>) -> Vec<Charge> {
    shares.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    if shares.len() > MAX_CHARGES {
        let rest = shares.drain(MAX_CHARGES..).map(|(_, share)| share).sum();
        shares.push((Charge::of_no_step("smaller pieces", 0), rest));
    }
    let (mut sum, mut charged) = (0.0, 0);
    let mut charges = Vec::new();
    for (charge, share) in shares {
        sum += share;
        let tokens = (sum.round() as u64).saturating_sub(charged);
        charged += tokens;
        charges.extend((tokens > 0).then_some(Charge { tokens, ..charge }));
    }
    charges.sort_by_key(|charge| std::cmp::Reverse(charge.tokens));
    charges
}
