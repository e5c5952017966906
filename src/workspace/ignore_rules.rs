//! Git's ignore rules, as they hold in one folder. The rule nearest to a path decides.

use std::fs::DirEntry;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::IgnoreSettings;
use crate::domain::LogFailure;
use crate::host::repository_top;

pub const IGNORE_FILE: &str = ".gitignore";

/// It is cheap to clone for each folder below.
#[derive(Clone, Default)]
pub struct IgnoreRules {
    /// The ignore files that apply, nearest last.
    files: Vec<Arc<Gitignore>>,
    ignores_case: bool,
}

impl IgnoreRules {
    /// What the repository around a workdir says, before the workdir's own ignore file is read.
    pub fn above(workdir: &Path) -> Self {
        let Some(top) = repository_top(workdir) else {
            return Self::default();
        };
        let settings = IgnoreSettings::of(top);
        let mut rules = Self {
            files: Vec::new(),
            ignores_case: settings.ignores_case,
        };
        for file in &settings.files {
            rules.read(top, file);
        }
        let mut folders: Vec<_> = workdir.ancestors().skip(1).collect();
        folders.retain(|folder| folder.starts_with(top));
        for folder in folders.into_iter().rev() {
            rules.read_file_in(folder);
        }

        // A repository that ignores the workdir itself has no say in it. A home folder whose
        // dotfiles are in git often ignores everything.
        let ignores_workdir =
            |file: &Arc<Gitignore>| file.matched_path_or_any_parents(workdir, true).is_ignore();
        if workdir != top && rules.files.iter().any(ignores_workdir) {
            return Self::default();
        }
        rules
    }

    /// Adds the rules of the ignore file in `folder`.
    pub fn read_file_in(&mut self, folder: &Path) {
        self.read(folder, &folder.join(IGNORE_FILE));
    }

    /// Like git, this takes a missing file for an empty one, and passes over a line that is no
    /// pattern. The rules are relative to `folder`.
    fn read(&mut self, folder: &Path, file: &Path) {
        let mut builder = GitignoreBuilder::new(folder);
        builder
            .case_insensitive(self.ignores_case)
            .or_log("ignore case");
        builder.add(file);
        let rules = builder.build().or_log("compile ignore rules");
        self.files
            .extend(rules.filter(|it| !it.is_empty()).map(Arc::new));
    }

    pub fn ignores(&self, entry: &DirEntry) -> bool {
        if self.files.is_empty() {
            return false;
        }
        let path = entry.path();
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        for rules in self.files.iter().rev() {
            let matched = rules.matched(&path, is_folder);
            if !matched.is_none() {
                return matched.is_ignore();
            }
        }
        false
    }
}
