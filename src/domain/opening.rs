//! What a model is given before its first step, beside the goal and the first verdict.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Opening {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<Instructions>,
    /// A listing of the project, and the `shown` files or parts of them.
    pub overview: String,
    pub shown: Vec<String>,
    /// The files that the goal names, and that the project did not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub to_write: Vec<String>,
}

/// What a project tells agents about working on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    pub path: String,
    pub text: String,
    /// The file goes on after this text.
    pub is_cut: bool,
}

impl Instructions {
    /// As the model is given them.
    pub fn message(&self) -> String {
        let Self { path, text, is_cut } = self;
        let part = if *is_cut { "the start of " } else { "" };
        format!("The project's instructions, from {part}{path}:\n{text}")
    }
}

/// Where a run takes its instructions from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InstructionSource {
    /// `AGENTS.md` in the workdir, or else `CLAUDE.md`.
    #[default]
    Usual,
    File(PathBuf),
    None,
}
