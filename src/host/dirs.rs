//! Where settings and stored runs live.
//!
//! Every name here is part of the stored format: a later release must find what this one wrote.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::domain::{Context, Error, PROJECT_FILE, Result};

#[derive(Clone, Debug)]
pub struct Dirs {
    /// Holds `config.toml` and the person's themes.
    pub config: PathBuf,
    /// Holds journals, checkpoints and worktrees.
    pub data: PathBuf,
}

/// The nearest folder with a `spinloop.toml`, from this one up to the top of its repository.
pub fn project_root(folder: &Path) -> Option<&Path> {
    let top = folder.ancestors().find(|above| above.join(".git").exists());
    let mut folders = folder
        .ancestors()
        .take_while(|it| it.starts_with(top.unwrap_or(folder)));
    folders.find(|it| it.join(PROJECT_FILE).is_file())
}

impl Dirs {
    /// `$SPINLOOP_HOME`, or else the platform's usual folders.
    pub fn find() -> Result<Self> {
        if let Some(home) = std::env::var_os("SPINLOOP_HOME")
            && !home.is_empty()
        {
            return Self::at(home.into());
        }
        let Ok(platform) = etcetera::choose_base_strategy() else {
            let error = Error::input("there is no home folder to keep runs in");
            return Err(error.help("set SPINLOOP_HOME"));
        };
        Ok(Self {
            config: platform.config_dir().join("spinloop"),
            data: platform.data_dir().join("spinloop"),
        })
    }

    /// Keeps both settings and data in one folder.
    pub fn at(home: PathBuf) -> Result<Self> {
        let home =
            std::path::absolute(&home).or_input(format_args!("cannot use {}", home.display()))?;
        Ok(Self {
            config: home.clone(),
            data: home,
        })
    }

    pub fn runs(&self) -> PathBuf {
        self.data.join("runs")
    }

    pub fn run(&self, id: &str) -> PathBuf {
        self.runs().join(id)
    }

    pub fn journal(&self, id: &str) -> PathBuf {
        self.run(id).join("events.jsonl")
    }

    /// The contents of a project's file that the person last trusted.
    pub fn trusted(&self, file: &Path) -> PathBuf {
        let hash = fnv1a(file.as_os_str().as_encoded_bytes());
        self.data.join("trusted").join(format!("{hash:016x}"))
    }

    /// Holds the helpers that runs have used, each under the hash of its contents.
    pub fn helpers(&self) -> PathBuf {
        self.data.join("helpers")
    }

    /// The module that JavaScript runs on, unless the config names another.
    pub fn quickjs(&self) -> PathBuf {
        self.data.join("quickjs.wasm")
    }

    pub fn races(&self) -> PathBuf {
        self.data.join("races")
    }

    pub fn race(&self, id: &str) -> PathBuf {
        self.races().join(id)
    }

    /// Holds the working copies of races.
    pub fn copies(&self) -> PathBuf {
        self.data.join("copies")
    }

    pub fn worktrees(&self) -> PathBuf {
        self.data.join("worktrees")
    }

    pub fn workspaces(&self) -> PathBuf {
        self.data.join("checkpoints")
    }

    /// The checkpoints and the lock that a workdir's runs share.
    pub fn workspace(&self, workdir: &Path) -> PathBuf {
        let hash = fnv1a(workdir.as_os_str().as_encoded_bytes());
        self.workspaces().join(format!("{hash:016x}"))
    }

    /// Holds what a workdir's containers keep outside it.
    pub fn containers(&self, workdir: &Path) -> PathBuf {
        self.workspace(workdir).join("containers")
    }

    /// The home folder of those of a workdir's containers that are made by this recipe.
    pub(super) fn container_home(&self, workdir: &Path, recipe: &str) -> PathBuf {
        let hash = fnv1a(recipe.as_bytes());
        self.containers(workdir).join(format!("home-{hash:016x}"))
    }
}

/// The 64-bit FNV-1a hash. The standard library's hash may change between releases.
fn fnv1a(bytes: &[u8]) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;

    let mut hash = OFFSET_BASIS;
    for byte in bytes {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(PRIME);
    }
    hash
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workspace_is_named_by_the_fnv1a_hash_of_its_path() {
        let dirs = Dirs::at("/data".into()).unwrap();

        assert_eq!(
            dirs.workspace(Path::new("a")),
            Path::new("/data/checkpoints/af63dc4c8601ec8c")
        );
    }
}
