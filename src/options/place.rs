//! The options that say where a run works, and what its commands can reach from there.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::overlay;
use crate::domain::{Container, Scope, Spec};

/// The workdir and the sandbox.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "Workdir and sandbox"))]
#[serde(default)]
pub struct PlaceOptions {
    /// Where the loop works [default: .]
    #[cfg_attr(feature = "tui", arg(long, value_name = "DIR"))]
    #[serde(skip)]
    pub workdir: Option<PathBuf>,

    // This one is for the launch to read: a spec names its worktree only once that has been made.
    /// Work in a new git worktree, on a git branch of its own
    #[cfg_attr(feature = "tui", arg(long))]
    #[serde(skip)]
    pub worktree: bool,

    #[cfg_attr(feature = "tui", command(flatten))]
    #[serde(skip)]
    pub furnishing: FurnishingOptions,

    /// Run `shell` calls without asking, in the sandbox
    #[cfg_attr(feature = "tui", arg(long))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub autonomous: bool,

    /// What is confined; `all` adds the gate [default: tools]
    #[cfg_attr(feature = "tui", arg(long, value_name = "SCOPE"))]
    pub sandbox: Option<Scope>,

    /// Run every command of the loop in a container of this image, or of `devcontainer`
    #[cfg_attr(feature = "tui", arg(long, value_name = "IMAGE"))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub container: Option<String>,

    /// Keep confined commands from writing `.git`, as a container does
    #[cfg_attr(feature = "tui", arg(long))]
    pub read_only_git: bool,

    /// Confine with Landlock although bubblewrap would work. This has no flag.
    #[cfg_attr(feature = "tui", arg(skip))]
    pub no_bubblewrap: bool,

    /// Another folder that confined commands may write; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "DIR"))]
    pub allow_write: Vec<PathBuf>,

    /// Let confined commands use the network
    #[cfg_attr(feature = "tui", arg(long))]
    pub allow_net: bool,

    /// Give commands this provider key, or a container this variable; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "NAME"))]
    #[serde(skip)]
    pub pass_env: Vec<String>,

    /// The `[resources]` table, which has no flags.
    #[cfg_attr(feature = "tui", arg(skip))]
    pub resources: Resources,
}

/// What a working copy gets. `fork` takes these too.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[serde(default)]
pub struct FurnishingOptions {
    /// Ignored files that a working copy gets too, such as .env; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "GLOB"))]
    pub carry: Vec<String>,

    /// Run this once in each working copy or container, before anything else
    #[cfg_attr(feature = "tui", arg(long, value_name = "CMD"))]
    pub setup: Option<String>,
}

impl FurnishingOptions {
    pub fn apply_to(&self, spec: &mut Spec) {
        spec.furnishing.carry.extend_from_slice(&self.carry);
        overlay(&mut spec.furnishing.setup, &self.setup);
    }
}

/// Limits for confined commands.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    memory_mib: Option<u64>,
    cpu_seconds: Option<u64>,
    open_files: Option<u64>,
    processes: Option<u64>,
}

impl PlaceOptions {
    pub(super) fn apply_to(&self, spec: &mut Spec) {
        overlay(&mut spec.workdir, &self.workdir);
        self.furnishing.apply_to(spec);
        spec.autonomous |= self.autonomous;

        let sandbox = &mut spec.sandbox;
        overlay(&mut sandbox.scope, &self.sandbox);
        if let Some(image) = &self.container {
            sandbox.container = Container::named(image);
        }
        sandbox.read_only_git |= self.read_only_git;
        sandbox.no_bubblewrap |= self.no_bubblewrap;
        sandbox.allow_write.extend_from_slice(&self.allow_write);
        sandbox.allow_net |= self.allow_net;
        sandbox.pass_env.extend_from_slice(&self.pass_env);
        overlay(&mut sandbox.memory_mib, &self.resources.memory_mib);
        overlay(&mut sandbox.cpu_seconds, &self.resources.cpu_seconds);
        overlay(&mut sandbox.open_files, &self.resources.open_files);
        overlay(&mut sandbox.processes, &self.resources.processes);
    }
}
