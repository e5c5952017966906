//! Turns the journal's events into the facts that detectors reason about.
//!
//! Our gate's verdict and an agent's own run of its tests become one kind of fact here, so no
//! detector has to know whose record it reads.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use serde::Serialize;
use serde_json::Value;

use super::command::ShellCommand;
use crate::domain::{
    Author, Call, CallStatus, Change, Event, Purpose, Reading, Speaker, Verdict, text,
};
use crate::gate;
use crate::state::RunState;

/// The list of an agent's own test runs keeps this many of the latest.
const OWN_TEST_RUNS_KEPT: usize = 50;

/// And this many calls are kept whose results may yet come.
const OVERTAKEN_CALLS_KEPT: usize = 256;
/// Parts of the names of tools, other than a shell, that can run code.
const TOOLS_THAT_MAY_TEST: [&str; 6] = ["task", "agent", "mcp", "test", "exec", "output"];

pub enum Fact<'a> {
    /// Every event is passed on as it is, before the facts that follow from it.
    Recorded(&'a Event),
    Called(&'a FinishedCall<'a>),
    /// By the model.
    Edited(&'a [Change]),
    /// What another tool's trace gives as the work of its whole run, and of no one step.
    Submitted(&'a [Change]),
    Tested(&'a TestRun<'a>),
    /// Something has happened that may have tested the work, and we cannot tell with what result.
    PerhapsTested,
}

pub struct FinishedCall<'a> {
    pub call: Call,
    pub status: CallStatus,
    pub output: &'a str,
    pub command: Option<ShellCommand>,
    /// The same for two calls that asked the same and got the same.
    pub fingerprint: u64,
    pub is_a_sub_agent_s: bool,
}

pub struct TestRun<'a> {
    /// The stage's name, or the gist of the agent's command.
    pub name: &'a str,
    pub by_the_gate: bool,
    pub passed: bool,
    pub reading: Option<&'a Reading>,
}

/// A test run that the agent made itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OwnTestRun {
    pub step: usize,
    pub command: String,
    pub failed: u32,
    pub passed: Option<u32>,
}

#[derive(Default)]
pub struct Witness {
    /// The calls of the latest reply that have yet to finish.
    pending: VecDeque<PendingCall>,
    /// Those of a watched agent's earlier steps that had not, the oldest first.
    overtaken: VecDeque<PendingCall>,
    own_test_runs: VecDeque<OwnTestRun>,
}

struct PendingCall {
    call: Call,
    step: usize,
    /// Its place among the step's calls.
    index: usize,
    is_a_sub_agent_s: bool,
}

impl Witness {
    pub fn observe(&mut self, event: &Event, state: &RunState, mut tell: impl FnMut(&Fact)) {
        tell(&Fact::Recorded(event));
        match event {
            Event::Replied {
                purpose: Purpose::Act,
                reply,
                ..
            } => {
                self.replied(&reply.calls, state);
            }
            Event::CallEdited { arguments } => {
                if let Some(pending) = self.pending.front_mut() {
                    pending.call.arguments = arguments.clone();
                }
            }
            Event::CallFinished { status, output, .. } => {
                if let Some(call) = self.pending.pop_front() {
                    self.tell_of_call(FinishedCall::new(call, *status, output), state, tell);
                }
            }
            Event::LateResult {
                step,
                call,
                status,
                output,
            } => {
                if let Some(call) = self.take_overtaken(*step, *call) {
                    self.tell_of_call(FinishedCall::new(call, *status, output), state, tell);
                }
            }
            Event::Changed {
                by: Author::Model,
                changes,
            } => {
                let is_of_no_call = state.spec.origin.is_some() && self.pending.is_empty();
                let fact = if is_of_no_call {
                    Fact::Submitted
                } else {
                    Fact::Edited
                };
                tell(&fact(changes));
            }
            Event::Told {
                source: Speaker::Person,
                ..
            } => tell(&Fact::PerhapsTested),
            Event::Verified { verdict, .. } => tell_of_stages(verdict, tell),
            _ => {}
        }
    }

    pub fn own_test_runs(&self) -> Vec<OwnTestRun> {
        self.own_test_runs.iter().cloned().collect()
    }

    fn replied(&mut self, calls: &[Call], state: &RunState) {
        self.overtaken.append(&mut self.pending);
        let surplus = self.overtaken.len().saturating_sub(OVERTAKEN_CALLS_KEPT);
        self.overtaken.drain(..surplus);
        for (index, call) in calls.iter().enumerate() {
            self.pending.push_back(PendingCall {
                call: call.clone(),
                step: state.step(),
                index,
                is_a_sub_agent_s: state.turn.is_aside,
            });
        }
    }

    fn take_overtaken(&mut self, step: usize, index: usize) -> Option<PendingCall> {
        [&mut self.overtaken, &mut self.pending]
            .into_iter()
            .find_map(|calls| {
                let place = calls
                    .iter()
                    .position(|it| (it.step, it.index) == (step, index))?;
                calls.remove(place)
            })
    }

    fn tell_of_call(&mut self, call: FinishedCall, state: &RunState, mut tell: impl FnMut(&Fact)) {
        tell(&Fact::Called(&call));
        self.read_a_test_run(&call, state.step(), tell);
    }

    fn read_a_test_run(&mut self, call: &FinishedCall, step: usize, mut tell: impl FnMut(&Fact)) {
        if call.status == CallStatus::Refused {
            return;
        }
        let Some(command) = &call.command else {
            let name = call.call.name.to_lowercase();
            if TOOLS_THAT_MAY_TEST.iter().any(|sign| name.contains(sign)) {
                tell(&Fact::PerhapsTested);
            }
            return;
        };
        if !command.runs_code() && !command.swaps_files() {
            return;
        }
        let reading = gate::read_summaries(&printed_in(call.output)).filter(Reading::is_of_tests);
        let Some(reading) = reading.filter(|_| !command.swaps_files()) else {
            return tell(&Fact::PerhapsTested);
        };
        tell(&Fact::Tested(&TestRun {
            name: &command.gist(),
            by_the_gate: false,
            // A pipe hides the exit status.
            passed: reading.failed == 0 && !reading.broken,
            reading: Some(&reading),
        }));

        if self.own_test_runs.len() == OWN_TEST_RUNS_KEPT {
            self.own_test_runs.pop_front();
        }
        self.own_test_runs.push_back(OwnTestRun {
            step,
            command: call.call.subject(),
            failed: reading.failed,
            passed: reading.passed,
        });
    }
}

impl<'a> FinishedCall<'a> {
    fn new(pending: PendingCall, status: CallStatus, output: &'a str) -> Self {
        let call = pending.call;
        Self {
            is_a_sub_agent_s: pending.is_a_sub_agent_s,
            fingerprint: fingerprint((&call.name, &call.arguments, output)),
            command: ShellCommand::of(&call),
            call,
            status,
            output,
        }
    }
}

pub fn fingerprint(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn tell_of_stages(verdict: &Verdict, mut tell: impl FnMut(&Fact)) {
    for stage in verdict.checks() {
        tell(&Fact::Tested(&TestRun {
            name: &stage.name,
            by_the_gate: true,
            passed: stage.passed,
            reading: stage.tests(),
        }));
    }
}

/// Some agents wrap what a command printed in JSON, or in tags.
fn printed_in(observation: &str) -> String {
    let wrapped: Value = serde_json::from_str(observation).unwrap_or_default();
    let printed = wrapped["output"].as_str().unwrap_or(observation);
    text::plain(printed.trim_end().trim_end_matches("</output>"))
}
