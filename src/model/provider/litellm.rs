//! A LiteLLM proxy, whose models are groups that its owner has named and priced.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{KeyHeader, Provider, ServedModel};
use crate::domain::json::{list, text};
use crate::domain::{LogFailure, Result};
use crate::model::RequestFailure;
use crate::model::catalog::{Catalog, ModelFacts, NamesOnly, TokenRates};
use crate::model::codec::Codec;
use crate::model::codec::chat::ChatCodec;
use crate::model::connection::Connection;

pub const PROVIDER: Provider = Provider {
    name: "litellm",
    title: "LiteLLM",
    address_variable: "LITELLM_PROXY_API_BASE",
    default_address: None,
    api_path: "",
    key_variables: &["LITELLM_PROXY_API_KEY"],
    key_header: KeyHeader::Bearer,
    extra_headers: &[("x-litellm-include-cost-in-streaming-usage", "true")],
    codec,
    falls_back_to_chat: false,
    catalog: &LiteLlmCatalog,
    local_server: None,
};

fn codec(model: &ServedModel) -> Box<dyn Codec> {
    let mut chat = ChatCodec::new(model.name);
    // Anthropic caches a prefix only when asked to.
    if model.name.contains("claude") {
        let last_message = json!([{"location": "message", "index": -1}]);
        chat.add_field("cache_control_injection_points", last_message);
    }
    Box::new(chat)
}

struct LiteLlmCatalog;

#[async_trait]
impl Catalog for LiteLlmCatalog {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        match model_groups(connection).await.or_log("list the groups") {
            Some(groups) => Ok(groups),
            // A key that may not see the groups can still see their names.
            None => NamesOnly.list(connection).await,
        }
    }

    async fn describe(&self, connection: &Connection, name: &str) -> Result<ModelFacts> {
        Ok(ModelFacts::from_list(model_groups(connection).await, name))
    }
}

async fn model_groups(connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
    // LiteLLM keeps its own routes beside `/v1`.
    let page = connection
        .get_json_beside("/v1", "/model_group/info")
        .await?;
    let groups = list(&page["data"]).iter();
    let for_chat = groups.filter(|group| group["mode"] != "embedding");
    Ok(for_chat.map(facts_of).collect())
}

fn facts_of(group: &Value) -> ModelFacts {
    let name = text(&group["model_group"]);
    let rates = TokenRates {
        input: &group["input_cost_per_token"],
        output: &group["output_cost_per_token"],
        cached: &group["cache_read_input_token_cost"],
        cache_write: &group["cache_creation_input_token_cost"],
    };
    ModelFacts {
        name: name.to_owned(),
        billing: rates.billing_of(name),
        window: token_limit(&group["max_input_tokens"]),
        max_output: token_limit(&group["max_output_tokens"]),
        calls_tools: true,
        ..ModelFacts::default()
    }
}

/// LiteLLM writes its limits as floats.
fn token_limit(limit: &Value) -> Option<u64> {
    Some(limit.as_f64()? as u64)
}
