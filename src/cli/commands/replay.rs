//! `replay` and `export`: read a stored run or a trace file, and execute nothing.

use crate::app::{App, Feed};
use crate::cli::exit::Exit;
use crate::cli::output::{has_terminal, print, print_json, print_note, write_out};
use crate::cli::workdir::WorkdirFlag;
use crate::cli::{farewell, launch};
use crate::domain::Result;
use crate::tui::Opening;
use crate::{headless, trace};

#[derive(clap::Args)]
pub struct ReplayFlags {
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
}

impl ExportFlags {
    pub fn execute(&self, app: &App) -> Result<Exit> {
        let feed = open(app, &self.source, &self.workdir)?;
        write_out(|out| match self.format {
            ExportFormat::Trace => trace::export(feed.reader(), out),
            ExportFormat::Atif => trace::export_atif(feed.reader(), out),
        })?;
        Ok(Exit::Done)
    }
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
