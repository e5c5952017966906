//! `runs`: lists, browses and prunes the stored runs.

use crate::app::App;
use crate::app::stored::{self, ListedRun};
use crate::cli::exit::Exit;
use crate::cli::launch;
use crate::cli::output::{has_terminal, print, print_json};
use crate::domain::{Error, Result, units};
use crate::headless::eprint;
use crate::options::Millis;
use crate::store;
use crate::tui::Opening;

#[derive(clap::Args)]
pub struct RunsFlags {
    /// Print them as JSON
    #[arg(long)]
    json: bool,

    /// Open the run browser, to replay, resume and compare them
    #[arg(long, conflicts_with_all = ["json", "prune"])]
    browse: bool,

    /// Delete runs older than this, and a workdir's checkpoints with its last run
    #[arg(long, value_name = "AGE")]
    prune: Option<Millis>,
}

impl RunsFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        if self.browse {
            return browse(app);
        }
        if let Some(Millis(age_ms)) = self.prune {
            let deleted = stored::prune(&app.dirs, age_ms)?;
            eprint(&format!("deleted {}\n", units::plural(deleted, "run")));
        }
        if self.json {
            print_json(&store::list(&app.dirs))?;
        } else if self.prune.is_none() {
            print(&table(&stored::tree(&app.dirs)))?;
        }
        Ok(Exit::Done)
    }
}

fn browse(app: &App) -> Result<Exit> {
    if !has_terminal() {
        return Err(Error::input("--browse needs a terminal").help("drop it to print the list"));
    }
    launch::show(app, Opening::Runs)
}

fn table(runs: &[ListedRun]) -> String {
    let Some(width) = runs.iter().map(|run| run.label().chars().count()).max() else {
        return "no runs yet; `spinloop-tui demo` makes one".to_owned();
    };
    let line_of = |run: &ListedRun| format!("{:<width$}  {}\n", run.label(), run.columns());
    let total = stored::spent_in_all(runs).filter(|_| runs.len() > 1);
    let total = total.map(|spent| format!("{spent} in all\n"));
    runs.iter().map(line_of).chain(total).collect()
}
