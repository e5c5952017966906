//! Puts a workdir's files as they were after a step, for `restore` and for a fork.
//!
//! Whatever that overwrites is first written to an undo record, which can be restored in turn.
//! Files that only the person ever changed are left alone.

mod displaced;
mod family;
mod undo_record;

use std::path::Path;

pub use displaced::restore_displaced;
use family::{Family, Unrecorded};
use undo_record::{UndoRecord, Wanted};

use super::dropped_edits::{Edits, dropped_by};
use crate::domain::{Change, Context, Displaced, Error, Files, Result, units};
use crate::host::Dirs;
use crate::state::{RunState, StepSummary};
use crate::store::WorkdirLock;
use crate::workspace::{Objects, Workspace};

/// Which files of a step are meant, where the ratchet undid its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepFiles {
    /// What the next step began with.
    AsLeft,
    /// The step's own work, before it was undone.
    Unreverted,
}

#[derive(Default)]
pub struct Restored {
    pub changes: Vec<Change>,
    /// The record whose step 0 is the files from before the restore. `None` if nothing changed.
    pub undo: Option<String>,
    /// The overwritten versions that no journal knew, or that held the person's edits.
    pub displaced: Vec<Displaced>,
    /// The files that have changed since the run was cut off, and not by its doing.
    pub left_alone: Vec<String>,
}

/// A workdir that holds the files of the step at which a fork begins.
pub(super) struct ForkWorkdir {
    pub workspace: Workspace,
    pub lock: WorkdirLock,
    /// What was overwritten to make it so.
    pub restored: Restored,
}

pub fn restore(dirs: &Dirs, state: &RunState, step: usize, which: StepFiles) -> Result<Restored> {
    let step_end = step_summary(state, step)?.files_end;
    let mark = match which {
        StepFiles::AsLeft => step_end,
        StepFiles::Unreverted => {
            let step_start = state.timeline[step.saturating_sub(1)].files_end;
            state.files.before_revert(step_start, step_end)
        }
    };
    check_workdir(state)?;
    let _lock = WorkdirLock::take(dirs, &state.spec.workdir, &state.id)?;
    go_back(dirs, state, step, mark)
}

/// Makes the changes that bring the run's work into another folder, whose lock the caller holds.
pub fn apply_all_or_nothing(
    dirs: &Dirs,
    state: &RunState,
    workspace: &mut Workspace,
    changes: Vec<Change>,
) -> Result<Restored> {
    let record = UndoRecord {
        run: state,
        wanted: Wanted::Apply,
        displaced: Vec::new(),
    };
    record.write_and_apply(dirs, workspace, changes)
}

/// Undoes changes that have just been made.
pub fn take_back(workspace: &mut Workspace, changes: &[Change]) -> Result<()> {
    let before = changes
        .iter()
        .map(|it| (it.path.clone(), it.before.clone()));
    let plan = workspace.plan(&before.collect())?;
    workspace.apply(plan.changes).check_is_whole()
}

/// What going back to `step` would change now.
pub fn preview(dirs: &Dirs, state: &RunState, step: usize) -> Result<Vec<Change>> {
    check_workdir(state)?;
    let mut workspace = Workspace::open(dirs, &state.spec.workdir)?;
    let mark = step_summary(state, step)?.files_end;
    let target = Family::of(dirs, state).target(mark);
    Ok(workspace.plan(&target)?.changes)
}

/// Takes the `parent`'s own workdir back to `step`, for the run `child`.
pub(super) fn fork_in_place(
    dirs: &Dirs,
    parent: &RunState,
    step: usize,
    child: &str,
) -> Result<ForkWorkdir> {
    check_workdir(parent)?;
    let workdir = &parent.spec.workdir;
    let lock = WorkdirLock::take(dirs, workdir, child)?;
    let restored = go_back(dirs, parent, step, step_summary(parent, step)?.files_end)?;
    Ok(ForkWorkdir {
        workspace: Workspace::open(dirs, workdir)?,
        lock,
        restored,
    })
}

