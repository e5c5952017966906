//! The table of agent CLIs.
//!
//! A CLI is one file here and one row of [`AgentCli::ALL`]. Everything else, from the help of
//! `--model` to `install`, learns of it from that row.

mod claude;
mod codex;
mod copilot;
mod opencode;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::codex::CLI as CODEX;
use super::transcript::{AgentTranscript, EventDecoder};
use crate::domain::{Effort, LogFailure, ModelSpec, Result, Spec};
use crate::host::{self, Job};

/// A program that takes a whole step by itself, with its own model calls and tools.
pub struct AgentCli {
    /// The name of its program, and its name in a spec.
    pub name: &'static str,
    /// The folder, in a project or a home, in which it looks for `skills`.
    pub skills_folder: &'static str,
    /// It can load our plugin, and with that the Stop hook.
    pub takes_plugin: bool,
    pub(super) npm_package: &'static str,
    pub(super) login_help: &'static str,
    /// These make it read a prompt from standard input, and print one JSON event a line.
    pub(super) arguments: &'static [&'static str],
    /// These follow the fixed arguments, and come before `--model`.
    pub(super) permission_arguments: fn(Permission) -> &'static [&'static str],
    /// These follow `--model`.
    pub(super) effort_arguments: fn(Effort) -> [String; 2],
    /// Adds the last arguments, and the environment.
    pub(super) complete_job: fn(Job, &Circumstances) -> Job,
    /// What it has to write outside the workdir, even in the sandbox.
    pub(super) own_paths: fn() -> OwnPaths,
    pub(super) decode: EventDecoder,
    pub(super) linger: Linger,
    /// For a CLI that reports its tokens in [`Circumstances::usage_file`] and not in its events.
    pub(super) read_usage_file: Option<fn(&Value, &mut AgentTranscript)>,
    /// The variable or file through which it would bill a key in this run, if any.
    pub(super) key_source: fn(&Spec) -> Option<String>,
    /// Refuses a model that its settings give it no way to reach.
    pub(super) check_model: Option<fn(&str) -> Result<()>>,
}

/// What a CLI's own rules let it do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Permission {
    ReadOnly,
    /// It may edit files, and runs only the commands that it deems safe.
    Edit,
    /// Its rules are off, and only our sandbox holds it.
    Bypass,
}

/// From when a CLI that has printed its result and does not exit is given a little more time.
#[derive(Clone, Copy, PartialEq)]
pub enum Linger {
    /// Its result is final, whatever it prints afterwards.
    FromResult,
    /// It may take up its work again after a result, so only silence ends it.
    FromLastOutput,
}

/// What a CLI's job may depend on.
pub struct Circumstances<'a> {
    pub permission: Permission,
    pub workdir: &'a Path,
    /// The run's own, which can be written in the sandbox.
    pub temp_dir: &'a Path,
    pub usage_file: &'a Path,
    pub is_confined: bool,
}

/// Where a CLI keeps its login, settings and caches.
pub struct OwnPaths {
    pub folders: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
}

impl AgentCli {
    /// Every agent CLI, in the order in which they are shown.
    pub const ALL: &[&Self] = &[&claude::CLI, &codex::CLI, &opencode::CLI, &copilot::CLI];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|cli| cli.name == name)
    }

    /// What `--model` takes for it.
    pub fn spec_of(&self, model: Option<&str>) -> String {
        let spec = format!("{}:{}", ModelSpec::CLI_PREFIX, self.name);
        match model {
            Some(model) => format!("{spec}:{model}"),
            None => spec,
        }
    }

    pub fn is_installed(&self) -> bool {
        host::find_program(self.name).is_some()
    }

    pub fn install_help(&self) -> String {
        format!("run `npm install -g {}`", self.npm_package)
    }

    /// Refuses a model that the CLI's settings give it no way to reach.
    pub fn check_reachable(&self, model: &str) -> Result<()> {
        match self.check_model {
            Some(check) => check(model),
            None => Ok(()),
        }
    }
}

#[cfg(feature = "tui")]
impl clap::ValueEnum for &'static AgentCli {
    fn value_variants<'a>() -> &'a [Self] {
        AgentCli::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name.into())
    }
}

impl OwnPaths {
    /// The paths to open in the sandbox. A confined CLI could not create its folders, so that is
    /// done here.
    pub fn prepare(self) -> Vec<PathBuf> {
        // Without a home the paths are relative, and would land in whatever folder we are in.
        if host::home().is_none() {
            return Vec::new();
        }
        let mut paths = Vec::new();
        for folder in self.folders {
            let created = std::fs::create_dir_all(&folder).or_log("create a CLI's folder");
            if created.is_some() {
                paths.push(folder);
            }
        }
        paths.extend(self.files);
        paths
    }
}

/// The folder that a variable names, or else the usual one below the home folder.
fn user_folder(variable: &str, usual: &str) -> PathBuf {
    host::folder_of(variable, usual).unwrap_or_else(|| usual.into())
}

fn cache_folder() -> PathBuf {
    user_folder("XDG_CACHE_HOME", ".cache")
}
