//! What each file held when it was last scanned, with the stat data that spares reading it again.
//!
//! Every blob that the index names is in the store. A path that was once ignored or skipped stays
//! hidden for the whole run. Otherwise, removing an ignore rule would make old files look like the
//! loop's own, and a revert would delete them.

use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, io};

use foldhash::{HashMap, HashSet};
use git2::Oid;

use super::alarm::ChangeAlarm;
use super::objects::ManifestItem;
use super::spelling::Spellings;
use super::stat::Stat;
use super::walk::{FoundFile, Walk};
use super::{Confined, MAX_FILE, Objects};
use crate::domain::{Entry, LogFailure, Result};
use crate::host;

pub struct Index {
    root: PathBuf,
    files: HashMap<String, IndexedFile>,
    /// Files and folders that no walk enters.
    hidden: HashSet<String>,
    /// Files that are scanned even when they are ignored.
    watched: Vec<String>,
    left_out: LeftOut,
    /// The folders that the first walk found.
    original_folders: Option<HashSet<String>>,
    /// The number of the latest walk.
    walks: u32,
    /// The inodes that have left their recorded paths in the latest scan.
    departed: HashSet<u64>,
    /// The unfinished files of ours that the latest walk found.
    drafts: Vec<String>,
    spellings: Spellings,
    alarm: ChangeAlarm,
    /// The paths that the latest scan looked at one by one, of which the alarm may not hear.
    beyond_the_walk: Vec<String>,
}

struct IndexedFile {
    blob: Oid,
    mode: u32,
    /// `None` when the file has to be read again to be sure of it.
    stat: Option<Stat>,
    /// `None` until the file has been seen on the disk.
    inode: Option<u64>,
    /// The number of the latest walk during which it was seen. The walk's threads set it, and are
    /// joined before it is read.
    seen_in: AtomicU32,
}

/// The paths that scans have left out, and that the journal has not been told of.
#[derive(Debug, Default, PartialEq)]
pub struct LeftOut {
    /// All of them.
    pub hidden: Vec<String>,
    /// Those that no rule ignores, which the person may expect checkpoints to cover.
    pub skipped: Vec<String>,
    /// The `.git` of each nested repository that the latest walk found.
    pub repositories: Vec<String>,
}

/// A path that differs from the last scan. `None` is no file.
pub struct Transition {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Transition {
    pub fn new(path: &str, before: Option<Entry>, after: Option<Entry>) -> Self {
        Self {
            path: path.to_owned(),
            before,
            after,
        }
    }
}

impl Index {
    /// An index that knows no file.
    pub fn new(workdir: &Confined) -> Self {
        Self {
            root: workdir.root().to_owned(),
            files: HashMap::default(),
            hidden: workdir.own_folders().iter().cloned().collect(),
            watched: Vec::new(),
            left_out: LeftOut::default(),
            original_folders: None,
            walks: 0,
            departed: HashSet::default(),
            drafts: Vec::new(),
            spellings: Spellings::default(),
            alarm: ChangeAlarm::default(),
            beyond_the_walk: Vec::new(),
        }
    }

    /// Scans every file that is in sight or recorded, and returns the differences by path.
    pub fn scan(&mut self, objects: &Objects) -> Result<Vec<Transition>> {
        let now_ms = host::now_ms();
        self.departed.clear();
        self.forget_spellings();
        let mut transitions = Vec::new();
        for file in self.walk() {
            transitions.extend(self.update(&file.path, Some(file.stat), now_ms, objects)?);
        }
        let missed = self.missed_by_walk();
        for path in &missed {
            let stat = self.stat_of(path);
            transitions.extend(self.update(path, stat, now_ms, objects)?);
        }
        self.beyond_the_walk = missed;
        transitions.sort_by(|left, right| left.path.cmp(&right.path));
        Ok(transitions)
    }

    /// Whether a scan would find nothing, as far as can be told without one. `hard_links` are
    /// looked at too, since they can be written under a name that is not watched.
    pub fn seems_untouched<'a>(
        &mut self,
        mut hard_links: impl Iterator<Item = &'a String>,
    ) -> bool {
        let mut one_by_one = self.beyond_the_walk.iter();
        self.alarm.is_silent()
            && one_by_one.all(|path| self.is_as_recorded(path))
            && hard_links.all(|path| self.is_as_recorded(path))
    }

