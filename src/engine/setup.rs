//! What a run needs from its process, as opposed to what its journal holds.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::domain::Record;
use crate::host::Dirs;
use crate::model;
use crate::state::RunState;
use crate::tools::ToolFn;

/// A stage of the gate that the owning program supplies. Its error is the feedback.
pub type GateFn = Box<dyn FnMut() -> Result<(), String> + Send>;
/// Is shown each record as it is written, with the state after it.
pub type Observer = Box<dyn FnMut(&Record, &RunState) + Send>;

pub struct Setup {
    pub dirs: Dirs,
    pub models: model::Settings,
    /// The module that JavaScript runs on. Only a run that has some looks for it.
    pub quickjs: PathBuf,
    pub project_servers: Option<ServersFile>,
    pub attendance: Attendance,
    /// Pause before the first step.
    pub paused: bool,
    pub breakpoints: Vec<String>,
    pub closures: Closures,
    pub observers: Vec<Observer>,
}

impl Setup {
    /// For a run that nobody attends or observes.
    pub fn new(dirs: Dirs, models: model::Settings) -> Self {
        Self {
            quickjs: dirs.quickjs(),
            dirs,
            models,
            project_servers: None,
            attendance: Attendance::Unattended,
            paused: false,
            breakpoints: Vec::new(),
            closures: Closures::default(),
            observers: Vec::new(),
        }
    }
}

/// A project's `.mcp.json`. A spec names it too, once it is trusted.
pub struct ServersFile {
    pub path: PathBuf,
    /// Only `--trust-project` has accepted it. That may be given for the sake of `spinloop.toml`
    /// alone, on a machine that has none of the servers.
    pub is_optional: bool,
}

/// Whether a person is there to be asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    Unattended,
    Attended,
    /// A person watches a demo. Refusals are shown and not put to them, so that it plays through.
    Watching,
}

impl Attendance {
    pub fn is_attended(self) -> bool {
        self != Self::Unattended
    }
}

/// The code behind the tools and stages that a spec only names.
#[derive(Default)]
pub struct Closures {
    pub tools: HashMap<String, ToolFn>,
    /// In the order of the gate's closure stages.
    pub gates: Vec<GateFn>,
}
