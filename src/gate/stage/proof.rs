//! `--require-proof`, as a stage.

use crate::domain::{Doubt, StageKind, StageResult};

/// The stage that holds up green work for which no test speaks.
pub fn missing_proof() -> StageResult {
    let doubt = Doubt::NoProof;
    StageResult {
        kind: StageKind::Proof,
        name: "proof".to_owned(),
        feedback: format!("The checks pass, but {doubt}. {}", doubt.task_for_model()),
        doubt: Some(doubt),
        ..StageResult::default()
    }
}
