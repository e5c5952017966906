//! `run`, and `switch`, which takes the same flags to move a session to another model.

use crate::app::{App, Launch, NewRun, SessionUse, models};
use crate::cli::exit::Exit;
use crate::cli::goal::GoalFlags;
use crate::cli::launch;
use crate::cli::project::TrustFlag;
use crate::domain::{Error, Result, Spec};
use crate::improve;
use crate::options::Options;

use super::improve::reachable_or_left_to_picker;

pub const RUN_EXAMPLE: &str =
    r#"run "Make the tests pass." -m ollama:qwen3 --verify "pytest -q" --budget 0.50"#;

#[derive(clap::Args)]
pub struct RunFlags {
    #[command(flatten)]
    goal: GoalFlags,

    /// Use that provider's default model: gemini, claude, ollama or openai
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    #[arg(conflicts_with = "model")]
    provider: Option<String>,

    /// Use a utility's model; `models --utilities` lists them
    #[arg(long, value_name = "NAME", help_heading = "Model")]
    #[arg(conflicts_with_all = ["model", "provider"])]
    utility: Option<String>,

    /// Name a program's session; a known one is continued
    #[arg(long, value_name = "ID", help_heading = "Model")]
    session_id: Option<String>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    trust: TrustFlag,
}

impl RunFlags {
    pub fn run(&self, app: &App) -> Result<Exit> {
        let app = &self.trust.enter_project_of(app, &self.options)?;
        let spec = self.spec(app)?;
        if spec.session.is_some() {
            check_has_sessions(&spec)?;
        }
        self.launch(app, spec, SessionUse::Continue)
    }

    pub fn switch(&self, app: &App) -> Result<Exit> {
        let app = &self.trust.enter_project_of(app, &self.options)?;
        let spec = self.spec(app)?;
        check_has_sessions(&spec)?;
        if spec.session.is_none() || !self.names_a_model() {
            return Err(Error::input("switch needs a session and a model")
                .help("give --session-id ID, and --provider NAME or --model SPEC"));
        }
        self.launch(app, spec, SessionUse::Switch)
    }

    fn spec(&self, app: &App) -> Result<Spec> {
        let mut spec = self.goal.spec(app)?;
        self.options.apply_to(&mut spec);
        self.options.check_alerts_can_fire(&spec)?;
        spec.session = self.session_id.clone();
        Ok(spec)
    }

    fn names_a_model(&self) -> bool {
        self.provider.is_some() || self.utility.is_some() || self.options.model.model.is_some()
    }

    fn launch(&self, app: &App, mut spec: Spec, session_use: SessionUse) -> Result<Exit> {
        let output = &self.options.output;
        if let Some(provider) = &self.provider {
            spec.model = models::default_of(app, provider)?;
        } else if let Some(utility) = &self.utility {
            let model = improve::model_spec(&app.config.menu().get(utility)?.model);
            spec.model = reachable_or_left_to_picker(&model, "--model", output)?;
        } else if spec.model.is_empty() {
            spec.model = app.default_model().unwrap_or_default();
        }
        let new_run = NewRun {
            spec,
            in_worktree: self.options.place.worktree,
            session_use,
        };
        launch::run_to_end(app, Launch::from(new_run), output)
    }
}

fn check_has_sessions(spec: &Spec) -> Result<()> {
    if spec.program.is_some() {
        return Ok(());
    }
    Err(Error::input("only a .loop program has sessions")
        .help("to go on with a goal, use `spinloop-tui resume`"))
}
