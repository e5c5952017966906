//! Done is true.

use std::cell::Cell;

use super::holds_for_all;
use super::story::{CHECKSUM, stories};
use crate::support::Project;

#[test]
fn only_a_green_gate_on_the_final_files_gives_goal_met() {
    let done_runs = Cell::new(0);

    holds_for_all(stories(), 96, |story| {
        let project = story.project();

        let result = story.play(&project);

        if result.done {
            assert_gate_passed_these_files(&project);
            done_runs.set(done_runs.get() + 1);
        }
    });

    // A loop that never said done would have the property too.
    assert!(done_runs.get() >= 10, "only {} were done", done_runs.get());
}

/// Goes by the disk and the gate's own log, and by nothing that the run recorded.
#[track_caller]
pub fn assert_gate_passed_these_files(project: &Project) {
    assert_eq!(project.read("todo.txt"), "");
    let checksum = project.sh(CHECKSUM);
    let seen = project.read("../seen");
    assert!(
        seen.lines().any(|line| line == checksum.trim_end()),
        "the gate never ran on the final files"
    );
}
