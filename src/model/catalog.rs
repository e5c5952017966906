//! What a provider offers, and what it says about a model. Asking never costs anything.

use async_trait::async_trait;
use serde_json::Value;

use super::connection::Connection;
use super::{RequestFailure, prices};
use crate::domain::json::{list, text};
use crate::domain::{Billing, Error, LogFailure, Price, Result, Usd};

/// The largest page that the providers allow.
const PAGE_SIZE: &str = "1000";
/// A server whose cursor never runs out must not keep us for ever.
const MAX_PAGES: usize = 20;

/// A list in OpenAI's form does not say what a model is for. These words mark the other kinds.
const NOT_FOR_CHAT: [&str; 9] = [
    "embed",
    "whisper",
    "tts",
    "dall-e",
    "image",
    "audio",
    "realtime",
    "moderation",
    "transcribe",
];

/// How to ask a provider about its models.
#[async_trait]
pub trait Catalog: Sync {
    /// The models that can run a loop.
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure>;

    /// One model, before a run uses it. An error refuses the run.
    async fn describe(&self, _connection: &Connection, name: &str) -> Result<ModelFacts> {
        Ok(ModelFacts::from_price_table(name))
    }
}

/// What is known about a model before it is used.
#[derive(Clone, Debug, Default)]
pub struct ModelFacts {
    pub name: String,
    pub billing: Billing,
    pub window: Option<u64>,
    pub max_output: Option<u64>,
    pub calls_tools: bool,
    /// It has to be asked for its thoughts, and can be.
    pub thinks: bool,
    /// Bytes on disk, for a local model.
    pub size: Option<u64>,
    pub parameters: Option<u64>,
}

impl ModelFacts {
    /// For a hosted model whose provider gives only its name.
    pub(super) fn from_price_table(name: &str) -> Self {
        let mut facts = Self {
            name: name.to_owned(),
            billing: Billing::Unknown,
            calls_tools: true,
            ..Self::default()
        };
        if let Some(listing) = prices::lookup(name) {
            facts.billing = Billing::Priced(listing.price);
            facts.window = listing.window;
            facts.max_output = listing.max_output;
        }
        facts
    }

    /// The provider's own facts if it lists the model with a price, and otherwise our table's.
    /// A list that cannot be had does not stop a run, since the model may answer all the same.
    pub(super) fn from_list(listed: Result<Vec<Self>, RequestFailure>, name: &str) -> Self {
        for facts in listed.or_log("list the models").unwrap_or_default() {
            if facts.name == name && facts.billing != Billing::Unknown {
                return facts;
            }
        }
        Self::from_price_table(name)
    }
}

/// Why a provider has no models to offer.
#[derive(Clone, Debug)]
pub struct Unavailable {
    pub obstacle: Obstacle,
    /// What a person can do about it, or what went wrong if we know of nothing.
    pub fix: String,
}

/// Tells the obstacles that a front end can offer to remove from those that it cannot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// A local server is installed and does not answer, so it can be started.
    NotRunning,
    /// A local server answers and has no model, so one can be downloaded.
    NoModels,
    Other,
}

impl Unavailable {
    pub(super) fn because_of(error: &Error) -> Self {
        let most_specific_fix = error.fixes().last().map(String::as_str);
        Self {
            obstacle: Obstacle::Other,
            fix: most_specific_fix.unwrap_or(error.message()).to_owned(),
        }
    }
}

pub fn is_for_chat(name: &str) -> bool {
    !NOT_FOR_CHAT.iter().any(|word| name.contains(word))
}

/// The catalog of a server that lists its models as OpenAI does: by name alone, on one page.
pub struct NamesOnly;

#[async_trait]
impl Catalog for NamesOnly {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        let page = connection.get_json("/models").await?;
        let mut models = Vec::new();
        for model in list(&page["data"]) {
            let name = text(&model["id"]);
            if is_for_chat(name) {
                models.push(ModelFacts::from_price_table(name));
            }
        }
        Ok(models)
    }
}

/// The catalog of a server that lists its models by name alone, page by page.
pub struct PagedNames {
    pub size_parameter: &'static str,
    pub cursor_parameter: &'static str,
    pub names_on: fn(page: &Value) -> Vec<&str>,
    pub cursor_after: fn(page: &Value) -> Option<&str>,
}

#[async_trait]
impl Catalog for PagedNames {
    async fn list(&self, connection: &Connection) -> Result<Vec<ModelFacts>, RequestFailure> {
        let mut models = Vec::new();
        let mut cursor: Option<String> = None;
        for _ in 0..MAX_PAGES {
            let mut query = vec![(self.size_parameter, PAGE_SIZE)];
            if let Some(cursor) = &cursor {
                query.push((self.cursor_parameter, cursor));
            }
            let page = connection.get_json_with_query("/models", &query).await?;
            for name in (self.names_on)(&page) {
                models.push(ModelFacts::from_price_table(name));
            }
            match (self.cursor_after)(&page) {
                None | Some("") => break,
                Some(next) => cursor = Some(next.to_owned()),
            }
        }
        Ok(models)
    }
}

/// A router's rates for a model, each in dollars per token, as a number or as a string.
pub struct TokenRates<'a> {
    pub input: &'a Value,
    pub output: &'a Value,
    pub cached: &'a Value,
    pub cache_write: &'a Value,
}

impl TokenRates<'_> {
    pub fn billing_of(&self, model: &str) -> Billing {
        let Some(mut price) = self.price() else {
            return Billing::Unknown;
        };
        // Routers leave out rates that a reservation must still cover. Where their input rate is
        // our table's, the table's other rates apply too.
        if let Some(known) = prices::lookup(model)
            && known.price.input == price.input
        {
            price.long = known.price.long;
            price.cache_write = price.cache_write.or(known.price.cache_write);
        }
        Billing::Priced(price)
    }

    fn price(&self) -> Option<Price> {
        Some(Price {
            input: per_million_tokens(self.input)?,
            output: per_million_tokens(self.output)?,
            cached: per_million_tokens(self.cached),
            cache_write: per_million_tokens(self.cache_write),
            long: None,
        })
    }
}

pub fn per_million_tokens(rate: &Value) -> Option<Usd> {
    let digits = match rate {
        Value::String(digits) => digits.clone(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    let per_token: Usd = digits.parse().or_log("read a listed rate")?;
    Some(per_token.times(1_000_000))
}
