//! Changes to files that a tool has worked out, and that only the engine can make.

use super::Observation;

/// What a call gave, and the changes that it asks for. A call that failed asks for none.
pub struct Drafted {
    pub observation: Observation,
    pub drafts: Vec<Draft>,
}

impl From<Observation> for Drafted {
    fn from(observation: Observation) -> Self {
        Self {
            observation,
            drafts: Vec::new(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Draft {
    /// The real path below the workdir.
    pub path: String,
    /// `None` removes the file.
    pub contents: Option<Vec<u8>>,
    /// The path that the file had before it was renamed, whose mode it keeps.
    pub moved_from: Option<String>,
}
