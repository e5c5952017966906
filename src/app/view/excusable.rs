//! The failing tests that the person can let fail from now on.

use std::collections::HashSet;

use crate::domain::{FailedTest, Reading, StageResult};
use crate::state::RunState;

/// The latest verdict's failures, without those that have been excused since.
pub fn excusable_tests(state: &RunState) -> impl Iterator<Item = &FailedTest> {
    let verdict = state.gate.verdict.as_deref();
    let reading = verdict.and_then(|verdict| verdict.blocker()?.tests());
    // A compiler's errors are no tests.
    let of_tests = reading.filter(|reading| reading.failing_tests().next().is_some());
    let failing = of_tests.into_iter().flat_map(|reading| &reading.failing);
    failing.filter(|test| !state.gate.excuses.cover(&test.name))
}

/// The tests that failed before the model had done anything, and so are not its doing.
pub fn failed_at_the_start(state: &RunState) -> HashSet<&str> {
    let stages = state.gate.start.iter().flat_map(|start| &start.stages);
    let readings = stages.filter_map(StageResult::tests);
    readings.flat_map(Reading::failing_tests).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::Event;

    #[test]
    fn an_excused_test_is_not_offered_again_while_the_gate_has_yet_to_run() {
        let sketch = Sketch::new().failing(&["a", "ab"]).then(Event::Excused {
            patterns: Vec::new(),
            tests: vec!["a".into()],
        });

        let offered = excusable_tests(&sketch.state).map(|test| test.name.as_str());
        assert_eq!(Vec::from_iter(offered), ["ab"]);
    }
}
