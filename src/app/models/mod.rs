//! The models that can be used here, and for each that cannot, the one line that fixes it.
//!
//! Everything here blocks while servers answer, so a screen calls it from another thread.

mod fitness;
mod offer;
mod ollama_setup;

use std::io::ErrorKind;
use std::path::PathBuf;

use futures_util::future::join_all;
pub use offer::{Availability, Offer};
pub use ollama_setup::{FIRST_PULL, pull_first, start_ollama};

use super::App;
use crate::agent_cli::AgentCli;
use crate::domain::{Error, LogFailure, Result};
use crate::host;
use crate::model::{ModelChoice, Provider, ollama};

/// Somewhere that models come from.
#[derive(Clone, Copy)]
pub enum OfferSource {
    Provider(&'static Provider),
    AgentClis,
}

impl OfferSource {
    /// The sources that have to be asked, and may be slow to answer.
    pub fn providers() -> Vec<Self> {
        Provider::all().into_iter().map(Self::Provider).collect()
    }

    /// It is not worth a line until it is found.
    pub fn is_only_looked_for(self) -> bool {
        matches!(self, Self::Provider(provider) if provider.is_only_looked_for())
    }

    /// What its models' specs begin with.
    pub fn name(self) -> &'static str {
        match self {
            Self::Provider(provider) => provider.name,
            Self::AgentClis => "cli",
        }
    }

    /// The heading above its models in a list.
    pub fn title(self) -> &'static str {
        match self {
            Self::Provider(provider) => provider.title,
            Self::AgentClis => "Agent CLIs",
        }
    }

    /// Its models run on the person's own machine.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Provider(provider) if provider.is_local())
    }

    /// Its models, with the recommended one first. A provider that is unavailable has one offer,
    /// which says why.
    pub fn offers(self, app: &App) -> Vec<Offer> {
        let asked = match self {
            Self::Provider(provider) => {
                host::block_on(async { Ok(offer::of_provider(provider, &app.models).await) })
            }
            Self::AgentClis => return agent_clis(),
        };
        asked.or_log("list a provider's models").unwrap_or_default()
    }
}

impl PartialEq for OfferSource {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

/// The offers of every source. The providers are all asked at once.
pub fn all(app: &App) -> Result<Vec<Offer>> {
    let providers = Provider::all().into_iter();
    let asking = providers.map(|provider| offer::of_provider(provider, &app.models));
    let served = host::block_on(async { Ok(join_all(asking).await) })?;
    Ok(served.into_iter().flatten().chain(agent_clis()).collect())
}

fn agent_clis() -> Vec<Offer> {
    let clis = AgentCli::ALL.iter();
    clis.map(|cli| offer::of_agent_cli(cli)).collect()
}

/// Whether `--model` would take this text, even if no listing has it.
pub fn is_model_spec(text: &str) -> bool {
    ModelChoice::parse(text).is_ok()
}

/// The model that `--provider` stands for: the config's, or else the provider's usual one.
pub fn default_of(app: &App, provider: &str) -> Result<String> {
    let (prefix, usual) = match provider {
        "claude" | "anthropic" => ("anthropic", "claude-sonnet-5-5"),
        "openai" => ("openai", "gpt-6.1-terra"),
        "gemini" => ("gemini", "gemini-3.8-flash"),
        // What Ollama has differs from machine to machine.
        "ollama" => ("ollama", ""),
        _ => {
            return Err(Error::input(format!("`{provider}` is not a provider"))
                .help("use gemini, claude, ollama or openai, or give --model"));
        }
    };
    let configured = app.config.providers.get(provider);
    match configured.map_or(usual, String::as_str) {
        "" => recommended_by_ollama(app),
        spec if is_model_spec(spec) => Ok(spec.to_owned()),
        name => Ok(format!("{prefix}:{name}")),
    }
}

fn recommended_by_ollama(app: &App) -> Result<String> {
    let none = Error::input("Ollama has no model to offer");
    let offers = OfferSource::Provider(&ollama::PROVIDER).offers(app);
    match offers.into_iter().next() {
        Some(first) if first.is_available() => Ok(first.spec),
        Some(unavailable) => Err(none.help(unavailable.note)),
        None => Err(none),
    }
}

/// The picker's last choice.
pub fn remembered(app: &App) -> Option<String> {
    match std::fs::read_to_string(last_model_file(app)) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => read.or_log("read the last choice of a model"),
    }
}

/// Keeps a choice for the next time. Forgetting it is no reason to refuse it, so this cannot fail.
pub fn remember(app: &App, spec: &str) {
    host::fs::private_dir(&app.dirs.data)
        .and_then(|()| host::fs::write_whole(&last_model_file(app), spec.as_bytes()))
        .or_log("remember the choice of a model");
}

fn last_model_file(app: &App) -> PathBuf {
    app.dirs.data.join("last-model")
}
