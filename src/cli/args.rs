//! Commands and their arguments.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::options::{Display, GateOptions, LimitOptions, ModelOptions, RunOptions};
use crate::domain::units::parse_duration;

/// A debugger for AI agent loops. With no command, it opens the picker.
#[derive(Parser)]
#[command(
    name = "spinloop-tui",
    version,
    max_term_width = 110,
    after_help = "\
Examples:
  spinloop-tui demo tour
  spinloop-tui run \"Make the tests pass.\" -m ollama:qwen3 --verify \"pytest -q\"

Exit status: 0 done, 1 not done, 2 bad input, 3 needs a human, 4 error, 130 cancelled."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// default, dark, light, colour-blind, or a file in the config's themes folder
    #[arg(long, global = true, value_name = "NAME", help_heading = "Output")]
    pub theme: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a loop towards a goal, or run a .loop program
    #[command(
        after_help = "Example:\n  spinloop-tui run \"Make the tests pass.\" -m ollama:qwen3 --verify \"pytest -q\" --budget 0.50"
    )]
    Run(Box<Run>),
    /// Run a demo in a scratch folder; without a model its replies are scripted
    #[command(after_help = "Example:\n  spinloop-tui demo iterate_code -m ollama:qwen3")]
    Demo {
        /// tour, iterate_code, iterate_writing or label_inbox
        #[arg(default_value = "tour")]
        name: String,
        #[command(flatten)]
        options: Box<RunOptions>,
    },
    /// Open a trace, ours or another tool's, or a stored run; executes nothing
    #[command(after_help = "Example:\n  spinloop-tui replay last")]
    Replay {
        #[arg(value_name = "FILE|RUN")]
        source: String,
        /// Print the steps instead of opening the screen
        #[arg(long)]
        headless: bool,
        /// Print only the result, as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        place: Place,
    },
    /// List stored runs, with their forks as a tree
    #[command(after_help = "Example:\n  spinloop-tui runs --prune 30d")]
    Runs {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
        /// Open the run browser, to replay, resume and compare them
        #[arg(long, conflicts_with_all = ["json", "prune"])]
        browse: bool,
        /// Delete runs older than this, and a workdir's checkpoints with its last run
        #[arg(long, value_name = "AGE", value_parser = parse_duration)]
        prune: Option<u64>,
    },
    /// List the models that can be used here
    #[command(after_help = "Example:\n  spinloop-tui models --json")]
    Models {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
        /// Show the menu of utilities for `improve`
        #[arg(long, conflicts_with = "json")]
        utilities: bool,
    },
    /// Write a run's trace to standard output
    #[command(after_help = "Example:\n  spinloop-tui export last > run.json")]
    Export {
        #[arg(value_name = "RUN|FILE")]
        source: String,
        #[arg(long, value_enum, default_value = "trace")]
        format: Format,
        #[command(flatten)]
        place: Place,
    },
    /// Put the files as they were after a step
    #[command(after_help = "Example:\n  spinloop-tui restore last --at 0")]
    Restore {
        run: String,
        /// The step; 0 undoes the run
        #[arg(long, value_name = "N", allow_hyphen_values = true)]
        at: usize,
        /// Bring back that step's work even though the ratchet undid it
        #[arg(long)]
        unreverted: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Go on with a run from its end
    #[command(
        after_help = "Example:\n  spinloop-tui resume last --max-steps 80 --message \"Use the existing parser.\""
    )]
    Resume {
        #[command(flatten)]
        again: Again,
        /// Approve the work that waits at the human gate
        #[arg(long, conflicts_with = "reject")]
        approve: bool,
        /// Reject that work, with a note for the model
        #[arg(long, value_name = "NOTE")]
        reject: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Put the files back to a step, and branch from there into a new run
    #[command(
        after_help = "Example:\n  spinloop-tui fork last --at 3 -m anthropic:claude-sonnet-5-5 --workdir ../try-2"
    )]
    Fork {
        #[command(flatten)]
        again: Again,
        /// The last step that the branch keeps
        #[arg(long, value_name = "N", allow_hyphen_values = true)]
        at: usize,
        /// An empty folder for the branch, so that it can run beside the original
        #[arg(long, value_name = "DIR")]
        workdir: Option<PathBuf>,
    },
    /// Show two runs or trace files side by side
    #[command(after_help = "Example:\n  spinloop-tui compare 3f2a last")]
    Compare {
        #[arg(value_name = "RUN")]
        left: String,
        #[arg(value_name = "RUN")]
        right: String,
        /// Print a table instead of opening the screen
        #[arg(long)]
        headless: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Watch and control a run in another process
    #[command(after_help = "Example:\n  spinloop-tui attach")]
    Attach {
        run: Option<String>,
        /// Print the steps instead of opening the screen
        #[arg(long)]
        headless: bool,
        #[command(flatten)]
        place: Place,
    },
    /// End a run in another process
    #[command(after_help = "Example:\n  spinloop-tui cancel 3f2a")]
    Cancel {
        run: Option<String>,
        #[command(flatten)]
        place: Place,
    },
    /// Type-check a .loop program
    #[command(after_help = "Example:\n  spinloop-tui check fix.loop")]
    Check {
        #[arg(value_name = "FILE.loop", required = true)]
        files: Vec<PathBuf>,
    },
    /// Continue a program's session on another provider, keeping its state and spend
    #[command(
        after_help = "Example:\n  spinloop-tui switch fix.loop --provider gemini --session-id tuesday"
    )]
    Switch(Box<Run>),
    /// Improve prompt.md in cycles of runner, watcher and rewriter
    #[command(
        after_help = "Example:\n  spinloop-tui improve -m ollama:qwen3 --verify \"pytest -q\" --max-cycles 4"
    )]
    Improve(Box<Improve>),
    /// Write a verify.sh for this project; never overwrites
    #[command(
        after_help = "Example:\n  spinloop-tui init && spinloop-tui run \"Fix it.\" --verify ./verify.sh"
    )]
    Init {
        /// Write prompt.md, watcher.md and rewriter.md instead
        #[arg(long)]
        improve: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Give an agent our skills, and Claude Code our plugin with its Stop hook
    #[command(after_help = "Example:\n  spinloop-tui install claude --user")]
    Install {
        agent: &'static crate::agent_cli::AgentCli,
        /// Install into your home folder
        #[arg(long, conflicts_with = "project")]
        user: bool,
        /// Install into this project (the default)
        #[arg(long)]
        project: bool,
        /// Remove what was installed
        #[arg(long)]
        uninstall: bool,
        #[command(flatten)]
        place: Place,
    },
    /// Keep Claude Code working until a gate passes
    #[command(
        subcommand,
        after_help = "Example:\n  spinloop-tui hook start \"Make the tests pass.\" --verify \"pytest -q\""
    )]
    Hook(Hook),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  spinloop-tui completions bash > ~/.local/share/bash-completion/completions/spinloop-tui"
    )]
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    #[command(after_help = "Example:\n  spinloop-tui man > ~/.local/share/man/man1/spinloop-tui.1")]
    Man,
}

