//! The ways into a run: new, resumed and forked. Bad input is refused here, before anything is run or written.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::control::Control;
use super::driver::Actor;
use super::meter::{self, Meter};
use super::{Breakpoint, Driver, Setup, restore};
use crate::agent_cli::Agent;
use crate::domain::{
    Answer, Author, Billing, Context, Error, Event, Limits, ModelInfo, ModelSpec, Parent, Price,
    Purpose, Question, Result, Speaker, Spec, Usd,
};
use crate::gate::{self, Protection};
use crate::host::{JobKind, Launcher};
use crate::model::{Model, ModelChoice, located};
use crate::state::RunState;
use crate::store::{self, Inbox, Journal, Reader, WorkdirLock};
use crate::tools::Toolbox;
use crate::workspace::Workspace;

/// What changes when a run is resumed or forked.
#[derive(Clone, Default)]
pub struct Amendments {
    pub model: Option<String>,
    pub price: Option<Price>,
    pub message: Option<String>,
    pub limits: Vec<crate::domain::StopCondition>,
    /// The person's verdict, for a run that waits at the human gate.
    pub review: Option<Answer>,
}

type Actors = HashMap<String, Actor>;

impl Driver {
    /// `session` is the run whose state and spend this one carries on.
    pub async fn create(mut spec: Spec, session: Option<&RunState>, setup: Setup) -> Result<Self> {
        spec.workdir = Workspace::check_workdir(&spec.workdir)?;
        let judge_model = spec.judge.iter_mut().flat_map(|judge| &mut judge.model);
        let role_models = spec.cycles.iter_mut().flat_map(|cycles| &mut cycles.models);
        [&mut spec.model]
            .into_iter()
            .chain(judge_model)
            .chain(role_models)
            .for_each(|name| *name = located(name));
        for folder in &mut spec.sandbox.allow_write {
            *folder = folder.canonicalize().or_input(format_args!(
                "--allow-write {} cannot be used",
                folder.display()
            ))?;
        }
        let launcher = Launcher::new(&spec, &setup.dirs);
        for command in spec.commands() {
            gate::check_exists(command, &spec.workdir, &launcher)?;
        }
        let (actors, model, gaps) = admit(&spec, &spec.model, &setup).await?;
        let id = store::new_run_id(&setup.dirs);
        let lock = WorkdirLock::take(&setup.dirs, &spec.workdir, &id)?;
        let workspace = Workspace::create(&setup.dirs, &spec.workdir)?;
        let mut driver = Self::assemble(
            Journal::create(&setup.dirs, &id)?,
            &spec,
            workspace,
            lock,
            actors,
            setup,
        )?;

        let workdir = spec.workdir.clone();
        driver.record(Event::Started {
            spec: Box::new(spec),
            requires: Vec::new(),
        })?;
        driver.start_baseline();
        driver.record(Event::ModelChosen {
            model,
            fresh: false,
        })?;
        if let Some(earlier) = session {
            let parent = Parent {
                run: earlier.id.clone(),
                step: earlier.step(),
            };
            driver.record(Event::StateSet {
                state: Value::clone(&earlier.vars),
                by: Author::Gate,
            })?;
            driver.record(Event::Forked {
                parent,
                workdir,
                carried: earlier.totals.cost,
            })?;
        }
        driver.settle_in(gaps)
    }

    pub async fn resume(id: &str, amendments: Amendments, setup: Setup) -> Result<Self> {
        let before = Reader::load(&setup.dirs.journal(id))?.into_state();
        let (spec, name) = amended(&before, &amendments)?;
        if amendments.review.is_some() && before.question != Some(Question::Review) {
            return Err(
                Error::input(format!("run {id} is not waiting for a review"))
                    .help("drop --approve and --reject"),
            );
        }
        restore::check_workdir(&before)?;
        let lock = WorkdirLock::take(&setup.dirs, &spec.workdir, id)?;
        let (actors, model, gaps) = admit(&spec, &name, &setup).await?;
        let workspace = match before.manifest {
            Some(_) => Workspace::open(&setup.dirs, &spec.workdir)?,
            None => Workspace::create(&setup.dirs, &spec.workdir)?,
        };
        let mut driver = Self::assemble(
            Journal::open(&setup.dirs, id)?,
            &spec,
            workspace,
            lock,
            actors,
            setup,
        )?;
        driver.record(Event::Resumed {})?;
        driver.carry_on(spec.limits, model, amendments, before.question.as_ref())?;
        driver.settle_in(gaps)
    }

