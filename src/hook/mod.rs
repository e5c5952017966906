//! Loops inside another agent. Each time it tries to stop, its turn becomes one step of an ordinary run.

mod install;

use std::path::{Path, PathBuf};

pub use install::{install, uninstall};
use serde_json::{Value, json};

use crate::agent_cli::INSIDE;
use crate::domain::json::text;
use crate::domain::{Context, Error, Event, ModelSpec, Reason, Result, Spec};
use crate::engine::{Amendments, Driver, Setup};
use crate::host::{self, Dirs};
use crate::state::RunState;
use crate::store::Reader;

/// As the plugin's `hooks.json` sets it.
const HOOK_TIMEOUT_MS: u64 = 86_400_000;

fn marker(dirs: &Dirs, workdir: &Path) -> PathBuf {
    dirs.workspace(workdir).join("hook")
}

/// The loop that is armed for a workdir and has not ended.
fn armed(dirs: &Dirs, workdir: &Path) -> Option<RunState> {
    let id = std::fs::read_to_string(marker(dirs, workdir)).ok()?;
    Some(Reader::load(&dirs.journal(&id)).ok()?.into_state()).filter(|state| state.ending.is_none())
}

/// Takes the first checkpoint, runs the gate once, and leaves the loop waiting for the agent to stop.
pub async fn start(spec: Spec, setup: Setup) -> Result<RunState> {
    let dirs = setup.dirs.clone();
    if let Some(RunState { id, .. }) = spec
        .workdir
        .canonicalize()
        .ok()
        .and_then(|workdir| armed(&dirs, &workdir))
    {
        return Err(
            Error::input(format!("run {id} is already armed in this folder"))
                .help(format!("end it with `spinloop-tui cancel {id}`")),
        );
    }
    // One stop can run each stage four times: confirming a green result, and again before a revert.
    if spec
        .verify_timeout_ms
        .saturating_mul(4 * spec.gate.len() as u64)
        >= HOOK_TIMEOUT_MS
    {
        return Err(
            Error::input("this gate could outlast the hook's timeout of 24 hours")
                .help("lower --verify-timeout"),
        );
    }
    let mut driver = Driver::create(
        Spec {
            model: ModelSpec::HOOKED.into(),
            ..spec
        },
        None,
        setup,
    )
    .await?;
    driver.drive().await;
    host::fs::write_whole(
        &marker(&dirs, &driver.state().spec.workdir),
        driver.state().id.as_bytes(),
    )?;
    Ok(driver.state().clone())
}

/// Answers one call of the Stop hook. `None` lets the agent stop, untouched.
pub async fn stop(input: &str, setup: Setup) -> Result<Option<Value>> {
    let input: Value =
        serde_json::from_str(input).or_failed("the Stop hook's input is not JSON")?;
    let places = [
        input["cwd"].as_str().map(String::from),
        host::var("CLAUDE_PROJECT_DIR"),
    ];
    let mut places = places
        .into_iter()
        .flatten()
        .filter_map(|place| Path::new(&place).canonicalize().ok());
    let found = places.find_map(|place| {
        place
            .ancestors()
            .find_map(|folder| armed(&setup.dirs, folder))
    });
    let conversation = text(&input["session_id"]);
    let is_ours = |state: &RunState| {
        state
            .conversation_id
            .as_ref()
            .is_none_or(|bound| bound == conversation)
    };
    let Some(state) = found.filter(|state| is_ours(state) && host::var(INSIDE).is_none()) else {
        return Ok(None);
    };

    let mut driver = Driver::resume(&state.id, Amendments::default(), setup).await?;
    if state.conversation_id.is_none() {
        driver.record(Event::Bound {
            conversation: conversation.to_owned(),
        })?;
    }
    driver.take_turn(text(&input["last_assistant_message"]).to_owned());
    driver.drive().await;
    let (state, id) = (driver.state(), &state.id);
    let notice = match &state.ending {
        None => {
            let reason = format!(
                "The loop is not done. The goal: {}",
                driver.conversation().briefing().join("\n\n")
            );
            return Ok(Some(json!({"decision": "block", "reason": reason})));
        }
        Some(ending) if ending.reason == Reason::GoalMet => "done: the gate is green".to_owned(),
        Some(ending) if ending.reason == Reason::NeedsHuman => {
            format!(
                "waits for your review: `spinloop-tui resume {id}` shows the diff and takes your answer"
            )
        }
        Some(ending) => format!("is NOT done ({}). {}", ending.reason.name(), ending.detail),
    };
    Ok(Some(
        json!({"systemMessage": format!("spinloop run {id} {notice}")}),
    ))
}
