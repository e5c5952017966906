//! Runs of steps that the timeline shows as one line: reads, and the steps of a sub-agent.

use std::ops::RangeInclusive;

use super::Viewpoint;
use super::timeline::{CycleHeading, EditSize, StepTitle};
use crate::domain::Usd;
use crate::state::StepSummary;

/// No fold crosses a multiple of this, so finding its ends costs the same in a run of any length.
const MAX_STEPS: usize = 100;

/// Two lines are read as quickly as one that stands for them.
const MIN_STEPS: usize = 3;

/// More than one line has room for.
const MAX_SUBJECTS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
enum FoldKind {
    Reads,
    SubAgent,
}

impl FoldKind {
    /// `None` for a step that has to keep its own line.
    fn of(viewpoint: Viewpoint, step: usize) -> Option<Self> {
        let summary = viewpoint.summary(step);
        let stands_out = summary.mark.is_some()
            || summary.steered
            || summary.reverted
            || !viewpoint.findings_at(step).is_empty()
            || viewpoint.is_current(step)
            || CycleHeading::above(viewpoint.state, step).is_some();
        if stands_out {
            return None;
        }
        if summary.sub_agent {
            return Some(Self::SubAgent);
        }
        // A summary names only the first call, so any other could be more than a read.
        let only_reads = summary.calls == 1 && StepTitle::of(summary).tool_kind().only_looks();
        (only_reads && !summary.troubled && !summary.edited).then_some(Self::Reads)
    }
}

/// The steps that fold together with this one, or this one alone.
pub fn around(viewpoint: Viewpoint, step: usize) -> RangeInclusive<usize> {
    let Some(kind) = FoldKind::of(viewpoint, step) else {
        return step..=step;
    };
    let floor = step - step % MAX_STEPS;
    let ceiling = viewpoint.state.step().min(floor + MAX_STEPS - 1);
    let is_alike = |other: &usize| FoldKind::of(viewpoint, *other) == Some(kind);
    let first = step - (floor..step).rev().take_while(is_alike).count();
    let last = step + (step + 1..=ceiling).take_while(is_alike).count();
    if last - first + 1 < MIN_STEPS {
        return step..=step;
    }
    first..=last
}

#[derive(Clone, Debug, PartialEq)]
pub struct FoldEntry<'a> {
    pub steps: RangeInclusive<usize>,
    pub title: FoldTitle<'a>,
    pub has_error: bool,
    pub edit: Option<EditSize>,
    pub cost: Usd,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FoldTitle<'a> {
    Reads {
        /// Each with the number of its calls, in the order of their first.
        tools: Vec<(&'a str, usize)>,
        subjects: Vec<&'a str>,
    },
    SubAgent {
        /// The tool whose call came last before the sub-agent's steps.
        started_by: Option<&'a str>,
    },
}

impl<'a> FoldEntry<'a> {
    /// `steps` is a range that [`around`] gave.
    pub fn of(viewpoint: Viewpoint<'a>, steps: RangeInclusive<usize>) -> Self {
        let timeline: &'a [StepSummary] = &viewpoint.state.timeline;
        let summaries = &timeline[steps.clone()];
        let title = if viewpoint.summary(*steps.start()).sub_agent {
            sub_agent_after(&timeline[..*steps.start()])
        } else {
            reads(summaries)
        };
        let mut entry = Self {
            steps,
            title,
            has_error: false,
            edit: None,
            cost: Usd::ZERO,
        };
        for summary in summaries {
            entry.has_error |= summary.troubled;
            entry.cost += summary.cost;
            if summary.edited {
                let edit = entry.edit.get_or_insert_default();
                edit.added = edit.added.saturating_add(summary.added);
                edit.removed = edit.removed.saturating_add(summary.removed);
            }
        }
        entry
    }
}

fn reads(summaries: &[StepSummary]) -> FoldTitle<'_> {
    let mut tools: Vec<(&str, usize)> = Vec::new();
    let mut subjects = Vec::new();
    for summary in summaries {
        let StepTitle::Call { tool, subject, .. } = StepTitle::of(summary) else {
            continue;
        };
        match tools.iter_mut().find(|(name, _)| *name == tool) {
            Some((_, calls)) => *calls += 1,
            None => tools.push((tool, 1)),
        }
        // One line has to hold several, so a path goes by its last part.
        let name = subject.rsplit('/').next().unwrap_or(subject);
        if subjects.len() < MAX_SUBJECTS && !name.is_empty() && !subjects.contains(&name) {
            subjects.push(name);
        }
    }
    FoldTitle::Reads { tools, subjects }
}

fn sub_agent_after(earlier: &[StepSummary]) -> FoldTitle<'_> {
    let mut latest = earlier.iter().rev().take(MAX_STEPS);
    let started_by = match latest
        .find(|step| !step.sub_agent && !step.side_call)
        .map(StepTitle::of)
    {
        Some(StepTitle::Call { tool, .. }) => Some(tool),
        _ => None,
    };
    FoldTitle::SubAgent { started_by }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::{Call, CallStatus, Event, Inner, InnerKind};
    use crate::explain::FindingKind;

    fn reading(mut sketch: Sketch, paths: &[&str]) -> Sketch {
        for path in paths {
            sketch = sketch.step().asked_to_read(&[path]);
        }
        sketch
    }

    #[test]
    fn three_reads_fold_under_their_tool_and_two_do_not() {
        let three = reading(Sketch::new(), &["src/a", "b", "b"]);
        let sketch = reading(three.step().wrote("a"), &["c", "d"]);

        assert_eq!(around(sketch.replayed(), 2), 1..=3);
        assert_eq!(around(sketch.replayed(), 5), 5..=5);
        let expected = FoldTitle::Reads {
            tools: vec![("read_file", 3)],
            subjects: vec!["a", "b"],
        };
        assert_eq!(FoldEntry::of(sketch.replayed(), 1..=3).title, expected);
    }

    #[test]
    fn a_read_that_failed_keeps_its_line() {
        let sketch = reading(Sketch::new(), &["a"; 4]).call_ended(CallStatus::Failed, "gone");

        assert_eq!(around(sketch.replayed(), 1), 1..=3);
    }

    #[test]
    fn a_read_with_a_finding_keeps_its_line() {
        let sketch = reading(Sketch::new(), &["a"; 4]);
        let viewpoint = Viewpoint {
            findings: &[FindingKind::RepeatedCalls.at(4, "read it again")],
            ..sketch.replayed()
        };

        assert_eq!(around(viewpoint, 1), 1..=3);
    }

    #[test]
    fn a_long_run_of_reads_is_several_folds() {
        let sketch = reading(Sketch::new(), &["a"; 250]);

        assert_eq!(around(sketch.replayed(), 150), 100..=199);
    }

    #[test]
    fn a_sub_agent_folds_under_the_tool_that_started_it_and_keeps_its_edits() {
        let task = Call::new("", "Task", json!({}));
        let mut sketch = Sketch::new().step().called(vec![task]);
        for _ in 0..3 {
            let mark = Inner {
                kind: InnerKind::SubAgent,
                text: String::new(),
            };
            sketch = sketch.step().then(Event::Inner(mark)).wrote("f");
        }

        let entry = FoldEntry::of(sketch.replayed(), around(sketch.replayed(), 2));
        let started_by = Some("Task");
        assert_eq!(entry.title, FoldTitle::SubAgent { started_by });
        assert_eq!(entry.edit.map(|edit| edit.added), Some(3));
    }
}
