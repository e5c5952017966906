//! Events in words: what the engine and the person did around a step's own phases.

use crate::domain::{
    Answer, Author, Change, Event, Handover, Instructions, Opening, Proof, Question, Speaker,
    StageKind, text, units,
};

/// A remark is one line on a screen, so it names this many files and counts the rest.
const PATHS_NAMED: usize = 6;
/// A test's name is longer than a file's.
const TESTS_NAMED: usize = 3;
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
        Self::about_the_run(event)
            .or_else(|| Self::about_the_gate(event))
            .or_else(|| Self::about_undoing(event))
    }

    /// Every green step is secured, so the timeline says at which of them this is worth showing.
    pub fn secured() -> Self {
        Self {
            label: "green",
            text: "kept to fall back on; the model goes on until it stops".to_owned(),
            by_person: false,
        }
    }

    fn about_the_run(event: &Event) -> Option<Self> {
        match event {
            Event::Note { text } => Self::by_engine("note", text),
            Event::PassedUnread { route, why } => {
                let text = format!("{route} is passed on and not counted, because {why}");
                Self::by_engine("unread", text)
            }
            Event::Alerted(alert) => Self::by_engine("alert", alert.to_string()),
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
            Event::Masked {
                exchanges,
                spared,
                dropped,
            } => {
                let steps = units::plural(exchanges.saturating_sub(spared.len()), "older step");
                let mut text = format!("masked the observations of {steps}");
                if *dropped > 0 {
                    text += &format!(", and left out the oldest {dropped}");
                }
                Self::by_engine("context", text)
            }
            Event::Briefed { opening } => Self::by_engine("sent", what_was_sent(opening)?),
            Event::QuestionReturned { question } => {
                let text = format!("sent back, since nothing has been tried: {question}");
                Self::by_engine("question", text)
            }
            Event::Nudged { .. } => Self::by_engine(
                "nudge",
                "the model repeats itself, and was told to change course",
            ),
            Event::Restarted {
                handover: Some(Handover { to, why }),
                ..
            } => Self::by_engine("next model", format!("{to} takes over, because {why}")),
            Event::Restarted { .. } => Self::by_engine(
                "restart",
                "the model starts afresh, with a note of what has failed",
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
                let text = format!("the gate runs again without the changes to {paths}");
                Self::by_engine("confirm", text)
            }
            Event::Verified { verdict, .. } if verdict.overturns => Self::by_engine(
                "overturned",
                "the original tests do not confirm the green gate",
            ),
            Event::Unsettled { paths } => {
                let paths = text::some_of(paths, PATHS_NAMED);
                Self::by_engine("again", format!("{paths} changed while the gate ran"))
            }
            // The ending tells of the fixed tests. This is what came of the runs on old source.
            Event::Confirmed { proof } if proof.added > 0 => {
                Self::by_engine("proof", Proof { fixed: 0, ..*proof }.to_string())
            }
            Event::RoundStarted { round, clean, .. } => {
                Self::by_engine("red team", format!("round {round}, {clean} clean so far"))
            }
            Event::RedTeamPassed {} => Self::by_engine("red team", "found nothing more"),
            _ => None,
        }
    }

    fn about_undoing(event: &Event) -> Option<Self> {
        match event {
            Event::Reverted {
                to_step,
                kept,
                shelved,
                ..
            } => {
                let text = format!("files are back at step {to_step}{}", except(kept));
                if *shelved {
                    let text = format!("{text}; resume brings the later work back");
                    return Self::by_engine("shelved", text);
                }
                Self::by_engine("reverted", text)
            }
            Event::Unshelved { kept, .. } => {
                let text = format!("the unfinished work is back in the files{}", except(kept));
                Self::by_engine("unshelved", text)
            }
            Event::RolledBack { .. } => Self::by_engine(
                "reverted",
                "an invariant broke, so the call was rolled back",
            ),
            Event::Displaced { files } => {
                let paths = text::some_of(files.iter().map(|file| &file.path), PATHS_NAMED);
                let text = format!("{paths}: overwritten, and kept for `restore --displaced`");
                Self::by_engine("displaced", text)
            }
            Event::Destroyed { paths } => {
                let paths = text::some_of(paths, PATHS_NAMED);
                let text =
                    format!("{paths}: the old contents are gone for good, with no checkpoint");
                Self::by_engine("destroyed", text)
            }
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

/// `None` for a bare listing.
fn what_was_sent(opening: &Opening) -> Option<String> {
    let mut sent = opening.shown.clone();
    if let Some(Instructions { path, is_cut, .. }) = &opening.instructions {
        let part = if *is_cut { "the start of " } else { "" };
        sent.insert(0, format!("{part}{path} as instructions"));
    }
    (!sent.is_empty()).then(|| sent.join(", "))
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
        Event::Excused { patterns, tests } => {
            let patterns = patterns.iter().map(|part| format!("*{part}*"));
            let excused = tests.iter().cloned().chain(patterns);
            format!("excused {}", text::some_of(excused, TESTS_NAMED))
        }
        Event::DoubtAccepted {} => "accepted the doubted verdict".to_owned(),
        Event::RevertDeclined {} => "kept the edits that you had approved".to_owned(),
        Event::SettingsChanged { .. } => "changed the model's settings".to_owned(),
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

fn except(kept: &[String]) -> String {
    if kept.is_empty() {
        return String::new();
    }
    let kept = text::some_of(kept, PATHS_NAMED);
    format!(", except your own changes to {kept}")
}

fn paths_of(changes: &[Change]) -> String {
    text::some_of(changes.iter().map(|change| &change.path), PATHS_NAMED)
}
