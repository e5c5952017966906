//! The providers that `[endpoints.NAME]` adds in the config.
//!
//! Like the environment, the config is read once and holds for the whole process. So these join the
//! table of providers for good, and a spec means the same wherever it is parsed.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};

use super::compatible::{self, CompatibleCatalog};
use super::{Provider, anthropic, gemini, ollama, openai};
use crate::domain::{Error, ModelSpec, Result};
use crate::host::Secrets;

static CONFIGURED: OnceLock<Vec<Provider>> = OnceLock::new();

/// One table under `[endpoints]`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct EndpointTable {
    url: String,
    #[serde(default)]
    format: WireFormat,
    /// The name of the variable that holds the key.
    key_env: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum WireFormat {
    #[default]
    Chat,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

pub fn all() -> &'static [Provider] {
    CONFIGURED.get().map_or(&[], Vec::as_slice)
}

/// Adds the config's endpoints to the table, and keeps their keys from commands and records.
pub fn add_endpoints(tables: &BTreeMap<String, EndpointTable>) -> Result<()> {
    if tables.is_empty() || CONFIGURED.get().is_some() {
        return Ok(());
    }
    let providers = tables.iter().map(|(name, table)| table.provider(name));
    let providers = providers.collect::<Result<_>>()?;
    CONFIGURED.get_or_init(|| providers);

    let variables = tables.values().filter_map(|table| table.key_env.clone());
    let headers = tables.values().flat_map(|table| table.headers.clone());
    Secrets::add_configured(variables.collect(), headers.collect());
    Ok(())
}

impl EndpointTable {
    fn provider(&self, name: &str) -> Result<Provider> {
        check_name(name)?;
        self.check_values(name)?;
        let base = self.format.provider();
        let mut headers = base.extra_headers.to_vec();
        for (header, value) in &self.headers {
            if HeaderName::try_from(header).is_err() || HeaderValue::try_from(value).is_err() {
                let cause = format!("the header `{header}` of [endpoints.{name}] cannot be sent");
                return Err(Error::input(cause).help("write it in ASCII, on one line"));
            }
            headers.push((for_good(&header.to_lowercase()), for_good(value)));
        }
        // A gateway may keep the API anywhere, so only a bare address gets the usual path.
        let url = self.url.trim_end_matches('/');
        let url = url.strip_suffix("/chat/completions").unwrap_or(url);
        let has_a_path = Url::parse(url).is_ok_and(|url| url.path() != "/");
        let api_path = match self.format {
            WireFormat::Chat | WireFormat::Responses if has_a_path => "",
            WireFormat::Chat | WireFormat::Responses => "/v1",
            _ => base.api_path,
        };
        Ok(Provider {
            name: for_good(name),
            title: for_good(&format!("{name}, from the config")),
            address_variable: for_good(&format!("endpoints.{name}.url")),
            default_address: Some(for_good(url)),
            api_path,
            key_variables: Vec::from_iter(self.key_env.as_deref().map(for_good)).leak(),
            extra_headers: headers.leak(),
            ..base
        })
    }

    fn check_values(&self, name: &str) -> Result<()> {
        if self.url.contains('?') {
            let cause = format!("the url of [endpoints.{name}] has a query, which is not sent");
            return Err(Error::input(cause).help("give the address up to the API's path"));
        }
        // The value is not repeated, since it may well be the key.
        let is_a_name = |it: &String| it.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        if !self.key_env.iter().all(is_a_name) {
            let cause = format!("the key_env of [endpoints.{name}] is not a variable's name");
            return Err(Error::input(cause).help("put the key in a variable, and name that"));
        }
        Ok(())
    }
}

impl WireFormat {
    /// The built-in provider that an endpoint of this format is like.
    fn provider(self) -> Provider {
        match self {
            Self::Chat => compatible::LLAMA_CPP,
            Self::Responses => openai::PROVIDER,
            Self::Anthropic => Provider {
                catalog: &CompatibleCatalog,
                ..anthropic::PROVIDER
            },
            Self::Gemini => gemini::PROVIDER,
            Self::Ollama => ollama::PROVIDER,
        }
    }
}

/// An endpoint may take the name of a server that is only looked for, and so say where that is.
fn check_name(name: &str) -> Result<()> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    if name.is_empty() || !name.chars().all(is_plain) {
        let cause = format!("`{name}` cannot be an endpoint's name");
        return Err(Error::input(cause).help("use letters, digits, - and _"));
    }
    let mut taken = Provider::BUILT_IN.iter().map(|provider| provider.name);
    if taken.any(|it| it == name)
        || [ModelSpec::CLI_PREFIX, ModelSpec::SCRIPT_PREFIX].contains(&name)
    {
        let cause = format!("[endpoints.{name}] has a name that is built in");
        return Err(Error::input(cause).help(format!("call it something else, such as my-{name}")));
    }
    Ok(())
}

fn for_good(text: &str) -> &'static str {
    text.to_owned().leak()
}
