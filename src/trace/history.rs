//! Finds the history that Claude Code and Codex keep for a folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::domain::{json, text};
use crate::host;

/// Only this many of each tool's newest files are opened.
const NEWEST: usize = 200;

pub struct History {
    pub tool: &'static str,
    pub path: PathBuf,
    pub opening: String,
    /// Milliseconds since 1970.
    pub updated: u64,
}

pub fn histories(workdir: &Path) -> Vec<History> {
    let encoded: String = workdir
        .to_string_lossy()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    let claude = host::folder_of("CLAUDE_CONFIG_DIR", ".claude")
        .map(|home| ("Claude Code", home.join("projects").join(encoded), 1));
    let codex =
        host::folder_of("CODEX_HOME", ".codex").map(|home| ("Codex", home.join("sessions"), 4));
    let mut found = Vec::new();
    for (tool, folder, depth) in claude.into_iter().chain(codex) {
        let walk = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .max_depth(Some(depth))
            .build()
            .flatten();
        let dated = |entry: ignore::DirEntry| {
            let age = entry
                .metadata()
                .ok()?
                .modified()
                .ok()?
                .duration_since(std::time::UNIX_EPOCH)
                .ok()?;
            (entry.path().extension()? == "jsonl")
                .then(|| (age.as_millis() as u64, entry.into_path()))
        };
        let mut files: Vec<_> = walk.filter_map(dated).collect();
        files.sort();
        let describe = |(updated, path): (u64, PathBuf)| {
            Some(History {
                tool,
                opening: opening(&path, workdir)?,
                path,
                updated,
            })
        };
        found.extend(files.into_iter().rev().take(NEWEST).filter_map(describe));
    }
    found.sort_by_key(|history| std::cmp::Reverse(history.updated));
    found
}

/// The person's first words, unless the conversation took place in another folder.
fn opening(path: &Path, workdir: &Path) -> Option<String> {
    for line in BufReader::new(File::open(path).ok()?.take(1 << 20))
        .lines()
        .map_while(Result::ok)
    {
        let line: Value = serde_json::from_str(&line).unwrap_or_default();
        let message = line.get("payload").unwrap_or(&line["message"]);
        if line["type"] == "session_meta" && Path::new(json::text(&message["cwd"])) != workdir {
            return None;
        }
        let said = json::content(&message["content"]);
        if message["role"] == "user"
            && !said.starts_with(['<', '['])
            && !said.starts_with("# AGENTS.md")
        {
            return Some(text::headline(&said, 120));
        }
    }
    Some(String::new())
}
