//! Each provider's address and key, and the rules that keep the key from going anywhere else.
//!
//! This is the only place that reads them from the environment. Nothing here prints a key, which
//! is why no type implements `Debug`.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::provider::{KeyHeader, Provider};
use crate::domain::{Error, Result};
use crate::host;

/// No name under these is on the internet.
const OWN_DOMAINS: [&str; 6] = [
    ".local",
    ".lan",
    ".home",
    ".home.arpa",
    ".internal",
    ".ts.net",
];

/// The endpoint of every provider, or why it has none. A provider that is not set up is an error
/// only for whoever asks for it.
#[derive(Clone)]
pub struct Endpoints(Arc<HashMap<&'static str, Result<Endpoint>>>);

impl Endpoints {
    pub fn from_env() -> Self {
        let mut by_name = HashMap::new();
        for provider in Provider::all() {
            by_name.insert(provider.name, Endpoint::resolve(provider, host::var));
        }
        Self(Arc::new(by_name))
    }

    /// Whether the provider's server runs on this machine.
    pub fn is_here(&self, provider: &Provider) -> bool {
        self.of(provider)
            .is_ok_and(|endpoint| endpoint.route.is_loopback())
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
    /// To another machine of the person's, whose address they have written in the config.
    OwnNetwork,
    Internet,
}

impl Route {
    fn is_loopback(self) -> bool {
        matches!(self, Self::PlainLoopback | Self::SecureLoopback)
    }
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
        let mut route = route_to(&url);
        if route == Route::Internet && provider.is_configured() && is_on_own_network(&url) {
            route = Route::OwnNetwork;
        }
        if route == Route::Internet && url.scheme() == "http" {
            check_may_use_plain_http(provider, address, key.is_some())?;
        }
        Ok(Self {
            provider,
            base: base_of(&url, provider.api_path),
            address_is_set: setting.is_some(),
            is_custom: Some(address) != provider.default_address || provider.is_configured(),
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

pub fn route_to(url: &Url) -> Route {
    if !host::is_loopback(url) {
        Route::Internet
    } else if url.scheme() == "http" {
        Route::PlainLoopback
    } else {
        Route::SecureLoopback
    }
}

/// By the address alone. Nothing is looked up, since a name could be made to point elsewhere later.
fn is_on_own_network(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    match host.parse() {
        // The last range is the carriers' own, which Tailscale uses.
        Ok(IpAddr::V4(ip)) => {
            ip.is_private() || ip.is_link_local() || matches!(ip.octets(), [100, 64..128, ..])
        }
        Ok(IpAddr::V6(ip)) => ip.is_unique_local() || ip.is_unicast_link_local(),
        Err(_) => !host.contains('.') || OWN_DOMAINS.iter().any(|it| host.ends_with(it)),
    }
}

fn check_may_use_plain_http(provider: &Provider, address: &str, has_a_key: bool) -> Result<()> {
    let setting = format!("{}={address}", provider.address_variable);
    if provider.is_configured() {
        let cause = format!("{setting} would send your code over the internet by plain http");
        Err(Error::input(cause).help("use https, or an address on your own network"))
    } else if has_a_key {
        let cause = format!("{setting} would send the key over plain http");
        let fix =
            "use https or a loopback address, or name a machine of your own under [endpoints]";
        Err(Error::input(cause).help(fix))
    } else {
        Ok(())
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
        // Those of the config were checked as it was read.
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(*name), HeaderValue::try_from(*value))
        {
            headers.insert(name, value);
        }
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
    fn a_private_address_or_name_is_on_the_person_s_own_network_and_a_public_one_is_not() {
        let is_own = |host: &str| is_on_own_network(&format!("http://{host}").parse().unwrap());

        assert!(
            ["192.168.1.9", "100.64.0.1", "[fd00::1]", "gpu", "gpu.local"]
                .into_iter()
                .all(is_own)
        );
        assert!(
            !["203.0.113.9", "100.128.0.1", "gpu.local.example"]
                .into_iter()
                .any(is_own)
        );
    }

    #[test]
    fn an_address_may_have_the_api_s_path_or_leave_it_out() {
        for address in ["https://models.invalid", "https://models.invalid/v1/"] {
            let endpoint = anthropic_at(address).unwrap();

            assert_eq!(endpoint.base, "https://models.invalid/v1");
        }
    }
}
