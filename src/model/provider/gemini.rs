//! Google's Gemini API.

use serde_json::Value;

use super::{KeyHeader, Provider};
use crate::domain::json::{list, text};
use crate::model::catalog::PagedNames;
use crate::model::codec::gemini::GeminiCodec;

pub const PROVIDER: Provider = Provider {
    name: "gemini",
    title: "Gemini",
    address_variable: "GOOGLE_GEMINI_BASE_URL",
    default_address: Some("https://generativelanguage.googleapis.com"),
    api_path: "/v1beta",
    key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    key_header: KeyHeader::Named("x-goog-api-key"),
    extra_headers: &[],
    codec: |model| Box::new(GeminiCodec::new(model.name)),
    falls_back_to_chat: false,
    catalog: &PagedNames {
        size_parameter: "pageSize",
        cursor_parameter: "pageToken",
        names_on,
        cursor_after: |page| page["nextPageToken"].as_str(),
    },
    local_server: None,
};

fn names_on(page: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    for model in list(&page["models"]) {
        let methods = list(&model["supportedGenerationMethods"]);
        if methods.iter().any(|method| method == "generateContent") {
            names.push(text(&model["name"]).trim_start_matches("models/"));
        }
    }
    names
}
