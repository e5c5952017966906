//! Small file operations that every layer needs to get right in the same way.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::domain::{Context, Error, Result, text};

/// Reads a text file of at most `max_mib`, however it was saved. `what` names it in errors.
pub fn read_text(path: &Path, what: &str, max_mib: u64) -> Result<String> {
    let doing = format!("cannot read {what} {}", path.display());
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take((max_mib << 20) + 1).read_to_end(&mut bytes))
        .or_input(&doing)?;
    if bytes.len() as u64 > max_mib << 20 {
        return Err(Error::input(format!(
            "{doing}: it is over the limit of {max_mib} MiB"
        )));
    }
    text::decode(&bytes).or_input(doing)
}

/// Creates a folder, and its parents, that only the user can enter.
pub fn private_dir(path: &Path) -> Result<()> {
    let made = fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path);
    made.or_failed(format_args!("cannot create {}", path.display()))
}

/// Opens a file that only the user can read, for reading and appending.
pub fn private_log(path: &Path) -> io::Result<File> {
    OpenOptions::new()
        .create(true)
        .read(true)
        .append(true)
        .mode(0o600)
        .open(path)
}

/// Replaces a file in one move, so that a crash or a full disk leaves the old one whole. Links are followed.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(Path::new("/"));
        fs::create_dir_all(folder)?;
        let mode = fs::metadata(&path).map_or(0o644, |meta| meta.permissions().mode());
        let mut file = tempfile::Builder::new()
            .permissions(fs::Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(&path)?;
        Ok(())
    };
    write().or_failed(format_args!("cannot write {}", path.display()))
}
