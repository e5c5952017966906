//! Where the git repository around a folder is, and where it keeps its records.
//!
//! These are read as plain files, because libgit2 cannot open every repository that git can.

use std::fs;
use std::path::{Path, PathBuf};

use super::home;

/// The top folder of the git repository that `folder` is part of.
pub fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The whole of the project that `workdir` is part of. A copy or a container has to hold all of it,
/// since a gate may reach across its repository.
pub fn extent_of(workdir: &Path) -> &Path {
    // A home folder whose dotfiles are in git is no project, and nor is anything above it.
    let holds_home = |top: &Path| home().is_some_and(|home| home.starts_with(top));
    match repository_top(workdir) {
        Some(top) if !holds_home(top) => top,
        _ => workdir,
    }
}

/// Where a repository keeps its records. Both are `.git`, unless that is a file, as in a linked
/// worktree or a submodule: it points to one folder, which may point on to the other.
pub struct GitFolders {
    pub own: PathBuf,
    /// What all of its worktrees share.
    pub common: PathBuf,
}

impl GitFolders {
    pub fn of(top: &Path) -> Self {
        let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
        let own = top.join(pointer.strip_prefix("gitdir:").unwrap_or(".git").trim());
        let onward = fs::read_to_string(own.join("commondir")).unwrap_or_default();
        Self {
            common: own.join(onward.trim()),
            own,
        }
    }
}

/// The real paths of all that git reads for the repository at `top`, apart from its files.
///
/// A pointer is followed only to what has the shape of a repository, because in a folder that had
/// none, the loop may have written the pointer.
pub(super) fn git_records(top: &Path) -> Vec<PathBuf> {
    let GitFolders { own, common } = GitFolders::of(top);
    let objects = common.join("objects");
    let has_a_head = |folder: &Path| folder.join("HEAD").is_file();
    if !(has_a_head(&own) && has_a_head(&common) && objects.is_dir()) {
        return Vec::new();
    }

    let mut records = vec![top.join(".git"), own, common];
    // A race's copy, like a shared clone, borrows the objects of another repository.
    let alternates = fs::read_to_string(objects.join("info/alternates")).unwrap_or_default();
    for line in alternates.lines() {
        let lender = objects.join(line);
        if lender.ends_with("objects") && has_a_head(&lender.join("..")) {
            records.push(lender);
        }
    }
    let mut real: Vec<PathBuf> = records.iter().flat_map(fs::canonicalize).collect();
    real.sort();
    real.dedup_by(|path, above| path.starts_with(above));
    real
}

#[cfg(test)]
mod tests {
    use git2::Repository;

    use super::*;

    #[test]
    fn a_pointer_is_followed_to_a_repository_and_to_no_other_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        Repository::init_bare(root.join("records")).unwrap();
        fs::create_dir(root.join("keys")).unwrap();
        let pointer = root.join(".git");

        fs::write(&pointer, "gitdir: keys").unwrap();
        assert_eq!(git_records(&root), [] as [PathBuf; 0]);

        fs::write(&pointer, "gitdir: records").unwrap();
        fs::write(root.join("records/objects/info/alternates"), "../../keys").unwrap();
        assert_eq!(git_records(&root), [pointer, root.join("records")]);
    }
}
