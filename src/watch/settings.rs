//! Reads an agent's own settings.
//!
//! A file that is not there reads as empty. So does one that we cannot make sense of, which is an
//! obstacle too: the agent may be able to, and find a server in it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::redirection::Redirection;
use crate::host;

/// OpenCode's list of all providers is the largest file that is read.
const MAX_FILE_MIB: u64 = 32;

impl Redirection {
    pub fn read_text(&mut self, file: &Path) -> String {
        if !file.is_file() {
            return String::new();
        }
        let text = host::fs::read_text(file, "the agent's settings", MAX_FILE_MIB);
        self.or_obstacle(text.ok(), file, "text")
    }

    /// With comments, too.
    pub fn read_json(&mut self, file: &Path) -> Value {
        let json = parse_json(&self.read_text(file));
        self.or_obstacle(json, file, "JSON")
    }

    pub fn read_toml(&mut self, file: &Path) -> toml::Table {
        let table = self.read_text(file).parse().ok();
        self.or_obstacle(table, file, "TOML")
    }

    /// A line that cannot be read is passed over, as the libraries for such files do.
    pub fn read_dotenv(&mut self, file: &Path) -> HashMap<String, String> {
        let text = self.read_text(file);
        dotenvy::from_read_iter(text.as_bytes()).flatten().collect()
    }

    /// The variables that are set by files of these names, here or in any folder above.
    pub fn named_in_dotenvs(&mut self, names: &[&str]) -> HashSet<String> {
        let here = std::env::current_dir().unwrap_or_default();
        let mut variables = HashSet::new();
        for folder in here.ancestors().chain(host::home().as_deref()) {
            for name in names {
                variables.extend(self.read_dotenv(&folder.join(name)).into_keys());
            }
        }
        variables
    }

    /// The parser's own words are left out, since they may quote a key.
    fn or_obstacle<T: Default>(&mut self, read: Option<T>, file: &Path, format: &str) -> T {
        read.unwrap_or_else(|| {
            let cause = format!("{} cannot be read as {format}", file.display());
            self.note_obstacle(cause, "correct it");
            T::default()
        })
    }
}

/// An empty text is null.
pub fn parse_json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).ok()
}
