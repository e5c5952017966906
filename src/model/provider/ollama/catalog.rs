//! The models that an Ollama server has, and what each of them can do.
//!
//! Its list gives only names and sizes, so each model is also asked about by itself.

use async_trait::async_trait;
use futures_util::future::join_all;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::pull_help;
use crate::domain::json::{list, text};
use crate::domain::{Billing, Error, LogFailure, Result};
use crate::model::catalog::{Catalog, ModelFacts};
use crate::model::connection::Connection;
use crate::model::endpoint::{Endpoint, Route};
use crate::model::failure::{FailureKind, RequestFailure};

pub struct OllamaCatalog;

#[async_trait]
impl Catalog for OllamaCatalog {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        let tags = connection.get_json("/api/tags").await?;
        let mut descriptions = Vec::new();
        for tag in list(&tags["models"]) {
            descriptions.push(self.describe_tag(connection, tag));
        }
        Ok(join_all(descriptions).await.into_iter().flatten().collect())
    }

    async fn describe(&self, connection: &Connection, name: &str) -> Result<ModelFacts> {
        let question = json!({"model": name});
        match connection.post_json("/api/show", &question).await {
            Ok(description) => {
                let mut facts = facts_of(name, &description)?;
                if may_be_paid_for(connection.endpoint()) {
                    facts.billing = Billing::Unknown;
                }
                Ok(facts)
            }
            Err(failure) if failure.kind == FailureKind::Refused(StatusCode::NOT_FOUND) => {
                Err(Error::input(format!("Ollama has no model `{name}`")).help(pull_help(name)))
            }
            Err(failure) => Err(failure.into_input_error()),
        }
    }
}

impl OllamaCatalog {
    /// Gives `None` for an installed model that cannot run a loop.
    async fn describe_tag(&self, connection: &Connection, tag: &Value) -> Option<ModelFacts> {
        let name = text(&tag["name"]).trim_end_matches(":latest");
        let described = self.describe(connection, name).await;
        let mut facts = described.or_log("offer an installed model")?;
        // Of a cloud model, this machine has only a note of where it is.
        facts.size = tag["size"]
            .as_u64()
            .filter(|_| facts.billing == Billing::Free);
        Some(facts)
    }
}

/// A configured server in this format may be anyone's.
fn may_be_paid_for(endpoint: &Endpoint) -> bool {
    let takes_a_key = !endpoint.provider.key_variables.is_empty();
    endpoint.provider.is_configured() && (takes_a_key || endpoint.route == Route::Internet)
}

fn facts_of(name: &str, description: &Value) -> Result<ModelFacts> {
    let capabilities = &description["capabilities"];
    let has = |capability: &str| list(capabilities).iter().any(|listed| listed == capability);
    if has("embedding") && !has("completion") {
        let message = format!("`{name}` is an embedding model, and cannot run a loop");
        return Err(Error::input(message).help("`spinloop-tui models` lists those that can"));
    }
    // A cloud model is only relayed by the local server, and is paid for by subscription.
    let billing = if description["remote_host"].is_string() {
        Billing::Plan
    } else {
        Billing::Free
    };
    Ok(ModelFacts {
        name: name.to_owned(),
        billing,
        window: context_length(&description["model_info"]),
        // An old server lists no capabilities at all.
        calls_tools: has("tools") || capabilities.is_null(),
        thinks: has("thinking"),
        parameters: parameters(description),
        ..ModelFacts::default()
    })
}

/// The exact count, or else the rounded one, as in `1.7B` and `135M`.
fn parameters(description: &Value) -> Option<u64> {
    let exact = description["model_info"]["general.parameter_count"].as_u64();
    exact.filter(|count| *count > 0).or_else(|| {
        let rounded = text(&description["details"]["parameter_size"]);
        let (number, unit) = [("M", 1e6), ("B", 1e9), ("T", 1e12)]
            .into_iter()
            .find_map(|(letter, unit)| Some((rounded.strip_suffix(letter)?, unit)))?;
        Some((number.parse::<f64>().ok()? * unit) as u64)
    })
}

/// The key is named for the model's architecture, as in `llama.context_length`.
fn context_length(info: &Value) -> Option<u64> {
    let ending = format!("{}.context_length", text(&info["general.architecture"]));
    let mut entries = info.as_object()?.iter();
    let (_, length) = entries.find(|(key, _)| key.ends_with(&ending))?;
    length.as_u64()
}
