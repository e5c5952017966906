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
    pending: VecDeque<Call>,
    own_test_runs: VecDeque<OwnTestRun>,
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
                self.pending = reply.calls.iter().cloned().collect();
            }
            Event::CallEdited { arguments } => {
                if let Some(call) = self.pending.front_mut() {
                    call.arguments = arguments.clone();
                }
            }
            Event::CallFinished { status, output, .. } => {
                if let Some(call) = self.pending.pop_front() {
                    let finished = FinishedCall::new(call, *status, output);
                    tell(&Fact::Called(&finished));
                    self.read_a_test_run(&finished, state.step(), tell);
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
    fn new(call: Call, status: CallStatus, output: &'a str) -> Self {
        Self {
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
