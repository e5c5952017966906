//! Agent CLIs as actors. One step is one fresh [`AgentInvocation`].
//!
//! No conversation is resumed, because a CLI's own memory could not be rewound with the files.
//! What differs between the CLIs is stated in [`cli`], and is known nowhere else.

mod billing;
mod cli;
mod container;
mod invocation;
mod limit_reset;
#[cfg(test)]
mod recordings;
mod transcript;
mod trouble;

use std::path::PathBuf;

pub use self::cli::{AgentCli, CODEX, Permission};
pub use self::invocation::{AgentInvocation, AgentReport, StepOrder};
pub use self::trouble::Trouble;
use crate::domain::{Billing, Error, ModelInfo, Result, Spec, Tuning};
use crate::host::{JobKind, Launcher};

/// Set for every agent that we start, so that our own Stop hook leaves it alone.
pub const INSIDE: &str = "SPINLOOP_STEP";

/// An agent CLI that is installed, and fit for a run.
pub struct Agent {
    pub info: ModelInfo,
    cli: &'static AgentCli,
    model: Option<String>,
    program: PathBuf,
}

impl Agent {
    /// Checks what can be checked without starting the CLI. `spec` is how the person named it.
    pub fn open(
        spec: &str,
        cli: &'static AgentCli,
        model: Option<String>,
        run: &Spec,
        launcher: &Launcher,
    ) -> Result<Self> {
        let program = find_program(cli, run, launcher)?;
        if launcher.has_container() {
            container::check_can_reach_its_model(cli, run)?;
        }
        // The CLI would take it for a flag.
        if let Some(model) = &model
            && model.starts_with('-')
        {
            return Err(Error::input(format!("`{model}` is not a model's name")));
        }
        Ok(Self {
            info: ModelInfo {
                spec: spec.into(),
                window: None,
                billing: billing::of(cli, run)?,
                unused_flags: unused_flags(run.tuning),
                ..ModelInfo::default()
            },
            cli,
            model,
            program,
        })
    }

    pub fn name(&self) -> &'static str {
        self.cli.name
    }

    /// The error that ends a run when the trouble cannot be waited out.
    pub fn error_for(&self, trouble: &Trouble) -> Error {
        let name = self.name();
        match trouble {
            Trouble::LoggedOut => {
                Error::failed(format!("{name} is not logged in")).help(self.login_help())
            }
            Trouble::RateLimited { .. } => {
                Error::failed(format!("{name} is rate limited")).help("resume the run later")
            }
            Trouble::Passing(message) | Trouble::Other(message) => {
                Error::failed(format!("{name} failed: {message}"))
            }
        }
    }

    fn login_help(&self) -> &'static str {
        match self.info.billing {
            Billing::Plan => self.cli.login_help,
            _ => "check the key that it is given",
        }
    }
}

fn find_program(cli: &AgentCli, run: &Spec, launcher: &Launcher) -> Result<PathBuf> {
    if let Some(program) = launcher.find_program(JobKind::Agent, cli.name) {
        return Ok(program);
    }
    if let Some(asked_for) = &run.sandbox.container {
        return Err(container::missing_from(&asked_for.image, cli));
    }
    let message = format!("`{}` is not installed, or not on PATH", cli.name);
    Err(Error::input(message).help(cli.install_help()))
}

/// Of the settings of a model, every CLI takes only the effort.
fn unused_flags(tuning: Tuning) -> Vec<String> {
    let temperature = tuning.temperature.map(|_| "--temperature");
    let max_output = tuning.max_output.map(|_| "--max-output");
    temperature
        .into_iter()
        .chain(max_output)
        .map(String::from)
        .collect()
}
