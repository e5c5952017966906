//! Servers that speak OpenAI's formats: what they say of their models, and the three that people
//! most often run themselves.

use async_trait::async_trait;
use serde_json::Value;

use super::{KeyHeader, Provider};
use crate::domain::json::{list, text};
use crate::domain::{Billing, LogFailure, Result};
use crate::model::RequestFailure;
use crate::model::catalog::{Catalog, ModelFacts, is_for_chat};
use crate::model::codec::chat::ChatCodec;
use crate::model::connection::Connection;
use crate::model::endpoint::Route;

pub const LLAMA_CPP: Provider = Provider {
    name: "llamacpp",
    title: "llama.cpp",
    address_variable: "LLAMA_CPP_API_BASE",
    default_address: Some("http://127.0.0.1:8080"),
    api_path: "/v1",
    key_variables: &[],
    key_header: KeyHeader::Bearer,
    extra_headers: &[],
    codec: |model| Box::new(ChatCodec::new(model.name)),
    falls_back_to_chat: false,
    catalog: &CompatibleCatalog,
    local_server: None,
};

pub const LM_STUDIO: Provider = Provider {
    name: "lmstudio",
    title: "LM Studio",
    address_variable: "LM_STUDIO_API_BASE",
    default_address: Some("http://127.0.0.1:1234"),
    ..LLAMA_CPP
};

pub const VLLM: Provider = Provider {
    name: "vllm",
    title: "vLLM",
    address_variable: "VLLM_API_BASE",
    default_address: Some("http://127.0.0.1:8000"),
    ..LLAMA_CPP
};

/// Where servers list a model's window. What is loaded comes before what could be.
const WINDOW_FIELDS: [&str; 7] = [
    "/meta/n_ctx",
    "/max_model_len",
    "/loaded_context_length",
    "/context_length",
    "/context_window",
    "/max_input_tokens",
    "/max_context_length",
];

/// The `owned_by` of servers that run a model themselves. Any other may relay one that is paid for.
const LLAMA_CPP_OWNER: &str = "llamacpp";
const LM_STUDIO_OWNER: &str = "organization_owner";
const SELF_HOSTING_OWNERS: [&str; 4] = [LLAMA_CPP_OWNER, LM_STUDIO_OWNER, "vllm", "sglang"];

pub struct CompatibleCatalog;

#[async_trait]
impl Catalog for CompatibleCatalog {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        let mut models = listed_by(connection).await?;
        models.retain(|model| is_for_chat(text(&model["id"])));
        let facts = |model: &Value| facts_of(text(&model["id"]), model, connection);
        Ok(models.iter().map(facts).collect())
    }

    /// A list that cannot be had does not stop a run, since the model may answer all the same.
    async fn describe(&self, connection: &Connection, name: &str) -> Result<ModelFacts> {
        let mut models = Vec::new();
        // OpenAI's own list has nothing but names.
        if connection.endpoint().is_custom
            || connection.endpoint().provider.key_variables.is_empty()
        {
            models = listed_by(connection)
                .await
                .or_log("list the models")
                .unwrap_or_default();
        }
        let listed = match &models[..] {
            // It serves its one model under any name.
            [only] if only["owned_by"] == LLAMA_CPP_OWNER => Some(only),
            models => models.iter().find(|model| model["id"] == name),
        };
        Ok(facts_of(name, listed.unwrap_or(&Value::Null), connection))
    }
}

async fn listed_by(connection: &Connection) -> Result<Vec<Value>, RequestFailure> {
    let page = connection.get_json("/models").await?;
    let mut models = list(&page["data"]).to_vec();
    // LM Studio gives the windows only in a list of its own.
    if models
        .iter()
        .any(|model| model["owned_by"] == LM_STUDIO_OWNER)
        && let Some(own) = connection
            .get_json_beside("/v1", "/api/v0/models")
            .await
            .or_log("list LM Studio's models")
    {
        for model in &mut models {
            let same = list(&own["data"]).iter().find(|it| it["id"] == model["id"]);
            for (name, value) in same.and_then(Value::as_object).into_iter().flatten() {
                model[name] = value.clone();
            }
        }
    }
    Ok(models)
}

fn facts_of(name: &str, listed: &Value, connection: &Connection) -> ModelFacts {
    let mut facts = ModelFacts::from_price_table(name);
    let window = WINDOW_FIELDS
        .iter()
        .find_map(|field| listed.pointer(field)?.as_u64());
    facts.window = window.filter(|tokens| *tokens > 0).or(facts.window);
    facts.max_output = listed["max_completion_tokens"]
        .as_u64()
        .or(facts.max_output);
    facts.parameters = listed["meta"]["n_params"].as_u64();

    let is_self_hosted = SELF_HOSTING_OWNERS.contains(&text(&listed["owned_by"]));
    let is_the_person_s = connection.endpoint().route != Route::Internet;
    if is_self_hosted && is_the_person_s {
        facts.billing = Billing::Free;
    }
    facts
}
