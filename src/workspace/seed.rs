//! Speeds up the first checkpoint with the blobs that the person's repository already has.
//!
//! They are hard-linked into our store, so they outlive `git gc`. A blob is used only when it is
//! sure to hold the file's bytes. Wherever anything is in doubt or fails, the answer is `None`,
//! and the file is read and stored as if there were no repository.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::{IndexEntry, IndexTime, Oid, Repository};

use super::stat::{FileTime, Stat};
use super::{MAX_FILE, Objects};
use crate::domain::LogFailure;
use crate::host;
use crate::host::repository_top;

pub struct Seed {
    /// Git's index, by paths relative to the workdir.
    tracked: HashMap<String, IndexEntry>,
    index_written: FileTime,
    /// The repository's `objects` folder.
    their_objects: PathBuf,
    /// Their objects that are in no pack. Each is linked only when it is needed.
    loose: HashSet<Oid>,
    /// Git may have changed line ends or run a filter, so a blob need not be the file's bytes.
    may_convert: bool,
}

impl Seed {
    pub fn from_repository(workdir: &Path, objects: &Objects) -> Option<Self> {
        let top = repository_top(workdir)?;
        let repository = Repository::open(top).or_log("open the workdir's repository")?;
        let index_meta = repository.path().join("index").metadata();
        let index_meta = index_meta.or_log("find the repository's index")?;
        let their_objects = repository.commondir().join("objects");
        if !are_on_one_device(&their_objects, objects.folder()) {
            return None;
        }
        link_packs(&their_objects, objects.folder());
        objects.refresh();

        let mut seed = Self {
            tracked: HashMap::new(),
            index_written: FileTime::modified(&index_meta),
            loose: prepare_loose(&their_objects, objects.folder()),
            their_objects,
            may_convert: is_set_to_convert(&repository, top),
        };
        let index = repository.index().or_log("read the repository's index")?;
        seed.read_index(&index, workdir.strip_prefix(top).ok()?);
        Some(seed)
    }

    /// `workdir` is relative to the repository's top.
    fn read_index(&mut self, index: &git2::Index, workdir: &Path) {
        for mut entry in index.iter() {
            let Ok(path) = String::from_utf8(std::mem::take(&mut entry.path)) else {
                continue;
            };
            self.may_convert |= path.ends_with(".gitattributes");
            if workdir.as_os_str().is_empty() {
                self.tracked.insert(path, entry);
            } else if let Ok(inside) = Path::new(&path).strip_prefix(workdir) {
                self.tracked.insert(inside.to_string_lossy().into(), entry);
            }
        }
    }

    pub fn tracked_paths(&self) -> impl Iterator<Item = &str> {
        self.tracked.keys().map(String::as_str)
    }

    /// The blob that holds exactly this file's bytes, which is then present in our store.
    pub fn blob(&self, path: &str, stat: &Stat, objects: &Objects) -> Option<Oid> {
        let entry = self.tracked.get(path)?;
        if stat.size > MAX_FILE || !self.is_unchanged(entry, stat) {
            return None;
        }
        if !self.make_present(entry.id, objects) {
            return None;
        }
        // A conversion shows as a blob of another size than the file.
        if self.may_convert && objects.size(entry.id) != Some(stat.size) {
            return None;
        }
        Some(entry.id)
    }

    /// Whether the file is as it was when git hashed it.
    fn is_unchanged(&self, entry: &IndexEntry, stat: &Stat) -> bool {
        let looks_the_same = file_time(entry.mtime) == stat.modified
            && file_time(entry.ctime) == stat.changed
            && u64::from(entry.file_size) == stat.size
            && entry.ino == stat.inode as u32;
        // A file as young as the index may have changed again within the same tick. Git marks an
        // entry that it doubts for this reason by giving it the size 0.
        let is_in_doubt = stat.modified >= self.index_written || stat.size == 0;
        looks_the_same && !is_in_doubt
    }

    /// Says whether the blob is in our store afterwards.
    fn make_present(&self, blob: Oid, objects: &Objects) -> bool {
        if !self.loose.contains(&blob) {
            return objects.contains(blob);
        }
        let name = blob.to_string();
        let file = format!("{}/{}", &name[..2], &name[2..]);
        link(
            &self.their_objects.join(&file),
            &objects.folder().join(&file),
        )
    }
}

fn file_time(time: IndexTime) -> FileTime {
    FileTime {
        seconds: time.seconds().into(),
        nanos: time.nanoseconds().into(),
    }
}

/// Whether any setting or attributes file outside git's index could make git convert a file.
fn is_set_to_convert(repository: &Repository, top: &Path) -> bool {
    let Some(config) = repository.config().or_log("read git's config") else {
        return true;
    };
    let is_set = |name: &str| config.get_string(name).is_ok_and(|value| value != "false");
    is_set("core.autocrlf")
        || is_set("core.attributesfile")
        || host::home().is_some_and(|home| home.join(".config/git/attributes").exists())
        || repository.commondir().join("info/attributes").exists()
        || top.join(".gitattributes").exists()
}

/// Hard links cannot cross devices.
fn are_on_one_device(theirs: &Path, ours: &Path) -> bool {
    match (theirs.metadata(), ours.metadata()) {
        (Ok(theirs), Ok(ours)) => theirs.dev() == ours.dev(),
        _ => false,
    }
}

fn link_packs(theirs: &Path, ours: &Path) {
    let Some(files) = fs::read_dir(theirs.join("pack")).or_log("list git's packs") else {
        return;
    };
    for file in files.flatten() {
        let from = file.path();
        let to = ours.join("pack").join(file.file_name());
        let is_pack = from.extension().is_some_and(|ending| ending == "pack");
        // The index goes last, because it is what makes a pack visible.
        if is_pack && link(&from, &to) {
            link(&from.with_extension("idx"), &to.with_extension("idx"));
        }
    }
}

/// Lists their loose objects, and makes the folders that links to them will need. Git keeps each
/// in a folder named for the first byte of its id.
fn prepare_loose(theirs: &Path, ours: &Path) -> HashSet<Oid> {
    let mut loose = HashSet::new();
    for first_byte in 0..=u8::MAX {
        let folder = format!("{first_byte:02x}");
        let Ok(files) = fs::read_dir(theirs.join(&folder)) else {
            continue;
        };
        fs::create_dir_all(ours.join(&folder)).or_log("make a folder for git's objects");
        for file in files.flatten() {
            if let Ok(id) = format!("{folder}{}", file.file_name().display()).parse::<Oid>() {
                loose.insert(id);
            }
        }
    }
    loose
}

/// Says whether `to` exists afterwards.
fn link(from: &Path, to: &Path) -> bool {
    match fs::hard_link(from, to) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => true,
        linked => linked.or_log("link one of git's objects").is_some(),
    }
}
