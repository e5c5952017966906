//! The checkpoint store: the bytes of every recorded version, as blobs in a bare git repository.
//!
//! Blobs hold raw bytes, with no git filters. They are only ever added, so the runs of one workdir
//! share a store.

use std::path::{Path, PathBuf};
use std::{fs, io};

use git2::{ObjectType, Odb, OdbLookupFlags, Oid, Repository};

use crate::domain::{Context, Entry, Error, Files, LogFailure, Result};
use crate::host::{self, Dirs};

pub struct Objects {
    repository: Repository,
    location: PathBuf,
    /// The repository's `objects` folder.
    folder: PathBuf,
}

/// One file of the first checkpoint.
pub struct ManifestItem<'a> {
    pub path: &'a str,
    pub blob: Oid,
    pub mode: u32,
}

impl Objects {
    /// Opens a workdir's store, and makes it first if there is none.
    pub fn create(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        // This is the least that git takes for a repository.
        let store = Self::location_for(dirs, workdir);
        for folder in ["objects/pack", "refs"] {
            host::fs::private_dir(&store.join(folder))?;
        }
        let head = store.join("HEAD");
        if !head.exists() {
            host::fs::write_whole(&head, b"ref: refs/heads/main\n")?;
        }
        Self::open_at(&store)
    }

    pub fn open(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        Self::open_at(&Self::location_for(dirs, workdir))
    }

    pub(super) fn open_at(store: &Path) -> Result<Self> {
        let repository =
            Repository::open_bare(store).map_err(|cause| damaged(store, cause.message()))?;
        Ok(Self {
            repository,
            location: store.to_owned(),
            folder: store.join("objects"),
        })
    }

    /// The folder of a workdir's store, which need not exist.
    pub fn location_for(dirs: &Dirs, workdir: &Path) -> PathBuf {
        dirs.workspace(workdir).join("store.git")
    }

    pub(super) fn repository(&self) -> &Repository {
        &self.repository
    }

    pub(super) fn location(&self) -> &Path {
        &self.location
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    fn database(&self) -> Result<Odb<'_>> {
        let database = self.repository.odb();
        database.map_err(|cause| damaged(&self.folder, cause.message()))
    }

    pub fn read(&self, blob: &str) -> Result<Vec<u8>> {
        let database = self.database()?;
        match blob.parse().and_then(|id| database.read(id)) {
            Ok(object) => Ok(object.data().to_vec()),
            Err(cause) => Err(damaged(&self.folder, cause.message())),
        }
    }

    /// The id that a blob of these bytes has.
    pub fn id_of(bytes: &[u8]) -> Result<Oid> {
        Oid::hash_object(ObjectType::Blob, bytes).or_failed("cannot hash a file")
    }

    pub(super) fn write(&self, bytes: &[u8]) -> Result<Oid> {
        let id = Self::id_of(bytes)?;
        // Writing an object that exists would set its time, and it may be linked from the
        // person's repository.
        if self.contains(id) {
            return Ok(id);
        }
        let written = self.database()?.write(ObjectType::Blob, bytes);
        written.map_err(|cause| {
            let folder = self.folder.display();
            let cause = cause.message();
            Error::failed(format!("cannot write a checkpoint in {folder}: {cause}"))
        })
    }

    /// Looks only in the packs that were there at the last [refresh](Self::refresh), because
    /// listing them again for every new file is slow.
    pub(super) fn contains(&self, id: Oid) -> bool {
        self.database()
            .is_ok_and(|database| database.exists_ext(id, OdbLookupFlags::NO_REFRESH))
    }

    pub(super) fn size(&self, id: Oid) -> Option<u64> {
        let database = self.database().or_log("open the checkpoint store")?;
        let (size, _kind) = database.read_header(id).or_log("read a blob's size")?;
        Some(size as u64)
    }

    /// Finds the packs that have been linked in since the store was opened.
    pub(super) fn refresh(&self) {
        if let Some(database) = self.database().or_log("open the checkpoint store") {
            database.refresh().or_log("refresh the checkpoint store");
        }
    }

    /// Stores a list of files as `MODE BLOB PATH` items, each ended by a zero byte. They are
    /// sorted, so that the same files give the same blob.
    pub(super) fn write_manifest<'a>(
        &self,
        items: impl Iterator<Item = ManifestItem<'a>>,
    ) -> Result<String> {
        let mut items: Vec<_> = items.collect();
        items.sort_unstable_by_key(|item| item.path);
        let mut manifest = String::new();
        for ManifestItem { path, blob, mode } in items {
            manifest.push_str(&format!("{mode:o} {blob} {path}\0"));
        }
        Ok(self.write(manifest.as_bytes())?.to_string())
    }

    pub fn read_manifest(&self, blob: &str) -> Result<Files> {
        let bytes = self.read(blob)?;
        let mut files = Files::new();
        for item in String::from_utf8_lossy(&bytes).split_terminator('\0') {
            let Some((path, entry)) = parse_manifest_item(item) else {
                return Err(damaged(&self.folder, "a manifest cannot be read"));
            };
            files.insert(path.to_owned(), Some(entry));
        }
        Ok(files)
    }

    /// Makes every version in another store available in this one.
    pub fn adopt(&self, other: &Self) -> Result<()> {
        link_or_copy_all(&other.folder, &self.folder).or_failed("cannot copy the checkpoints")?;
        self.refresh();
        Ok(())
    }
}

fn parse_manifest_item(item: &str) -> Option<(&str, Entry)> {
    let (mode, rest) = item.split_once(' ')?;
    let (blob, path) = rest.split_once(' ')?;
    let entry = Entry {
        blob: blob.to_owned(),
        mode: u32::from_str_radix(mode, 8).ok()?,
    };
    Some((path, entry))
}

/// Objects and packs lie one folder down, and are named for their content.
fn link_or_copy_all(source: &Path, destination: &Path) -> io::Result<()> {
    for folder in fs::read_dir(source)? {
        let folder = folder?;
        // A file at the top is an object that is still being written.
        if !folder.file_type()?.is_dir() {
            continue;
        }
        let into = destination.join(folder.file_name());
        fs::create_dir_all(&into)?;
        for object in fs::read_dir(folder.path())? {
            let object = object?;
            let to = into.join(object.file_name());
            if !to.exists() && fs::hard_link(object.path(), &to).is_err() {
                fs::copy(object.path(), &to)?;
            }
        }
    }
    Ok(())
}

fn damaged(store: &Path, cause: &str) -> Error {
    let store = store.display();
    let message = format!("the checkpoint store {store} is missing or damaged: {cause}");
    let fix = "no file was changed; `spinloop-tui replay` still shows the run's diffs";
    Error::failed(message).help(fix)
}