    /// Branches after `step`. With `workdir` the branch gets files of its own; a `rewind` takes the whole spend along.
    pub async fn fork(
        id: &str,
        step: usize,
        workdir: Option<&Path>,
        rewind: bool,
        amendments: Amendments,
        setup: Setup,
    ) -> Result<Self> {
        let parent = Reader::load(&setup.dirs.journal(id))?;
        let row = restore::step_summary(parent.state(), step)?;
        let (mut spec, name) = amended(parent.state(), &amendments)?;
        let name = if amendments.model.is_some() {
            name
        } else {
            parent
                .state()
                .timeline
                .get(step + 1)
                .unwrap_or(row)
                .model
                .spec
                .to_string()
        };
        let (actors, model, gaps) = admit(&spec, &name, &setup).await?;
        let child = store::new_run_id(&setup.dirs);
        let restore::ForkWorkdir {
            workspace,
            lock,
            undo,
        } = match workdir {
            Some(folder) => restore::fork_into(&setup.dirs, parent.state(), step, folder, &child)?,
            None => restore::fork_in_place(&setup.dirs, parent.state(), step, &child)?,
        };
        spec.workdir = workspace.files().root().to_owned();
        let journal = Journal::branch(&setup.dirs, &child, &parent, step)?;
        let carried = if rewind {
            parent.state().totals.cost - journal.state().totals.cost
        } else {
            Usd::ZERO
        };
        let mut driver = Self::assemble(journal, &spec, workspace, lock, actors, setup)?;
        driver.record(Event::Forked {
            parent: Parent {
                run: id.to_owned(),
                step,
            },
            workdir: spec.workdir,
            carried,
        })?;
        if let Some(undo) = undo {
            driver.note(format!(
                "`spinloop-tui restore {undo} --at 0` brings back the files as they were before this fork"
            ))?;
        }
        driver.carry_on(spec.limits, model, amendments, None)?;
        driver.settle_in(gaps)
    }

    fn assemble(
        journal: Journal,
        spec: &Spec,
        workspace: Workspace,
        lock: WorkdirLock,
        actors: Actors,
        mut setup: Setup,
    ) -> Result<Self> {
        let control = Control::new(Inbox::open(&setup.dirs, &journal.state().id)?, setup.paused);
        let (answer, hooked_turn) = Default::default();
        let launcher = Launcher::new(spec, &setup.dirs);
        let toolbox = Toolbox::open(spec, std::mem::take(&mut setup.closures.tools))?;
        let (protection, lock) = (Protection::new(spec)?, Some(lock));
        Ok(Self {
            journal,
            workspace,
            protection,
            control,
            setup,
            actors,
            answer,
            hooked_turn,
            launcher,
            toolbox,
            lock,
        })
    }

    fn carry_on(
        &mut self,
        limits: Limits,
        model: ModelInfo,
        amendments: Amendments,
        waiting: Option<&Question>,
    ) -> Result<()> {
        self.recover_files()?;
        if limits != self.state().spec.limits {
            self.record(Event::LimitsSet { limits })?;
        }
        if amendments.model.is_some() || model != *self.state().model {
            self.record(Event::ModelChosen {
                model,
                fresh: amendments.model.is_some(),
            })?;
        }
        self.answer = amendments.review;
        match (amendments.message, waiting) {
            (Some(text), Some(Question::Model(_) | Question::Review)) if self.answer.is_none() => {
                self.answer = Some(Answer::Text(text))
            }
            (Some(text), _) => self.record(Event::Told {
                source: Speaker::Person,
                text,
            })?,
            (None, _) => {}
        }
        Ok(())
    }

    fn settle_in(mut self, gaps: Vec<String>) -> Result<Self> {
        let breakpoints = std::mem::take(&mut self.setup.breakpoints);
        // Nobody would be there to continue from a breakpoint that an earlier screen left behind.
        if breakpoints != self.state().breakpoints
            && (!breakpoints.is_empty() || !self.setup.attendance.is_attended())
        {
            self.record(Event::BreakpointsSet { breakpoints })?;
        }
        gaps.into_iter().try_for_each(|gap| self.note(gap))?;
        Ok(self)
    }

    /// Opens a model unless it is open, and returns its key among the actors.
    pub(super) async fn open_actor(&mut self, name: &str, purpose: Purpose) -> Result<String> {
        let key = key(name, purpose);
        if !self.actors.contains_key(&key) {
            let actor = open(name, &self.state().spec, &self.setup).await?;
            self.actors.insert(key.clone(), actor);
        }
        Ok(key)
    }

    /// `fresh` marks a choice by the person, which also starts a script from its first reply.
    pub async fn choose_model(&mut self, name: &str, fresh: bool) -> Result<()> {
        let name = located(name);
        if fresh {
            self.actors.insert(
                name.clone(),
                open(&name, &self.state().spec, &self.setup).await?,
            );
        }
        let key = self.open_actor(&name, Purpose::Act).await?;
        let model = self.actors.get(&key).map(info).unwrap_or_default();
        self.record(Event::ModelChosen { model, fresh })
    }
}

