//! Claude Code.

use std::path::Path;

use serde_json::{Value, json};

use super::Client;
use crate::domain::Result;
use crate::engine::watching::SideCalls;
use crate::host;
use crate::watch::redirection::Redirection;
use crate::watch::variables::ANTHROPIC;

pub const CLIENT: Client = Client {
    name: "claude",
    package: "claude-code",
    side_calls: SideCalls::OfferNoTools,
    redirect,
    blind_spot: "its managed settings or --settings name a server of their own",
};

const ADDRESS: &str = "ANTHROPIC_BASE_URL";
const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
/// Each has it call another cloud, in a format that we do not read.
const OTHER_CLOUDS: [&str; 3] = [
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_VERTEX",
    "CLAUDE_CODE_USE_FOUNDRY",
];
const AN_HOUR_MS: &str = "3600000";

fn redirect(redirection: &mut Redirection) -> Result<()> {
    redirection.redirect_variable("anthropic", ADDRESS, ANTHROPIC)?;
    // Without these it gives up on a request that is held, after ten minutes at the most.
    redirection.set_unless_given("API_TIMEOUT_MS", AN_HOUR_MS);
    redirection.set_unless_given("CLAUDE_STREAM_IDLE_TIMEOUT_MS", AN_HOUR_MS);
    redirection.set_unless_given("API_FORCE_IDLE_TIMEOUT", "0");

    let folder = host::folder_of("CLAUDE_CONFIG_DIR", ".claude").unwrap_or_default();
    let settings = redirection.read_json(&folder.join("settings.json"));
    let is_at_home = std::env::current_dir().ok() == host::home();
    let mut sets_it = |file: &&str| address_in(&redirection.read_json(Path::new(file))).is_some();
    if !is_at_home && let Some(file) = PROJECT_SETTINGS.into_iter().find(&mut sets_it) {
        // Whether it trusts this project is its own affair, so we send no key there for it.
        let fix = format!("take it out of that file, and export {ADDRESS}");
        redirection.note_obstacle(format!("{file} sets {ADDRESS}"), fix);
    } else if let Some(address) = address_in(&settings) {
        // Its settings win over its environment, and a flag wins over those.
        let stand_in = redirection
            .routes
            .add("anthropic", address, "its settings' address")?;
        let file = redirection.write_file(&json!({"env": {ADDRESS: stand_in}}))?;
        redirection.insert_arguments(0, vec!["--settings".to_owned(), file]);
    } else if host::var(ADDRESS).is_none() {
        // It turns this off for any server but Anthropic's, which ours only stands in for.
        redirection.set_unless_given("ENABLE_TOOL_SEARCH", "true");
    }

    for variable in OTHER_CLOUDS {
        let in_the_settings = settings["env"][variable].as_str().map(str::to_owned);
        let value = in_the_settings.or(host::var(variable));
        if value.is_some_and(|it| it == "1" || it == "true") {
            let cause = format!("{variable} has Claude Code call another cloud");
            redirection.note_obstacle(cause, "unset it");
        }
    }
    Ok(())
}

fn address_in(settings: &Value) -> Option<&str> {
    settings["env"][ADDRESS]
        .as_str()
        .filter(|it| !it.is_empty())
}
