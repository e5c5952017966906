//! A helper's file, and the copy of it that a run keeps.
//!
//! A helper that `until` calls decides when the work is done, and its file often lies in the
//! workdir. So a run names it by a hash of its contents, and keeps those in the data folder. What
//! happens to the file later changes nothing, for a resumed run, a fork or a working copy either.

use std::fs;
use std::path::Path;

use super::runtime::{self, Command};
use crate::domain::{Context, Error, FileAccess, Helper, HelperKind, Result, text};
use crate::host::{self, Dirs};

/// A module is validated before each run starts, which takes time in proportion to its size.
const MAX_FILE_MIB: u64 = 32;

/// Reads and checks the file that a program's body names.
pub fn pin_helper(kind: HelperKind, path: &Path, files: FileAccess) -> Result<Helper> {
    runtime::check_is_built_in()?;
    let contents = read(kind, path)?;
    if kind == HelperKind::Wasm {
        Command::compile(&contents)?;
    }
    let path = path.canonicalize().or_input("it cannot be found")?;
    // The journal is JSON, which could not hold such a path.
    if path.to_str().is_none() {
        return Err(Error::input("its path is not UTF-8").help("rename the folder"));
    }
    Ok(Helper {
        kind,
        path,
        sha256: host::sha256(&contents),
        files,
    })
}

/// What the helper held when it was pinned. The first call for it makes the copy.
pub fn pinned_contents(helper: &Helper, dirs: &Dirs) -> Result<Vec<u8>> {
    let is_as_pinned = |contents: &Vec<u8>| host::sha256(contents) == helper.sha256;
    let copy = dirs.helpers().join(&helper.sha256);
    if let Ok(contents) = read(HelperKind::Wasm, &copy)
        && is_as_pinned(&contents)
    {
        return Ok(contents);
    }
    let Some(contents) = read(helper.kind, &helper.path).ok().filter(is_as_pinned) else {
        let cause = "it has changed since the run began, and the run's copy of it is gone";
        return Err(Error::input(cause).help("put the file back as it was, or start a new run"));
    };
    host::fs::private_dir(&dirs.helpers())?;
    host::fs::write_whole(&copy, &contents)?;
    Ok(contents)
}

/// A module's bytes, or a script's text in UTF-8, however it was saved.
pub fn read(kind: HelperKind, path: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).or_input("it cannot be read")?;
    // Opening a pipe would wait for ever.
    if !metadata.is_file() {
        return Err(Error::input("it is not a file"));
    }
    if metadata.len() > MAX_FILE_MIB << 20 {
        let cause = format!("it is over the limit of {MAX_FILE_MIB} MiB");
        return Err(Error::input(cause));
    }
    let bytes = fs::read(path).or_input("it cannot be read")?;
    match kind {
        HelperKind::Wasm => Ok(bytes),
        HelperKind::Script if bytes.starts_with(b"\0asm") => {
            Err(Error::input("it is a module, not JavaScript").help("type `wasm` for `script`"))
        }
        HelperKind::Script => Ok(text::decode(&bytes).map_err(Error::input)?.into_bytes()),
    }
}
