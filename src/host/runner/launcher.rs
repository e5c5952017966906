//! Starts a run's jobs. It picks a runner for each, and gives it the run's environment.
//!
//! A run that must be confined is refused at its start where it cannot be (see
//! [`opening_note`](super::opening_note)). So a job goes unconfined for want of a sandbox only in a
//! run where the person is there to allow it.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::{Confinement, Plain, RUNNERS, RunSite, Runner, SpawnError, denial, limits, relocation};
use crate::domain::{LogFailure, Result, Scope, Spec};
use crate::host::environment::program_in;
use crate::host::{Completion, Dirs, Job, JobKind, Output, Process, has_pipeline};

/// The status with which a shell says that it could not find a command.
const NOT_STARTED: i32 = 127;

pub struct Launcher {
    site: Arc<RunSite>,
    /// The runner for jobs that are to be confined. It is [`Plain`] where there is none better.
    /// Finding out takes time, and many runs never need to.
    sandbox: OnceLock<Box<dyn Runner>>,
    trusts_exit: bool,
    /// Searched for programs before `PATH`.
    bin_dir: Option<PathBuf>,
    /// The variables that differ in a working copy.
    relocated: Vec<(&'static str, String)>,
}

impl Launcher {
    pub fn new(spec: &Spec, dirs: &Dirs) -> Self {
        Self::at(RunSite::new(spec, dirs), spec)
    }

    /// For `--setup`. A container of its own gives that the network, and lets it install.
    pub fn for_setup(spec: &Spec, dirs: &Dirs) -> Self {
        let site = RunSite {
            is_for_setup: true,
            ..RunSite::new(spec, dirs)
        };
        Self::at(site, spec)
    }

    fn at(site: RunSite, spec: &Spec) -> Self {
        let mut launcher = Self {
            site: Arc::new(site),
            sandbox: OnceLock::new(),
            trusts_exit: spec.trust_exit,
            bin_dir: None,
            relocated: Vec::new(),
        };
        // These are places on this machine, which mean nothing in a container.
        if !launcher.has_container() {
            launcher.bin_dir = spec.bin_dir.clone();
            let relocated = spec.copy.as_ref().map(relocation::variables_for);
            launcher.relocated = relocated.unwrap_or_default();
        }
        launcher
    }

    /// Refuses a run whose container has no engine or no image.
    pub fn check(&self) -> Result<()> {
        self.runner_for(JobKind::Setup).check()
    }

    /// Opens the run's container, if it has one. Until then, no program is known to be missing.
    pub fn start(&self) -> Result<()> {
        self.runner_for(JobKind::Setup).start()
    }

    pub fn has_container(&self) -> bool {
        self.site.settings.container.is_some()
    }

    /// Starts a job. This must be called within a Tokio runtime.
    pub fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        log::debug!(
            "starting a job of kind {:?}: {:?} {:?}",
            job.kind,
            job.program,
            job.arguments
        );
        let runner = self.runner_for(job.kind);
        runner.spawn(self.with_environment(job))
    }

    /// Runs a job until it exits or its time is up. `watch` sees the output as it comes.
    ///
    /// A job that cannot start has simply failed. The error is for a runner that is broken.
    pub async fn run(
        &self,
        job: Job,
        time_limit: Duration,
        watch: impl FnMut(&[u8]),
    ) -> Result<Output> {
        let kind = job.kind;
        let mut output = match self.spawn(job) {
            Ok(process) => process.finish(time_limit, watch).await?,
            Err(SpawnError::Job(cause)) => return Ok(not_started(&cause)),
            Err(SpawnError::Runner(error)) => return Err(error),
        };
        if output.hindrance.is_none() && self.is_for_the_sandbox(kind) {
            output.hindrance = limits::exceeded(output.completion, &self.site.settings)
                .or_else(|| denial::in_output(&output, || self.confinement(kind)));
        }
        Ok(output)
    }

    /// A shell command in the workdir.
    pub fn shell_job(&self, kind: JobKind, command: &str) -> Job {
        Job::shell(kind, command, &self.site.workdir)
    }

    /// Like [`Self::shell_job`], but with bash where that is installed, since models write for it.
    pub fn bash_job(&self, kind: JobKind, command: &str) -> Job {
        match self.find_program(kind, "bash") {
            Some(bash) => Job::new(kind, bash, &self.site.workdir).args(["-c", command]),
            None => self.shell_job(kind, command),
        }
    }

    /// A shell command in the workdir whose exit status is an answer.
    ///
    /// A pipeline then fails when any part of it does, so that `pytest | tail` cannot hide what
    /// pytest said. Not every `sh` can do that, so it takes bash.
    pub fn check_job(&self, kind: JobKind, command: &str) -> Job {
        if has_pipeline(command)
            && !self.trusts_exit
            && let Some(bash) = self.find_program(kind, "bash")
        {
            return Job::new(kind, bash, &self.site.workdir)
                .args(["-o", "pipefail", "-c", command]);
        }
        self.shell_job(kind, command)
    }

    /// Looks a program up where a job of this kind would.
    pub fn find_program(&self, kind: JobKind, name: &str) -> Option<PathBuf> {
        if let Some(path) = self.search_path().or(self.relocated_path().map(Into::into)) {
            return env::split_paths(&path).find_map(|folder| program_in(&folder, name));
        }
        self.runner_for(kind).find_program(name)
    }

    /// A variable that a job of this kind begins with.
    pub fn variable(&self, kind: JobKind, name: &str) -> Option<String> {
        self.runner_for(kind).variable(name)
    }

    /// The run's temporary folder, which confined jobs may write too.
    pub fn temp_dir(&self) -> Result<&Path> {
        self.site.temp.path()
    }

