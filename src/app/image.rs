//! Gets the image of a run's container before the run starts, while there is somewhere to show it.

use super::launch::LaunchPlan;
use super::{App, Launch};
use crate::domain::{Result, Spec};
use crate::host::container;
use crate::store::Reader;
use crate::workspace::Workspace;

impl App {
    /// Like [`Self::fetch_image`], also for a stored run whose image has been removed since.
    pub fn fetch_image_for(&self, launch: &Launch, show: &mut dyn FnMut(&str)) -> Result<()> {
        let id = match &launch.plan {
            LaunchPlan::New(new) => return self.fetch_image(&new.spec, show),
            LaunchPlan::Resume { id } | LaunchPlan::Branch { id, .. } => id,
        };
        // The header spares every other run from being read twice.
        let journal = self.dirs.journal(id);
        if !Reader::has_requirements(&journal) {
            return Ok(());
        }
        let stored = Reader::load(&journal)?.into_state();
        container::fetch_image(&stored.spec, &self.dirs, show)
    }

    /// `show` is given each line of a pull's progress. An image that is there shows nothing.
    pub fn fetch_image(&self, spec: &Spec, show: &mut dyn FnMut(&str)) -> Result<()> {
        if spec.sandbox.container.is_none() {
            return Ok(());
        }
        // A slip elsewhere in the command must not cost a download.
        spec.validate()?;
        let mut spec = spec.clone();
        spec.workdir = Workspace::check_workdir(&spec.workdir)?;
        container::resolve_devcontainer(&mut spec)?;
        container::fetch_image(&spec, &self.dirs, show)?;
        if spec.furnishing.setup.is_some() {
            show("--setup runs first, and may take a while");
        }
        Ok(())
    }
}
