//! The models that can be used here, and for each that cannot, the one line that fixes it.

use serde::Serialize;

use super::App;
use crate::agent_cli::AgentCli;
use crate::domain::{Billing, Error, Result, Usd, units};
use crate::host;
use crate::model::{ModelChoice, ModelFacts, Obstacle, Provider, ollama};

/// What the picker offers to pull when Ollama has nothing: small, and able to call tools.
pub const FIRST_PULL: &str = ollama::FIRST_MODEL;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Offer {
    /// What `--model` takes; only the provider's name when it is unavailable.
    pub spec: String,
    pub available: bool,
    pub recommended: bool,
    pub tools: bool,
    pub context: Option<u64>,
    pub size: Option<u64>,
    /// Dollars per million tokens, in and out.
    pub price: Option<(Usd, Usd)>,
    /// Its size, window and price in words, or how to make it available.
    pub note: String,
    #[serde(skip)]
    pub obstacle: Option<Obstacle>,
}

fn unavailable(spec: &str, fix: &str) -> Offer {
    Offer {
        spec: spec.to_owned(),
        note: fix.to_owned(),
        ..Offer::default()
    }
}

pub async fn of_provider(app: &App, provider: &Provider) -> Vec<Offer> {
    let settings = app.setup().models;
    let listed = match provider.models(&settings.endpoints).await {
        Ok(listed) => listed,
        Err(why) => {
            return vec![Offer {
                obstacle: Some(why.obstacle),
                ..unavailable(provider.name, &why.fix)
            }];
        }
    };
    // Calling tools matters most, then being made for code, then size.
    let fitness =
        |facts: &&ModelFacts| (facts.calls_tools, facts.name.contains("code"), facts.size);
    let best = listed
        .iter()
        .max_by_key(fitness)
        .filter(|_| provider.is_local())
        .map(|facts| facts.name.clone());
    let offer = |facts: ModelFacts| {
        let spec = provider.spec_of(&facts.name);
        let billing = settings
            .configured_price(provider, &facts.name)
            .map_or(facts.billing, Billing::Priced);
        let price = if let Billing::Priced(price) = billing {
            Some((price.input, price.output))
        } else {
            None
        };
        let notes = [
            facts
                .size
                .map(|bytes| format!("{:.1} GB", bytes as f64 / 1e9)),
            facts
                .window
                .map(|window| format!("{} context", units::count(window))),
            price
                .map(|(input, output)| format!("{input} in, {output} out"))
                .or((billing == Billing::Unknown).then(|| "price unknown".into())),
            (provider.is_local() || !facts.calls_tools).then(|| {
                if facts.calls_tools {
                    "tools"
                } else {
                    "no native tools"
                }
                .into()
            }),
        ];
        let (note, recommended) = (
            notes.into_iter().flatten().collect::<Vec<_>>().join(" · "),
            best.as_ref() == Some(&facts.name),
        );
        Offer {
            spec,
            available: true,
            recommended,
            tools: facts.calls_tools,
            context: facts.window,
            size: facts.size,
            price,
            note,
            obstacle: None,
        }
    };
    let mut offers: Vec<_> = listed.into_iter().map(offer).collect();
    offers.sort_by(|a, b| (!a.recommended, &a.spec).cmp(&(!b.recommended, &b.spec)));
    offers
}

pub fn agent_clis() -> Vec<Offer> {
    let offer = |cli: &&AgentCli| match (cli.spec_of(None), cli.is_installed()) {
        (spec, true) => Offer {
            available: true,
            tools: true,
            ..unavailable(&spec, "its own login; one step is one invocation")
        },
        (spec, false) => unavailable(&spec, &cli.install_help()),
    };
    AgentCli::ALL.iter().map(offer).collect()
}

pub async fn all(app: &App) -> Vec<Offer> {
    let served = futures_util::future::join_all(
        Provider::ALL
            .iter()
            .map(|provider| of_provider(app, provider)),
    )
    .await;
    served.into_iter().flatten().chain(agent_clis()).collect()
}

/// The model that `--provider` stands for.
pub fn default_of(app: &App, provider: &str) -> Result<String> {
    let (prefix, usual) = match provider {
        "claude" | "anthropic" => ("anthropic", "claude-sonnet-5-5"),
        "openai" => ("openai", "gpt-6.1-terra"),
        "gemini" => ("gemini", "gemini-3.8-flash"),
        "ollama" => ("ollama", ""),
        _ => {
            return Err(Error::input(format!("`{provider}` is not a provider"))
                .help("use gemini, claude, ollama or openai, or give --model"));
        }
    };
    match app
        .config
        .providers
        .get(provider)
        .map_or(usual, String::as_str)
    {
        "" => {
            let first =
                host::block_on(async { Ok(of_provider(app, &ollama::PROVIDER).await.remove(0)) })?;
            if first.available {
                Ok(first.spec)
            } else {
                Err(Error::input("Ollama has no model to offer").help(first.note))
            }
        }
        spec if ModelChoice::parse(spec).is_ok() => Ok(spec.to_owned()),
        name => Ok(format!("{prefix}:{name}")),
    }
}

/// The picker's last choice.
pub fn remembered(app: &App) -> Option<String> {
    std::fs::read_to_string(app.dirs.data.join("last-model")).ok()
}

pub fn remember(app: &App, spec: &str) {
    // Forgetting the choice is no reason to refuse it.
    let _ = host::fs::private_dir(&app.dirs.data)
        .and_then(|()| host::fs::write_whole(&app.dirs.data.join("last-model"), spec.as_bytes()));
}
