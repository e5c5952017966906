//! The ways into a run: new, resumed and forked.
//!
//! Each first has the run [admitted](admission), so bad input is refused before anything is run or
//! written. Only then does it touch the files and open the journal.

mod admission;
mod amendments;
mod furnish;
mod requirements;
mod servers;

use std::path::PathBuf;

use serde_json::Value;

pub use amendments::Amendments;

use super::workbench::Workbench;
use super::{Driver, Setup, restore};
use crate::domain::{
    Author, Context, Error, Event, InstructionSource, Parent, Result, Spec, Usd, WorkingCopy,
};
use crate::gate;
use crate::host::{Launcher, container};
use crate::model::located;
use crate::state::RunState;
use crate::store::{self, Journal, Reader, WorkdirLock};
use crate::tools::Servers;
use crate::workspace::Workspace;
use admission::Admitted;

/// Where a branch leaves its parent.
pub struct Branch {
    /// The branch has the parent's steps up to and including this one.
    pub step: usize,
    /// A folder for files of its own. Without one it takes over the parent's.
    pub workdir: Option<PathBuf>,
    pub kind: BranchKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchKind {
    /// Another attempt, which answers only for the steps that it has.
    Fork,
    /// The same attempt, which still answers for what the abandoned steps cost.
    Rewind,
}

impl Driver {
    /// Refuses a spec that [`Self::create`] would, but for what depends on its folder.
    pub async fn check(spec: &Spec, setup: Setup) -> Result<()> {
        super::opening::check_instructions(spec)?;
        gate::globs(&spec.furnishing.carry)?;
        let launcher = Launcher::new(spec, &setup.dirs);
        let mut spec = spec.clone();
        servers::start_anew(&mut spec, &setup).await?;
        let admitted = Admitted::check(&spec, &spec.model, setup, launcher).await;
        admitted.map(drop)
    }

    /// `session` is an earlier run whose program state and spend this one takes over.
    pub async fn create(mut spec: Spec, session: Option<&RunState>, setup: Setup) -> Result<Self> {
        super::opening::check_instructions(&spec)?;
        make_paths_absolute(&mut spec)?;
        if spec.copy.is_some() || spec.sandbox.container.is_some() {
            // Furnishing takes time, and runs a command.
            spec.validate()?;
        }
        let about_the_copy = furnish::furnish(&mut spec, &setup.dirs).await?;
        let launcher = Launcher::new(&spec, &setup.dirs);
        launcher.start()?;
        spec.withheld = gate::withheld_paths(&spec)?;
        for command in spec.commands().chain(spec.held_out.as_deref()) {
            gate::check_exists(command, &spec.workdir, &launcher)?;
        }
        let dirs = setup.dirs.clone();
        let servers = servers::start_anew(&mut spec, &setup).await?;
        let mut admitted = Admitted::check(&spec, &spec.model, setup, launcher).await?;
        admitted.take_servers(servers);
        admitted.remarks.extend(about_the_copy);
        let model = admitted.model.clone();

        let id = store::new_run_id(&dirs);
        let lock = WorkdirLock::take(&dirs, &spec.workdir, &id)?;
        let workspace = Workspace::create(&dirs, &spec.workdir)?;
        let journal = Journal::create(&dirs, &id)?;
        let (mut bench, opening) = admitted.assemble(&spec, journal, workspace, lock)?;

        bench.record(Event::Started {
            requires: requirements::of(&spec),
            spec: Box::new(spec),
        })?;
        bench.checkpoints.start_baseline();
        bench.record(Event::ModelChosen {
            model,
            fresh: false,
        })?;
        if let Some(earlier) = session {
            take_over_session(&mut bench, earlier)?;
        }
        opening.record(bench)
    }

    pub async fn resume(id: &str, amendments: Amendments, setup: Setup) -> Result<Self> {
        let dirs = setup.dirs.clone();
        let stored = Reader::load(&dirs.journal(id))?.into_state();
        requirements::check_can_go_on(&stored)?;
        amendments.check_review_is_awaited(&stored)?;
        restore::check_workdir(&stored)?;
        let name = amendments.model_or(&stored.model);
        let spec = amendments.spec_for(&stored, &name);

        // A run that is still live says so before its model is troubled.
        let lock = WorkdirLock::take(&dirs, &spec.workdir, id)?;
        let launcher = Launcher::new(&spec, &dirs);
        launcher.start()?;
        let mut admitted = Admitted::check(&spec, &name, setup, launcher).await?;
        admitted.start_servers_again(&spec, &stored).await?;
        let model = admitted.model.clone();
        let workspace = match stored.manifest {
            Some(_) => Workspace::open(&dirs, &spec.workdir)?,
            None => Workspace::create(&dirs, &spec.workdir)?,
        };
        let journal = Journal::open(&dirs, id)?;
        let (mut bench, opening) = admitted.assemble(&spec, journal, workspace, lock)?;

        bench.record(Event::Resumed {})?;
        bench.checkpoints.recover(&mut bench.recorder)?;
        amendments.record(&mut bench, &spec, model, stored.question.as_ref())?;
        opening.record(bench)
    }

