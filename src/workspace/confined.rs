//! Reads and writes that cannot leave the workdir, enter `.git` or touch our own records.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::fs::Dir;

use super::stat::LINK_MODE;
use super::{MAX_FILE, list_files};
use crate::domain::{Context, Error, LogFailure, Result};
use crate::host::Dirs;

/// The part of a mode that is not the file's type.
const PERMISSION_BITS: u32 = 0o7777;

pub struct Confined {
    root: PathBuf,
    /// Every access goes through this handle, so a link that is swapped in after a check still
    /// cannot lead outside.
    dir: Dir,
    own_folders: Vec<String>,
}

impl Confined {
    pub fn open(root: &Path, dirs: &Dirs) -> Result<Self> {
        let dir = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .or_input(format_args!("cannot open the workdir {}", root.display()))?;
        Ok(Self {
            root: root.to_owned(),
            dir,
            own_folders: own_folders_in(root, dirs),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folders of our own data that lie inside the workdir.
    pub(super) fn own_folders(&self) -> &[String] {
        &self.own_folders
    }

    /// Whether a path is part of our own data.
    pub fn is_own(&self, path: &str) -> bool {
        let mut folders = self.own_folders.iter();
        folders.any(|folder| Path::new(path).starts_with(folder))
    }

    /// Turns a path from the model into the real one below the workdir, with links followed.
    /// The error is worded for the model.
    pub fn resolve(&self, given: &str) -> Result<String, String> {
        let outside =
            || format!("`{given}` is outside the workdir; use a path below it, like src/main.py");
        // The model means the home folder, and would get a folder named `~`.
        if given.starts_with("~/") {
            return Err(outside());
        }
        let Ok(real) = self.follow_links(given) else {
            return Err(format!("`{given}` goes through a link that leads nowhere"));
        };
        let Ok(Some(path)) = real.strip_prefix(&self.root).map(Path::to_str) else {
            return Err(outside());
        };
        // Some file systems ignore case.
        let is_git = |part: &str| part.eq_ignore_ascii_case(".git");
        if path.split('/').any(is_git) {
            return Err(format!(
                "`{given}` is inside .git, which file tools leave alone"
            ));
        }
        if self.is_own(path) {
            return Err(format!("`{given}` is part of this run's own record"));
        }
        Ok(path.to_owned())
    }

    /// Like `canonicalize`, but the path need not exist.
    fn follow_links(&self, given: &str) -> io::Result<PathBuf> {
        let mut real = self.root.clone();
        for part in Path::new(given).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    real.pop();
                }
                _ => real.push(part),
            }
            if real.is_symlink() {
                real = real.canonicalize()?;
            }
        }
        Ok(real)
    }

    /// Refuses a path from a journal that no run could have recorded.
    pub(super) fn check_recorded(path: &str) -> Result<()> {
        let is_plain = |part| matches!(part, Component::Normal(name) if name != ".git");
        if Path::new(path).components().all(is_plain) {
            return Ok(());
        }
        Err(Error::input(format!(
            "the journal names `{path}`, which is not in the workdir"
        )))
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let meta = self.dir.metadata(relative(path))?;
        if meta.is_dir() {
            return Err(io::Error::other("it is a folder; use list_dir"));
        }
        // Opening a pipe would wait for ever.
        if !meta.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        if meta.len() > MAX_FILE {
            return Err(io::Error::other("it is over 16 MiB"));
        }
        let mut bytes = Vec::with_capacity(meta.len() as usize);
        let file = self.dir.open(path)?;
        file.take(MAX_FILE).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The names in a folder, sorted, with a slash after those of folders.
    pub fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.dir.read_dir(relative(path))?.flatten() {
            let mut name = entry.file_name().to_string_lossy().into_owned();
            if name == ".git" {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                name.push('/');
            }
            names.push(name);
        }
        names.sort();
        Ok(names)
    }

