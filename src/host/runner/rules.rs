//! What a job that is confined on this machine may do. Bubblewrap and Landlock enforce the same.

use std::path::{Path, PathBuf};

use super::{RunSite, limits};
use crate::domain::Result;
use crate::host::{self, Job, JobKind};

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

pub(super) struct Rules {
    pub writable: Vec<PathBuf>,
    /// Real paths that it cannot read, unless they lie in a writable folder.
    pub hidden: Vec<PathBuf>,
    /// Whether it has the network and local sockets.
    pub has_network: bool,
}

impl Rules {
    /// The job with its limits and its scratch folders, and the rules for it.
    pub fn prepare(job: Job, site: &RunSite) -> Result<(Job, Self)> {
        let temp = site.temp.path()?;
        let mut rules = Self::for_kind(job.kind, site);
        rules.writable.push(temp.to_owned());
        // A path that does not exist cannot be opened to anyone.
        let own = job.writable.iter().flat_map(|path| path.canonicalize());
        rules.writable.extend(own);

        let job = limits::apply(with_scratch_folders(job, temp), &site.settings);
        Ok((job, rules))
    }

    /// The hidden paths are looked for anew each time, since a person may log in during a run.
    pub fn for_kind(kind: JobKind, site: &RunSite) -> Self {
        let mut secrets = vec![site.data_dir.clone()];
        if let Some(home) = host::home() {
            secrets.extend(CREDENTIALS.iter().map(|name| home.join(name)));
        }
        Self {
            writable: site.writable(),
            // A path that does not exist needs no hiding.
            hidden: secrets.iter().flat_map(|it| it.canonicalize()).collect(),
            // An agent CLI reaches its model over TCP, and its login through a local socket.
            has_network: site.settings.allow_net || kind == JobKind::AutonomousAgent,
        }
    }

    pub fn may_write(&self, path: &Path) -> bool {
        self.writable.iter().any(|open| path.starts_with(open))
    }

    /// What these rules leave open whoever enforces them, in words for the person.
    pub fn gaps(&self, site: &RunSite) -> Vec<String> {
        let mut gaps = vec!["reading your files".to_owned()];
        for hidden in self.hidden.iter().filter(|path| self.may_write(path)) {
            let path = hidden.display();
            gaps.push(format!("{path}, which lies in a writable folder"));
        }
        if site.settings.processes.is_some() {
            gaps.push("the number of processes".to_owned());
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
