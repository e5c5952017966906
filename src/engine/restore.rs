//! Puts a workdir's files as they were after a step, for `restore` and for a fork.
//!
//! Whatever that overwrites is first written to an undo record, which can be restored in turn.
//! Files that only the person ever changed are left alone.

use std::collections::HashMap;
use std::path::Path;

use crate::domain::{
    Author, Change, Context, Error, Event, Files, LogFailure, Result, Spec, units,
};
use crate::host::Dirs;
use crate::state::{RunState, StepSummary};
use crate::store::{self, Journal, Reader, Summary, WorkdirLock};
use crate::workspace::{Objects, Workspace};

/// Which files of a step are meant, where the ratchet undid its work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepFiles {
    /// What the next step began with.
    AsLeft,
    /// The step's own work, before it was undone.
    Unreverted,
}

pub struct Restored {
    pub changes: Vec<Change>,
    /// The record whose step 0 is the files from before the restore. `None` if nothing changed.
    pub undo: Option<String>,
}

/// A workdir that holds the files of the step at which a fork begins.
pub(super) struct ForkWorkdir {
    pub workspace: Workspace,
    pub lock: WorkdirLock,
    /// The record of what was overwritten, if anything was.
    pub undo: Option<String>,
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
    overwrite(dirs, state, step, mark)
}

/// What going back to `step` would change now.
pub fn preview(dirs: &Dirs, state: &RunState, step: usize) -> Result<Vec<Change>> {
    check_workdir(state)?;
    let mut workspace = Workspace::open(dirs, &state.spec.workdir)?;
    let mark = step_summary(state, step)?.files_end;
    workspace.plan(&target(dirs, state, mark))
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
    let restored = overwrite(dirs, parent, step, step_summary(parent, step)?.files_end)?;
    Ok(ForkWorkdir {
        workspace: Workspace::open(dirs, workdir)?,
        lock,
        undo: restored.undo,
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
    workspace.apply(&creations(files))?;
    Ok(ForkWorkdir {
        workspace,
        lock,
        undo: None,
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
fn overwrite(dirs: &Dirs, state: &RunState, step: usize, mark: usize) -> Result<Restored> {
    let mut workspace = Workspace::open(dirs, &state.spec.workdir)?;
    let changes = workspace.plan(&target(dirs, state, mark))?;
    let mut undo = None;
    if !changes.is_empty() {
        undo = Some(write_undo_record(dirs, state, step, &changes)?);
        workspace.apply(&changes)?;
    }
    Ok(Restored { changes, undo })
}

/// Records the restore as a run of one step, and returns its id.
fn write_undo_record(
    dirs: &Dirs,
    state: &RunState,
    step: usize,
    changes: &[Change],
) -> Result<String> {
    let id = store::new_undo_id(dirs);
    let spec = Spec {
        goal: format!("restore {} --at {step}", state.id),
        workdir: state.spec.workdir.clone(),
        ..Spec::default()
    };
    let mut journal = Journal::create(dirs, &id)?;
    journal.append(Event::Started {
        spec: Box::new(spec),
        requires: Vec::new(),
    })?;
    journal.append(Event::StepStarted {})?;
    journal.append(Event::Changed {
        by: Author::Revert,
        changes: changes.to_vec(),
    })?;
    journal.save_summary();
    Ok(id)
}

/// The paths that this run or a relative changed, as this run had them at `mark`. The relatives
/// count because the workdir may hold their work by now, none of which belongs in this run.
fn target(dirs: &Dirs, state: &RunState, mark: usize) -> Files {
    let own = state.files.at(mark);
    let mut files = Files::new();
    for id in relatives(dirs, state) {
        let Some(relative) = Reader::load(&dirs.journal(&id)).or_log("read a related run") else {
            continue;
        };
        for (path, untouched) in relative.state().files.loops_files_at(0) {
            let entry = own.get(&path).cloned().unwrap_or(untouched);
            files.insert(path, entry);
        }
    }
    files.extend(state.files.loops_files_at(mark));
    files
}

/// The other runs in the same workdir that descend by forks from the same first run.
fn relatives(dirs: &Dirs, state: &RunState) -> Vec<String> {
    let mut runs = store::list(dirs);
    // A session's runs name each other as parents too, but each builds on the last one's files.
    runs.retain(|run| run.session.is_none() || run.run == state.id);
    let mut parents = HashMap::new();
    for run in &runs {
        if let Some(parent) = &run.parent {
            parents.insert(run.run.as_str(), parent.run.as_str());
        }
    }
    let family = first_ancestor(&parents, &state.id);
    let is_relative = |run: &&Summary| {
        run.run != state.id
            && run.workdir == state.spec.workdir
            && first_ancestor(&parents, &run.run) == family
    };
    let relatives = runs.iter().filter(is_relative);
    relatives.map(|run| run.run.clone()).collect()
}

fn first_ancestor<'a>(parents: &HashMap<&str, &'a str>, mut run: &'a str) -> &'a str {
    // The count is bounded, because edited journals could name each other as parents.
    for _ in 0..parents.len() {
        match parents.get(run) {
            Some(parent) => run = parent,
            None => break,
        }
    }
    run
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
