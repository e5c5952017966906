//! Lists the workdir's files by git's ignore rules, and says what it left out.
//!
//! The walker is our own because the index has to know what was left out, and why.

use std::ffi::OsString;
use std::fs::{self, DirEntry};
use std::panic::resume_unwind;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use foldhash::HashSet;

use super::confined::DRAFT;
use super::ignore_rules::{IGNORE_FILE, IgnoreRules};
use super::stat::Stat;
use crate::domain::LogFailure;

/// Folders that tools fill as they run. They are ignored whatever the rules say.
const CACHES: [&str; 4] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

/// A folder of installed packages, which is too large to store and can be installed again.
const BULK_FOLDER: &str = "node_modules";

/// Files that mark their folder as such bulk: build output, or a Python environment.
const BULK_MARKERS: [&str; 2] = [BUILD_OUTPUT_MARKER, "pyvenv.cfg"];
pub const BUILD_OUTPUT_MARKER: &str = "CACHEDIR.TAG";

/// Threads pay off only once there are this many folders to share out.
const FOLDERS_WORTH_THREADS: usize = 16;

/// A walk is short, so more threads than this would cost more to start than they save.
const MAX_THREADS: usize = 8;

/// What one walk found. Paths are relative to its root, and in no order.
#[derive(Default)]
pub struct Walk {
    pub files: Vec<FoundFile>,
    pub folders: Vec<String>,
    /// Left out by an ignore rule, or as a cache.
    pub ignored: Vec<String>,
    /// Left out as bulk, or for a name that is not UTF-8.
    pub skipped: Vec<String>,
    /// Files that a process of ours was writing when it was killed.
    pub drafts: Vec<String>,
    /// The `.git` of each nested repository.
    pub repositories: Vec<String>,
}

/// A file or a link.
pub struct FoundFile {
    pub path: String,
    pub stat: Stat,
}

pub type FileFilter<'a> = &'a (dyn Fn(&str, &Stat) -> bool + Sync);

/// The paths of the regular files that a checkpoint would hold, sorted.
pub fn list_files(root: &Path) -> Vec<String> {
    let found = Walk::of(root, &HashSet::default(), &|_, stat| !stat.is_link()).files;
    let mut paths: Vec<_> = found.into_iter().map(|file| file.path).collect();
    paths.sort_unstable();
    paths
}

pub fn is_cache(name: &str) -> bool {
    CACHES.contains(&name)
}

pub fn is_bulk(folder: &Path) -> bool {
    folder.ends_with(BULK_FOLDER) || BULK_MARKERS.iter().any(|name| folder.join(name).exists())
}

impl Walk {
    /// Walks everything below `root`, except `.git` and the `hidden` paths.
    ///
    /// A file is listed only if `is_wanted` says so. It is asked on the walk's threads, which
    /// spares a scan from collecting all the files that have not changed.
    pub fn of(root: &Path, hidden: &HashSet<String>, is_wanted: FileFilter) -> Self {
        let walker = Walker {
            root,
            hidden,
            is_wanted,
        };
        let mut walk = Self::default();
        let mut unread = vec![UnreadFolder {
            path: String::new(),
            rules: IgnoreRules::above(root),
        }];
        while let Some(folder) = unread.pop() {
            unread.extend(walker.read_folder(folder, &mut walk));
            if unread.len() >= FOLDERS_WORTH_THREADS {
                walker.finish_on_threads(unread, &mut walk);
                break;
            }
        }
        walk
    }

    fn absorb(&mut self, part: Self) {
        self.files.extend(part.files);
        self.folders.extend(part.folders);
        self.ignored.extend(part.ignored);
        self.skipped.extend(part.skipped);
        self.drafts.extend(part.drafts);
        self.repositories.extend(part.repositories);
    }
}

struct Walker<'a> {
    root: &'a Path,
    hidden: &'a HashSet<String>,
    is_wanted: FileFilter<'a>,
}

struct UnreadFolder {
    /// Empty for the root.
    path: String,
    /// The rules of the folders above it.
    rules: IgnoreRules,
}

/// An entry with its name, which would otherwise be copied at every use.
struct NamedEntry {
    name: OsString,
    entry: DirEntry,
}

impl Walker<'_> {
    fn finish_on_threads(&self, unread: Vec<UnreadFolder>, walk: &mut Walk) {
        let unread = Mutex::new(unread);
        let queue = || unread.lock().unwrap_or_else(PoisonError::into_inner);
        let next_folder = || queue().pop();
        let work = || {
            let mut part = Walk::default();
            while let Some(folder) = next_folder() {
                let below = self.read_folder(folder, &mut part);
                queue().extend(below);
            }
            part
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let mut workers = Vec::new();
            for _ in 0..cores.min(MAX_THREADS) {
                workers.push(scope.spawn(work));
            }
            for worker in workers {
                walk.absorb(worker.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
        });
    }

    /// Adds a folder's entries to `walk`, and returns the folders in it that are to be read.
    fn read_folder(&self, mut folder: UnreadFolder, walk: &mut Walk) -> Vec<UnreadFolder> {
        let place = self.root.join(&folder.path);
        let entries = entries_of(&place);
        let holds = |name: &str| entries.iter().any(|entry| entry.name == name);
        let is_root = folder.path.is_empty();
        if !is_root && BULK_MARKERS.into_iter().any(holds) {
            walk.skipped.push(folder.path);
            return Vec::new();
        }
        if holds(IGNORE_FILE) {
            folder.rules.read_file_in(&place);
        }
        let mut below = Vec::new();
        // Most files have not changed, so their paths need no memory of their own.
        let mut path = if is_root {
            String::new()
        } else {
            format!("{}/", folder.path)
        };
        let prefix = path.len();
        for entry in &entries {
            path.truncate(prefix);
            path += &entry.name.to_string_lossy();
            below.extend(self.read_entry(entry, &path, &folder, walk));
        }
        walk.folders.push(folder.path);
        below
    }

    /// Adds an entry to `walk`, or returns it if it is a folder to be read.
    fn read_entry(
        &self,
        NamedEntry { name, entry }: &NamedEntry,
        path: &str,
        folder: &UnreadFolder,
        walk: &mut Walk,
    ) -> Option<UnreadFolder> {
        if name == ".git" && !folder.path.is_empty() {
            walk.repositories.push(path.to_owned());
            return None;
        }
        if name == ".git" || self.hidden.contains(path) {
            return None;
        }
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if name == DRAFT {
            walk.drafts.push(path.to_owned());
        } else if folder.rules.ignores(entry) || CACHES.iter().any(|cache| name == cache) {
            walk.ignored.push(path.to_owned());
        } else if name.to_str().is_none() || (is_folder && name == BULK_FOLDER) {
            walk.skipped.push(path.to_owned());
        } else if is_folder {
            let (path, rules) = (path.to_owned(), folder.rules.clone());
            return Some(UnreadFolder { path, rules });
        } else {
            let meta = entry.metadata().or_log("read a file's metadata")?;
            let stat = Stat::from_metadata(&meta)?;
            if (self.is_wanted)(path, &stat) {
                let path = path.to_owned();
                walk.files.push(FoundFile { path, stat });
            }
        }
        None
    }
}

/// A folder that cannot be read, or that has just been deleted, has no entries.
fn entries_of(folder: &Path) -> Vec<NamedEntry> {
    let Some(entries) = fs::read_dir(folder).or_log("list a folder of the workdir") else {
        return Vec::new();
    };
    let named = |entry: DirEntry| NamedEntry {
        name: entry.file_name(),
        entry,
    };
    entries.flatten().map(named).collect()
}
