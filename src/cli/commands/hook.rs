//! `hook start` and `hook stop`: a loop inside Claude Code, driven through its Stop hook.

use std::io::Read;

use super::example;
use crate::app::{App, hooked};
use crate::cli::exit::Exit;
use crate::cli::farewell;
use crate::cli::goal::GoalFlags;
use crate::cli::output::{print, print_json};
use crate::cli::project::TrustFlag;
use crate::cli::workdir::WorkdirFlag;
use crate::domain::{Context, Result, text};
use crate::headless;
use crate::options::{GateOptions, LimitOptions, Options};

pub const EXAMPLE: &str = r#"hook start "Make the tests pass." --verify "pytest -q""#;

/// The input holds the agent's last message. None is this long, and an endless one must end.
const MAX_INPUT_BYTES: u64 = 64 << 20;

#[derive(clap::Subcommand)]
pub enum HookCommand {
    /// Arm a loop for the workdir; it binds to the first conversation that stops
    #[command(after_help = example(&format!("{EXAMPLE} --max-steps 20")))]
    Start(Box<HookStartFlags>),

    /// Claude Code's Stop hook; it reads the hook's JSON on standard input
    #[command(after_help = example("hook stop < input.json"))]
    Stop,
}

// The agent brings its own model, tools and sandbox, so the options for those are left out.
#[derive(clap::Args)]
#[command(mut_arg("budget", |it| it.help("Dollars for the judge; the agent's own are not seen")))]
pub struct HookStartFlags {
    #[command(flatten)]
    goal: GoalFlags,

    /// Run this with the result on standard input when the loop ends
    #[arg(long, value_name = "CMD")]
    notify: Option<String>,

    #[command(flatten)]
    workdir: WorkdirFlag,

    #[command(flatten)]
    gate: GateOptions,

    #[command(flatten)]
    limits: LimitOptions,

    #[command(flatten)]
    trust: TrustFlag,
}

impl HookCommand {
    pub fn execute(self, app: &App) -> Result<Exit> {
        match self {
            Self::Start(flags) => start(app, *flags),
            Self::Stop => stop(app),
        }
    }
}

fn start(app: &App, flags: HookStartFlags) -> Result<Exit> {
    let workdir = flags.workdir.folder()?;
    let can_ask = false;
    let app = &flags.trust.enter_project(app, Some(&workdir), can_ask)?;
    let mut spec = flags.goal.spec(app)?;
    spec.workdir = workdir;
    // A project's ladder is for the models that we drive.
    spec.next_models.clear();
    let options = Options {
        gate: flags.gate,
        limits: flags.limits,
        notify: flags.notify,
        ..Options::default()
    };
    options.apply_to(&mut spec);

    let state = hooked::arm(app, spec, headless::print_record)?;
    if state.ending.is_some() {
        print(&farewell::without_commands(&state))?;
        return Ok(Exit::of_run(&state));
    }
    print(&format!(
        "run {} is armed in {}; `spinloop-tui attach` follows it, and `cancel` ends it",
        state.id,
        state.spec.workdir.display()
    ))?;
    Ok(Exit::Done)
}

fn stop(app: &App) -> Result<Exit> {
    let doing = "cannot read the hook's input";
    let mut input = Vec::new();
    std::io::stdin()
        .take(MAX_INPUT_BYTES)
        .read_to_end(&mut input)
        .or_failed(doing)?;
    let input = text::decode(&input).or_failed(doing)?;
    if let Some(answer) = hooked::answer_stop(app, &input)? {
        print_json(&answer)?;
    }
    Ok(Exit::Done)
}
