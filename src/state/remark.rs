//! Events in words: what the engine and the person did around a step's own phases.

use crate::domain::{Answer, Author, Change, Event, Question, Speaker, StageKind, text, units};

/// A remark is one line on a screen, so it names this many files and counts the rest.
const PATHS_NAMED: usize = 6;
/// The protected files are listed once, at the start, where there is more room.
const PROTECTED_NAMED: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    /// A word or two for the margin.
    pub label: &'static str,
    pub text: String,
    pub by_person: bool,
}

impl Remark {
    /// `None` for an event that is shown in another way, or not at all.
    pub fn of(event: &Event) -> Option<Self> {
        if let Some(text) = what_the_person_did(event) {
            return Some(Self {
                label: "you",
                text,
                by_person: true,
            });
        }
        Self::about_the_run(event).or_else(|| Self::about_the_gate(event))
    }

    fn about_the_run(event: &Event) -> Option<Self> {
        match event {
            Event::Note { text } => Self::by_engine("note", text),
            Event::Forked { parent, .. } => {
                let text = format!("from step {} of run {}", parent.step, parent.run);
                Self::by_engine("forked", text)
            }
            Event::ModelChosen { model, fresh: true } => {
                Self::by_engine("model", format!("switched to {}", model.label()))
            }
            Event::RequestFailed { error, retry, .. } => {
                let label = if *retry { "retry" } else { "no reply" };
                Self::by_engine(label, error)
            }
            Event::Masked { exchanges, dropped } => {
                let steps = units::plural(*exchanges, "older step");
                let mut text = format!("masked the observations of {steps}");
                if *dropped > 0 {
                    text += &format!(", and left out the oldest {dropped}");
                }
                Self::by_engine("context", text)
            }
            Event::Nudged { .. } => Self::by_engine(
                "nudge",
                "the model repeats itself, and was told to change course",
            ),
            Event::Asked {
                question: Question::Model(question),
            } => Self::by_engine("question", question),
            _ => None,
        }
    }

    fn about_the_gate(event: &Event) -> Option<Self> {
        match event {
            Event::Baseline { protected, .. } if !protected.is_empty() => {
                Self::by_engine("protected", text::some_of(protected, PROTECTED_NAMED))
            }
            Event::Changed {
                by: Author::Protection,
                changes,
            } => {
                let paths = paths_of(changes);
                let text = format!("protected: {paths} (--unprotect allows the change)");
                Self::by_engine("restored", text)
            }
            Event::Changed {
                by: Author::SetAside,
                changes,
            } => {
                let paths = paths_of(changes);
                let text = format!("the gate runs again with the original {paths}");
                Self::by_engine("confirm", text)
            }
            Event::Reverted { to_step, kept, .. } => {
                let mut text = format!("files are back at step {to_step}");
                if !kept.is_empty() {
                    let kept = text::some_of(kept, PATHS_NAMED);
                    text += &format!(", except your own changes to {kept}");
                }
                Self::by_engine("reverted", text)
            }
            Event::RolledBack { .. } => Self::by_engine(
                "reverted",
                "an invariant broke, so the call was rolled back",
            ),
            Event::RoundStarted { round, clean, .. } => {
                Self::by_engine("red team", format!("round {round}, {clean} clean so far"))
            }
            Event::RedTeamPassed {} => Self::by_engine("red team", "found nothing more"),
            _ => None,
        }
    }

    fn by_engine(label: &'static str, text: impl Into<String>) -> Option<Self> {
        Some(Self {
            label,
            text: text.into(),
            by_person: false,
        })
    }
}

fn what_the_person_did(event: &Event) -> Option<String> {
    let deed = match event {
        Event::Told {
            source: Speaker::Person,
            text,
        } => text.clone(),
        Event::Changed {
            by: Author::Person,
            changes,
        } => format!("edited {}", paths_of(changes)),
        Event::StateSet {
            by: Author::Person, ..
        } => "changed the state".to_owned(),
        Event::CallEdited { .. } => "edited the call's arguments".to_owned(),
        Event::LimitsSet { limits } => format!("set {}", limits.conditions()),
        Event::Answered {
            answer: Answer::No(note),
        } => format!("said no. {note}").trim().to_owned(),
        Event::Reviewed { stage } if stage.kind == StageKind::Human && stage.passed => {
            "approved".to_owned()
        }
        _ => return None,
    };
    Some(deed)
}

fn paths_of(changes: &[Change]) -> String {
    text::some_of(changes.iter().map(|change| &change.path), PATHS_NAMED)
}
