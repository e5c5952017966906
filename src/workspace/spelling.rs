//! Finds a file's own name, on a disk that also answers to other spellings of it.
//!
//! macOS takes `readme.md` for `README.md`, and an accented letter in either of its encodings. A
//! file that went by two names would be checkpointed as two files, and protected as only one.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The name under which `folder` lists what `name` leads to. That is `name` itself, unless the
/// disk has it in another spelling.
pub fn listed_name(folder: &Path, name: &OsStr) -> OsString {
    other_spelling(folder, name).unwrap_or_else(|| name.to_owned())
}

/// A path below `root`, with each part spelt as the disk lists it.
pub fn listed_path(root: &Path, path: &str) -> String {
    let mut listed = PathBuf::new();
    for name in Path::new(path) {
        listed.push(listed_name(&root.join(&listed), name));
    }
    listed.to_string_lossy().into_owned()
}

fn other_spelling(folder: &Path, name: &OsStr) -> Option<OsString> {
    let name = name.to_str()?;
    let found = folder.join(name).symlink_metadata().ok()?;
    // Listing a folder is slow, and most disks show at one try that they mind the case.
    if name.is_ascii() && folder.join(in_other_case(name)).symlink_metadata().is_err() {
        return None;
    }
    let entries: Vec<_> = fs::read_dir(folder).ok()?.flatten().collect();
    if entries.iter().any(|entry| entry.file_name() == name) {
        return None;
    }
    let lower_case = name.to_lowercase();
    let by_case = entries
        .iter()
        .find(|entry| entry.file_name().to_string_lossy().to_lowercase() == lower_case);
    let by_inode = || {
        let is_found = |meta: fs::Metadata| meta.ino() == found.ino();
        entries.iter().find(|it| it.metadata().is_ok_and(is_found))
    };
    by_case.or_else(by_inode).map(fs::DirEntry::file_name)
}

fn in_other_case(name: &str) -> String {
    let upper_case = name.to_ascii_uppercase();
    if upper_case == name {
        name.to_ascii_lowercase()
    } else {
        upper_case
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_listed_or_is_new_stays_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.md", "é.md", "1"] {
            fs::write(folder.path().join(name), "").unwrap();
        }

        for path in ["a.md", "é.md", "1", "New/b.md"] {
            assert_eq!(listed_path(folder.path(), path), path);
        }
    }
}
