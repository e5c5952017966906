//! What a runner is told about the run that it serves.

use std::env;
use std::path::{Path, PathBuf};

use super::temp::TempFolder;
use crate::domain::{Sandbox, Spec};
use crate::host::environment::program_in;
use crate::host::{self, Dirs};

pub(super) struct RunSite {
    pub workdir: PathBuf,
    /// The project that the workdir is part of.
    pub project: PathBuf,
    /// Our own data folder, which holds the journal and the inbox.
    pub data_dir: PathBuf,
    /// The home folder that its containers have, if it has any.
    pub container_home: PathBuf,
    /// What they can read outside the project.
    pub lent: Vec<PathBuf>,
    pub settings: Sandbox,
    pub temp: TempFolder,
    /// The runner serves `--setup`, and not the loop.
    pub is_for_setup: bool,
}

impl RunSite {
    pub fn new(spec: &Spec, dirs: &Dirs) -> Self {
        let project = match &spec.copy {
            Some(copy) => &copy.root,
            None => host::extent_of(&spec.workdir),
        };
        let temp = match spec.sandbox.container {
            // An engine in a virtual machine often sees nothing of ours but the person's home.
            Some(_) => TempFolder::inside(dirs.containers(&spec.workdir)),
            None => TempFolder::default(),
        };
        Self {
            workdir: spec.workdir.clone(),
            project: project.to_owned(),
            data_dir: dirs.data.clone(),
            container_home: super::container::home::place(spec, dirs),
            lent: super::container::held_out_files_outside(spec, dirs),
            settings: spec.sandbox.clone(),
            temp,
            is_for_setup: false,
        }
    }

    /// The workdir, and what the person has opened beside it.
    pub fn writable(&self) -> Vec<PathBuf> {
        let mut writable = vec![self.workdir.clone()];
        writable.extend_from_slice(&self.settings.allow_write);
        writable
    }

    /// Whether `--allow-write` names a repository's `.git`.
    pub fn has_git_opened(&self) -> bool {
        self.settings
            .allow_write
            .iter()
            .any(|it| it.ends_with(".git"))
    }

    /// Looks for a program that is to confine the loop, but not where the loop may have put it.
    pub fn find_trusted_program(&self, name: &str) -> Option<PathBuf> {
        let writable = self.writable();
        let is_trusted = |folder: &Path| {
            let real = folder.canonicalize().unwrap_or_default();
            folder.is_absolute() && !writable.iter().any(|open| real.starts_with(open))
        };
        env::split_paths(&env::var_os("PATH")?)
            .filter(|folder| is_trusted(folder))
            .find_map(|folder| program_in(&folder, name))
    }
}
