//! `watch`: runs someone else's agent, with its model calls going through a proxy of ours.
//!
//! Three parts work at once. The agent has the terminal. The [proxy] has a thread of its own, so
//! that a reply never waits for a checkpoint. The run records what the proxy reports, and gives
//! each request leave to go; that part is the engine's `watching`.
//!
//! Before any of them starts, a [`Redirection`] settles where the agent's calls would have gone.

mod client;
mod proxy;
mod redirection;
mod routes;
mod settings;
mod variables;

use std::ffi::OsString;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::proxy::Proxy;
use self::redirection::Redirection;
use self::routes::Routes;
use crate::domain::{Context, Error, Ratchet, Reason, Result, Spec, VerifyWhen};
use crate::engine::watching::{Line, Watched};
use crate::engine::{Driver, Lull};
use crate::host::Foreground;
use crate::model;

/// An agent that is ready to be watched. Nothing has been started.
pub struct Watch {
    listener: TcpListener,
    redirection: Redirection,
}

/// The agent, for whoever has to reach it from another thread. It is empty until that starts.
#[derive(Clone, Default)]
pub struct AgentSlot(Arc<Mutex<Option<Arc<Foreground>>>>);

impl AgentSlot {
    /// Waits for a start that is under way, since the agent may already have been sent a signal.
    pub fn get(&self) -> Option<Arc<Foreground>> {
        self.lock().clone()
    }

    fn start(&self, redirection: &Redirection) -> Result<Arc<Foreground>> {
        let mut slot = self.lock();
        let agent = Foreground::start(&redirection.command, &redirection.variables)?;
        Ok(Arc::clone(slot.insert(Arc::new(agent))))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Arc<Foreground>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watch {
    pub fn prepare(command: Vec<OsString>) -> Result<Self> {
        let doing = "cannot listen on a loopback port";
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).or_failed(doing)?;
        let routes = Routes::new(listener.local_addr().or_failed(doing)?)?;
        Ok(Self {
            listener,
            redirection: Redirection::of(command, routes)?,
        })
    }

    /// Makes a configured spec that of this run, and returns what the person should hear of that.
    pub fn fit(&self, spec: &mut Spec) -> Result<Vec<String>> {
        let obstacles = &self.redirection.obstacles;
        if let Some(obstacle) = obstacles.first()
            && spec.limits.budget.is_some()
        {
            let cause = format!("the budget cannot be enforced, because {}", obstacle.cause);
            return Err(Error::input(cause)
                .help(&obstacle.fix)
                .help("or drop --budget"));
        }
        let mut remarks = Vec::from_iter(obstacles.iter().map(|it| it.warning()));
        if spec.held_out.is_some() || spec.judge.is_some() || spec.human_gate || spec.red_team > 0 {
            remarks.push("only the gate's commands run here, and none of its reviews".to_owned());
        }
        *spec = of_a_watch(std::mem::take(spec), &self.redirection.name);
        Ok(remarks)
    }

    /// Takes the run from its start to its end, with the agent in between.
    pub async fn conduct(self, driver: &mut Driver, slot: AgentSlot, models: &model::Settings) {
        if let Lull::End(ending) = driver.work().await {
            return driver.finish(ending).await;
        }
        match self.follow_the_agent(driver, slot, models).await {
            Ok(()) => driver.drive().await,
            Err(error) => {
                let ending = driver.ending(Reason::Error, &error.to_string());
                driver.finish(ending).await;
            }
        }
    }

    async fn follow_the_agent(
        self,
        driver: &mut Driver,
        slot: AgentSlot,
        models: &model::Settings,
    ) -> Result<()> {
        let redirection = self.redirection;
        let (line, reports) = Line::open();
        let watched = Watched {
            reports,
            models,
            side_calls: redirection.side_calls(),
            why_no_call_came: redirection.why_no_call_came(),
            terminate: &|| {
                if let Some(agent) = slot.get() {
                    std::thread::spawn(move || agent.terminate());
                }
            },
        };
        let proxy = Proxy::start(self.listener, redirection.routes.clone(), line.clone())?;
        let agent = slot.start(&redirection)?;
        std::thread::spawn(move || {
            let ending = agent.wait();
            let failure = (ending.status() != 0).then(|| format!("{} {ending}", redirection.name));
            // This hands in the calls that are still open, which have to be reported first.
            proxy.stop();
            // The files that it was given may go now.
            drop(redirection);
            line.agent_ended(failure);
        });
        driver.watch(watched).await
    }
}

/// Keeps what is about the gate, money and notifications. The agent brings all else.
fn of_a_watch(configured: Spec, name: &str) -> Spec {
    let mut spec = Spec {
        goal: name.to_owned(),
        model: name.to_owned(),
        watched: Some(name.to_owned()),
        ratchet: Some(Ratchet::Off),
        verify_when: Some(VerifyWhen::Finish),
        workdir: configured.workdir,
        gate: configured.gate,
        protect: configured.protect,
        unprotect: configured.unprotect,
        reports: configured.reports,
        allow_failing: configured.allow_failing,
        require_proof: configured.require_proof,
        trust_exit: configured.trust_exit,
        verify_timeout_ms: configured.verify_timeout_ms,
        sandbox: configured.sandbox,
        furnishing: configured.furnishing,
        price: configured.price,
        alerts: configured.alerts,
        notify: configured.notify,
        ..Spec::default()
    };
    spec.limits.max_steps = 0;
    spec.limits.budget = configured.limits.budget;
    spec
}
