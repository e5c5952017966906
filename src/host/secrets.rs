//! Keeps keys out of children's environments, the model's context and the journal.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use regex::Regex;
use serde_json::Value;

/// What stands in a text where a secret was.
pub const REDACTED: &str = "[redacted secret]";

/// Variables that let their holder spend money on a model, or that make an agent CLI bill a key.
pub const PROVIDER_KEYS: &[&str] = &[
    "OPENAI_API_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "GOOGLE_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "OPENROUTER_API_KEY",
    "LITELLM_PROXY_API_KEY",
    "OLLAMA_API_KEY",
    "CODEX_API_KEY",
    "COPILOT_PROVIDER_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "DEEPSEEK_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "XAI_API_KEY",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
];

/// How the names of other secret variables usually end.
const SECRET_ENDINGS: &[&str] = &["_KEY", "_TOKEN", "_SECRET", "_PAT", "PASSWORD"];

// A short value is likely to be ordinary text too, which the model has to be able to read.
// A variable that only looks secret by its name has to be longer still.
const SHORTEST_PROVIDER_KEY: usize = 7;
const SHORTEST_OTHER_SECRET: usize = 12;

/// Up to this length, letters of one case are a word such as `anything`, which people give to a
/// server that takes any key.
const LONGEST_WORD: usize = 16;

/// The shapes of Anthropic's, OpenAI's, OpenRouter's, Google's and GitHub's keys.
static KEY_SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"sk-(ant|proj|or)-[\w-]{20,}",
        r"sk-[A-Za-z0-9]{32,}",
        r"AIza[\w-]{35}",
        r"gh[pousr]_\w{36,}",
    ];
    Regex::new(&format!(r"(?-u)\b({})", shapes.join("|"))).expect("the pattern is valid")
});

/// How those keys begin. Most runs meet none of them, and so never compile the pattern.
const KEY_PREFIXES: &[&str] = &["sk-", "AIza", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"];

/// Parts of the names of headers that carry a key, in lower case.
const SECRET_HEADERS: &[&str] = &["auth", "key", "token", "secret"];

static CONFIGURED: OnceLock<ConfiguredKeys> = OnceLock::new();

/// The keys that the entries of MCP servers hold.
static OF_SERVERS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// The keys of the config's endpoints.
struct ConfiguredKeys {
    variables: Vec<String>,
    values: Vec<String>,
}

/// The variables that hold the key of any provider, built in or configured.
pub(super) fn key_variables() -> impl Iterator<Item = &'static str> {
    let configured = CONFIGURED.get().into_iter().flat_map(|it| &it.variables);
    PROVIDER_KEYS
        .iter()
        .copied()
        .chain(configured.map(String::as_str))
}

/// The secret values in our own environment.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Longest first, so that a secret that holds another is replaced whole.
    values: Vec<String>,
}

impl Secrets {
    /// Has the keys of the config's endpoints treated as those of the built-in providers are.
    pub fn add_configured(variables: Vec<String>, headers: Vec<(String, String)>) {
        let keys = headers
            .iter()
            .filter_map(|(name, it)| key_in_header(name, it));
        let values = keys.collect();
        CONFIGURED.get_or_init(|| ConfiguredKeys { variables, values });
    }

    /// Has a key that was written in a file treated as those in our environment are, from now on.
    pub fn add_of_a_server(keys: Vec<String>) {
        let mut known = OF_SERVERS.lock().unwrap_or_else(PoisonError::into_inner);
        known.extend(keys.into_iter().filter(|key| could_be_a_key(key)));
    }

    pub fn from_env() -> Self {
        let mut values = CONFIGURED
            .get()
            .map(|it| it.values.clone())
            .unwrap_or_default();
        for (name, value) in std::env::vars_os() {
            if let Some(name) = name.to_str()
                && let Some(value) = value.to_str()
                && is_secret(name, value.trim())
            {
                values.push(value.trim().to_owned());
            }
        }
        let of_servers = OF_SERVERS.lock().unwrap_or_else(PoisonError::into_inner);
        values.extend(of_servers.iter().cloned());
        values.sort_by_key(|value| Reverse(value.len()));
        Self { values }
    }

    /// The same secrets as they are spelt in a text of another kind, such as a web page.
    pub fn spelt(&self, spell: impl Fn(&String) -> String) -> Self {
        Self {
            values: self.values.iter().map(spell).collect(),
        }
    }

