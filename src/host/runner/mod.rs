//! The places where commands run.
//!
//! Every job starts through a [`Runner`]. The first of [`RUNNERS`] that is available is a run's
//! sandbox. Its [`Launcher`] gives that the jobs which it takes, and all others to [`Plain`].

mod landlock;
mod launcher;
mod plain;
mod relocation;
mod temp;

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use launcher::Launcher;
pub use plain::Plain;

use self::temp::TempFolder;
use super::{Job, JobKind, Process};
use crate::domain::{Error, Sandbox, Scope};

/// Every kind of runner, from the one that confines most to the one that confines nothing.
const RUNNERS: &[OpenRunner] = &[landlock::open, plain::open];

/// Returns `None` where this system, or this run, has no use for that kind of runner.
type OpenRunner = fn(&RunSite) -> Option<Box<dyn Runner>>;

pub trait Runner: Send + Sync {
    /// Starts a job. This must be called within a Tokio runtime.
    fn spawn(&self, job: Job) -> Result<Process, SpawnError>;

    /// Looks a program up in the folder `first`, and then on the `PATH` that its jobs have.
    fn find_program(&self, name: &str, first: Option<&Path>) -> Option<PathBuf>;

    /// Whether a job of this kind is for this runner, when it is the run's sandbox and `--sandbox`
    /// has this scope. `docs/safety.md` shows the same table.
    fn takes(&self, kind: JobKind, scope: Scope) -> bool {
        match kind {
            JobKind::Tool | JobKind::AutonomousAgent => scope != Scope::Off,
            // The person wrote these, and they often need the network or a cache under home.
            JobKind::ToolBody | JobKind::Gate => scope == Scope::All,
            JobKind::ApprovedTool | JobKind::Agent | JobKind::Notify | JobKind::Setup => false,
        }
    }

    /// Whether its jobs have fewer rights than the person.
    fn confines(&self) -> bool;

    /// Tells the person what holds a job of this kind back, and what does not.
    fn describe(&self, kind: JobKind) -> String;

    /// Tells the model how a denial could be lifted, if a job's output seems to show one.
    fn denial_hint(&self, output: &str) -> Option<&'static str>;
}

/// What a runner is told about the run that it serves.
struct RunSite {
    workdir: PathBuf,
    /// Our own data folder, which holds the journal and the inbox.
    data_dir: PathBuf,
    settings: Sandbox,
    temp: Arc<TempFolder>,
}

/// Why a job did not start.
#[derive(Debug)]
pub enum SpawnError {
    /// This job could not start, as when its program is missing. That counts against the job.
    Job(io::Error),
    /// The place where it should run is broken, which says nothing about the job.
    Runner(Error),
}

impl Display for SpawnError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(cause) => cause.fmt(formatter),
            Self::Runner(error) => error.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_a_sandbox_takes_only_what_nobody_has_read() {
        assert!(Plain.takes(JobKind::Tool, Scope::Tools));
        assert!(Plain.takes(JobKind::AutonomousAgent, Scope::Tools));
        assert!(!Plain.takes(JobKind::Gate, Scope::Tools));
    }

    #[test]
    fn the_widest_scope_takes_in_the_gate_but_not_an_approved_command() {
        assert!(Plain.takes(JobKind::Gate, Scope::All));
        assert!(!Plain.takes(JobKind::ApprovedTool, Scope::All));
    }
}
