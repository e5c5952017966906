//! Finds a file's own name, on a disk that also answers to other spellings of it.
//!
//! macOS takes `readme.md` for `README.md`, and an accented letter in either of its encodings. A
//! file that went by two names would be checkpointed as two files, and protected as only one.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Lists each folder only once, so it is good only while no file is renamed.
#[derive(Default)]
pub struct Spellings {
    listings: HashMap<PathBuf, HashSet<OsString>>,
}

impl Spellings {
    /// The name under which `folder` lists what `name` leads to. That is `name` itself, unless the
    /// disk has it in another spelling.
    pub fn listed_name(&mut self, folder: &Path, name: &OsStr) -> OsString {
        let other = self.other_spelling(folder, name);
        other.unwrap_or(name).to_owned()
    }

    /// A path below `root`, with each part spelt as the disk lists it.
    pub fn listed_path(&mut self, root: &Path, path: &str) -> String {
        let mut listed = PathBuf::new();
        for name in Path::new(path) {
            listed.push(self.listed_name(&root.join(&listed), name));
        }
        listed.to_string_lossy().into_owned()
    }

    fn other_spelling(&mut self, folder: &Path, name: &OsStr) -> Option<&OsStr> {
        let inode_of = |name: &OsStr| Some(folder.join(name).symlink_metadata().ok()?.ino());
        let inode = inode_of(name)?;
        let text = name.to_str()?;
        // Listing a folder is slow, and most disks show at one try that they mind the case.
        if text.is_ascii() && inode_of(in_other_case(text).as_ref()).is_none() {
            return None;
        }
        let listing = self.listings.entry(folder.to_owned());
        let names = listing.or_insert_with(|| names_in(folder));
        if names.contains(name) {
            return None;
        }
        let lower_case = text.to_lowercase();
        let by_case = names
            .iter()
            .find(|other| other.to_string_lossy().to_lowercase() == lower_case);
        let by_inode = || names.iter().find(|other| inode_of(other) == Some(inode));
        by_case.or_else(by_inode).map(OsString::as_os_str)
    }
}

fn names_in(folder: &Path) -> HashSet<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name()).collect()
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
            assert_eq!(Spellings::default().listed_path(folder.path(), path), path);
        }
    }
}
