//! Ollama, which runs models on the person's own machine, for free and without a key.

mod address;
mod catalog;
mod download;

pub use self::address::complete_address;
pub use self::download::pull;

use self::catalog::OllamaCatalog;
use super::{KeyHeader, LocalServer, Provider, ServedModel};
use crate::model::codec::Codec;
use crate::model::codec::ollama::OllamaCodec;

pub const PROVIDER: Provider = Provider {
    name: "ollama",
    title: "Ollama, on this machine",
    address_variable: "OLLAMA_HOST",
    default_address: Some("127.0.0.1:11434"),
    api_path: "",
    key_variables: &[],
    key_header: KeyHeader::Bearer,
    extra_headers: &[],
    codec,
    falls_back_to_chat: false,
    catalog: &OllamaCatalog,
    local_server: Some(LocalServer {
        program: "ollama",
        complete_address,
        usual_window: 4096,
        largest_window: 32_768,
        install_help: "install it from ollama.com",
        start_help: "start it with `ollama serve`",
        first_model_help: || pull_help(FIRST_MODEL),
    }),
};

/// What we suggest to someone who has no model: it is small, and able to call tools.
pub const FIRST_MODEL: &str = "qwen3:4b";

fn codec(model: &ServedModel) -> Box<dyn Codec> {
    Box::new(OllamaCodec {
        model: model.name.to_owned(),
        window: model.window,
        calls_tools: model.facts.calls_tools,
        thinks: model.facts.thinks,
        options: model.settings.ollama_options.clone(),
    })
}

fn pull_help(model: &str) -> String {
    format!("run `ollama pull {model}`")
}
