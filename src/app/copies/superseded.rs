//! The work that a branch replaces: what the run that it parted from left in the person's files.
//!
//! That run went on after the step, and often changed the very lines that the branch has mended.
//! Its changes are taken back out before the branch's are merged in, and the person's own stay.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use git2::Repository;

use super::commit::committed_blob;
use super::work::read;
use crate::app::stored;
use crate::domain::{Entry, Result};
use crate::host::Dirs;
use crate::state::{Drift, RunState};
use crate::workspace::{Contents, Workspace, merge};

#[derive(Default)]
pub struct Superseded {
    drift: BTreeMap<String, Drift>,
}

impl Superseded {
    /// The work of the branch's nearest ancestor that worked in `home` itself, if there is one.
    pub fn by(dirs: &Dirs, branch: &RunState, home: &Path) -> Result<Self> {
        let mut parent = branch.parent.clone();
        // Edited journals could name each other as parents.
        let mut seen = HashSet::new();
        while let Some(run) = parent.map(|it| it.run)
            && dirs.journal(&run).exists()
            && seen.insert(run.clone())
        {
            let ancestor = stored::state(dirs, &run)?;
            if ancestor.spec.workdir == home {
                let is_in_git = Repository::discover(home).is_ok();
                let blob_of = |entry: &Option<Entry>| entry.as_ref().map(|it| it.blob.clone());
                let mut drift = ancestor.files.drift().clone();
                // What the person has committed since, they have made their own.
                drift.retain(|path, it| {
                    let [original, left] = [&it.original, &it.current].map(blob_of);
                    let committed = committed_blob(home, path);
                    committed != left || committed == original || !is_in_git
                });
                return Ok(Self { drift });
            }
            parent = ancestor.parent;
        }
        Ok(Self::default())
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.drift.keys()
    }

    /// A file of the person's without that work. Where they have built on it, it stays.
    pub fn taken_out_of(
        &self,
        file: Option<Contents>,
        path: &str,
        home: &Workspace,
    ) -> Result<Option<Contents>> {
        let Some(drift) = self.drift.get(path) else {
            return Ok(file);
        };
        let as_it_was_left = read(home.objects(), drift.current.clone())?;
        let original = read(home.objects(), drift.original.clone())?;
        Ok(merge(as_it_was_left.as_ref(), file.as_ref(), original.as_ref()).unwrap_or(file))
    }
}
