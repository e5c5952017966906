//! Starts a run that watches another agent.

use std::ffi::OsString;
use std::sync::{Arc, OnceLock};

use super::App;
use crate::domain::{Directive, Record, Result, Spec};
use crate::engine::{Attendance, Driver, Handle, LiveRun, Setup};
use crate::host::{self, Termination};
use crate::state::RunState;
use crate::watch::{AgentSlot, Watch};

/// What a person has asked to watch.
pub struct WatchOrder {
    pub command: Vec<OsString>,
    /// With the options that were given. What only our own loop could use is left out of the run.
    pub spec: Spec,
    pub breakpoints: Vec<String>,
}

/// Dropping it cancels the run, and with that the agent.
pub struct WatchedRun {
    run: LiveRun,
    agent: AgentSlot,
}

/// Passes a signal on to whichever of the two it is meant for, from any thread.
#[derive(Clone, Default)]
pub struct SignalRelay {
    /// Set on the run's own thread, before the agent is started.
    run: Arc<OnceLock<Handle>>,
    agent: AgentSlot,
}

impl App {
    pub fn watch(
        &self,
        order: WatchOrder,
        relay: SignalRelay,
        observer: impl FnMut(&Record, &RunState) + Send + 'static,
    ) -> Result<WatchedRun> {
        let mut spec = order.spec;
        let watch = Watch::prepare(order.command)?;
        let remarks = watch.fit(&mut spec)?;
        let setup = Setup {
            // The person is at the agent, and continues a pause from `attach` or the dashboard.
            attendance: Attendance::Attended,
            breakpoints: order.breakpoints,
            observers: vec![Box::new(observer)],
            project_servers: None,
            ..self.setup()
        };
        let agent = relay.agent.clone();
        let open = async move || {
            let mut driver = Driver::create(spec, None, setup).await?;
            relay.run.get_or_init(|| driver.handle());
            for remark in remarks {
                driver.remark(remark)?;
            }
            Ok(driver)
        };
        let (slot, models) = (agent.clone(), self.models.clone());
        let conduct = async move |driver: &mut Driver| watch.conduct(driver, slot, &models).await;
        let run = host::block_on(LiveRun::spawn(open, conduct))?;
        Ok(WatchedRun { run, agent })
    }
}

impl WatchedRun {
    /// Waits for both. There is an exit status unless the run ended before the agent began.
    pub fn wait(self) -> Result<(RunState, Option<u8>)> {
        let state = host::block_on(self.run.finish());
        // If the run has failed, the agent still has the terminal.
        let status = self.agent.get().map(|agent| agent.wait().status());
        Ok((state?, status))
    }
}

impl SignalRelay {
    /// False if there is no run yet, and so nothing that an exit would leave behind.
    pub fn relay(&self, signal: Termination) -> bool {
        let Some(run) = self.run.get() else {
            return false;
        };
        let running = self.agent.get().filter(|agent| agent.was_just_running());
        match (signal, running) {
            // The terminal has sent it to the agent too, whose affair it is.
            (Termination::Interrupt, Some(_)) if host::terminal::is_ours() => {}
            (Termination::Interrupt, Some(agent)) => agent.interrupt(),
            _ => run.send(Directive::Cancel),
        }
        true
    }
}
