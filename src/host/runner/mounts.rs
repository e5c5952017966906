//! A job's own view of the disk, for the runners that can give it one.

use std::path::{Path, PathBuf};

use super::RunSite;
use crate::host::repository::git_records;

/// A path of this machine, which the job finds in the same place.
#[derive(Debug, PartialEq)]
pub(super) struct Mount {
    pub path: PathBuf,
    pub access: Access,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    /// Something empty lies over it.
    Hidden,
    Read,
    Write,
}

#[derive(Default)]
pub(super) struct Mounts(Vec<Mount>);

impl Mounts {
    /// Of two mounts of one path, the later counts.
    pub fn add(&mut self, access: Access, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.retain(|earlier| earlier.path != path);
            self.0.push(Mount { path, access });
        }
    }

    /// Whether a mount so far shows this path.
    pub fn show(&self, path: &Path) -> bool {
        let is_shown = |mount: &&Mount| mount.access != Access::Hidden;
        let mut shown = self.0.iter().filter(is_shown);
        shown.any(|mount| path.starts_with(&mount.path))
    }

    /// Each comes after those that it lies inside, which it would otherwise vanish beneath.
    pub fn in_order(mut self) -> Vec<Mount> {
        self.0.sort_by(|one, other| one.path.cmp(&other.path));
        self.0
    }
}

/// The records of the project's repository, except for any that `--allow-write` names.
pub(super) fn guarded_git_records(site: &RunSite) -> Vec<PathBuf> {
    let mut records = git_records(&site.project);
    records.retain(|path| !site.settings.allow_write.contains(path));
    records
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mount_follows_those_around_it_and_replaces_one_of_the_same_path() {
        let mut mounts = Mounts::default();
        mounts.add(
            Access::Read,
            ["/data/copy/.git".into(), "/data/copy".into()],
        );
        mounts.add(Access::Write, ["/data/copy".into()]);
        mounts.add(Access::Hidden, ["/data".into()]);

        let accesses: Vec<Access> = mounts.in_order().iter().map(|it| it.access).collect();

        assert_eq!(accesses, [Access::Hidden, Access::Write, Access::Read]);
    }
}
