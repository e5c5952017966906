//! aider, for which a `.env` file wins over the environment, and a flag over both.

use std::collections::HashMap;

use super::Client;
use crate::domain::Result;
use crate::engine::watching::SideCalls;
use crate::host;
use crate::watch::redirection::Redirection;
use crate::watch::variables::SERVICES;

pub const CLIENT: Client = Client {
    name: "aider",
    package: "aider-chat",
    // It offers no tools at all. These are its prompts for a commit message and for a summary.
    side_calls: SideCalls::BeginWith(&[
        "You are an expert software engineer that generates concise",
        "*Briefly* summarize",
    ]),
    redirect,
    blind_spot: "its model is not of Anthropic, OpenAI, Gemini, OpenRouter, DeepSeek or Ollama",
};

/// As a flag and as a key of its config.
const OWN_SETTING: &str = "openai-api-base";

fn redirect(redirection: &mut Redirection) -> Result<()> {
    let here = std::env::current_dir().unwrap_or_default();
    let home = host::home();
    let folders = [home.as_deref(), host::repository_top(&here), Some(&here)];
    let mut in_files = HashMap::new();
    let mut has_its_own_setting = host::var("AIDER_OPENAI_API_BASE").is_some()
        || redirection
            .arguments()
            .iter()
            .any(|it| it.contains(OWN_SETTING));
    for folder in folders.into_iter().flatten() {
        in_files.extend(redirection.read_dotenv(&folder.join(".env")));
        let config = redirection.read_text(&folder.join(".aider.conf.yml"));
        has_its_own_setting |= config.lines().any(|line| line.starts_with(OWN_SETTING));
    }

    for service in SERVICES {
        let is_in_a_file = |variable: &&str| in_files.contains_key(*variable);
        let is_the_file_s = service.variables.iter().any(is_in_a_file);
        for &variable in service.variables {
            if let Some(address) = in_files.get(variable) {
                let stand_in = redirection.routes.add(service.name, address, variable)?;
                let flag = vec!["--set-env".to_owned(), format!("{variable}={stand_in}")];
                redirection.insert_arguments(0, flag);
            } else if host::var(variable).is_none()
                && (is_the_file_s || (has_its_own_setting && service.name == "openai"))
            {
                // It would win over the one that the person has set.
                redirection.variables.remove(variable);
            }
        }
    }
    if has_its_own_setting {
        let cause = format!("aider is given its own {OWN_SETTING}");
        redirection.note_obstacle(cause, "export OPENAI_API_BASE in its place");
    }
    Ok(())
}
