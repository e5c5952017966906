//! Writes changes as `git diff --binary` would, so that `git apply` takes them.

use std::path::Path;

use git2::build::TreeUpdateBuilder;
use git2::{DiffFormat, DiffOptions, FileMode, Repository, Tree};

use super::stat::LINK_MODE;
use super::{Objects, Transition};
use crate::domain::{Context, Entry, Result};
use crate::host::repository_top;

const EXECUTABLE_BY_OWNER: u32 = 0o100;

impl Objects {
    /// Git takes a patch's paths from the top of its repository, wherever it is applied. So the
    /// paths here begin with the way from there to the `workdir`.
    pub fn git_patch(&self, changes: &[Transition], workdir: &Path) -> Result<Vec<u8>> {
        let below_top = repository_top(workdir).and_then(|top| workdir.strip_prefix(top).ok());
        let prefix = below_top.unwrap_or(Path::new(""));
        print_diff(self.repository(), changes, prefix).or_failed("cannot make the patch")
    }
}

fn print_diff(
    repository: &Repository,
    changes: &[Transition],
    prefix: &Path,
) -> Result<Vec<u8>, git2::Error> {
    let before = changes
        .iter()
        .filter_map(|it| Some((&it.path, it.before.as_ref()?)));
    let after = changes
        .iter()
        .filter_map(|it| Some((&it.path, it.after.as_ref()?)));
    let (before, after) = (
        tree_of(repository, before, prefix)?,
        tree_of(repository, after, prefix)?,
    );
    let mut options = DiffOptions::new();
    options.show_binary(true).old_prefix("a/").new_prefix("b/");

    let mut patch = Vec::new();
    let diff = repository.diff_tree_to_tree(Some(&before), Some(&after), Some(&mut options))?;
    diff.print(DiffFormat::Patch, |_, _, line| {
        if matches!(line.origin(), '+' | '-' | ' ') {
            patch.push(line.origin() as u8);
        }
        patch.extend_from_slice(line.content());
        true
    })?;
    Ok(patch)
}

fn tree_of<'a, 'r>(
    repository: &'r Repository,
    files: impl Iterator<Item = (&'a String, &'a Entry)>,
    prefix: &Path,
) -> Result<Tree<'r>, git2::Error> {
    let empty = repository.find_tree(repository.treebuilder(None)?.write()?)?;
    let mut builder = TreeUpdateBuilder::new();
    for (path, entry) in files {
        builder.upsert(
            prefix.join(path),
            entry.blob.parse()?,
            mode_in_git(entry.mode),
        );
    }
    repository.find_tree(builder.create_updated(repository, &empty)?)
}

/// Git knows only these three.
pub fn mode_in_git(mode: u32) -> FileMode {
    match mode {
        LINK_MODE => FileMode::Link,
        mode if mode & EXECUTABLE_BY_OWNER != 0 => FileMode::BlobExecutable,
        _ => FileMode::Blob,
    }
}
