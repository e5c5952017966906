//! A stage that is a closure of the program which embeds us.

use super::feedback::{MAX_FEEDBACK, forget_untold_traces};
use crate::domain::{StageKind, StageResult, text};
use crate::gate::readers;

/// The closure's error is what the model is told, and counts are read from it as from a command.
pub fn closure_result(returned: Result<(), String>, ms: u64) -> StageResult {
    let mut stage = StageResult {
        kind: StageKind::Function,
        name: "closure".to_owned(),
        passed: returned.is_ok(),
        ms,
        ..StageResult::default()
    };
    if let Err(complaint) = returned {
        stage.output = text::clip(&complaint, MAX_FEEDBACK);
        stage.reading = readers::read(&stage.output);
        let feedback = format!("The check failed. {}", stage.output);
        stage.feedback = feedback.trim().to_owned();
        forget_untold_traces(&mut stage);
    }
    stage
}
