//! Fills a working copy: with the project's source, and with what its gate needs beside that.
//!
//! Every file is a real copy, which shares its blocks on a disk that can do so. A hard link would
//! be quicker, but a command that wrote to one would damage the original.

mod files;
mod git_folder;
mod installed;

use std::path::Path;
use std::time::SystemTime;

use files::Copier;
use foldhash::HashSet;

use super::walk::{FileFilter, Walk};
use crate::domain::{Context, Result, WorkingCopy};
use crate::host;

/// Copies the files that are not ignored, as they are now, with a repository of their own.
///
/// They get the present time, so that a build tool does not trust what it made of the original.
pub fn copy_source(from: &Path, to: &Path, data: &Path) -> Result<()> {
    let _turn = super::turn_at_a_whole_project();
    let walk = walk_without(from, data, &|_, _| true);
    let mut paths: Vec<String> = walk.files.into_iter().map(|file| file.path).collect();
    if !walk.ignored.is_empty() && from.join(".git").exists() {
        let is_ignored = |path: &&String| {
            walk.ignored
                .iter()
                .any(|it| Path::new(path).starts_with(it))
        };
        paths.extend(
            host::tracked_by_git(from)
                .iter()
                .filter(is_ignored)
                .cloned(),
        );
    }
    let copy = WorkingCopy::new(from, from, to);
    let copier = Copier::with_fresh_times(&copy);
    copier.make_folders(&walk.folders)?;
    copier.copy(paths)?;
    lend_repository(&copy)
}

/// Gives a copy a repository, if the original has one and the copy does not.
pub fn lend_repository(copy: &WorkingCopy) -> Result<()> {
    if copy.root.join(".git").exists() {
        return Ok(());
    }
    git_folder::copy(&copy.original, &copy.root).or_failed("cannot give the copy a repository")
}

pub struct Brought {
    /// How many files and folders were picked to be carried.
    pub carried: usize,
    /// The build folders that were left behind, because they work only in their own place.
    pub immovable: Vec<String>,
}

/// Brings the installed dependencies, and the ignored files that `is_carried` picks, to a copy that
/// has its source.
pub fn bring_dependencies(
    copy: &WorkingCopy,
    data: &Path,
    is_carried: Option<&dyn Fn(&str) -> bool>,
) -> Result<Brought> {
    let walk = walk_without(&copy.original, data, &|_, _| false);
    let (mut wanted, mut carried, mut immovable) = (Vec::new(), Vec::new(), Vec::new());
    for path in walk.ignored.into_iter().chain(walk.skipped) {
        let place = copy.original.join(&path);
        if installed::is_tied_to_its_place(&place) {
            immovable.push(path);
        } else if installed::is_a_dependency(&place) {
            wanted.push(path);
        } else {
            wanted.extend(installed::environments_below(&copy.original, &path));
            if let Some(is_carried) = is_carried {
                carried.extend(files::find_below(&copy.original, path, is_carried));
            }
        }
    }
    let brought = Brought {
        carried: carried.len(),
        immovable,
    };
    wanted.extend(carried);
    bring(copy, wanted)?;
    Ok(brought)
}

/// Brings these files and folders of the original, as far as the copy lacks them.
pub fn bring(copy: &WorkingCopy, mut paths: Vec<String>) -> Result<()> {
    let _turn = super::turn_at_a_whole_project();
    paths.sort();
    paths.dedup_by(|path, above| Path::new(path).starts_with(above));
    Copier::with_their_times(copy).copy(paths)
}

/// Whether anything that no checkpoint covers has been saved in a copy since a moment: a file
/// outside its workdir, or a commit or a stash in a repository of its own.
pub fn has_changed_outside(copy: &WorkingCopy, since: SystemTime) -> bool {
    let is_newer = |path: &str| {
        let changed = copy
            .root
            .join(path)
            .symlink_metadata()
            .and_then(|it| it.modified());
        changed.is_ok_and(|changed| changed > since)
    };
    let workdir = copy.workdir();
    let below = workdir.strip_prefix(&copy.root).ok().and_then(Path::to_str);
    let has_newer_files = workdir != copy.root && {
        let hidden = HashSet::from_iter(below.map(String::from));
        !Walk::of(&copy.root, &hidden, &|path, _| is_newer(path))
            .files
            .is_empty()
    };
    let has_newer_refs = !files::find_below(&copy.root, ".git/refs".into(), &is_newer).is_empty();
    has_newer_files || has_newer_refs
}

/// Our data folder may lie inside the project, with other copies in it.
fn walk_without(root: &Path, data: &Path, is_wanted: FileFilter) -> Walk {
    let data = data.canonicalize().unwrap_or(data.to_owned());
    let inside = data.strip_prefix(root).ok().and_then(Path::to_str);
    let hidden = HashSet::from_iter(inside.map(String::from));
    Walk::of(root, &hidden, is_wanted)
}
