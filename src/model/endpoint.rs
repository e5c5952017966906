//! Each provider's address and key, and the rules that keep the key from going anywhere else.
//!
//! This is the only place that reads them from the environment. Nothing here prints a key, which
//! is why no type implements `Debug`.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderValue};

use super::provider::{KeyHeader, Provider};
use crate::domain::{Error, Result};
use crate::host;

/// The endpoint of every provider, or why it has none. A provider that is not set up is an error
/// only for whoever asks for it.
#[derive(Clone)]
pub struct Endpoints(Arc<HashMap<&'static str, Result<Endpoint>>>);

impl Endpoints {
    pub fn from_env() -> Self {
        let mut by_name = HashMap::new();
        for provider in Provider::ALL {
            by_name.insert(provider.name, Endpoint::resolve(provider, host::var));
        }
        Self(Arc::new(by_name))
    }

    /// Whether the provider's server runs on this machine.
    pub fn is_here(&self, provider: &Provider) -> bool {
        self.of(provider)
            .is_ok_and(|endpoint| endpoint.route != Route::Network)
    }

    pub(super) fn of(&self, provider: &Provider) -> Result<Endpoint> {
        self.0[provider.name].clone()
    }
}

/// Where one provider is, and how we identify ourselves to it.
#[derive(Clone)]
pub struct Endpoint {
    pub provider: &'static Provider,
    /// The URL that a codec's path is appended to. It does not end in a slash.
    pub base: String,
    /// The provider's address variable is set, to whatever value.
    pub address_is_set: bool,
    /// The address is not the provider's own, so the server may only imitate its API.
    pub is_custom: bool,
    pub route: Route,
    /// The key, and whatever else goes with every request.
    pub headers: HeaderMap,
}

/// How requests travel to a server.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    PlainLoopback,
    SecureLoopback,
    Network,
}

impl Endpoint {
    /// `variable` gives the value of an environment variable.
    pub fn resolve(
        provider: &'static Provider,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self> {
        let key = find_key(provider, &variable)?;
        let setting = variable(provider.address_variable);
        let Some(address) = setting.as_deref().or(provider.default_address) else {
            let variable = provider.address_variable;
            return Err(lacks(provider, "its server's address", variable));
        };
        let url = parse_address(provider, address)?;
        let route = route_to(&url);
        if key.is_some() && route == Route::Network && url.scheme() == "http" {
            let variable = provider.address_variable;
            let message = format!("{variable}={address} would send the key over plain http");
            return Err(Error::input(message).help("use https, or a loopback address"));
        }
        Ok(Self {
            provider,
            base: base_of(&url, provider.api_path),
            address_is_set: setting.is_some(),
            is_custom: Some(address) != provider.default_address,
            route,
            headers: headers(provider, key.as_deref())?,
        })
    }
}

/// Gives `None` only for a provider that takes no key.
fn find_key(
    provider: &Provider,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<String>> {
    let names = provider.key_variables;
    let key = names.iter().find_map(|name| variable(name));
    if key.is_none() && !names.is_empty() {
        return Err(lacks(provider, "a key", &names.join(" or ")));
    }
    Ok(key)
}

fn parse_address(provider: &Provider, address: &str) -> Result<Url> {
    let whole_address = match &provider.local_server {
        Some(server) => (server.complete_address)(address),
        None => address.to_owned(),
    };
    match Url::parse(&whole_address) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => {
            let variable = provider.address_variable;
            let message = format!("{variable}={address} is not a server's address");
            Err(Error::input(message).help("write it like https://host:port"))
        }
    }
}

fn route_to(url: &Url) -> Route {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback_address = host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    if host != "localhost" && !is_loopback_address {
        Route::Network
    } else if url.scheme() == "http" {
        Route::PlainLoopback
    } else {
        Route::SecureLoopback
    }
}

/// People write an address both with and without the API's path.
fn base_of(url: &Url, api_path: &str) -> String {
    let address = url.as_str().trim_end_matches('/');
    let root = address.strip_suffix(api_path).unwrap_or(address);
    format!("{root}{api_path}")
}

fn headers(provider: &Provider, key: Option<&str>) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    if let Some(key) = key {
        let (name, value) = match provider.key_header {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (name, key.to_owned()),
        };
        let Ok(mut secret) = HeaderValue::from_str(&value) else {
            let variable = provider.key_variables[0];
            return Err(lacks(provider, "a key without odd characters", variable));
        };
        secret.set_sensitive(true);
        headers.insert(name, secret);
    }
    for (name, value) in provider.extra_headers {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    Ok(headers)
}

fn lacks(provider: &Provider, what: &str, variable: &str) -> Error {
    Error::input(format!("{} needs {what}", provider.name)).help(format!("set {variable}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(provider: &str, variables: &[(&str, &str)]) -> Result<Endpoint> {
        let variables: HashMap<_, _> = variables.iter().copied().collect();
        Endpoint::resolve(Provider::named(provider).unwrap(), |name| {
            variables.get(name).map(ToString::to_string)
        })
    }

    fn anthropic_at(address: &str) -> Result<Endpoint> {
        let variables = [("ANTHROPIC_API_KEY", "k"), ("ANTHROPIC_BASE_URL", address)];
        resolve("anthropic", &variables)
    }

    #[test]
    fn a_missing_key_names_each_variable_that_would_do() {
        let error = resolve("gemini", &[]).err().unwrap();

        assert_eq!(error.fixes(), ["set GOOGLE_API_KEY or GEMINI_API_KEY"]);
        assert!(resolve("gemini", &[("GEMINI_API_KEY", "k")]).is_ok());
    }

    #[test]
    fn a_provider_without_a_default_address_needs_one() {
        let error = resolve("litellm", &[("LITELLM_PROXY_API_KEY", "k")]).err();

        assert_eq!(error.unwrap().fixes(), ["set LITELLM_PROXY_API_BASE"]);
    }

    #[test]
    fn a_key_goes_over_plain_http_only_to_loopback() {
        assert!(anthropic_at("http://models.invalid").is_err());
        assert!(anthropic_at("https://models.invalid").is_ok());
        assert!(anthropic_at("http://localhost:1").is_ok());
        assert!(anthropic_at("http://[::1]:1").is_ok());
    }

    #[test]
    fn a_server_without_a_key_may_use_plain_http_anywhere() {
        assert!(resolve("ollama", &[("OLLAMA_HOST", "models.invalid")]).is_ok());
    }

    #[test]
    fn an_address_may_have_the_api_s_path_or_leave_it_out() {
        for address in ["https://models.invalid", "https://models.invalid/v1/"] {
            let endpoint = anthropic_at(address).unwrap();

            assert_eq!(endpoint.base, "https://models.invalid/v1");
        }
    }
}
