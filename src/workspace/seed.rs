//! Speeds up the first checkpoint with the blobs that the person's repository already has.
//!
//! They are hard-linked into our store, so they outlive `git gc`. Where linking is
//! not possible there is no seed, and every file is read and stored.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use git2::{IndexEntry, Oid, Repository};

use super::Objects;
use super::walk::Stat;

pub struct Seed {
    entries: HashMap<String, IndexEntry>,
    theirs: PathBuf,
    /// Their objects that are in no pack.
    loose: HashSet<Oid>,
    written: (i64, i64),
    /// Git may have changed line ends or run a filter, so a blob need not be the file's bytes.
    converts: bool,
}

impl Seed {
    pub fn from_repository(root: &Path, objects: &Objects) -> Option<Self> {
        let top = root
            .ancestors()
            .find(|folder| folder.join(".git").exists())?;
        let repository = Repository::open(top).ok()?;
        let meta = repository.path().join("index").metadata().ok()?;
        let theirs = repository.commondir().join("objects");
        link_packs(&theirs, &objects.folder)?;
        objects.refresh();
        let mut loose = HashSet::new();
        for prefix in (0..=255).map(|byte| format!("{byte:02x}")) {
            let Ok(files) = fs::read_dir(theirs.join(&prefix)) else {
                continue;
            };
            let _ = fs::create_dir(objects.folder.join(&prefix));
            loose.extend(files.flatten().filter_map(|file| {
                format!("{prefix}{}", file.file_name().to_str()?)
                    .parse::<Oid>()
                    .ok()
            }));
        }

        let config = repository.config().ok()?;
        let set = |name: &str| config.get_string(name).is_ok_and(|value| value != "false");
        let global =
            crate::host::home().is_some_and(|home| home.join(".config/git/attributes").exists());
        let mut converts = global || set("core.autocrlf") || set("core.attributesfile");
        converts |= repository.commondir().join("info/attributes").exists()
            || top.join(".gitattributes").exists();
        let (inside, mut entries) = (root.strip_prefix(top).ok()?, HashMap::new());
        for mut entry in repository.index().ok()?.iter() {
            let Ok(path) = String::from_utf8(std::mem::take(&mut entry.path)) else {
                continue;
            };
            converts |= path.ends_with(".gitattributes");
            if inside.as_os_str().is_empty() {
                entries.insert(path, entry);
            } else if let Some(path) = Path::new(&path)
                .strip_prefix(inside)
                .ok()
                .and_then(Path::to_str)
            {
                entries.insert(path.to_owned(), entry);
            }
        }
        Some(Self {
            entries,
            theirs,
            loose,
            written: (meta.mtime(), meta.mtime_nsec()),
            converts,
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// The blob that holds exactly this file's bytes, now present in our store.
    pub fn blob(&self, path: &str, stat: &Stat, objects: &Objects) -> Option<Oid> {
        let entry = self.entries.get(path)?;
        let time =
            |time: git2::IndexTime| (i64::from(time.seconds()), i64::from(time.nanoseconds()));
        let unchanged = (time(entry.mtime), time(entry.ctime)) == (stat.modified, stat.changed)
            && (u64::from(entry.file_size), entry.ino) == (stat.size, stat.inode as u32)
            && stat.modified < self.written
            && stat.size > 0;
        if !unchanged {
            return None;
        }
        let present = match self.loose.contains(&entry.id) {
            true => {
                let name = entry.id.to_string();
                let loose = format!("{}/{}", &name[..2], &name[2..]);
                link(&self.theirs.join(&loose), &objects.folder.join(&loose))
            }
            false => objects.contains(entry.id),
        };
        (present && (!self.converts || objects.size(entry.id) == Some(stat.size)))
            .then_some(entry.id)
    }
}

fn link(from: &Path, to: &Path) -> bool {
    fs::hard_link(from, to).map_or_else(|cause| cause.kind() == ErrorKind::AlreadyExists, |()| true)
}

fn link_packs(theirs: &Path, ours: &Path) -> Option<()> {
    (theirs.metadata().ok()?.dev() == ours.metadata().ok()?.dev()).then_some(())?;
    for pack in fs::read_dir(theirs.join("pack"))
        .into_iter()
        .flatten()
        .flatten()
    {
        let (from, to) = (pack.path(), ours.join("pack").join(pack.file_name()));
        // The index goes last, because it is what makes a pack visible.
        if from
            .extension()
            .is_some_and(|extension| extension == "pack")
            && link(&from, &to)
        {
            link(&from.with_extension("idx"), &to.with_extension("idx"));
        }
    }
    Some(())
}
