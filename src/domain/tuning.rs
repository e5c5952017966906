//! How a model is asked to answer, in no provider's terms.

use serde::{Deserialize, Serialize};

use super::Spec;

/// The part of a spec that says how models are asked, and that a resumed run may change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSettings {
    context: Option<u64>,
    tuning: Tuning,
    retry_for_ms: Option<u64>,
    next_models: Vec<String>,
}

impl Spec {
    pub fn settings(&self) -> ModelSettings {
        ModelSettings {
            context: self.context,
            tuning: self.tuning,
            retry_for_ms: self.retry_for_ms,
            next_models: self.next_models.clone(),
        }
    }

    pub fn take_settings(&mut self, settings: &ModelSettings) {
        self.context = settings.context;
        self.tuning = settings.tuning;
        self.retry_for_ms = settings.retry_for_ms;
        self.next_models.clone_from(&settings.next_models);
    }
}

/// What the person has not set is left to the provider.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    pub effort: Option<Effort>,
    pub temperature: Option<f64>,
    /// The most tokens that one reply may have, with its reasoning.
    pub max_output: Option<u64>,
}

/// How hard a model thinks. A provider with fewer levels gets the nearest that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "tui", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

impl Tuning {
    pub fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

impl Effort {
    /// The word that all providers with this level have for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Xhigh => "xhigh",
            Self::Max => "max",
        }
    }

    /// For a model that is given a number of tokens to think in, and no level.
    pub fn thinking_tokens(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Minimal | Self::Low => 1024,
            Self::Medium => 4096,
            Self::High => 8192,
            Self::Xhigh | Self::Max => 24_576,
        }
    }
}
