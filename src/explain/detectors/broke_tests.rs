//! The step that first broke a test which had passed.

use foldhash::{HashMap, HashSet};

use super::{Detector, Fact, Findings};
use crate::domain::{Author, Event, Reading, text};
use crate::explain::FindingKind;
use crate::explain::witness::TestRun;
use crate::gate::is_a_test;
use crate::state::RunState;

const TESTS_NAMED: usize = 2;
/// Each edit is noted for every one of these.
const MAX_COMMANDS: usize = 32;

#[derive(Default)]
pub struct BrokeTests {
    /// The latest whole run of each stage, or of each of the agent's own commands.
    latest: HashMap<String, EarlierRun>,
    /// A test is named only the first time that it breaks.
    named: HashSet<String>,
}

struct EarlierRun {
    reading: Reading,
    /// The latest step since then that may have changed the code.
    suspect: Option<usize>,
    tests_have_changed: bool,
}

impl Detector for BrokeTests {
    fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings) {
        match fact {
            Fact::Edited(changes) => {
                self.suspect(findings.step, changes.iter().any(|it| is_a_test(&it.path)));
            }
            Fact::Called(finished)
                if finished.command.as_ref().is_some_and(|it| it.swaps_files()) =>
            {
                self.latest.clear();
            }
            // Another tool's trace does not say what a command has changed.
            Fact::Called(finished) if state.spec.origin.is_some() => {
                if let Some(command) = finished.command.as_ref().filter(|it| it.may_edit()) {
                    self.suspect(findings.step, command.line.contains("test"));
                }
            }
            // What breaks after this is not the model's doing.
            Fact::Recorded(Event::Changed {
                by: Author::Person | Author::Revert,
                ..
            }) => {
                self.latest.clear();
            }
            Fact::Recorded(Event::Verified { verdict, .. }) if !verdict.flaky.is_empty() => {
                let is_chance = |test: &String| verdict.flaky.contains(test);
                findings.withdraw(FindingKind::BrokeTests, |it| {
                    it.evidence.iter().all(is_chance)
                });
                self.named.extend(verdict.flaky.iter().cloned());
            }
            Fact::Tested(run) if run.by_the_gate || !state.spec.has_checks() => {
                self.tested(run, findings);
            }
            _ => {}
        }
    }
}

impl BrokeTests {
    fn suspect(&mut self, step: usize, changes_tests: bool) {
        for earlier in self.latest.values_mut() {
            earlier.suspect = Some(step);
            earlier.tests_have_changed |= changes_tests;
        }
    }

    fn tested(&mut self, run: &TestRun, findings: &mut Findings) {
        let Some(reading) = run.reading.filter(|it| it.is_whole()) else {
            return;
        };
        if self.latest.len() == MAX_COMMANDS {
            self.latest.clear();
        }
        let now = EarlierRun {
            reading: reading.clone(),
            suspect: None,
            tests_have_changed: false,
        };
        let Some(earlier) = self.latest.insert(run.name.to_owned(), now) else {
            return;
        };
        let Some(step) = earlier.suspect else { return };
        let mut broken: Vec<&str> = reading.failing_tests().collect();
        broken.retain(|test| {
            earlier.has_passed(test, reading) && self.named.insert((*test).to_owned())
        });
        if !broken.is_empty() {
            let tests = text::some_of(&broken, TESTS_NAMED);
            let sentence = format!("this broke what had passed: {tests}");
            findings.add(FindingKind::BrokeTests.at(step, sentence).shown_by(broken));
        }
    }
}

impl EarlierRun {
    /// A quiet runner names no passes. Then it has to have run as many tests as now, the same as
    /// far as we can tell, and to have named every one that failed.
    fn has_passed(&self, test: &str, now: &Reading) -> bool {
        let before = &self.reading;
        if before.names_its_passes() {
            return before.passing.iter().any(|it| it == test);
        }
        !self.tests_have_changed
            && before.ran().is_some_and(|ran| Some(ran) == now.ran())
            && before.failing.len() == before.failed as usize
            && before.failing_tests().all(|it| it != test)
            && before.excused.iter().all(|it| it.name != test)
    }
}
