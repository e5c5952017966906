//! The table of providers.
//!
//! A provider is one file here and one row of [`Provider::BUILT_IN`]. Everything else, from the
//! help of `--model` to the picker, learns of it from that row.

mod anthropic;
mod compatible;
mod configured;
mod gemini;
mod litellm;
pub mod ollama;
mod openai;
mod openrouter;

use reqwest::StatusCode;

pub use self::configured::{EndpointTable, add_endpoints};

use super::catalog::{Catalog, ModelFacts, Obstacle, Unavailable};
use super::codec::Codec;
use super::connection::Connection;
use super::endpoint::Endpoint;
use super::failure::{FailureKind, RequestFailure};
use super::{DEFAULT_WINDOW, Endpoints, Settings};
use crate::domain::Billing;
use crate::host;

/// A service that answers requests for a model.
pub struct Provider {
    /// What its specs begin with.
    pub name: &'static str,
    /// The heading above its models in the picker.
    pub title: &'static str,
    /// The environment variable that moves the server, or the config's key with its address.
    pub(super) address_variable: &'static str,
    pub(super) default_address: Option<&'static str>,
    /// The part of the base URL that an address may leave out, such as `/v1`.
    pub(super) api_path: &'static str,
    /// The environment variables that can hold the key. The first that is set wins.
    pub(super) key_variables: &'static [&'static str],
    pub(super) key_header: KeyHeader,
    /// Names, in lower case, and values.
    pub(super) extra_headers: &'static [(&'static str, &'static str)],
    pub(super) codec: fn(&ServedModel) -> Box<dyn Codec>,
    /// A server at a custom address may have only Chat Completions, and not the codec's path.
    pub(super) falls_back_to_chat: bool,
    pub(super) catalog: &'static dyn Catalog,
    pub(super) local_server: Option<LocalServer>,
}

/// How a key is sent.
pub enum KeyHeader {
    /// As `Authorization: Bearer KEY`.
    Bearer,
    /// As the whole value of this header, whose name is in lower case.
    Named(&'static str),
}

/// What differs about a server that people install and run themselves.
pub struct LocalServer {
    pub program: &'static str,
    /// Makes a URL of what the address variable holds.
    pub complete_address: fn(&str) -> String,
    /// The window of a model that does not state one.
    pub usual_window: u64,
    /// The window costs memory here, so a model gets at most this unless `--context` says so.
    pub largest_window: u64,
    pub install_help: &'static str,
    pub start_help: &'static str,
    pub first_model_help: fn() -> String,
}

/// The model that a codec is made for.
pub struct ServedModel<'a> {
    pub name: &'a str,
    pub facts: &'a ModelFacts,
    /// The window and the billing that hold in this run, which may differ from the facts.
    pub window: u64,
    pub billing: Billing,
    pub settings: &'a Settings,
}

impl Provider {
    /// In the order in which they are shown.
    pub const BUILT_IN: &[&Self] = &[
        &ollama::PROVIDER,
        &openai::PROVIDER,
        &anthropic::PROVIDER,
        &gemini::PROVIDER,
        &openrouter::PROVIDER,
        &litellm::PROVIDER,
    ];

    /// Servers that are shown only where they are found running.
    const LOOKED_FOR: &[&Self] = &[
        &compatible::LLAMA_CPP,
        &compatible::LM_STUDIO,
        &compatible::VLLM,
    ];

    /// Every provider, with the person's own first.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<&Self> = configured::all().iter().collect();
        all.extend(Self::BUILT_IN);
        all.extend(Self::LOOKED_FOR.iter().filter(|it| !it.is_configured()));
        all
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all()
            .into_iter()
            .find(|provider| provider.name == name)
    }

    pub(super) fn is_configured(&self) -> bool {
        configured::all().iter().any(|it| it.name == self.name)
    }

    pub fn is_only_looked_for(&self) -> bool {
        !self.is_configured() && Self::LOOKED_FOR.iter().any(|it| it.name == self.name)
    }

    /// What `--model` takes for one of its models.
    pub fn spec_of(&self, model: &str) -> String {
        format!("{}:{model}", self.name)
    }

    /// True for a server that people run themselves.
    pub fn is_local(&self) -> bool {
        self.local_server.is_some()
    }

    /// The models that the person's key or server can use for a loop.
    pub async fn models(&self, endpoints: &Endpoints) -> Result<Vec<ModelFacts>, Unavailable> {
        let connection = endpoints.of(self).and_then(Connection::open);
        let connection = connection.map_err(|error| Unavailable::because_of(&error))?;
        let listed = self.catalog.list(&connection).await;
        let Some(server) = &self.local_server else {
            return listed.map_err(|failure| Unavailable::because_of(&failure.into_input_error()));
        };
        match listed {
            Ok(models) if models.is_empty() => Err(Unavailable {
                obstacle: Obstacle::NoModels,
                fix: (server.first_model_help)(),
            }),
            Ok(models) => Ok(models),
            Err(failure) => Err(server.unavailable_after(failure, connection.endpoint())),
        }
    }

    /// The window that a model gets when the run asks for none.
    pub(super) fn window_for(&self, facts: &ModelFacts) -> u64 {
        match &self.local_server {
            Some(server) => {
                let own = facts.window.unwrap_or(server.usual_window);
                own.min(server.largest_window)
            }
            None => facts.window.unwrap_or(DEFAULT_WINDOW),
        }
    }

    pub(super) fn unreachable_help(&self) -> String {
        let variable = self.address_variable;
        match &self.local_server {
            Some(server) => format!("{}, or set {variable}", server.start_help),
            None if self.is_only_looked_for() => format!("start {}, or set {variable}", self.title),
            None => format!("check the network and {variable}"),
        }
    }

    pub(super) fn refusal_help(&self, status: StatusCode) -> Option<String> {
        let key_is_refused = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
        if status.is_redirection() {
            let variable = self.address_variable;
            Some(format!(
                "redirects are not followed; set {variable} to the final address"
            ))
        } else if key_is_refused && !self.key_variables.is_empty() {
            Some(format!("check {}", self.key_variables.join(" or ")))
        } else if key_is_refused && (self.is_configured() || self.is_only_looked_for()) {
            let name = self.name;
            Some(format!(
                "name its key's variable as key_env under [endpoints.{name}] in config.toml"
            ))
        } else {
            None
        }
    }
}

impl LocalServer {
    fn unavailable_after(&self, failure: RequestFailure, endpoint: &Endpoint) -> Unavailable {
        let is_installed = host::find_program(self.program).is_some();
        let is_unreachable = failure.kind == FailureKind::Unreachable;
        let mut unavailable = Unavailable::because_of(&failure.into_input_error());
        if is_installed && is_unreachable {
            unavailable.obstacle = Obstacle::NotRunning;
        }
        // Whoever has set an address means a server elsewhere, and needs no program here.
        if !is_installed && !endpoint.address_is_set {
            unavailable.fix = self.install_help.to_owned();
        }
        unavailable
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `host` lies below this module, so it has a list of its own.
    #[test]
    fn every_provider_s_key_is_withheld_from_commands() {
        for provider in Provider::BUILT_IN {
            for variable in provider.key_variables {
                assert!(
                    host::PROVIDER_KEYS.contains(variable),
                    "add {variable} to PROVIDER_KEYS in src/host/secrets.rs"
                );
            }
        }
    }
}
