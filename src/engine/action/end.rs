//! Reaching a limit, and ending the run.

use crate::domain::{Answer, Ending, Question, Reason, Result};
use crate::engine::notifier::notify_and_wait;
use crate::engine::steering;
use crate::engine::workbench::Workbench;
use crate::state::describe_limit;

/// Stops the run, unless a person is there and chooses to go on.
pub async fn reach_limit(bench: &mut Workbench, reason: Reason) -> Result<()> {
    let detail = describe_limit(bench.state(), reason);
    if bench.control.attendance.is_attended() {
        let answer = steering::ask(bench, Question::Limit(reason)).await?;
        // They have raised the limit, or else `next` finds it again and they are asked again.
        if !matches!(answer, Some(Answer::No(_))) {
            return Ok(());
        }
    }
    bench.recorder.stop(reason, detail)
}

/// Cannot fail, since there would be no way left to say so.
///
/// Every run that can be opened ends here. `app::hooked` writes a bare ending for one that cannot.
pub async fn end(bench: &mut Workbench, ending: Ending) {
    let changes = bench.checkpoints.final_changes(&mut bench.recorder);
    bench.recorder.record_ending(ending, changes);
    // The notify command may want to start the next run in this folder.
    bench.checkpoints.unlock_workdir();
    notify_and_wait(bench).await;
}
