//! The inspector's tabs, and the one on which it opens.

use crate::app::view::Viewpoint;
use crate::domain::Question;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
pub enum InspectorTab {
    Request,
    Reply,
    Calls,
    Verdict,
    State,
}

impl InspectorTab {
    /// The tab that has most to say about the selected step.
    pub fn most_telling(viewpoint: Viewpoint) -> Self {
        let step = viewpoint.selected();
        let is_foreign = viewpoint.state.spec.origin.is_some();
        if let Some(tab) = Self::holding_the_question(viewpoint) {
            tab
        } else if step == 0 {
            Self::Verdict
        } else if is_foreign || viewpoint.summary(step).model.is_agent() {
            // Neither has an exact request to show.
            Self::Calls
        } else {
            Self::Request
        }
    }

    /// A card may have to cut a command or a question short. This tab has all of it.
    pub fn holding_the_question(viewpoint: Viewpoint) -> Option<Self> {
        match viewpoint.question()? {
            Question::Shell(_) | Question::Tool { .. } | Question::Model(_) => Some(Self::Calls),
            Question::Doubt(_) | Question::Revert(_) => Some(Self::Verdict),
            Question::Protected(_) | Question::Review | Question::Limit(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::view::sketch::Sketch;
    use crate::domain::Event;

    #[test]
    fn a_step_opens_on_its_request_and_the_start_on_its_verdict() {
        let sketch = Sketch::new().step();

        let opening = |step| InspectorTab::most_telling(sketch.at(step));
        assert_eq!(opening(1), InspectorTab::Request);
        assert_eq!(opening(0), InspectorTab::Verdict);
    }

    #[test]
    fn a_command_that_waits_for_approval_opens_on_the_calls() {
        let question = Question::Shell("make".into());
        let sketch = Sketch::new().step().then(Event::Asked { question });

        let opening = InspectorTab::most_telling(sketch.live());
        assert_eq!(opening, InspectorTab::Calls);
    }
}
