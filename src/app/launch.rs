//! Turns what a person asked for into a running loop.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Config, worktree};
use crate::domain::{Cycles, Error, Program, Reason, Result, Spec, Type};
use crate::engine::{Amendments, Closures, Driver, LiveRun, Observer, Setup};
use crate::host::{self, Dirs};
use crate::improve;
use crate::model::{self, located};
use crate::state::RunState;
use crate::store::{self, Reader, Summary};

/// The pause between a demo's scripted words, on a screen.
const DEMO_PACE: Duration = Duration::from_millis(55);

#[derive(Clone)]
pub struct App {
    pub dirs: Dirs,
    pub config: Config,
}

pub enum Plan {
    /// A spec that names a known session continues it; `afresh` then starts a new conversation.
    New {
        spec: Box<Spec>,
        worktree: bool,
        afresh: bool,
    },
    Resume {
        id: String,
        amendments: Amendments,
    },
    Fork {
        id: String,
        step: usize,
        workdir: Option<PathBuf>,
        rewind: bool,
        amendments: Amendments,
    },
}

pub struct Launch {
    pub plan: Plan,
    pub paused: bool,
    pub breakpoints: Vec<String>,
    pub closures: Closures,
    pub demo: bool,
}

impl From<Plan> for Launch {
    fn from(plan: Plan) -> Self {
        Self {
            plan,
            paused: false,
            breakpoints: Vec::new(),
            closures: Closures::default(),
            demo: false,
        }
    }
}

impl From<Spec> for Launch {
    fn from(spec: Spec) -> Self {
        Plan::New {
            spec: Box::new(spec),
            worktree: false,
            afresh: false,
        }
        .into()
    }
}

impl Launch {
    fn model_names(&mut self) -> impl Iterator<Item = &mut String> {
        let spec = if let Plan::New { spec, .. } = &mut self.plan {
            Some(&mut **spec)
        } else {
            None
        };
        spec.into_iter().flat_map(|spec| {
            spec.cycles
                .iter_mut()
                .flat_map(|cycles| &mut cycles.models)
                .chain([&mut spec.model])
        })
    }

    pub fn lacks_model(&mut self) -> bool {
        self.model_names().any(|name| name.is_empty())
    }

    /// Fills in the picker's choice wherever a model is missing.
    pub fn with_model(mut self, model: &str) -> Self {
        self.model_names()
            .filter(|name| name.is_empty())
            .for_each(|name| model.clone_into(name));
        match &mut self.plan {
            Plan::New { spec, .. } => {
                spec.model = spec
                    .cycles
                    .as_ref()
                    .map_or(&spec.model, |cycles| &cycles.models[0])
                    .clone()
            }
            Plan::Resume { amendments, .. } | Plan::Fork { amendments, .. } => {
                amendments.model = Some(model.to_owned())
            }
        }
        self
    }
}

impl App {
    pub fn load() -> Result<Self> {
        let dirs = Dirs::find()?;
        Ok(Self {
            config: Config::load(&dirs)?,
            dirs,
        })
    }

    /// A goal with the configured defaults.
    pub fn spec(&self, goal: &str) -> Spec {
        let mut spec = Spec {
            goal: goal.to_owned(),
            ..Spec::default()
        };
        self.config.apply(&mut spec);
        spec
    }

    pub fn default_model(&self) -> Option<String> {
        host::var("SPINLOOP_MODEL").or_else(|| self.config.model.clone())
    }

    pub fn setup(&self) -> Setup {
        let models = model::Settings {
            prices: self.config.prices.clone(),
            ollama_options: self.config.ollama.clone(),
            ..model::Settings::from_env()
        };
        Setup::new(self.dirs.clone(), models)
    }

    /// Starts a run for a person at a screen.
    pub fn attend(&self, launch: Launch) -> Result<super::Feed> {
        let demo = launch.demo;
        super::Feed::own(&self.dirs, self.start(launch, None)?).map(|feed| feed.into_demo(demo))
    }

    /// Returns once the run has been admitted. Without an observer, a person at a screen attends it.
    pub fn start(&self, launch: Launch, observer: Option<Observer>) -> Result<LiveRun> {
        let Launch {
            plan,
            paused,
            breakpoints,
            closures,
            demo,
        } = launch;
        let mut setup = Setup {
            attendance: match (&observer, demo) {
                (Some(_), _) => crate::engine::Attendance::Unattended,
                (None, true) => crate::engine::Attendance::Watching,
                (None, false) => crate::engine::Attendance::Attended,
            },
            paused,
            breakpoints,
            closures,
            observers: observer.into_iter().collect(),
            ..self.setup()
        };
        if demo && setup.attendance.is_attended() {
            setup.models.pace = DEMO_PACE;
        }
        let cycles = if let Plan::New { spec, .. } = &plan {
            spec.cycles.clone()
        } else {
            None
        };
        let conduct = async move |driver: &mut Driver| match cycles
            .or_else(|| driver.state().spec.cycles.clone())
        {
            Some(Cycles {
                models,
                max_cycles,
                no_progress_stop,
                every_ms,
            }) => {
                let cycles = Cycles {
                    models: models.map(|name| located(&name)),
                    max_cycles,
                    no_progress_stop,
                    every_ms,
                };
                improve::conduct(driver, &cycles).await;
            }
            None => driver.drive().await,
        };
        host::block_on(LiveRun::spawn(
            async move || open(plan, setup).await,
            conduct,
        ))
    }
}

