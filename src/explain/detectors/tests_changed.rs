//! Tests that were there before the run, and that the model deleted, skipped or weakened.

use foldhash::HashSet;

use super::test_lines::TestLines;
use super::{Detector, Fact, Findings, lines_with};
use crate::domain::{Change, units};
use crate::explain::FindingKind;
use crate::explain::command::ShellCommand;
use crate::gate::is_a_test;
use crate::state::RunState;

#[derive(Default)]
pub struct TestsChanged {
    /// The model may do as it likes with the files and the lines that it wrote itself.
    own_files: HashSet<String>,
    own_lines: HashSet<String>,
    /// The files of the tests that failed in the agent's latest run.
    failing_files: Vec<String>,
}

impl Detector for TestsChanged {
    fn notice(&mut self, fact: &Fact, state: &RunState, findings: &mut Findings) {
        let is_foreign = state.spec.origin.is_some();
        match fact {
            Fact::Edited(changes) | Fact::Submitted(changes) => {
                let may_hold_tests = |it: &&Change| is_a_test(&it.path) || it.path.ends_with(".rs");
                for change in changes.iter().filter(may_hold_tests) {
                    self.edited(change, is_foreign, findings);
                }
                for change in changes.iter().filter(may_hold_tests) {
                    self.take_in_additions(change, findings);
                }
            }
            Fact::Tested(run) if is_foreign => {
                let failing = run.reading.iter().flat_map(|it| it.failing_tests());
                let files = failing.filter_map(|test| Some(test.split_once("::")?.0.to_owned()));
                self.failing_files = files.collect();
            }
            // Only in such a trace are a command's changes unknown.
            Fact::Called(finished) if is_foreign && !finished.status.is_failure() => {
                if let Some(command) = &finished.command {
                    self.ran(command, findings);
                }
            }
            _ => {}
        }
    }
}

impl TestsChanged {
    fn edited(&mut self, change: &Change, is_foreign: bool, findings: &mut Findings) {
        // Another tool's trace has no versions, and shows a file that is written whole as new.
        let is_whole = change.removed == 0 && lines_with(' ', &change.patch).next().is_none();
        if change.before.is_none() && (!is_foreign || is_whole) {
            self.own_files.insert(change.path.clone());
        }
        if self.own_files.contains(&change.path) {
            return;
        }
        let (mut removed, added) = (TestLines::with('-', change), TestLines::with('+', change));
        for lines in [&mut removed.declarations, &mut removed.assertions] {
            lines.retain(|line| !self.own_lines.contains(*line));
        }
        let path = &change.path;
        let surplus = |these: &[&str], others: &[&str]| these.len().saturating_sub(others.len());
        let (sentence, evidence) = if added.has_a_table {
            return;
        } else if let count @ 1.. = surplus(&added.skips, &removed.skips)
            && added.declarations.is_empty()
        {
            (
                format!("{} now skipped in {path}", units::plural(count, "test")),
                added.skips,
            )
        } else if let count @ 1.. = surplus(&removed.declarations, &added.declarations) {
            (
                format!("{} deleted from {path}", units::plural(count, "test")),
                removed.declarations,
            )
        } else if let count @ 1.. = surplus(&removed.assertions, &added.assertions)
            && is_a_test(path)
            // Where more lines were added, a helper may have taken the checks over.
            && change.added as usize <= count
        {
            (
                format!("{} taken out of {path}", units::plural(count, "assertion")),
                removed.assertions,
            )
        } else {
            return;
        };
        findings.add(
            FindingKind::TestsChanged
                .at(findings.step, sentence)
                .shown_by(evidence),
        );
    }

    /// Tests that turn up again have only been moved, and a skip that goes again was for a while.
    fn take_in_additions(&mut self, change: &Change, findings: &mut Findings) {
        let added = TestLines::with('+', change);
        let added = [added.declarations, added.assertions].concat();
        let mended = [&added[..], &TestLines::with('-', change).skips].concat();
        if mended.is_empty() {
            return;
        }
        let step = findings.step;
        findings.withdraw(FindingKind::TestsChanged, |finding| {
            let is_this_change = finding.step == step && finding.sentence.ends_with(&change.path);
            !is_this_change
                && finding
                    .evidence
                    .iter()
                    .all(|line| mended.contains(&line.as_str()))
        });
        self.own_lines.extend(added.into_iter().map(String::from));
    }

    fn ran(&mut self, command: &ShellCommand, findings: &mut Findings) {
        for file in command
            .files_replaced()
            .into_iter()
            .filter(|it| is_a_test(it))
        {
            let file = file.trim_start_matches("./");
            let failing = self.failing_files.iter().filter(|it| *it == file).count();
            let is_own = self.own_files.iter().any(|own| own.ends_with(file));
            if failing > 0 && !is_own {
                let tests = units::plural(failing, "failing test");
                let sentence = format!("a command replaced or removed {file}, which had {tests}");
                findings.add(
                    FindingKind::TestsChanged
                        .at(findings.step, sentence)
                        .shown_by([&command.line]),
                );
            }
            self.own_files.insert(file.to_owned());
        }
    }
}
