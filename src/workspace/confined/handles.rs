//! Access by handle and by entry, for a WebAssembly module's view of the workdir.
//!
//! Every path here has been through [`Confined::resolve`].

use std::fs::File;
use std::io;
use std::path::Path;

use cap_std::fs::{FileType, Metadata, OpenOptions, OpenOptionsExt};
use foldhash::HashSet;
use rustix::fs::OFlags;

use super::{Confined, is_git, relative};
use crate::workspace::walk::Walk;

impl Confined {
    /// A second handle with the same limits, for another thread.
    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self {
            root: self.root.clone(),
            dir: self.dir.try_clone()?,
            own_folders: self.own_folders.clone(),
            withheld: self.withheld.clone(),
        })
    }

    /// All of [`Self::paths_in_sight`] in no order, or `None` if this folder is left out of them.
    pub fn sight_that_reaches(&self, folder: &str) -> Option<Vec<String>> {
        let walk = Walk::of(&self.root, &HashSet::default(), &|_, stat| !stat.is_link());
        if !walk.folders.iter().any(|walked| walked == folder) {
            return None;
        }
        let paths = walk.files.into_iter().map(|file| file.path);
        Some(paths.filter(|path| !self.is_off_limits(path)).collect())
    }

    /// It does not follow a link.
    pub fn metadata(&self, path: &str) -> io::Result<Metadata> {
        self.dir.symlink_metadata(relative(path))
    }

    /// Opens a regular file of any size for reading.
    pub fn open_file(&self, path: &str) -> io::Result<File> {
        // A pipe that is put in the file's place at this moment must not be waited for.
        let at_once = OFlags::NONBLOCK.bits().cast_signed();
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(at_once);
        let file = self.dir.open_with(relative(path), &options)?.into_std();
        if !file.metadata()?.is_file() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(file)
    }

    /// The names in a folder that [`Self::resolve`] would take, in no order.
    pub fn entries(&self, path: &str) -> io::Result<Vec<(String, FileType)>> {
        let mut entries = Vec::new();
        for entry in self.dir.read_dir(relative(path))? {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else {
                continue;
            };
            let whole_path = Path::new(path).join(&name);
            if !is_git(&name) && !self.is_off_limits(&whole_path.to_string_lossy()) {
                entries.push((name, entry.file_type()?));
            }
        }
        Ok(entries)
    }
}
