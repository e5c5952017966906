//! The runner that keeps one container open for a run, and starts each job inside it.
//!
//! It drives the `docker` or `podman` command, whose own exit status cannot be believed: it gives 1
//! for a container that has gone, as a failed test would, and 0 when it is itself terminated. So a
//! job counts only if the [witness](exec) beside it has reported.
//!
//! A run has one job at a time. Ending all that is in the container therefore ends just that job.

mod blueprint;
mod client;
mod devcontainer;
mod engine;
mod exec;
mod held_out;
pub(super) mod home;
mod image;
mod instance;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use self::devcontainer::resolve_devcontainer;
pub use self::held_out::held_out_files_outside;
pub use self::home::empty_home;

use self::blueprint::Blueprint;
use self::image::Image;
use self::instance::Instance;
use super::mounts::guarded_git_records;
use super::{Confinement, RunSite, Runner, SpawnError};
use crate::domain::{Result, Spec};
use crate::host::{self, Dirs, Job, JobKind, Process};

struct Container {
    site: Arc<RunSite>,
    image_name: String,
    /// They are found once, before the loop can have moved them.
    read_only_git: Vec<PathBuf>,
    /// Looked for on first use.
    image: OnceLock<Result<Image>>,
    current: Slot,
    /// What the first container had on its `PATH`. One that replaces it has the same.
    programs: OnceLock<Vec<PathBuf>>,
}

/// The container that is open now. A job that is cut short empties it, and the next fills it again.
#[derive(Clone, Default)]
struct Slot(Arc<Mutex<Option<Instance>>>);

impl Slot {
    fn lock(&self) -> MutexGuard<'_, Option<Instance>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn open(site: &Arc<RunSite>) -> Option<Box<dyn Runner>> {
    let asked_for = site.settings.container.as_ref()?;
    Some(Box::new(Container {
        site: Arc::clone(site),
        image_name: asked_for.image.clone(),
        read_only_git: guarded_git_records(site),
        image: OnceLock::new(),
        current: Slot::default(),
        programs: OnceLock::new(),
    }))
}

/// Pulls the image of a run's container if the engine lacks it, and shows how that goes.
///
/// A run that starts would pull it too, but has nowhere to show anything yet.
pub fn fetch_image(spec: &Spec, dirs: &Dirs, show: &mut dyn FnMut(&str)) -> Result<()> {
    match &spec.sandbox.container {
        Some(container) => Image::get(&container.image, &RunSite::new(spec, dirs), show).map(drop),
        None => Ok(()),
    }
}

impl Runner for Container {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        self.start()?;
        exec::spawn(job, &self.current, &self.site.settings)
    }

    fn confinement(&self, _kind: JobKind) -> Option<Confinement> {
        let settings = &self.site.settings;
        let engine = self.image().map(|image| &image.engine).ok();
        let engine_name = engine.map_or("container", |engine| engine.name);
        Some(Confinement {
            name: format!("{engine_name}, with the image {},", self.image_name),
            has_network: settings.allow_net || self.site.is_for_setup,
            guards_git: !self.site.has_git_opened(),
            scratch: "/tmp and $HOME (where only --setup can install in .local)",
            gaps: engine.map(|it| it.gaps(settings)).unwrap_or_default(),
        })
    }

    fn check(&self) -> Result<()> {
        self.image().map(drop)
    }

    /// A container that has ended between two jobs took no result with it, and is replaced.
    fn start(&self) -> Result<()> {
        let mut current = self.current.lock();
        if current.as_mut().is_some_and(Instance::is_open) {
            return Ok(());
        }
        *current = None;
        let blueprint = Blueprint {
            site: &self.site,
            image: self.image()?,
            read_only_git: &self.read_only_git,
        };
        let instance = current.insert(Instance::start(&blueprint)?);
        self.programs.get_or_init(|| instance.programs.clone());
        Ok(())
    }

    /// Until a container has been open, nobody can say that it lacks a program.
    fn find_program(&self, name: &str) -> Option<PathBuf> {
        match self.programs.get() {
            Some(programs) => programs.iter().find(|it| it.ends_with(name)).cloned(),
            None => Some(name.into()),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        let is_passed = self.site.settings.pass_env.iter().any(|it| it == name);
        let passed = host::var(name).filter(|_| is_passed);
        passed.or_else(|| self.image().ok()?.variable(name).map(String::from))
    }
}

impl Drop for Container {
    /// A job that is ended in the background still holds the slot, and the process may exit first.
    fn drop(&mut self) {
        *self.current.lock() = None;
    }
}

/// A script of ours as it is handed to the container, whose `ps` would show its comments to the
/// model.
fn without_comments(script: &str) -> String {
    let code = script.lines().map(str::trim_start);
    Vec::from_iter(code.filter(|line| !line.is_empty() && !line.starts_with('#'))).join("\n")
}

impl Container {
    fn image(&self) -> Result<&Image> {
        let get = || Image::get(&self.image_name, &self.site, &mut |_| {});
        self.image.get_or_init(get).as_ref().map_err(Clone::clone)
    }
}