    /// Whether one system call shows that the file has not changed. A no may be wrong.
    pub fn is_as_recorded(&self, path: &str) -> bool {
        let on_disk = Stat::of(&self.root, path);
        match self.files.get(path) {
            Some(file) => on_disk.is_some() && on_disk == file.stat,
            None => on_disk.is_none(),
        }
    }

    /// The paths that are gone, or that are ignored and yet recorded or watched.
    fn missed_by_walk(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for (path, file) in &self.files {
            if file.seen_in.load(Ordering::Relaxed) != self.walks {
                paths.push(path.clone());
            }
        }
        paths.extend_from_slice(&self.watched);
        paths
    }

    /// Scans one path, ignored or not.
    pub fn scan_path(&mut self, path: &str, objects: &Objects) -> Result<Option<Transition>> {
        let comes_into_sight = self.is_hidden(path) && !self.files.contains_key(path);
        if comes_into_sight {
            self.alarm.ring();
        }
        let stat = self.stat_of(path);
        let transition = self.update(path, stat, host::now_ms(), objects)?;
        // Nobody made a hidden file just now: it is only seen for the first time.
        Ok(if comes_into_sight { None } else { transition })
    }

    /// `None` also for a file that the disk has under another spelling.
    fn stat_of(&mut self, path: &str) -> Option<Stat> {
        let stat = Stat::of(&self.root, path)?;
        (self.spellings.listed_path(&self.root, path) == path).then_some(stat)
    }

    /// For the start of a look at some paths, since files may have been renamed after the last.
    pub fn forget_spellings(&mut self) {
        self.spellings = Spellings::default();
    }

    /// Lists the files in sight that are not known to be unchanged, and hides what the walk left
    /// out.
    pub fn walk(&mut self) -> Vec<FoundFile> {
        self.walks += 1;
        self.alarm.reset();
        let walk = Walk::of(&self.root, &self.hidden, &|path, stat| {
            !self.confirm(path, Some(*stat))
        });
        self.alarm.cover(&self.root, &walk.folders);
        for path in walk.ignored {
            if self.hidden.insert(path.clone()) {
                self.left_out.hidden.push(path);
            }
        }
        for path in walk.skipped {
            self.skip(path);
        }
        if self.original_folders.is_none() {
            self.original_folders = Some(walk.folders.into_iter().collect());
        }
        self.drafts = walk.drafts;
        self.left_out.repositories = walk.repositories;
        walk.files
    }

    /// Brings one path up to date, storing its bytes unless `stat` shows that they are known.
    /// Without a `stat` there is no file.
    pub fn update(
        &mut self,
        path: &str,
        stat: Option<Stat>,
        now_ms: u64,
        objects: &Objects,
    ) -> Result<Option<Transition>> {
        if self.confirm(path, stat) {
            return Ok(None);
        }
        let before = self.entry(path);
        let inode_before = self.files.get(path).and_then(|file| file.inode);
        if inode_before != stat.map(|stat| stat.inode) {
            self.departed.extend(inode_before);
        }
        if let Some(stat) = stat {
            match read_recordable(&self.root.join(path), &stat) {
                Some(bytes) => self.insert(path.to_owned(), objects.write(&bytes)?, stat, now_ms),
                None => self.skip(path.to_owned()),
            }
        } else {
            self.files.remove(path);
        }
        let after = self.entry(path);
        if before == after {
            return Ok(None);
        }
        Ok(Some(Transition::new(path, before, after)))
    }

    /// Whether the disk has this version at `path` now. Nothing is recorded.
    pub fn disk_holds(&self, path: &str, version: Option<&Entry>) -> bool {
        let Some(stat) = Stat::of(&self.root, path) else {
            return version.is_none();
        };
        let place = self.root.join(path);
        let Some(version) = version else {
            // A disk's cache may still answer to the other spelling of a file that is gone.
            let is_gone = |cause: io::Error| cause.kind() == io::ErrorKind::NotFound;
            return !stat.is_link() && fs::File::open(place).is_err_and(is_gone);
        };
        let is_its_blob =
            |bytes: Vec<u8>| Objects::id_of(&bytes).is_ok_and(|id| id.to_string() == version.blob);
        read_recordable(&place, &stat).is_some_and(is_its_blob)
    }

    /// Whether the latest scan found this file under another name than the one before.
    pub fn came_from_a_recorded_path(&self, path: &str) -> bool {
        let inode = self.files.get(path).and_then(|file| file.inode);
        inode.is_some_and(|inode| self.departed.contains(&inode))
    }

    pub fn take_drafts(&mut self) -> Vec<String> {
        std::mem::take(&mut self.drafts)
    }

