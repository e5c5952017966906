//! Whether a run is done, and on whose word. A weak "done" always says that it is weak.

use std::fmt;

use crate::domain::{Ending, Evidence, Reason, text};
use crate::state::RunState;

/// A run's ending in words. It displays as one line, such as `done: verified by a command`.
#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub standing: Standing,
    /// `done`, or `not done` with the reason's name.
    pub title: String,
    /// The evidence or the cause. It may be empty.
    pub explanation: String,
    /// What joins the two in a sentence.
    joint: &'static str,
}

/// How far an ending can be trusted as a success.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Verified,
    /// Done, on evidence that proves little.
    Doubtful,
    /// Stopped by a person, or for one.
    Halted,
    Failed,
}

impl Conclusion {
    pub(super) fn of(state: &RunState) -> Self {
        match &state.ending {
            None => Self::bare(Standing::Halted, "the record has no end".to_owned()),
            Some(ending) if ending.reason != Reason::GoalMet => Self::not_done(ending),
            Some(_) if state.proves_little() => Self::done(Standing::Doubtful)
                .qualified("but the gate was green from the start, which proves little"),
            Some(ending) => Self::done_by(ending.evidence),
        }
    }

    fn done_by(evidence: Option<Evidence>) -> Self {
        let verified = Self::done(Standing::Verified);
        match evidence {
            Some(Evidence::Command) => verified.because("verified by a command"),
            Some(Evidence::Function) => verified.because("verified by a function"),
            Some(Evidence::Judge) => verified.because("accepted by a judge"),
            Some(Evidence::Human) => verified.because("approved by a person"),
            Some(Evidence::SelfReported) => Self::done(Standing::Doubtful)
                .qualified("but only self-reported: nothing outside the model checked it"),
            // Only another tool's record is done without saying why.
            None => verified.qualified("as the record says"),
        }
    }

    fn not_done(ending: &Ending) -> Self {
        let standing = match ending.reason {
            Reason::NeedsHuman | Reason::Cancelled => Standing::Halted,
            _ => Standing::Failed,
        };
        let not_done = Self::bare(standing, format!("not done ({})", ending.reason.name()));
        if !ending.detail.is_empty() {
            not_done.because(&text::plain(&ending.detail))
        } else if ending.reason == Reason::ModelFinished {
            not_done.because("the model stopped, and no gate checked its work")
        } else {
            not_done
        }
    }

    fn done(standing: Standing) -> Self {
        Self::bare(standing, "done".to_owned())
    }

    fn bare(standing: Standing, title: String) -> Self {
        Self {
            standing,
            title,
            explanation: String::new(),
            joint: "",
        }
    }

    fn because(self, cause: &str) -> Self {
        Self {
            explanation: cause.to_owned(),
            joint: ": ",
            ..self
        }
    }

    fn qualified(self, caveat: &str) -> Self {
        Self {
            explanation: caveat.to_owned(),
            joint: ", ",
            ..self
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}{}{}",
            self.title, self.joint, self.explanation
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn not_done(reason: Reason, detail: &str) -> Conclusion {
        Conclusion::not_done(&Ending {
            reason,
            evidence: None,
            detail: detail.to_owned(),
        })
    }

    #[test]
    fn a_command_s_word_is_trusted() {
        let conclusion = Conclusion::done_by(Some(Evidence::Command));

        assert_eq!(conclusion.standing, Standing::Verified);
        assert_eq!(conclusion.to_string(), "done: verified by a command");
    }

    #[test]
    fn the_model_s_own_word_is_doubted() {
        let conclusion = Conclusion::done_by(Some(Evidence::SelfReported));

        assert_eq!(conclusion.standing, Standing::Doubtful);
    }

    #[test]
    fn a_detail_stays_apart_from_the_title() {
        let conclusion = not_done(Reason::Error, "cannot write: the disk is full");

        assert_eq!(conclusion.title, "not done (error)");
        assert_eq!(conclusion.explanation, "cannot write: the disk is full");
    }

    #[test]
    fn a_cancelled_run_has_not_failed() {
        let conclusion = not_done(Reason::Cancelled, "");

        assert_eq!(conclusion.standing, Standing::Halted);
        assert_eq!(conclusion.to_string(), "not done (cancelled)");
    }
}
