//! The runner that confines a job with Linux's Landlock: where it may write, what it may not read,
//! and whether it has TCP.
//!
//! Landlock binds a thread and all that it starts, for good. The rules are therefore applied on a
//! throwaway thread that spawns the child, which leaves our own threads free and needs no `unsafe`.

#[cfg_attr(not(target_os = "linux"), path = "no_kernel.rs")]
mod kernel;
mod limits;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Plain, RunSite, Runner, SpawnError, TempFolder};
use crate::domain::Sandbox;
use crate::host::{self, Job, JobKind, Process};

/// Credentials under the home folder that a confined job cannot read.
const CREDENTIALS: &[&str] = &[
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".config/gcloud",
    ".config/gh",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".local/share/opencode/auth.json",
];

/// What programs print, in lower case, when Landlock has denied them something.
const SIGNS_OF_DENIAL: &[&str] = &["permission denied", "eacces", "operation not permitted"];
/// Some say no more than this, when it was a connection.
const SIGNS_OF_NO_NETWORK: &[&str] = &["couldn't connect", "failed to connect"];

const DENIAL_HINT: &str = "note: this ran in the sandbox, which allows writes only in the workdir \
                           and $TMPDIR, and no TCP. A person can lift that with --allow-write DIR \
                           or --allow-net.";
const DENIAL_HINT_WITH_NETWORK: &str = "note: this ran in the sandbox, which allows writes only in \
    the workdir and $TMPDIR. A person can lift that with --allow-write DIR.";

struct Landlock {
    /// What every job may write, apart from the temporary folder.
    writable: Vec<PathBuf>,
    data_dir: PathBuf,
    settings: Sandbox,
    temp: Arc<TempFolder>,
}

/// What one job may do.
struct Rules {
    writable: Vec<PathBuf>,
    /// Real paths that it cannot read, unless they lie in a writable folder.
    hidden: Vec<PathBuf>,
    /// Whether it has TCP and local sockets.
    has_network: bool,
}

pub(super) fn open(site: &RunSite) -> Option<Box<dyn Runner>> {
    if !kernel::is_available() {
        return None;
    }
    let mut writable = vec![site.workdir.clone()];
    writable.extend_from_slice(&site.settings.allow_write);
    Some(Box::new(Landlock {
        writable,
        data_dir: site.data_dir.clone(),
        settings: site.settings.clone(),
        temp: Arc::clone(&site.temp),
    }))
}

impl Runner for Landlock {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        let temp = self.temp.path().map_err(SpawnError::Runner)?;
        let rules = self.rules_for(&job, temp);
        let job = limits::apply(with_scratch_folders(job, temp), &self.settings);
        spawn_under(&rules, &job).map_err(SpawnError::Job)
    }

    fn find_program(&self, name: &str, first: Option<&Path>) -> Option<PathBuf> {
        Plain.find_program(name, first)
    }

    fn confines(&self) -> bool {
        true
    }

    fn describe(&self, kind: JobKind) -> String {
        let network = if kind == JobKind::AutonomousAgent {
            "and the agent's own folders; the network is open"
        } else if self.settings.allow_net {
            "and the network is open"
        } else {
            "and allows no TCP"
        };
        let mut description = format!("sandbox: Landlock keeps writes in the workdir {network}");
        let gaps = self.gaps();
        if !gaps.is_empty() {
            description += &format!("; left open here: {}", gaps.join(", "));
        }
        description
    }

    fn denial_hint(&self, output: &str) -> Option<&'static str> {
        let output = output.to_lowercase();
        let shows = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
        if self.settings.allow_net {
            return shows(SIGNS_OF_DENIAL).then_some(DENIAL_HINT_WITH_NETWORK);
        }
        (shows(SIGNS_OF_DENIAL) || shows(SIGNS_OF_NO_NETWORK)).then_some(DENIAL_HINT)
    }
}

impl Landlock {
    fn rules_for(&self, job: &Job, temp: &Path) -> Rules {
        let mut writable = self.writable.clone();
        writable.push(temp.to_owned());
        writable.extend_from_slice(&job.writable);
        Rules {
            writable,
            hidden: self.hidden_paths(),
            // An agent CLI reaches its model over TCP, and its login through a local socket.
            has_network: self.settings.allow_net || job.kind == JobKind::AutonomousAgent,
        }
    }

    /// These are looked for anew for each job, since a person may log in during a run.
    fn hidden_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(home) = host::home() {
            paths.extend(CREDENTIALS.iter().map(|name| home.join(name)));
        }
        paths.push(self.data_dir.clone());
        // A path that does not exist needs no hiding.
        paths.iter().flat_map(|path| path.canonicalize()).collect()
    }

    /// What cannot be enforced on this kernel, or with these writable folders.
    fn gaps(&self) -> Vec<String> {
        let mut gaps = kernel::gaps();
        for hidden in self.hidden_paths() {
            if self.writable.iter().any(|open| hidden.starts_with(open)) {
                let path = hidden.display();
                gaps.push(format!("{path}, which lies in a writable folder"));
            }
        }
        gaps
    }
}

/// Points programs' scratch files and caches at the folder that they may write.
fn with_scratch_folders(mut job: Job, temp: &Path) -> Job {
    let own_variables = std::mem::take(&mut job.variables);
    let mut job = job
        .env("TMPDIR", temp)
        .env("GOCACHE", temp.join("go-build"))
        .env("npm_config_logs_dir", temp.join("npm-logs"));
    // The job's own come last, so that they win.
    job.variables.extend(own_variables);
    job
}

fn spawn_under(rules: &Rules, job: &Job) -> io::Result<Process> {
    let runtime = tokio::runtime::Handle::current();
    let restrict_and_spawn = || {
        let _entered = runtime.enter();
        kernel::restrict_this_thread(rules)?;
        Process::spawn(job)
    };
    match std::thread::scope(|scope| scope.spawn(restrict_and_spawn).join()) {
        Ok(spawned) => spawned,
        Err(_panic) => Err(io::Error::other("the sandbox could not be set up")),
    }
}
