//! Arming a loop in a folder, and finding the loop that is armed there.
//!
//! No process of ours runs while the agent works. A file in the folder's store names the run.

use std::path::{Path, PathBuf};

use crate::domain::{Error, LogFailure, ModelSpec, Result, Spec};
use crate::engine::{Driver, Setup};
use crate::host::{self, Dirs};
use crate::state::RunState;
use crate::store::Reader;

/// As the plugin's `hooks.json` sets it. An agent whose hook runs past it stops unchecked.
const HOOK_TIMEOUT_MS: u64 = 24 * 60 * 60 * 1000;
/// One stop can run the gate, confirm it on the original tests, and do both again before a revert.
const GATE_RUNS_PER_STOP: u64 = 4;

/// Takes the first checkpoint, runs the gate once, and leaves the loop waiting for the agent.
pub async fn start(mut spec: Spec, setup: Setup) -> Result<RunState> {
    let dirs = setup.dirs.clone();
    refuse_a_second_loop(&dirs, &spec.workdir)?;
    refuse_a_slow_gate(&spec)?;

    spec.model = ModelSpec::HOOKED.into();
    let mut driver = Driver::create(spec, None, setup).await?;
    driver.drive().await;
    let state = driver.into_state();
    host::fs::write_whole(&marker(&dirs, &state.spec.workdir), state.id.as_bytes())?;
    Ok(state)
}

/// The loop that is armed for exactly this folder, unless it has ended.
pub fn armed_in(dirs: &Dirs, workdir: &Path) -> Option<RunState> {
    // Most folders have no marker, and that is no failure.
    let id = std::fs::read_to_string(marker(dirs, workdir)).ok()?;
    let reader = Reader::load(&dirs.journal(&id)).or_log("read the armed run")?;
    Some(reader.into_state()).filter(|state| state.ending.is_none())
}

fn marker(dirs: &Dirs, workdir: &Path) -> PathBuf {
    dirs.workspace(workdir).join("hook")
}

fn refuse_a_second_loop(dirs: &Dirs, workdir: &Path) -> Result<()> {
    // A workdir that does not exist is refused when the run is created, in better words.
    if let Ok(workdir) = workdir.canonicalize()
        && let Some(RunState { id, .. }) = armed_in(dirs, &workdir)
    {
        let error = Error::input(format!("run {id} is already armed in this folder"));
        return Err(error.help(format!("end it with `spinloop-tui cancel {id}`")));
    }
    Ok(())
}

fn refuse_a_slow_gate(spec: &Spec) -> Result<()> {
    let most_commands = GATE_RUNS_PER_STOP * spec.gate.len() as u64;
    if spec.verify_timeout_ms.saturating_mul(most_commands) >= HOOK_TIMEOUT_MS {
        let error = Error::input("this gate could outlast the hook's timeout of 24 hours");
        return Err(error.help("lower --verify-timeout"));
    }
    Ok(())
}
