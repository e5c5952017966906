//! Admits a race: what a person has asked for becomes a record, or is refused.

use super::Pick;
use super::record::{Lane, RaceRecord};
use crate::app::App;
use crate::domain::{Error, Parent, Result, Spec};
use crate::engine::{self, Driver, restore};
use crate::host::{self, Dirs};
use crate::model::located;
use crate::options::Options;
use crate::state::RunState;
use crate::store::{Ledger, Reader};
use crate::workspace;

/// Each has a copy of the project, so a slip of the finger must not fill the disk.
const MAX_BRANCHES: usize = 100;

/// A race that a person has asked for.
pub struct RaceEntry {
    pub start: RaceStart,
    /// In the order in which they are to start. With none, it is the usual model or the run's own.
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
        let mut record = RaceRecord {
            id: RaceRecord::new_id(&app.dirs),
            pick: self.pick,
            ..RaceRecord::default()
        };
        let usual_model = match self.start {
            RaceStart::New(spec) => {
                begin_with(&mut record, *spec)?;
                app.default_model()
            }
            RaceStart::Step {
                parent,
                options,
                message,
            } => {
                go_on_from(&mut record, parent, &options, &app.dirs)?;
                record.message = message.filter(|words| *words != record.spec.goal);
                Some(record.spec.model.clone())
            }
        };
        let mut models = self.models;
        if models.is_empty() {
            models.extend(usual_model);
        }
        record.lanes = lanes_for(&models, self.attempts)?;
        record.jobs = self.jobs.unwrap_or(record.lanes.len());
        check(&record, app)?;

        Ledger::create(&app.dirs, &record.id)?;
        if record.from.is_none() && record.jobs < record.lanes.len() {
            let original = host::extent_of(&record.spec.workdir);
            workspace::copy_source(original, &record.snapshot(&app.dirs), &app.dirs.data)?;
        }
        record.save(&app.dirs)?;
        Ok(record)
    }
}

fn lanes_for(models: &[String], attempts: usize) -> Result<Vec<Lane>> {
    if models.is_empty() {
        let fix = "give -m SPEC for each; `spinloop-tui models` lists them";
        return Err(Error::input("no model is named").help(fix));
    }
    let count = models.len().saturating_mul(attempts);
    if count > MAX_BRANCHES {
        let cause = format!("a race takes at most {MAX_BRANCHES} branches, and this has {count}");
        return Err(Error::input(cause).help("lower --attempts, or name fewer models"));
    }
    let lanes_of = |model: &String| {
        let lane = Lane {
            model: located(model),
            ..Lane::default()
        };
        vec![lane; attempts]
    };
    Ok(models.iter().flat_map(lanes_of).collect())
}

fn begin_with(record: &mut RaceRecord, mut spec: Spec) -> Result<()> {
    engine::make_paths_absolute(&mut spec)?;
    record.price = spec.price;
    record.spec = spec;
    Ok(())
}

fn go_on_from(
    record: &mut RaceRecord,
    parent: Parent,
    options: &Options,
    dirs: &Dirs,
) -> Result<()> {
    let stored = Reader::load_intact(&dirs.journal(&parent.run))?.into_state();
    record.inherited = restore::step_summary(&stored, parent.step)?.totals.cost;
    record.spec = amended(&stored, options)?;
    record.price = options.model.price;
    record.set_limits(&options.limits.conditions());

    let (step, max_steps) = (parent.step, record.spec.limits.max_steps);
    if (1..=step).contains(&max_steps) {
        let cause = format!("a limit of {max_steps} steps leaves none after step {step}");
        return Err(Error::input(cause).help("steps count from the run's start; allow more"));
    }
    record.from = Some(parent);
    Ok(())
}

fn check(record: &RaceRecord, app: &App) -> Result<()> {
    let spec = &record.spec;
    if !spec.has_gate() {
        let cause = "a race needs a gate to say who has won";
        return Err(Error::input(cause).help("add --verify CMD"));
    }
    if spec.human_gate || spec.works_by_tasks() {
        let cause = "a race cannot wait for a person, or run a prompt cycle";
        return Err(Error::input(cause).help("drop --human-gate; `apply` is your approval"));
    }
    let mut models: Vec<&String> = record.lanes.iter().map(|lane| &lane.model).collect();
    models.dedup();
    for model in models {
        host::block_on(Driver::check(&record.spec_of(model), app.setup()))?;
    }
    Ok(())
}

/// A stored run's spec with those options that a branch of it can take.
fn amended(stored: &RunState, options: &Options) -> Result<Spec> {
    let mut asked = stored.spec.clone();
    options.apply_to(&mut asked);

    let mut amended = stored.spec.clone();
    amended.take_settings(&asked.settings());
    amended.limits = asked.limits;
    amended.furnishing = asked.furnishing.clone();

    // Models and their price are for the lanes, and the workdir only helped to find the run.
    asked.model.clone_from(&amended.model);
    asked.price = amended.price;
    asked.workdir.clone_from(&amended.workdir);
    if asked != amended {
        let cause = format!(
            "branches keep the gate and the sandbox of run {}",
            stored.id
        );
        let fix = "with --from, give only models, their settings and limits";
        return Err(Error::input(cause).help(fix));
    }
    Ok(amended)
}
