//! What an agent did inside one of its steps. It is shown, and nothing is decided by it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inner {
    pub kind: InnerKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum InnerKind {
    Thought,
    Tool,
    Observation,
    /// The agent's own rules refused something that it tried.
    Denied,
    Notice,
    /// An event of a type that we do not know, as it was printed.
    Raw,
    /// Marks the step as a sub-agent's.
    SubAgent,
    /// Marks it as a call that a watched agent made beside its work, as for a title.
    SideCall,
}

impl InnerKind {
    pub fn marks_an_aside(self) -> bool {
        matches!(self, Self::SubAgent | Self::SideCall)
    }

    pub fn label(self) -> &'static str {
        self.into()
    }
}
