//! Where each provider is, and the rules that keep its key from going anywhere else.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, Response, Url, redirect};
use serde_json::Value;

use super::{Failure, Remedy};
use crate::domain::{Context, Error, Provider, Result};
use crate::host;

pub struct Endpoint {
    provider: Provider,
    pub base: String,
    pub is_custom: bool,
    client: Client,
}

/// The variables that hold the key, the variable that moves the server, its default, and the path below it.
pub fn variables(
    provider: Provider,
) -> (
    &'static [&'static str],
    &'static str,
    &'static str,
    &'static str,
) {
    match provider {
        Provider::Ollama => (&[], "OLLAMA_HOST", "127.0.0.1:11434", ""),
        Provider::OpenAi => (
            &["OPENAI_API_KEY"],
            "OPENAI_BASE_URL",
            "https://api.openai.com/v1",
            "",
        ),
        Provider::Anthropic => (
            &["ANTHROPIC_API_KEY"],
            "ANTHROPIC_BASE_URL",
            "https://api.anthropic.com",
            "/v1",
        ),
        Provider::Gemini => (
            &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            "GOOGLE_GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com",
            "/v1beta",
        ),
        Provider::OpenRouter => (
            &["OPENROUTER_API_KEY"],
            "OPENROUTER_API_BASE",
            "https://openrouter.ai/api/v1",
            "",
        ),
        Provider::LiteLlm => (&["LITELLM_PROXY_API_KEY"], "LITELLM_PROXY_API_BASE", "", ""),
    }
}

impl Endpoint {
    pub fn of(provider: Provider) -> Result<Self> {
        let (keys, moved_by, default, below) = variables(provider);
        let needs = |what: &str, name: &str| {
            Error::input(format!("{} needs {what}", provider.name())).help(format!("set {name}"))
        };
        let key = keys.iter().find_map(|name| host::var(name));
        if key.is_none() && !keys.is_empty() {
            return Err(needs("a key", &keys.join(" or ")));
        }
        let given = host::var(moved_by).or((!default.is_empty()).then(|| default.to_owned()));
        let given = given.ok_or_else(|| needs("its server's address", moved_by))?;
        let address = if provider == Provider::Ollama {
            ollama_url(&given)
        } else {
            given.clone()
        };
        let url = Url::parse(&address)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::input(format!("{moved_by}={given} is not a server's address"))
                    .help("write it like https://host:port")
            })?;
        let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let local = name == "localhost" || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
        if url.scheme() == "http" && !local && provider != Provider::Ollama {
            return Err(Error::input(format!(
                "{moved_by}={given} would send the key over plain http"
            ))
            .help("use https, or a loopback address"));
        }

        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(20));
        if local {
            builder = builder.no_proxy();
        }
        if local && url.scheme() == "http" {
            // Loading the system's certificates is most of our start-up time, and nothing here needs them.
            builder = builder.tls_certs_only([]);
        }
        let headers = headers(provider, key.as_deref())
            .ok_or_else(|| needs("a key without odd characters", keys[0]))?;
        let client = builder
            .default_headers(headers)
            .build()
            .or_failed("cannot set up HTTP")?;
        let root = url.as_str().trim_end_matches('/');
        let base = format!("{}{below}", root.strip_suffix(below).unwrap_or(root));
        Ok(Self {
            provider,
            base,
            is_custom: given != default,
            client,
        })
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client
            .post(format!("{}{path}", self.base))
            .header("content-type", "application/json")
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        // LiteLLM keeps its own routes beside `/v1`.
        let beside = self
            .base
            .strip_suffix("/v1")
            .filter(|_| path.starts_with("/model_group"));
        self.client
            .get(format!("{}{path}", beside.unwrap_or(&self.base)))
    }

    /// Makes a request that is answered at once, in JSON.
    pub async fn ask(&self, request: RequestBuilder) -> Result<Value, Failure> {
        let response = request
            .timeout(Duration::from_secs(15))
            .send()
            .await
            .map_err(|cause| self.unreachable(cause))?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await);
        }
        let body = response
            .bytes()
            .await
            .map_err(|cause| self.unreachable(cause))?;
        serde_json::from_slice(&body)
            .map_err(|_| Failure::broken(format!("{} did not answer in JSON", self.base)))
    }

    pub fn unreachable(&self, error: reqwest::Error) -> Failure {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        let help = match self.provider {
            Provider::Ollama => "start it with `ollama serve`, or set OLLAMA_HOST".to_owned(),
            provider => format!("check the network and {}", variables(provider).1),
        };
        let message = format!(
            "cannot reach {} at {}: {cause}\nhelp: {help}",
            self.provider.name(),
            self.base
        );
        Failure {
            may_be_billed: !error.is_connect(),
            ..Failure::broken(message)
        }
    }

    pub async fn refusal(&self, mut response: Response) -> Failure {
        let mut body = Vec::new();
        while let Ok(Ok(Some(chunk))) =
            tokio::time::timeout(Duration::from_secs(10), response.chunk()).await
        {
            body.extend(chunk);
            if body.len() > 64 << 10 {
                break;
            }
        }
        let status = response.status().as_u16();
        let mut failure =
            Failure::refused(status, response.headers(), &String::from_utf8_lossy(&body));
        let (keys, moved_by, ..) = variables(self.provider);
        let help = match status {
            300..=399 => {
                format!("\nhelp: redirects are not followed; set {moved_by} to the final address")
            }
            401 | 403 if !keys.is_empty() => format!("\nhelp: check {}", keys.join(" or ")),
            404 if failure.remedy == Remedy::None => {
                "\nhelp: `spinloop-tui models` lists the usable names".to_owned()
            }
            _ => String::new(),
        };
        failure.message = format!(
            "{} answered {}{help}",
            self.provider.name(),
            failure.message
        );
        failure
    }
}

