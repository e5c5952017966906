//! `cycles/state.json`: where the cycle stands, and how each version of the prompt did.
//!
//! It is worked out afresh from the run each time, and is there for people and their scripts. We
//! read it back only to find the best version.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files::{self, CycleRecord, PROMPT, RECORDS};
use super::{Assignment, Role};
use crate::domain::{Context, Cycles, Error, Reason, Result};
use crate::engine::Driver;
use crate::state::{Mark, RunState, StepSummary};

pub const PATH: &str = "cycles/state.json";

#[derive(Serialize, Deserialize)]
pub struct Ledger {
    status: String,
    cycles_run: u32,
    last_progress_cycle: u32,
    runner_model: String,
    watcher_model: String,
    rewriter_model: String,
    run: String,
    /// The first cycle that ended with the fewest failures.
    best_cycle: Option<u32>,
    versions: Vec<PromptVersion>,
}

/// The gate's verdict on one cycle's attempt. Both are `None` where there is no gate.
#[derive(Serialize, Deserialize)]
struct PromptVersion {
    cycle: u32,
    passed: Option<bool>,
    failures: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Status {
    Running,
    Done,
    NoProgress,
    MaxCycles,
    /// The run ended for a reason of its own, such as its budget.
    Ended(Reason),
}

impl Status {
    fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Done => "done",
            Self::NoProgress => "no-progress",
            Self::MaxCycles => "max-cycles",
            Self::Ended(reason) => reason.name(),
        }
    }
}

impl Ledger {
    pub fn of(state: &RunState, settings: &Cycles, status: Status) -> Self {
        let latest = state.task.as_ref();
        let latest = latest.and_then(|latest| Assignment::of(&latest.task));
        let cycles_run = latest.map_or(0, |assignment| assignment.cycle);
        let versions: Vec<PromptVersion> = (1..=cycles_run)
            .map(|cycle| PromptVersion::of(state, cycle))
            .collect();
        Self {
            status: status.name().to_owned(),
            cycles_run,
            last_progress_cycle: last_progress_cycle(&state.spec.workdir, cycles_run),
            runner_model: Role::Runner.model(settings).to_owned(),
            watcher_model: Role::Watcher.model(settings).to_owned(),
            rewriter_model: Role::Rewriter.model(settings).to_owned(),
            run: state.id.clone(),
            best_cycle: best_cycle(&versions),
            versions,
        }
    }

    pub fn to_json(&self) -> Result<String> {
        let json = serde_json::to_string_pretty(self).or_failed("cannot encode the ledger")?;
        Ok(json + "\n")
    }
}

impl PromptVersion {
    fn of(state: &RunState, cycle: u32) -> Self {
        let mark = final_mark(state, cycle);
        Self {
            cycle,
            passed: mark.map(|mark| mark.passed),
            failures: mark.and_then(|mark| mark.failures),
        }
    }
}

/// The verdict on the files as that cycle's runner left them.
fn final_mark(state: &RunState, cycle: u32) -> Option<Mark> {
    let is_runners = |step: &&StepSummary| {
        let assignment = step.task.as_deref().and_then(Assignment::of);
        assignment == Some(Assignment::first(cycle, Role::Runner))
    };
    let last = state.timeline.iter().rfind(is_runners)?;
    let measured_at = if last.reverted {
        last.best_step?
    } else {
        last.verdict_step?
    };
    state.timeline.get(measured_at)?.mark
}

fn best_cycle(versions: &[PromptVersion]) -> Option<u32> {
    let measured = versions.iter().filter(|version| version.passed.is_some());
    // Green comes before red, and a red without a count comes last.
    let best = measured.min_by_key(|version| {
        let is_red = version.passed != Some(true);
        (is_red, version.failures.unwrap_or(u32::MAX))
    });
    best.map(|version| version.cycle)
}

/// The latest cycle after which the prompt changed, or 0.
pub fn last_progress_cycle(workdir: &Path, cycles_run: u32) -> u32 {
    // A record that has gone missing differs from any other, which errs towards going on.
    let mut later = files::read(workdir, PROMPT).ok();
    for cycle in (1..=cycles_run).rev() {
        let prompt = files::read(workdir, &CycleRecord::Prompt.path(cycle)).ok();
        if prompt != later {
            return cycle;
        }
        later = prompt;
    }
    0
}

/// Moves an earlier run's records aside, so that no version of the prompt is overwritten.
pub fn shelve_earlier(driver: &mut Driver, workdir: &Path) -> Result<()> {
    let Ok(entries) = std::fs::read_dir(workdir.join(RECORDS)) else {
        return Ok(());
    };
    // The names are gathered first, because moving the files changes the folder.
    let names: Vec<String> = entries
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    let shelf = format!("{RECORDS}/before-{}", driver.state().id);
    for name in names {
        let path = format!("{RECORDS}/{name}");
        if name.starts_with("cycle-") || path == PATH {
            driver.move_file(&path, &format!("{shelf}/{name}"))?;
        }
    }
    Ok(())
}

/// Makes the best version the prompt again, and returns its cycle.
pub fn restore_best(workdir: &Path) -> Result<u32> {
    let ledger: Ledger = serde_json::from_str(&files::read(workdir, PATH)?)
        .or_input(format_args!("{PATH} cannot be read"))?;
    let Some(best) = ledger.best_cycle else {
        return Err(Error::input("no version of the prompt has a measure")
            .help("run `improve` with --verify CMD"));
    };
    let prompt = files::read(workdir, &CycleRecord::Prompt.path(best))?;
    files::replace_prompt(workdir, &prompt)?;
    Ok(best)
}
