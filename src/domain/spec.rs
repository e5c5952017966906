//! Everything that defines a run.
//!
//! The spec is the journal's first event, so a run needs nothing else to go on. A field that a
//! journal lacks takes its default, which therefore has to mean what runs did before it existed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::expr::Expr;
use super::{
    Error, Furnishing, Helper, InstructionSource, Limits, McpServer, Percent, Price, Program,
    Result, Sandbox, ToolDef, Tuning, WorkingCopy,
};

/// The file at a project's root that holds the options which its team shares.
pub const PROJECT_FILE: &str = "spinloop.toml";

const MINUTE_MS: u64 = 60_000;
/// A smaller window cannot hold our instructions and tools, let alone a goal.
const MIN_CONTEXT: u64 = 512;
/// OpenAI refuses a lower cap.
const MIN_OUTPUT: u64 = 16;
/// No provider takes a higher one.
const MAX_TEMPERATURE: f64 = 2.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub goal: String,
    /// The model that the run began with, as it was named.
    pub model: String,
    pub workdir: PathBuf,
    pub limits: Limits,
    /// That model's price, when the person gave one.
    pub price: Option<Price>,
    /// The context window in tokens, when the person gave one.
    pub context: Option<u64>,
    #[serde(skip_serializing_if = "Tuning::is_unset")]
    pub tuning: Tuning,
    /// Each takes over in turn, when the one before it is stuck or out of reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next_models: Vec<String>,
    /// How long a failing server is waited for, when the person said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_for_ms: Option<u64>,
    pub instructions: InstructionSource,
    /// `None` leaves the choice to what is known of each model.
    pub style: Option<Style>,

    /// The checks, which run in order up to the first red one.
    pub gate: Vec<Check>,
    /// A command that has to pass too, and that the model is never shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<String>,
    /// The files and folders of that command, which the model can neither see nor change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    pub judge: Option<Judge>,
    pub human_gate: bool,
    /// Clean rounds needed in a row.
    pub red_team: u32,
    /// For this and the ratchet, `None` leaves the choice to the run's state.
    pub verify_when: Option<VerifyWhen>,
    pub ratchet: Option<Ratchet>,
    /// Globs that add to the files which the model may not weaken, and that take from them.
    pub protect: Vec<String>,
    pub unprotect: Vec<String>,
    /// Globs of the JUnit XML files that the gate writes, from the workdir unless absolute.
    pub reports: Vec<String>,
    /// A failing test whose name contains one of these does not make the gate red.
    pub allow_failing: Vec<String>,
    /// The run is not done without a test that shows the change.
    pub require_proof: bool,
    #[serde(default = "StopAt::of_the_first_release")]
    pub stop_at: StopAt,
    /// The run was begun by version 0.1, which ran the gate after every command.
    #[serde(default = "is_stored_without_this_field")]
    pub has_first_rules: bool,
    /// Believe a command's exit status, whatever its output says.
    pub trust_exit: bool,
    /// Steps in a row that bring nothing new before the nudge; 0 turns the check off.
    pub stall_patience: u32,

    pub tool_timeout_ms: u64,
    pub verify_timeout_ms: u64,
    /// For one turn of an agent CLI.
    pub step_timeout_ms: u64,
    /// The model's commands run without a person's consent.
    pub autonomous: bool,
    pub sandbox: Sandbox,
    /// Searched for programs before `PATH`.
    pub bin_dir: Option<PathBuf>,

    pub file_tools: bool,
    /// The model may run its own JavaScript, in WebAssembly.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scripts: bool,
    /// The files that list MCP servers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mcp_files: Vec<PathBuf>,
    /// What the run found in those as it began.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mcp_servers: Vec<McpServer>,
    /// Globs of the servers' tools that are called without a person's consent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_tools: Vec<String>,
    /// Tools that are closures of the program that owns the run.
    pub functions: Vec<ToolDef>,
    pub program: Option<Program>,
    /// The name under which later runs take up this program's state.
    pub session: Option<String>,
    pub cycles: Option<Cycles>,
    pub worktree: Option<Worktree>,
    /// There when the workdir stands for another folder, as a worktree's does too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<WorkingCopy>,
    #[serde(skip_serializing_if = "Furnishing::is_unset")]
    pub furnishing: Furnishing,
    /// The race whose budget the run shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub race: Option<String>,
    /// The shares of the budget at which the person is told, in ascending order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<Percent>,
    /// A command to run when the run ends, needs a person or raises an alert.
    pub notify: Option<String>,
    /// The name of the agent whose calls the run records, if it makes none itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watched: Option<String>,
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
                // A budget does not bound a free model, so there is always a step limit.
                max_steps: 50,
                budget: None,
                timeout_ms: None,
            },
            price: None,
            context: None,
            tuning: Tuning::default(),
            next_models: Vec::new(),
            retry_for_ms: None,
            instructions: InstructionSource::Usual,
            style: None,
            gate: Vec::new(),
            held_out: None,
            withheld: Vec::new(),
            judge: None,
            human_gate: false,
            red_team: 0,
            verify_when: None,
            ratchet: None,
            protect: Vec::new(),
            unprotect: Vec::new(),
            reports: Vec::new(),
            allow_failing: Vec::new(),
            require_proof: false,
            stop_at: StopAt::Finish,
            has_first_rules: false,
            trust_exit: false,
            stall_patience: 3,
            // A tool that takes minutes has usually hung. A suite or an agent may take far longer.
            tool_timeout_ms: 2 * MINUTE_MS,
            verify_timeout_ms: 30 * MINUTE_MS,
            step_timeout_ms: 30 * MINUTE_MS,
            autonomous: false,
            sandbox: Sandbox::default(),
            bin_dir: None,
            file_tools: true,
            scripts: false,
            mcp_files: Vec::new(),
            mcp_servers: Vec::new(),
            allowed_tools: Vec::new(),
            functions: Vec::new(),
            program: None,
            session: None,
            cycles: None,
            worktree: None,
            copy: None,
            furnishing: Furnishing::default(),
            race: None,
            alerts: Vec::new(),
            notify: None,
            watched: None,
            origin: None,
        }
    }
}

