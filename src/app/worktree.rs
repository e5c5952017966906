//! Gives a loop a git worktree and a branch of its own.

use git2::{BranchType, Repository, WorktreePruneOptions};

use crate::domain::{Context, Error, Result, Spec, Worktree};
use crate::host::{self, Dirs};

/// Makes the worktree from `HEAD`, and moves the spec's workdir to the same place inside it.
pub fn create(dirs: &Dirs, spec: &mut Spec) -> Result<Worktree> {
    let unfit = |why: &str| {
        Error::input(format!(
            "--worktree needs a git repository with a commit, and {} {why}",
            spec.workdir.display()
        ))
    };
    let top = spec
        .workdir
        .ancestors()
        .find(|folder| folder.join(".git").exists());
    let repository = top
        .and_then(|top| Repository::open(top).ok())
        .ok_or_else(|| unfit("is in none").help("drop --worktree"))?;
    let head = repository
        .head()
        .and_then(|head| head.peel_to_commit())
        .map_err(|_| unfit("has no commit yet").help("commit first"))?;
    let name = format!("spinloop-{:06x}", fastrand::u32(..1 << 24));
    host::fs::private_dir(&dirs.data.join("worktrees"))?;
    let path = dirs.data.join("worktrees").join(&name);
    let branch = repository
        .branch(&name, &head, false)
        .or_failed("cannot create the branch")?
        .into_reference();
    repository
        .worktree(
            &name,
            &path,
            Some(git2::WorktreeAddOptions::new().reference(Some(&branch))),
        )
        .or_failed("cannot create the worktree")?;

    let inside = top
        .and_then(|top| spec.workdir.strip_prefix(top).ok())
        .map_or(path.clone(), |below| path.join(below));
    let worktree = Worktree {
        made_from: std::mem::replace(&mut spec.workdir, inside),
        path,
        branch: name,
    };
    spec.worktree = Some(worktree.clone());
    Ok(worktree)
}

/// Takes back a worktree in which nothing has run.
pub fn discard(worktree: &Worktree) {
    let Ok(repository) = Repository::discover(&worktree.made_from) else {
        return;
    };
    let _ = repository.find_worktree(&worktree.branch).and_then(|made| {
        made.prune(Some(
            WorktreePruneOptions::new().valid(true).working_tree(true),
        ))
    });
    let _ = repository
        .find_branch(&worktree.branch, BranchType::Local)
        .and_then(|mut branch| branch.delete());
}
