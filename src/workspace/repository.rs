//! Where the person's git repository keeps what decides which files it ignores.
//!
//! These are read as plain files, because libgit2 cannot open every repository that git can.

use std::fs;
use std::path::{Path, PathBuf};

use git2::{Config, ConfigLevel};

use crate::domain::LogFailure;
use crate::host;

/// The top folder of the git repository that `folder` is part of.
pub fn repository_top(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// A repository's settings about ignoring, beyond its `.gitignore` files.
pub struct IgnoreSettings {
    /// Files of rules for the whole repository, the weakest first.
    pub files: Vec<PathBuf>,
    pub ignores_case: bool,
}

impl IgnoreSettings {
    pub fn of(top: &Path) -> Self {
        let common = GitFolders::of(top).common;
        let config = config_of(&common).or_log("read git's config");
        let config = config.as_ref();
        let chosen = config.and_then(|config| config.get_path("core.excludesFile").ok());
        let global = chosen.map(|path| top.join(path)).or_else(default_excludes);

        let mut files = Vec::from_iter(global);
        files.push(common.join("info/exclude"));
        Self {
            files,
            ignores_case: config.is_some_and(|it| it.get_bool("core.ignoreCase") == Ok(true)),
        }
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

fn config_of(common: &Path) -> Result<Config, git2::Error> {
    let mut config = Config::open_default()?;
    let replace_existing = false;
    config.add_file(&common.join("config"), ConfigLevel::Local, replace_existing)?;
    Ok(config)
}

fn default_excludes() -> Option<PathBuf> {
    let settings = match host::var("XDG_CONFIG_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => host::home()?.join(".config"),
    };
    Some(settings.join("git/ignore"))
}
