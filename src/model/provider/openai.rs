//! OpenAI, and any server that imitates it at `OPENAI_BASE_URL`.

use super::compatible::CompatibleCatalog;
use super::{KeyHeader, Provider};
use crate::model::codec::responses::ResponsesCodec;

pub const PROVIDER: Provider = Provider {
    name: "openai",
    title: "OpenAI",
    address_variable: "OPENAI_BASE_URL",
    default_address: Some("https://api.openai.com/v1"),
    api_path: "",
    key_variables: &["OPENAI_API_KEY"],
    key_header: KeyHeader::Bearer,
    extra_headers: &[],
    // OpenAI's recent models cannot both reason and call tools through Chat Completions.
    codec: |model| Box::new(ResponsesCodec::new(model.name)),
    falls_back_to_chat: true,
    catalog: &CompatibleCatalog,
    local_server: None,
};
