//! Lists the workdir's files by git's ignore rules, and says what it left out.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// Folders that hold installed or generated files, by name or by a file inside them.
const CACHES: [&str; 4] = ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"];
const BULK: &str = "node_modules";
const BULK_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stat {
    pub size: u64,
    pub mode: u32,
    pub inode: u64,
    pub modified: (i64, i64),
    pub changed: (i64, i64),
}

impl Stat {
    /// `None` unless the path is a file or a link, reached through real folders.
    pub fn of(root: &Path, path: &str) -> Option<Self> {
        let mut folders = Path::new(path).ancestors().skip(1);
        let real = folders.all(|folder| {
            root.join(folder)
                .symlink_metadata()
                .is_ok_and(|meta| meta.is_dir())
        });
        Self::new(&root.join(path).symlink_metadata().ok().filter(|_| real)?)
    }

    fn new(meta: &Metadata) -> Option<Self> {
        (meta.is_file() || meta.is_symlink()).then(|| Self {
            size: meta.len(),
            mode: if meta.is_symlink() {
                0o120_000
            } else {
                meta.mode()
            },
            inode: meta.ino(),
            modified: (meta.mtime(), meta.mtime_nsec()),
            changed: (meta.ctime(), meta.ctime_nsec()),
        })
    }

    pub fn is_link(&self) -> bool {
        self.mode == 0o120_000
    }

    /// File times are coarse, so a file that changed a moment ago could change again unnoticed.
    pub fn if_settled(self, now_ms: u64) -> Option<Self> {
        let (seconds, nanos) = self.changed;
        let margin = if nanos == 0 { 2000 } else { 30 };
        (seconds.saturating_mul(1000) + nanos / 1_000_000 + margin < now_ms as i64).then_some(self)
    }
}

#[derive(Default)]
pub struct Walk {
    pub files: Vec<(String, Stat)>,
    pub folders: Vec<String>,
    pub ignored: Vec<String>,
    pub skipped: Vec<String>,
}

/// A folder still to be read, with the ignore files above it, nearest last.
type Pending = (String, Vec<Arc<Gitignore>>);

impl Walk {
    pub fn run(root: &Path, hidden: &HashSet<String>) -> Self {
        let mut walk = Self::default();
        let mut pending = vec![(String::new(), rules_above(root))];
        // Threads pay off only once there are enough folders to share out.
        while let Some(folder) = (pending.len() < 16).then(|| pending.pop()).flatten() {
            pending.extend(walk.read(root, hidden, folder));
        }
        let threads = if pending.is_empty() {
            0
        } else {
            std::thread::available_parallelism().map_or(1, usize::from)
        };
        let pending = Mutex::new(pending);
        let queue = || pending.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || {
            let mut part = Self::default();
            while let Some(folder) = { queue().pop() } {
                let found = part.read(root, hidden, folder);
                queue().extend(found);
            }
            part
        };
        std::thread::scope(|scope| {
            for worker in (0..threads.min(8))
                .map(|_| scope.spawn(work))
                .collect::<Vec<_>>()
            {
                let part = worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                walk.files.extend(part.files);
                walk.folders.extend(part.folders);
                walk.ignored.extend(part.ignored);
                walk.skipped.extend(part.skipped);
            }
        });
        walk
    }

    fn read(
        &mut self,
        root: &Path,
        hidden: &HashSet<String>,
        (folder, mut rules): Pending,
    ) -> Vec<Pending> {
        let place = root.join(&folder);
        let entries = fs::read_dir(&place).into_iter().flatten().flatten();
        let entries: Vec<_> = entries.map(|entry| (entry.file_name(), entry)).collect();
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if !folder.is_empty() && BULK_MARKERS.into_iter().any(holds) {
            self.skipped.push(folder);
            return Vec::new();
        }
        if holds(".gitignore") {
            rules.push(rules_in(&place, &place.join(".gitignore")));
        }
        let mut below = Vec::new();
        for (name, entry) in entries.iter().filter(|(name, _)| name != ".git") {
            let shown = name.to_string_lossy();
            let path = if folder.is_empty() {
                shown.to_string()
            } else {
                [&folder, "/", &shown].concat()
            };
            if hidden.contains(&path) {
                continue;
            }
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let mut matches = rules
                .iter()
                .rev()
                .map(|rules| rules.matched(entry.path(), is_folder));
            if matches
                .find(|found| !found.is_none())
                .is_some_and(|found| found.is_ignore())
                || CACHES.contains(&&*shown)
            {
                self.ignored.push(path);
            } else if name.to_str().is_none() || is_folder && name == BULK {
                self.skipped.push(path);
            } else if is_folder {
                below.push((path, rules.clone()));
            } else if let Some(stat) = entry.metadata().ok().as_ref().and_then(Stat::new) {
                self.files.push((path, stat));
            }
        }
        self.folders.push(folder);
        below
    }
}

/// The paths of the files that a checkpoint would hold, sorted.
pub fn list_files(root: &Path) -> Vec<String> {
    let files = Walk::run(root, &HashSet::new())
        .files
        .into_iter()
        .filter(|(_, stat)| !stat.is_link());
    let mut paths: Vec<_> = files.map(|(path, _)| path).collect();
    paths.sort_unstable();
    paths
}

fn rules_in(folder: &Path, file: &Path) -> Arc<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(file);
    Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
}

/// The rules of the repository that the workdir is part of. One that ignores the workdir itself has no say in it.
fn rules_above(root: &Path) -> Vec<Arc<Gitignore>> {
    let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else {
        return Vec::new();
    };
    let folders = root
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(top));
    let mut rules: Vec<_> = folders
        .map(|folder| rules_in(folder, &folder.join(".gitignore")))
        .collect();
    rules.push(rules_in(top, &top.join(".git/info/exclude")));
    rules.retain(|rules| !rules.is_empty());
    if root != top
        && rules
            .iter()
            .any(|rules| rules.matched_path_or_any_parents(root, true).is_ignore())
    {
        return Vec::new();
    }
    rules.reverse();
    rules
}
