//! Everything that defines a run. It is the journal's first event, so a run needs nothing else to go on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Error, Limits, Price, Program, Result, ToolDef};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub goal: String,
    pub model: String,
    pub workdir: PathBuf,
    pub limits: Limits,
    pub price: Option<Price>,
    pub context: Option<u64>,

    pub gate: Vec<Check>,
    pub judge: Option<Judge>,
    pub human_gate: bool,
    /// Clean rounds needed in a row.
    pub red_team: u32,
    pub verify_when: Option<VerifyWhen>,
    pub ratchet: Option<Ratchet>,
    pub protect: Vec<String>,
    pub unprotect: Vec<String>,
    pub trust_exit: bool,
    /// Steps in a row that bring nothing new before the nudge; 0 turns the check off.
    pub stall_patience: u32,

    pub tool_timeout_ms: u64,
    pub verify_timeout_ms: u64,
    pub step_timeout_ms: u64,
    pub autonomous: bool,
    pub sandbox: Sandbox,
    /// Searched for programs before `PATH`.
    pub bin_dir: Option<PathBuf>,

    pub file_tools: bool,
    /// Tools that are closures of the program that owns the run.
    pub functions: Vec<ToolDef>,
    pub program: Option<Program>,
    pub session: Option<String>,
    pub cycles: Option<Cycles>,
    pub worktree: Option<Worktree>,
    pub notify: Option<String>,
    /// The tool whose trace this is, when it is not ours.
    pub origin: Option<String>,
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            goal: String::new(),
            model: String::new(),
            workdir: PathBuf::from("."),
            limits: Limits {
                max_steps: 50,
                budget: None,
                timeout_ms: None,
            },
            price: None,
            context: None,
            gate: Vec::new(),
            judge: None,
            human_gate: false,
            red_team: 0,
            verify_when: None,
            ratchet: None,
            protect: Vec::new(),
            unprotect: Vec::new(),
            trust_exit: false,
            stall_patience: 3,
            tool_timeout_ms: 2 * 60_000,
            verify_timeout_ms: 30 * 60_000,
            step_timeout_ms: 30 * 60_000,
            autonomous: false,
            sandbox: Sandbox::default(),
            bin_dir: None,
            file_tools: true,
            functions: Vec::new(),
            program: None,
            session: None,
            cycles: None,
            worktree: None,
            notify: None,
            origin: None,
        }
    }
}

impl Spec {
    /// There is a stage that runs without a model or a person.
    pub fn has_checks(&self) -> bool {
        !self.gate.is_empty() || self.has_until()
    }

    pub fn has_until(&self) -> bool {
        self.program
            .as_ref()
            .is_some_and(|program| program.until.is_some())
    }

    pub fn has_gate(&self) -> bool {
        self.has_checks() || self.judge.is_some() || self.human_gate
    }

    pub fn uses_closures(&self) -> bool {
        !self.functions.is_empty()
            || self
                .gate
                .iter()
                .any(|check| matches!(check, Check::Function))
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.gate.iter().filter_map(|check| match check {
            Check::Command(command) => Some(command.as_str()),
            Check::Function => None,
        })
    }

    /// Refuses a loop that has no goal or could never stop.
    pub fn validate(&self) -> Result<()> {
        if self.goal.trim().is_empty() {
            return Err(Error::input("the goal is empty").help("say what the loop should achieve"));
        }
        if self.limits.max_steps == 0 && !self.has_gate() && self.limits.timeout_ms.is_none() {
            return Err(Error::input("this loop could never stop: it has no step limit, no gate and no timeout")
                .help("add --verify CMD, --timeout T or --max-steps N (a budget does not bound a free model)"));
        }
        if self.red_team > 0 && !self.has_checks() && self.judge.is_none() {
            return Err(
                Error::input("--red-team attacks a green gate, and there is none")
                    .help("add --verify CMD"),
            );
        }
        if self
            .judge
            .as_ref()
            .is_some_and(|judge| judge.rubric.trim().is_empty())
        {
            return Err(Error::input("the judge's rubric is empty")
                .help("tell --judge what good work looks like"));
        }
        if let Some(window) = self.context.filter(|window| *window < 512) {
            return Err(Error::input(format!("--context {window} is too small"))
                .help("give at least 512 tokens"));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Command(String),
    Function,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub rubric: String,
    pub model: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum VerifyWhen {
    Change,
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Ratchet {
    Patient,
    Strict,
    Off,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sandbox {
    pub scope: Scope,
    pub allow_write: Vec<PathBuf>,
    pub allow_net: bool,
    pub pass_env: Vec<String>,
    pub memory_mib: Option<u64>,
    pub cpu_seconds: Option<u64>,
    pub open_files: Option<u64>,
}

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
pub struct Worktree {
    pub made_from: PathBuf,
    pub path: PathBuf,
    pub branch: String,
}

/// The settings of a prompt cycle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    pub max_cycles: u32,
    pub no_progress_stop: u32,
    pub every_ms: u64,
    /// The runner's, the watcher's and the rewriter's.
    pub models: [String; 3],
}
