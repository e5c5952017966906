//! The `cycles` folder: every version of the prompt with its measure, and where the cycle stands.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Assignment, PROMPT, Role, read};
use crate::domain::{Context, Cycles, Error, Result};
use crate::engine::Driver;
use crate::host;
use crate::state::RunState;

pub const STATE: &str = "cycles/state.json";

pub fn file(cycle: u32, kind: &str) -> String {
    format!("cycles/cycle-{cycle:02}-{kind}.md")
}

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    status: String,
    cycles_run: u32,
    pub last_progress_cycle: u32,
    runner_model: String,
    watcher_model: String,
    rewriter_model: String,
    run: String,
    /// The first cycle that ended with the fewest failures.
    best_cycle: Option<u32>,
    versions: Vec<Version>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    cycle: u32,
    passed: Option<bool>,
    failures: Option<u32>,
}

impl Ledger {
    pub fn of(state: &RunState, settings: &Cycles, status: &str) -> Self {
        let cycles_run = state
            .task
            .as_ref()
            .and_then(|task| Assignment::of(&task.task))
            .map_or(0, |it| it.cycle);
        let version = |cycle: u32| {
            let last = state.timeline.iter().rfind(|row| {
                row.task
                    .as_deref()
                    .and_then(Assignment::of)
                    .is_some_and(|it| it.cycle == cycle && it.role == Role::Runner)
            });
            let step = last.and_then(|row| {
                if row.reverted {
                    row.best_step
                } else {
                    row.verdict_step
                }
            });
            let mark = step.and_then(|step| state.timeline[step].mark);
            Version {
                cycle,
                passed: mark.map(|mark| mark.passed),
                failures: mark.and_then(|mark| mark.failures),
            }
        };
        let versions: Vec<_> = (1..=cycles_run).map(version).collect();
        let measured = versions.iter().filter(|version| version.passed.is_some());
        let best = measured.min_by_key(|version| {
            (
                version.passed != Some(true),
                version.failures.unwrap_or(u32::MAX),
            )
        });
        let prompt = |cycle| {
            read(
                &state.spec.workdir,
                &if cycle > cycles_run {
                    PROMPT.into()
                } else {
                    file(cycle, "prompt")
                },
            )
            .ok()
        };
        let [runner_model, watcher_model, rewriter_model] = settings.models.clone();
        Self {
            status: status.to_owned(),
            cycles_run,
            last_progress_cycle: (1..=cycles_run)
                .rfind(|cycle| prompt(*cycle) != prompt(cycle + 1))
                .unwrap_or(0),
            runner_model,
            watcher_model,
            rewriter_model,
            run: state.id.clone(),
            best_cycle: best.map(|version| version.cycle),
            versions,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }

    fn load(workdir: &Path) -> Result<Self> {
        serde_json::from_str(&read(workdir, STATE)?)
            .or_input(format_args!("{STATE} cannot be read"))
    }
}

/// Moves an earlier run's files aside, so that no version of the prompt is overwritten.
pub fn shelve_earlier(driver: &mut Driver, workdir: &Path) -> Result<()> {
    let names = std::fs::read_dir(workdir.join("cycles"))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|file| file.file_name().into_string().ok());
    let earlier: Vec<_> = names
        .filter(|name| name.starts_with("cycle-") || name == "state.json")
        .collect();
    let shelf = format!("cycles/before-{}", driver.state().id);
    earlier
        .iter()
        .try_for_each(|name| driver.move_own(&format!("cycles/{name}"), &format!("{shelf}/{name}")))
}

/// Makes the best version the prompt again, and returns its cycle.
pub fn restore_best(workdir: &Path) -> Result<u32> {
    let none = || {
        Error::input("no version of the prompt has a measure")
            .help("run `improve` with --verify CMD")
    };
    let best = Ledger::load(workdir)?.best_cycle.ok_or_else(none)?;
    replace_prompt(workdir, &read(workdir, &file(best, "prompt"))?).map(|()| best)
}

/// Writes the prompt, and keeps the one that was there.
pub fn replace_prompt(workdir: &Path, prompt: &str) -> Result<()> {
    if let Some(current) = std::fs::read(workdir.join(PROMPT))
        .ok()
        .filter(|current| current != prompt.as_bytes())
    {
        host::fs::write_whole(
            &workdir.join(format!("cycles/replaced-{}.md", host::now_ms())),
            &current,
        )?;
    }
    host::fs::write_whole(&workdir.join(PROMPT), prompt.as_bytes())
}
