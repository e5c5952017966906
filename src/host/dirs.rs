//! Where settings and stored runs live.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::domain::{Context, Error, Result};

#[derive(Clone, Debug)]
pub struct Dirs {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Dirs {
    /// `$SPINLOOP_HOME`, or else the platform's usual folders.
    pub fn find() -> Result<Self> {
        if let Some(home) = std::env::var_os("SPINLOOP_HOME").filter(|home| !home.is_empty()) {
            return Self::at(home.into());
        }
        let base = etcetera::choose_base_strategy().map_err(|_| {
            Error::input("there is no home folder to keep runs in").help("set SPINLOOP_HOME")
        })?;
        Ok(Self {
            config: base.config_dir().join("spinloop"),
            data: base.data_dir().join("spinloop"),
        })
    }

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

    /// The checkpoints and the lock that a workdir's runs share.
    pub fn workspace(&self, workdir: &std::path::Path) -> PathBuf {
        // FNV-1a, because the name has to stay the same in every release.
        let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        let hash = workdir
            .as_os_str()
            .as_encoded_bytes()
            .iter()
            .fold(0xcbf2_9ce4_8422_2325, step);
        self.data.join("checkpoints").join(format!("{hash:016x}"))
    }
}

pub fn home() -> Option<PathBuf> {
    etcetera::home_dir()
        .ok()
        .map(|home| home.canonicalize().unwrap_or(home))
}

/// Another program's folder: where its variable says, or else its usual place in the home folder.
pub fn folder_of(variable: &str, usual: &str) -> Option<PathBuf> {
    super::var(variable)
        .map(PathBuf::from)
        .or_else(|| Some(home()?.join(usual)))
}
