//! Answers the Stop hook: the agent's turn becomes a step, and a red gate sends it back to work.

use std::path::Path;

use serde_json::{Value, json};

use super::arm::armed_in;
use crate::agent_cli::INSIDE;
use crate::domain::json::text;
use crate::domain::{Context, Ending, Reason, Result};
use crate::engine::{Amendments, Driver, Setup};
use crate::host::{self, Dirs};
use crate::state::RunState;

/// Answers one call of the hook. `None` lets the agent stop, untouched.
pub async fn stop(input: &str, setup: Setup) -> Result<Option<Value>> {
    let input: Value =
        serde_json::from_str(input).or_failed("the Stop hook's input is not JSON")?;
    let conversation = text(&input["session_id"]);
    let Some(armed) = find_loop(&setup.dirs, &input) else {
        return Ok(None);
    };
    if !belongs_to(&armed, conversation) {
        return Ok(None);
    }

    let mut driver = Driver::resume(&armed.id, Amendments::default(), setup).await?;
    driver.hand_in_turn(conversation, text(&input["last_assistant_message"]))?;
    driver.drive().await;
    Ok(Some(match &driver.state().ending {
        Some(ending) => let_it_stop(&armed.id, ending),
        None => send_it_back(&driver),
    }))
}

/// The agent may have moved to a folder below the loop's, or out of its project altogether.
fn find_loop(dirs: &Dirs, input: &Value) -> Option<RunState> {
    let project = host::var("CLAUDE_PROJECT_DIR");
    [input["cwd"].as_str(), project.as_deref()]
        .into_iter()
        .flatten()
        .filter_map(|place| Path::new(place).canonicalize().ok())
        .find_map(|place| place.ancestors().find_map(|folder| armed_in(dirs, folder)))
}

/// A loop belongs to the first conversation that stops in it. It never belongs to an agent that
/// we started ourselves, such as the loop's judge.
fn belongs_to(armed: &RunState, conversation: &str) -> bool {
    let is_bound_elsewhere = armed
        .conversation_id
        .as_ref()
        .is_some_and(|bound| bound != conversation);
    !is_bound_elsewhere && host::var(INSIDE).is_none()
}

fn send_it_back(driver: &Driver) -> Value {
    let briefing = driver.conversation().briefing().join("\n\n");
    json!({
        "decision": "block",
        "reason": format!("The loop is not done. The goal: {briefing}"),
    })
}

/// The message is for the person, and the agent does not see it.
fn let_it_stop(id: &str, ending: &Ending) -> Value {
    let result = match ending.reason {
        Reason::GoalMet => "done: the gate is green".to_owned(),
        Reason::NeedsHuman => format!(
            "waits for your review: \
             `spinloop-tui resume {id}` shows the diff and takes your answer"
        ),
        reason => format!("is NOT done ({}). {}", reason.name(), ending.detail),
    };
    json!({"systemMessage": format!("spinloop run {id} {result}")})
}
