//! Puts a workdir's files as they were after a step. What that overwrites is recorded first.

use std::path::Path;

use crate::domain::{Author, Change, Context, Error, Event, Files, Result, Spec, units};
use crate::host::Dirs;
use crate::state::{RunState, StepSummary};
use crate::store::{self, Journal, Reader, UNDO_PREFIX, WorkdirLock};
use crate::workspace::{Objects, Workspace};

pub struct Restored {
    pub changes: Vec<Change>,
    /// The record whose step 0 is the files from before the restore.
    pub undo: Option<String>,
}

pub fn row(state: &RunState, step: usize) -> Result<&StepSummary> {
    state.timeline.get(step).ok_or_else(|| {
        Error::input(format!(
            "run {} has no step {step}: it took {}",
            state.id,
            units::plural(state.step(), "step")
        ))
        .help(format!("give --at a number from 0 to {}", state.step()))
    })
}

pub fn check_workdir(state: &RunState) -> Result<()> {
    if state.spec.workdir.is_dir() {
        return Ok(());
    }
    Err(Error::input(format!(
        "the workdir of run {}, {}, has moved or is gone",
        state.id,
        state.spec.workdir.display()
    ))
    .help("move it back, or branch into an empty folder with `fork --workdir DIR`"))
}

/// `unreverted` gives the step's own work, before the ratchet undid it.
pub fn restore(dirs: &Dirs, state: &RunState, step: usize, unreverted: bool) -> Result<Restored> {
    let mark = row(state, step)?.files_end;
    let mark = if unreverted {
        state
            .files
            .before_revert(state.timeline[step.saturating_sub(1)].files_end, mark)
    } else {
        mark
    };
    check_workdir(state)?;
    let _lock = WorkdirLock::take(dirs, &state.spec.workdir, &state.id)?;
    apply(dirs, state, mark, step)
}

/// What a rewind to `step` would change now.
pub fn preview(dirs: &Dirs, state: &RunState, step: usize) -> Result<Vec<Change>> {
    check_workdir(state)?;
    Workspace::open(dirs, &state.spec.workdir, false)?.plan(&target(
        dirs,
        state,
        row(state, step)?.files_end,
    ))
}

fn apply(dirs: &Dirs, state: &RunState, mark: usize, step: usize) -> Result<Restored> {
    let mut workspace = Workspace::open(dirs, &state.spec.workdir, false)?;
    let changes = workspace.plan(&target(dirs, state, mark))?;
    if changes.is_empty() {
        return Ok(Restored {
            changes,
            undo: None,
        });
    }
    let undo = store::new_id(dirs, UNDO_PREFIX);
    let spec = Spec {
        goal: format!("restore {} --at {step}", state.id),
        workdir: state.spec.workdir.clone(),
        ..Spec::default()
    };
    let mut journal = Journal::create(dirs, &undo)?;
    for event in [
        Event::Started {
            spec: spec.into(),
            requires: Vec::new(),
        },
        Event::StepStarted {},
        Event::Changed {
            by: Author::Revert,
            changes: changes.clone(),
        },
    ] {
        journal.append(event)?;
    }
    journal.save_summary();
    workspace.carry_out(&changes)?;
    Ok(Restored {
        changes,
        undo: Some(undo),
    })
}

/// The paths that this run or any of its branches in the same folder changed, as this run had them at `mark`.
fn target(dirs: &Dirs, state: &RunState, mark: usize) -> Files {
    let runs: Vec<_> = store::list(dirs, false)
        .into_iter()
        .filter(|run| run.session.is_none() || run.run == state.id)
        .collect();
    let root = |id: &str| {
        let parent = |id: &String| {
            runs.iter()
                .find(|run| run.run == *id)?
                .parent
                .as_ref()
                .map(|parent| parent.run.clone())
        };
        std::iter::successors(Some(id.to_owned()), parent)
            .take(runs.len() + 1)
            .last()
    };
    let family = root(&state.id);
    let relatives = runs.iter().filter(|run| {
        run.run != state.id && run.workdir == state.spec.workdir && root(&run.run) == family
    });
    let (mut files, own) = (Files::new(), state.files.at(mark));
    for relative in relatives.filter_map(|run| Reader::load(&dirs.journal(&run.run)).ok()) {
        for (path, untouched) in relative.state.files.loops_files_at(0) {
            let entry = own.get(&path).cloned().unwrap_or(untouched);
            files.insert(path, entry);
        }
    }
    files.extend(state.files.loops_files_at(mark));
    files
}

type Prepared = (Workspace, WorkdirLock, Option<String>);

pub(super) fn in_place(
    dirs: &Dirs,
    state: &RunState,
    step: usize,
    child: &str,
) -> Result<Prepared> {
    check_workdir(state)?;
    let lock = WorkdirLock::take(dirs, &state.spec.workdir, child)?;
    let undo = apply(dirs, state, row(state, step)?.files_end, step)?.undo;
    Ok((
        Workspace::open(dirs, &state.spec.workdir, false)?,
        lock,
        undo,
    ))
}

pub(super) fn copy_into(
    dirs: &Dirs,
    state: &RunState,
    step: usize,
    folder: &Path,
    child: &str,
) -> Result<Prepared> {
    if folder
        .canonicalize()
        .is_ok_and(|folder| folder == state.spec.workdir)
    {
        return in_place(dirs, state, step, child);
    }
    if std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(Error::input(format!("{} is not empty", folder.display()))
            .help("give --workdir an empty or new folder"));
    }
    let source = Objects::open(dirs, &state.spec.workdir)?;
    let files = all_files(&source, state, row(state, step)?.files_end)?;
    std::fs::create_dir_all(folder).or_input(format_args!("cannot create {}", folder.display()))?;
    let folder = Workspace::check_workdir(folder)?;
    let lock = WorkdirLock::take(dirs, &folder, child)?;
    let mut workspace = Workspace::open(dirs, &folder, true)?;
    workspace.objects.adopt(&source)?;
    let creation = |(path, after)| Change {
        path,
        after,
        ..Change::default()
    };
    workspace.carry_out(
        &files
            .into_iter()
            .filter(|(_, entry)| entry.is_some())
            .map(creation)
            .collect::<Vec<_>>(),
    )?;
    Ok((workspace, lock, None))
}

/// Every recorded file of a run, as it was at `mark`.
pub fn all_files(objects: &Objects, state: &RunState, mark: usize) -> Result<Files> {
    let manifest = state.manifest.as_ref().ok_or_else(|| {
        Error::input(format!(
            "run {} ended before its first checkpoint",
            state.id
        ))
    })?;
    let mut files = objects.read_manifest(manifest)?;
    files.extend(state.files.at(mark));
    Ok(files)
}
