//! Gives a loop a git worktree and a branch of its own.

use std::path::Path;

use git2::{BranchType, Commit, Repository, WorktreeAddOptions, WorktreePruneOptions};

use crate::domain::{Context, Error, LogFailure, Result, Spec, WorkingCopy, Worktree};
use crate::host::{self, Dirs};
use crate::workspace::{self, Workspace};

/// Makes the worktree from `HEAD`, and moves the spec's workdir to the same place inside it.
pub(super) fn create(dirs: &Dirs, spec: &mut Spec) -> Result<Worktree> {
    let made_from = spec.workdir.clone();
    let in_none = || unfit(&made_from, "is in none").help("drop --worktree");
    let top = made_from
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .ok_or_else(in_none)?;
    let repository = Repository::open(top)
        .or_log("open the workdir's repository")
        .ok_or_else(in_none)?;
    let head = repository
        .head()
        .and_then(|head| head.peel_to_commit())
        .or_log("find the repository's last commit")
        .ok_or_else(|| unfit(&made_from, "has no commit yet").help("commit first"))?;

    // Six hex digits are short enough to type in `git merge`.
    let branch = format!("spinloop-{:06x}", fastrand::u32(..=0xff_ffff));
    host::fs::private_dir(&dirs.worktrees())?;
    let path = Workspace::check_workdir(&dirs.worktrees())?.join(&branch);
    check_out(&repository, &head, &branch, &path)?;

    // A worktree begins with its submodules empty.
    for submodule in repository.submodules().unwrap_or_default() {
        let (from, to) = (top.join(submodule.path()), path.join(submodule.path()));
        if from.join(".git").exists() {
            workspace::copy_source(&from, &to, &dirs.data)?;
        }
    }
    spec.move_into(WorkingCopy::new(&made_from, top, &path));
    let worktree = Worktree {
        made_from,
        path,
        branch,
    };
    spec.worktree = Some(worktree.clone());
    Ok(worktree)
}

/// Takes back a worktree in which nothing has run. The reason why nothing ran is the error that
/// the person needs, so a failure here is only logged.
pub(super) fn discard(worktree: &Worktree) {
    let opened = Repository::discover(&worktree.made_from);
    let Some(repository) = opened.or_log("open the worktree's repository") else {
        return;
    };
    let mut with_its_files = WorktreePruneOptions::new();
    with_its_files.valid(true).working_tree(true);
    repository
        .find_worktree(&worktree.branch)
        .and_then(|made| made.prune(Some(&mut with_its_files)))
        .or_log("remove an unused worktree");
    repository
        .find_branch(&worktree.branch, BranchType::Local)
        .and_then(|mut branch| branch.delete())
        .or_log("delete an unused worktree's branch");
}

/// Has git forget a worktree whose folder is gone. Its branch stays, since it may have commits.
pub fn forget(worktree: &Worktree) {
    Repository::discover(&worktree.made_from)
        .and_then(|repository| repository.find_worktree(&worktree.branch)?.prune(None))
        .or_log("have git forget a worktree");
}

fn check_out(repository: &Repository, head: &Commit, branch: &str, path: &Path) -> Result<()> {
    let replace_existing = false;
    let reference = repository
        .branch(branch, head, replace_existing)
        .or_failed("cannot create the branch")?
        .into_reference();
    let mut on_the_branch = WorktreeAddOptions::new();
    on_the_branch.reference(Some(&reference));
    repository
        .worktree(branch, path, Some(&on_the_branch))
        .or_failed("cannot create the worktree")?;
    Ok(())
}

fn unfit(workdir: &Path, why: &str) -> Error {
    Error::input(format!(
        "--worktree needs a git repository with a commit, and {} {why}",
        workdir.display()
    ))
}
