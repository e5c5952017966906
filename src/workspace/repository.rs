//! Where the person's git repository keeps what decides which files it ignores.
//!
//! These are read as plain files, because libgit2 cannot open every repository that git can.

use std::path::{Path, PathBuf};

use git2::{Config, ConfigLevel};

use crate::domain::LogFailure;
use crate::host::{self, GitFolders};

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
