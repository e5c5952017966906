//! Small file operations that every layer needs to get right in the same way.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::domain::{Context, Error, Result, text};

const MIB: u64 = 1 << 20;

// Journals and checkpoints hold source code and prompts, so they are for their owner alone.
const PRIVATE_FOLDER: u32 = 0o700;
const PRIVATE_FILE: u32 = 0o600;

/// The mode that an editor would give a file.
const ORDINARY_FILE: u32 = 0o644;

/// Reads a text file of at most `max_mib`, however it was saved. `what` names it in errors.
pub fn read_text(path: &Path, what: &str, max_mib: u64) -> Result<String> {
    let doing = format!("cannot read {what} {}", path.display());
    let max_bytes = max_mib * MIB;

    // A pipe or a device has no size to ask for, so one byte more than the limit is read.
    let mut bytes = Vec::new();
    let file = File::open(path).or_input(&doing)?;
    file.take(max_bytes + 1)
        .read_to_end(&mut bytes)
        .or_input(&doing)?;
    if bytes.len() as u64 > max_bytes {
        let too_large = Error::input(format!("it is over the limit of {max_mib} MiB"));
        return Err(too_large.context(doing));
    }
    text::decode(&bytes).or_input(doing)
}

/// Creates a folder, and its parents, that only the user can enter.
pub fn private_dir(path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(PRIVATE_FOLDER)
        .create(path)
        .or_failed(format_args!("cannot create {}", path.display()))
}

/// Removes a folder if it is there, even one with read-only folders inside, as Go's cache has.
pub fn remove_tree(folder: &Path) -> Result<()> {
    if !folder.exists() {
        return Ok(());
    }
    unlock_folders(folder)
        .and_then(|()| fs::remove_dir_all(folder))
        .or_failed(format_args!("cannot delete {}", folder.display()))
}

fn unlock_folders(top: &Path) -> io::Result<()> {
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(PRIVATE_FOLDER))?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            }
        }
    }
    Ok(())
}

/// Opens a file that only the user can read, for reading and appending.
pub fn private_log(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .create(true)
        .read(true)
        .append(true)
        .mode(PRIVATE_FILE)
        .open(path)
}

/// Replaces a file in one move, so that a crash or a full disk leaves the old one whole.
///
/// Links are followed, and the file keeps its mode.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_beside_and_rename(path, bytes).or_failed(format_args!("cannot write {}", path.display()))
}

fn write_beside_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A file that does not exist yet has no real path.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(Path::new("/"));
    fs::create_dir_all(folder)?;

    let permissions = match fs::metadata(&path) {
        Ok(existing) => existing.permissions(),
        Err(_) => Permissions::from_mode(ORDINARY_FILE),
    };
    let mut draft = tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.persist(&path)?;
    Ok(())
}
