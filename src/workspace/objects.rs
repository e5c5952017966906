//! The checkpoint store: the bytes of every recorded version, as blobs in a bare git object database.

use std::path::{Path, PathBuf};

use git2::{ObjectType, Odb, OdbLookupFlags, Oid, Repository};

use crate::domain::{Change, Context, Entry, Error, Files, Result};
use crate::host::{self, Dirs, Secrets};

pub struct Objects {
    repository: Repository,
    /// The `objects` folder.
    pub(super) folder: PathBuf,
}

impl Objects {
    pub fn create(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        let store = dirs.workspace(workdir).join("store.git");
        for folder in ["objects/pack", "refs"] {
            host::fs::private_dir(&store.join(folder))?;
        }
        if !store.join("HEAD").exists() {
            host::fs::write_whole(&store.join("HEAD"), b"ref: refs/heads/main\n")?;
        }
        Self::open(dirs, workdir)
    }

    pub fn open(dirs: &Dirs, workdir: &Path) -> Result<Self> {
        let store = dirs.workspace(workdir).join("store.git");
        let repository =
            Repository::open_bare(&store).map_err(|cause| damaged(&store, cause.message()))?;
        Ok(Self {
            repository,
            folder: store.join("objects"),
        })
    }

    fn odb(&self) -> Result<Odb<'_>> {
        self.repository
            .odb()
            .map_err(|cause| damaged(&self.folder, cause.message()))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<Oid> {
        let id = Oid::hash_object(ObjectType::Blob, bytes).or_failed("cannot hash a file")?;
        if self.contains(id) {
            return Ok(id);
        }
        let written = self
            .odb()?
            .write(ObjectType::Blob, bytes)
            .map_err(|cause| cause.message().to_owned());
        written.or_failed(format_args!(
            "cannot write a checkpoint in {}",
            self.folder.display()
        ))
    }

    pub(super) fn contains(&self, id: Oid) -> bool {
        self.odb()
            .is_ok_and(|odb| odb.exists_ext(id, OdbLookupFlags::NO_REFRESH))
    }

    pub(super) fn size(&self, id: Oid) -> Option<u64> {
        self.odb()
            .ok()?
            .read_header(id)
            .ok()
            .map(|(size, _)| size as u64)
    }

    pub fn refresh(&self) {
        let _ = self.odb().map(|odb| odb.refresh());
    }

    pub fn read(&self, blob: &str) -> Result<Vec<u8>> {
        let odb = self.odb()?;
        let object = blob.parse().and_then(|id| odb.read(id));
        object
            .map(|object| object.data().to_vec())
            .map_err(|cause| damaged(&self.folder, cause.message()))
    }

    /// The text of a version; empty for no file, and `None` when it is not text.
    pub fn text(&self, entry: Option<&Entry>) -> Result<Option<String>> {
        let bytes = entry
            .map(|entry| self.read(&entry.blob))
            .transpose()?
            .unwrap_or_default();
        Ok((!bytes.contains(&0)).then(|| String::from_utf8_lossy(&bytes).into_owned()))
    }

    /// The change from one version to another, with its patch.
    pub fn describe(
        &self,
        path: &str,
        before: Option<Entry>,
        after: Option<Entry>,
    ) -> Result<Change> {
        let mut change = match self.text(before.as_ref())?.zip(self.text(after.as_ref())?) {
            Some((old, new)) => Change::between(path, &old, &new),
            None => Change {
                path: path.to_owned(),
                patch: "\\ binary file\n".into(),
                ..Change::default()
            },
        };
        if let Some((old, new)) = before
            .as_ref()
            .zip(after.as_ref())
            .filter(|(old, new)| old.mode != new.mode)
        {
            change
                .patch
                .insert_str(0, &format!("\\ mode {:o} to {:o}\n", old.mode, new.mode));
        }
        Ok(Change {
            before,
            after,
            patch: Secrets::scrub_shapes(&change.patch).into_owned(),
            ..change
        })
    }

    /// Stores a list of files as `MODE BLOB PATH` items, each ended by a zero byte.
    pub(super) fn write_manifest<'a>(
        &self,
        files: impl Iterator<Item = (&'a str, Oid, u32)>,
    ) -> Result<String> {
        let mut items: Vec<_> = files.collect();
        items.sort_unstable_by_key(|(path, ..)| *path);
        let manifest: String = items
            .iter()
            .map(|(path, blob, mode)| format!("{mode:o} {blob} {path}\0"))
            .collect();
        self.write(manifest.as_bytes()).map(|id| id.to_string())
    }

    pub fn read_manifest(&self, blob: &str) -> Result<Files> {
        let item = |item: &str| {
            let (mode, rest) = item.split_once(' ')?;
            let (blob, path) = rest.split_once(' ')?;
            Some((
                path.to_owned(),
                Some(Entry {
                    blob: blob.to_owned(),
                    mode: u32::from_str_radix(mode, 8).ok()?,
                }),
            ))
        };
        let files: Option<Files> = String::from_utf8_lossy(&self.read(blob)?)
            .split_terminator('\0')
            .map(item)
            .collect();
        files.ok_or_else(|| damaged(&self.folder, "a manifest cannot be read"))
    }

    /// Makes every version in another store available in this one.
    pub fn adopt(&self, other: &Self) -> Result<()> {
        let copy = || -> std::io::Result<()> {
            for folder in std::fs::read_dir(&other.folder)? {
                let folder = folder?;
                std::fs::create_dir_all(self.folder.join(folder.file_name()))?;
                for object in std::fs::read_dir(folder.path()).into_iter().flatten() {
                    let (from, name) = object.map(|object| (object.path(), object.file_name()))?;
                    let to = self.folder.join(folder.file_name()).join(name);
                    if !to.exists() {
                        std::fs::hard_link(&from, &to)
                            .or_else(|_| std::fs::copy(&from, &to).map(drop))?;
                    }
                }
            }
            Ok(())
        };
        copy().or_failed("cannot copy the checkpoints")?;
        self.refresh();
        Ok(())
    }
}

fn damaged(store: &Path, cause: &str) -> Error {
    Error::failed(format!(
        "the checkpoint store {} is missing or damaged: {cause}",
        store.display()
    ))
    .help("no file was changed; `spinloop-tui replay` still shows the run's diffs")
}
