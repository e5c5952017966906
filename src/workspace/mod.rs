//! The workdir: confined access to its files, and checkpoints of them.
//!
//! A checkpoint is the baseline's manifest plus the changes that the journal records. The bytes
//! of every version are blobs in a bare git store of our own, so a step that writes one file costs
//! one blob, however large the project. The person's repository is only ever read, and no file is
//! overwritten or deleted before its bytes are in the store.

mod alarm;
mod baseline;
mod confined;
mod copy;
mod git_patch;
mod ignore_rules;
mod index;
mod merge;
mod objects;
mod overwriting;
mod patches;
mod repository;
mod seed;
mod spelling;
mod stat;
#[cfg(test)]
mod tests;
mod uncovered;
mod walk;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use baseline::Baseline;
pub use confined::Confined;
pub use copy::{bring, bring_dependencies, copy_source, has_changed_outside, lend_repository};
pub use git_patch::mode_in_git;
use index::Index;
pub use index::{LeftOut, Transition};
pub use merge::{Conflict, Contents, merge};
pub use objects::Objects;
pub use overwriting::Plan;
use stat::Stat;
pub use stat::was_born_before;
pub use uncovered::{Losses, Uncovered};
pub use walk::{is_cache, list_files};

use crate::domain::{Change, Entry, Error, Files, HardLinks, LogFailure, Result};
use crate::host::{self, Dirs};

/// Larger files are left out of checkpoints, and so are never overwritten or deleted.
pub const MAX_FILE: u64 = 16 << 20;

/// A regular file that its owner can write and everyone can read.
const NEW_FILE_MODE: u32 = 0o100_644;

/// A workdir, with what its files held when they were last scanned.
pub struct Workspace {
    files: Confined,
    objects: Objects,
    index: Index,
    /// A write keeps these. A link that was made later is parted, since a command may have made
    /// it to a file that is not the loop's to change.
    hard_links: HardLinks,
    baseline: Option<JoinHandle<Result<Baseline>>>,
}

/// What a journal knows about the files, for a process that takes the run up again.
pub struct Recorded<'a> {
    /// The blob that lists the files of the first checkpoint.
    pub manifest: &'a str,
    /// The latest version of every path that has changed since.
    pub changed: &'a Files,
    /// The paths that checkpoints leave out.
    pub hidden: &'a [String],
    /// The paths that are scanned even when they are ignored.
    pub watched: &'a [String],
    pub hard_links: &'a HardLinks,
}

/// What came of [`Workspace::write`].
#[derive(Debug)]
pub enum Written {
    /// There is a change for each of the file's names.
    Changed(Vec<Change>),
    /// The file held these bytes already.
    Unchanged,
    /// The file is as it was. The checkpoints are sound, so the run can go on.
    Failed(io::Error),
}

impl Workspace {
    /// Opens a workdir that may have no checkpoint store yet.
    pub fn create(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        Self::with_store(dirs, workdir, Objects::create(dirs, workdir)?)
    }

    /// Opens a workdir whose checkpoints are needed, so a missing store is an error.
    pub fn open(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        Self::with_store(dirs, workdir, Objects::open(dirs, workdir)?)
    }

    fn with_store(dirs: &Dirs, workdir: &Path, objects: Objects) -> Result<Self> {
        let files = Confined::open(workdir, dirs)?;
        Ok(Self {
            index: Index::new(&files),
            files,
            objects,
            hard_links: HardLinks::new(),
            baseline: None,
        })
    }

    /// The real path of a folder that a loop may work in.
    pub fn check_workdir(path: &Path) -> Result<PathBuf> {
        let real = match path.canonicalize() {
            Ok(real) if real.is_dir() => real,
            _ => {
                let message = format!("the workdir {} is not a folder", path.display());
                return Err(Error::input(message).help("give --workdir one that exists"));
            }
        };
        let shown = real.display();
        let is_root = real.parent().is_none();
        if is_root || host::home().as_ref() == Some(&real) {
            let message = format!("{shown} is too wide a place for a loop to work in");
            let fix = "run in a project's folder, or name one with --workdir";
            return Err(Error::input(message).help(fix));
        }
        // The journal is JSON, which could not hold such a path.
        if real.to_str().is_none() {
            let message = format!("the path {shown} is not UTF-8");
            return Err(Error::input(message).help("rename the folder"));
        }
        Ok(real)
    }

