//! Keeps keys out of children's environments, the model's context and the journal.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

pub const REDACTED: &str = "[redacted secret]";

/// Variables that let their holder spend money on a model, or that switch an agent CLI to billing a key.
pub(super) const PROVIDER_KEYS: [&str; 18] = [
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

/// The secret values in our own environment.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn from_env() -> Self {
        let vars = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        // A short value is likely to be an ordinary word too, and replacing that would damage the work.
        let secret = |name: &str, value: &str| match PROVIDER_KEYS.contains(&name) {
            true => value.len() >= 7,
            false => {
                value.len() >= 12
                    && !value.starts_with('/')
                    && ["_KEY", "_TOKEN", "_SECRET", "PASSWORD"]
                        .iter()
                        .any(|end| name.ends_with(end))
            }
        };
        let mut values: Vec<_> = vars
            .filter(|(name, value)| secret(name, value.trim()))
            .collect();
        values.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self(
            values
                .into_iter()
                .map(|(_, value)| value.trim().to_owned())
                .collect(),
        )
    }

    pub fn appear_in_json(&self, json: &str) -> bool {
        self.0.iter().any(|secret| {
            let escaped = Value::from(secret.as_str()).to_string();
            json.contains(&escaped[1..escaped.len() - 1])
        })
    }

    pub fn scrub(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| {
            text.replace(secret, REDACTED)
        })
    }

    pub fn scrub_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.scrub_json(field)),
            _ => {}
        }
    }

    /// Hides well-known shapes of key in the output of a tool or a command, whether or not they are ours.
    pub fn scrub_shapes(text: &str) -> Cow<'_, str> {
        static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
            let shapes = r"(?-u)\b(sk-(ant|proj|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|AIza[\w-]{35}|gh[pousr]_\w{36,})";
            Regex::new(shapes).expect("the pattern is valid")
        });
        let may_match = ["sk-", "AIza", "ghp_", "gho_", "ghu_", "ghs_", "ghr_"]
            .iter()
            .any(|start| text.contains(start));
        if may_match {
            SHAPES.replace_all(text, REDACTED)
        } else {
            Cow::Borrowed(text)
        }
    }
}
