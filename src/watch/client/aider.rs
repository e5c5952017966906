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

/// By these it can name a server after we have. Each is a flag, a key of its config, and in
/// capitals a variable.
const OWN_SETTINGS: [&str; 3] = ["openai-api-base", "env-file", "set-env"];

fn redirect(redirection: &mut Redirection) -> Result<()> {
    let here = std::env::current_dir().unwrap_or_default();
    let home = host::home();
    let folders = [home.as_deref(), host::repository_top(&here), Some(&here)];
    let mut in_files = HashMap::new();
    let mut configs = String::new();
    for folder in folders.into_iter().flatten() {
        in_files.extend(redirection.read_dotenv(&folder.join(".env")));
        configs += &(redirection.read_text(&folder.join(".aider.conf.yml")) + "\n");
    }
    let arguments = redirection.arguments();
    let own_setting = OWN_SETTINGS.into_iter().find(|setting| {
        let variable = format!("AIDER_{}", setting.replace('-', "_").to_uppercase());
        host::var(&variable).is_some()
            || configs.lines().any(|line| line.starts_with(setting))
            || arguments
                .iter()
                .any(|it| it.starts_with(&format!("--{setting}")))
    });

    for service in SERVICES {
        for &variable in service.variables {
            if let Some(address) = in_files.get(variable) {
                let stand_in = redirection.routes.add(service.name, address, variable)?;
                let flag = vec!["--set-env".to_owned(), format!("{variable}={stand_in}")];
                redirection.insert_arguments(0, flag);
                redirection.left_to_a_file.retain(|it| *it != variable);
            }
        }
    }
    redirection.note_what_is_left_to_a_file();
    if let Some(setting) = own_setting {
        // Each of these would win over the other variable of its provider.
        for variable in ["OPENAI_BASE_URL", "ANTHROPIC_API_BASE"] {
            if host::var(variable).is_none() {
                redirection.variables.remove(variable);
            }
        }
        let cause = format!("aider is given --{setting}, which can name another server");
        redirection.note_obstacle(cause, "export those variables in its place");
    }
    Ok(())
}
