//! Git's ignore rules, as they hold in one folder. The rule nearest to a path decides.

use std::fs::DirEntry;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::domain::LogFailure;

pub const IGNORE_FILE: &str = ".gitignore";

/// The ignore files that apply, nearest last. It is cheap to clone for each folder below.
#[derive(Clone, Default)]
pub struct IgnoreRules(Vec<Arc<Gitignore>>);

impl IgnoreRules {
    /// What the repository around a workdir says, before the workdir's own ignore file is read.
    pub fn above(workdir: &Path) -> Self {
        let Some(top) = repository_top(workdir) else {
            return Self::default();
        };
        let mut files = Vec::new();
        for folder in workdir.ancestors().skip(1) {
            if folder.starts_with(top) {
                files.push(read_rules(folder, IGNORE_FILE));
            }
        }
        files.push(read_rules(top, ".git/info/exclude"));
        files.retain(|rules| !rules.is_empty());
        files.reverse();

        // A repository that ignores the workdir itself has no say in it. A home folder whose
        // dotfiles are in git often ignores everything.
        let ignores_workdir =
            |rules: &Arc<Gitignore>| rules.matched_path_or_any_parents(workdir, true).is_ignore();
        if workdir != top && files.iter().any(ignores_workdir) {
            return Self::default();
        }
        Self(files)
    }

    /// Adds the rules of the ignore file in `folder`.
    pub fn read_file_in(&mut self, folder: &Path) {
        self.0.push(read_rules(folder, IGNORE_FILE));
    }

    pub fn ignores(&self, entry: &DirEntry) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        for rules in self.0.iter().rev() {
            let matched = rules.matched(&path, is_folder);
            if !matched.is_none() {
                return matched.is_ignore();
            }
        }
        false
    }
}

/// The top folder of the git repository that `folder` is part of.
pub fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// Like git, this takes a missing file for an empty one, and passes over a line that is no pattern.
fn read_rules(folder: &Path, file: &str) -> Arc<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(folder.join(file));
    let rules = builder.build().or_log("compile ignore rules");
    Arc::new(rules.unwrap_or_else(Gitignore::empty))
}
