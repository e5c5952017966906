//! The table of agents that need more than the usual variables to be redirected.
//!
//! A client is one file here and one row of [`ALL`]. It reads the agent's settings to learn where
//! its calls would go, and changes none of them: all that it adds lasts for one start.

mod aider;
mod claude;
mod codex;
mod gemini;
mod opencode;

use std::ffi::OsString;

use super::redirection::Redirection;
use crate::domain::Result;
use crate::engine::watching::SideCalls;

const ALL: [&Client; 5] = [
    &claude::CLIENT,
    &codex::CLIENT,
    &opencode::CLIENT,
    &gemini::CLIENT,
    &aider::CLIENT,
];

/// These start the program that they name, with the arguments that follow its name.
const LAUNCHERS: [&str; 10] = [
    "npx",
    "bunx",
    "pnpx",
    "uvx",
    "uv",
    "pipx",
    "timeout",
    "nice",
    "nohup",
    "caffeinate",
];

pub struct Client {
    /// Its command's.
    pub name: &'static str,
    /// As a launcher names it, without its scope.
    package: &'static str,
    pub side_calls: SideCalls,
    pub redirect: fn(&mut Redirection) -> Result<()>,
    /// How its calls can pass the proxy by without our knowing. It follows the word "or".
    pub blind_spot: &'static str,
}

/// The client that a command starts, and the index of the word that names it.
pub fn find_in(command: &[OsString]) -> Option<(&'static Client, usize)> {
    let names = Vec::from_iter(
        command
            .iter()
            .map(|word| bare_name(word.to_str().unwrap_or(""))),
    );
    let searched = if LAUNCHERS.contains(names.first()?) {
        names.len()
    } else {
        1
    };
    names[..searched]
        .iter()
        .enumerate()
        .find_map(|(index, name)| {
            let client = ALL.iter().find(|it| [it.name, it.package].contains(name))?;
            Some((*client, index))
        })
}

/// Without a folder, a scope or a version.
fn bare_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.split('@').next().unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found_in(command: &str) -> Option<(&str, usize)> {
        let words = Vec::from_iter(command.split(' ').map(OsString::from));
        find_in(&words).map(|(client, index)| (client.name, index))
    }

    #[test]
    fn a_client_is_found_by_its_path_or_behind_a_launcher() {
        assert_eq!(found_in("/opt/bin/codex exec"), Some(("codex", 0)));
        assert_eq!(
            found_in("npx -y @google/gemini-cli@latest"),
            Some(("gemini", 2))
        );
        assert_eq!(found_in("timeout 60 claude -p codex"), Some(("claude", 2)));
    }

    #[test]
    fn another_agent_s_argument_names_no_client() {
        assert_eq!(found_in("python agent.py --model claude"), None);
    }
}