    pub fn files(&self) -> &Confined {
        &self.files
    }

    /// Keeps the file tools from these files and folders. They are checkpointed like any others.
    pub fn withhold(&mut self, paths: Vec<String>) {
        self.files.withheld = paths;
    }

    pub fn objects(&self) -> &Objects {
        &self.objects
    }

    /// Begins the first checkpoint on another thread, so that the model need not wait for it.
    /// The `watched` paths are recorded even when they are ignored.
    pub fn start_baseline(&mut self, watched: Vec<String>) {
        let index = Index::new(&self.files);
        let store = self.objects.location().to_owned();
        let take = move || Baseline::take(index, &Objects::open_at(&store)?, watched);
        self.baseline = Some(std::thread::spawn(take));
    }

    /// Whether [`Self::finish_baseline`] has a result that it need not wait for.
    pub fn baseline_is_ready(&self) -> bool {
        self.baseline.as_ref().is_some_and(JoinHandle::is_finished)
    }

    /// Waits for the first checkpoint, and returns the blob of its manifest.
    pub fn finish_baseline(&mut self) -> Result<String> {
        let Some(Ok(taken)) = self.baseline.take().map(JoinHandle::join) else {
            return Err(Error::failed("the first checkpoint could not be taken"));
        };
        let baseline = taken?;
        self.index = baseline.index;
        self.hard_links = baseline.hard_links;
        self.objects.refresh();
        Ok(baseline.manifest)
    }

    /// Takes the files to be as an earlier process left them, so the next scan finds what has
    /// changed since.
    pub fn resume_from(&mut self, recorded: Recorded) -> Result<()> {
        let first = self.objects.read_manifest(recorded.manifest)?;
        for (path, entry) in first.iter().chain(recorded.changed) {
            self.index.assume(path, entry.as_ref());
        }
        self.index.keep_hidden(recorded.hidden);
        self.index.watch(recorded.watched.to_vec());
        self.keep_hard_links(recorded.hard_links);
        Ok(())
    }

    /// The files that had several names at the first checkpoint.
    pub fn hard_links(&self) -> &HardLinks {
        &self.hard_links
    }

    pub fn keep_hard_links(&mut self, hard_links: &HardLinks) {
        self.hard_links.clone_from(hard_links);
    }

