//! Copies files and folders on several threads, and points what names the original at the copy.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::panic::resume_unwind;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::installed;
use crate::domain::{Context, Result, WorkingCopy};
use crate::workspace::walk::is_cache;

/// Copying waits for the disk as much as for a core.
const THREADS: usize = 8;

pub struct Copier<'a> {
    copy: &'a WorkingCopy,
    /// A build tool compares the times of what it has made.
    keeps_times: bool,
}

impl<'a> Copier<'a> {
    pub fn with_fresh_times(copy: &'a WorkingCopy) -> Self {
        Self {
            copy,
            keeps_times: false,
        }
    }

    pub fn with_their_times(copy: &'a WorkingCopy) -> Self {
        Self {
            copy,
            keeps_times: true,
        }
    }

    pub fn make_folders(&self, folders: &[String]) -> Result<()> {
        for folder in folders {
            let place = self.copy.root.join(folder);
            fs::create_dir_all(&place)
                .or_failed(format_args!("cannot create {}", place.display()))?;
        }
        Ok(())
    }

    /// Copies each file, link or whole folder, unless the copy has that path already.
    pub fn copy(&self, paths: Vec<String>) -> Result<()> {
        let mut files = Vec::new();
        for path in paths {
            self.lay_out(PathBuf::from(&path), &mut files)
                .or_failed(format_args!("cannot copy {path}"))?;
        }
        // Threads that fill the same folder wait for each other, so each takes a folder at a time.
        files.sort_by(|one: &PathBuf, other| one.parent().cmp(&other.parent()));
        let folders = Mutex::new(files.chunk_by(|one, other| one.parent() == other.parent()));
        let next_folder = || {
            folders
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .next()
        };
        let work = || -> Result<()> {
            while let Some(folder) = next_folder() {
                for path in folder {
                    self.copy_one(path)
                        .or_failed(format_args!("cannot copy {}", path.display()))?;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..THREADS).map(|_| scope.spawn(work)).collect();
            let mut results = workers.into_iter().map(|worker| worker.join());
            results.try_for_each(|result| result.unwrap_or_else(|panic| resume_unwind(panic)))
        })
    }

    /// Makes the folders that a path needs, and lists the files to go into them.
    fn lay_out(&self, path: PathBuf, files: &mut Vec<PathBuf>) -> io::Result<()> {
        let source = self.copy.original.join(&path);
        // Through a link to a folder elsewhere, a command would change the original's dependencies.
        let is_elsewhere = |real: PathBuf| !real.starts_with(&self.copy.original);
        let is_followed = || self.keeps_times && source.canonicalize().is_ok_and(is_elsewhere);
        if source.is_dir() && (!source.is_symlink() || is_followed()) {
            return self.lay_out_folder(&path, files);
        }
        if let Some(folder) = self
            .copy
            .root
            .join(&path)
            .parent()
            .filter(|it| !it.exists())
        {
            fs::create_dir_all(folder)?;
        }
        files.push(path);
        Ok(())
    }

    fn lay_out_folder(&self, folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
        // The copy may lie in a build folder of the original.
        if self.copy.original.join(folder) == self.copy.root {
            return Ok(());
        }
        fs::create_dir_all(self.copy.root.join(folder))?;
        for entry in fs::read_dir(self.copy.original.join(folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if !entry.file_type()?.is_dir() {
                files.push(path);
            } else if !installed::is_not_worth_copying(&entry.path()) {
                self.lay_out_folder(&path, files)?;
            }
        }
        Ok(())
    }

    fn copy_one(&self, path: &Path) -> io::Result<()> {
        let (from, to) = (self.copy.original.join(path), self.copy.root.join(path));
        let meta = match from.symlink_metadata() {
            // The person goes on working meanwhile.
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            meta => meta?,
        };
        if to.symlink_metadata().is_ok() {
            Ok(())
        } else if meta.is_symlink() {
            symlink(self.target_in_the_copy(path, &from)?, to)
        } else if meta.is_file() {
            self.copy_file(&from, &to, &meta)
        } else {
            // A socket or a pipe belongs to a process that works in the original.
            Ok(())
        }
    }

    fn copy_file(&self, from: &Path, to: &Path, meta: &Metadata) -> io::Result<()> {
        if !self.keeps_times {
            return fs::copy(from, to).map(drop);
        }
        if installed::may_name_its_place(from, meta)
            && let Ok(text) = fs::read_to_string(from)
        {
            fs::write(to, self.copy.relocate(&text))?;
            return fs::set_permissions(to, meta.permissions());
        }
        fs::copy(from, to)?;
        File::open(to)?.set_modified(meta.modified()?)
    }

    /// A link into the original leads into the copy, and any other still leads where it did.
    fn target_in_the_copy(&self, path: &Path, link: &Path) -> io::Result<PathBuf> {
        let target = fs::read_link(link)?;
        if stays_inside(path, &target) {
            return Ok(target);
        }
        let whole = link.with_file_name(&target);
        let real = whole.canonicalize().unwrap_or(whole.clone());
        Ok(match real.strip_prefix(&self.copy.original) {
            Ok(inside) => self.copy.root.join(inside),
            Err(_) => whole,
        })
    }
}

fn stays_inside(link: &Path, target: &Path) -> bool {
    let ways_up = target
        .components()
        .filter(|part| *part == Component::ParentDir);
    target.is_relative() && ways_up.count() < link.components().count()
}

/// The path itself if `is_wanted` picks it, or else whatever it picks below.
pub fn find_below(root: &Path, path: String, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
    if is_wanted(&path) {
        return vec![path];
    }
    let place = root.join(&path);
    if place.is_symlink() || path.rsplit('/').next().is_some_and(is_cache) {
        return Vec::new();
    }
    let entries = fs::read_dir(place).into_iter().flatten().flatten();
    let inside = entries.map(|entry| format!("{path}/{}", entry.file_name().display()));
    inside
        .flat_map(|path| find_below(root, path, is_wanted))
        .collect()
}
