//! What in a run calls for the person, so that the bell rings once for each such thing.

use crate::app::view::Viewpoint;
use crate::app::view::status::RunStatus;
use crate::domain::Question;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attention {
    pub question: Option<Question>,
    has_stopped: bool,
    is_at_breakpoint: bool,
    alerts: usize,
}

impl Attention {
    /// What a person who opens a run that has already stopped does not need to be told.
    pub const STOPPED: Self = Self {
        question: None,
        has_stopped: true,
        is_at_breakpoint: false,
        alerts: usize::MAX,
    };

    pub fn of(viewpoint: Viewpoint) -> Self {
        Self {
            question: viewpoint.question().cloned(),
            has_stopped: !viewpoint.is_live,
            is_at_breakpoint: RunStatus::of(viewpoint).is_at_breakpoint(),
            alerts: viewpoint.state.alerts.raised.len(),
        }
    }

    pub fn is_new_since(&self, before: &Self) -> bool {
        let has_new_question = self.question.is_some() && self.question != before.question;
        let has_just_stopped = self.has_stopped && !before.has_stopped;
        let has_just_hit_breakpoint = self.is_at_breakpoint && !before.is_at_breakpoint;
        let has_new_alert = self.alerts > before.alerts;
        has_new_question || has_just_stopped || has_just_hit_breakpoint || has_new_alert
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(command: &str) -> Attention {
        Attention {
            question: Some(Question::Shell(command.into())),
            ..Attention::default()
        }
    }

    #[test]
    fn each_question_is_new_once() {
        assert!(asked("ls").is_new_since(&Attention::default()));
        assert!(!asked("ls").is_new_since(&asked("ls")));
        assert!(asked("pwd").is_new_since(&asked("ls")));
    }

    #[test]
    fn an_answer_calls_for_nobody() {
        assert!(!Attention::default().is_new_since(&asked("ls")));
    }

    #[test]
    fn a_stop_is_new_only_to_someone_who_saw_the_run_going() {
        assert!(Attention::STOPPED.is_new_since(&Attention::default()));
        assert!(!Attention::STOPPED.is_new_since(&Attention::STOPPED));
    }
}
