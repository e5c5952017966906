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
use std::path::Path;

use serde_json::Value;

use super::redirection::Redirection;
use crate::domain::{LogFailure, Result};
use crate::engine::watching::SideCalls;
use crate::host;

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
/// OpenCode's list of all providers is the largest file that is read.
const MAX_CONFIG_MIB: u64 = 32;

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

/// `None` if there is no such file. If it is broken, the agent will say so.
pub fn read_config(file: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    host::fs::read_text(file, "the agent's settings", MAX_CONFIG_MIB).or_log("read settings")
}

/// Null in the same cases.
fn read_json(file: &Path) -> Value {
    parse_json(&read_config(file).unwrap_or_default())
}

fn parse_json(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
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
