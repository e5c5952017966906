//! Gives the run's actor a turn: for a step, or for a program's last words.

use super::call::offering;
use super::{hand_over, reach_limit};
use crate::domain::{Author, Event, Purpose, Reason, Reply, Result, Speaker, Style, Usd};
use crate::engine::actor::{self, Request, TurnEnd};
use crate::engine::next::successor;
use crate::engine::words;
use crate::engine::workbench::Workbench;
use crate::state::WindDown;
use crate::tools::Offering;

pub async fn think(bench: &mut Workbench) -> Result<()> {
    bench.checkpoints.take_files_in_mind(&mut bench.recorder)?;
    let tools = match bench.state().model.style {
        Style::Calls => bench.toolbox.definitions(offering(bench)),
        Style::Blocks => Vec::new(),
    };
    let request = Request {
        purpose: Purpose::Act,
        system: words::system(bench.state()),
        tools,
        aside: None,
        format: None,
    };
    let model = bench.state().model.spec.to_string();
    consult(bench, &model, &request).await?;

    // A stop may rest on an earlier verdict, so the files have to be the ones that it saw.
    let has_stopped = bench.state().turn.model_has_stopped;
    if bench.state().step_is_open() && has_stopped && bench.state().spec.has_gate() {
        bench.checkpoint(Author::Person)?;
    }
    Ok(())
}

/// Has a model answer a request, or reaches the budget's limit if that cannot be paid for.
pub async fn consult(bench: &mut Workbench, model: &str, request: &Request) -> Result<()> {
    let can_hand_over = request.purpose == Purpose::Act && successor(bench.state()).is_some();
    match actor::take_turn(bench, model, request).await {
        Ok(TurnEnd::OutOfReach(error)) if can_hand_over => {
            hand_over(bench, error.message().to_owned())
        }
        Ok(TurnEnd::Replied | TurnEnd::Interrupted) => Ok(()),
        Ok(TurnEnd::OverBudget) => reach_limit(bench, Reason::Budget).await,
        // The run winds down in order, so that it can still end on its green files.
        Ok(TurnEnd::OutOfReach(error)) | Err(error) if bench.state().gate.secured.exists() => {
            bench.recorder.stop(Reason::Error, error.to_string())
        }
        Ok(TurnEnd::OutOfReach(error)) | Err(error) => Err(error),
    }
}

/// Gives the model one last turn. If it cannot have one, the fallback's own text is the summary.
pub async fn fallback(bench: &mut Workbench) -> Result<()> {
    let state = bench.state();
    let fallback = state.spec.fallback().unwrap_or_default().to_owned();
    let summary_before = state.summary.clone();
    let model = state.model.spec.to_string();

    let request = last_request(bench, &fallback);
    if let Err(error) = actor::take_turn(bench, &model, &request).await {
        let remark = format!("the fallback turn failed: {error}");
        bench.recorder.remark(remark)?;
    }

    let state = bench.state();
    let phase = state.stopping.as_ref().map(|stopping| stopping.phase);
    if phase == Some(WindDown::Summarised) && state.summary != summary_before {
        return Ok(());
    }
    bench.record(Event::Replied {
        purpose: Purpose::Fallback,
        reply: Reply::saying(fallback),
        cost: Some(Usd::ZERO),
        ms: 0,
    })
}

/// It is made on a copy of the conversation, so that a run which goes on later has not been told
/// to make no more calls.
fn last_request(bench: &Workbench, fallback: &str) -> Request {
    let mut aside = bench.recorder.conversation().clone();
    aside.apply(&Event::Told {
        source: Speaker::Engine,
        text: words::last_turn(bench.state(), fallback),
    });
    Request {
        purpose: Purpose::Fallback,
        system: words::system(bench.state()),
        // Some providers refuse a conversation with calls in it unless there are tools.
        tools: bench.toolbox.definitions(Offering::ReadOnly),
        aside: Some(aside),
        format: None,
    }
}
