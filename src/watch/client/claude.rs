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
    let mut of_the_project = Vec::new();
    if std::env::current_dir().ok() != host::home() {
        of_the_project
            .extend(PROJECT_SETTINGS.map(|it| (it, redirection.read_json(Path::new(it)))));
    }
    let has_its_own_flag = redirection
        .arguments()
        .iter()
        .any(|it| it.starts_with("--settings"));
    if let Some((file, _)) = of_the_project
        .iter()
        .find(|(_, it)| address_in(it).is_some())
    {
        // Whether it trusts this project is its own affair, so we send no key there for it.
        let fix = format!("take it out of that file, and export {ADDRESS}");
        redirection.note_obstacle(format!("{file} sets {ADDRESS}"), fix);
    } else if has_its_own_flag && address_in(&settings).is_some() {
        let cause = format!("its settings set {ADDRESS}, and --settings would replace ours");
        redirection.note_obstacle(cause, "leave --settings out");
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
        let mut layers = of_the_project
            .iter()
            .rev()
            .map(|(_, it)| it)
            .chain([&settings]);
        let in_a_file = layers.find_map(|it| it["env"][variable].as_str());
        let value = in_a_file.map(str::to_owned).or(host::var(variable));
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
