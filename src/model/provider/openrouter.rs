//! OpenRouter, which passes each request on to one of several hosts, and lists its own prices.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{KeyHeader, Provider, ServedModel};
use crate::domain::json::{list, number, text};
use crate::domain::{Billing, LongRates, Price, Result};
use crate::model::RequestFailure;
use crate::model::catalog::{Catalog, ModelFacts, TokenRates, per_million_tokens};
use crate::model::codec::Codec;
use crate::model::codec::chat::ChatCodec;
use crate::model::connection::Connection;

pub const PROVIDER: Provider = Provider {
    name: "openrouter",
    title: "OpenRouter",
    address_variable: "OPENROUTER_API_BASE",
    default_address: Some("https://openrouter.ai/api/v1"),
    api_path: "",
    key_variables: &["OPENROUTER_API_KEY"],
    key_header: KeyHeader::Bearer,
    extra_headers: &[],
    codec,
    falls_back_to_chat: false,
    catalog: &OpenRouterCatalog,
    local_server: None,
};

fn codec(model: &ServedModel) -> Box<dyn Codec> {
    let mut chat = ChatCodec::new(model.name);
    chat.nests_effort = true;
    // Anthropic caches a prefix only when asked to.
    if model.name.starts_with("anthropic/") {
        chat.add_field("cache_control", json!({"type": "ephemeral"}));
    }
    // Otherwise the call could be routed to a host that charges more than was reserved.
    if let Billing::Priced(price) = model.billing {
        chat.add_field("provider", json!({"max_price": highest_rates(price)}));
    }
    Box::new(chat)
}

fn highest_rates(price: Price) -> Value {
    match price.long {
        Some(long) => json!({"prompt": long.input, "completion": long.output}),
        None => json!({"prompt": price.input, "completion": price.output}),
    }
}

struct OpenRouterCatalog;

#[async_trait]
impl Catalog for OpenRouterCatalog {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        let page = connection.get_json("/models").await?;
        Ok(list(&page["data"]).iter().map(facts_of).collect())
    }

    async fn describe(&self, connection: &Connection, name: &str) -> Result<ModelFacts> {
        Ok(ModelFacts::from_list(self.list(connection).await, name))
    }
}

/// One tier that covers them all. An override for certain hours holds from the first token on.
fn dearer_tier(overrides: &[Value], price: Price) -> Option<LongRates> {
    let tier_of = |tier: &Value| LongRates {
        above: number(&tier["min_prompt_tokens"]),
        input: per_million_tokens(&tier["prompt"])
            .unwrap_or_default()
            .max(price.input),
        output: per_million_tokens(&tier["completion"])
            .unwrap_or_default()
            .max(price.output),
    };
    let tiers = overrides.iter().map(tier_of);
    let dearer = tiers.filter(|tier| tier.input > price.input || tier.output > price.output);
    dearer.reduce(|first, second| LongRates {
        above: first.above.min(second.above),
        input: first.input.max(second.input),
        output: first.output.max(second.output),
    })
}

fn facts_of(model: &Value) -> ModelFacts {
    let name = text(&model["id"]);
    let pricing = &model["pricing"];
    let rates = TokenRates {
        input: &pricing["prompt"],
        output: &pricing["completion"],
        cached: &pricing["input_cache_read"],
        cache_write: &pricing["input_cache_write"],
    };
    let mut billing = rates.billing_of(name);
    if let Billing::Priced(price) = &mut billing {
        price.long = dearer_tier(list(&pricing["overrides"]), *price).or(price.long);
    }
    let parameters = model["supported_parameters"].as_array();
    ModelFacts {
        name: name.to_owned(),
        billing,
        window: model["context_length"].as_u64(),
        max_output: model["top_provider"]["max_completion_tokens"].as_u64(),
        calls_tools: parameters.is_none_or(|parameters| parameters.contains(&"tools".into())),
        ..ModelFacts::default()
    }
}
