//! A program's `until`, as a stage.

use crate::domain::{Condition, StageKind, StageResult};

pub fn until_result(until: &Condition) -> StageResult {
    let Condition { source, values, .. } = until;
    let feedback = if until.holds {
        String::new()
    } else {
        format!("`until {{ {source} }}` is not true yet: {values}")
    };
    StageResult {
        kind: StageKind::Until,
        name: source.clone(),
        passed: until.holds,
        output: values.clone(),
        feedback,
        ..StageResult::default()
    }
}
