//! The table of commands, in the order of `--help`: those that start a run, follow one, look back
//! at one and go back in one, and then those that set things up.
//!
//! A command is a struct of its flags with an `execute` method, and has a row and an arm here. The
//! doc comments of rows and flags are the text of `--help`.

mod apply;
mod attach;
mod build_quickjs;
mod check;
mod compare;
mod copies;
mod demo;
mod explain;
mod hook;
mod improve;
mod init;
mod install;
mod manual;
mod models;
mod race;
mod replay;
mod restore;
mod resume;
mod run;
mod runs;
mod trust;
mod watch;
mod web;

use super::exit::Exit;
use crate::app::App;
use crate::domain::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a loop towards a goal, or run a .loop program
    #[command(after_help = example(run::RUN_EXAMPLE))]
    Run(Box<run::RunFlags>),

    /// Run any agent through a proxy that records it, caps its spend and can undo its work
    #[command(after_help = example(watch::EXAMPLE))]
    Watch(Box<watch::WatchFlags>),

    /// Run several branches at once under one budget, each in a copy of your files
    #[command(after_help = example(race::EXAMPLE))]
    Race(Box<race::RaceFlags>),

    /// Run a demo in a scratch folder; without a model its replies are scripted
    #[command(after_help = example("demo iterate_code -m ollama:qwen3"))]
    Demo(Box<demo::DemoFlags>),

    /// List stored runs, with their forks as a tree
    #[command(after_help = example("runs --prune 30d"))]
    Runs(runs::RunsFlags),

    /// Follow and control a run in another process
    #[command(after_help = example("attach"))]
    Attach(attach::AttachFlags),

    /// Serve a dashboard of all runs, on this machine only
    #[command(after_help = example("web --control"))]
    Web(web::WebFlags),

    /// End a run in another process
    #[command(after_help = example("cancel 3f2a"))]
    Cancel(attach::CancelFlags),

    /// Open a trace, ours or another tool's, or a stored run; executes nothing
    #[command(after_help = example("replay last"))]
    Replay(replay::ReplayFlags),

    /// Say what went wrong in a run or another agent's trace, and where its tokens went
    #[command(after_help = example("explain last"))]
    Explain(explain::ExplainFlags),

    /// Show two runs or trace files side by side
    #[command(after_help = example("compare 3f2a last"))]
    Compare(compare::CompareFlags),

    /// Write a run's trace, patch, summary or report to standard output
    #[command(after_help = example("export last > run.json"))]
    Export(replay::ExportFlags),

    /// Put the files as they were after a step
    #[command(after_help = example("restore last --at 0"))]
    Restore(restore::RestoreFlags),

    /// Go on with a run from its end
    #[command(after_help = for_a_stored_run(resume::RESUME_EXAMPLE))]
    Resume(Box<resume::ResumeFlags>),

    /// Put the files back to a step, and branch from there into a new run
    #[command(after_help = for_a_stored_run(resume::FORK_EXAMPLE))]
    Fork(Box<resume::ForkFlags>),

    /// Merge the work of a run in a working copy into your files
    #[command(after_help = example("apply 3f2a --commit"))]
    Apply(apply::ApplyFlags),

    /// List the working copies of races and worktrees
    #[command(after_help = example("copies --prune"))]
    Copies(copies::CopiesFlags),

    /// List the models that can be used here
    #[command(after_help = example("models --json"))]
    Models(models::ModelsFlags),

    /// Write a verify.sh for this project; never overwrites
    #[command(after_help = example(r#"init && spinloop-tui run "Fix it." --verify ./verify.sh"#))]
    Init(init::InitFlags),

    /// Accept what this project's spinloop.toml and .mcp.json hold now
    #[command(after_help = example("trust"))]
    Trust(trust::TrustFlags),

    /// Type-check a .loop program
    #[command(after_help = example("check fix.loop"))]
    Check(check::CheckFlags),

    /// Continue a program's session on another provider, keeping its state and spend
    #[command(after_help = example("switch fix.loop --provider gemini --session-id tuesday"))]
    Switch(Box<run::RunFlags>),

    /// Improve prompt.md in cycles of runner, watcher and rewriter
    #[command(after_help = example(improve::EXAMPLE))]
    Improve(Box<improve::ImproveFlags>),

    /// Give an agent our skills, and Claude Code our plugin with its Stop hook
    #[command(after_help = example("install claude --user"))]
    Install(install::InstallFlags),

    /// Keep Claude Code working until a gate passes
    #[command(subcommand, after_help = example(hook::EXAMPLE))]
    Hook(hook::HookCommand),

    /// Build the WebAssembly module that JavaScript runs on; needs cargo and pip
    #[command(after_help = example("build-quickjs"))]
    BuildQuickjs,

    /// Print a completion script for a shell
    #[command(after_help = example(manual::COMPLETIONS_EXAMPLE))]
    Completions { shell: clap_complete::Shell },

    /// Print the man page
    #[command(after_help = example("man > ~/.local/share/man/man1/spinloop-tui.1"))]
    Man,
}

impl Command {
    /// `load_app` reads the config. `check`, `completions` and `man` never call it, so they work
    /// where there is no home folder, as in a package's build.
    pub fn execute(self, load_app: impl FnOnce() -> Result<App>) -> Result<Exit> {
        match self {
            Self::Run(flags) => flags.run(&load_app()?),
            Self::Watch(flags) => flags.execute(&load_app()?),
            Self::Race(flags) => flags.execute(&load_app()?),
            Self::Demo(flags) => flags.execute(&load_app()?),
            Self::Runs(flags) => flags.execute(&load_app()?),
            Self::Attach(flags) => flags.execute(&load_app()?),
            Self::Web(flags) => flags.execute(&load_app()?),
            Self::Cancel(flags) => flags.execute(&load_app()?),
            Self::Replay(flags) => flags.execute(&load_app()?),
            Self::Explain(flags) => flags.execute(&load_app()?),
            Self::Compare(flags) => flags.execute(&load_app()?),
            Self::Export(flags) => flags.execute(&load_app()?),
            Self::Restore(flags) => flags.execute(&load_app()?),
            Self::Resume(flags) => flags.execute(&load_app()?),
            Self::Fork(flags) => flags.execute(&load_app()?),
            Self::Apply(flags) => flags.execute(&load_app()?),
            Self::Copies(flags) => flags.execute(&load_app()?),
            Self::Models(flags) => flags.execute(&load_app()?),
            Self::Init(flags) => flags.execute(&load_app()?),
            Self::Trust(flags) => flags.execute(&load_app()?),
            Self::Check(flags) => flags.execute(),
            Self::Switch(flags) => flags.switch(&load_app()?),
            Self::Improve(flags) => flags.execute(&load_app()?),
            // This needs nothing from the config, but setting up is the time to hear that it is
            // broken.
            Self::Install(flags) => load_app().and_then(|_| flags.execute()),
            Self::Hook(command) => command.execute(&load_app()?),
            Self::BuildQuickjs => build_quickjs::execute(&load_app()?),
            Self::Completions { shell } => manual::print_completions(shell),
            Self::Man => manual::print_man_page(),
        }
    }

    pub fn is_stop_hook(&self) -> bool {
        matches!(self, Self::Hook(hook::HookCommand::Stop))
    }
}

/// The lines that end a command's help.
fn example(arguments: &str) -> String {
    format!("Example:\n  spinloop-tui {arguments}")
}

/// The same for a command that shares its options, and their help, with `run`.
fn for_a_stored_run(arguments: &str) -> String {
    let remark = "The defaults above are a new run's. A stored run keeps its own.";
    format!("{remark}\n\n{}", example(arguments))
}
