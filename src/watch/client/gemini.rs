//! Gemini CLI.

use std::path::{Path, PathBuf};

use super::Client;
use crate::domain::{Error, Result};
use crate::engine::watching::SideCalls;
use crate::host;
use crate::watch::redirection::Redirection;
use crate::watch::variables::{GEMINI, named_in_a_file};

pub const CLIENT: Client = Client {
    name: "gemini",
    package: "gemini-cli",
    side_calls: SideCalls::OfferNoTools,
    redirect,
    blind_spot: "it ran in its own sandbox, from which our address cannot be reached",
};

const ADDRESS: &str = "GOOGLE_GEMINI_BASE_URL";
/// With a Google login it calls another service.
const LOGIN_ADDRESS: &str = "CODE_ASSIST_ENDPOINT";
const CODE_ASSIST: &str = "https://cloudcode-pa.googleapis.com";
const SETTINGS: &str = ".gemini/settings.json";
const SYSTEM_SETTINGS: &str = "/etc/gemini-cli/settings.json";
const BY_KEY: &str = r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#;

fn redirect(redirection: &mut Redirection) -> Result<()> {
    let in_a_file = redirection.named_in_dotenvs(&[".env", ".gemini/.env"]);
    for (variable, usual) in [(ADDRESS, GEMINI), (LOGIN_ADDRESS, CODE_ASSIST)] {
        if in_a_file.contains(variable) && host::var(variable).is_none() {
            redirection.variables.remove(variable);
            redirection.obstacles.push(named_in_a_file(variable));
            return Ok(());
        }
        redirection.redirect_variable("gemini", variable, usual)?;
    }

    let home = host::var("GEMINI_CLI_HOME").map(PathBuf::from);
    let home = home.or(host::home()).unwrap_or_default();
    let is_on = |variable| host::var(variable).is_some_and(|it| it == "true");
    let sign_in = way_of_signing_in(redirection, &home);
    let uses_vertex = match &sign_in {
        Some(way) => way == "vertex-ai",
        None => is_on("GOOGLE_GENAI_USE_VERTEXAI"),
    };
    if uses_vertex {
        redirection.note_obstacle("Gemini CLI is set to use Vertex AI", "use a key or a login");
    } else if sign_in.is_none() && !is_on("GOOGLE_GENAI_USE_GCA") && host::var(ADDRESS).is_none() {
        // It would take our address for a gateway's, and stop with "Invalid auth method".
        let cause = "Gemini CLI can be redirected only once its settings say how it signs in";
        return Err(Error::input(cause).help(format!(
            "start `gemini` once and choose, or put {BY_KEY} in ~/.gemini/settings.json"
        )));
    }
    Ok(())
}

fn way_of_signing_in(redirection: &mut Redirection, home: &Path) -> Option<String> {
    let of_the_system = host::var("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
    let of_the_system = PathBuf::from(of_the_system.as_deref().unwrap_or(SYSTEM_SETTINGS));
    [of_the_system, SETTINGS.into(), home.join(SETTINGS)]
        .iter()
        .find_map(|file| {
            let way = &redirection.read_json(file)["security"]["auth"]["selectedType"];
            way.as_str().map(str::to_owned)
        })
}
