//! Admits a race, and opens each of its branches.

use std::path::{Path, PathBuf};

use super::Pick;
use super::record::{Lane, RACE_PREFIX, RaceRecord};
use crate::app::{App, Branch, BranchKind, copies};
use crate::domain::{
    Context, Error, LogFailure, Parent, Result, Spec, StopCondition, Usd, WorkingCopy,
};
use crate::engine::{self, Amendments, Driver, Setup, restore};
use crate::host::{self, Dirs};
use crate::model::located;
use crate::options::Options;
use crate::store::{Ledger, Reader};
use crate::workspace::{self, Workspace};

/// Each has a copy of the project, so a slip of the finger must not fill the disk.
const MAX_BRANCHES: usize = 100;

/// A race that a person has asked for.
pub struct RaceEntry {
    pub start: RaceStart,
    /// In the order in which they are to start.
    pub models: Vec<String>,
    /// For each model.
    pub attempts: usize,
    /// `None` is all at once.
    pub jobs: Option<usize>,
    pub pick: Pick,
}

pub enum RaceStart {
    /// From the person's files as they are.
    New(Box<Spec>),
    /// From a step of a stored run, whose gate they keep.
    Step {
        parent: Parent,
        options: Box<Options>,
        message: Option<String>,
    },
}

impl RaceEntry {
    /// Refuses whatever would keep a branch from starting, and then stores the race.
    pub(super) fn admit(self, app: &App) -> Result<RaceRecord> {
        let count = self.models.len().saturating_mul(self.attempts);
        if !(1..=MAX_BRANCHES).contains(&count) {
            let cause =
                format!("a race takes from 1 to {MAX_BRANCHES} branches, and this has {count}");
            return Err(Error::input(cause).help("name models with -m, and give --attempts N"));
        }
        let lane = |model: &String| Lane {
            model: located(model),
            run: None,
        };
        let lanes = self
            .models
            .iter()
            .flat_map(|it| vec![lane(it); self.attempts]);
        let mut record = RaceRecord {
            id: format!("{RACE_PREFIX}{:06x}", fastrand::u32(..=0xff_ffff)),
            spec: Spec::default(),
            from: None,
            message: None,
            price: None,
            jobs: self.jobs.unwrap_or(count),
            pick: self.pick,
            lanes: lanes.collect(),
        };
        match self.start {
            RaceStart::New(spec) => record.begin_with(*spec)?,
            RaceStart::Step {
                parent,
                options,
                message,
            } => {
                record.go_on_from(parent, &options, &app.dirs)?;
                record.message = message.filter(|words| *words != record.spec.goal);
            }
        }
        record.check(app)?;

        Ledger::create(&app.dirs, &record.id)?;
        if record.from.is_none() && record.jobs < count {
            let original = workspace::extent_of(&record.spec.workdir);
            workspace::copy_source(original, &record.snapshot(&app.dirs), &app.dirs.data)?;
        }
        record.save(&app.dirs)?;
        Ok(record)
    }
}

impl RaceRecord {
    fn begin_with(&mut self, mut spec: Spec) -> Result<()> {
        engine::make_paths_absolute(&mut spec)?;
        self.price = spec.price;
        self.spec = spec;
        Ok(())
    }

    fn go_on_from(&mut self, parent: Parent, options: &Options, dirs: &Dirs) -> Result<()> {
        let stored = Reader::load_intact(&dirs.journal(&parent.run))?.into_state();
        restore::step_summary(&stored, parent.step)?;
        let mut spec = stored.spec.clone();
        options.apply_to(&mut spec);

        let mut unchanged = stored.spec.clone();
        unchanged.take_settings(&spec.settings());
        unchanged.limits = spec.limits;
        unchanged.furnishing = spec.furnishing.clone();
        spec.model.clone_from(&unchanged.model);
        spec.price = unchanged.price;
        spec.workdir.clone_from(&unchanged.workdir);
        if spec != unchanged {
            let cause = format!(
                "branches keep the gate and the sandbox of run {}",
                parent.run
            );
            return Err(Error::input(cause)
                .help("with --from, give only models, their settings and limits"));
        }
        self.price = options.model.price;
        self.spec = spec;
        self.from = Some(parent);
        self.set_limits(&options.limits.conditions(), dirs)
    }

    /// A race's budget is for what its branches spend, while a run's limit counts from its start.
    pub(super) fn set_limits(&mut self, limits: &[StopCondition], dirs: &Dirs) -> Result<()> {
        let mut inherited = Usd::ZERO;
        if let Some(parent) = &self.from {
            let stored = Reader::load(&dirs.journal(&parent.run))?.into_state();
            inherited = restore::step_summary(&stored, parent.step)?.totals.cost;
        }
        for limit in limits {
            self.spec.limits.set(match *limit {
                StopCondition::Budget(budget) => StopCondition::Budget(budget + inherited),
                other => other,
            });
        }
        Ok(())
    }

    fn check(&self, app: &App) -> Result<()> {
        let spec = &self.spec;
        if !spec.has_checks() && spec.held_out.is_none() && spec.judge.is_none() {
            let cause = "a race needs a gate to say who has won";
            return Err(Error::input(cause).help("add --verify CMD"));
        }
        if spec.human_gate || spec.works_by_tasks() {
            let cause = "a race cannot wait for a person, or run a prompt cycle";
            return Err(Error::input(cause).help("drop --human-gate; `apply` is your approval"));
        }
        let mut models: Vec<&String> = self.lanes.iter().map(|lane| &lane.model).collect();
        models.dedup();
        for model in models {
            host::block_on(Driver::check(&self.spec_of(model), app.setup()))?;
        }
        Ok(())
    }

    fn spec_of(&self, model: &str) -> Spec {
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
        let holder = dirs.copies().join(format!("{}-{}", self.id, lane + 1));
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
