//! The runner that confines a job with Linux's Landlock: where it may write, what it may not read,
//! and whether it has TCP.
//!
//! Landlock binds a thread and all that it starts, for good. The rules are therefore applied on a
//! throwaway thread that spawns the child, which leaves our own threads free and needs no `unsafe`.

#[cfg_attr(not(target_os = "linux"), path = "no_kernel.rs")]
mod kernel;

use std::io;
use std::sync::Arc;

use super::rules::Rules;
use super::{Confinement, RunSite, Runner, SpawnError};
use crate::host::{Job, JobKind, Process};

struct Landlock(Arc<RunSite>);

pub(super) fn open(site: &Arc<RunSite>) -> Option<Box<dyn Runner>> {
    if !kernel::is_available() {
        return None;
    }
    Some(Box::new(Landlock(Arc::clone(site))))
}

impl Runner for Landlock {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        let (job, rules) = Rules::prepare(job, &self.0)?;
        spawn_under(&rules, &job).map_err(SpawnError::Job)
    }

    fn confinement(&self, kind: JobKind) -> Option<Confinement> {
        let rules = Rules::for_kind(kind, &self.0);
        let mut gaps = rules.gaps(&self.0);
        if !rules.has_network {
            gaps.push("UDP".to_owned());
        }
        gaps.extend(kernel::gaps());
        Some(Confinement {
            name: "Landlock".to_owned(),
            has_network: rules.has_network,
            // It only grants, so it cannot make a part of a writable folder read-only.
            guards_git: false,
            scratch: "$TMPDIR",
            gaps,
        })
    }
}

fn spawn_under(rules: &Rules, job: &Job) -> io::Result<Process> {
    let runtime = tokio::runtime::Handle::current();
    let restrict_and_spawn = || {
        let _entered = runtime.enter();
        kernel::restrict_this_thread(rules)?;
        Process::spawn(job)
    };
    match std::thread::scope(|scope| scope.spawn(restrict_and_spawn).join()) {
        Ok(spawned) => spawned,
        Err(_panic) => Err(io::Error::other("the sandbox could not be set up")),
    }
}