    pub fn confines(&self, kind: JobKind) -> bool {
        self.confinement(kind).is_some()
    }

    /// Whether a job of this kind ought to be confined, and on this system is not.
    pub fn fails_to_confine(&self, kind: JobKind) -> bool {
        self.is_for_the_sandbox(kind) && !self.confines(kind)
    }

    pub(super) fn confinement(&self, kind: JobKind) -> Option<Confinement> {
        self.runner_for(kind).confinement(kind)
    }

    /// `docs/safety.md` shows the same table.
    pub(super) fn is_for_the_sandbox(&self, kind: JobKind) -> bool {
        let scope = self.site.settings.scope;
        match kind {
            // It speaks to the person, and is no part of the loop.
            JobKind::Notify => false,
            _ if self.has_container() => true,
            JobKind::Tool | JobKind::AutonomousAgent => scope != Scope::Off,
            // The person wrote these, and they often need the network or a cache under home.
            JobKind::ToolBody | JobKind::Server | JobKind::Gate => scope == Scope::All,
            JobKind::ApprovedTool | JobKind::Agent | JobKind::Setup => false,
        }
    }

    fn runner_for(&self, kind: JobKind) -> &dyn Runner {
        if !self.is_for_the_sandbox(kind) {
            return &Plain;
        }
        let best_available = || {
            let found = RUNNERS.iter().find_map(|open| open(&self.site));
            found.unwrap_or(Box::new(Plain))
        };
        self.sandbox.get_or_init(best_available).as_ref()
    }

    /// Like a launcher on a system that has no sandbox.
    #[cfg(test)]
    pub(super) fn without_sandbox(self) -> Self {
        self.sandbox.get_or_init(|| Box::new(Plain));
        self
    }

    fn with_environment(&self, mut job: Job) -> Job {
        for (name, value) in &self.relocated {
            job = job.env(name, value);
        }
        // These are no part of the loop's work, so they get neither its keys nor its `PATH`.
        // In a container, though, a set-up has no variable at all but those that are passed.
        let is_set_up_here = job.kind == JobKind::Setup && !self.has_container();
        if job.kind == JobKind::Notify || is_set_up_here {
            return job;
        }
        if let Some(path) = self.search_path() {
            job = job.env("PATH", path);
        }
        job.passed_variables = self.site.settings.pass_env.clone();
        job
            // Python may take an edited file for unchanged, and run what it cached of it.
            .env("PYTHONDONTWRITEBYTECODE", "1")
            // Nobody is there to type a password.
            .env("GIT_TERMINAL_PROMPT", "0")
    }

    /// `PATH` with the run's own folder in front, if it has one.
    fn search_path(&self) -> Option<OsString> {
        let mut folders = vec![self.bin_dir.clone()?];
        let path = self
            .relocated_path()
            .map(OsString::from)
            .or(env::var_os("PATH"));
        folders.extend(env::split_paths(&path.unwrap_or_default()));
        env::join_paths(folders).or_log("put the run's programs on PATH")
    }

    fn relocated_path(&self) -> Option<&str> {
        let (_, path) = self.relocated.iter().find(|(name, _)| *name == "PATH")?;
        Some(path)
    }
}

fn not_started(cause: &io::Error) -> Output {
    Output {
        completion: Completion::Exited(NOT_STARTED),
        text: format!("it could not start: {cause}"),
        stderr: String::new(),
        hindrance: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Container;
    use crate::host::JobKind::{Agent, ApprovedTool, Gate, Notify, Setup, Tool};

    fn launcher(spec: &Spec) -> Launcher {
        Launcher::new(spec, &Dirs::at("/nowhere".into()).unwrap())
    }

    async fn completion(launcher: &Launcher, job: Job) -> Completion {
        let output = launcher.run(job, Duration::from_secs(60), |_| {}).await;
        output.unwrap().completion
    }

    /// The kinds of job that are for the sandbox under these settings.
    fn confined(scope: Scope, image: &str) -> Vec<JobKind> {
        let mut spec = Spec::default();
        spec.sandbox.scope = scope;
        spec.sandbox.container = Container::named(image);
        let launcher = launcher(&spec);
        let mut kinds = vec![Tool, ApprovedTool, Gate, Agent, Setup, Notify];
        kinds.retain(|kind| launcher.is_for_the_sandbox(*kind));
        kinds
    }

    #[test]
    fn by_default_a_sandbox_takes_only_what_nobody_has_read() {
        assert_eq!(confined(Scope::Tools, "none"), [Tool]);
    }

    #[test]
    fn the_widest_scope_takes_in_the_gate_but_not_an_approved_command() {
        assert_eq!(confined(Scope::All, "none"), [Tool, Gate]);
    }

    #[test]
    fn a_container_takes_all_but_the_notification_whatever_the_scope() {
        let all_of_the_loop = [Tool, ApprovedTool, Gate, Agent, Setup];

        assert_eq!(confined(Scope::Off, "python"), all_of_the_loop);
    }

    #[tokio::test]
    async fn a_missing_program_is_a_failed_job_and_no_error() {
        let launcher = launcher(&Spec::default());
        let job = Job::new(JobKind::Gate, "/no/such/program", Path::new("/"));

        let completion = completion(&launcher, job).await;

        assert_eq!(completion, Completion::Exited(NOT_STARTED));
    }

    #[tokio::test]
    async fn a_check_fails_when_any_part_of_its_pipeline_does() {
        let launcher = launcher(&Spec::default());
        let check = launcher.check_job(JobKind::Gate, "false | cat");
        let command = launcher.shell_job(JobKind::Gate, "false | cat");

        assert_eq!(completion(&launcher, check).await, Completion::Exited(1));
        assert_eq!(completion(&launcher, command).await, Completion::Exited(0));
    }
}