impl Spec {
    /// Whether anything outside the model can say done.
    pub fn has_gate(&self) -> bool {
        self.has_checks() || self.held_out.is_some() || self.judge.is_some() || self.human_gate
    }

    /// Whether the gate has a stage that runs without a model or a person.
    pub fn has_checks(&self) -> bool {
        !self.gate.is_empty() || self.has_until()
    }

    /// The gate's commands, in order.
    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.gate.iter().filter_map(|check| match check {
            Check::Command(command) => Some(command.as_str()),
            Check::Function => None,
        })
    }

    /// This spec, for comparing with a stored one that had no way to ask for today's rules.
    pub fn under_the_rules_of(&self, stored: &Self) -> Self {
        let mut spec = self.clone();
        if stored.has_first_rules {
            spec.has_first_rules = true;
            spec.stop_at = stored.stop_at;
        }
        spec
    }

    /// The person's folder, if the run works in a copy of it. Earlier worktrees have no `copy`.
    pub fn home(&self) -> Option<&Path> {
        let of_the_copy = self.copy.as_ref().map(|copy| &*copy.home);
        of_the_copy.or(self.worktree.as_ref().map(|it| &*it.made_from))
    }

    pub fn verify_timeout(&self) -> Duration {
        Duration::from_millis(self.verify_timeout_ms)
    }

    pub fn until(&self) -> Option<&Expr> {
        self.program.as_ref()?.until.as_ref()
    }

    pub fn has_until(&self) -> bool {
        self.until().is_some()
    }

    pub fn invariants(&self) -> &[Expr] {
        match &self.program {
            Some(program) => &program.invariants,
            None => &[],
        }
    }

    pub fn has_invariants(&self) -> bool {
        !self.invariants().is_empty()
    }

    /// The modules and scripts that are bodies of the program's tools.
    pub fn helpers(&self) -> impl Iterator<Item = &Helper> {
        let tools = self.program.iter().flat_map(|program| &program.tools);
        tools.filter_map(|tool| tool.helper.as_ref())
    }

    pub fn fallback(&self) -> Option<&str> {
        self.program.as_ref()?.fallback.as_deref()
    }

    /// Whether the run works on tasks that it is assigned, in place of its goal.
    pub fn works_by_tasks(&self) -> bool {
        self.cycles.is_some()
    }

    pub fn is_closure(&self, tool: &str) -> bool {
        self.functions.iter().any(|function| function.name == tool)
    }

    /// Whether the run has tools that no code block can stand for, or was begun before there were
    /// any. A prompt cycle's tasks answer in prose, whose blocks are no edits.
    pub fn needs_calls(&self) -> bool {
        let has_own_tools = self.program.is_some()
            || !self.functions.is_empty()
            || self.mcp_tools().next().is_some();
        has_own_tools || !self.file_tools || self.works_by_tasks() || self.has_first_rules
    }

    pub fn is_watched(&self) -> bool {
        self.watched.is_some()
    }

    /// Whether another program has kept the conversation, and has run the tools.
    pub fn is_of_another_agent(&self) -> bool {
        self.origin.is_some() || self.is_watched()
    }

    /// Whether the run's record holds all that a resume or a fork would need.
    pub fn can_go_on_elsewhere(&self) -> bool {
        !self.uses_closures() && !self.is_watched()
    }

    pub fn uses_closures(&self) -> bool {
        !self.functions.is_empty() || self.gate.contains(&Check::Function)
    }

    /// Refuses a loop that has no goal, could never stop, or has options that make no sense.
    pub fn validate(&self) -> Result<()> {
        if self.goal.trim().is_empty() {
            return refuse("the goal is empty", "say what the loop should achieve");
        }
        let has_an_end = self.has_gate() || self.is_watched();
        if self.limits.max_steps == 0 && self.limits.timeout_ms.is_none() && !has_an_end {
            return refuse(
                "this loop could never stop: it has no step limit, no gate and no timeout",
                "add --verify CMD, --timeout T or --max-steps N \
                 (a budget does not bound a free model)",
            );
        }
        if self.red_team > 0 && !self.has_checks() && self.judge.is_none() {
            return refuse(
                "--red-team attacks a green gate, and there is none",
                "add --verify CMD",
            );
        }
        self.validate_test_options()?;
        if let Some(judge) = &self.judge
            && judge.rubric.trim().is_empty()
        {
            return refuse(
                "the judge's rubric is empty",
                "tell --judge what good work looks like",
            );
        }
        self.validate_model_options()
    }

    fn validate_model_options(&self) -> Result<()> {
        if let Some(temperature) = self.tuning.temperature
            && !(0.0..=MAX_TEMPERATURE).contains(&temperature)
        {
            return refuse(
                &format!("--temperature {temperature} is out of range"),
                &format!("give a number from 0 to {MAX_TEMPERATURE}"),
            );
        }
        if let Some(tokens) = self.tuning.max_output
            && tokens < MIN_OUTPUT
        {
            return refuse(
                &format!("--max-output {tokens} is too small"),
                &format!("give at least {MIN_OUTPUT} tokens"),
            );
        }
        if !self.next_models.is_empty() && self.works_by_tasks() {
            return refuse(
                "--next-model takes over a goal, and a prompt cycle has roles",
                "give each role its model, as with --runner-model",
            );
        }
        if let Some(window) = self.context
            && window < MIN_CONTEXT
        {
            return refuse(
                &format!("--context {window} is too small"),
                &format!("give at least {MIN_CONTEXT} tokens"),
            );
        }
        Ok(())
    }

    fn validate_test_options(&self) -> Result<()> {
        if self.allow_failing.iter().any(|part| part.trim().is_empty()) {
            return refuse(
                "an empty --allow-failing would excuse every test",
                "give a part of a test's name",
            );
        }
        let needs_a_command = [
            ("--report", !self.reports.is_empty()),
            ("--allow-failing", !self.allow_failing.is_empty()),
            ("--require-proof", self.require_proof),
        ];
        for (flag, is_given) in needs_a_command {
            if is_given && self.commands().next().is_none() {
                let cause =
                    format!("{flag} is about the tests of a command, and the gate has none");
                return refuse(&cause, "add --verify CMD");
            }
        }
        Ok(())
    }
}

