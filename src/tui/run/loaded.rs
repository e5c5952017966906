//! What the panes need from the journal and the checkpoints, read before a frame and kept for the next.

use std::collections::HashMap;

use crate::app::{Feed, recorded_changes};
use crate::domain::{Author, Change, Result};
use crate::engine::net_changes;
use crate::host::Dirs;
use crate::improve::Role;
use crate::state::{Detail, RunState};
use crate::tools;
use crate::tui::bridge::Diff;
use crate::workspace::{Confined, Objects};

/// The last steps that the timeline may show open.
pub const RECENT: usize = 8;
pub const PROPOSED: &str = "proposed";
const MAX_KEPT: usize = 64;

#[derive(Default)]
pub struct Loaded {
    details: HashMap<usize, Detail>,
    /// The steps from here on may still get more events.
    unsettled: usize,
    pub diff: Diff,
    pub diff_title: String,
    /// The step and scope of the diff, and whether it is up to date.
    diff_of: Option<(usize, bool, bool)>,
}

impl Loaded {
    pub fn get(&self, step: usize) -> Option<&Detail> {
        self.details.get(&step)
    }

    pub fn forget_latest(&mut self) {
        self.details.retain(|step, _| *step < self.unsettled);
        self.diff_of
            .iter_mut()
            .filter(|(step, ..)| *step >= self.unsettled)
            .for_each(|(.., fresh)| *fresh = false);
    }

    pub fn prepare(
        &mut self,
        dirs: &Dirs,
        feed: &Feed,
        selected: usize,
        whole_run: bool,
    ) -> Result<()> {
        let state = feed.state();
        // Another tool's file can change anywhere, and our own journal only grows.
        self.unsettled = if state.spec.origin.is_some() {
            0
        } else {
            state.step()
        };
        let recent = state.step().saturating_sub(RECENT)..=state.step();
        let (verdict, earlier) = verdict_steps(state, selected);
        // A step that is still under way would leave the diff empty for most of a live run.
        let idle = selected == state.step()
            && feed.is_live()
            && !whole_run
            && state.pending_call().is_none();
        let latest_edit = recent.clone().rfind(|step| {
            let row = &state.timeline[*step];
            row.edited
                || row.steered
                || seat(row).is_some_and(|(_, role)| role == Role::Rewriter)
                    && !row.title.is_empty()
        });
        let diff_step = latest_edit.filter(|_| idle).unwrap_or(selected);
        let wanted: Vec<_> = recent
            .chain([selected])
            .chain(verdict)
            .chain(earlier)
            .chain(grade_step(state, selected))
            .collect();
        if self.details.len() > MAX_KEPT {
            self.details.retain(|step, _| wanted.contains(step));
        }
        for step in wanted
            .into_iter()
            .filter(|step| !self.details.contains_key(step))
            .collect::<Vec<_>>()
        {
            self.details.insert(step, feed.reader().detail(step)?);
        }
        let before = self.diff_of.replace((diff_step, whole_run, true));
        if before != self.diff_of {
            let (title, diff) = self.diff_for(dirs, feed, diff_step, whole_run)?;
            self.diff = if before == Some((diff_step, whole_run, false)) {
                diff.scrolled_like(&self.diff)
            } else {
                diff
            };
            self.diff_title = title;
        }
        Ok(())
    }

    fn diff_for(
        &self,
        dirs: &Dirs,
        feed: &Feed,
        step: usize,
        whole_run: bool,
    ) -> Result<(String, Diff)> {
        let state = feed.state();
        if whole_run {
            let mark = if step == state.step() {
                usize::MAX
            } else {
                state.timeline[step].files_end
            };
            let stored = || {
                net_changes(
                    &Objects::open(dirs, &state.spec.workdir)?,
                    &state.files.drift_at(mark),
                )
            };
            let changes = feed.is_stored().then(stored).and_then(Result::ok);
            return Ok((
                "whole run".into(),
                Diff::of(changes.map_or_else(|| recorded_changes(feed.reader(), step), Ok)?),
            ));
        }
        if let Some(change) = proposed(dirs, state)
            .filter(|_| step == state.step() && feed.is_live() && !state.clock_runs())
        {
            return Ok((PROPOSED.into(), Diff::of(vec![change])));
        }
        let label = |(by, change): &(Author, Change)| {
            let label = match by {
                Author::Model if state.timeline[step].reverted => "reverted",
                Author::Model => "",
                Author::Person => "by you",
                Author::Gate => "by the gate",
                Author::Protection => "put back",
                Author::Cycle if change.path == crate::improve::PROMPT => "rewritten",
                Author::Revert if !state.timeline[step].edited => "undone",
                _ => return None,
            };
            Some((label, change.clone()))
        };
        Ok((
            if step == 0 {
                "start".into()
            } else {
                format!("step {step}")
            },
            Diff::new(
                self.get(step)
                    .into_iter()
                    .flat_map(|detail| &detail.changes)
                    .filter_map(label)
                    .collect(),
            ),
        ))
    }
}

/// The step whose verdict stands at `step`, and the one whose verdict that replaced.
pub fn verdict_steps(state: &RunState, step: usize) -> (Option<usize>, Option<usize>) {
    let standing = |step: usize| {
        let judged = state.timeline[step].verdict_step?;
        if state.timeline[judged].reverted && judged < step {
            state.timeline[judged].best_step.or(Some(judged))
        } else {
            Some(judged)
        }
    };
    let now = standing(step);
    let before = now.and_then(|now| state.timeline[now.checked_sub(1)?].verdict_step);
    (
        now,
        before.and_then(|judged| {
            if state.timeline[judged].reverted {
                state.timeline[judged].best_step
            } else {
                Some(judged)
            }
        }),
    )
}

pub fn seat(row: &crate::state::StepSummary) -> Option<(u32, Role)> {
    let assignment = crate::improve::Assignment::of(row.task.as_ref()?)?;
    Some((assignment.cycle, assignment.role))
}

/// The step in which the watcher graded the cycle that `step` belongs to.
pub fn grade_step(state: &RunState, step: usize) -> Option<usize> {
    let (cycle, _) = seat(&state.timeline[step])?;
    let end = state.timeline.partition_point(|row| {
        seat(row)
            .is_none_or(|(other, role)| (other, role as usize) <= (cycle, Role::Watcher as usize))
    });
    Some(end.checked_sub(1)?)
        .filter(|last| seat(&state.timeline[*last]) == Some((cycle, Role::Watcher)))
}

/// What the pending call would do to its file.
fn proposed(dirs: &Dirs, state: &RunState) -> Option<Change> {
    let call = state.pending_call()?;
    let files = Confined::open(&state.spec.workdir, dirs).ok()?;
    let proposal = tools::preview_edit(&state.spec, call, &files)?;
    Some(Change::between(
        &proposal.path,
        &String::from_utf8_lossy(&proposal.before.unwrap_or_default()),
        &proposal.after,
    ))
}
