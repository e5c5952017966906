//! The parts of a live run. Each owns its data, and an action borrows the ones that it needs.

use tokio::task::JoinSet;

use super::actor::Actors;
use super::budget::Account;
use super::checkpoints::Checkpoints;
use super::control::Control;
use super::recorder::Recorder;
use super::setup::GateFn;
use crate::domain::{Author, Event, Result};
use crate::host::Launcher;
use crate::state::RunState;
use crate::tools::{Modules, Servers, Toolbox};

pub struct Workbench {
    /// The journal, and with it the run's state.
    pub recorder: Recorder,
    /// The line to the person.
    pub control: Control,
    /// The workdir, its history and its protection.
    pub checkpoints: Checkpoints,
    /// Starts every child process.
    pub launcher: Launcher,
    pub toolbox: Toolbox,
    /// The code of the tools that run in WebAssembly.
    pub modules: Modules,
    /// The MCP servers, which end with the run.
    pub servers: Servers,
    /// The models and agents that have been opened.
    pub actors: Actors,
    /// What they are paid from.
    pub account: Account,
    /// In the order of the gate's closure stages.
    pub gate_closures: Vec<GateFn>,
    /// The `--notify` commands that have been started.
    pub notifications: JoinSet<()>,
}

/// Shorthands for what nearly every action does.
impl Workbench {
    pub fn state(&self) -> &RunState {
        self.recorder.state()
    }

    pub fn record(&mut self, event: Event) -> Result<()> {
        self.recorder.record(event)
    }

    pub fn await_baseline(&mut self) -> Result<()> {
        self.control
            .handle()
            .announce("taking the first checkpoint");
        self.checkpoints.finish_baseline(&mut self.recorder)
    }

    /// Records whatever has changed since the last look as this author's work.
    pub fn checkpoint(&mut self, by: Author) -> Result<()> {
        if self.state().manifest.is_none() {
            self.await_baseline()?;
        }
        self.checkpoints.take(&mut self.recorder, by)
    }

    /// Like [`Self::checkpoint`], but puts nothing back, and makes no scan where nothing has
    /// happened.
    pub fn checkpoint_if_touched(&mut self, by: Author) -> Result<()> {
        if self.state().manifest.is_none() {
            self.await_baseline()?;
        }
        self.checkpoints.take_if_touched(&mut self.recorder, by)
    }
}
