//! What each file held when it was last looked at, with the stat data that spares reading it again.

use std::collections::{HashMap, HashSet};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use git2::Oid;

use super::Objects;
use super::seed::Seed;
use super::walk::{Stat, Walk};
use crate::domain::{Change, Entry, Files, Result};
use crate::host::{self, Dirs};

/// Larger files are left out of checkpoints, and so are never overwritten or deleted.
pub const MAX_FILE: u64 = 16 << 20;

type Move = (Option<Entry>, Option<Entry>);

pub struct Index {
    root: PathBuf,
    known: HashMap<String, Known>,
    /// Whatever was ever ignored or skipped. It stays out of sight for the whole run, so that
    /// removing an ignore rule cannot make old files look like the loop's own.
    hidden: HashSet<String>,
    /// Looked at even when they are ignored.
    watched: Vec<String>,
    /// What has become hidden, and is not in the journal yet.
    pub newly_hidden: Vec<String>,
    first_folders: Option<HashSet<String>>,
    scans: u32,
    /// Files and folders that were left out although nothing ignores them, not yet reported.
    pub skipped: Vec<String>,
}

struct Known {
    blob: Oid,
    mode: u32,
    /// `None` when the file could change again without its stat data showing it.
    stat: Option<Stat>,
    seen_in: u32,
}

impl Known {
    fn entry(&self) -> Entry {
        Entry {
            blob: self.blob.to_string(),
            mode: self.mode,
        }
    }
}

impl Index {
    pub fn new(root: &Path, dirs: &Dirs) -> Self {
        let hidden = super::confined::own_folders(root, dirs)
            .into_iter()
            .collect();
        Self {
            root: root.to_owned(),
            known: HashMap::new(),
            hidden,
            watched: Vec::new(),
            newly_hidden: Vec::new(),
            first_folders: None,
            scans: 0,
            skipped: Vec::new(),
        }
    }

    /// Takes the first checkpoint, and returns the index with its manifest.
    /// Files that are `watched`, or that git tracks, are recorded even when they are ignored.
    pub fn baseline(root: &Path, dirs: &Dirs, watched: Vec<String>) -> Result<(Self, String)> {
        let (mut index, objects) = (Self::new(root, dirs), Objects::open(dirs, root)?);
        let (found, seed) = std::thread::scope(|scope| {
            let walk = scope.spawn(|| index.walk());
            let seed = Seed::from_repository(root, &objects);
            (
                walk.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                seed,
            )
        });
        let now = host::now_ms();
        index.known.reserve(found.len());
        for (path, stat) in found {
            match seed
                .as_ref()
                .filter(|_| stat.size <= MAX_FILE)
                .and_then(|seed| seed.blob(&path, &stat, &objects))
            {
                Some(blob) => {
                    let known = Known {
                        blob,
                        mode: stat.mode,
                        stat: stat.if_settled(now),
                        seen_in: index.scans,
                    };
                    index.known.insert(path, known);
                }
                None => drop(index.observe(&path, Some(stat), now, &objects)?),
            }
        }
        let tracked = seed
            .iter()
            .flat_map(Seed::paths)
            .filter(|path| !index.known.contains_key(*path));
        let bulk = |path: &&str| {
            index
                .skipped
                .iter()
                .any(|skipped| Path::new(path).starts_with(skipped))
        };
        for path in tracked
            .filter(|path| !bulk(path))
            .chain(watched.iter().map(String::as_str))
            .collect::<Vec<_>>()
        {
            index.look(path, &objects)?;
        }
        index.watched = watched;
        let manifest = objects.write_manifest(
            index
                .known
                .iter()
                .map(|(path, file)| (&**path, file.blob, file.mode)),
        )?;
        Ok((index, manifest))
    }

    /// Takes up what an earlier process had recorded.
    pub fn recall(&mut self, files: &Files) {
        files
            .iter()
            .for_each(|(path, entry)| self.set(path, entry.as_ref()));
    }

    pub fn carry_on(&mut self, hidden: &[String], watched: &[String]) {
        self.hidden.extend(hidden.iter().cloned());
        self.watched = watched.to_vec();
    }

    /// Hides the new paths whose files are older than the run and were never recorded.
    /// They were moved here from out of sight, so undoing their "creation" would delete the only copy.
    pub fn disown_moved_in(
        &mut self,
        changes: &mut Vec<Change>,
        run_began_ms: u64,
        exempt: impl Fn(&str) -> bool,
    ) {
        let recorded: HashSet<_> = changes
            .iter()
            .filter_map(|change| Some(change.before.as_ref()?.blob.clone()))
            .collect();
        let began = std::time::UNIX_EPOCH
            + std::time::Duration::from_millis(run_began_ms.saturating_sub(20));
        let moved_in = |change: &mut Change| {
            let born = || {
                self.root
                    .join(&change.path)
                    .symlink_metadata()
                    .and_then(|meta| meta.created().or(meta.modified()))
            };
            let unknown = change.before.is_none()
                && change
                    .after
                    .as_ref()
                    .is_some_and(|entry| !recorded.contains(&entry.blob));
            unknown && !exempt(&change.path) && born().is_ok_and(|born| born < began)
        };
        for Change { path, .. } in changes.extract_if(.., moved_in).collect::<Vec<_>>() {
            self.known.remove(&path);
            self.hidden.insert(path.clone());
            self.newly_hidden.push(path);
        }
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.known.keys().map(String::as_str)
    }

