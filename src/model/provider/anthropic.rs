//! Anthropic.

use serde_json::Value;

use super::{KeyHeader, Provider};
use crate::domain::json::{list, text};
use crate::model::catalog::PagedNames;
use crate::model::codec::anthropic::AnthropicCodec;

pub const PROVIDER: Provider = Provider {
    name: "anthropic",
    title: "Anthropic",
    address_variable: "ANTHROPIC_BASE_URL",
    default_address: Some("https://api.anthropic.com"),
    api_path: "/v1",
    key_variables: &["ANTHROPIC_API_KEY"],
    key_header: KeyHeader::Named("x-api-key"),
    extra_headers: &[("anthropic-version", "2026-10-21")],
    codec: |model| Box::new(AnthropicCodec::new(model.name)),
    falls_back_to_chat: false,
    catalog: &PagedNames {
        size_parameter: "limit",
        cursor_parameter: "after_id",
        names_on,
        cursor_after,
    },
    local_server: None,
};

fn names_on(page: &Value) -> Vec<&str> {
    let models = list(&page["data"]);
    models.iter().map(|model| text(&model["id"])).collect()
}

fn cursor_after(page: &Value) -> Option<&str> {
    if page["has_more"] == true {
        page["last_id"].as_str()
    } else {
        None
    }
}
