//! Whether a model is asked for calls or for code blocks.

use super::ModelFacts;
use crate::domain::{Spec, Style};

/// Below this, a model that can call tools still writes better code than calls.
const SMALL_PARAMETERS: u64 = 3_900_000_000;

impl ModelFacts {
    /// A model that is sold as 4B may have a little less.
    pub fn is_small(&self) -> bool {
        self.parameters
            .is_some_and(|count| count < SMALL_PARAMETERS)
    }

    /// The style that suits the model, where nobody has chosen one.
    pub fn usual_style(&self) -> Style {
        if self.is_small() || !self.calls_tools {
            Style::Blocks
        } else {
            Style::Calls
        }
    }
}

pub fn style_in(run: &Spec, usual: Style) -> Style {
    if run.needs_calls() {
        return Style::Calls;
    }
    run.style.unwrap_or(usual)
}
