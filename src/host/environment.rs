//! What our own environment says: its variables, the home folder, and the programs on `PATH`.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Where a shell looks when `PATH` is not set.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// The bits of a file's mode that let its owner, its group or anyone else run it.
const EXECUTABLE_BITS: u32 = 0o111;

/// An environment variable without the space around it. One that is blank counts as unset.
pub fn var(name: &str) -> Option<String> {
    let value = env::var(name).ok()?;
    match value.trim() {
        "" => None,
        trimmed => Some(trimmed.to_owned()),
    }
}

/// The home folder, with links followed so that it can be compared with other real paths.
pub fn home() -> Option<PathBuf> {
    let home = etcetera::home_dir().ok()?;
    Some(home.canonicalize().unwrap_or(home))
}

/// Another program's folder: where its `variable` says, or else its `usual` place under home.
pub fn folder_of(variable: &str, usual: &str) -> Option<PathBuf> {
    match var(variable) {
        Some(folder) => Some(PathBuf::from(folder)),
        None => Some(home()?.join(usual)),
    }
}

/// Looks a program up on this machine. A run asks its [`Launcher`](super::Launcher) instead,
/// because its jobs may start somewhere else.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| DEFAULT_PATH.into());
    env::split_paths(&path).find_map(|folder| program_in(&folder, name))
}

/// Whether a command's first word names a program, by its path or on `PATH`.
pub fn can_be_started(word: &str) -> bool {
    if word.contains('/') {
        program_in(Path::new("."), word).is_some()
    } else {
        find_program(word).is_some()
    }
}

pub(super) fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let file = folder.join(name);
    let metadata = file.metadata().ok()?;
    if metadata.is_file() && metadata.permissions().mode() & EXECUTABLE_BITS != 0 {
        Some(file)
    } else {
        None
    }
}
