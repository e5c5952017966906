//! The runner that gives each job namespaces of its own, through the `bwrap` program.
//!
//! The job sees this machine's files, and so its toolchain, but read-only. It has its own loopback,
//! shared memory and list of processes, and all that it has started ends with it.

mod sockets;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use super::mounts::{Access, Mount, Mounts, guarded_git_records};
use super::rules::Rules;
use super::{Confinement, RunSite, Runner, SpawnError};
use crate::domain::LogFailure;
use crate::host::process::ANNOUNCE_START;
use crate::host::{Job, JobKind, Process};

const NAME: &str = "bubblewrap";

/// What every job gets, before its own mounts.
const COMMON_ARGUMENTS: &[&[&str]] = &[
    &["--die-with-parent", "--unshare-pid", "--unshare-ipc"],
    &["--ro-bind", "/", "/"],
    &["--dev", "/dev"],
    &["--proc", "/proc"],
    // Root would otherwise keep the right to mount everything writable again.
    &["--cap-drop", "ALL"],
];

/// What root keeps, so that it can still work on another user's project, as it often does in CI.
const ROOT_CAPABILITIES: &[&str] = &[
    "CAP_CHOWN",
    "CAP_DAC_OVERRIDE",
    "CAP_FOWNER",
    "CAP_KILL",
    "CAP_NET_BIND_SERVICE",
    "CAP_SETGID",
    "CAP_SETUID",
];

/// A socket that closes between our look and its covering up makes `bwrap` fail.
const START_ATTEMPTS: usize = 4;

struct Bubblewrap {
    program: PathBuf,
    site: Arc<RunSite>,
    /// They are found once, before the loop can have moved them.
    read_only_git: Vec<PathBuf>,
}

pub(super) fn open(site: &Arc<RunSite>) -> Option<Box<dyn Runner>> {
    /// The answer is the same for each branch of a race.
    static WORKS: OnceLock<bool> = OnceLock::new();

    if site.settings.no_bubblewrap {
        return None;
    }
    let program = site.find_trusted_program("bwrap")?;
    if !WORKS.get_or_init(|| probe(&program).or_log("use bubblewrap").is_some()) {
        return None;
    }
    let mut read_only_git = Vec::new();
    if site.settings.read_only_git {
        read_only_git = guarded_git_records(site);
    }
    Some(Box::new(Bubblewrap {
        program,
        site: Arc::clone(site),
        read_only_git,
    }))
}

/// Many systems have the program, and do not let it make its namespaces.
fn probe(program: &Path) -> io::Result<()> {
    let has_network = false;
    let output = Command::new(program)
        .args(namespace_arguments(has_network))
        .args(["/bin/sh", "-c", ":"])
        .stdin(Stdio::null())
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    Err(io::Error::other(String::from_utf8_lossy(&output.stderr)))
}

impl Runner for Bubblewrap {
    fn spawn(&self, job: Job) -> Result<Process, SpawnError> {
        let (job, rules) = Rules::prepare(job, &self.site)?;
        // `bwrap` fails with 1, as a test does, so the job has to say that it got to start.
        let mut job = job.wrapped_in_script(&format!(r#"{ANNOUNCE_START}; exec "$@""#));
        job.announces_start = true;

        let attempt = || {
            let arguments = self.arguments(&rules, &job.dir);
            Process::spawn(&job.clone().wrapped_in(&self.program, arguments))
        };
        let mut spawned = attempt();
        for _ in 1..START_ATTEMPTS {
            spawned = spawned.or_else(|_| attempt());
        }
        spawned.map_err(|cause| SpawnError::of_wrapper(NAME, cause))
    }

    fn confinement(&self, kind: JobKind) -> Option<Confinement> {
        let rules = Rules::for_kind(kind, &self.site);
        Some(Confinement {
            name: NAME.to_owned(),
            has_network: rules.has_network,
            guards_git: self.site.settings.read_only_git && !self.site.has_git_opened(),
            scratch: "$TMPDIR",
            gaps: rules.gaps(&self.site),
        })
    }
}

impl Bubblewrap {
    fn arguments(&self, rules: &Rules, dir: &Path) -> Vec<OsString> {
        let mut arguments = namespace_arguments(rules.has_network);
        let mut covered_folders = Vec::new();
        for Mount { path, access } in self.mounts(rules) {
            let path = OsString::from(path);
            let words: &[OsString] = match access {
                Access::Read => &["--ro-bind".into(), path.clone(), path],
                Access::Write if Path::new(&path).starts_with("/dev") => {
                    &["--dev-bind".into(), path.clone(), path]
                }
                Access::Write => &["--bind".into(), path.clone(), path],
                Access::Hidden if Path::new(&path).is_dir() => {
                    covered_folders.push(path.clone());
                    &["--tmpfs".into(), path]
                }
                // A device on a plain mount cannot be opened, so this reads as "Permission denied".
                Access::Hidden => &["--ro-bind".into(), "/dev/null".into(), path],
            };
            arguments.extend_from_slice(words);
        }
        // This comes last, because a worktree is mounted inside our covered data folder.
        for folder in covered_folders {
            arguments.extend(["--remount-ro".into(), folder]);
        }
        arguments.extend(["--chdir".into(), dir.into(), "--".into()]);
        arguments
    }

    fn mounts(&self, rules: &Rules) -> Vec<Mount> {
        let mut hidden = rules.hidden.clone();
        if !rules.has_network {
            hidden.extend(sockets::open_now());
        }
        hidden.retain(|path| !rules.may_write(path));
        hidden.sort();
        hidden.dedup_by(|path, above| path.starts_with(above));

        let mut mounts = Mounts::default();
        mounts.add(Access::Hidden, hidden);
        if !rules.may_write(&self.site.project) {
            // The rest of a working copy would be hidden with our data folder.
            mounts.add(Access::Read, [self.site.project.clone()]);
        }
        mounts.add(Access::Write, rules.writable.clone());
        mounts.add(Access::Read, self.read_only_git.clone());
        mounts.in_order()
    }
}

fn namespace_arguments(has_network: bool) -> Vec<OsString> {
    let mut arguments = COMMON_ARGUMENTS.concat();
    if !has_network {
        arguments.push("--unshare-net");
    }
    if rustix::process::geteuid().is_root() {
        for capability in ROOT_CAPABILITIES {
            arguments.extend(["--cap-add", capability]);
        }
    }
    arguments.into_iter().map(OsString::from).collect()
}
