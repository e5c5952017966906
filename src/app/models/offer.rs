//! One line of a list of models. Its fields are those of `models --json`, so they only ever grow.

use serde::{Serialize, Serializer};

use super::OfferSource;
use super::fitness::Fitness;
use crate::agent_cli::AgentCli;
use crate::domain::{Billing, Style, Usd, units};
use crate::host;
use crate::model::{self, ModelFacts, Obstacle, Provider};

/// A model that can be used, or a source that cannot and what to do about it.
#[derive(Clone, Serialize)]
pub struct Offer {
    /// What `--model` takes. A provider that is unavailable has only its name here.
    pub spec: String,
    #[serde(rename = "available")]
    pub availability: Availability,
    pub recommended: bool,
    /// It has tool calls of its own.
    pub tools: bool,
    pub context: Option<u64>,
    /// Bytes on disk, for a local model.
    pub size: Option<u64>,
    /// Dollars per million tokens, in and out.
    pub price: Option<[Usd; 2]>,
    /// Its size, window and price in words, or how to make it available.
    pub note: String,
    /// How it edits, unless `--style` says otherwise.
    #[serde(skip)]
    pub style: Style,
    #[serde(skip)]
    pub source: OfferSource,
}

/// Whether an offer can be taken, and if not, whether we can do anything about that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Availability {
    Ready,
    /// Ollama is installed and does not answer, so [`super::start_ollama`] may help.
    OllamaStopped,
    /// Ollama answers and has no model, so [`super::pull_first`] may help.
    OllamaEmpty,
    /// Only the person can mend this, as the offer's note says.
    Missing,
}

impl Serialize for Availability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(*self == Self::Ready)
    }
}

impl Offer {
    pub fn is_available(&self) -> bool {
        self.availability == Availability::Ready
    }

    fn missing(source: OfferSource, spec: String, fix: String) -> Self {
        Self {
            spec,
            availability: Availability::Missing,
            recommended: false,
            tools: false,
            context: None,
            size: None,
            price: None,
            note: fix,
            style: Style::Calls,
            source,
        }
    }
}

pub(super) fn of_agent_cli(cli: &AgentCli) -> Offer {
    let missing = Offer::missing(
        OfferSource::AgentClis,
        cli.spec_of(None),
        cli.install_help(),
    );
    if !cli.is_installed() {
        return missing;
    }
    Offer {
        availability: Availability::Ready,
        tools: true,
        note: "its own login; one step is one invocation".to_owned(),
        ..missing
    }
}

pub(super) async fn of_provider(
    provider: &'static Provider,
    settings: &model::Settings,
) -> Vec<Offer> {
    let listed = match provider.models(&settings.endpoints).await {
        Ok(listed) => listed,
        Err(_) if provider.is_only_looked_for() => return Vec::new(),
        Err(why) => return vec![of_unavailable(provider, why.obstacle, why.fix)],
    };
    let memory = host::total_memory().filter(|_| settings.endpoints.is_here(provider));
    let fitness_of = |facts: &ModelFacts| {
        // A model that a local server only relays takes none of its memory.
        let memory = memory.filter(|_| facts.billing == Billing::Free);
        // Among hosted models the choice is about money, and so it is the person's.
        provider.is_local().then(|| Fitness::of(facts, memory))
    };
    let best = listed.iter().max_by_key(|facts| fitness_of(facts));

    let mut offers = Vec::new();
    for facts in &listed {
        let mut offer = of_model(provider, facts, settings);
        if let Some(fitness) = fitness_of(facts) {
            offer.recommended = best.is_some_and(|best| best.name == facts.name);
            offer.note = format!("{} · {}", fitness.in_words().join(" · "), offer.note);
        }
        offers.push(offer);
    }
    offers.sort_by_cached_key(|offer| (!offer.recommended, offer.spec.clone()));
    offers
}

fn of_unavailable(provider: &'static Provider, obstacle: Obstacle, fix: String) -> Offer {
    let source = OfferSource::Provider(provider);
    Offer {
        availability: match obstacle {
            Obstacle::NotRunning => Availability::OllamaStopped,
            Obstacle::NoModels => Availability::OllamaEmpty,
            Obstacle::Other => Availability::Missing,
        },
        ..Offer::missing(source, provider.name.to_owned(), fix)
    }
}

fn of_model(provider: &'static Provider, facts: &ModelFacts, settings: &model::Settings) -> Offer {
    let spec = provider.spec_of(&facts.name);
    let billing = match settings.configured_price(&spec, &facts.name) {
        Some(price) => Billing::Priced(price),
        None => facts.billing,
    };
    Offer {
        spec,
        availability: Availability::Ready,
        recommended: false,
        tools: facts.calls_tools,
        context: facts.window,
        size: facts.size,
        price: match billing {
            Billing::Priced(price) => Some([price.input, price.output]),
            _ => None,
        },
        note: describe(provider, facts, billing),
        style: facts.usual_style(),
        source: OfferSource::Provider(provider),
    }
}

fn describe(provider: &Provider, facts: &ModelFacts, billing: Billing) -> String {
    let mut parts = Vec::new();
    if let Some(bytes) = facts.size {
        parts.push(format!("{:.1} GB", bytes as f64 / 1e9));
    }
    if let Some(window) = facts.window {
        parts.push(format!("{} context", units::count(window)));
    }
    match billing {
        Billing::Priced(price) => parts.push(format!("{} in, {} out", price.input, price.output)),
        Billing::Unknown => parts.push("price unknown".to_owned()),
        Billing::Free | Billing::Plan => {}
    }
    if !facts.calls_tools {
        parts.push("no native tools".to_owned());
    } else if provider.is_local() {
        // Of a hosted model this goes without saying.
        parts.push("tools".to_owned());
    }
    parts.join(" · ")
}
