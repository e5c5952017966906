//! The one door for front ends: settings, ways to start a run, and ways to follow one.
//!
//! A front end describes a run as a [`Launch`], has the [`App`] start it, and follows it through a
//! [`Feed`]. It never reaches past this module to the engine, the tools, the workspace or a model,
//! so whatever one front end can do, another can do without writing it again.

mod board;
pub mod breakpoints;
pub mod compare;
mod config;
pub mod copies;
pub mod cycles;
pub mod demos;
mod feed;
pub mod hooked;
mod image;
mod launch;
mod limits;
pub mod models;
mod project;
mod project_servers;
pub mod race;
mod recorded;
pub mod report;
pub mod restore;
mod start;
pub mod stored;
mod trust;
pub mod view;
#[cfg(feature = "tui")]
pub mod watching;

use std::path::PathBuf;

pub use crate::engine::{Branch, BranchKind};
pub use board::{Board, BoardRun};
pub use config::Config;
pub use feed::{Feed, LiveActivity};
pub use launch::{Launch, NewRun, SessionUse};
pub use limits::parse_limits;
pub use project::ProjectFile;
pub use project_servers::ProjectServers;
pub use recorded::recorded_changes;
pub use start::Canceller;
pub use trust::Trust;

use crate::domain::{Result, Spec};
use crate::engine::Setup;
use crate::host::{self, Dirs};
use crate::model;

/// What holds for every run of this process: where runs are kept, and the person's settings.
#[derive(Clone)]
pub struct App {
    pub dirs: Dirs,
    pub config: Config,
    /// There once the person has trusted it.
    project: Option<ProjectFile>,
    /// There whether or not they have.
    project_servers: Option<ProjectServers>,
    /// Addresses, keys and prices. They are resolved once, so listings and runs agree on them.
    models: model::Settings,
    /// This process is our own program, and not one that uses the library.
    is_our_program: bool,
}

impl App {
    /// For our own program: finds the person's folders, and reads their config.
    pub fn load() -> Result<Self> {
        Ok(Self {
            is_our_program: true,
            ..Self::at(Dirs::find()?)?
        })
    }

    /// Whether a second process of this program could go on with a run.
    pub fn can_leave_work_going(&self) -> bool {
        self.is_our_program
    }

    /// Reads the config that these folders hold.
    pub fn at(dirs: Dirs) -> Result<Self> {
        let config = Config::load(&dirs)?;
        model::add_endpoints(&config.endpoints)?;
        let models = model::Settings {
            prices: config.prices.clone(),
            ollama_options: config.ollama.clone(),
            ..model::Settings::from_env()
        };
        Ok(Self {
            dirs,
            config,
            project: None,
            project_servers: None,
            models,
            is_our_program: false,
        })
    }

    /// A goal with the configured options. It names no model yet.
    pub fn spec(&self, goal: &str) -> Spec {
        self.configured(Spec {
            goal: goal.to_owned(),
            ..Spec::default()
        })
    }

    /// A program with the configured options, wherever it states none of its own.
    pub fn configured(&self, mut spec: Spec) -> Spec {
        self.config.options.apply_beneath(&mut spec);
        if let Some(servers) = &self.project_servers
            && servers.is_trusted(&self.dirs)
        {
            spec.mcp_files.push(servers.path.clone());
        }
        if let Some(project) = &self.project {
            project.options.apply_beneath(&mut spec);
        }
        spec
    }

    /// The model for a run that names none. The environment comes first, and the config last.
    pub fn default_model(&self) -> Option<String> {
        let project = self.project.as_ref();
        host::var("SPINLOOP_MODEL")
            .or_else(|| project?.default_model.clone())
            .or_else(|| self.config.default_model.clone())
    }

    /// Where the module that JavaScript runs on is looked for.
    pub fn quickjs(&self) -> PathBuf {
        match &self.config.quickjs {
            Some(named) => config::locate(named, &self.dirs),
            None => self.dirs.quickjs(),
        }
    }

    /// What the engine needs for a run that nobody attends or observes.
    fn setup(&self) -> Setup {
        Setup {
            quickjs: self.quickjs(),
            project_servers: self
                .project_servers
                .as_ref()
                .map(|it| it.for_a_run(&self.dirs)),
            ..Setup::new(self.dirs.clone(), self.models.clone())
        }
    }
}
