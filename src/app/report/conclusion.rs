//! Whether a run is done, and on whose word. A weak "done" always says that it is weak.

use std::fmt;

use crate::app::view::failures::accepted_doubts;
use crate::domain::{Ending, Evidence, Proof, Reason, text};
use crate::state::RunState;

/// A run's ending in words. It displays as `done: verified by a command; 2 failing tests fixed`.
#[derive(Clone, Debug, PartialEq)]
pub struct Conclusion {
    pub standing: Standing,
    /// `done`, or `not done` with the reason's name.
    pub title: String,
    /// The evidence or the cause. It may be empty, or have several lines.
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
            Some(ending) => Self::goal_met(state, ending),
        }
    }

    fn goal_met(state: &RunState, ending: &Ending) -> Self {
        let proof = confirmed_proof(state);
        let has_proof = proof.is_some_and(|proof| !proof.is_empty());
        let accepted = state.gate.verdict.as_deref().map(accepted_doubts);

        let mut done = if let Some(doubt) = accepted.into_iter().flatten().next() {
            let caveat = format!("but on a doubt that you accepted ({doubt})");
            Self::done(Standing::Doubtful).qualified(&text::plain(&caveat))
        } else if state.proves_little() && !has_proof {
            Self::done(Standing::Doubtful)
                .qualified("but the gate was green from the start, which proves little")
        } else {
            Self::done_by(ending.evidence)
        };
        if let Some(proof) = proof {
            done.explanation += &format!("; {proof}");
        }
        if !ending.detail.is_empty() {
            done.explanation += &format!("\n{}", text::plain(&ending.detail));
        }
        done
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

/// The first release confirmed nothing, and a gate without checks has no tests to speak of.
pub fn confirmed_proof(state: &RunState) -> Option<Proof> {
    if state.spec.gate.is_empty() {
        return None;
    }
    state.gate.proof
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
    use crate::app::view::sketch::Sketch;
    use crate::domain::{Doubt, Event};

    fn done_after(sketch: Sketch, proof: Proof, detail: &str) -> Conclusion {
        let ending = Ending {
            reason: Reason::GoalMet,
            evidence: Some(Evidence::Command),
            detail: detail.to_owned(),
        };
        Conclusion::goal_met(&sketch.then(Event::Confirmed { proof }).state, &ending)
    }

    #[test]
    fn done_says_its_proof_and_below_that_its_detail() {
        let sketch = Sketch::new().failing(&["a"]).step().failing(&[]);

        let conclusion = done_after(sketch, Proof { fixed: 1, added: 0 }, "a limit fell");

        let expected = "done: verified by a command; 1 failing test fixed\na limit fell";
        assert_eq!(conclusion.to_string(), expected);
    }

    #[test]
    fn a_gate_that_was_green_at_the_start_is_trusted_only_with_proof() {
        let standing = |added| {
            let proof = Proof { fixed: 0, added };
            done_after(Sketch::new().failing(&[]), proof, "").standing
        };

        assert_eq!(
            [0, 1].map(standing),
            [Standing::Doubtful, Standing::Verified]
        );
    }

    #[test]
    fn done_on_an_accepted_doubt_says_so() {
        let doubted = Sketch::new().doubting(Doubt::NoTestsRan);

        let conclusion = done_after(doubted.then(Event::DoubtAccepted {}), Proof::default(), "");

        assert_eq!(conclusion.standing, Standing::Doubtful);
        assert!(conclusion.explanation.contains("accepted (no tests ran)"));
    }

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
