//! How the model is asked, and what happens when it fails. A run that goes on may change these.

use serde::{Deserialize, Serialize};

use super::{Millis, overlay};
use crate::domain::{Effort, Spec};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[serde(default)]
pub struct SettingOptions {
    /// The context window to work within [default: the model's own; at most 32768 for Ollama]
    #[cfg_attr(feature = "tui", arg(long, value_name = "TOKENS"))]
    pub context: Option<u64>,

    /// How hard the model thinks [default: the provider's]
    #[cfg_attr(feature = "tui", arg(long, value_name = "LEVEL"))]
    pub effort: Option<Effort>,

    /// How freely the model samples, from 0 to 2 [default: the provider's]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "X", allow_hyphen_values = true)
    )]
    pub temperature: Option<f64>,

    /// The most tokens in a reply and its reasoning [default: 16384, or a quarter of the window]
    #[cfg_attr(feature = "tui", arg(long, value_name = "TOKENS"))]
    pub max_output: Option<u64>,

    /// Takes over after a stall, an outage or a plan's limit; repeatable
    #[cfg_attr(feature = "tui", arg(long, value_name = "SPEC"))]
    pub next_model: Vec<String>,

    /// How long a failing server is waited for [default: 30m, or 15s before the first reply]
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "T", allow_hyphen_values = true)
    )]
    pub retry_for: Option<Millis>,
}

impl SettingOptions {
    pub fn apply_to(&self, spec: &mut Spec) {
        overlay(&mut spec.context, &self.context);
        overlay(&mut spec.tuning.effort, &self.effort);
        overlay(&mut spec.tuning.temperature, &self.temperature);
        overlay(&mut spec.tuning.max_output, &self.max_output);
        spec.next_models.extend_from_slice(&self.next_model);
        overlay(&mut spec.retry_for_ms, &self.retry_for.map(u64::from));
    }
}
