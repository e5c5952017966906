//! Takes a project's `spinloop.toml` and `.mcp.json` in, once the person trusts them.

use std::path::Path;

use super::launch::wants_screen;
use crate::app::{App, ProjectFile, ProjectServers, Trust};
use crate::domain::{Error, Result};
use crate::options::Options;
use crate::tui::{self, Inquiry};

#[derive(clap::Args, Default)]
pub struct TrustFlag {
    /// Use spinloop.toml and .mcp.json without asking, for this command only, as in CI
    #[arg(long, help_heading = "Workdir and sandbox")]
    trust_project: bool,
}

impl TrustFlag {
    /// For a command that takes a run's options.
    pub fn enter_project_of(&self, app: &App, options: &Options) -> Result<App> {
        let workdir = options.place.workdir.as_deref();
        self.enter_project(app, workdir, wants_screen(&options.output))
    }

    /// The app with the project's options, if it has any. `can_ask` is whether there is a screen.
    pub fn enter_project(&self, app: &App, workdir: Option<&Path>, can_ask: bool) -> Result<App> {
        let project = ProjectFile::find(workdir)?;
        let root = project.as_ref().and_then(|it| it.path.parent());
        let mut servers = ProjectServers::find(root.or(workdir));
        if self.trust_project
            && let Some(servers) = &mut servers
        {
            servers.accept_for_now();
        }
        let app = app.clone().with_project_servers(servers);
        match project {
            Some(project) => self.take_options(&app, project, can_ask),
            None => Ok(app),
        }
    }

    fn take_options(&self, app: &App, project: ProjectFile, can_ask: bool) -> Result<App> {
        let trust = project.trust(&app.dirs);
        if self.trust_project || trust == Trust::Given {
            return Ok(app.in_project(project));
        }
        let problem = match trust {
            Trust::Outdated => "has changed since you trusted it",
            Trust::Given | Trust::NeverAsked => "is not trusted yet",
        };
        let problem = format!(
            "{} {problem}, and it can run commands",
            project.path.display()
        );
        if can_ask && is_accepted(app, &project, &problem)? {
            project.accept(&app.dirs)?;
            return Ok(app.in_project(project));
        }
        Err(Error::input(problem)
            .help("read it, and accept it with `spinloop-tui trust`; in CI, give --trust-project"))
    }
}

fn is_accepted(app: &App, project: &ProjectFile, problem: &str) -> Result<bool> {
    let inquiry = Inquiry {
        title: "Trust this project?",
        question: problem,
        text: &project.text,
        choices: &[('y', "trust it")],
    };
    Ok(tui::ask(app, &inquiry)?.is_some())
}
