//! Which changes to files the diff shows, and who made each.

use std::fmt;

use super::details::recent_steps;
use super::verdict_steps::assignment;
use super::{StepName, Viewpoint, files};
use crate::app::Feed;
use crate::domain::{Author, Change, Result};
use crate::improve::{self, Role};
use crate::state::StepSummary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiffScope {
    #[default]
    Step,
    /// From the start of the run to the step.
    WholeRun,
}

/// Says what a diff is of. It is cheap to work out, so a front end can keep a diff that it has
/// read for as long as the choice stays the same and its step has no new events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DiffChoice {
    pub step: usize,
    pub scope: DiffScope,
}

impl DiffChoice {
    pub fn of(viewpoint: Viewpoint, scope: DiffScope) -> Self {
        let mut step = viewpoint.selected();
        // The step under way has changed nothing for most of its time, and nor has the one in
        // which the model stops. That would leave the diff mostly empty, so the latest edit stays.
        let state = viewpoint.state;
        let is_under_way = viewpoint.is_current(step) && state.pending_call().is_none();
        let is_the_end = viewpoint.cursor.is_following() && state.ending.is_some();
        if scope == DiffScope::Step && (is_under_way || is_the_end) {
            let mut recent = recent_steps(viewpoint.state);
            let latest_edit = recent.rfind(|step| may_have_changes(viewpoint.summary(*step)));
            step = latest_edit.unwrap_or(step);
        }
        Self { step, scope }
    }

    /// Reads the checkpoints for a whole run, and the workdir for an edit that is only proposed.
    pub fn read(self, viewpoint: Viewpoint, feed: &Feed) -> Result<DiffView> {
        if self.scope == DiffScope::WholeRun {
            let changes = files::changes_by(feed, self.step)?;
            return Ok(DiffView::by_the_model(DiffSubject::WholeRun, changes));
        }
        let waits_for_a_person = viewpoint.is_current(self.step) && !viewpoint.is_running();
        if waits_for_a_person && let Some(change) = files::proposed_change(feed) {
            return Ok(DiffView::by_the_model(DiffSubject::Proposed, vec![change]));
        }
        Ok(DiffView::of_step(viewpoint, self.step))
    }
}

fn may_have_changes(summary: &StepSummary) -> bool {
    // A rewriter makes no edit of its own: the cycle writes its reply into the prompt.
    let is_rewriter = assignment(summary).is_some_and(|turn| turn.role == Role::Rewriter);
    let has_replied = !summary.title.is_empty();
    summary.edited || summary.steered || (is_rewriter && has_replied)
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiffView {
    pub subject: DiffSubject,
    pub changes: Vec<AttributedChange>,
}

impl DiffView {
    fn by_the_model(subject: DiffSubject, changes: Vec<Change>) -> Self {
        let attribute = |change| AttributedChange {
            origin: ChangeOrigin::Model,
            change,
        };
        Self {
            subject,
            changes: changes.into_iter().map(attribute).collect(),
        }
    }

    fn of_step(viewpoint: Viewpoint, step: usize) -> Self {
        let summary = viewpoint.summary(step);
        let recorded = viewpoint.detail(step).map(|detail| &detail.changes);
        let mut changes = Vec::new();
        for (author, change) in recorded.into_iter().flatten() {
            if let Some(origin) = ChangeOrigin::of(*author, change, summary) {
                let change = change.clone();
                changes.push(AttributedChange { origin, change });
            }
        }
        Self {
            subject: DiffSubject::Step(step),
            changes,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffSubject {
    Step(usize),
    /// What the pending call would do to its file.
    Proposed,
    WholeRun,
}

impl Default for DiffSubject {
    fn default() -> Self {
        Self::Step(0)
    }
}

impl fmt::Display for DiffSubject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(step) => StepName(*step).fmt(formatter),
            Self::Proposed => formatter.write_str("proposed"),
            Self::WholeRun => formatter.write_str("whole run"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttributedChange {
    pub origin: ChangeOrigin,
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeOrigin {
    Model,
    /// The model's work, which a revert has since undone.
    RevertedWork,
    Person,
    Gate,
    Protection,
    /// The prompt cycle's new prompt.
    Rewrite,
    /// The undoing of earlier steps.
    Revert,
}

impl ChangeOrigin {
    /// `None` for a change that would only be in the way.
    fn of(author: Author, change: &Change, step: &StepSummary) -> Option<Self> {
        match author {
            Author::Model if step.reverted => Some(Self::RevertedWork),
            Author::Model => Some(Self::Model),
            Author::Person => Some(Self::Person),
            Author::Gate => Some(Self::Gate),
            Author::Protection => Some(Self::Protection),
            // The cycle's other files are its bookkeeping.
            Author::Cycle => (change.path == improve::PROMPT).then_some(Self::Rewrite),
            // Beside the step's own edit, its revert would show the same lines backwards.
            Author::Revert => (!step.edited).then_some(Self::Revert),
            Author::SetAside | Author::PutBack => None,
        }
    }

    /// Empty for the model's own work, which is what a diff is expected to hold.
    pub fn label(self) -> &'static str {
        match self {
            Self::Model => "",
            Self::RevertedWork => "reverted",
            Self::Person => "by you",
            Self::Gate => "by the gate",
            Self::Protection => "put back",
            Self::Rewrite => "rewritten",
            Self::Revert => "undone",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    fn origins(sketch: &Sketch) -> Vec<ChangeOrigin> {
        let view = DiffView::of_step(sketch.replayed(), sketch.state.step());
        view.changes.iter().map(|change| change.origin).collect()
    }

    #[test]
    fn a_live_run_keeps_its_latest_edit_on_show() {
        let sketch = Sketch::new().step().wrote("f").step();

        assert_eq!(DiffChoice::of(sketch.live(), DiffScope::Step).step, 1);
        assert_eq!(DiffChoice::of(sketch.replayed(), DiffScope::Step).step, 2);
    }

    #[test]
    fn a_pending_call_brings_the_diff_to_its_own_step() {
        let sketch = Sketch::new().step().wrote("f").step().asked_to_read(&["f"]);

        assert_eq!(DiffChoice::of(sketch.live(), DiffScope::Step).step, 2);
    }

    #[test]
    fn a_reverted_edit_is_shown_once() {
        let edited = Sketch::new().failing(&["a"]).step().wrote("f");
        let sketch = edited.changed(Author::Revert, "f").reverted_to(0);

        assert_eq!(origins(&sketch), [ChangeOrigin::RevertedWork]);
    }

    #[test]
    fn a_revert_in_a_step_without_an_edit_is_shown() {
        let sketch = Sketch::new().step().changed(Author::Revert, "f");

        assert_eq!(origins(&sketch), [ChangeOrigin::Revert]);
    }

    #[test]
    fn of_a_cycle_s_own_files_only_the_prompt_is_shown() {
        let noted = Sketch::new().step().changed(Author::Cycle, "ledger");
        let sketch = noted.changed(Author::Cycle, improve::PROMPT);

        assert_eq!(origins(&sketch), [ChangeOrigin::Rewrite]);
    }
}
