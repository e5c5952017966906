//! Where each agent CLI keeps its histories.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::domain::{LogFailure, units};
use crate::host;

/// Claude Code cuts a longer name of a folder here, and adds a hash.
const MAX_CLAUDE_NAME: usize = 200;

/// Codex keeps a file at `sessions/YEAR/MONTH/DAY/`.
const CODEX_DEPTH: usize = 4;

/// A file that may be a history of the workdir.
pub struct Candidate {
    pub path: PathBuf,
    /// Milliseconds since 1970.
    pub updated: u64,
    pub bytes: u64,
    /// Its place alone speaks for it, which has to do if the file names no folder.
    pub is_filed_under_workdir: bool,
}

/// Two projects can share a folder, because its name has lost all but ASCII letters and digits.
pub fn claude_code(workdir: &Path) -> Vec<Candidate> {
    let Some(home) = host::folder_of("CLAUDE_CONFIG_DIR", ".claude") else {
        return Vec::new();
    };
    let projects = home.join("projects");
    let name = claude_folder_name(workdir);
    if name.len() <= MAX_CLAUDE_NAME {
        return filed_under_workdir(files(&projects.join(name), 1, &[".jsonl"]));
    }
    let start = &name[..MAX_CLAUDE_NAME];
    let mut found = Vec::new();
    for folder in folders_in(&projects) {
        if name_of(&folder).starts_with(start) {
            found.extend(files(&folder, 1, &[".jsonl"]));
        }
    }
    found
}

/// It counts as JavaScript does, so an emoji becomes two dashes.
fn claude_folder_name(workdir: &Path) -> String {
    let kept_or_dash = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    let path = workdir.to_string_lossy();
    path.encode_utf16().map(kept_or_dash).collect()
}

pub fn codex() -> Vec<Candidate> {
    let Some(home) = host::folder_of("CODEX_HOME", ".codex") else {
        return Vec::new();
    };
    files(
        &home.join("sessions"),
        CODEX_DEPTH,
        &[".jsonl", ".jsonl.zst"],
    )
}

pub fn copilot() -> Vec<Candidate> {
    let Some(home) = host::folder_of("COPILOT_HOME", ".copilot") else {
        return Vec::new();
    };
    files(&home.join("session-state"), 2, &[".jsonl"])
}

/// A project's folder has a file that names its root. Older releases named it by the root's hash.
pub fn gemini(workdir: &Path) -> Vec<Candidate> {
    let Some(home) = host::folder_of("GEMINI_CLI_HOME", "") else {
        return Vec::new();
    };
    let hash = host::sha256(workdir.as_os_str().as_encoded_bytes());
    let mut projects = Vec::new();
    for folder in folders_in(&home.join(".gemini/tmp")) {
        let root = std::fs::read_to_string(folder.join(".project_root")).unwrap_or_default();
        if name_of(&folder) == hash || Path::new(root.trim()) == workdir {
            projects.push(folder);
        }
    }
    let chats = |project: &PathBuf| files(&project.join("chats"), 1, &[".json", ".jsonl"]);
    let mut found: Vec<_> = projects.iter().flat_map(chats).collect();

    // A newer release copies the older folder, and goes on with `NAME.json` as `NAME.jsonl`.
    found.sort_by_key(|file| {
        (
            file.path.file_stem().map(ToOwned::to_owned),
            Reverse(file.updated),
        )
    });
    found.dedup_by(|older, newer| older.path.file_stem() == newer.path.file_stem());
    filed_under_workdir(found)
}

/// The database that holds every session, if there is one.
pub fn opencode() -> Option<PathBuf> {
    let database = host::folder_of("XDG_DATA_HOME", ".local/share")?.join("opencode/opencode.db");
    database.is_file().then_some(database)
}

fn filed_under_workdir(mut files: Vec<Candidate>) -> Vec<Candidate> {
    for file in &mut files {
        file.is_filed_under_workdir = true;
    }
    files
}

fn folders_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

fn name_of(path: &Path) -> &str {
    let name = path.file_name().unwrap_or_default();
    name.to_str().unwrap_or_default()
}

fn files(folder: &Path, depth: usize, endings: &[&str]) -> Vec<Candidate> {
    let walk = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .max_depth(Some(depth))
        .build();
    let has_ending = |path: &PathBuf| endings.iter().any(|end| name_of(path).ends_with(end));
    let paths = walk.flatten().map(ignore::DirEntry::into_path);
    paths.filter(has_ending).filter_map(candidate).collect()
}

fn candidate(path: PathBuf) -> Option<Candidate> {
    let meta = path.metadata().or_log("date a history file")?;
    let since_1970 = meta.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    meta.is_file().then(|| Candidate {
        path,
        updated: units::millis(since_1970),
        bytes: meta.len(),
        is_filed_under_workdir: false,
    })
}
