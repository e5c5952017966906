//! Finds the conversations that Claude Code and Codex have kept about a folder.
//!
//! Their files are only ever read, and only their beginnings, so that a long history lists fast.

use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde_json::Value;

use super::import::{TraceOrigin, is_codex_context};
use crate::domain::{LogFailure, json, text, units};
use crate::host;

/// Only this many of each tool's newest files are opened.
const MAX_FILES: usize = 200;

/// The person's first words can come after the whole of a tool's own instructions.
const MAX_BYTES_READ: u64 = 1 << 20;

/// Enough of the opening to fill a line of the picker.
const OPENING_CHARACTERS: usize = 120;

/// Codex keeps a file at `sessions/YEAR/MONTH/DAY/`.
const CODEX_DEPTH: usize = 4;

pub struct PastConversation {
    pub tool: &'static str,
    pub path: PathBuf,
    /// The person's first words, on one line.
    pub opening: String,
    /// Milliseconds since 1970.
    pub updated: u64,
}

/// The conversations that took place in `workdir`, newest first.
pub fn histories(workdir: &Path) -> Vec<PastConversation> {
    let mut found = Vec::new();
    if let Some(home) = host::folder_of("CLAUDE_CONFIG_DIR", ".claude") {
        let files = newest_files(&home.join("projects").join(claude_folder_name(workdir)), 1);
        found.extend(describe(TraceOrigin::ClaudeCode, files, workdir));
    }
    if let Some(home) = host::folder_of("CODEX_HOME", ".codex") {
        let files = newest_files(&home.join("sessions"), CODEX_DEPTH);
        found.extend(describe(TraceOrigin::Codex, files, workdir));
    }
    found.sort_by_key(|conversation| Reverse(conversation.updated));
    found
}

/// Claude Code names a project's folder by its path, with a dash for all but letters and digits.
fn claude_folder_name(workdir: &Path) -> String {
    let path = workdir.to_string_lossy();
    path.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct DatedFile {
    updated: u64,
    path: PathBuf,
}

fn newest_files(folder: &Path, depth: usize) -> Vec<DatedFile> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .max_depth(Some(depth))
        .build();
    let mut files = Vec::new();
    for entry in walk.flatten() {
        if entry.path().extension() == Some("jsonl".as_ref())
            && let Some(updated) = modified_ms(&entry)
        {
            let path = entry.into_path();
            files.push(DatedFile { updated, path });
        }
    }
    files.sort();
    files.reverse();
    files.truncate(MAX_FILES);
    files
}

fn modified_ms(entry: &ignore::DirEntry) -> Option<u64> {
    let meta = entry.metadata().or_log("date a history file")?;
    let since_1970 = meta.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(units::millis(since_1970))
}

fn describe(tool: TraceOrigin, files: Vec<DatedFile>, workdir: &Path) -> Vec<PastConversation> {
    let mut conversations = Vec::new();
    for DatedFile { updated, path } in files {
        if let Some(opening) = opening(&path, workdir) {
            conversations.push(PastConversation {
                tool: tool.name(),
                path,
                opening,
                updated,
            });
        }
    }
    conversations
}

/// The person's first words, unless the conversation took place in another folder.
fn opening(path: &Path, workdir: &Path) -> Option<String> {
    let file = File::open(path).or_log("open a history file")?;
    let lines = BufReader::new(file.take(MAX_BYTES_READ)).lines();
    for line in lines.map_while(Result::ok) {
        let line: Value = serde_json::from_str(&line).unwrap_or_default();
        // Codex has a `payload` where Claude Code has a `message`.
        let message = line.get("payload").unwrap_or(&line["message"]);
        if line["type"] == "session_meta" && Path::new(json::text(&message["cwd"])) != workdir {
            return None;
        }
        let said = json::content(&message["content"]);
        // A tool's result or a picture reads as the type of its block, in brackets.
        let is_typed_by_person = !said.starts_with('[') && !is_codex_context(&said);
        if message["role"] == "user" && is_typed_by_person {
            return Some(text::headline(&said, OPENING_CHARACTERS));
        }
    }
    Some(String::new())
}
