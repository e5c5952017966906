//! Ollama, which runs models on the person's own machine, for free and without a key.

use std::net::Ipv6Addr;

use async_trait::async_trait;
use futures_util::future::join_all;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::{KeyHeader, LocalServer, Provider, ServedModel};
use crate::domain::json::{list, number, text};
use crate::domain::{Billing, Error, LogFailure, Result};
use crate::model::catalog::{Catalog, ModelFacts};
use crate::model::codec::Codec;
use crate::model::codec::ollama::OllamaCodec;
use crate::model::connection::{Connection, next_chunk};
use crate::model::failure::FailureKind;
use crate::model::framing::Framer;
use crate::model::{Endpoints, RequestFailure};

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

/// Reads `OLLAMA_HOST` as Ollama's own client does. People set it for the server, so it may name
/// only what that listens on.
fn complete_address(setting: &str) -> String {
    let setting = setting.trim_matches([' ', '\t', '"', '\'']);
    let (scheme, rest) = setting.split_once("://").unwrap_or(("http", setting));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = split_off_port(authority);
    let port = match port {
        "" if !setting.contains("://") => "11434",
        "" if scheme == "https" => "443",
        "" => "80",
        given => given,
    };
    format!("{scheme}://{}:{port}{path}", reachable_host(host))
}

/// The port is empty if there is none. The colons of an IPv6 address do not begin one.
fn split_off_port(authority: &str) -> (&str, &str) {
    if authority.parse::<Ipv6Addr>().is_ok() || authority.ends_with(']') {
        return (authority, "");
    }
    authority.rsplit_once(':').unwrap_or((authority, ""))
}

/// A server that listens on every address is reached through loopback.
fn reachable_host(host: &str) -> String {
    match host.trim_matches(['[', ']']) {
        "" | "0.0.0.0" => "127.0.0.1".to_owned(),
        "::" => "[::1]".to_owned(),
        ipv6 if ipv6.contains(':') => format!("[{ipv6}]"),
        name => name.to_owned(),
    }
}

struct OllamaCatalog;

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
            Ok(description) => facts_of(name, &description),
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
        facts.size = tag["size"].as_u64();
        Some(facts)
    }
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
        ..ModelFacts::default()
    })
}

/// The key is named for the model's architecture, as in `llama.context_length`.
fn context_length(info: &Value) -> Option<u64> {
    let ending = format!("{}.context_length", text(&info["general.architecture"]));
    let mut entries = info.as_object()?.iter();
    let (_, length) = entries.find(|(key, _)| key.ends_with(&ending))?;
    length.as_u64()
}

/// Downloads a model. `progress` gets Ollama's status, and the fraction done where there is one.
pub async fn pull(
    endpoints: &Endpoints,
    model: &str,
    mut progress: impl FnMut(&str, Option<f64>),
) -> Result<()> {
    let connection = Connection::open(endpoints.of(&PROVIDER)?)?;
    let body = json!({"model": model}).to_string().into();
    let sent = connection.post("/api/pull", body).await;
    let mut response = sent.map_err(RequestFailure::into_input_error)?;
    let mut framer = Framer::new();
    let mut is_open = true;
    while is_open {
        match next_chunk(&mut response).await {
            Some(chunk) => framer.push(&chunk),
            None => {
                framer.close();
                is_open = false;
            }
        }
        while let Some(Ok(line)) = framer.next_event() {
            if let Some(error) = line["error"].as_str() {
                return Err(Error::failed(format!("cannot pull {model}: {error}")));
            }
            match text(&line["status"]) {
                "success" => return Ok(()),
                status => progress(status, fraction_done(&line)),
            }
        }
    }
    let message = format!("the download of {model} broke off");
    Err(Error::failed(message).help("try again; it goes on where it was"))
}

fn fraction_done(line: &Value) -> Option<f64> {
    match number(&line["total"]) {
        0 => None,
        total => Some(number(&line["completed"]) as f64 / total as f64),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_the_host_is_understood() {
        for (setting, url) in [
            ("0.0.0.0", "http://127.0.0.1:11434"),
            (":1234", "http://127.0.0.1:1234"),
            ("box", "http://box:11434"),
            (" \"box:99\" ", "http://box:99"),
            ("::1", "http://[::1]:11434"),
            ("::", "http://[::1]:11434"),
            ("[::]:5", "http://[::1]:5"),
            ("[::1]", "http://[::1]:11434"),
            ("[::1]:1337", "http://[::1]:1337"),
            ("http://box", "http://box:80"),
            ("https://box/llm", "https://box:443/llm"),
        ] {
            assert_eq!(complete_address(setting), url);
        }
    }
}
