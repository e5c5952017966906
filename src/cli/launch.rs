//! Follows a run from its launch to its exit status, on the screen or in lines.
//!
//! Every command that runs a loop ends here, so they all treat the output options alike.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::exit::Exit;
use super::output::{has_terminal, print, print_error, print_json};
use super::{detach, farewell};
use crate::app::{App, Canceller, Launch, stored};
use crate::domain::{Context, Error, Result};
use crate::headless::{self, eprint};
use crate::host;
use crate::options::OutputOptions;
use crate::state::RunState;
use crate::tui::{self, Driven, Opening};

/// Runs a launch to its end.
pub fn run_to_end(app: &App, launch: Launch, output: &OutputOptions) -> Result<Exit> {
    if let Some(file) = &output.trace {
        check_trace_can_be_written(file)?;
    }
    if output.detach && !output.attended && (output.paused || !output.breakpoints.is_empty()) {
        let cause = "with --detach, nobody is there to continue from --paused or --break";
        return Err(Error::input(cause).help("add --attended, and continue it from `attach`"));
    }
    app.fetch_image_for(&launch, &mut show_progress)?;
    if output.detach {
        return detach::start_again_detached(output.json);
    }
    let mut launch = launch.with_breakpoints(output.breakpoints.clone());
    if output.paused {
        launch = launch.paused();
    }
    if wants_screen(output) {
        let opening = if launch.lacks_model() {
            Opening::ChooseModel(Box::new(launch))
        } else {
            Opening::Run(Box::new(app.attend(launch)?))
        };
        return show_and_conclude(app, opening, output);
    }
    if launch.lacks_model() {
        return Err(Error::input("no model is named").help(
            "give --model SPEC, set SPINLOOP_MODEL, or put `model` in config.toml; \
             `spinloop-tui models` lists them",
        ));
    }
    let state = run_in_lines(app, launch, output)?;
    conclude(app, &state, output)
}

/// For what takes long before any screen opens.
pub fn show_progress(line: &str) {
    eprint(&format!("{line}\n"));
}

pub fn wants_screen(output: &OutputOptions) -> bool {
    !output.headless && !output.json && !output.detach && has_terminal()
}

/// Opens the screen. If the person runs a loop from there, its ending is the command's.
pub fn show(app: &App, opening: Opening) -> Result<Exit> {
    show_and_conclude(app, opening, &OutputOptions::default())
}

fn show_and_conclude(app: &App, opening: Opening, output: &OutputOptions) -> Result<Exit> {
    let departure = tui::show(app, opening, tui::SignalOwner::Screen)?;
    let (exit, mut printed) = match departure.driven {
        None => (Exit::Done, Ok(())),
        // It may have ended by itself while the person made up their mind.
        Some(Driven::Run(state))
            if departure.leaves_it_going && Exit::of_run(&state) == Exit::Cancelled =>
        {
            return detach::resume_detached(&state.id);
        }
        Some(Driven::Race(race))
            if departure.leaves_it_going && Exit::of_race(&race) == Exit::Cancelled =>
        {
            return detach::resume_detached(&race.id);
        }
        Some(Driven::Run(state)) => (
            Exit::of_run(&state),
            conclude(app, &state, output).map(drop),
        ),
        Some(Driven::Race(race)) => (Exit::of_race(&race), print(&farewell::of_race(&race))),
    };
    for applied in &departure.applied {
        printed = printed.and_then(|()| print(applied));
    }
    // The terminal may be gone by now, and the outcome matters more than that.
    if let Err(error) = printed {
        print_error(&error);
    }
    Ok(exit)
}

/// Runs without a screen. A signal cancels the run, so that its ending is recorded and printed.
fn run_in_lines(app: &App, mut launch: Launch, output: &OutputOptions) -> Result<RunState> {
    let canceller = Arc::new(OnceLock::<Canceller>::new());
    let on_signal = Arc::clone(&canceller);
    // The listening starts first, so that there is no moment at which a signal kills a live run.
    host::on_termination(move |_| match on_signal.get() {
        Some(canceller) => canceller.cancel(),
        None => Exit::Cancelled.now(),
    })
    .or_failed("cannot listen for signals")?;
    if !output.detached {
        launch = launch.observed_by(headless::print_record);
    }
    let run = app.start_without_a_screen(launch, output.attended)?;
    canceller.get_or_init(|| run.canceller());
    if output.detached {
        print(run.id())?;
    }
    run.wait()
}

/// Prints how a run ended, and writes its trace if one is wanted.
pub fn conclude(app: &App, state: &RunState, output: &OutputOptions) -> Result<Exit> {
    let exit = Exit::of_run(state);
    let farewell = farewell::with_commands(state);
    if output.json {
        print_json(&stored::outcome(&app.dirs, state)?)?;
        eprint(&farewell);
    } else if exit == Exit::Failed {
        eprint(&farewell);
    } else {
        print(&farewell)?;
    }
    if let Some(file) = &output.trace {
        stored::save_trace(&app.dirs, &state.id, file)?;
    }
    Ok(exit)
}

/// The trace is written last, which is too late to learn that its path was misspelt.
fn check_trace_can_be_written(file: &Path) -> Result<()> {
    let folder = match file.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    if folder.is_dir() && !file.is_dir() {
        return Ok(());
    }
    Err(
        Error::input(format!("--trace {} cannot be written", file.display()))
            .help("name a file in a folder that exists"),
    )
}
