//! OpenCode, whose providers each have an address in its config, or in its list of all providers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Client;
use crate::domain::json::{list, text};
use crate::domain::{Result, json};
use crate::engine::watching::SideCalls;
use crate::host;
use crate::watch::redirection::Redirection;
use crate::watch::settings::parse_json;
use crate::watch::variables::{ANTHROPIC, GEMINI_WITH_VERSION, OPENAI, OPENROUTER};

pub const CLIENT: Client = Client {
    name: "opencode",
    package: "opencode-ai",
    side_calls: SideCalls::OfferNoTools,
    redirect,
    blind_spot: "its provider signs in by a plugin, or has no `options.baseURL` in its config",
};

/// Can hold a whole config, which is laid over those in files.
const INLINE_CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
const FILE_NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

fn redirect(redirection: &mut Redirection) -> Result<()> {
    redirection.redirect_variable("anthropic", "ANTHROPIC_BASE_URL", ANTHROPIC)?;
    redirection.redirect_variable("openai", "OPENAI_BASE_URL", OPENAI)?;

    let Some(mut inline) = parse_json(&host::var(INLINE_CONFIG).unwrap_or_default()) else {
        redirection.note_obstacle(format!("{INLINE_CONFIG} is not JSON"), "correct it");
        return Ok(());
    };
    let mut configs = Vec::from_iter(
        config_files()
            .iter()
            .map(|file| redirection.read_json(file)),
    );
    configs.push(inline.clone());
    let mut addresses = usual_addresses(redirection, &configs);
    for config in &configs {
        addresses.extend(addresses_in(config));
    }
    if let Some(provider) = chosen_provider(&redirection.arguments(), &configs)
        && !addresses.contains_key(&provider)
        && !matches!(&*provider, "anthropic" | "openai")
    {
        let cause = format!("the address of OpenCode's provider `{provider}` is not known");
        redirection.note_obstacle(cause, "give it an `options.baseURL` in its config");
    }
    for (provider, address) in addresses {
        let origin = format!("the address of OpenCode's provider `{provider}`");
        // A provider that the person does not use must not keep the others from being watched.
        match redirection
            .routes
            .add(&provider, &with_variables(&address), &origin)
        {
            Ok(stand_in) => {
                let place = ["provider", &provider, "options", "baseURL"];
                json::set(&mut inline, place, stand_in.into());
            }
            Err(error) => redirection.note_obstacle(error.message(), "write it out in full"),
        }
    }
    redirection.set(INLINE_CONFIG, &inline.to_string());
    Ok(())
}

/// That of the model which it starts with, if a flag or a config names one.
fn chosen_provider(arguments: &[String], configs: &[Value]) -> Option<String> {
    let mut pairs = arguments.windows(2);
    let by_flag = pairs.find(|pair| pair[0] == "-m" || pair[0] == "--model");
    let by_config = || configs.iter().rev().find_map(|it| it["model"].as_str());
    let model = by_flag.map(|pair| &*pair[1]).or_else(by_config)?;
    Some(model.split_once('/')?.0.to_owned())
}

/// Each is laid over those before it.
fn config_files() -> Vec<PathBuf> {
    let in_folder = |folder: &Path| FILE_NAMES.map(|name| folder.join(name));
    let global = own_folder("XDG_CONFIG_HOME", ".config");
    let mut files = vec![global.join("config.json")];
    files.extend(in_folder(&global));
    files.extend(host::var("OPENCODE_CONFIG").map(PathBuf::from));

    let here = std::env::current_dir().unwrap_or_default();
    let top = host::repository_top(&here).unwrap_or(Path::new("/"));
    let mut folders = Vec::from_iter(here.ancestors().filter(|it| it.starts_with(top)));
    folders.reverse();
    files.extend(folders.iter().flat_map(|it| in_folder(it)));
    files.extend(
        folders
            .iter()
            .flat_map(|it| in_folder(&it.join(".opencode"))),
    );
    files.extend(
        host::var("OPENCODE_CONFIG_DIR")
            .iter()
            .flat_map(|it| in_folder(it.as_ref())),
    );
    files
}

fn own_folder(variable: &str, usual: &str) -> PathBuf {
    host::folder_of(variable, usual)
        .unwrap_or_default()
        .join("opencode")
}

fn addresses_in(config: &Value) -> Vec<(String, String)> {
    let providers = config["provider"].as_object().into_iter().flatten();
    let address_of = |(name, provider): (&String, &Value)| {
        let address = provider["options"]["baseURL"].as_str();
        Some((
            name.clone(),
            address.or(provider["api"].as_str())?.to_owned(),
        ))
    };
    providers.filter_map(address_of).collect()
}

/// Only of the providers that are set up, since to give one an address is to turn it on.
fn usual_addresses(redirection: &mut Redirection, configs: &[Value]) -> BTreeMap<String, String> {
    let logins =
        redirection.read_json(&own_folder("XDG_DATA_HOME", ".local/share").join("auth.json"));
    // It has this file once it has been online. Google's entry there has no address.
    let mut known =
        redirection.read_json(&own_folder("XDG_CACHE_HOME", ".cache").join("models.json"));
    let google_keys = ["GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"];
    for (name, entry) in [
        ("opencode", json!({"api": "https://opencode.ai/zen/v1"})),
        (
            "google",
            json!({"api": GEMINI_WITH_VERSION, "env": google_keys}),
        ),
        (
            "openrouter",
            json!({"api": OPENROUTER, "env": ["OPENROUTER_API_KEY"]}),
        ),
    ] {
        if !known[name]["api"].is_string() {
            json::set(&mut known, [name], entry);
        }
    }

    let mut addresses = BTreeMap::new();
    for (name, entry) in known.as_object().into_iter().flatten() {
        let has_a_key = list(&entry["env"])
            .iter()
            .any(|it| host::var(text(it)).is_some());
        let is_configured = configs.iter().any(|it| it["provider"][name].is_object());
        // Its own service needs no key. An address with a gap in it is one that it fills itself.
        if (name == "opencode" || has_a_key || is_configured || logins[name]["type"] == "api")
            && logins[name]["type"] != "oauth"
            && let Some(address) = entry["api"].as_str().filter(|it| !it.contains("${"))
        {
            addresses.insert(name.clone(), address.to_owned());
        }
    }
    addresses
}

/// A config can say `{env:NAME}` for the value of a variable.
fn with_variables(address: &str) -> String {
    let mut pieces = address.split("{env:");
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or((piece, ""));
        whole += &(host::var(name).unwrap_or_default() + rest);
    }
    whole
}
