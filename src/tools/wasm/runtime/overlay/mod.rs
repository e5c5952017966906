//! The workdir as a module sees it: the files on the disk, with its own changes laid over them.
//!
//! Every path goes through [`Confined::resolve`], so a module reaches just what the file tools do.
//! Nothing here writes to the disk. A module can make no link and move no folder, so a path that
//! was harmless when it was resolved is still harmless when its draft is written.

mod changing;
mod contents;
mod listing;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::time::SystemTime;

use cap_std::fs::FileType;

pub use contents::{Buffer, Contents};

use crate::domain::FileAccess;
use crate::workspace::Confined;

pub struct Overlay {
    disk: Confined,
    access: FileAccess,
    /// By real path.
    changes: BTreeMap<String, Change>,
    bytes_written: u64,
}

/// What a module has made of a path.
enum Change {
    File {
        buffer: Buffer,
        moved_from: Option<String>,
    },
    Folder,
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, a socket or a device.
    Other,
}

pub struct Status {
    pub kind: Kind,
    pub size: u64,
    pub modified: SystemTime,
}

/// Why an operation was not done.
#[derive(Debug)]
pub enum Denial {
    /// For a reason that any file system might have.
    Io(ErrorKind),
    /// For a rule of ours, in words for the model.
    Refused(String),
    /// The module has passed a limit, and must not go on as if its files were whole.
    Excess(String),
}

impl From<ErrorKind> for Denial {
    fn from(kind: ErrorKind) -> Self {
        Self::Io(kind)
    }
}

impl From<io::Error> for Denial {
    fn from(error: io::Error) -> Self {
        Self::Io(error.kind())
    }
}

impl From<FileType> for Kind {
    fn from(file_type: FileType) -> Self {
        if file_type.is_file() {
            Self::File
        } else if file_type.is_dir() {
            Self::Folder
        } else if file_type.is_symlink() {
            Self::Link
        } else {
            Self::Other
        }
    }
}

impl Status {
    /// For what exists only in memory.
    pub fn unsaved(kind: Kind, size: u64) -> Self {
        Self {
            kind,
            size,
            modified: SystemTime::now(),
        }
    }
}

impl Overlay {
    pub fn new(disk: Confined, access: FileAccess) -> Self {
        Self {
            disk,
            access,
            changes: BTreeMap::new(),
            bytes_written: 0,
        }
    }

    /// The real path of what `given` leads to.
    pub fn resolve(&self, given: &str) -> Result<String, Denial> {
        self.disk.resolve(given).map_err(Denial::Refused)
    }

    /// The same, but a link at its end is not followed.
    pub fn resolve_entry(&self, given: &str) -> Result<String, Denial> {
        let given = given.trim_end_matches('/');
        let (folder, name) = given.rsplit_once('/').unwrap_or(("", given));
        let entry = join(&self.resolve(folder)?, name);
        let is_a_link = self.disk.metadata(&entry).is_ok_and(|it| it.is_symlink());
        if is_a_link && !self.disk.is_off_limits(&entry) {
            return Ok(entry);
        }
        self.resolve(given)
    }

    pub fn status(&self, path: &str) -> Result<Status, Denial> {
        match self.changes.get(path) {
            Some(Change::File { buffer, .. }) => Ok(Status::unsaved(Kind::File, buffer.len())),
            Some(Change::Folder) => Ok(Status::unsaved(Kind::Folder, 0)),
            Some(Change::Gone) => Err(ErrorKind::NotFound.into()),
            None => {
                let metadata = self.disk.metadata(path)?;
                Ok(Status {
                    kind: metadata.file_type().into(),
                    size: metadata.len(),
                    modified: metadata.modified()?.into_std(),
                })
            }
        }
    }

    /// `None` if there is nothing at this path.
    pub fn kind(&self, path: &str) -> Result<Option<Kind>, Denial> {
        match self.status(path) {
            Ok(status) => Ok(Some(status.kind)),
            Err(Denial::Io(ErrorKind::NotFound | ErrorKind::NotADirectory)) => Ok(None),
            Err(denial) => Err(denial),
        }
    }

    pub fn read(&self, path: &str) -> Result<Contents, Denial> {
        if let Some(Change::File { buffer, .. }) = self.changes.get(path) {
            return Ok(Contents::Memory(buffer.clone()));
        }
        self.check_is_a_file(path)?;
        Ok(Contents::Disk(self.disk.open_file(path)?))
    }

    fn check_is_a_file(&self, path: &str) -> Result<(), Denial> {
        match self.status(path)?.kind {
            Kind::File => Ok(()),
            Kind::Folder => Err(ErrorKind::IsADirectory.into()),
            Kind::Link | Kind::Other => {
                Err(Denial::Refused(format!("`{path}` is not a regular file")))
            }
        }
    }

    /// A folder's entries, sorted by name.
    pub fn list(&self, folder: &str) -> Result<BTreeMap<String, Kind>, Denial> {
        let mut entries = BTreeMap::new();
        if !self.changes.contains_key(folder) {
            let on_disk = self.disk.entries(folder)?.into_iter();
            entries.extend(on_disk.map(|(name, file_type)| (name, file_type.into())));
        }
        for (path, change) in &self.changes {
            let (parent, name) = split(path);
            if parent != folder {
                continue;
            }
            match change {
                Change::File { .. } => entries.insert(name.to_owned(), Kind::File),
                Change::Folder => entries.insert(name.to_owned(), Kind::Folder),
                Change::Gone => entries.remove(name),
            };
        }
        Ok(entries)
    }
}

/// The workdir itself has the empty path.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        return name.to_owned();
    }
    format!("{folder}/{name}")
}

/// A real path's folder, and its last name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
