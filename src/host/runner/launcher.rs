//! Starts a run's jobs. It picks a runner for each, and gives it the run's environment.
//!
//! A run that must be confined is refused at its start where it cannot be (see
//! [`Launcher::opening_note`]). So a job goes unconfined for want of a sandbox only in a run where
//! the person is there to allow it.

use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Plain, RUNNERS, RunSite, Runner, SpawnError, TempFolder, relocation};
use crate::domain::{Error, LogFailure, Result, Scope, Spec};
use crate::host::environment::program_in;
use crate::host::{Completion, Dirs, Job, JobKind, Output, Process, has_pipeline};

/// The status with which a shell says that it could not find a command.
const NOT_STARTED: i32 = 127;

pub struct Launcher {
    /// The runner for jobs that are to be confined. It is [`Plain`] where there is none better.
    sandbox: Box<dyn Runner>,
    scope: Scope,
    is_autonomous: bool,
    trusts_exit: bool,
    workdir: PathBuf,
    /// Searched for programs before `PATH`.
    bin_dir: Option<PathBuf>,
    passed_variables: Vec<String>,
    /// The variables that differ in a working copy.
    relocated: Vec<(&'static str, String)>,
    temp: Arc<TempFolder>,
}

impl Launcher {
    pub fn new(spec: &Spec, dirs: &Dirs) -> Self {
        let site = RunSite {
            workdir: spec.workdir.clone(),
            data_dir: dirs.data.clone(),
            settings: spec.sandbox.clone(),
            temp: Arc::default(),
        };
        let best_available = RUNNERS.iter().find_map(|open| open(&site));
        Self {
            sandbox: best_available.unwrap_or(Box::new(Plain)),
            scope: site.settings.scope,
            is_autonomous: spec.autonomous,
            trusts_exit: spec.trust_exit,
            workdir: site.workdir,
            bin_dir: spec.bin_dir.clone(),
            passed_variables: site.settings.pass_env,
            relocated: spec
                .copy
                .as_ref()
                .map(relocation::variables_for)
                .unwrap_or_default(),
            temp: site.temp,
        }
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
        match self.spawn(job) {
            Ok(process) => Ok(process.finish(time_limit, watch).await),
            Err(SpawnError::Job(cause)) => Ok(not_started(&cause)),
            Err(SpawnError::Runner(error)) => Err(error),
        }
    }

    /// A shell command in the workdir.
    pub fn shell_job(&self, kind: JobKind, command: &str) -> Job {
        Job::shell(kind, command, &self.workdir)
    }

    /// Like [`Self::shell_job`], but with bash where that is installed, since models write for it.
    pub fn bash_job(&self, kind: JobKind, command: &str) -> Job {
        match self.find_program(kind, "bash") {
            Some(bash) => Job::new(kind, bash, &self.workdir).args(["-c", command]),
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
            return Job::new(kind, bash, &self.workdir).args(["-o", "pipefail", "-c", command]);
        }
        self.shell_job(kind, command)
    }

    /// Looks a program up where a job of this kind would.
    pub fn find_program(&self, kind: JobKind, name: &str) -> Option<PathBuf> {
        let found = self
            .runner_for(kind)
            .find_program(name, self.bin_dir.as_deref());
        match self.relocated_path() {
            Some(path) if self.bin_dir.is_none() => {
                env::split_paths(path).find_map(|folder| program_in(&folder, name))
            }
            _ => found,
        }
    }

    /// The run's temporary folder, which confined jobs may write too.
    pub fn temp_dir(&self) -> Result<&Path> {
        self.temp.path()
    }

    pub fn confines(&self, kind: JobKind) -> bool {
        self.runner_for(kind).confines()
    }

    /// Whether a job of this kind ought to be confined, and on this system is not.
    pub fn fails_to_confine(&self, kind: JobKind) -> bool {
        self.sandbox.takes(kind, self.scope) && !self.sandbox.confines()
    }

    /// Tells the model how a denial could be lifted, if a job's output seems to show one.
    pub fn denial_hint(&self, kind: JobKind, output: &str) -> Option<&'static str> {
        self.runner_for(kind).denial_hint(output)
    }

    /// What a run says about the sandbox at its start, or why it must not start.
    ///
    /// `actor` is the kind of job through which the run's actor does what nobody has read.
    pub fn opening_note(&self, actor: JobKind) -> Result<Option<String>> {
        let relies_on_sandbox = self.is_autonomous || self.scope == Scope::All;
        if !relies_on_sandbox {
            return Ok(None);
        }
        if self.fails_to_confine(actor) {
            let problem =
                "this system cannot confine commands: the sandbox needs Linux with Landlock";
            let fix = "give --sandbox off, or set sandbox = \"off\" in config.toml, \
                       to run them with all your rights";
            return Err(Error::input(problem).help(fix));
        }
        Ok(Some(self.runner_for(actor).describe(actor)))
    }

    fn runner_for(&self, kind: JobKind) -> &dyn Runner {
        if self.sandbox.takes(kind, self.scope) {
            self.sandbox.as_ref()
        } else {
            &Plain
        }
    }

    fn with_environment(&self, mut job: Job) -> Job {
        for (name, value) in &self.relocated {
            job = job.env(name, value);
        }
        // These are no part of the loop's work, so they get neither its keys nor its `PATH`.
        if matches!(job.kind, JobKind::Notify | JobKind::Setup) {
            return job;
        }
        if let Some(path) = self.search_path() {
            job = job.env("PATH", path);
        }
        job.passed_variables = self.passed_variables.clone();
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
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launcher(spec: &Spec) -> Launcher {
        Launcher::new(spec, &Dirs::at("/nowhere".into()).unwrap())
    }

    fn without_sandbox(spec: &Spec) -> Launcher {
        Launcher {
            sandbox: Box::new(Plain),
            ..launcher(spec)
        }
    }

    async fn completion(launcher: &Launcher, job: Job) -> Completion {
        let output = launcher.run(job, Duration::from_secs(60), |_| {}).await;
        output.unwrap().completion
    }

    #[test]
    fn an_autonomous_run_is_refused_where_nothing_can_confine_it() {
        let spec = Spec {
            autonomous: true,
            ..Spec::default()
        };

        let note = without_sandbox(&spec).opening_note(JobKind::Tool);

        assert!(note.unwrap_err().is_bad_input());
    }

    #[test]
    fn a_run_that_asks_before_each_command_needs_no_sandbox() {
        let note = without_sandbox(&Spec::default()).opening_note(JobKind::Tool);

        assert_eq!(note, Ok(None));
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
