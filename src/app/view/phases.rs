//! An open step of the timeline: its thought, calls, observations and verdict, in order.
//!
//! This is a digest, with a bound on every part. The inspector has the whole of a step.

use std::fmt;

use super::details::MAX_CALLS;
use super::gist::Gist;
use super::{Viewpoint, verdict_steps};
use crate::domain::{Inner, InnerKind, Reply, Status, Style, Verdict, text, units};
use crate::state::{CallDetail, Detail, Remark};

/// A long wait can leave hundreds of remarks.
const MAX_REMARKS: usize = 8;

/// A thought can be a megabyte long, and only its first lines are shown.
const MAX_THOUGHT_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum StepPart<'a> {
    Goal(&'a str),
    Remark(&'a Remark),
    /// How many of an agent's inner events are left out before those that follow.
    EarlierInner(usize),
    Inner(&'a Inner),
    Thought(String),
    EmptyReply,
    Call {
        tool: &'a str,
        subject: String,
        progress: CallProgress,
    },
    Observation(&'a Gist),
    Verdict {
        status: Status,
        summary: String,
        /// The name of the stage at which the gate stopped.
        stage: &'a str,
    },
    /// The model stopped, and was sent back to work because the gate is still red or doubted.
    StopRefused(Status),
    /// The gate is green for the first time, and the run goes on.
    Secured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallProgress {
    Waiting,
    Running,
    Finished {
        ms: u64,
    },
    /// It was started, and the record ends before its result.
    CutOff,
    NotRun,
}

/// Empty for a call that has finished quickly.
impl fmt::Display for CallProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// The time of a quicker call would be noise.
        const SLOW_CALL_MS: u64 = 100;

        match *self {
            Self::Waiting => formatter.write_str("waiting"),
            Self::Running => formatter.write_str("running"),
            Self::CutOff => formatter.write_str("no result"),
            Self::NotRun => formatter.write_str("not run"),
            Self::Finished { ms } if ms >= SLOW_CALL_MS => units::duration(ms).fmt(formatter),
            Self::Finished { .. } => Ok(()),
        }
    }
}

pub fn why_a_stop_was_refused(status: Status) -> &'static str {
    match status {
        Status::Doubted => "the model stopped, but the verdict is still doubted",
        Status::Green | Status::Red => "the model stopped, but the gate is still red",
    }
}

/// The parts of a step, with the last `max_inner` of what an agent did inside it.
/// `None` when the step's detail has not been read.
pub fn parts(viewpoint: Viewpoint, step: usize, max_inner: usize) -> Option<Vec<StepPart>> {
    let detail = viewpoint.detail(step)?;
    let (before_reply, after_reply) = detail.remarks.split_at_checked(detail.early_remarks)?;

    let mut parts = Vec::new();
    if step == 0 {
        parts.push(StepPart::Goal(&viewpoint.state.spec.goal));
    }
    parts.extend(latest_remarks(before_reply));
    parts.extend(latest_inner(&detail.inner, max_inner));
    parts.extend(thought(detail, viewpoint.state.model.style));
    for (index, made) in detail.calls.iter().enumerate().take(MAX_CALLS) {
        let title = made.call.title();
        let (_, subject) = title.split_once(' ').unwrap_or_default();
        parts.push(StepPart::Call {
            tool: &made.call.name,
            subject: subject.to_owned(),
            progress: progress(viewpoint, step, made),
        });
        let gist = viewpoint.details.gist(step, index);
        parts.extend(gist.map(StepPart::Observation));
    }
    if let Some(verdict) = &detail.verdict {
        parts.push(verdict_part(verdict));
    } else if detail.stop_refused {
        parts.extend(refused_stop(viewpoint, step));
    }
    if viewpoint.state.timeline.is_first_secured(step) {
        parts.push(StepPart::Secured);
    }
    parts.extend(latest_remarks(after_reply));
    Some(parts)
}

fn latest_remarks(remarks: &[Remark]) -> impl Iterator<Item = StepPart<'_>> {
    let left_out = remarks.len().saturating_sub(MAX_REMARKS);
    remarks.iter().skip(left_out).map(StepPart::Remark)
}

fn latest_inner(events: &[Inner], max: usize) -> Vec<StepPart<'_>> {
    let left_out = events.len().saturating_sub(max);
    let mut parts = Vec::new();
    if left_out > 0 {
        parts.push(StepPart::EarlierInner(left_out));
    }
    for inner in events.iter().skip(left_out) {
        if !inner.text.is_empty() {
            parts.push(StepPart::Inner(inner));
        }
    }
    parts
}

fn thought(detail: &Detail, style: Style) -> Option<StepPart<'_>> {
    let Reply { thinking, text, .. } = detail.reply.as_ref()?;
    // An agent's reply repeats the last of the thoughts that it has already reported.
    let is_thought = |inner: &Inner| inner.kind == InnerKind::Thought;
    if detail.inner.iter().any(is_thought) {
        return None;
    }
    let thinking = opening(thinking);
    let text = match style {
        Style::Blocks => opening(&text::without_code(text)),
        Style::Calls => opening(text),
    };
    if thinking.is_empty() && text.is_empty() {
        return detail.calls.is_empty().then_some(StepPart::EmptyReply);
    }
    let both = format!("{thinking}\n{text}");
    Some(StepPart::Thought(both.trim_matches('\n').to_owned()))
}