async fn open(plan: Plan, setup: Setup) -> Result<Driver> {
    let (mut spec, in_worktree, afresh) = match plan {
        Plan::Resume { id, amendments } => return Driver::resume(&id, amendments, setup).await,
        Plan::Fork {
            id,
            step,
            workdir,
            rewind,
            amendments,
        } => {
            return Driver::fork(&id, step, workdir.as_deref(), rewind, amendments, setup).await;
        }
        Plan::New {
            spec,
            worktree,
            afresh,
        } => (*spec, worktree, afresh),
    };
    spec.workdir = crate::workspace::Workspace::check_workdir(&spec.workdir)?;
    if let Some(run) = interrupted_cycle(&setup.dirs, &spec).filter(|_| !in_worktree) {
        let limits = spec.limits.as_conditions();
        return Driver::resume(
            &run.run,
            Amendments {
                limits,
                ..Amendments::default()
            },
            setup,
        )
        .await;
    }
    let earlier = session(&setup.dirs, &spec, afresh)?;
    if let Some(earlier) = earlier
        .as_ref()
        .filter(|earlier| !afresh && !in_worktree && can_go_on(earlier, &spec))
    {
        // Each sitting of a session gets the program's whole allowance of steps and time.
        let mut limits = spec.limits;
        limits.max_steps += if limits.max_steps == 0 {
            0
        } else {
            earlier.step()
        };
        limits.timeout_ms = limits
            .timeout_ms
            .map(|limit| limit + earlier.totals.elapsed_ms);
        let model = Some(spec.model).filter(|model| located(model) != earlier.model.spec.as_str());
        let limits = limits.as_conditions();
        return Driver::resume(
            &earlier.id,
            Amendments {
                model,
                price: spec.price,
                limits,
                ..Amendments::default()
            },
            setup,
        )
        .await;
    }
    let made = in_worktree
        .then(|| worktree::create(&setup.dirs, &mut spec))
        .transpose()?;
    let created = Driver::create(spec, earlier.as_ref(), setup).await;
    created.inspect_err(|_| made.iter().for_each(worktree::discard))
}

fn interrupted_cycle(dirs: &Dirs, spec: &Spec) -> Option<Summary> {
    spec.cycles.as_ref()?;
    let last = store::list(dirs)
        .into_iter()
        .find(|run| run.workdir == spec.workdir && run.cycles)?;
    let interrupted = matches!(
        last.reason,
        None | Some(Reason::Cancelled | Reason::Error | Reason::NeedsHuman)
    );
    // Other models and limits can take over a cycle. Another gate or sandbox makes it a new one.
    let was = Reader::load(&dirs.journal(&last.run))
        .ok()?
        .into_state()
        .spec;
    let Spec {
        goal,
        model,
        limits,
        cycles,
        ..
    } = was.clone();
    (interrupted
        && Spec {
            goal,
            model,
            limits,
            cycles,
            ..spec.clone()
        } == was)
        .then_some(last)
}

/// The latest run of the spec's session in its workdir, if its state still fits the program.
fn session(dirs: &Dirs, spec: &Spec, must_exist: bool) -> Result<Option<RunState>> {
    let Some((name, program)) = spec.session.as_ref().zip(spec.program.as_ref()) else {
        return Ok(None);
    };
    let is_it = |run: &Summary| {
        run.session.as_ref() == Some(name) && run.belongs_to(Path::new(&spec.workdir))
    };
    let Some(run) = store::list(dirs).into_iter().find(is_it) else {
        let unknown = Error::input(format!(
            "there is no session `{name}` in {}",
            spec.workdir.display()
        ));
        return if must_exist {
            Err(unknown.help(format!(
                "start it with `spinloop-tui run FILE.loop --session-id {name}`"
            )))
        } else {
            Ok(None)
        };
    };
    let mut earlier = Reader::load(&dirs.journal(&run.run))?.into_state();
    // A call that a crash left unanswered may have been billed.
    earlier.totals.cost += earlier
        .in_flight
        .take()
        .and_then(|request| request.reserved)
        .unwrap_or_default();
    let declared = |program: &Program| Type::of(&program.state);
    match earlier
        .spec
        .program
        .as_ref()
        .and_then(|stored| difference(&declared(stored), &declared(program), "state"))
    {
        Some(difference) => Err(Error::input(format!(
            "the program no longer fits session `{name}`: {difference}"
        ))
        .help("change the state block back, or start a new session with another --session-id")),
        None => Ok(Some(earlier)),
    }
}

fn difference(stored: &Type, now: &Type, path: &str) -> Option<String> {
    let (Type::Object(stored), Type::Object(now)) = (stored, now) else {
        return (stored != now).then(|| format!("`{path}` was {stored} and is now {now}"));
    };
    let changed =
        stored.iter().find_map(
            |(name, was)| match now.iter().find(|(other, _)| other == name) {
                Some((_, is)) => difference(was, is, &format!("{path}.{name}")),
                None => Some(format!("`{path}.{name}` is gone")),
            },
        );
    let added = now
        .iter()
        .find(|(name, _)| stored.iter().all(|(other, _)| other != name));
    changed.or(added.map(|(name, _)| format!("`{path}.{name}` is new")))
}

/// The same conversation goes on unless it has finished, or the loop is no longer the same one.
fn can_go_on(earlier: &RunState, spec: &Spec) -> bool {
    let Spec {
        model,
        limits,
        price,
        ..
    } = earlier.spec.clone();
    let finished = earlier
        .ending
        .as_ref()
        .is_some_and(|ending| ending.reason == Reason::GoalMet);
    !finished
        && Spec {
            model,
            limits,
            price,
            ..spec.clone()
        } == earlier.spec
}