fn headers(provider: Provider, key: Option<&str>) -> Option<HeaderMap> {
    let mut headers = HeaderMap::new();
    let Some(key) = key else { return Some(headers) };
    let (name, value) = match provider {
        Provider::Anthropic => ("x-api-key", key.to_owned()),
        Provider::Gemini => ("x-goog-api-key", key.to_owned()),
        _ => ("authorization", format!("Bearer {key}")),
    };
    let mut secret = HeaderValue::from_str(&value).ok()?;
    secret.set_sensitive(true);
    headers.insert(name, secret);
    match provider {
        Provider::Anthropic => {
            headers.insert("anthropic-version", HeaderValue::from_static("2026-10-21"))
        }
        Provider::LiteLlm => headers.insert(
            "x-litellm-include-cost-in-streaming-usage",
            HeaderValue::from_static("true"),
        ),
        _ => None,
    };
    Some(headers)
}

/// People set `OLLAMA_HOST` for the server, so it may name what that listens on and leave out the rest.
fn ollama_url(setting: &str) -> String {
    let setting = setting.trim_matches([' ', '\t', '"', '\'']);
    let (scheme, rest, default_port) = match setting.split_once("://") {
        Some((scheme, rest)) => (scheme, rest, if scheme == "https" { "443" } else { "80" }),
        None => ("http", setting, "11434"),
    };
    let (address, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (name, port) = match address.rsplit_once(':') {
        Some(parts) if address.parse::<Ipv6Addr>().is_err() && !address.ends_with(']') => parts,
        _ => (address, ""),
    };
    let name = match name.trim_matches(['[', ']']) {
        "" | "0.0.0.0" => "127.0.0.1".to_owned(),
        "::" => "[::1]".to_owned(),
        name if name.contains(':') => format!("[{name}]"),
        name => name.to_owned(),
    };
    format!(
        "{scheme}://{name}:{}{path}",
        if port.is_empty() { default_port } else { port }
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_the_ollama_host_is_understood() {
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
            assert_eq!(super::ollama_url(setting), url);
        }
    }
}
