//! The places where commands run.
//!
//! Every job starts through a [`Runner`]. The first of [`RUNNERS`] that is available is a run's
//! sandbox. Its [`Launcher`] gives that the jobs which are to be confined, and all others to
//! [`Plain`]. `docs/safety.md` has the table of what each stops.

mod bubblewrap;
pub mod container;
mod denial;
mod landlock;
mod launcher;
mod limits;
mod mounts;
mod opening;
mod plain;
mod relocation;
mod rules;
mod site;
mod temp;

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;

pub use launcher::Launcher;
pub use opening::opening_note;
pub use plain::Plain;

use self::site::RunSite;
use super::{Job, JobKind, Process};
use crate::domain::{Error, Result};

/// Every kind of runner, from the one that confines most to the one that confines nothing.
const RUNNERS: &[OpenRunner] = &[
    container::open,
    bubblewrap::open,
    landlock::open,
    plain::open,
];

/// Returns `None` where this system, or this run, has no use for that kind of runner.
type OpenRunner = fn(&Arc<RunSite>) -> Option<Box<dyn Runner>>;

pub trait Runner: Send + Sync {
    /// Starts a job. This must be called within a Tokio runtime.
    fn spawn(&self, job: Job) -> Result<Process, SpawnError>;

    /// What holds a job of this kind back. `None` if it has all of the person's rights.
    fn confinement(&self, kind: JobKind) -> Option<Confinement>;

    /// Refuses a run that this runner cannot serve. It does not need the workdir.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Gets ready for the first job, so that what is wrong shows before anything is spent.
    fn start(&self) -> Result<()> {
        Ok(())
    }

    /// Looks a program up on the `PATH` that its jobs have.
    fn find_program(&self, name: &str) -> Option<PathBuf> {
        super::find_program(name)
    }

    /// A variable that its jobs begin with.
    fn variable(&self, name: &str) -> Option<String> {
        super::var(name)
    }
}

/// What holds a job back.
pub struct Confinement {
    /// What the job runs in, such as "bubblewrap".
    pub name: String,
    pub has_network: bool,
    pub guards_git: bool,
    /// Where it may write beside the workdir, in words for the model.
    pub scratch: &'static str,
    /// Whatever else it leaves open, in words for the person.
    pub gaps: Vec<String>,
}

/// Why a job did not start.
#[derive(Debug)]
pub enum SpawnError {
    /// This job could not start, as when its program is missing. That counts against the job.
    Job(io::Error),
    /// The place where it should run is broken, which says nothing about the job.
    Runner(Error),
}

impl SpawnError {
    /// For a job that another program was to start. All that the job can be blamed for is a
    /// command line that no program could be given.
    fn of_wrapper(name: &str, cause: io::Error) -> Self {
        match cause.kind() {
            ErrorKind::InvalidInput | ErrorKind::ArgumentListTooLong => Self::Job(cause),
            _ => Self::Runner(Error::failed(format!(
                "{name} could not start a command: {cause}"
            ))),
        }
    }
}

impl From<Error> for SpawnError {
    fn from(error: Error) -> Self {
        Self::Runner(error)
    }
}

impl Display for SpawnError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(cause) => cause.fmt(formatter),
            Self::Runner(error) => error.fmt(formatter),
        }
    }
}
