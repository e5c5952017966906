//! Gives a copy a repository of its own, which borrows the original's objects.
//!
//! Gates and agents expect `git` to work. A linked worktree would do that too, but it writes to the
//! person's repository, and so would every commit or stash made in it.

use std::path::Path;
use std::{fs, io};

use git2::Config;

use crate::host::GitFolders;

/// What all of a repository's worktrees share, apart from objects, hooks and logs.
const SHARED: [&str; 6] = [
    "config",
    "packed-refs",
    "refs",
    "reftable",
    "info",
    "shallow",
];

pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.join(".git").exists() {
        return Ok(());
    }
    let GitFolders { own, common } = GitFolders::of(from);
    let git = to.join(".git");
    fs::create_dir_all(git.join("objects/info"))?;
    fs::create_dir_all(git.join("refs"))?;
    for name in SHARED {
        copy_if_there(&common.join(name), &git.join(name))?;
    }
    for entry in fs::read_dir(&own)? {
        let name = entry?.file_name();
        if name == "HEAD" || name == "index" || name.to_string_lossy().starts_with("sharedindex.") {
            fs::copy(own.join(&name), git.join(&name))?;
        }
    }

    // A copy of a copy borrows from the first repository, which outlasts the one between.
    let objects = common.canonicalize()?.join("objects");
    let borrowed = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
    let lenders = format!("{borrowed}\n{}\n", objects.display());
    let is_only_a_borrower = !objects.join("pack").exists() && !borrowed.is_empty();
    let lenders = if is_only_a_borrower {
        &borrowed
    } else {
        lenders.trim_start()
    };
    fs::write(git.join("objects/info/alternates"), lenders)?;
    untie(&git.join("config")).map_err(io::Error::other)
}

/// A submodule's config names the folder that it works on, and a worktree's may say it has none.
fn untie(config: &Path) -> Result<(), git2::Error> {
    let mut config = Config::open(config)?;
    if config.get_entry("core.worktree").is_ok() {
        config.remove("core.worktree")?;
    }
    config.set_bool("core.bare", false)
}

fn copy_if_there(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy_if_there(&from.join(&name), &to.join(&name))?;
        }
    } else if from.is_file() {
        fs::copy(from, to)?;
    }
    Ok(())
}
