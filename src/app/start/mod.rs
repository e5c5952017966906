//! Carries out a [`Launch`]: opens the run, and drives it on a thread of its own.
//!
//! A start returns only once the run has been admitted, so bad input is an error here and never
//! the ending of a run.

mod interrupted_cycle;
mod session;
pub(super) mod worktree;

use std::time::Duration;

use super::launch::LaunchPlan;
use super::{App, Feed, Launch, NewRun, SessionUse};
use crate::domain::{Cycles, Directive, Result, Spec};
use crate::engine::{Amendments, Attendance, Driver, Handle, LiveRun, Setup};
use crate::model::located;
use crate::state::RunState;
use crate::workspace::Workspace;
use crate::{host, improve};

/// The pause between a demo's scripted words, which lets a person read along.
pub(super) const DEMO_PACE: Duration = Duration::from_millis(55);

impl App {
    /// Starts a run that a person attends, and that may therefore wait for their answers.
    pub fn attend(&self, launch: Launch) -> Result<Feed> {
        let is_demo = launch.is_demo;
        let mut setup = self.setup();
        if is_demo {
            setup.attendance = Attendance::Watching;
            setup.models.pace = DEMO_PACE;
        } else {
            setup.attendance = Attendance::Attended;
        }
        let mut feed = Feed::own(&self.dirs, spawn(launch, setup)?)?;
        feed.is_demo = is_demo;
        Ok(feed)
    }

    /// Where such a run needs a person, it ends, unless one attends it from another process.
    pub fn start_without_a_screen(
        &self,
        launch: Launch,
        is_attended: bool,
    ) -> Result<ScreenlessRun> {
        let mut setup = self.setup();
        if is_attended {
            setup.attendance = Attendance::Attended;
        }
        spawn(launch, setup).map(ScreenlessRun)
    }
}

/// A run that goes on by itself. Dropping this cancels it.
pub struct ScreenlessRun(LiveRun);

impl ScreenlessRun {
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// A way for another thread to end the run while this one waits for it.
    pub fn canceller(&self) -> Canceller {
        Canceller(self.0.handle.clone())
    }

    /// Waits for the run's end, and returns its final state.
    pub fn wait(self) -> Result<RunState> {
        host::block_on(self.0.finish())
    }
}

/// Ends one run, from any thread.
pub struct Canceller(Handle);

impl Canceller {
    pub fn cancel(&self) {
        self.0.send(Directive::Cancel);
    }
}

fn spawn(launch: Launch, setup: Setup) -> Result<LiveRun> {
    let setup = Setup {
        paused: launch.paused,
        breakpoints: launch.breakpoints,
        closures: launch.closures,
        observers: launch.observers,
        ..setup
    };
    let asked_cycles = match &launch.plan {
        LaunchPlan::New(new) => new.spec.cycles.clone(),
        LaunchPlan::Resume { .. } | LaunchPlan::Branch { .. } => None,
    };
    host::block_on(LiveRun::spawn(
        async move || open(launch.plan, launch.amendments, setup).await,
        async move |driver: &mut Driver| drive(driver, asked_cycles).await,
    ))
}

async fn open(plan: LaunchPlan, amendments: Amendments, setup: Setup) -> Result<Driver> {
    match plan {
        LaunchPlan::New(new) => open_new(*new, setup).await,
        LaunchPlan::Resume { id } => Driver::resume(&id, amendments, setup).await,
        LaunchPlan::Branch { id, branch } => Driver::fork(&id, branch, amendments, setup).await,
    }
}

/// Creates the run, unless the same command has left a run behind that it should go on with.
async fn open_new(new: NewRun, setup: Setup) -> Result<Driver> {
    let mut spec = new.spec;
    spec.workdir = Workspace::check_workdir(&spec.workdir)?;
    // An earlier run is compared by its image, and not by the file that named it.
    host::container::resolve_devcontainer(&mut spec)?;
    if new.in_worktree {
        // An earlier run has its files elsewhere, so none can go on here.
        let earlier = session::latest_run(&setup.dirs, &spec, new.session_use)?;
        return create_in_worktree(spec, earlier.as_ref(), setup).await;
    }
    if let Some(id) = interrupted_cycle::find(&setup.dirs, &spec) {
        let amendments = Amendments {
            limits: spec.limits.as_conditions(),
            ..Amendments::default()
        };
        return Driver::resume(&id, amendments, setup).await;
    }
    let earlier = session::latest_run(&setup.dirs, &spec, new.session_use)?;
    if let Some(earlier) = &earlier
        && new.session_use == SessionUse::Continue
        && session::keeps_its_conversation(earlier, &spec)
    {
        let amendments = session::next_sitting(earlier, &spec);
        return Driver::resume(&earlier.id, amendments, setup).await;
    }
    Driver::create(spec, earlier.as_ref(), setup).await
}

async fn create_in_worktree(
    mut spec: Spec,
    earlier: Option<&RunState>,
    setup: Setup,
) -> Result<Driver> {
    let worktree = worktree::create(&setup.dirs, &mut spec)?;
    let created = Driver::create(spec, earlier, setup).await;
    if created.is_err() {
        worktree::discard(&worktree);
    }
    created
}

/// Drives a run to its end. A cycle that is taken up again follows the settings asked for this
/// time, if there are any.
async fn drive(driver: &mut Driver, asked_cycles: Option<Cycles>) {
    let Some(mut cycles) = asked_cycles.or_else(|| driver.state().spec.cycles.clone()) else {
        return driver.drive().await;
    };
    cycles.models = cycles.models.map(|model| located(&model));
    improve::conduct(driver, &cycles).await;
}
