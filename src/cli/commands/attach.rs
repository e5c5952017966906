//! `attach` and `cancel`: reach a run that another process drives.

use crate::app::{self, race::is_a_race};
use crate::app::{App, Feed, stored};
use crate::cli::exit::Exit;
use crate::cli::output::{has_terminal, print};
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{farewell, launch, race};
use crate::domain::{Error, Result, text};
use crate::headless;
use crate::store::{RaceLock, Summary};
use crate::tui::{self, Inquiry, Opening};

/// The keys that pick a run. Any further run has to be named.
const KEYS: &str = "123456789";
const GOAL_CHARS: usize = 50;

#[derive(clap::Args)]
pub struct AttachFlags {
    /// A run or a race [default: the one that is going]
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
        let id = choose(
            app,
            self.run.as_deref(),
            &self.workdir,
            "attach",
            has_a_screen,
        )?;
        if is_a_race(&id) {
            return race::attach(app, &id, has_a_screen);
        }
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
    /// A run or a race [default: the one that is going]
    run: Option<String>,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl CancelFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let id = choose(
            app,
            self.run.as_deref(),
            &self.workdir,
            "cancel",
            has_terminal(),
        )?;
        if is_a_race(&id) {
            print(&farewell::of_race(&app::race::cancel(&app.dirs, &id)?))?;
            return Ok(Exit::Done);
        }
        stored::cancel(&app.dirs, &id)?;
        print(&farewell::with_commands(&stored::state(&app.dirs, &id)?))?;
        Ok(Exit::Done)
    }
}

/// A run or a race that a bare command may mean.
struct Candidate {
    id: String,
    description: String,
}

/// The id of what is named, of the only thing that is going here, or of the one that is picked.
fn choose(
    app: &App,
    name: Option<&str>,
    workdir: &WorkdirFlag,
    command: &str,
    can_ask: bool,
) -> Result<String> {
    if let Some(race) = name.filter(|name| is_a_race(name)) {
        return Ok(race.to_owned());
    }
    let folder = workdir.folder()?;
    let runs = stored::going(&app.dirs, name, &folder)?;
    if name.is_some() {
        return Ok(runs[0].run.clone());
    }
    let candidates = candidates(app, &runs);
    // From a home folder, the only run below may be of another project altogether.
    let is_all_below = runs.iter().all(|run| stored::is_below(run, &folder));
    let problem = match &candidates[..] {
        [only] if !is_all_below => return Ok(only.id.clone()),
        [_] => "a run is live below this folder".to_owned(),
        several => format!("{} runs are live here", several.len()),
    };
    if can_ask && let Some(picked) = ask(app, &candidates, &problem, command)? {
        return Ok(picked);
    }
    let lines: Vec<_> = candidates.iter().map(|it| &*it.description).collect();
    let fix = format!(
        "say which, as in `spinloop-tui {command} {}`",
        candidates[0].id
    );
    Err(Error::input(format!("{problem}:\n  {}", lines.join("\n  "))).help(fix))
}

/// The branches of a race that is going count as one.
fn candidates(app: &App, runs: &[Summary]) -> Vec<Candidate> {
    let mut candidates = Vec::<Candidate>::new();
    for run in runs {
        let goal = text::headline(&run.goal, GOAL_CHARS);
        let race = run
            .race
            .as_ref()
            .filter(|id| RaceLock::is_held(&app.dirs, id));
        let (id, about) = match race {
            Some(race) => (race, goal),
            None => (
                &run.run,
                format!("step {}  {}  {goal}", run.steps, run.model),
            ),
        };
        if candidates.iter().all(|known| known.id != *id) {
            candidates.push(Candidate {
                id: id.clone(),
                description: format!("{id}  {about}"),
            });
        }
    }
    candidates
}

fn ask(
    app: &App,
    candidates: &[Candidate],
    problem: &str,
    command: &str,
) -> Result<Option<String>> {
    let numbered = || KEYS.chars().zip(candidates);
    let lines = numbered().map(|(key, candidate)| format!("{key}  {}\n", candidate.description));
    let inquiry = Inquiry {
        title: "Which run?",
        question: &format!("{problem}. Press the number of the one to {command}."),
        text: &lines.collect::<String>(),
        choices: &Vec::from_iter(numbered().map(|(key, _)| (key, ""))),
    };
    let pressed = tui::ask(app, &inquiry)?;
    let picked = numbered().find(|(key, _)| Some(*key) == pressed);
    Ok(picked.map(|(_, candidate)| candidate.id.clone()))
}
