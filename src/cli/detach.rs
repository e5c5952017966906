//! `--detach`: has a second process of ours drive the run, and returns once that has admitted it.

use std::ffi::OsString;

use serde_json::json;

use super::exit::Exit;
use super::output::{print, print_json};
use crate::app::race::RACE_PREFIX;
use crate::domain::{Context, Result};
use crate::headless::eprint;
use crate::host::{self, Detached};

/// Tells the second process to print its run's id, and nothing else.
const DETACHED: &str = "--detached";

pub fn start_again_detached(wants_json: bool) -> Result<Exit> {
    let swap = |word: OsString| {
        if word == "--detach" {
            DETACHED.into()
        } else {
            word
        }
    };
    let arguments: Vec<_> = std::env::args_os().skip(1).map(swap).collect();
    match host::start_ourselves_detached(&arguments).or_failed("cannot start a second process")? {
        Detached::Going(id) if wants_json && id.starts_with(RACE_PREFIX) => {
            print_json(&json!({"race": id}))?
        }
        Detached::Going(id) if id.starts_with(RACE_PREFIX) => {
            print(&format!(
                "{id} is going; `spinloop-tui runs` lists its branches"
            ))?;
        }
        Detached::Going(id) if wants_json => print_json(&json!({"run": id}))?,
        Detached::Going(id) => print(&format!(
            "run {id} is going\n  watch  spinloop-tui attach {id}\n  end    spinloop-tui cancel {id}"
        ))?,
        Detached::Refused { status, stderr } => {
            eprint(&stderr);
            let is_bad_input = status == Some(Exit::BadInput as i32);
            return Ok(if is_bad_input {
                Exit::BadInput
            } else {
                Exit::Failed
            });
        }
    }
    Ok(Exit::Done)
}
