//! Notices the loss of what checkpoints leave out, such as an ignored `.env` or `.git` itself.
//!
//! Nothing can bring those back, so the least that a run owes the person is to say so.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::stat::FileTime;
use super::walk::{BUILD_OUTPUT_MARKER, is_bulk, is_cache};

/// Each is looked at before and after every command, so only this many are, the shallowest first.
const MAX_WATCHED: usize = 2000;

/// A file that still begins with the same bytes, and has not shrunk, has only been added to.
const BEGINNING_BYTES: u64 = 4096;

/// The usual names of folders that a build fills.
const BUILD_FOLDERS: [&str; 9] = [
    "build", "dist", "out", "target", "obj", "coverage", "htmlcov", ".next", ".tox",
];

const GIT_FOLDER: &str = ".git";

pub struct Uncovered {
    root: PathBuf,
    watched: BTreeMap<String, Sighting>,
}

/// What has been lost since the last look.
#[derive(Default)]
pub struct Losses {
    /// A folder stands for all that was in it.
    pub removed: Vec<String>,
    pub overwritten: Vec<String>,
}

#[derive(PartialEq)]
struct Sighting {
    inode: u64,
    born: Option<SystemTime>,
    size: u64,
    modified: FileTime,
    /// A hash of the first bytes. Only text has one, since it is tools that rewrite other files.
    beginning: Option<u64>,
}

impl Uncovered {
    pub fn new(root: &Path) -> Self {
        let mut uncovered = Self {
            root: root.to_owned(),
            watched: BTreeMap::new(),
        };
        uncovered.add(GIT_FOLDER);
        uncovered
    }

    /// Begins to watch paths that checkpoints leave out, and what the folders among them hold.
    pub fn watch(&mut self, mut paths: Vec<String>) {
        paths.sort_by_key(|path| path.matches('/').count());
        let mut due = VecDeque::from(paths);
        while self.watched.len() < MAX_WATCHED
            && let Some(path) = due.pop_front()
        {
            let place = self.root.join(&path);
            if is_disposable(&place) {
                continue;
            }
            self.add(&path);
            if !place.is_symlink() && !is_bulk(&place) && !place.ends_with(GIT_FOLDER) {
                let entries = fs::read_dir(place).into_iter().flatten().flatten();
                let inside = entries.map(|entry| format!("{path}/{}", entry.file_name().display()));
                let room = MAX_WATCHED.saturating_sub(due.len());
                due.extend(inside.take(room));
            }
        }
    }

    /// These are the `.git` folders of nested repositories.
    pub fn watch_repositories(&mut self, paths: &[String]) {
        for path in paths {
            self.add(path);
        }
    }

    fn add(&mut self, path: &str) {
        if let Some(sighting) = Sighting::of(&self.root.join(path)) {
            self.watched.insert(path.to_owned(), sighting);
        }
    }

    /// What is now among the `newcomers` has only been moved.
    pub fn losses(&mut self, newcomers: &[String]) -> Losses {
        let root = &self.root;
        let has_moved = |last: &Sighting| {
            let mut arrived = newcomers
                .iter()
                .flat_map(|it| root.join(it).symlink_metadata());
            arrived.any(|meta| last.is_the_same_file(&meta) && last.is_untouched(&meta))
        };
        let mut losses = Losses::default();
        let mut gone: Vec<String> = Vec::new();
        self.watched.retain(|path, last| {
            let place = root.join(path);
            match place.symlink_metadata() {
                // `git init` would put a repository back, empty.
                Ok(now) if place.ends_with(GIT_FOLDER) && !last.is_the_same_file(&now) => {}
                Ok(now) if now.is_dir() || last.is_untouched(&now) => return true,
                Ok(now) => {
                    if !last.lives_on_in(&place, &now) {
                        losses.overwritten.push(path.clone());
                    }
                    *last = Sighting::new(&place, &now);
                    return true;
                }
                Err(_) => {}
            }
            if !gone.iter().any(|above| Path::new(path).starts_with(above)) {
                gone.push(path.clone());
                if !has_moved(last) {
                    losses.removed.push(path.clone());
                }
            }
            false
        });
        losses
    }

    pub fn stop_watching(&mut self, path: &str) {
        self.watched.remove(path);
    }
}

impl Sighting {
    fn of(place: &Path) -> Option<Self> {
        Some(Self::new(place, &place.symlink_metadata().ok()?))
    }

    fn new(place: &Path, meta: &Metadata) -> Self {
        Self {
            inode: meta.ino(),
            born: meta.created().ok(),
            size: meta.len(),
            modified: FileTime::modified(meta),
            beginning: hash_of_text(place, meta, meta.len()),
        }
    }

    fn is_the_same_file(&self, now: &Metadata) -> bool {
        (self.inode, self.born) == (now.ino(), now.created().ok())
    }

    fn is_untouched(&self, now: &Metadata) -> bool {
        (self.size, self.modified) == (now.len(), FileTime::modified(now))
    }

    /// Whether what the file held seems to be in it still, or is nothing that a person wrote.
    fn lives_on_in(&self, place: &Path, now: &Metadata) -> bool {
        self.beginning.is_none()
            || (now.len() >= self.size && hash_of_text(place, now, self.size) == self.beginning)
    }
}

/// Hashes the beginning of a regular file of text, and no more than `length` bytes of it.
fn hash_of_text(place: &Path, meta: &Metadata, length: u64) -> Option<u64> {
    // Opening a pipe would wait for ever.
    if !meta.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let mut beginning = File::open(place).ok()?.take(length.min(BEGINNING_BYTES));
    beginning.read_to_end(&mut bytes).ok()?;
    let mut hasher = DefaultHasher::new();
    hasher.write(&bytes);
    (!bytes.contains(&0)).then(|| hasher.finish())
}

/// Whether a tool can make this again.
fn is_disposable(place: &Path) -> bool {
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    is_cache(&name) || BUILD_FOLDERS.contains(&&*name) || place.join(BUILD_OUTPUT_MARKER).exists()
}