    pub async fn fork(
        id: &str,
        branch: Branch,
        amendments: Amendments,
        setup: Setup,
    ) -> Result<Self> {
        let dirs = setup.dirs.clone();
        let step = branch.step;
        let reader = Reader::load_intact(&dirs.journal(id))?;
        let parent = reader.state();
        let last_kept = restore::step_summary(parent, step)?;
        requirements::check_can_go_on(parent)?;
        // The branch takes the next step again, so by default with the model that took it before.
        let retaken = parent.timeline.get(step + 1).unwrap_or(last_kept);
        let name = amendments.model_or(&retaken.model);
        let mut spec = amendments.spec_for(parent, &name);
        if branch.workdir.is_none() {
            // Nothing is furnished, so the branch has what its parent was given.
            spec.furnishing = parent.spec.furnishing.clone();
        }
        let launcher = Launcher::new(&spec, &dirs);
        if branch.workdir.is_none() {
            launcher.start()?;
        }
        let mut admitted = Admitted::check(&spec, &name, setup, launcher).await?;
        let model = admitted.model.clone();

        // What a rewind does to the files must not go before a refusal that can be foreseen.
        Servers::as_they_were(&spec, &dirs)?;
        let child = store::new_run_id(&dirs);
        let place = match &branch.workdir {
            Some(folder) => restore::fork_into(&dirs, parent, step, folder, &child)?,
            None => restore::fork_in_place(&dirs, parent, step, &child)?,
        };
        let folder = place.workspace.files().root();
        let mut copy = None;
        if folder != spec.workdir {
            let home = spec.home().unwrap_or(&spec.workdir);
            let of_the_workdir = WorkingCopy::new(home, home, folder);
            spec.move_into(amendments.copy.clone().unwrap_or(of_the_workdir));
            admitted
                .remarks
                .extend(furnish::furnish_or_empty(&mut spec, &dirs).await?);
            admitted.move_to(&spec).await?;
            copy.clone_from(&spec.copy);
        }
        // Only a race can give a run a lane, so a person's fork or rewind of a branch leaves it.
        spec.race = amendments.race.as_ref().and_then(|it| it.race.clone());
        let way_back = place.restored.undo.map(|undo| {
            format!(
                "`spinloop-tui restore {undo} --at 0` \
                 brings back the files as they were before this fork"
            )
        });

        admitted.remarks.extend(parent.servers.caveat_since(step));
        let begin = async || {
            admitted.start_servers_again(&spec, parent).await?;
            let journal = Journal::branch(&dirs, &child, &reader, step, &requirements::of(&spec))?;
            let carried = match branch.kind {
                BranchKind::Fork => Usd::ZERO,
                BranchKind::Rewind => parent.totals.cost - journal.state().totals.cost,
            };
            let (mut bench, opening) =
                admitted.assemble(&spec, journal, place.workspace, place.lock)?;
            let run = id.to_owned();
            bench.record(Event::Forked {
                parent: Parent { run, step },
                workdir: spec.workdir.clone(),
                carried,
                copy,
                race: spec.race.clone(),
            })?;
            bench.recorder.record_displaced(place.restored.displaced)?;
            if let Some(way_back) = &way_back {
                bench.recorder.remark(way_back)?;
            }
            bench.checkpoints.recover(&mut bench.recorder)?;
            amendments.record(&mut bench, &spec, model, None)?;
            opening.record(bench)
        };
        begin().await.map_err(|error| {
            store::discard(&dirs, &child);
            match way_back {
                Some(way_back) => Error::failed(error.message()).help(way_back),
                None => error,
            }
        })
    }
}

/// A stored spec has to mean the same from whichever folder the run is resumed, and whenever.
pub fn make_paths_absolute(spec: &mut Spec) -> Result<()> {
    spec.workdir = Workspace::check_workdir(&spec.workdir)?;
    container::resolve_devcontainer(spec)?;
    spec.model = located(&spec.model);
    spec.next_models = spec.next_models.iter().map(|name| located(name)).collect();
    if let Some(judge) = &mut spec.judge {
        judge.model = judge.model.as_deref().map(located);
    }
    if let Some(cycles) = &mut spec.cycles {
        cycles.models = cycles.models.each_ref().map(|name| located(name));
    }
    if let InstructionSource::File(path) = &mut spec.instructions {
        let refusal = format!("--instructions {} cannot be used", path.display());
        *path = path.canonicalize().or_input(refusal)?;
    }
    for folder in &mut spec.sandbox.allow_write {
        // The original has it, and may well ignore it.
        if spec
            .copy
            .as_ref()
            .is_some_and(|copy| folder.starts_with(&copy.root))
        {
            std::fs::create_dir_all(&folder).or_failed(folder.display())?;
        }
        let refusal = format!("--allow-write {} cannot be used", folder.display());
        *folder = folder.canonicalize().or_input(refusal)?;
    }
    Ok(())
}

fn take_over_session(bench: &mut Workbench, earlier: &RunState) -> Result<()> {
    bench.record(Event::StateSet {
        state: Value::clone(&earlier.vars),
        by: Author::Gate,
    })?;
    let parent = Parent {
        run: earlier.id.clone(),
        step: earlier.step(),
    };
    bench.record(Event::Forked {
        parent,
        workdir: bench.state().spec.workdir.clone(),
        carried: earlier.totals.cost,
        copy: None,
        race: None,
    })
}
