//! What confines a run's commands, and the exceptions that the person has made.

use std::ops::Not;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sandbox {
    pub scope: Scope,
    /// Folders that may be written, beside the workdir.
    pub allow_write: Vec<PathBuf>,
    pub allow_net: bool,
    /// Variables that commands are given although they look like secrets, or run in a container.
    pub pass_env: Vec<String>,
    pub memory_mib: Option<u64>,
    pub cpu_seconds: Option<u64>,
    pub open_files: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processes: Option<u64>,
    /// With one, every command of the loop runs there, whatever the scope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<Container>,
    /// In a container, `.git` is read-only without this.
    #[serde(skip_serializing_if = "Not::not")]
    pub read_only_git: bool,
    /// Landlock is used although bubblewrap would work.
    #[serde(skip_serializing_if = "Not::not")]
    pub no_bubblewrap: bool,
}

/// What is confined: the model's own commands, the gate's as well, or nothing.
// The variants are a flag's values, and a doc comment on one would show in `--help`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Tools,
    All,
    Off,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Container {
    /// It is [`Self::DEVCONTAINER`] only until the run is admitted, and so never in a journal.
    pub image: String,
    /// The keys that were passed over, if the image is from a `devcontainer.json`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored_keys: Vec<String>,
}

impl Container {
    /// Stands for the image that the project's `devcontainer.json` names.
    pub const DEVCONTAINER: &str = "devcontainer";
    /// Overrules a config that names an image.
    const NONE: &str = "none";

    /// What a value of `--container` asks for.
    pub fn named(image: &str) -> Option<Self> {
        (image != Self::NONE).then(|| Self {
            image: image.to_owned(),
            ignored_keys: Vec::new(),
        })
    }
}