    /// The path of every file that a checkpoint taken now would hold, in no order.
    pub fn recorded_paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.index.paths()
    }

    /// What a file held when it was last scanned or written.
    pub fn entry(&self, path: &str) -> Option<Entry> {
        self.index.entry(path)
    }

    /// Whether there is a file at `path` whose bytes could not be stored.
    pub fn is_unrecordable(&self, path: &str) -> bool {
        self.index.is_unrecordable(path)
    }

    /// Whether a file was last changed, in any way, after a moment.
    pub fn was_changed_after(&self, path: &str, moment_ms: u64) -> bool {
        let stat = Stat::of(self.files.root(), path);
        stat.is_some_and(|stat| stat.changed.as_millis() > moment_ms as i64)
    }

    /// Scans the whole workdir, and returns what differs from the last scan. It clears away any
    /// draft that a killed process left, so the caller holds the workdir's lock.
    pub fn scan(&mut self) -> Result<Vec<Change>> {
        let transitions = self.index.scan(&self.objects)?;
        for draft in self.index.take_drafts() {
            let must_stay = |_: &str| true;
            self.files
                .remove(&draft, must_stay)
                .or_log("remove a draft");
        }
        self.objects.describe_all(transitions)
    }

    /// Whether a [scan](Self::scan) would find nothing. A no may be wrong, and rarely a yes.
    pub fn seems_untouched(&mut self) -> bool {
        self.index.seems_untouched(self.hard_links.keys())
    }

    /// The like for one file, and far quicker than [`Self::scan_path`].
    pub fn is_as_recorded(&self, path: &str) -> bool {
        self.index.is_as_recorded(path)
    }

    /// Scans one file, ignored or not, under each of its names. A hidden file that comes into
    /// sight in this way is recorded, and is no change.
    pub fn scan_path(&mut self, path: &str) -> Result<Vec<Change>> {
        self.index.forget_spellings();
        let mut transitions = Vec::from_iter(self.index.scan_path(path, &self.objects)?);
        transitions.extend(self.scan_other_names_of(path)?);
        self.objects.describe_all(transitions)
    }

    fn scan_other_names_of(&mut self, path: &str) -> Result<Vec<Transition>> {
        let Some(shared_inode) = self.hard_links.get(path) else {
            return Ok(Vec::new());
        };
        let mut transitions = Vec::new();
        for (name, inode) in &self.hard_links {
            if inode == shared_inode && name != path {
                transitions.extend(self.index.scan_path(name, &self.objects)?);
            }
        }
        Ok(transitions)
    }

    /// Takes out of `changes`, and hides, the new files that are older than the run and that were
    /// recorded under no other name. They were moved here from out of sight, so undoing their
    /// "creation" would delete the only copy.
    pub fn hide_moved_in(
        &mut self,
        changes: &mut Vec<Change>,
        run_began_ms: u64,
        is_exempt: impl Fn(&str) -> bool,
    ) {
        let recorded: BTreeSet<String> = changes
            .iter()
            .filter_map(|change| Some(change.before.as_ref()?.blob.clone()))
            .collect();
        let was_moved_in = |change: &mut Change| {
            let (None, Some(created)) = (&change.before, &change.after) else {
                return false;
            };
            !recorded.contains(&created.blob)
                && !self.index.came_from_a_recorded_path(&change.path)
                && !is_exempt(&change.path)
                && stat::was_born_before(&self.files.root().join(&change.path), run_began_ms)
        };
        let moved_in: Vec<_> = changes.extract_if(.., was_moved_in).collect();
        for change in moved_in {
            self.index.forget_and_hide(change.path);
        }
    }

    /// Records the `wanted` files that the last scan left out, if they were made during the run.
    pub fn reveal_created(
        &mut self,
        run_began_ms: u64,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Change>> {
        let mut paths = self.index.just_hidden().to_vec();
        paths.retain(|path| {
            let place = self.files.root().join(path);
            is_wanted(path)
                && !self.index.contains(path)
                && !stat::was_born_before(&place, run_began_ms)
        });
        let mut creations = Vec::new();
        for path in paths {
            self.index.scan_path(&path, &self.objects)?;
            if let Some(created) = self.index.entry(&path) {
                creations.push(Transition::new(&path, None, Some(created)));
            }
        }
        self.objects.describe_all(creations)
    }

    /// The paths that scans have left out since the last call.
    pub fn take_left_out(&mut self) -> LeftOut {
        self.index.take_left_out()
    }

    /// Writes a file. It must have just been [scanned](Self::scan_path), which stores what the
    /// write replaces.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<Written> {
        let before = self.index.entry(path);
        let after = self.store(bytes, before.as_ref())?;
        if before.as_ref() == Some(&after) {
            return Ok(Written::Unchanged);
        }
        if let Err(cause) = self.replace(path, bytes, after.mode) {
            return Ok(Written::Failed(cause));
        }
        self.index.assume(path, Some(&after));
        let mut transitions = vec![Transition::new(path, before, Some(after))];
        transitions.extend(self.scan_other_names_of(path)?);
        Ok(Written::Changed(self.objects.describe_all(transitions)?))
    }

    /// Stores a version of a file without writing it. It has the mode of the one that it replaces.
    pub fn store(&self, bytes: &[u8], replaces: Option<&Entry>) -> Result<Entry> {
        Ok(Entry {
            blob: self.objects.write(bytes)?.to_string(),
            mode: replaces.map_or(NEW_FILE_MODE, |entry| entry.mode),
        })
    }

    fn replace(&self, path: &str, bytes: &[u8], mode: u32) -> io::Result<()> {
        let shared_inode = self.hard_links.get(path).copied();
        self.files.replace(path, bytes, mode, shared_inode)
    }
}

/// Is held while a whole project is copied or first read. That keeps the disk and the cores busy,
/// so a race's branches are no sooner for doing it at once, and would each need the memory.
fn turn_at_a_whole_project() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}
