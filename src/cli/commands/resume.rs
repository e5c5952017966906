//! `resume` and `fork`: the two ways to go on with a stored run, and what may change when it does.

use std::path::PathBuf;

use crate::app::race::is_a_race;
use crate::app::{App, Branch, BranchKind, Launch, stored};
use crate::cli::exit::Exit;
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{launch, race};
use crate::domain::{Answer, Error, Result};
use crate::headless::eprint;
use crate::options::{
    FurnishingOptions, LimitOptions, ModelOptions, OutputOptions, SettingOptions,
};
use crate::store::{self, Summary};

pub const RESUME_EXAMPLE: &str =
    r#"resume last --max-steps 80 --message "Use the existing parser.""#;
pub const FORK_EXAMPLE: &str = "fork last --at 3 -m anthropic:claude-sonnet-5-5 --workdir ../try-2";

#[derive(clap::Args)]
pub struct ResumeFlags {
    #[command(flatten)]
    stored: StoredRunFlags,

    /// Approve the work that waits at the human gate, or on a doubt
    #[arg(long, conflicts_with = "reject")]
    approve: bool,

    /// Reject that work, with a note for the model
    #[arg(long, value_name = "NOTE")]
    reject: Option<String>,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl ResumeFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        if is_a_race(&self.stored.run) {
            return self.resume_race(app);
        }
        let id = store::resolve(&app.dirs, &self.stored.run, &self.workdir.folder()?)?;
        let review = self.review();
        let is_done = Summary::load(&app.dirs, &id).is_some_and(|run| run.done);
        if is_done && self.stored.message.is_none() && review.is_none() {
            let state = stored::state(&app.dirs, &id)?;
            // A run that fell back on its green files has later work to go on with.
            if state.gate.shelf.is_none() && !state.spec.is_watched() {
                eprint(&format!(
                    "run {id} is done already; --message gives it more to do\n"
                ));
                return launch::conclude(app, &state, &self.stored.output);
            }
        }
        let mut launch = Launch::resume(id);
        if let Some(review) = review {
            launch = launch.with_review(review);
        }
        self.stored.run_to_end(app, launch)
    }

    fn resume_race(&self, app: &App) -> Result<Exit> {
        let StoredRunFlags {
            run,
            limits,
            output,
            model,
            message,
            ..
        } = &self.stored;
        if model.model.is_some() || message.is_some() || self.review().is_some() {
            let cause = "a race goes on with its own models, and takes only new limits";
            return Err(Error::input(cause).help("resume one of its branches by that run's id"));
        }
        race::follow(app, output, || app.resume_race(run, &limits.conditions()))
    }

    fn review(&self) -> Option<Answer> {
        if self.approve {
            return Some(Answer::Yes);
        }
        self.reject.clone().map(Answer::No)
    }
}

#[derive(clap::Args)]
pub struct ForkFlags {
    #[command(flatten)]
    stored: StoredRunFlags,

    /// The last step that the branch keeps
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    at: usize,

    /// An empty folder for the branch, so that it can run beside the original
    #[arg(long, value_name = "DIR")]
    workdir: Option<PathBuf>,

    #[command(flatten)]
    furnishing: FurnishingOptions,
}

impl ForkFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        // Here `--workdir` is the branch's, so `last` always means the current folder's.
        let here = WorkdirFlag::default().folder()?;
        let id = store::resolve(&app.dirs, &self.stored.run, &here)?;
        let branch = Branch {
            step: self.at,
            kind: BranchKind::Fork,
            workdir: self.workdir.clone(),
        };
        let launch = Launch::branch(id, branch).furnished_with(self.furnishing.clone());
        self.stored.run_to_end(app, launch)
    }
}

// A stored run keeps its gate and its sandbox, so only these groups of options apply to it.
#[derive(clap::Args)]
struct StoredRunFlags {
    /// An id, a unique prefix of one, or `last`
    run: String,

    /// Tell the model this, or answer its question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,

    /// From here on, let the tests fail whose names contain this (repeatable)
    #[arg(long, value_name = "PATTERN")]
    allow_failing: Vec<String>,

    #[command(flatten)]
    model: ModelOptions,

    #[command(flatten)]
    settings: SettingOptions,

    #[command(flatten)]
    limits: LimitOptions,

    #[command(flatten)]
    output: OutputOptions,
}

impl StoredRunFlags {
    fn run_to_end(&self, app: &App, launch: Launch) -> Result<Exit> {
        let mut launch = launch
            .amended_by(&self.model, &self.limits)
            .with_settings(self.settings.clone())
            .allowing_to_fail(self.allow_failing.clone());
        if let Some(message) = &self.message {
            launch = launch.with_verbatim_message(message.clone());
        }
        launch::run_to_end(app, launch, &self.output)
    }
}
