//! Which scripts of a `package.json` run, when some of them are called.

use std::collections::BTreeSet;

use globset::Glob;
use serde_json::Value;

use crate::gate::command::commands_in;

/// Programs whose arguments may be the names of scripts.
const SCRIPT_RUNNERS: &[&str] = &[
    "npm",
    "yarn",
    "pnpm",
    "bun",
    "turbo",
    "lerna",
    "nx",
    "npm-run-all",
    "run-s",
    "run-p",
    "concurrently",
    "--run",
];

/// The words in some commands that may name a script, or be a glob such as `test:*`.
///
/// Options differ too much to tell which word is the one. The others name no script.
pub fn called_by(commands: &str) -> BTreeSet<String> {
    let mut called = BTreeSet::new();
    for words in commands_in(commands) {
        // A quoted argument may be a command itself, as with `sh -c` and `concurrently`.
        let words = words.iter().flat_map(|word| word.split_whitespace());
        let arguments = words
            .skip_while(|word| !SCRIPT_RUNNERS.contains(word))
            .skip(1)
            .take_while(|word| *word != "--")
            .filter(|word| !word.starts_with('-'));
        for word in arguments {
            let name = if word == "t" { "test" } else { word };
            called.insert(name.trim_start_matches("npm:").to_owned());
        }
    }
    called
}

/// The `called` scripts, those that they call, and the `pre` and `post` scripts of all of them.
/// They need not exist, since one that is added would run too.
pub fn reached(package: &Value, called: &BTreeSet<String>) -> BTreeSet<String> {
    let scripts = &package["scripts"];
    let mut reached = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut pending: Vec<String> = called.iter().cloned().collect();
    while let Some(name) = pending.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        if name.contains('*') {
            pending.extend(names_matching(&name, scripts));
            continue;
        }
        for script in [format!("pre{name}"), format!("post{name}"), name] {
            pending.extend(called_by(scripts[&script].as_str().unwrap_or_default()));
            reached.insert(script);
        }
    }
    reached
}

fn names_matching(pattern: &str, scripts: &Value) -> Vec<String> {
    // A bare `*` selects packages, as in `--filter '*'`.
    if !pattern.starts_with(char::is_alphabetic) {
        return Vec::new();
    }
    let (Ok(glob), Some(scripts)) = (Glob::new(pattern), scripts.as_object()) else {
        return Vec::new();
    };
    let glob = glob.compile_matcher();
    let names = scripts.keys().filter(|name| glob.is_match(name));
    names.cloned().collect()
}
