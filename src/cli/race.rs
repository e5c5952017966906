//! Follows a race from its start to its exit status.

use std::sync::{Arc, OnceLock};

use super::exit::Exit;
use super::output::{print, print_json};
use super::{detach, farewell};
use crate::app::App;
use crate::app::race::{Race, RaceCanceller, RaceObserver};
use crate::domain::{Context, Result};
use crate::headless::{self, eprint};
use crate::host;
use crate::options::OutputOptions;

/// `enter` admits the race, and is given whoever is to be shown its branches' records.
pub fn follow(
    app: &App,
    output: &OutputOptions,
    enter: impl FnOnce(RaceObserver) -> Result<Race>,
) -> Result<Exit> {
    if output.detach {
        return detach::start_again_detached(output.json);
    }
    let canceller = Arc::new(OnceLock::<RaceCanceller>::new());
    let on_signal = Arc::clone(&canceller);
    host::on_termination(move || match on_signal.get() {
        Some(canceller) => canceller.cancel(),
        None => std::process::exit(Exit::Cancelled as i32),
    })
    .or_failed("cannot listen for signals")?;

    let race = if output.detached {
        enter(Arc::new(|_, _, _| {}))?
    } else {
        enter(Arc::new(headless::print_branch_record))?
    };
    canceller.get_or_init(|| race.canceller());
    if output.detached {
        print(&race.id())?;
    } else {
        eprint(&format!("{}\n", race.id()));
    }
    let result = race.finish()?;

    let farewell = farewell::of_race(&result);
    if output.json {
        print_json(&result.outcome(app)?)?;
        eprint(&farewell);
    } else {
        print(&farewell)?;
    }
    Ok(match result.winner {
        Some(_) => Exit::Done,
        None if result.was_cancelled => Exit::Cancelled,
        None => Exit::NotDone,
    })
}