fn key(name: &str, purpose: Purpose) -> String {
    if purpose == Purpose::Judge {
        format!("judge {name}")
    } else {
        name.to_owned()
    }
}

fn info(actor: &Actor) -> ModelInfo {
    match actor {
        Actor::Model(pair) => pair.0.info.clone(),
        Actor::Agent(agent) => agent.info.clone(),
        Actor::Hooked => ModelInfo {
            spec: ModelSpec::HOOKED.into(),
            billing: Billing::Plan,
            ..ModelInfo::default()
        },
    }
}

async fn open(name: &str, spec: &Spec, setup: &Setup) -> Result<Actor> {
    let actor = match ModelChoice::parse(name)? {
        ModelChoice::Hooked => Actor::Hooked,
        ModelChoice::Agent { cli, model } => {
            let launcher = Launcher::new(spec, &setup.dirs);
            Actor::Agent(Box::new(Agent::open(name, cli, model, spec, &launcher)?))
        }
        _ => Actor::Model(Box::new((
            Model::open(name, spec, &setup.models).await?,
            Meter::default(),
        ))),
    };
    if spec.limits.budget.is_some() && info(&actor).billing == Billing::Unknown {
        return Err(meter::unknown_price(name));
    }
    Ok(actor)
}

/// Checks everything about a run that can be checked without running it.
/// Returns its opened models, the actor's description, and what the sandbox leaves open.
async fn admit(spec: &Spec, name: &str, setup: &Setup) -> Result<(Actors, ModelInfo, Vec<String>)> {
    spec.validate()?;
    Protection::new(spec)?;
    Breakpoint::check_all(&setup.breakpoints, spec)?;
    Toolbox::open(spec, HashMap::new())?;
    let unread_jobs = match ModelChoice::parse(name) {
        Ok(ModelChoice::Agent { .. }) => JobKind::AutonomousAgent,
        _ => JobKind::Tool,
    };
    let notes = Vec::from_iter(Launcher::new(spec, &setup.dirs).opening_note(unread_jobs)?);

    let actor = open(name, spec, setup).await?;
    let model = info(&actor);
    let needs_our_tools = !spec.functions.is_empty()
        || spec
            .program
            .iter()
            .flat_map(|program| &program.until)
            .any(|until| until.tools().next().is_none());
    if model.is_agent() && needs_our_tools {
        return Err(Error::input(format!(
            "{name} brings its own tools, so it cannot call this loop's tools or set its state"
        ))
        .help("use a model, such as ollama:NAME, or end the loop on `verify` commands"));
    }
    let mut actors = Actors::from([(name.to_owned(), actor)]);
    let judge = spec
        .judge
        .iter()
        .map(|judge| (judge.model.as_deref().unwrap_or(name), Purpose::Judge));
    for (name, purpose) in spec
        .cycles
        .iter()
        .flat_map(|cycles| &cycles.models)
        .map(|name| (&**name, Purpose::Act))
        .chain(judge)
    {
        if name == ModelSpec::HOOKED {
            return Err(Error::input("a hooked agent cannot judge its own work")
                .help("name a judge with --judge-model"));
        }
        actors.insert(key(name, purpose), open(name, spec, setup).await?);
    }
    Ok((actors, model, notes))
}

/// The spec and the model's name with which a stored run goes on.
fn amended(state: &RunState, amendments: &Amendments) -> Result<(Spec, String)> {
    if state.spec.uses_closures() {
        return Err(Error::input(format!(
            "run {} used closures, which ended with their program",
            state.id
        ))
        .help("`replay` and `restore` still work"));
    }
    if store::is_undo_record(&state.id) || state.model.spec.as_str().is_empty() {
        return Err(Error::input(format!(
            "{} is not a run that can go on",
            state.id
        )));
    }
    let mut spec = state.spec.clone();
    for condition in &amendments.limits {
        spec.limits.set(*condition);
    }
    let name = amendments
        .model
        .as_deref()
        .map_or_else(|| state.model.spec.to_string(), located);
    if amendments.price.is_some() {
        (spec.price, spec.model) = (amendments.price, name.clone());
    } else if let (Billing::Priced(price), None) = (state.model.billing, spec.price) {
        // A price that was given when the run was last resumed still holds for that model.
        (spec.price, spec.model) = (
            Some(price).filter(|_| name == state.model.spec.as_str()),
            String::new(),
        );
    }
    Ok((spec, name))
}
