//! `improve`: runs the prompt cycle, with a model for each of its three roles.

use crate::app::cycles::{DEFAULT_MAX_CYCLES, DEFAULT_NO_PROGRESS_STOP};
use crate::app::{App, Launch, NewRun, SessionUse};
use crate::cli::exit::Exit;
use crate::cli::launch;
use crate::cli::output::print;
use crate::cli::project::TrustFlag;
use crate::domain::{Cycles, Result};
use crate::improve::{self, Role};
use crate::options::{Millis, Options, OutputOptions};

pub const EXAMPLE: &str = r#"improve -m ollama:qwen3 --verify "pytest -q" --max-cycles 4"#;

#[derive(clap::Args)]
pub struct ImproveFlags {
    /// Stop after this many cycles
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CYCLES)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_cycles: u32,

    /// Stop after this many cycles in a row that leave the prompt unchanged; 0 never does
    #[arg(long, value_name = "N", default_value_t = DEFAULT_NO_PROGRESS_STOP)]
    no_progress_stop: u32,

    /// Wait this long between cycles
    #[arg(long, value_name = "SECONDS")]
    every: Option<Millis>,

    /// The model that does the task; a name without a provider runs through cli:codex
    #[arg(long, value_name = "SPEC")]
    runner_model: Option<String>,

    /// The model that grades the attempt
    #[arg(long, value_name = "SPEC")]
    watcher_model: Option<String>,

    /// The model that rewrites the prompt
    #[arg(long, value_name = "SPEC")]
    rewriter_model: Option<String>,

    /// Set a role's model from the menu; repeatable
    #[arg(long, value_name = "NAME")]
    utility: Vec<String>,

    /// Run nothing, and make the version with the best measure the prompt again
    #[arg(long)]
    restore_best: bool,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    trust: TrustFlag,
}

impl ImproveFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let app = &self.trust.enter_project_of(app, &self.options)?;
        // The goal is read from prompt.md, once the options have said where that is.
        let mut spec = app.spec("");
        self.options.apply_to(&mut spec);
        self.options.check_alerts_can_fire(&spec)?;
        if self.restore_best {
            let cycle = improve::restore_best(&spec.workdir)?;
            print(&format!("prompt.md is now the version of cycle {cycle}"))?;
            return Ok(Exit::Done);
        }
        improve::prepare(&mut spec, self.cycles(app)?)?;

        let output = &self.options.output;
        let models = spec.cycles.iter_mut().flat_map(|cycles| &mut cycles.models);
        for (role, model) in Role::ALL.into_iter().zip(models) {
            let flag = format!("--{}-model", role.name());
            *model = reachable_or_left_to_picker(model, &flag, output)?;
        }
        let new_run = NewRun {
            spec,
            in_worktree: self.options.place.worktree,
            session_use: SessionUse::Continue,
        };
        launch::run_to_end(app, Launch::from(new_run), output)
    }

    fn cycles(&self, app: &App) -> Result<Cycles> {
        Ok(Cycles {
            max_cycles: self.max_cycles,
            no_progress_stop: self.no_progress_stop,
            every_ms: self.every.map_or(0, u64::from),
            models: self.models(app)?,
        })
    }

    /// A role's model is the first that is named of: its own flag, the last `--utility` for it,
    /// the model for all roles, and its first in the menu.
    fn models(&self, app: &App) -> Result<[String; 3]> {
        let menu = app.config.menu();
        let mut utilities = Vec::new();
        for name in self.utility.iter().rev() {
            utilities.push(menu.get(name)?);
        }
        let for_all_roles = match &self.options.model.model {
            Some(model) if !model.is_empty() => Some(model.clone()),
            _ => app.default_model(),
        };
        Ok(Role::ALL.map(|role| {
            let utility = utilities.iter().find(|utility| utility.role == role);
            let name = self
                .own_flag(role)
                .or(utility.map(|utility| utility.model.as_str()))
                .or(for_all_roles.as_deref())
                .unwrap_or(menu.first(role));
            improve::model_spec(name)
        }))
    }

    fn own_flag(&self, role: Role) -> Option<&str> {
        match role {
            Role::Runner => self.runner_model.as_deref(),
            Role::Watcher => self.watcher_model.as_deref(),
            Role::Rewriter => self.rewriter_model.as_deref(),
        }
    }
}

/// A model that cannot be reached is left empty on a screen, so that the picker asks for another.
/// Without a screen it is refused, and `flag` is how to name another.
pub fn reachable_or_left_to_picker(
    model: &str,
    flag: &str,
    output: &OutputOptions,
) -> Result<String> {
    match improve::check_reachable(model) {
        Ok(()) => Ok(model.to_owned()),
        Err(_) if launch::wants_screen(output) => Ok(String::new()),
        Err(error) => Err(error.help(format!("name another model with {flag}"))),
    }
}