    /// The same secrets as they stand in JSON, where they are escaped.
    pub fn as_in_json(&self) -> Self {
        self.spelt(|secret| {
            let quoted = Value::from(secret.as_str()).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        })
    }

    pub fn appear_in_json(&self, json: &str) -> bool {
        let escaped = self.as_in_json().values;
        escaped.iter().any(|secret| json.contains(secret))
    }

    /// For keys that turn up while a run is going.
    pub fn add(&mut self, keys: Vec<String>) {
        for key in keys {
            if !self.values.contains(&key) {
                self.values.push(key);
            }
        }
        self.values.sort_by_key(|value| Reverse(value.len()));
    }

    pub fn scrub(&self, text: &str) -> String {
        let mut scrubbed = text.to_owned();
        for secret in &self.values {
            scrubbed = scrubbed.replace(secret, REDACTED);
        }
        scrubbed
    }

    pub fn scrub_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(text),
            Value::Array(items) => {
                for item in items {
                    self.scrub_json(item);
                }
            }
            Value::Object(fields) => {
                for field in fields.values_mut() {
                    self.scrub_json(field);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Hides well-known shapes of key in a command's output, whether or not they are ours.
    pub fn scrub_shapes(text: &str) -> Cow<'_, str> {
        if KEY_PREFIXES.iter().any(|prefix| text.contains(prefix)) {
            KEY_SHAPES.replace_all(text, REDACTED)
        } else {
            Cow::Borrowed(text)
        }
    }
}

/// Keeps the person's other processes from reading our memory and our open files, on Linux. Root's
/// still can.
pub fn forbid_inspection() {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{DumpableBehavior, set_dumpable_behavior};

        use crate::domain::LogFailure;

        set_dumpable_behavior(DumpableBehavior::NotDumpable).or_log("hide our memory");
    }
}

pub fn key_in_header(name: &str, value: &str) -> Option<String> {
    let name = name.to_lowercase();
    let key = value.rsplit(' ').next()?;
    // An `Idempotency-Key` only numbers a request.
    let is_named_as_one = SECRET_HEADERS.iter().any(|it| name.contains(it));
    let is_a_key = is_named_as_one && !name.contains("idempotency") && could_be_a_key(key);
    is_a_key.then(|| key.to_owned())
}

fn could_be_a_key(value: &str) -> bool {
    value.len() >= SHORTEST_PROVIDER_KEY && !is_a_plain_word(value)
}

fn is_a_plain_word(value: &str) -> bool {
    let is_all = |kind: fn(&u8) -> bool| value.as_bytes().iter().all(kind);
    value.len() <= LONGEST_WORD
        && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase))
}

/// Whether a variable of this name and value is taken to hold one.
pub fn is_secret(name: &str, value: &str) -> bool {
    if key_variables().any(|variable| variable == name) {
        return could_be_a_key(value);
    }
    let is_named_as_secret = SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending));
    // A path only says where a secret is kept.
    let is_path = value.starts_with('/');
    // People do choose words for passwords.
    let is_a_setting = is_a_plain_word(value) && !name.ends_with("PASSWORD");
    is_named_as_secret && !is_path && !is_a_setting && value.len() >= SHORTEST_OTHER_SECRET
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_token_is_a_secret_and_a_short_word_or_a_path_is_not() {
        assert!(is_secret("DEPLOY_TOKEN", "0123456789ab"));
        assert!(!is_secret("DEPLOY_TOKEN", "changeme"));
        assert!(!is_secret("SSH_KEY", "/home/user/.ssh/id"));
    }

    #[test]
    fn a_plain_word_is_a_secret_only_as_a_password() {
        assert!(!is_secret("LITELLM_PROXY_API_KEY", "anything"));
        assert!(is_secret("LITELLM_PROXY_API_KEY", "sk-1234"));
        assert!(!is_secret("CACHE_KEY", "configuration"));
        assert!(is_secret("DB_PASSWORD", "configuration"));
    }

    #[test]
    fn text_shaped_like_a_key_is_hidden_and_a_word_that_starts_alike_is_not() {
        let key = format!("sk-ant-{}", "a".repeat(20));

        assert_eq!(Secrets::scrub_shapes(&key), REDACTED);
        assert_eq!(Secrets::scrub_shapes("sk-learn"), "sk-learn");
    }
}
