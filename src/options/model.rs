//! The options that choose a run's model. `resume` and `fork` take them too.

use serde::{Deserialize, Serialize};

use super::overlay;
use crate::domain::{Price, Spec};
use crate::model::ModelChoice;

/// Which model works, and at what price.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[cfg_attr(feature = "tui", command(next_help_heading = "Model"))]
#[serde(default)]
pub struct ModelOptions {
    #[cfg_attr(feature = "tui", arg(short, long, value_name = "SPEC", help = model_help()))]
    #[cfg_attr(feature = "tui", arg(help_heading = super::COMMON))]
    pub model: Option<String>,

    /// Dollars per million tokens, for a model that the price table lacks
    #[cfg_attr(
        feature = "tui",
        arg(long, value_name = "IN,OUT", allow_hyphen_values = true)
    )]
    #[serde(skip)]
    pub price: Option<Price>,
}

impl ModelOptions {
    pub(super) fn apply_to(&self, spec: &mut Spec) {
        overlay(&mut spec.model, &self.model);
        overlay(&mut spec.price, &self.price);
    }
}

/// This help is put together, so that a provider is listed in it as soon as it exists.
fn model_help() -> String {
    let forms = ModelChoice::forms();
    format!(
        "{forms}; NAME:MODEL for llamacpp, lmstudio, vllm or one of your [endpoints] \
         [default: $SPINLOOP_MODEL, then the config, then the picker]"
    )
}
