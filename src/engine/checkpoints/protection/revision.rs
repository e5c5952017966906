//! Says whether the tests are still the ones that the gate's expectations were learnt from.

use std::collections::BTreeMap;

use super::RunFiles;
use crate::domain::{Author, Entry, Files, Result};
use crate::engine::checkpoints::Checkpoints;
use crate::gate::{Project, Versions};
use crate::state::{LoggedChange, RunState};

/// For each path, what it held before some changes, and after them.
type Spans<'a> = BTreeMap<&'a str, (Option<Entry>, Option<Entry>)>;

impl Checkpoints {
    /// Whether an existing test, or what decides which tests run, has been changed since the mark
    /// by the person, or by the model in a file that the person has released.
    pub fn tests_were_revised(&self, state: &RunState, since: usize) -> Result<bool> {
        let project = self.project(state);
        let changes = state.files.since(since);

        // What the model did between two of the person's edits is not theirs.
        for edits in changes.chunk_by(|one, next| one.by == next.by) {
            let spans = spans_of(edits.iter().filter(|it| it.by == Author::Person));
            if self.revises_tests(spans, |_| true, &project)? {
                return Ok(true);
            }
        }

        let is_lifted = |path: &str| self.protection.is_lifted(path, &project);
        let by_model_since = |mark| {
            let changes = state.files.since(mark).iter();
            spans_of(changes.filter(|change| change.by == Author::Model))
        };
        let mut lately = by_model_since(since);
        // A manifest can say which of the revised tests are built, whichever was changed first.
        if lately.keys().any(|path| self.protection.surveys(path)) {
            lately = by_model_since(0);
        }
        if !lately.keys().any(|path| is_lifted(path)) {
            return Ok(false);
        }
        // Neither a change that was taken back counts, nor one to the model's own tests.
        let mut in_all = Spans::new();
        for (path, (_, after)) in &mut lately {
            *after = self.workspace.entry(path);
            in_all.insert(path, (project.original_entry(path), after.clone()));
        }
        Ok(self.revises_tests(lately, is_lifted, &project)?
            && self.revises_tests(in_all, is_lifted, &project)?)
    }

    fn revises_tests(
        &self,
        spans: Spans,
        counts: impl Fn(&str) -> bool,
        project: &RunFiles,
    ) -> Result<bool> {
        let mut changes = Vec::new();
        for (path, (before, after)) in spans {
            if before != after && self.protection.may_hold_tests(path) {
                changes.push(Versions {
                    path,
                    before: project.read(before.as_ref())?,
                    after: project.read(after.as_ref())?,
                });
            }
        }
        self.protection.revises_tests(&changes, counts, project)
    }

    /// Whether the model has changed something that could alter which cases or tests there are:
    /// anything but source code, new test files, and what the `swap` takes back.
    pub fn may_have_edited_cases(&self, state: &RunState, swap: &Files) -> bool {
        let project = self.project(state);
        let changed = project.changed();
        state.files.since(0).iter().any(|change| {
            change.by == Author::Model
                && !swap.contains_key(&change.path)
                && changed.binary_search(&change.path.as_str()).is_ok()
                && self.protection.may_alter_cases(&change.path, &project)
        })
    }
}

fn spans_of<'a>(changes: impl Iterator<Item = &'a LoggedChange>) -> Spans<'a> {
    let mut spans = Spans::new();
    for change in changes {
        let first = (change.before.clone(), None);
        let (_, after) = spans.entry(&change.path).or_insert(first);
        after.clone_from(&change.after);
    }
    spans
}
