//! The variables from which the usual libraries take a server's address.

use super::redirection::{Obstacle, Redirection};
use crate::domain::Result;
use crate::host;
use crate::model::ollama;

pub const ANTHROPIC: &str = "https://api.anthropic.com";
pub const OPENAI: &str = "https://api.openai.com/v1";
pub const GEMINI: &str = "https://generativelanguage.googleapis.com";
pub const GEMINI_WITH_VERSION: &str = "https://generativelanguage.googleapis.com/v1beta";
pub const OPENROUTER: &str = "https://openrouter.ai/api/v1";
const OLLAMA: &str = "http://127.0.0.1:11434";

/// Variables that stand for one another, with the address that holds while none is set.
pub struct Service {
    pub name: &'static str,
    pub variables: &'static [&'static str],
    usual_address: &'static str,
}

/// Those that end in `_API_BASE` are LiteLLM's, and so aider's.
pub const SERVICES: &[Service] = &[
    service(
        "anthropic",
        &["ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"],
        ANTHROPIC,
    ),
    service("openai", &["OPENAI_BASE_URL", "OPENAI_API_BASE"], OPENAI),
    service("gemini", &["GOOGLE_GEMINI_BASE_URL"], GEMINI),
    service("gemini", &["GEMINI_API_BASE"], GEMINI_WITH_VERSION),
    service("openrouter", &["OPENROUTER_API_BASE"], OPENROUTER),
    service(
        "deepseek",
        &["DEEPSEEK_API_BASE"],
        "https://api.deepseek.com/beta",
    ),
    service("ollama", &["OLLAMA_HOST"], OLLAMA),
    service("ollama", &["OLLAMA_API_BASE"], OLLAMA),
];

const fn service(
    name: &'static str,
    variables: &'static [&'static str],
    usual_address: &'static str,
) -> Service {
    Service {
        name,
        variables,
        usual_address,
    }
}

/// Points the usual variables at the proxy. Those that a `.env` file sets are left to it.
pub fn redirect_the_usual(redirection: &mut Redirection) -> Result<()> {
    let in_a_file = redirection.named_in_dotenvs(&[".env", ".env.local"]);
    for service in SERVICES {
        let variables = || service.variables.iter().copied();
        // Setting a variable that was not set could override the one that the agent would have
        // used, and send its calls and its key to another server.
        let mut to_redirect: Vec<_> = variables().filter(|it| host::var(it).is_some()).collect();
        if to_redirect.is_empty() {
            match variables().find(|it| in_a_file.contains(*it)) {
                Some(name) => redirection.left_to_a_file.push(name),
                None => to_redirect.extend(variables()),
            }
        }
        for name in to_redirect {
            redirection.redirect_variable(service.name, name, service.usual_address)?;
        }
    }
    Ok(())
}

/// We cannot tell whether an agent reads that file, so it must not choose where keys are sent.
pub fn named_in_a_file(variable: &str) -> Obstacle {
    Obstacle {
        cause: format!("a .env file sets {variable}"),
        fix: format!("export {variable} before you start, if the agent uses it"),
    }
}

/// Ollama's own variable may be a bare host or port.
pub fn whole_address(variable: &str, value: String) -> String {
    match variable {
        "OLLAMA_HOST" => ollama::complete_address(&value),
        _ => value,
    }
}

/// An agent behind a company's proxy would send our loopback address there too.
pub fn exempt_us_from_proxies(redirection: &mut Redirection) {
    let proxy_variables = ["http_proxy", "https_proxy", "all_proxy"];
    let has_a_proxy = proxy_variables
        .into_iter()
        .any(|name| in_either_case(name).is_some());
    if !has_a_proxy {
        return;
    }
    let exempt = match in_either_case("no_proxy") {
        Some(all) if all == "*" => return,
        Some(others) => format!("{others},127.0.0.1"),
        None => "127.0.0.1".to_owned(),
    };
    redirection.set("no_proxy", &exempt);
    redirection.set("NO_PROXY", &exempt);
}

fn in_either_case(variable: &str) -> Option<String> {
    host::var(variable).or(host::var(&variable.to_uppercase()))
}
