//! The models that can be used here, and for each that cannot, the one line that fixes it.

use serde::Serialize;

use super::App;
use crate::agent_cli;
use crate::domain::{AgentCli, Billing, Error, Provider, Result, Usd, units};
use crate::host;
use crate::model::catalog::{self, Facts};

/// What the picker offers to pull when Ollama has nothing: small, and able to call tools.
pub const FIRST_PULL: &str = "qwen3:4b";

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
}

fn unavailable(spec: &str, fix: &str) -> Offer {
    Offer {
        spec: spec.to_owned(),
        note: fix.to_owned(),
        ..Offer::default()
    }
}

pub async fn of_provider(app: &App, provider: Provider) -> Vec<Offer> {
    let name = provider.name();
    let listed = match catalog::models(provider).await {
        Ok(listed) if listed.is_empty() && provider == Provider::Ollama => {
            return vec![unavailable(
                name,
                &format!("run `ollama pull {FIRST_PULL}`"),
            )];
        }
        Ok(listed) => listed,
        Err(_)
            if provider == Provider::Ollama
                && host::var("OLLAMA_HOST").is_none()
                && host::find_program(name).is_none() =>
        {
            return vec![unavailable(name, "install it from ollama.com")];
        }
        Err(error) => {
            return vec![unavailable(
                name,
                error
                    .to_string()
                    .rsplit("\nhelp: ")
                    .find(|part| !part.contains("spinloop-tui models"))
                    .unwrap_or_default(),
            )];
        }
    };
    // Calling tools matters most, then being made for code, then size.
    let fitness = |facts: &&Facts| (facts.tools, facts.name.contains("code"), facts.size);
    let best = listed
        .iter()
        .max_by_key(fitness)
        .filter(|_| provider == Provider::Ollama)
        .map(|facts| facts.name.clone());
    let offer = |facts: Facts| {
        let spec = format!("{name}:{}", facts.name);
        let billing = app
            .config
            .prices
            .get(&spec)
            .or(app.config.prices.get(&facts.name))
            .map_or(facts.billing, |price| Billing::Priced(*price));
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
            (provider == Provider::Ollama || !facts.tools).then(|| {
                if facts.tools {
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
            tools: facts.tools,
            context: facts.window,
            size: facts.size,
            price,
            note,
        }
    };
    let mut offers: Vec<_> = listed.into_iter().map(offer).collect();
    offers.sort_by(|a, b| (!a.recommended, &a.spec).cmp(&(!b.recommended, &b.spec)));
    offers
}

pub fn agent_clis() -> Vec<Offer> {
    let offer = |cli: AgentCli| match (
        format!("cli:{}", cli.name()),
        host::find_program(cli.name()),
    ) {
        (spec, Some(_)) => Offer {
            available: true,
            tools: true,
            ..unavailable(&spec, "its own login; one step is one invocation")
        },
        (spec, None) => unavailable(&spec, &format!("run `{}`", agent_cli::install_command(cli))),
    };
    AgentCli::ALL.map(offer).into()
}

pub async fn all(app: &App) -> Vec<Offer> {
    let served =
        futures_util::future::join_all(Provider::ALL.map(|provider| of_provider(app, provider)))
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
                host::block_on(async { Ok(of_provider(app, Provider::Ollama).await.remove(0)) })?;
            if first.available {
                Ok(first.spec)
            } else {
                Err(Error::input("Ollama has no model to offer").help(first.note))
            }
        }
        spec if crate::domain::ModelChoice::parse(spec).is_ok() => Ok(spec.to_owned()),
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
