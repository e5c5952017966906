//! Takes the model's work back: to the best state, or to before a call that broke an invariant.
//!
//! Both begin with a checkpoint, so that the person's latest edits are known and are spared. Both
//! are forward events, so the work that they undo can still be restored.

use serde_json::Value;

use crate::domain::{Author, Event, Result, Speaker};
use crate::engine::words;
use crate::engine::workbench::Workbench;
use crate::state::{Phase, Undo};

pub fn revert(bench: &mut Workbench) -> Result<()> {
    bench.checkpoint(Author::Person)?;
    let state = bench.state();
    let best = state.revert_target();
    let to_step = best.map_or(0, |best| best.step);
    let mark = best.map_or(state.files.len(), |best| best.mark);

    let Undo {
        mut target,
        mut kept,
    } = state.files.undo_since(mark);
    // What a checkpoint cannot hold could not be brought back, so it is not overwritten.
    let unrecordable = target.extract_if(.., |path, _| bench.checkpoints.is_unrecordable(path));
    kept.extend(unrecordable.map(|(path, _)| path));
    let undone: Vec<String> = target.keys().cloned().collect();
    let message = words::reverted(state, &undone, &kept);

    bench
        .checkpoints
        .put(&mut bench.recorder, Author::Revert, &target)?;
    bench.record(Event::Reverted {
        to_step,
        message,
        kept,
        shelved: false,
    })
}

pub fn roll_back(bench: &mut Workbench) -> Result<()> {
    bench.checkpoint(Author::Person)?;
    let turn = &bench.state().turn;
    let Phase::Violated(broken) = &turn.phase else {
        return Ok(());
    };
    let news = words::rolled_back(broken);
    let state = Value::clone(&turn.before_call.vars);
    let undo = bench.state().files.undo_since(turn.before_call.mark);

    bench
        .checkpoints
        .put(&mut bench.recorder, Author::Revert, &undo.target)?;
    bench.recorder.tell(Speaker::Engine, news)?;
    bench.record(Event::RolledBack { state })
}
