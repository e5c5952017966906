//! Reads and writes that cannot leave the workdir or enter `.git`.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::fs::Dir;

use super::MAX_FILE;
use crate::domain::{Context, Error, Result};
use crate::host::Dirs;

pub struct Confined {
    pub root: PathBuf,
    /// Every access goes through this handle, so a link that is swapped in after a check still leads nowhere.
    dir: Dir,
    own: Vec<String>,
}

/// Our data folder's contents, where that lies inside the workdir.
pub(super) fn own_folders(root: &Path, dirs: &Dirs) -> Vec<String> {
    let data = dirs
        .data
        .canonicalize()
        .unwrap_or_else(|_| dirs.data.clone());
    match data.strip_prefix(root).ok().and_then(Path::to_str) {
        Some("") => vec!["runs".into(), "checkpoints".into()],
        inside => inside.map(String::from).into_iter().collect(),
    }
}

impl Confined {
    pub fn open(root: &Path, dirs: &Dirs) -> Result<Self> {
        let dir = Dir::open_ambient_dir(root, cap_std::ambient_authority());
        let dir = dir.or_input(format_args!("cannot open the workdir {}", root.display()))?;
        Ok(Self {
            root: root.to_owned(),
            dir,
            own: own_folders(root, dirs),
        })
    }

    /// Turns a path from the model into the real one below the workdir, with links followed.
    pub fn resolve(&self, given: &str) -> Result<String, String> {
        let outside =
            || format!("`{given}` is outside the workdir; use a path below it, like src/main.py");
        if given.starts_with("~/") {
            return Err(outside());
        }
        let mut real = self.root.clone();
        for part in Path::new(given).components() {
            match part {
                Component::ParentDir => drop(real.pop()),
                Component::CurDir => {}
                part => real.push(part),
            }
            if real.is_symlink() {
                real = real
                    .canonicalize()
                    .map_err(|_| format!("`{given}` goes through a link that leads nowhere"))?;
            }
        }
        let path = real
            .strip_prefix(&self.root)
            .ok()
            .and_then(Path::to_str)
            .ok_or_else(outside)?;
        if path
            .split('/')
            .any(|part| part.eq_ignore_ascii_case(".git"))
        {
            return Err(format!(
                "`{given}` is inside .git, which file tools leave alone"
            ));
        }
        if self.is_own(path) {
            return Err(format!("`{given}` is part of this run's own record"));
        }
        Ok(path.to_owned())
    }

    pub fn is_own(&self, path: &str) -> bool {
        self.own.iter().any(|own| Path::new(path).starts_with(own))
    }

    /// Refuses a path from a journal that no run could have recorded.
    pub(super) fn check_recorded(path: &str) -> Result<()> {
        let plain = Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(name) if name != ".git"));
        if plain {
            Ok(())
        } else {
            Err(Error::input(format!(
                "the journal names `{path}`, which is not in the workdir"
            )))
        }
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let meta = self.dir.metadata(Path::new(".").join(path))?;
        if !meta.is_file() {
            return Err(io::Error::other(if meta.is_dir() {
                "it is a folder; use list_dir"
            } else {
                "it is not a file"
            }));
        }
        if meta.len() > MAX_FILE {
            return Err(io::Error::other("it is over 16 MiB"));
        }
        let mut bytes = Vec::with_capacity(meta.len() as usize);
        self.dir
            .open(path)?
            .take(MAX_FILE)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The names in a folder, sorted, with a slash after those of folders.
    pub fn list(&self, path: &str) -> io::Result<Vec<String>> {
        let name = |entry: cap_std::fs::DirEntry| {
            let slash = if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                "/"
            } else {
                ""
            };
            format!("{}{slash}", entry.file_name().to_string_lossy())
        };
        let entries = self.dir.read_dir(Path::new(".").join(path))?.flatten();
        let mut names: Vec<_> = entries
            .filter(|entry| entry.file_name() != ".git")
            .map(name)
            .collect();
        names.sort();
        Ok(names)
    }

    /// The files that must go before `path` can be a file: one in place of its folder, or those inside a folder in its place.
    pub(super) fn obstacles(&self, path: &str) -> Vec<String> {
        let meta = |path: &Path| self.root.join(path).symlink_metadata().ok();
        let above = Path::new(path)
            .ancestors()
            .skip(1)
            .filter(|folder| meta(folder).is_some_and(|meta| !meta.is_dir()));
        let mut found: Vec<String> = above.filter_map(Path::to_str).map(String::from).collect();
        if found.is_empty() && meta(path.as_ref()).is_some_and(|meta| meta.is_dir()) {
            found.extend(
                super::list_files(&self.root.join(path))
                    .iter()
                    .map(|inner| format!("{path}/{inner}")),
            );
        }
        found
    }

    /// Puts a file or a link in place in one move, so that a crash or a full disk leaves the old one whole.
    pub(super) fn replace(&self, path: &str, bytes: &[u8], mode: u32) -> io::Result<()> {
        let folder = Path::new(path).parent().unwrap_or(Path::new(""));
        if !folder.as_os_str().is_empty() {
            self.dir.create_dir_all(folder)?;
        }
        let draft = folder.join(format!(".spinloop-{:08x}", fastrand::u32(..)));
        let old = self.dir.symlink_metadata(path).ok();
        let place = || {
            if mode == 0o120_000 {
                self.dir
                    .symlink_contents(OsStr::from_bytes(bytes), &draft)?;
            } else {
                let mut file = self.dir.create(&draft)?.into_std();
                file.set_permissions(std::fs::Permissions::from_mode(mode & 0o7777))?;
                file.write_all(bytes)?;
                // Python and mypy take a file of the same size and the same second for unchanged.
                let twin = old
                    .as_ref()
                    .filter(|old| old.len() == bytes.len() as u64 && path.ends_with(".py"));
                if let Some(before) = twin.and_then(|old| old.modified().ok()) {
                    file.set_modified(
                        SystemTime::now().max(before.into_std() + Duration::from_secs(1)),
                    )?;
                }
            }
            if old.as_ref().is_some_and(|old| old.is_dir()) {
                self.dir.remove_dir(path)?;
            }
            self.dir.rename(&draft, &self.dir, path)
        };
        place().inspect_err(|_| drop(self.dir.remove_file(&draft)))
    }

    /// Removes a file, and then the folders that this leaves empty, as far as `may_go` allows.
    pub(super) fn remove(&self, path: &str, may_go: impl Fn(&str) -> bool) -> io::Result<()> {
        match self.dir.remove_file(path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
        for folder in Path::new(path).ancestors().skip(1).filter_map(Path::to_str) {
            if folder.is_empty() || !may_go(folder) || self.dir.remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}
