//! What the config and the environment say about models, gathered once for a whole process.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::{Map, Value};

use super::{Endpoints, Provider};
use crate::domain::{Billing, Price, Spec};

#[derive(Clone)]
pub struct Settings {
    pub endpoints: Endpoints,
    /// By model spec or bare name.
    pub prices: HashMap<String, Price>,
    /// Sent as the `options` of every request to Ollama.
    pub ollama_options: Map<String, Value>,
    /// The pause between the words of a scripted reply.
    pub pace: Duration,
}

impl Settings {
    /// The environment's addresses and keys, with nothing configured.
    pub fn from_env() -> Self {
        Self {
            endpoints: Endpoints::from_env(),
            prices: HashMap::new(),
            ollama_options: Map::new(),
            pace: Duration::ZERO,
        }
    }

    /// The config's price for a model. One under its whole spec wins over one under its name.
    pub fn configured_price(&self, provider: &Provider, name: &str) -> Option<Price> {
        let by_spec = self.prices.get(&provider.spec_of(name));
        by_spec.or(self.prices.get(name)).copied()
    }

    /// How a model is billed in a run: by `--price`, else the config, else as its catalog lists.
    pub(super) fn billing_in(
        &self,
        run: &Spec,
        provider: &Provider,
        name: &str,
        listed: Billing,
    ) -> Billing {
        let configured = self.configured_price(provider, name);
        let billing = configured.map_or(listed, Billing::Priced);
        // `--price` is for the run's own model, and for any other that nothing else prices.
        let is_own_model = run.model == provider.spec_of(name);
        let given = run
            .price
            .filter(|_| is_own_model || billing == Billing::Unknown);
        match (given.or(configured), listed) {
            (Some(price), Billing::Priced(listed)) => {
                Billing::Priced(price.with_surcharges_of(listed))
            }
            (Some(price), _) => Billing::Priced(price),
            (None, _) => listed,
        }
    }
}
