//! Opens one branch of a race: a copy of the project, and a run in it.

use std::path::{Path, PathBuf};

use super::RaceRecord;
use crate::app::{Branch, BranchKind, copies};
use crate::domain::{Context, LogFailure, Parent, Result, Spec, WorkingCopy};
use crate::engine::{Amendments, Driver, Setup};
use crate::host::{self, Dirs};
use crate::workspace::{self, Workspace};

impl RaceRecord {
    pub(super) fn spec_of(&self, model: &str) -> Spec {
        let mut spec = self.spec.clone();
        let keeps_its_price = self.from.is_some() && spec.model == model && self.price.is_none();
        if !keeps_its_price {
            spec.price = self.price;
        }
        spec.model = model.to_owned();
        spec.race = Some(self.id.clone());
        spec
    }

    /// Makes a copy for a lane, and a run in it. A copy in which no run begins is removed.
    pub(super) async fn open_branch(&self, lane: usize, setup: Setup) -> Result<Driver> {
        let dirs = setup.dirs.clone();
        let root = self.new_copy(lane, &dirs)?;
        let model = &self.lanes[lane].model;
        let opened = match &self.from {
            Some(parent) => self.fork(parent, model, &root, setup).await,
            None => self.create(model, &root, setup).await,
        };
        if opened.is_err() {
            copies::remove_folder(&root).or_log("remove an unused copy");
        }
        opened
    }

    /// The copy has the project's own name, which some tools take for the package's.
    fn new_copy(&self, lane: usize, dirs: &Dirs) -> Result<PathBuf> {
        let home = self.spec.home().unwrap_or(&self.spec.workdir);
        let original = if self.from.is_some() {
            home
        } else {
            workspace::extent_of(home)
        };
        let holder = self.holder(lane, dirs);
        // A crash may have left half a copy, in which no run had begun.
        if holder.exists() {
            std::fs::remove_dir_all(&holder).or_failed(holder.display())?;
        }
        let root = holder.join(original.file_name().unwrap_or("project".as_ref()));
        host::fs::private_dir(&root)?;
        Workspace::check_workdir(&root)
    }

    async fn create(&self, model: &str, root: &Path, setup: Setup) -> Result<Driver> {
        let mut spec = self.spec_of(model);
        let original = workspace::extent_of(&spec.workdir);
        let snapshot = self.snapshot(&setup.dirs);
        let source = if snapshot.exists() {
            &snapshot
        } else {
            original
        };
        workspace::copy_source(source, root, &setup.dirs.data)?;
        spec.move_into(WorkingCopy::new(&spec.workdir, original, root));
        Driver::create(spec, None, setup).await
    }

    async fn fork(
        &self,
        parent: &Parent,
        model: &str,
        root: &Path,
        setup: Setup,
    ) -> Result<Driver> {
        let branch = Branch {
            step: parent.step,
            workdir: Some(root.to_owned()),
            kind: BranchKind::Fork,
        };
        let amendments = Amendments {
            model: Some(model.to_owned()),
            price: self.price,
            message: self.message.clone(),
            race: Some(Box::new(self.spec_of(model))),
            ..Amendments::default()
        };
        Driver::fork(&parent.run, branch, amendments, setup).await
    }
}
