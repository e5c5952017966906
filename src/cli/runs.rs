//! The commands that look at, or act on, runs that already exist.

use std::path::Path;
use std::time::Duration;

use super::args::Format;
use super::start::on_screen;
use super::{exit_status, has_terminal, print, print_json, write_out};
use crate::app::{App, Feed, report, stored};
use crate::domain::{Error, Result, text, units};
use crate::headless::{describe, eprint};
use crate::store::{self, Reader};
use crate::tui::Opening;
use crate::{app, engine, trace};

pub fn replay(app: &App, source: &str, headless: bool, json: bool, workdir: &Path) -> Result<u8> {
    let mut feed = Feed::unread(&app.dirs, source, workdir)?;
    let on_terminal = !headless && !json && has_terminal();
    match on_terminal || json {
        true => feed.reader.advance()?,
        false => {
            feed.reader.start_over();
            feed.reader
                .advance_with(|record, state| eprint(&describe(record, state)))?
        }
    };
    report::flaws(&feed.reader)
        .into_iter()
        .for_each(|flaw| eprint(&format!("note: {flaw}\n")));
    match (on_terminal, json) {
        (true, _) => on_screen(app, Opening::Run(Box::new(feed)), None),
        (false, true) => print_json(&feed.reader.outcome()?),
        (false, false) => print(&report::farewell(feed.state(), feed.is_stored())),
    }
}

pub fn list(app: &App, json: bool, browse: bool, prune: Option<u64>) -> Result<u8> {
    if let Some(age) = prune {
        eprint(&format!(
            "deleted {}\n",
            units::plural(stored::prune(&app.dirs, age)?, "run")
        ));
    }
    match (json, browse) {
        (true, _) => print_json(&store::list(&app.dirs)),
        (_, true) if has_terminal() => on_screen(app, Opening::Runs, None),
        (_, true) => {
            Err(Error::input("--browse needs a terminal").help("drop it to print the list"))
        }
        _ if prune.is_some() => Ok(0),
        _ => {
            let lines: Vec<_> = stored::tree(&app.dirs)
                .iter()
                .map(|(depth, run)| report::run_line(*depth, run))
                .collect();
            let width = lines
                .iter()
                .map(|(name, _)| name.chars().count())
                .max()
                .unwrap_or(0);
            let table: String = lines
                .iter()
                .map(|(name, columns)| format!("{name:<width$}  {columns}\n"))
                .collect();
            print(if table.is_empty() {
                "no runs yet; `spinloop-tui demo` makes one"
            } else {
                &table
            })
        }
    }
}

pub fn export(app: &App, source: &str, format: Format, workdir: &Path) -> Result<u8> {
    let reader = Feed::replay(&app.dirs, source, workdir)?.reader;
    report::flaws(&reader)
        .into_iter()
        .for_each(|flaw| eprint(&format!("note: {flaw}\n")));
    match format {
        Format::Trace => write_out(|out| trace::export(&reader, out)).map(|()| 0),
        Format::Atif => write_out(|out| trace::export_atif(&reader, out)).map(|()| 0),
    }
}

pub fn restore(app: &App, run: &str, step: usize, unreverted: bool, workdir: &Path) -> Result<u8> {
    let state =
        Reader::load(&app.dirs.journal(&store::resolve(&app.dirs, run, workdir)?))?.into_state();
    let which = if unreverted {
        engine::restore::StepFiles::Unreverted
    } else {
        engine::restore::StepFiles::AsLeft
    };
    let restored = engine::restore::restore(&app.dirs, &state, step, which)?;
    let unseen: Vec<_> = state
        .hidden
        .iter()
        .filter(|path| !path.contains("cache"))
        .collect();
    if !unseen.is_empty() {
        eprint(&format!(
            "note: checkpoints do not cover what commands did to {}\n",
            text::some_of(unseen, 6)
        ));
    }
    let Some(undo) = restored.undo else {
        return print(&format!(
            "the files are already as they were after step {step}"
        ));
    };
    let lines: String = restored
        .changes
        .iter()
        .map(|change| format!("  {}\n", report::effect(change)))
        .collect();
    let place = state.spec.workdir.display();
    print(&format!(
        "{place} is as it was after step {step} of run {}\n{lines}undo this with: spinloop-tui restore {undo} --at 0",
        state.id
    ))
}

pub fn compare(app: &App, [left, right]: [&str; 2], headless: bool, workdir: &Path) -> Result<u8> {
    let comparison = app::compare::compare(
        &app.dirs,
        &Feed::replay(&app.dirs, left, workdir)?,
        &Feed::replay(&app.dirs, right, workdir)?,
    )?;
    if !headless && has_terminal() {
        return on_screen(app, Opening::Compare(Box::new(comparison)), None);
    }
    let row = |[label, left, right]: &[String; 3]| {
        format!(
            "{label:<11}{:<46}{}\n",
            text::headline(left, 43),
            text::headline(right, 43)
        )
    };
    let (totals, steps): (String, String) = (
        comparison.totals.iter().map(row).collect(),
        comparison.steps.iter().map(row).collect(),
    );
    let files: String = comparison
        .changes
        .iter()
        .map(crate::domain::Change::unified)
        .collect();
    let files = if files.is_empty() {
        "their final files are the same"
    } else {
        &files
    };
    print(&format!(
        "{totals}\n{}\n{steps}\n{files}",
        comparison.parting()
    ))
}

pub fn attach(app: &App, run: Option<&str>, headless: bool, workdir: &Path) -> Result<u8> {
    let run = stored::going(&app.dirs, run, workdir)?;
    if !headless && has_terminal() {
        return on_screen(
            app,
            Opening::Run(Box::new(Feed::attach(&app.dirs, &run.run)?)),
            None,
        );
    }
    let mut reader = Reader::open(&app.dirs.journal(&run.run))?;
    loop {
        let going = store::is_live(&app.dirs, &run.run)
            || run.model.kind() == crate::domain::ModelKind::Hooked;
        reader.advance_with(|record, state| eprint(&describe(record, state)))?;
        if !going || reader.state().ending.is_some() {
            print(&report::farewell(reader.state(), true))?;
            return Ok(exit_status(
                reader.into_state().ending.map(|ending| ending.reason),
            ));
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

pub fn cancel(app: &App, run: Option<&str>, workdir: &Path) -> Result<u8> {
    let id = stored::going(&app.dirs, run, workdir)?.run;
    stored::cancel(&app.dirs, &id)?;
    print(&report::farewell(
        Reader::load(&app.dirs.journal(&id))?.state(),
        true,
    ))
}
