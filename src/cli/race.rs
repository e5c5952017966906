//! Follows a race to its exit status, on the screen or in lines.

use std::sync::{Arc, OnceLock};

use super::exit::Exit;
use super::output::{has_terminal, print, print_json};
use super::{detach, farewell, launch};
use crate::app::App;
use crate::app::race::{self, Race, RaceCanceller, RaceFeed, RaceResult};
use crate::domain::{Context, Error, Result};
use crate::headless::{self, eprint};
use crate::host;
use crate::options::OutputOptions;
use crate::tui::Opening;

/// Conducts a race. `enter` admits it, in whichever process is to do that.
pub fn follow(
    app: &App,
    output: &OutputOptions,
    enter: impl FnOnce() -> Result<Race>,
) -> Result<Exit> {
    if output.paused || !output.breakpoints.is_empty() || output.trace.is_some() {
        let cause = "--paused, --break and --trace are about one run, and a race has several";
        let fix = "`attach` steers a branch, and `export` gives its trace";
        return Err(Error::input(cause).help(fix));
    }
    if output.attended {
        let cause = "--attended is for one run, since a race waits for nobody";
        return Err(Error::input(cause).help("drop it"));
    }
    if output.detach {
        return detach::start_again_detached(output.json);
    }
    if launch::wants_screen(output) {
        return launch::show(app, Opening::race(app, enter()?)?);
    }
    let result = conduct_in_lines(output, enter)?;
    if output.json {
        print_json(&result.outcome(&app.dirs)?)?;
        eprint(&farewell::of_race(&result));
    } else {
        print(&farewell::of_race(&result))?;
    }
    Ok(Exit::of_race(&result))
}

/// A signal cancels the race, so that its ending is recorded and printed.
fn conduct_in_lines(
    output: &OutputOptions,
    enter: impl FnOnce() -> Result<Race>,
) -> Result<RaceResult> {
    let canceller = Arc::new(OnceLock::<RaceCanceller>::new());
    let on_signal = Arc::clone(&canceller);
    host::on_termination(move |_| match on_signal.get() {
        Some(canceller) => canceller.cancel(),
        None => Exit::Cancelled.now(),
    })
    .or_failed("cannot listen for signals")?;

    let race = enter()?;
    canceller.get_or_init(|| race.canceller());
    if output.detached {
        print(&race.id())?;
        return race.finish();
    }
    eprint(&format!("{}\n", race.id()));
    let printer = Arc::new(headless::print_branch_record);
    race.observed_by(printer).finish()
}

/// Watches a race that another process conducts.
pub fn attach(app: &App, id: &str, has_a_screen: bool) -> Result<Exit> {
    if has_a_screen {
        return show(app, id);
    }
    let result = race::wait_for(&app.dirs, id)?;
    print(&farewell::of_race(&result))?;
    Ok(Exit::of_race(&result))
}

pub fn replay(app: &App, id: &str, wants_lines: bool, wants_json: bool) -> Result<Exit> {
    if wants_json {
        print_json(&RaceResult::load(&app.dirs, id)?.outcome(&app.dirs)?)?;
    } else if wants_lines || !has_terminal() {
        print(&farewell::of_race(&RaceResult::load(&app.dirs, id)?))?;
    } else {
        return show(app, id);
    }
    Ok(Exit::Done)
}

fn show(app: &App, id: &str) -> Result<Exit> {
    let feed = RaceFeed::attach(&app.dirs, id)?;
    launch::show(app, Opening::Race(Box::new(feed)))
}