/// In a model's prose a carriage return ends a line; it does not erase one as in a terminal.
fn opening(words: &str) -> String {
    text::head(words.trim(), MAX_THOUGHT_BYTES).replace('\r', "\n")
}

fn progress(viewpoint: Viewpoint, step: usize, made: &CallDetail) -> CallProgress {
    if made.output.is_some() {
        CallProgress::Finished { ms: made.ms }
    } else if made.started && viewpoint.is_current(step) {
        CallProgress::Running
    } else if made.started {
        CallProgress::CutOff
    } else if viewpoint.is_current(step) {
        CallProgress::Waiting
    } else {
        CallProgress::NotRun
    }
}

fn verdict_part(verdict: &Verdict) -> StepPart<'_> {
    let last_stage = verdict.blocker().or(verdict.stages.last());
    StepPart::Verdict {
        status: verdict.status(),
        summary: match verdict.doubt() {
            Some(doubt) => format!("doubted: {doubt}"),
            None => verdict.summary(),
        },
        stage: last_stage.map_or("", |stage| &stage.name),
    }
}

fn refused_stop(viewpoint: Viewpoint<'_>, step: usize) -> Option<StepPart<'_>> {
    let judged = verdict_steps::verdict_step(viewpoint.state, step)?;
    let mark = viewpoint.summary(judged).mark?;
    if mark.passed {
        None
    } else if mark.doubted {
        Some(StepPart::StopRefused(Status::Doubted))
    } else {
        Some(StepPart::StopRefused(Status::Red))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::{GATE, Sketch};
    use crate::domain::{CallStatus, Event};

    fn first_step(viewpoint: Viewpoint) -> Vec<StepPart> {
        parts(viewpoint, 1, 2).unwrap()
    }

    fn read(progress: CallProgress) -> StepPart<'static> {
        StepPart::Call {
            tool: "read_file",
            subject: "log".into(),
            progress,
        }
    }

    fn inner(kind: InnerKind, text: &str) -> Inner {
        let text = text.into();
        Inner { kind, text }
    }

    #[test]
    fn a_call_is_followed_by_its_observation_and_the_verdict() {
        let asked = Sketch::new().step().asked_to_read(&["log"]);
        let sketch = asked.call_ended(CallStatus::Failed, "gone").failing(&["a"]);

        let gist = Gist {
            excerpt: "gone".into(),
            failed: true,
            ..Gist::default()
        };
        let expected = [
            read(CallProgress::Finished { ms: 0 }),
            StepPart::Observation(&gist),
            StepPart::Verdict {
                status: Status::Red,
                summary: "1 failing".into(),
                stage: GATE,
            },
        ];
        assert_eq!(first_step(sketch.replayed()), expected);
    }

    #[test]
    fn only_the_first_green_step_says_that_the_run_goes_on() {
        let green = |sketch: Sketch| sketch.step().failing(&[]).then(Event::Secured {});
        let sketch = green(green(Sketch::new().failing(&["a"])));

        let says_so = |step| {
            let parts = parts(sketch.replayed(), step, 2).unwrap();
            parts.contains(&StepPart::Secured)
        };
        assert_eq!([1, 2].map(says_so), [true, false]);
    }

    #[test]
    fn a_file_that_begins_like_an_error_is_no_failure() {
        let asked = Sketch::new().step().asked_to_read(&["log"]);
        let sketch = asked.call_ended(CallStatus::Succeeded, "error: disk full");

        let gist = Gist {
            summary: "1 line".into(),
            ..Gist::default()
        };
        let expected = StepPart::Observation(&gist);
        assert_eq!(first_step(sketch.replayed()).last(), Some(&expected));
    }

    #[test]
    fn a_call_that_has_not_started_waits_only_in_a_live_run() {
        let sketch = Sketch::new().step().asked_to_read(&["log"]);

        assert_eq!(first_step(sketch.live()), [read(CallProgress::Waiting)]);
        assert_eq!(first_step(sketch.replayed()), [read(CallProgress::NotRun)]);
    }

    #[test]
    fn a_reply_with_no_words_and_no_call_is_named_as_empty() {
        let empty = Sketch::new().step().said(" ");
        let spoken = Sketch::new().step().said("Hm.");

        assert_eq!(first_step(empty.replayed()), [StepPart::EmptyReply]);
        assert_eq!(
            first_step(spoken.replayed()),
            [StepPart::Thought("Hm.".into())]
        );
    }

    #[test]
    fn an_agent_shows_its_latest_events_and_its_last_thought_once() {
        let events = [
            inner(InnerKind::Tool, "ls"),
            inner(InnerKind::Observation, "a.txt"),
            inner(InnerKind::Thought, "Done."),
        ];
        let mut sketch = Sketch::new().step();
        for event in &events {
            sketch = sketch.then(Event::Inner(event.clone()));
        }
        let sketch = sketch.said("Done.");

        let expected = [
            StepPart::EarlierInner(1),
            StepPart::Inner(&events[1]),
            StepPart::Inner(&events[2]),
        ];
        assert_eq!(first_step(sketch.replayed()), expected);
    }
}
