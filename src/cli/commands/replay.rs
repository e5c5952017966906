//! `replay` and `export`: read a stored run or a trace file, and execute nothing.

use std::io::{IsTerminal, Write};

use crate::app::race::{is_a_race, winner_or_same};
use crate::app::{App, Feed, recorded_changes, report, stored};
use crate::cli::exit::Exit;
use crate::cli::output::{has_terminal, print, print_json, print_note, write_out};
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{farewell, launch, race};
use crate::domain::{Error, Result};
use crate::tui::Opening;
use crate::{headless, trace};

#[derive(clap::Args)]
pub struct ReplayFlags {
    /// A run, a race, or a trace file of ours or of another agent
    #[arg(value_name = "FILE|RUN")]
    source: String,

    /// Print the steps instead of opening the screen
    #[arg(long)]
    headless: bool,

    /// Print only the result, as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

impl ReplayFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        if is_a_race(&self.source) {
            return race::replay(app, &self.source, self.headless, self.json);
        }
        if self.json {
            let feed = open(app, &self.source, &self.workdir)?;
            print_json(&feed.reader().outcome()?)?;
        } else if self.headless || !has_terminal() {
            self.print_steps(app)?;
        } else {
            let feed = open(app, &self.source, &self.workdir)?;
            return launch::show(app, Opening::Run(Box::new(feed)));
        }
        Ok(Exit::Done)
    }

    fn print_steps(&self, app: &App) -> Result<()> {
        let workdir = self.workdir.folder()?;
        let feed = Feed::replay_to(&app.dirs, &self.source, &workdir, headless::print_record)?;
        print_flaws(&feed);
        if feed.is_stored() {
            print(&farewell::with_commands(feed.state()))
        } else {
            print(&farewell::without_commands(feed.state()))
        }
    }
}

#[derive(clap::Args)]
pub struct ExportFlags {
    /// A run, or a trace file of ours or of another agent
    #[arg(value_name = "RUN|FILE")]
    source: String,

    #[arg(long, value_enum, default_value = "trace")]
    format: ExportFormat,

    #[command(flatten)]
    workdir: WorkdirFlag,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportFormat {
    Trace,
    Atif,
    Patch,
    Markdown,
    Html,
}

impl ExportFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let feed = open(
            app,
            &winner_or_same(&app.dirs, &self.source, &self.workdir.folder()?)?,
            &self.workdir,
        )?;
        match self.format {
            ExportFormat::Trace => write_out(|out| trace::export(feed.reader(), out))?,
            ExportFormat::Atif => write_out(|out| trace::export_atif(feed.reader(), out))?,
            ExportFormat::Patch => export_patch(app, &feed)?,
            ExportFormat::Html => {
                let report = crate::web::report(&feed)?;
                write_out(|out| writeln!(out, "{report}").map_err(Error::failed))?;
            }
            ExportFormat::Markdown => {
                let changes = recorded_changes(feed.reader(), feed.state().step())?;
                print(&report::markdown(feed.state(), &changes))?;
            }
        }
        Ok(Exit::Done)
    }
}

fn export_patch(app: &App, feed: &Feed) -> Result<()> {
    if !feed.is_stored() {
        let cause = "a patch needs the run's checkpoints, which a trace file does not hold";
        return Err(Error::input(cause).help("export it by its id, where it was run"));
    }
    let patch = stored::patch(&app.dirs, feed.state())?;
    if patch.is_empty() {
        print_note("the run changed no file");
    }
    // A patch has to reach git byte for byte, and a terminal must not be sent a file's bytes.
    if std::io::stdout().is_terminal() {
        return print(&String::from_utf8_lossy(&patch));
    }
    write_out(|out| out.write_all(&patch).map_err(Error::failed))
}

fn open(app: &App, source: &str, workdir: &WorkdirFlag) -> Result<Feed> {
    let feed = Feed::replay(&app.dirs, source, &workdir.folder()?)?;
    print_flaws(&feed);
    Ok(feed)
}

fn print_flaws(feed: &Feed) {
    for flaw in feed.flaws() {
        print_note(&flaw);
    }
}
