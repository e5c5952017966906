//! Which steps a filtered timeline shows. A step is judged by its summary, so none is read.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use super::Viewpoint;
use super::timeline::StepTitle;
use super::tool_kind::ToolKind;
use crate::state::{LoggedChange, RunState};

/// Files are offered from this many of the latest steps, so the list opens at once in any run.
const MAX_STEPS_OFFERING_FILES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StepFilter {
    Kind(StepKind),
    /// The steps that changed this file, or whose first call names it.
    File(String),
}

/// The filter offers these in this order, by these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum StepKind {
    Findings,
    Edits,
    Commands,
    Reads,
    Errors,
    Verdicts,
    Yours,
    SubAgents,
}

impl StepKind {
    pub fn about(self) -> &'static str {
        match self {
            Self::Findings => "something went wrong",
            Self::Edits => "the model changed a file",
            Self::Commands => "it began with a command",
            Self::Reads => "it began with a read, a search or a listing",
            Self::Errors => "a call failed or was refused",
            Self::Verdicts => "the work was checked",
            Self::Yours => "you wrote, changed something or overruled the gate",
            Self::SubAgents => "a sub-agent took it",
        }
    }

    fn includes(self, viewpoint: Viewpoint, step: usize) -> bool {
        let summary = viewpoint.summary(step);
        match self {
            Self::Findings => !viewpoint.findings_at(step).is_empty(),
            Self::Edits => summary.edited,
            Self::Commands => StepTitle::of(summary).tool_kind() == ToolKind::Command,
            Self::Reads => StepTitle::of(summary).tool_kind().only_looks(),
            Self::Errors => summary.troubled,
            Self::Verdicts => summary.mark.is_some(),
            Self::Yours => summary.steered,
            Self::SubAgents => summary.sub_agent,
        }
    }
}

impl StepFilter {
    fn includes(&self, viewpoint: Viewpoint, step: usize) -> bool {
        match self {
            Self::Kind(kind) => kind.includes(viewpoint, step),
            Self::File(path) => {
                // One call may give a path from the root, and another from the project.
                let is_it = |other: &str| {
                    !other.is_empty()
                        && (Path::new(other).ends_with(path) || Path::new(path).ends_with(other))
                };
                let subject = StepTitle::of(viewpoint.summary(step)).subject();
                let mut changes = changed_in(viewpoint.state, step).iter();
                changes.any(|change| is_it(&change.path))
                    || is_it(subject)
                    || subject.split([' ', '"', '\'']).any(is_it)
            }
        }
    }
}

impl fmt::Display for StepFilter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kind(kind) => kind.fmt(formatter),
            Self::File(path) => formatter.write_str(path),
        }
    }
}

/// The steps that pass a filter. They are found once, so that a key need not go through the run.
pub struct FilteredSteps {
    pub filter: StepFilter,
    /// In order.
    steps: Vec<usize>,
}

impl FilteredSteps {
    pub fn of(viewpoint: Viewpoint, filter: StepFilter) -> Self {
        let all = 0..=viewpoint.state.step();
        let steps = all.filter(|step| filter.includes(viewpoint, *step));
        Self {
            steps: steps.collect(),
            filter,
        }
    }

    pub fn count(&self) -> usize {
        self.steps.len()
    }

    /// How many of them come before `step`.
    pub fn count_before(&self, step: usize) -> usize {
        self.steps.partition_point(|other| *other < step)
    }

    pub fn before(&self, step: usize) -> Option<usize> {
        self.steps[..self.count_before(step)].last().copied()
    }

    pub fn after(&self, step: usize) -> Option<usize> {
        self.steps.get(self.count_before(step + 1)).copied()
    }

    /// `step` itself if it passes, or else the one before it, or else the one after.
    pub fn nearest(&self, step: usize) -> Option<usize> {
        self.before(step + 1).or(self.after(step))
    }
}

/// The files that the latest steps changed or read.
pub fn files_of(state: &RunState) -> BTreeSet<&str> {
    let mut files = BTreeSet::new();
    let latest = state.timeline.iter().enumerate().rev();
    for (step, summary) in latest.take(MAX_STEPS_OFFERING_FILES) {
        files.extend(changed_in(state, step).iter().map(|change| &*change.path));
        let title = StepTitle::of(summary);
        // Where an agent writes a read as a command line, the path comes last.
        if title.tool_kind() == ToolKind::Read && !summary.troubled {
            let mut words = title.subject().rsplit([' ', '"']);
            files.extend(words.find(|word| !word.is_empty()));
        }
    }
    files
}

/// The changes to files during a step, without their patches.
pub(super) fn changed_in(state: &RunState, step: usize) -> &[LoggedChange] {
    let end_of = |step: usize| Some(state.timeline.get(step)?.files_end);
    let start = step.checked_sub(1).and_then(end_of).unwrap_or(0);
    let since = state.files.since(start);
    match end_of(step) {
        Some(end) if step < state.step() => since.get(..end.saturating_sub(start)).unwrap_or(since),
        // The last step includes what came after its end.
        _ => since,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::explain::FindingKind;

    fn sketch() -> Sketch {
        let read = Sketch::new().step().asked_to_read(&["/work/src/a.py"]);
        let edited = read.step().wrote("data.py").step().wrote("src/a.py");
        edited.step().said("a.py is done.")
    }

    fn passing(filter: StepFilter) -> FilteredSteps {
        FilteredSteps::of(sketch().replayed(), filter)
    }

    #[test]
    fn a_kind_keeps_only_its_steps() {
        assert_eq!(passing(StepFilter::Kind(StepKind::Edits)).steps, [2, 3]);
        assert_eq!(passing(StepFilter::Kind(StepKind::Reads)).steps, [1]);
    }

    #[test]
    fn findings_keep_their_own_steps() {
        let sketch = sketch();
        let viewpoint = Viewpoint {
            findings: &[FindingKind::UndoneEdit.at(3, "undid an edit")],
            ..sketch.replayed()
        };

        let found = FilteredSteps::of(viewpoint, StepFilter::Kind(StepKind::Findings));
        assert_eq!(found.steps, [3]);
    }

    #[test]
    fn a_file_is_matched_by_whole_parts_of_its_path() {
        assert_eq!(passing(StepFilter::File("a.py".into())).steps, [1, 3]);
    }

    #[test]
    fn a_step_that_does_not_pass_has_neighbours_that_do() {
        let edits = passing(StepFilter::Kind(StepKind::Edits));

        assert_eq!(
            [0, 2, 4].map(|step| edits.nearest(step)),
            [2, 2, 3].map(Some)
        );
        assert_eq!([edits.before(2), edits.after(3)], [None, None]);
    }

    #[test]
    fn files_that_were_read_or_changed_are_offered() {
        let sketch = sketch();

        let files = Vec::from_iter(files_of(&sketch.state));
        assert_eq!(files, ["/work/src/a.py", "data.py", "src/a.py"]);
    }
}