    pub fn entry(&self, path: &str) -> Option<Entry> {
        self.known.get(path).map(Known::entry)
    }

    pub(super) fn set(&mut self, path: &str, entry: Option<&Entry>) {
        match entry.and_then(|entry| Some((entry.blob.parse().ok()?, entry.mode))) {
            Some((blob, mode)) => self.known.insert(
                path.to_owned(),
                Known {
                    blob,
                    mode,
                    stat: None,
                    seen_in: 0,
                },
            ),
            None => self.known.remove(path),
        };
    }

    /// A folder that was there at the first look is the person's, even when it becomes empty.
    pub(super) fn had_folder(&self, path: &str) -> bool {
        self.first_folders
            .as_ref()
            .is_some_and(|folders| folders.contains(path))
    }

    /// There is a file here whose bytes could not be stored.
    pub fn is_unrecordable(&self, path: &str) -> bool {
        Stat::of(&self.root, path)
            .is_some_and(|stat| stat.size > MAX_FILE || !self.known.contains_key(path))
    }

    fn walk(&mut self) -> Vec<(String, Stat)> {
        self.scans += 1;
        let walk = Walk::run(&self.root, &self.hidden);
        self.skipped.extend(
            walk.skipped
                .iter()
                .filter(|path| !self.hidden.contains(*path))
                .cloned(),
        );
        self.newly_hidden.extend(
            walk.ignored
                .into_iter()
                .chain(walk.skipped)
                .filter(|path| self.hidden.insert(path.clone())),
        );
        self.first_folders
            .get_or_insert_with(|| walk.folders.into_iter().collect());
        walk.files
    }

    pub(super) fn scan(&mut self, objects: &Objects) -> Result<Vec<(String, Move)>> {
        let (now, mut moves) = (host::now_ms(), Vec::new());
        for (path, stat) in self.walk() {
            moves.extend(
                self.observe(&path, Some(stat), now, objects)?
                    .map(|moved| (path, moved)),
            );
        }
        // The walk missed these because they are gone, or because they are ignored yet recorded.
        let missed = self
            .known
            .iter()
            .filter(|(_, file)| file.seen_in != self.scans);
        for path in missed
            .map(|(path, _)| path)
            .chain(&self.watched)
            .cloned()
            .collect::<Vec<_>>()
        {
            let stat = Stat::of(&self.root, &path);
            moves.extend(
                self.observe(&path, stat, now, objects)?
                    .map(|moved| (path, moved)),
            );
        }
        moves.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(moves)
    }

    pub(super) fn look(&mut self, path: &str, objects: &Objects) -> Result<Option<Move>> {
        let out_of_sight = Path::new(path)
            .ancestors()
            .filter_map(Path::to_str)
            .any(|part| self.hidden.contains(part));
        let moved = self.observe(path, Stat::of(&self.root, path), host::now_ms(), objects)?;
        Ok(moved.filter(|(before, _)| before.is_some() || !out_of_sight))
    }

    fn observe(
        &mut self,
        path: &str,
        stat: Option<Stat>,
        now: u64,
        objects: &Objects,
    ) -> Result<Option<Move>> {
        let Some(stat) = stat else {
            return Ok(self
                .known
                .remove(path)
                .map(|gone| (Some(gone.entry()), None)));
        };
        if let Some(known) = self.known.get_mut(path) {
            known.seen_in = self.scans;
            if known.stat == Some(stat) {
                return Ok(None);
            }
        }
        let bytes = match self.root.join(path) {
            _ if stat.size > MAX_FILE => None,
            link if stat.is_link() => std::fs::read_link(link)
                .ok()
                .map(|target| target.into_os_string().into_vec()),
            file => std::fs::read(file).ok(),
        };
        let Some(bytes) = bytes else {
            if self.hidden.insert(path.to_owned()) {
                self.skipped.push(path.to_owned());
                self.newly_hidden.push(path.to_owned());
            }
            return Ok(None);
        };
        let known = Known {
            blob: objects.write(&bytes)?,
            mode: stat.mode,
            stat: stat.if_settled(now),
            seen_in: self.scans,
        };
        let after = Some(known.entry());
        let before = self
            .known
            .insert(path.to_owned(), known)
            .map(|before| before.entry());
        Ok((before != after).then_some((before, after)))
    }
}
