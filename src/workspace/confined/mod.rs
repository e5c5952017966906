//! Reads and writes that cannot leave the workdir, enter `.git` or touch our own records.

#[cfg(feature = "wasm")]
mod handles;
mod writing;

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

pub(super) use writing::DRAFT;

use super::spelling::Spellings;
use super::{MAX_FILE, list_files};
use crate::domain::{Context, Error, Result};
use crate::host::Dirs;

pub struct Confined {
    root: PathBuf,
    /// Every access goes through this handle, so a link that is swapped in after a check still
    /// cannot lead outside.
    dir: Dir,
    own_folders: Vec<String>,
    pub(super) withheld: Vec<String>,
}

impl Confined {
    pub fn open(root: &Path, dirs: &Dirs) -> Result<Self> {
        let dir = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .or_input(format_args!("cannot open the workdir {}", root.display()))?;
        Ok(Self {
            root: root.to_owned(),
            dir,
            own_folders: own_folders_in(root, dirs),
            withheld: Vec::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folders of our own data that lie inside the workdir.
    pub(super) fn own_folders(&self) -> &[String] {
        &self.own_folders
    }

    /// Whether a path is part of our own data, or is withheld from the model.
    pub fn is_off_limits(&self, path: &str) -> bool {
        is_among(path, &self.own_folders) || is_among(path, &self.withheld)
    }

    /// The regular files that the model may know of, sorted.
    pub fn paths_in_sight(&self) -> Vec<String> {
        let mut paths = list_files(&self.root);
        paths.retain(|path| !self.is_off_limits(path));
        paths
    }

    /// Turns a path from the model into the real one below the workdir, with links followed
    /// and spelt as on the disk. The error is worded for the model.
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
        if path.split('/').any(is_git) {
            return Err(format!(
                "`{given}` is inside .git, which file tools leave alone"
            ));
        }
        if is_among(path, &self.withheld) {
            return Err(format!("`{given}` is not for you to read or change"));
        }
        if is_among(path, &self.own_folders) {
            return Err(format!("`{given}` is part of this run's own record"));
        }
        Ok(path.to_owned())
    }

    /// Like `canonicalize`, but the path need not exist.
    fn follow_links(&self, given: &str) -> io::Result<PathBuf> {
        let mut spellings = Spellings::default();
        let mut real = self.root.clone();
        for part in Path::new(given).components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => {
                    real.pop();
                }
                Component::Normal(name) => real.push(spellings.listed_name(&real, name)),
                Component::RootDir | Component::Prefix(_) => real.push(part),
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
            if name == ".git" || is_among(Path::new(path).join(&name), &self.withheld) {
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
}

/// Some file systems ignore case.
fn is_git(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

fn is_among(path: impl AsRef<Path>, places: &[String]) -> bool {
    places.iter().any(|place| path.as_ref().starts_with(place))
}

/// The workdir itself has the empty path, which the system does not take.
fn relative(path: &str) -> PathBuf {
    Path::new(".").join(path)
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