/// Fills an empty or new `folder` with the `parent`'s files at `step`, for the run `child`.
pub(super) fn fork_into(
    dirs: &Dirs,
    parent: &RunState,
    step: usize,
    folder: &Path,
    child: &str,
) -> Result<ForkWorkdir> {
    let real_folder = folder.canonicalize();
    if real_folder.is_ok_and(|folder| folder == parent.spec.workdir) {
        return fork_in_place(dirs, parent, step, child);
    }
    if std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let message = format!("{} is not empty", folder.display());
        return Err(Error::input(message).help("give --workdir an empty or new folder"));
    }
    let source = Objects::open(dirs, &parent.spec.workdir)?;
    let files = all_files(&source, parent, step_summary(parent, step)?.files_end)?;

    std::fs::create_dir_all(folder).or_input(format_args!("cannot create {}", folder.display()))?;
    let folder = Workspace::check_workdir(folder)?;
    let lock = WorkdirLock::take(dirs, &folder, child)?;
    let mut workspace = Workspace::create(dirs, &folder)?;
    // The child gets every version, so that it can go back to the steps that it inherits.
    workspace.objects().adopt(&source)?;
    workspace.apply(creations(files)).check_is_whole()?;
    Ok(ForkWorkdir {
        workspace,
        lock,
        restored: Restored::default(),
    })
}

/// Every recorded file of a run, as it was at `mark` in its file log.
pub fn all_files(objects: &Objects, state: &RunState, mark: usize) -> Result<Files> {
    let Some(manifest) = &state.manifest else {
        let message = format!("run {} ended before its first checkpoint", state.id);
        return Err(Error::input(message));
    };
    let mut files = objects.read_manifest(manifest)?;
    files.extend(state.files.at(mark));
    Ok(files)
}

/// The step that `--at` names.
pub fn step_summary(state: &RunState, step: usize) -> Result<&StepSummary> {
    state.timeline.get(step).ok_or_else(|| {
        let last = state.step();
        let taken = units::plural(last, "step");
        let message = format!("run {} has no step {step}: it took {taken}", state.id);
        Error::input(message).help(format!("give --at a number from 0 to {last}"))
    })
}

/// Refuses a run whose workdir is not where it was.
pub fn check_workdir(state: &RunState) -> Result<()> {
    if state.spec.workdir.is_dir() {
        return Ok(());
    }
    let message = format!(
        "the workdir of run {}, {}, has moved or is gone",
        state.id,
        state.spec.workdir.display()
    );
    let fix = "move it back, or branch into an empty folder with `fork --workdir DIR`";
    Err(Error::input(message).help(fix))
}

/// The caller holds the workdir's lock.
fn go_back(dirs: &Dirs, state: &RunState, step: usize, mark: usize) -> Result<Restored> {
    let family = Family::of(dirs, state);
    let Unrecorded {
        mut target,
        mut left_alone,
    } = family.unrecorded(dirs, mark)?;
    target.extend(family.target(mark));
    left_alone.retain(|path| !target.contains_key(path));

    let mut workspace = open_workspace(dirs, state)?;
    let changes = workspace.plan(&target)?.changes;
    let known = family.known_blobs();
    let mut displaced: Vec<_> = changes.iter().filter_map(Displaced::by).collect();
    let dropped = dropped_by(&changes, Edits::Likely, state, workspace.objects())?;
    displaced.retain(|it| !known.contains(it.version.blob.as_str()) || dropped.contains(it));

    let record = UndoRecord {
        run: state,
        wanted: Wanted::Step(step),
        displaced,
    };
    let restored = record.write_and_apply(dirs, &mut workspace, changes)?;
    Ok(Restored {
        left_alone,
        ..restored
    })
}

fn open_workspace(dirs: &Dirs, state: &RunState) -> Result<Workspace> {
    let mut workspace = Workspace::open(dirs, &state.spec.workdir)?;
    workspace.keep_hard_links(&state.hard_links);
    Ok(workspace)
}

/// The changes that make these files in an empty folder.
fn creations(files: Files) -> Vec<Change> {
    let mut changes = Vec::new();
    for (path, after) in files {
        if after.is_some() {
            changes.push(Change {
                path,
                after,
                ..Change::default()
            });
        }
    }
    changes
}
