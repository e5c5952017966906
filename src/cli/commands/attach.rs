//! `attach` and `cancel`: reach a run that another process drives.

use crate::app::{App, Feed, stored};
use crate::cli::exit::Exit;
use crate::cli::output::{has_terminal, print};
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{farewell, launch};
use crate::domain::{Error, Result, text};
use crate::headless;
use crate::store::Summary;
use crate::tui::{self, Inquiry, Opening};

/// The keys that pick a run. Any further run has to be named.
const KEYS: &str = "123456789";
const GOAL_CHARS: usize = 50;

#[derive(clap::Args)]
pub struct AttachFlags {
    run: Option<String>,

    /// Print the steps instead of opening the screen
    #[arg(long)]
    headless: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl AttachFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let has_a_screen = !self.headless && has_terminal();
        let runs = stored::going(&app.dirs, self.run.as_deref(), &self.workdir.folder()?)?;
        let id = choose(app, &runs, "attach", has_a_screen)?;
        if has_a_screen {
            let feed = Feed::attach(&app.dirs, &id)?;
            return launch::show(app, Opening::Run(Box::new(feed)));
        }
        let state = stored::follow(&app.dirs, &id, headless::print_record)?;
        print(&farewell::with_commands(&state))?;
        Ok(Exit::of_run(&state))
    }
}

#[derive(clap::Args)]
pub struct CancelFlags {
    run: Option<String>,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl CancelFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let runs = stored::going(&app.dirs, self.run.as_deref(), &self.workdir.folder()?)?;
        let id = choose(app, &runs, "cancel", has_terminal())?;
        stored::cancel(&app.dirs, &id)?;
        print(&farewell::with_commands(&stored::state(&app.dirs, &id)?))?;
        Ok(Exit::Done)
    }
}

/// The id of the only run, or of the one that the person picks.
fn choose(app: &App, runs: &[Summary], command: &str, can_ask: bool) -> Result<String> {
    if let [only] = runs {
        return Ok(only.run.clone());
    }
    let describe = |run: &Summary| {
        let goal = text::headline(&run.goal, GOAL_CHARS);
        format!("{}  step {}  {}  {goal}", run.run, run.steps, run.model)
    };
    let question = format!("{} runs are live here", runs.len());
    if can_ask {
        let numbered = || KEYS.chars().zip(runs);
        let lines: Vec<_> = numbered()
            .map(|(key, run)| format!("{key}  {}", describe(run)))
            .collect();
        let inquiry = Inquiry {
            title: "Which run?",
            question: &format!("{question}. Press the number of the one to {command}."),
            text: &lines.join("\n"),
            choices: &Vec::from_iter(numbered().map(|(key, _)| (key, ""))),
        };
        let chosen = tui::ask(app, &inquiry)?;
        if let Some((_, run)) = numbered().find(|(key, _)| Some(*key) == chosen) {
            return Ok(run.run.clone());
        }
    }
    let lines: Vec<_> = runs.iter().map(describe).collect();
    Err(
        Error::input(format!("{question}:\n  {}", lines.join("\n  "))).help(format!(
            "say which, as in `spinloop-tui {command} {}`",
            runs[0].run
        )),
    )
}