#[derive(Args)]
pub struct Place {
    /// The folder that is meant, also by `last` [default: .]
    #[arg(long, value_name = "DIR")]
    pub workdir: Option<PathBuf>,
}

#[derive(Args)]
pub struct Goal {
    /// What the loop should achieve, or a program
    #[arg(value_name = "GOAL|FILE.loop", required_unless_present = "goal_file")]
    pub goal: Option<String>,
    /// Read the goal from a file
    #[arg(long, value_name = "FILE", conflicts_with = "goal")]
    pub goal_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub goal: Goal,
    /// Use that provider's default model: gemini, claude, ollama or openai
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with = "model",
        help_heading = "Model"
    )]
    pub provider: Option<String>,
    /// Use a utility's model; `models --utilities` lists them
    #[arg(long, value_name = "NAME", conflicts_with_all = ["model", "provider"], help_heading = "Model")]
    pub utility: Option<String>,
    /// Name a program's session; a known one is continued
    #[arg(long, value_name = "ID")]
    pub session_id: Option<String>,
    #[command(flatten)]
    pub options: RunOptions,
}

#[derive(Args)]
pub struct Again {
    /// An id, a unique prefix of one, or `last`
    pub run: String,
    /// Tell the model this, or answer its question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
    #[command(flatten)]
    pub display: Display,
}

#[derive(Args)]
pub struct Improve {
    /// Stop after this many cycles
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..))]
    pub max_cycles: u32,
    /// Stop after this many cycles in a row that leave the prompt unchanged; 0 never does
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub no_progress_stop: u32,
    /// Wait this long between cycles
    #[arg(long, value_name = "SECONDS", value_parser = parse_duration)]
    pub every: Option<u64>,
    /// The model that does the task; a name without a provider runs through cli:codex
    #[arg(long, value_name = "SPEC")]
    pub runner_model: Option<String>,
    /// The model that grades the attempt
    #[arg(long, value_name = "SPEC")]
    pub watcher_model: Option<String>,
    /// The model that rewrites the prompt
    #[arg(long, value_name = "SPEC")]
    pub rewriter_model: Option<String>,
    /// Set a role's model from the menu; repeatable
    #[arg(long, value_name = "NAME")]
    pub utility: Vec<String>,
    /// Run nothing, and make the version with the best measure the prompt again
    #[arg(long)]
    pub restore_best: bool,
    #[command(flatten)]
    pub options: RunOptions,
}

#[derive(Subcommand)]
pub enum Hook {
    /// Arm a loop for the workdir; it binds to the first conversation that stops
    #[command(
        after_help = "Example:\n  spinloop-tui hook start \"Make the tests pass.\" --verify \"pytest -q\" --max-steps 20"
    )]
    Start(Box<Arm>),
    /// Claude Code's Stop hook; it reads the hook's JSON on standard input
    #[command(after_help = "Example:\n  spinloop-tui hook stop < input.json")]
    Stop,
}

#[derive(Args)]
pub struct Arm {
    #[command(flatten)]
    pub goal: Goal,
    /// Run this with the result on standard input when the loop ends
    #[arg(long, value_name = "CMD")]
    pub notify: Option<String>,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub gate: GateOptions,
    #[command(flatten)]
    pub limits: LimitOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Trace,
    Atif,
}
