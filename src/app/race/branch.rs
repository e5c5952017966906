//! Opens one branch of a race: a copy of the project, and a run in it.

use std::fs;
use std::path::Path;

use super::RaceRecord;
use crate::app::{Branch, BranchKind};
use crate::domain::{Context, LogFailure, Parent, Result, Spec, WorkingCopy};
use crate::engine::{Amendments, Driver, Setup};
use crate::host::{self, Dirs};
use crate::workspace::{self, Workspace};

/// Makes a copy for a lane, and a run in it. A copy in which no run begins is removed.
pub async fn open(race: &RaceRecord, lane: usize, setup: Setup) -> Result<Driver> {
    let holder = race.holder(lane, &setup.dirs);
    let spec = race.spec_of(&race.lanes[lane].model);
    let opened = async {
        let copy = copy_the_source(race, &holder, &setup.dirs)?;
        match &race.from {
            Some(parent) => fork(race, parent, spec, copy, setup).await,
            None => create(spec, copy, setup).await,
        }
    };
    let opened = opened.await;
    if opened.is_err() {
        fs::remove_dir_all(holder).or_log("remove an unused copy");
    }
    opened
}

fn copy_the_source(race: &RaceRecord, holder: &Path, dirs: &Dirs) -> Result<WorkingCopy> {
    let home = race.spec.home().unwrap_or(&race.spec.workdir);
    let original = host::extent_of(home);
    // A crash may have left half a copy, in which no run had begun.
    if holder.exists() {
        fs::remove_dir_all(holder).or_failed(holder.display())?;
    }
    // The copy has the project's own name, which some tools take for the package's.
    let root = holder.join(original.file_name().unwrap_or("project".as_ref()));
    host::fs::private_dir(&root)?;
    let copy = WorkingCopy::new(home, original, &Workspace::check_workdir(&root)?);

    // A step's checkpoint has the workdir, and so needs only what lies around that.
    if race.from.is_none() || home != original {
        let snapshot = race.snapshot(dirs);
        let source = if snapshot.exists() {
            &snapshot
        } else {
            original
        };
        workspace::copy_source(source, &copy.root, &dirs.data)?;
    }
    if race.from.is_some() && copy.workdir().exists() {
        fs::remove_dir_all(copy.workdir()).or_failed("cannot make room for a checkpoint")?;
    }
    Ok(copy)
}

async fn create(mut spec: Spec, copy: WorkingCopy, setup: Setup) -> Result<Driver> {
    spec.move_into(copy);
    Driver::create(spec, None, setup).await
}

async fn fork(
    race: &RaceRecord,
    parent: &Parent,
    spec: Spec,
    copy: WorkingCopy,
    setup: Setup,
) -> Result<Driver> {
    let branch = Branch {
        step: parent.step,
        workdir: Some(copy.workdir()),
        kind: BranchKind::Fork,
    };
    let amendments = Amendments {
        model: Some(spec.model.clone()),
        price: race.price,
        message: race.message.clone(),
        race: Some(Box::new(spec)),
        copy: Some(copy),
        ..Amendments::default()
    };
    Driver::fork(&parent.run, branch, amendments, setup).await
}
