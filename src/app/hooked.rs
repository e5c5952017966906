//! Runs that another agent drives through its Stop hook.
//!
//! Such a run has a process only while the hook is being answered. Between the agent's turns
//! nothing reads its inbox, so whoever has something to say opens the run for that moment.

use serde_json::Value;

use super::App;
use crate::domain::{Directive, Ending, Error, Event, LogFailure, Reason, Record, Result};
use crate::domain::{Speaker, Spec};
use crate::engine::{Amendments, Driver};
use crate::hook;
use crate::host::{self, Dirs};
use crate::state::RunState;
use crate::store::{Journal, Reader};

/// Arms a loop for the spec's workdir. Unless the state has an ending, it then waits for the agent.
pub fn arm(
    app: &App,
    spec: Spec,
    observer: impl FnMut(&Record, &RunState) + Send + 'static,
) -> Result<RunState> {
    let mut setup = app.setup();
    setup.observers.push(Box::new(observer));
    host::block_on(hook::start(spec, setup))
}

/// Answers one call of the Stop hook. `None` lets the agent stop.
pub fn answer_stop(app: &App, input: &str) -> Result<Option<Value>> {
    host::block_on(hook::stop(input, app.setup()))
}

/// Follows a directive for a run that no process drives. A run that has ended takes none.
pub(super) fn send_between_turns(dirs: &Dirs, id: &str, directive: Directive) -> Result<()> {
    if Reader::load(&dirs.journal(id))?.state().ending.is_some() {
        return Ok(());
    }
    match directive {
        Directive::Cancel => cancel(dirs, id),
        Directive::Message(text) => {
            let source = Speaker::Person;
            append(dirs, id, Event::Told { source, text })
        }
        Directive::SetLimits(limits) => append(dirs, id, Event::LimitsSet { limits }),
        Directive::Excuse(tests) => {
            let patterns = Vec::new();
            append(dirs, id, Event::Excused { patterns, tests })
        }
        Directive::AcceptDoubt => append(dirs, id, Event::DoubtAccepted {}),
        _ => Err(Error::input(
            "the agent is in the middle of its own turn, which cannot be paused or stepped",
        )),
    }
}

fn cancel(dirs: &Dirs, id: &str) -> Result<()> {
    let ended = host::block_on(end_through_engine(dirs, id));
    if ended.or_log("open a run to cancel it").is_some() {
        return Ok(());
    }
    // A run that cannot be opened, say because its workdir is gone, must not stay armed for ever.
    let ending = Ending {
        reason: Reason::Cancelled,
        evidence: None,
        detail: String::new(),
    };
    let changes = Vec::new();
    append(dirs, id, Event::Ended { ending, changes })
}

/// Ends the run as any other ends: with its changes listed, and its `--notify` command run.
async fn end_through_engine(dirs: &Dirs, id: &str) -> Result<()> {
    // Opening a run opens its judge too, whose price may be in the config.
    let setup = App::at(dirs.clone())?.setup();
    let mut driver = Driver::resume(id, Amendments::default(), setup).await?;
    driver.record_unfinished_turn()?;
    driver.finish(driver.ending(Reason::Cancelled, "")).await;
    Ok(())
}

fn append(dirs: &Dirs, id: &str, event: Event) -> Result<()> {
    let mut journal = Journal::open(dirs, id)?;
    journal.append(event)?;
    journal.save_summary();
    Ok(())
}
