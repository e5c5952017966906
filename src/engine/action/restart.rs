//! Ends the model's conversation. [`next`](crate::engine::next) then begins another.

use crate::domain::{Event, Handover, Purpose, Result};
use crate::engine::next::successor;
use crate::engine::workbench::Workbench;
use crate::engine::{opening, words};

pub fn restart(bench: &mut Workbench) -> Result<()> {
    let note = words::what_has_failed(bench.state(), bench.recorder.conversation());
    record_restart(bench, note, None)
}

/// The next conversation is to be another model's. `why` ends the sentence "takes over, because".
pub fn hand_over(bench: &mut Workbench, why: String) -> Result<()> {
    let Some(to) = successor(bench.state()).map(String::from) else {
        return Ok(());
    };
    record_restart(
        bench,
        words::TAKING_OVER.to_owned(),
        Some(Handover { to, why }),
    )
}

/// Seats the model that the run has been handed over to.
pub async fn take_over(bench: &mut Workbench, name: &str) -> Result<()> {
    let spec = &bench.recorder.state().spec;
    let model = bench
        .actors
        .info(name, Purpose::Act, spec, &bench.launcher)
        .await?;
    bench.record(Event::ModelChosen {
        model,
        fresh: false,
    })
}

fn record_restart(bench: &mut Workbench, note: String, handover: Option<Handover>) -> Result<()> {
    let read = opening::files_read_in(bench.recorder.conversation());
    bench.record(Event::Restarted {
        note,
        read,
        handover,
    })
}
