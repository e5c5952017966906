//! Has a second process of ours drive a run or a race, and returns once that has admitted it.

use std::ffi::OsString;

use serde_json::json;

use super::exit::Exit;
use super::output::{print, print_json};
use crate::app::race::is_a_race;
use crate::domain::{Context, Result};
use crate::headless::eprint;
use crate::host::{self, Detached};

/// Tells the second process to print the id of what it drives, and nothing before that.
const DETACHED: &str = "--detached";

/// For `--detach`: the second process gets this one's command line.
pub fn start_again_detached(wants_json: bool) -> Result<Exit> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if let Some(flag) = arguments.iter_mut().find(|word| *word == "--detach") {
        *flag = DETACHED.into();
    }
    start(&arguments, wants_json)
}

/// For a person who quits the screen, and leaves their run or race going.
pub fn resume_detached(id: &str) -> Result<Exit> {
    let wants_json = false;
    start(&["resume", id, DETACHED].map(OsString::from), wants_json)
}

fn start(arguments: &[OsString], wants_json: bool) -> Result<Exit> {
    let started = host::start_ourselves_detached(arguments);
    let id = match started.or_failed("cannot start a second process")? {
        Detached::Going(id) => id,
        Detached::Refused { status, stderr } => {
            eprint(&stderr);
            let is_bad_input = status == Some(Exit::BadInput.number().into());
            return Ok(if is_bad_input {
                Exit::BadInput
            } else {
                Exit::Failed
            });
        }
    };
    let kind = if is_a_race(&id) { "race" } else { "run" };
    if wants_json {
        print_json(&json!({kind: id}))?;
    } else {
        print(&format!(
            "{id} is going\n  follow spinloop-tui attach {id}\n  end    spinloop-tui cancel {id}"
        ))?;
    }
    Ok(Exit::Done)
}
