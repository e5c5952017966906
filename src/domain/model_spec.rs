//! Model names such as `ollama:qwen3` and `cli:codex:gpt-5.5`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Billing, Error, Result, text};

#[derive(Clone, Debug, PartialEq)]
pub enum ModelChoice {
    Served(Provider, String),
    Cli(AgentCli, Option<String>),
    Script(PathBuf),
    /// An agent in another process, whose turns arrive through its Stop hook.
    Hooked,
}

impl ModelChoice {
    pub fn parse(spec: &str) -> Result<Self> {
        let (prefix, name) = spec.split_once(':').unwrap_or((spec, ""));
        let provider = Provider::ALL
            .into_iter()
            .find(|provider| provider.name() == prefix);
        match (prefix, provider) {
            _ if spec == ModelSpec::HOOKED => Ok(Self::Hooked),
            ("cli", _) => {
                let (cli, model) = name.split_once(':').unwrap_or((name, ""));
                let cli = AgentCli::ALL
                    .into_iter()
                    .find(|known| known.name() == cli)
                    .ok_or_else(|| {
                        Error::input(format!("`{spec}` names no agent CLI"))
                            .help("use cli:claude, cli:codex, cli:opencode or cli:copilot")
                    })?;
                Ok(Self::Cli(
                    cli,
                    Some(model.to_owned()).filter(|model| !model.is_empty()),
                ))
            }
            ("script", _) | (_, Some(_)) if name.trim().is_empty() => Err(Error::input(format!(
                "`{spec}` names no model"
            ))
            .help(format!(
                "write {prefix}:NAME; `spinloop-tui models` lists the names"
            ))),
            ("script", _) => Ok(Self::Script(name.into())),
            (_, Some(provider)) => Ok(Self::Served(provider, name.to_owned())),
            (_, None) => {
                let known: Vec<_> = Provider::ALL
                    .map(Provider::name)
                    .into_iter()
                    .chain(["cli", "script"])
                    .collect();
                let guess = match text::nearest(prefix, known.iter().copied()) {
                    Some(near) => format!("{near}:{name}"),
                    None => format!("ollama:{spec}"),
                };
                Err(
                    Error::input(format!("`{spec}` has no known provider")).help(format!(
                        "start it with one of {}, as in `{guess}`",
                        known.join(", ")
                    )),
                )
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Ollama,
    OpenAi,
    Anthropic,
    Gemini,
    OpenRouter,
    LiteLlm,
}

impl Provider {
    pub const ALL: [Self; 6] = [
        Self::Ollama,
        Self::OpenAi,
        Self::Anthropic,
        Self::Gemini,
        Self::OpenRouter,
        Self::LiteLlm,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ollama => "ollama",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::OpenRouter => "openrouter",
            Self::LiteLlm => "litellm",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
pub enum AgentCli {
    Claude,
    Codex,
    Opencode,
    Copilot,
}

impl AgentCli {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Opencode, Self::Copilot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Opencode => "opencode",
            Self::Copilot => "copilot",
        }
    }
}

/// A model's name. It is kept as it was written, since a foreign trace can name any model.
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
    Hooked,
}

impl ModelSpec {
    pub const HOOKED: &str = "hook:claude";

    pub fn kind(&self) -> ModelKind {
        match self.0.split_once(':') {
            _ if self.0 == Self::HOOKED => ModelKind::Hooked,
            Some(("cli", _)) => ModelKind::AgentCli,
            Some(("script", _)) => ModelKind::Script,
            _ => ModelKind::Served,
        }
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

impl std::fmt::Display for ModelSpec {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&self.0)
    }
}

/// A model with what was learnt about it when it was chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelInfo {
    pub spec: ModelSpec,
    pub window: Option<u64>,
    pub billing: Billing,
    pub scripted: bool,
}

impl ModelInfo {
    /// An agent does a whole step by itself: there is no exact request, reservation or pause inside it.
    pub fn is_agent(&self) -> bool {
        matches!(self.spec.kind(), ModelKind::AgentCli | ModelKind::Hooked)
    }

    pub fn label(&self) -> String {
        match self.spec.as_str().strip_prefix("script:") {
            Some(path) => format!(
                "scripted ({})",
                text::headline(path.rsplit('/').next().unwrap_or(path), 40)
            ),
            None => text::headline(self.spec.as_str(), 60),
        }
    }
}
