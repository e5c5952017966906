//! OpenAI's Codex CLI, which takes its servers from its config and from `-c KEY=VALUE`.
//!
//! Every provider is redirected under its own name. So it does not matter which one a profile
//! chooses, and the conversation can be resumed without us.

use std::collections::BTreeMap;

use super::Client;
use crate::domain::Result;
use crate::engine::watching::SideCalls;
use crate::host;
use crate::watch::redirection::Redirection;
use crate::watch::variables::OPENAI;

pub const CLIENT: Client = Client {
    name: "codex",
    package: "codex",
    side_calls: SideCalls::OfferNoTools,
    redirect,
    blind_spot: "it used --oss, or a provider that its config.toml does not define",
};

/// The key that moves the built-in provider.
const OPENAI_KEY: &str = "openai_base_url";

fn redirect(redirection: &mut Redirection) -> Result<()> {
    let folder = host::folder_of("CODEX_HOME", ".codex").unwrap_or_default();
    let config = redirection.read_toml(&folder.join("config.toml"));
    let arguments = redirection.arguments();
    let overrides = overrides_in(&arguments);

    let mut addresses = addresses_in(&config);
    for (_, setting) in &overrides {
        addresses.extend(addresses_in(&as_toml(setting)));
    }
    let mut ours = Vec::new();
    let mut set = |key: &str, value: String| ours.extend(["-c".into(), format!("{key}={value:?}")]);
    if !addresses.contains_key(OPENAI_KEY) {
        let variable = "OPENAI_BASE_URL";
        let address = host::var(variable).unwrap_or(OPENAI.to_owned());
        set(
            OPENAI_KEY,
            redirection.routes.add("openai", &address, variable)?,
        );
        redirection.routes.send_logins_to_chatgpt();
    }
    for (key, address) in &addresses {
        let name = key.split('.').nth(1).unwrap_or("openai");
        set(
            key,
            redirection
                .routes
                .add(name, address, &format!("Codex's {key}"))?,
        );
    }
    // Of two values for one key, the later holds.
    let after_theirs = overrides.last().map_or(0, |(end, _)| *end);
    redirection.insert_arguments(after_theirs, ours);

    if arguments.iter().any(|it| it == "--oss") {
        let fix = "define that server under [model_providers] in its config.toml";
        redirection.note_obstacle("--oss has Codex call a server of its own choice", fix);
    }
    Ok(())
}

/// Each `KEY=VALUE` of a `-c`, with the index of the argument after it.
fn overrides_in(arguments: &[String]) -> Vec<(usize, &str)> {
    let mut overrides = Vec::new();
    let mut arguments = arguments.iter().zip(1..).take_while(|(it, _)| *it != "--");
    while let Some((argument, end)) = arguments.next() {
        if argument == "-c" || argument == "--config" {
            overrides.extend(arguments.next().map(|(setting, end)| (end, &**setting)));
        } else if let Some(setting) = argument.strip_prefix("--config=") {
            overrides.push((end, setting));
        }
    }
    overrides
}

/// Codex takes a value that is not TOML as a string.
fn as_toml(setting: &str) -> toml::Table {
    let as_a_string = || {
        let (key, value) = setting.split_once('=')?;
        format!("{key}={value:?}").parse().ok()
    };
    setting
        .parse()
        .ok()
        .or_else(as_a_string)
        .unwrap_or_default()
}

/// By the key that `-c` would set each with.
fn addresses_in(config: &toml::Table) -> BTreeMap<String, String> {
    let mut addresses = BTreeMap::new();
    let mut add = |key: String, address: Option<&toml::Value>| {
        if let Some(address) = address.and_then(toml::Value::as_str)
            && !address.is_empty()
        {
            addresses.insert(key, address.to_owned());
        }
    };
    add(OPENAI_KEY.to_owned(), config.get(OPENAI_KEY));
    let providers = config.get("model_providers").and_then(|it| it.as_table());
    for (name, provider) in providers.into_iter().flatten() {
        add(
            format!("model_providers.{name}.base_url"),
            provider.get("base_url"),
        );
    }
    addresses
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_found_however_it_is_set_on_the_command_line() {
        for setting in [
            "model_providers.p.base_url=http://a.test",
            r#"model_providers.p.base_url="http://a.test""#,
            r#"model_providers.p={name="p", base_url="http://a.test"}"#,
        ] {
            let addresses = addresses_in(&as_toml(setting));

            assert_eq!(addresses["model_providers.p.base_url"], "http://a.test");
        }
    }

    #[test]
    fn overrides_end_where_the_prompt_begins() {
        let arguments = ["exec", "-c", "a=1", "--config=b=2", "--", "-c", "c=3"].map(String::from);

        assert_eq!(overrides_in(&arguments), [(3, "a=1"), (4, "b=2")]);
    }
}
