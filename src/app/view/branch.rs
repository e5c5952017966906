//! What a rewind or a fork would do, said before the person agrees to it.

use crate::app::{BranchKind, report};
use crate::domain::{Change, units};
use crate::state::RunState;

/// The list has to leave room below it, on a small screen, for the field that takes a hint.
const MAX_LISTED_FILES: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchPreview {
    pub title: String,
    pub promise: String,
    /// `None` when nothing has been spent.
    pub spend: Option<String>,
    /// What cannot be taken back, if anything.
    pub caveat: Option<String>,
    /// A line for each file that would change.
    pub files: Vec<String>,
}

impl BranchPreview {
    /// `changes` is what going back to `step` does to the files.
    pub fn of(state: &RunState, step: usize, kind: BranchKind, changes: &[Change]) -> Self {
        let title = match kind {
            BranchKind::Rewind => format!("Rewind to step {step}"),
            BranchKind::Fork => format!("Fork from step {step}"),
        };
        let promise = format!(
            "Files, conversation and state go back to after step {step}, in a new run. \
             Run {} stays whole.",
            state.id
        );
        Self {
            title,
            promise,
            spend: spend(state, step, kind),
            caveat: state
                .servers
                .caveat_since(step)
                .map(|it| format!("But {it}.")),
            files: file_lines(changes),
        }
    }
}

fn spend(state: &RunState, step: usize, kind: BranchKind) -> Option<String> {
    if state.totals.cost.is_zero() {
        return None;
    }
    Some(match kind {
        BranchKind::Rewind => {
            let cost = report::cost(state, &state.totals);
            format!("All that was spent ({cost}) comes along.")
        }
        BranchKind::Fork => {
            let cost = report::cost(state, &state.timeline.get(step)?.totals);
            format!("The branch starts from what was spent by then ({cost}).")
        }
    })
}

fn file_lines(changes: &[Change]) -> Vec<String> {
    if changes.is_empty() {
        return vec!["No file changes.".to_owned()];
    }
    let listed = changes.iter().take(MAX_LISTED_FILES);
    let mut lines: Vec<String> = listed.map(report::effect).collect();
    let left_out = changes.len() - lines.len();
    if left_out > 0 {
        lines.push(format!("and {}", units::plural(left_out, "more file")));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;

    #[test]
    fn a_rewind_carries_all_of_the_spend_and_a_fork_only_its_part() {
        let state = Sketch::new().step().paid("1").step().paid("2").state;

        assert_eq!(
            spend(&state, 1, BranchKind::Rewind).unwrap(),
            "All that was spent ($3.00) comes along."
        );
        assert_eq!(
            spend(&state, 1, BranchKind::Fork).unwrap(),
            "The branch starts from what was spent by then ($1.00)."
        );
    }

    #[test]
    fn a_free_run_says_nothing_of_spend() {
        let state = Sketch::new().step().paid("0").state;

        assert_eq!(spend(&state, 0, BranchKind::Rewind), None);
    }

    #[test]
    fn a_long_list_of_files_ends_with_a_count_of_the_rest() {
        let lines = file_lines(&vec![Change::default(); MAX_LISTED_FILES + 2]);

        assert_eq!(lines[MAX_LISTED_FILES..], ["and 2 more files"]);
    }
}
