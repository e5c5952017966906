//! `models` lists what can be used here.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::server::{Server, ok};

#[derive(Deserialize)]
struct Offer {
    spec: String,
    /// Dollars per million tokens, in and out.
    price: Option<[f64; 2]>,
}

fn offers_of(server: &Server) -> Vec<Offer> {
    Project::empty().served_by(server).spinloop("models").json()
}

#[test]
fn a_model_that_only_embeds_is_left_out() {
    let offers = offers_of(&Server::answering([]));

    let specs: Vec<_> = offers.iter().map(|offer| &offer.spec).collect();
    assert_eq!(specs, ["ollama:m"]);
}

/// Anthropic's and Gemini's catalogues have two pages. OpenAI and OpenRouter share a path.
fn catalogue_page(path: &str) -> Value {
    match path {
        "/v1/models?limit=1000" => {
            json!({"data": [{"id": "claude-sonnet-5"}], "has_more": true, "last_id": "a"})
        }
        "/v1/models?limit=1000&after_id=a" => {
            json!({"data": [{"id": "claude-next"}], "has_more": false})
        }
        "/v1beta/models?pageSize=1000" => {
            json!({"models": [{"name": "models/embed"}], "nextPageToken": "b="})
        }
        "/v1beta/models?pageSize=1000&pageToken=b%3D" => json!({"models": [{
            "name": "models/gemini-4-neon",
            "supportedGenerationMethods": ["generateContent"],
        }]}),
        "/models" => json!({"data": [{
            "id": "x",
            "pricing": {"prompt": "0.000001", "completion": "0.000002"},
        }]}),
        "/model_group/info" => json!({"data": [{
            "model_group": "house",
            "input_cost_per_token": 3e-6,
            "output_cost_per_token": 4e-6,
        }]}),
        _ => json!({}),
    }
}

#[test]
fn every_page_of_each_provider_is_listed_with_the_known_prices() {
    let server = Server::new(|request| ok(&catalogue_page(&request.path).to_string()));

    let offers = offers_of(&server);

    let input_prices: Vec<_> = offers
        .iter()
        .map(|offer| (offer.spec.as_str(), offer.price.map(|[input, _]| input)))
        .collect();
    let expected = [
        ("openai:x", None),
        ("anthropic:claude-next", None),
        ("anthropic:claude-sonnet-5", Some(2.0)),
        ("gemini:gemini-4-neon", Some(3.0)),
        ("openrouter:x", Some(1.0)),
        ("litellm:house", Some(3.0)),
    ];
    assert_eq!(input_prices, expected);
}
