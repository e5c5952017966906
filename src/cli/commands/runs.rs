//! `runs`: lists, browses and prunes the stored runs.

use std::path::PathBuf;

use crate::app::App;
use crate::app::stored::{self, ListedRun, ModelTotals, RunOutcome, Selection, Tally};
use crate::cli::exit::Exit;
use crate::cli::launch;
use crate::cli::output::{has_terminal, print, print_json};
use crate::domain::{Context, Error, Result, units};
use crate::headless::eprint;
use crate::host;
use crate::options::Millis;
use crate::tui::Opening;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("choice").multiple(true))]
pub struct RunsFlags {
    /// Print them as JSON
    #[arg(long)]
    json: bool,

    /// Only the runs in this folder, below it, or in copies of it [default without DIR: .]
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    #[arg(group = "choice")]
    project: Option<PathBuf>,

    /// Only the runs with this outcome
    #[arg(long, group = "choice")]
    outcome: Option<RunOutcome>,

    /// Only the runs that were at work within this time, such as 7d
    #[arg(long, value_name = "AGE", group = "choice")]
    since: Option<Millis>,

    /// Add up the spend and the solved runs of each model
    #[arg(long, group = "choice")]
    totals: bool,

    /// Open the run browser, to replay, resume and compare them
    #[arg(long, conflicts_with_all = ["json", "prune", "choice"])]
    browse: bool,

    /// Delete runs older than this, and a workdir's checkpoints with its last run
    #[arg(long, value_name = "AGE", conflicts_with = "choice")]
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
            let kept = stored::kept_for_their_copies(&app.dirs, age_ms);
            if kept > 0 {
                let runs = units::plural(kept, "run");
                eprint(&format!(
                    "kept {runs} of races; `spinloop-tui copies --prune` comes first\n"
                ));
            }
        }
        let runs = self.selection()?.runs(&app.dirs);
        let is_filtered = self.project.is_some() || self.outcome.is_some() || self.since.is_some();
        match (self.totals, self.json) {
            (true, true) => print_json(&stored::totals_by_model(&runs))?,
            (false, true) => print_json(&runs)?,
            _ if runs.is_empty() && is_filtered => print("no run fits that")?,
            (true, false) => print(&totals_table(&stored::totals_by_model(&runs)))?,
            (false, false) if self.prune.is_none() => print(&table(&stored::tree_of(runs)))?,
            (false, false) => {}
        }
        Ok(Exit::Done)
    }

    fn selection(&self) -> Result<Selection> {
        let real = |folder: &PathBuf| {
            let refusal = format!("--project {} cannot be used", folder.display());
            let folder = folder.canonicalize().or_input(refusal)?;
            Ok(host::project_root(&folder).unwrap_or(&folder).to_owned())
        };
        Ok(Selection {
            project: self.project.as_ref().map(real).transpose()?,
            outcome: self.outcome,
            max_age_ms: self.since.map(u64::from),
        })
    }
}

fn totals_table(models: &[ModelTotals]) -> String {
    let widths = models.iter().map(|totals| totals.model.chars().count());
    let width = widths.fold("model".len(), usize::max);
    let mut table = format!(
        "{:<width$}  {:>5}  {:>5}  {:>9}",
        "model", "runs", "done", "spent"
    );
    for ModelTotals { model, tally } in models {
        let Tally { runs, done, .. } = tally;
        let cost = tally.cost.to_string();
        table += &format!("\n{model:<width$}  {runs:>5}  {done:>5}  {cost:>9}");
        if tally.unpriced_runs > 0 {
            let unpriced = units::plural(tally.unpriced_runs, "run");
            table += &format!(", and {unpriced} of unknown cost");
        }
    }
    table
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
