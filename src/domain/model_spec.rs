//! How a model is named, as in `ollama:qwen3` and `cli:codex:gpt-5.5`, and what is known about it.
//!
//! Any text is a spec here, because a journal or a foreign trace may name a model that we cannot
//! run. `model::ModelChoice` is the checked form.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Billing, Style, text};

/// A label shares a line with much else, and a spec from a foreign trace can have any length.
const MAX_LABEL_CHARACTERS: usize = 60;
const MAX_SCRIPT_NAME_CHARACTERS: usize = 40;

/// A model's name, kept as it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ModelSpec(String);

/// What a [`ModelSpec`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModelKind {
    /// A model behind a provider's API.
    Served,
    AgentCli,
    /// Replies that are read from a file.
    Script,
    /// An agent in another process, whose turns arrive through its Stop hook.
    Outside,
}

impl ModelSpec {
    pub const HOOKED: &str = "hook:claude";
    /// What stands before the first colon, in place of a provider's name.
    pub const CLI_PREFIX: &str = "cli";
    pub const SCRIPT_PREFIX: &str = "script";

    pub fn of_script(path: &Path) -> Self {
        Self(format!("{}:{}", Self::SCRIPT_PREFIX, path.display()))
    }

    pub fn kind(&self) -> ModelKind {
        if self.0 == Self::HOOKED {
            return ModelKind::Outside;
        }
        match self.0.split_once(':') {
            Some((Self::CLI_PREFIX, _)) => ModelKind::AgentCli,
            Some((Self::SCRIPT_PREFIX, _)) => ModelKind::Script,
            _ => ModelKind::Served,
        }
    }

    pub fn script_path(&self) -> Option<&str> {
        self.0.strip_prefix(Self::SCRIPT_PREFIX)?.strip_prefix(':')
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for ModelSpec {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl From<String> for ModelSpec {
    fn from(name: String) -> Self {
        Self(name)
    }
}

impl fmt::Display for ModelSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A model with what was learnt about it when it was chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    pub spec: ModelSpec,
    /// Its context window in tokens. An agent's is its own affair.
    pub window: Option<u64>,
    pub billing: Billing,
    pub scripted: bool,
    /// How it edits in this run. An agent has its own ways.
    pub style: Style,
    /// It is known to have fewer than 4B parameters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub small: bool,
    /// The flags that the person gave, and that it has no setting for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused_flags: Vec<String>,
}

impl ModelInfo {
    /// Whether each of its replies is a whole attempt, which is better begun again than mended.
    pub fn takes_single_attempts(&self) -> bool {
        self.small && self.style == Style::Blocks
    }

    /// An agent takes a whole step by itself, with no exact request, reservation or pause in it.
    pub fn is_agent(&self) -> bool {
        matches!(self.spec.kind(), ModelKind::AgentCli | ModelKind::Outside)
    }

    /// Its name for a screen, on one line.
    pub fn label(&self) -> String {
        let Some(path) = self.spec.script_path() else {
            return text::headline(self.spec.as_str(), MAX_LABEL_CHARACTERS);
        };
        let file_name = path.rsplit('/').next().unwrap_or(path);
        let file_name = text::headline(file_name, MAX_SCRIPT_NAME_CHARACTERS);
        format!("scripted ({file_name})")
    }
}
