//! The changes that a module can make to its view of the workdir, and the drafts that they become.

use std::io::ErrorKind;

use cap_std::fs::MetadataExt;

use super::{Buffer, Change, Denial, Kind, Overlay, split};
use crate::domain::FileAccess;
use crate::tools::Draft;
use crate::workspace::MAX_FILE;

/// All that one call writes is held in memory, and then checkpointed.
const MAX_WRITTEN_MIB: u64 = 64;
const MAX_CHANGED_PATHS: usize = 2000;

impl Overlay {
    /// The bytes of a file that is about to be written, which is made if there is none.
    pub fn edit(&mut self, path: &str) -> Result<Buffer, Denial> {
        if let Some(Change::File { buffer, .. }) = self.changes.get(path) {
            return Ok(buffer.clone());
        }
        self.check_may_hold_a_file(path)?;
        let mut bytes = Vec::new();
        if self.kind(path)?.is_some() {
            bytes = self.disk.read(path)?;
            self.count_written(bytes.len() as u64)?;
        }
        let buffer = Buffer::from(bytes);
        let change = Change::File {
            buffer: buffer.clone(),
            moved_from: None,
        };
        self.record(path, change)?;
        Ok(buffer)
    }

    /// Cuts a file that is being written to this size, or fills it up with zeros.
    pub fn resize(&mut self, buffer: &Buffer, size: u64) -> Result<(), Denial> {
        if size > MAX_FILE {
            let mib = MAX_FILE >> 20;
            return Err(Denial::Excess(format!("wrote a file of over {mib} MiB")));
        }
        self.count_written(size.saturating_sub(buffer.len()))?;
        buffer.resize(size as usize);
        Ok(())
    }

    pub fn write_at(&mut self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<(), Denial> {
        let end = offset.saturating_add(bytes.len() as u64);
        self.resize(buffer, end.max(buffer.len()))?;
        buffer.overwrite(offset as usize, bytes);
        Ok(())
    }

    pub fn remove_file(&mut self, path: &str) -> Result<(), Denial> {
        self.check_is_a_file(path)?;
        self.check_may_hold_a_file(path)?;
        self.record(path, Change::Gone)
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<(), Denial> {
        // What it holds may be out of reach, and would move with it.
        if self.status(from)?.kind == Kind::Folder {
            let why = format!("`{from}` is a folder, and only files can be moved");
            return Err(Denial::Refused(why));
        }
        self.check_may_hold_a_file(to)?;
        let buffer = self.edit(from)?;
        let first_name = match self.changes.insert(from.to_owned(), Change::Gone) {
            Some(Change::File { moved_from, .. }) => moved_from,
            _ => None,
        };
        let moved_from = first_name.or_else(|| Some(from.to_owned()));
        self.record(to, Change::File { buffer, moved_from })
    }

    pub fn make_folder(&mut self, path: &str) -> Result<(), Denial> {
        if self.kind(path)?.is_some() {
            return Err(ErrorKind::AlreadyExists.into());
        }
        self.check_may_change(path)?;
        self.record(path, Change::Folder)
    }

    pub fn remove_folder(&mut self, path: &str) -> Result<(), Denial> {
        if self.status(path)?.kind != Kind::Folder {
            return Err(ErrorKind::NotADirectory.into());
        }
        if path.is_empty() || !self.list(path)?.is_empty() {
            return Err(ErrorKind::DirectoryNotEmpty.into());
        }
        self.check_may_change(path)?;
        self.record(path, Change::Gone)
    }

    /// What would make the disk look as the module sees it. Like git, checkpoints hold only files,
    /// so a folder is made when a file needs it.
    pub fn into_drafts(self) -> Vec<Draft> {
        let mut drafts = Vec::new();
        for (path, change) in self.changes {
            let (contents, moved_from) = match change {
                Change::File { buffer, moved_from } => (Some(buffer.take()), moved_from),
                Change::Folder | Change::Gone => (None, None),
            };
            if self.disk.read(&path).ok() != contents {
                drafts.push(Draft {
                    path,
                    contents,
                    moved_from,
                });
            }
        }
        drafts
    }

    fn check_may_change(&self, path: &str) -> Result<(), Denial> {
        if self.access != FileAccess::Write {
            let why = format!("`{path}` cannot be changed, because this tool may only read");
            return Err(Denial::Refused(why));
        }
        let (folder, _) = split(path);
        match self.status(folder)?.kind {
            Kind::Folder => Ok(()),
            _ => Err(ErrorKind::NotADirectory.into()),
        }
    }

    /// It goes by the disk, since that is what a draft will replace.
    fn check_may_hold_a_file(&self, path: &str) -> Result<(), Denial> {
        self.check_may_change(path)?;
        if self.kind(path)? == Some(Kind::Folder) {
            return Err(ErrorKind::IsADirectory.into());
        }
        let Ok(on_disk) = self.disk.metadata(path) else {
            return Ok(());
        };
        let why = if !on_disk.is_file() {
            "it is not a regular file"
        } else if on_disk.nlink() > 1 {
            // Its other name may be in .git, or protected, or outside the workdir.
            "it is a hard link, so another file would change with it"
        } else if on_disk.len() > MAX_FILE {
            "it is too large for a checkpoint"
        } else if self.disk.open_file(path).is_err() {
            "it cannot be read, and so not be checkpointed"
        } else {
            return Ok(());
        };
        let refusal = format!("`{path}` cannot be changed: {why}");
        Err(Denial::Refused(refusal))
    }

    fn record(&mut self, path: &str, change: Change) -> Result<(), Denial> {
        self.changes.insert(path.to_owned(), change);
        if self.changes.len() > MAX_CHANGED_PATHS {
            let deed = format!("changed more than {MAX_CHANGED_PATHS} files");
            return Err(Denial::Excess(deed));
        }
        Ok(())
    }

    fn count_written(&mut self, bytes: u64) -> Result<(), Denial> {
        self.bytes_written += bytes;
        if self.bytes_written > MAX_WRITTEN_MIB << 20 {
            let deed = format!("wrote more than {MAX_WRITTEN_MIB} MiB");
            return Err(Denial::Excess(deed));
        }
        Ok(())
    }
}