    /// The files that must go before `path` can be a file: one that stands in place of a folder
    /// above it, or those inside a folder that stands in its own place.
    pub(super) fn obstacles(&self, path: &str) -> Vec<String> {
        let meta = |path: &str| self.root.join(path).symlink_metadata();
        let in_place_of_folders: Vec<_> = folders_above(path)
            .filter(|folder| meta(folder).is_ok_and(|meta| !meta.is_dir()))
            .map(String::from)
            .collect();
        if !in_place_of_folders.is_empty() {
            return in_place_of_folders;
        }
        if !meta(path).is_ok_and(|meta| meta.is_dir()) {
            return Vec::new();
        }
        let inside = list_files(&self.root.join(path));
        inside.iter().map(|file| format!("{path}/{file}")).collect()
    }

    /// Puts a file or a link in place in one move, so that a crash or a full disk leaves the old
    /// one whole.
    pub(super) fn replace(&self, path: &str, bytes: &[u8], mode: u32) -> io::Result<()> {
        let folder = Path::new(path).parent().unwrap_or(Path::new(""));
        if !folder.as_os_str().is_empty() {
            self.dir.create_dir_all(folder)?;
        }
        let draft = folder.join(format!(".spinloop-{:08x}", fastrand::u32(..)));
        let drafted = self.write_draft(&draft, path, bytes, mode);
        let replaced = drafted.and_then(|()| self.move_into_place(&draft, path));
        if replaced.is_err() {
            self.dir.remove_file(&draft).or_log("remove a draft");
        }
        replaced
    }

    fn write_draft(&self, draft: &Path, path: &str, bytes: &[u8], mode: u32) -> io::Result<()> {
        if mode == LINK_MODE {
            return self.dir.symlink_contents(OsStr::from_bytes(bytes), draft);
        }
        let mut file = self.dir.create(draft)?.into_std();
        file.set_permissions(Permissions::from_mode(mode & PERMISSION_BITS))?;
        file.write_all(bytes)?;

        // Python and mypy take a file of the same size and the same second for unchanged, and
        // would go on using their caches.
        if path.ends_with(".py")
            && let Ok(old) = self.dir.symlink_metadata(path)
            && old.len() == bytes.len() as u64
            && let Ok(modified) = old.modified()
        {
            let next_second = modified.into_std() + Duration::from_secs(1);
            file.set_modified(SystemTime::now().max(next_second))?;
        }
        Ok(())
    }

    fn move_into_place(&self, draft: &Path, path: &str) -> io::Result<()> {
        // A rename cannot replace a folder. This removes one only if it is empty.
        let old = self.dir.symlink_metadata(path);
        if old.is_ok_and(|old| old.is_dir()) {
            self.dir.remove_dir(path)?;
        }
        self.dir.rename(draft, &self.dir, path)
    }

    /// Removes a file, and then the folders that this leaves empty, up to one that `must_stay`.
    pub(super) fn remove(&self, path: &str, must_stay: impl Fn(&str) -> bool) -> io::Result<()> {
        if let Err(cause) = self.dir.remove_file(path)
            && cause.kind() != io::ErrorKind::NotFound
        {
            return Err(cause);
        }
        for folder in folders_above(path) {
            // Removing a folder fails when something is still in it.
            if must_stay(folder) || self.dir.remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// The workdir itself has the empty path, which the system does not take.
fn relative(path: &str) -> PathBuf {
    Path::new(".").join(path)
}

/// The folders between a path and the workdir, nearest first.
fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ancestors = Path::new(path).ancestors().skip(1);
    ancestors
        .filter_map(Path::to_str)
        .filter(|folder| !folder.is_empty())
}

fn own_folders_in(root: &Path, dirs: &Dirs) -> Vec<String> {
    // Before the first run, the data folder does not exist.
    let data = dirs.data.canonicalize().unwrap_or(dirs.data.clone());
    match data.strip_prefix(root).map(Path::to_str) {
        // The workdir is the data folder itself, of which only these are ours.
        Ok(Some("")) => vec!["runs".into(), "checkpoints".into()],
        Ok(Some(inside)) => vec![inside.into()],
        _ => Vec::new(),
    }
}