    /// Marks a recorded path as seen, and says whether `stat` shows it to be unchanged.
    fn confirm(&self, path: &str, stat: Option<Stat>) -> bool {
        let Some(known) = self.files.get(path) else {
            return false;
        };
        known.seen_in.store(self.walks, Ordering::Relaxed);
        stat.is_some() && stat == known.stat
    }

    /// Records a file whose bytes are in the store as `blob`.
    pub fn insert(&mut self, path: String, blob: Oid, stat: Stat, now_ms: u64) {
        let file = IndexedFile {
            blob,
            mode: stat.mode,
            stat: stat.is_reliable_at(now_ms).then_some(stat),
            inode: Some(stat.inode),
            seen_in: AtomicU32::new(self.walks),
        };
        self.files.insert(path, file);
    }

    /// Takes a path to hold `entry`, until the next scan reads it.
    pub fn assume(&mut self, path: &str, entry: Option<&Entry>) {
        self.alarm.ring();
        match entry.and_then(IndexedFile::unread) {
            Some(file) => self.files.insert(path.to_owned(), file),
            None => self.files.remove(path),
        };
    }

    pub fn reserve(&mut self, files: usize) {
        self.files.reserve(files);
    }

    pub fn watch(&mut self, paths: Vec<String>) {
        self.watched = paths;
    }

    /// Hides paths that the journal already knows to be hidden.
    pub fn keep_hidden(&mut self, paths: &[String]) {
        self.hidden.extend(paths.iter().cloned());
    }

    pub fn forget_and_hide(&mut self, path: String) {
        self.files.remove(&path);
        self.hidden.insert(path.clone());
        self.left_out.hidden.push(path);
    }

    /// Hides a path that no rule ignores.
    fn skip(&mut self, path: String) {
        if self.hidden.insert(path.clone()) {
            self.left_out.hidden.push(path.clone());
            self.left_out.skipped.push(path);
        }
    }

    /// The hidden paths that are not yet [taken](Self::take_left_out).
    pub fn just_hidden(&self) -> &[String] {
        &self.left_out.hidden
    }

    pub fn take_left_out(&mut self) -> LeftOut {
        std::mem::take(&mut self.left_out)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn manifest_items(&self) -> impl Iterator<Item = ManifestItem<'_>> {
        self.files.iter().map(|(path, file)| ManifestItem {
            path,
            blob: file.blob,
            mode: file.mode,
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn entry(&self, path: &str) -> Option<Entry> {
        let file = self.files.get(path)?;
        Some(Entry {
            blob: file.blob.to_string(),
            mode: file.mode,
        })
    }

    /// A folder that was there at the first walk is the person's, even when it becomes empty.
    pub fn is_original_folder(&self, path: &str) -> bool {
        self.original_folders
            .as_ref()
            .is_some_and(|folders| folders.contains(path))
    }

    /// Whether there is a file at `path` whose bytes could not be stored.
    pub fn is_unrecordable(&self, path: &str) -> bool {
        let is_unrecorded = |stat: Stat| stat.size > MAX_FILE || !self.contains(path);
        Stat::of(&self.root, path).is_some_and(is_unrecorded)
            && Spellings::default().listed_path(&self.root, path) == path
    }

    /// Whether `path`, or a folder above it, is among the skipped paths not yet taken.
    pub fn was_just_skipped(&self, path: &str) -> bool {
        let mut skipped = self.left_out.skipped.iter();
        skipped.any(|skipped| Path::new(path).starts_with(skipped))
    }

    fn is_hidden(&self, path: &str) -> bool {
        let mut ancestors = Path::new(path).ancestors().filter_map(Path::to_str);
        ancestors.any(|ancestor| self.hidden.contains(ancestor))
    }
}

impl IndexedFile {
    fn unread(entry: &Entry) -> Option<Self> {
        Some(Self {
            blob: entry.blob.parse().or_log("read a blob's id")?,
            mode: entry.mode,
            stat: None,
            inode: None,
            seen_in: AtomicU32::new(0),
        })
    }
}

/// A file's bytes or a link's target, unless it is too large or cannot be read.
fn read_recordable(path: &Path, stat: &Stat) -> Option<Vec<u8>> {
    if stat.size > MAX_FILE {
        return None;
    }
    let bytes = if stat.is_link() {
        fs::read_link(path).map(|target| target.into_os_string().into_vec())
    } else {
        fs::read(path)
    };
    bytes.or_log("read a file for a checkpoint")
}
