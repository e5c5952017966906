//! Notices the loss of what checkpoints leave out, such as an ignored `.env` or `.git` itself.
//!
//! Nothing can bring those back, so the least that a run owes the person is to say so.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::stat::FileTime;
use super::walk::{BUILD_OUTPUT_MARKER, is_bulk, is_cache};

/// Each is looked at before and after every command, so only this many are, the shallowest first.
const MAX_WATCHED: usize = 2000;

const GIT_FOLDER: &str = ".git";

pub struct Uncovered {
    root: PathBuf,
    watched: BTreeMap<String, Watched>,
}

struct Watched {
    loss: Loss,
    last_seen: Sighting,
}

/// What counts as the loss of a path.
#[derive(Clone, Copy)]
enum Loss {
    /// For a file that is ignored by its own name, which somebody may have written by hand.
    AnyChange,
    /// For a folder and for what is in it, which tools rewrite as a matter of course.
    Removal,
    /// For `.git`, which `git init` would put back empty.
    Replacement,
}

#[derive(PartialEq)]
struct Sighting {
    inode: u64,
    born: Option<SystemTime>,
    size: u64,
    modified: FileTime,
}

impl Uncovered {
    pub fn new(root: &Path) -> Self {
        let mut uncovered = Self {
            root: root.to_owned(),
            watched: BTreeMap::new(),
        };
        uncovered.add(GIT_FOLDER, Loss::Replacement);
        uncovered
    }

    /// Begins to watch paths that checkpoints leave out, and what the folders among them hold.
    pub fn watch(&mut self, mut paths: Vec<String>) {
        paths.sort_by_key(|path| path.matches('/').count());
        let mut due: VecDeque<_> = paths.into_iter().map(|it| (it, Loss::AnyChange)).collect();
        while self.watched.len() < MAX_WATCHED
            && let Some((path, loss)) = due.pop_front()
        {
            let place = self.root.join(&path);
            if is_disposable(&place) {
                continue;
            }
            if !place.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
                self.add(&path, loss);
                continue;
            }
            self.add(&path, Loss::Removal);
            if !is_bulk(&place) {
                let entries = fs::read_dir(place).into_iter().flatten().flatten();
                let inside = entries.map(|entry| format!("{path}/{}", entry.file_name().display()));
                let room = MAX_WATCHED.saturating_sub(due.len());
                due.extend(inside.take(room).map(|path| (path, Loss::Removal)));
            }
        }
    }

    fn add(&mut self, path: &str, loss: Loss) {
        if let Some(last_seen) = Sighting::of(&self.root.join(path)) {
            self.watched
                .insert(path.to_owned(), Watched { loss, last_seen });
        }
    }

    /// The paths that have been lost since the last look. A lost folder stands for all that was in
    /// it. One that is now among the `newcomers` has only been moved.
    pub fn losses(&mut self, newcomers: &[String]) -> Vec<String> {
        let arrived: Vec<_> = newcomers
            .iter()
            .filter_map(|path| Sighting::of(&self.root.join(path)))
            .collect();
        let mut lost = Vec::new();
        let mut gone: Vec<String> = Vec::new();
        self.watched.retain(|path, watched| {
            let Some(now) = Sighting::of(&self.root.join(path)) else {
                if !gone.iter().any(|above| Path::new(path).starts_with(above)) {
                    gone.push(path.clone());
                    if !arrived.contains(&watched.last_seen) {
                        lost.push(path.clone());
                    }
                }
                return false;
            };
            if watched.is_lost_to(&now) {
                lost.push(path.clone());
            }
            watched.last_seen = now;
            true
        });
        lost
    }

    pub fn stop_watching(&mut self, path: &str) {
        self.watched.remove(path);
    }
}

impl Watched {
    fn is_lost_to(&self, now: &Sighting) -> bool {
        let before = &self.last_seen;
        match self.loss {
            Loss::AnyChange => (before.size, before.modified) != (now.size, now.modified),
            Loss::Removal => false,
            Loss::Replacement => (before.inode, before.born) != (now.inode, now.born),
        }
    }
}

impl Sighting {
    fn of(place: &Path) -> Option<Self> {
        let meta = place.symlink_metadata().ok()?;
        Some(Self {
            inode: meta.ino(),
            born: meta.created().ok(),
            size: meta.len(),
            modified: FileTime::modified(&meta),
        })
    }
}

/// Whether a tool has said that it can make this again.
fn is_disposable(place: &Path) -> bool {
    let name = place.file_name().unwrap_or_default().to_string_lossy();
    is_cache(&name) || place.join(BUILD_OUTPUT_MARKER).exists()
}