fn is_stored_without_this_field() -> bool {
    true
}

fn refuse(cause: &str, fix: &str) -> Result<()> {
    Err(Error::input(cause).help(fix))
}

/// A stage of the gate that looks at the work itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Command(String),
    /// The next of the owning program's gate closures.
    Function,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judge {
    pub rubric: String,
    /// `None` is the model that does the work.
    pub model: Option<String>,
}

// The variants of the next enums are a flag's values, and a doc comment on one would show in
// `--help`.

/// How a model changes files: by calling tools, or by writing fenced code blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Calls,
    Blocks,
}

impl Style {
    pub fn name(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Blocks => "blocks",
        }
    }
}

/// When the checks run: after each change, or only when the model stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum VerifyWhen {
    Change,
    Finish,
}

/// When a run ends as done: once the model stops with the gate green, or at the first green.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum StopAt {
    Finish,
    Green,
}

impl StopAt {
    /// A stored run goes on under the rule that it began with.
    fn of_the_first_release() -> Self {
        Self::Green
    }
}

/// When worse work is reverted: after a few worse steps, after one, or never.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Ratchet {
    Patient,
    Strict,
    Off,
}

/// The git worktree that was made for a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worktree {
    pub made_from: PathBuf,
    pub path: PathBuf,
    pub branch: String,
}

/// The settings of a prompt cycle. The engine only opens its models; `improve` reads the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cycles {
    pub max_cycles: u32,
    /// Stop after this many cycles in a row without a new prompt; 0 never does.
    pub no_progress_stop: u32,
    /// The pause between two cycles.
    pub every_ms: u64,
    /// The runner's, the watcher's and the rewriter's.
    pub models: [String; 3],
}
