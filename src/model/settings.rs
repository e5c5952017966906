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
    /// A script is free, unless a demo makes up a price so that there is money to show.
    pub script_price: Option<Price>,
}

impl Settings {
    /// The environment's addresses and keys, with nothing configured.
    pub fn from_env() -> Self {
        Self {
            endpoints: Endpoints::from_env(),
            prices: HashMap::new(),
            ollama_options: Map::new(),
            pace: Duration::ZERO,
            script_price: None,
        }
    }

    /// The config's price for a model. One under its whole spec wins over one under its name.
    pub fn configured_price(&self, spec: &str, name: &str) -> Option<Price> {
        self.prices.get(spec).or(self.prices.get(name)).copied()
    }

    /// How a model is billed in a run: by `--price`, else the config, else as its catalog lists.
    pub(super) fn billing_in(
        &self,
        run: &Spec,
        provider: &Provider,
        name: &str,
        listed: Billing,
    ) -> Billing {
        let configured = self.configured_price(&provider.spec_of(name), name);
        let billing = configured.map_or(listed, Billing::Priced);
        // `--price` is for the run's own model, and for any other that nothing else prices. But
        // that the first model is free says nothing of the one that takes over from it.
        let spec = provider.spec_of(name);
        let is_free = run
            .price
            .is_some_and(|it| it.input.is_zero() && it.output.is_zero());
        let may_borrow = !(is_free && run.next_models.contains(&spec));
        let takes_the_given_price =
            run.model == spec || (billing == Billing::Unknown && may_borrow);
        let given = if takes_the_given_price {
            run.price
        } else {
            None
        };
        match (given.or(configured), listed) {
            (Some(price), Billing::Priced(listed)) => {
                Billing::Priced(price.with_surcharges_of(listed))
            }
            (Some(price), _) => Billing::Priced(price),
            (None, _) => listed,
        }
    }
}
