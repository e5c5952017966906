//! Child processes that cannot hang the run, flood its memory or outlive it.
//!
//! Each child leads a session of its own, so it has no terminal to open. Dropping a
//! [`Running`] ends the child and everything that it started.

use std::ffi::OsString;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

use super::sandbox::Confinement;
use super::secrets::PROVIDER_KEYS;

/// Bytes kept from each end of a child's output.
const KEPT: usize = 1 << 20;
/// How long output is still read after the child has ended, in case something outside its group holds the pipe.
const DRAIN: Duration = Duration::from_millis(250);
const LAST_LOOK: Duration = Duration::from_millis(50);
const GIT_LOCATION: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
];

#[derive(Clone, Default)]
pub struct Job {
    pub argv: Vec<OsString>,
    pub dir: PathBuf,
    pub env: Vec<(OsString, OsString)>,
    /// Provider keys that the child may have.
    pub pass_env: Vec<String>,
    pub stdin: Option<String>,
    pub separate_stderr: bool,
    pub confinement: Option<Confinement>,
}

#[derive(Debug, Default)]
pub struct Output {
    /// The exit status, or 128 plus the signal. `None` after a timeout.
    pub code: Option<i32>,
    pub text: String,
    pub stderr: String,
}

impl Job {
    pub fn shell(command: &str, dir: &Path) -> Self {
        Self {
            argv: vec!["/bin/sh".into(), "-c".into(), command.into()],
            dir: dir.to_owned(),
            ..Self::default()
        }
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Runs to the end or the timeout. `watch` sees the output as it comes.
    pub async fn run(self, timeout: Duration, mut watch: impl FnMut(&[u8])) -> io::Result<Output> {
        let mut running = self.spawn()?;
        let mut capture = Capture::default();
        let read = async {
            while let Some(chunk) = running.read().await {
                watch(chunk);
                capture.push(chunk);
            }
        };
        let timed_out = {
            tokio::pin!(read);
            // After Ctrl-Z the deadline can be past although the child finished long ago, so it gets a last look.
            tokio::time::timeout(timeout, &mut read).await.is_err()
                && tokio::time::timeout(LAST_LOOK, read).await.is_err()
        };
        Ok(Output {
            code: running.code.filter(|_| !timed_out),
            text: capture.text(),
            stderr: running.stderr(),
        })
    }

    pub fn spawn(self) -> io::Result<Running> {
        let setsid = ["/usr/bin/setsid", "/bin/setsid"]
            .into_iter()
            .find(|path| Path::new(path).exists());
        let limits = self.confinement.iter().flat_map(Confinement::limit_prefix);
        let mut argv = setsid
            .map(OsString::from)
            .into_iter()
            .chain(limits)
            .chain(self.argv);
        let mut command = Command::new(argv.next().unwrap_or_default());
        command
            .args(argv)
            .current_dir(&self.dir)
            .env("PWD", &self.dir);
        if setsid.is_none() {
            command.process_group(0);
        }
        for name in PROVIDER_KEYS.into_iter().chain(GIT_LOCATION) {
            if !self.pass_env.iter().any(|passed| passed == name) {
                command.env_remove(name);
            }
        }
        command
            .envs(self.confinement.iter().flat_map(Confinement::env))
            .envs(self.env);

        let (out, out_writer) = io::pipe()?;
        let (err, err_writer) = io::pipe()?;
        command
            .stderr(if self.separate_stderr {
                err_writer
            } else {
                out_writer.try_clone()?
            })
            .stdout(out_writer);
        command.stdin(if self.stdin.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        });
        let mut child = match &self.confinement {
            Some(confinement) => {
                let runtime = tokio::runtime::Handle::current();
                confinement.enter(|| {
                    let _entered = runtime.enter();
                    command.spawn()
                })?
            }
            None => command.spawn()?,
        };
        if let Some((mut pipe, text)) = child.stdin.take().zip(self.stdin) {
            tokio::spawn(async move { pipe.write_all(text.as_bytes()).await });
        }
        Ok(Running {
            leader: child.id().and_then(|id| Pid::from_raw(id as i32)),
            child,
            out: Some(pipe::Receiver::from_owned_fd(out.into())?),
            err: self
                .separate_stderr
                .then(|| pipe::Receiver::from_owned_fd(err.into()))
                .transpose()?,
            buffer: vec![0; 64 << 10],
            stderr: Capture::default(),
            code: None,
            drain_until: tokio::time::Instant::now(),
        })
    }
}

pub struct Running {
    child: Child,
    leader: Option<Pid>,
    out: Option<pipe::Receiver>,
    err: Option<pipe::Receiver>,
    buffer: Vec<u8>,
    stderr: Capture,
    drain_until: tokio::time::Instant,
    pub code: Option<i32>,
}

impl Running {
    /// The next piece of output, or `None` once the child has ended and its output is read.
    pub async fn read(&mut self) -> Option<&[u8]> {
        let mut errors = [0; 4096];
        while self.code.is_none() || self.out.is_some() || self.err.is_some() {
            tokio::select! {
                read = read_from(&mut self.out, &mut self.buffer) => match read {
                    0 => self.out = None,
                    read => return Some(&self.buffer[..read]),
                },
                read = read_from(&mut self.err, &mut errors) => match read {
                    0 => self.err = None,
                    read => self.stderr.push(&errors[..read]),
                },
                status = self.child.wait(), if self.code.is_none() => {
                    let code = status.ok().and_then(|status| status.code().or(status.signal().map(|n| 128 + n)));
                    self.code = Some(code.unwrap_or(-1));
                    self.drain_until = tokio::time::Instant::now() + DRAIN;
                    let _ = self.leader.map(|leader| kill_process_group(leader, Signal::KILL));
                },
                () = tokio::time::sleep_until(self.drain_until), if self.code.is_some() => break,
            }
        }
        None
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }
}

async fn read_from(pipe: &mut Option<pipe::Receiver>, buffer: &mut [u8]) -> usize {
    match pipe {
        Some(pipe) => pipe.read(buffer).await.unwrap_or(0),
        None => std::future::pending().await,
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let Some(leader) = self
            .leader
            .filter(|_| self.code.is_none() || self.out.is_some())
        else {
            return;
        };
        for pid in descendants(leader)
            .into_iter()
            .chain(self.code.is_none().then_some(leader))
        {
            let _ = kill_process(pid, Signal::KILL);
        }
        let _ = kill_process_group(leader, Signal::KILL);
    }
}

/// Finds the processes that left the leader's group. Without `/proc` there is no telling, and only the group ends.
fn descendants(leader: Pid) -> Vec<Pid> {
    let family = |entry: io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let pid: i32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        let mut fields = stat
            .rsplit_once(')')?
            .1
            .split_whitespace()
            .skip(1)
            .map(str::parse::<i32>);
        Some((pid, fields.next()?.ok()?, fields.nth(1)?.ok()?))
    };
    let mut others: Vec<_> = std::fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .filter_map(family)
        .collect();
    let mut found = vec![leader.as_raw_nonzero().get()];
    while let Some(at) = others
        .iter()
        .position(|(_, parent, session)| found.contains(parent) || *session == found[0])
    {
        found.push(others.swap_remove(at).0);
    }
    found
        .into_iter()
        .skip(1)
        .filter_map(Pid::from_raw)
        .collect()
}

/// The head and tail of a stream of any length.
#[derive(Default)]
struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    total: usize,
}

impl Capture {
    fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        if self.tail.len() > 4 * KEPT {
            self.tail.drain(..self.tail.len() - KEPT);
        }
    }

    fn text(&self) -> String {
        let tail = &self.tail[self.tail.len().saturating_sub(KEPT)..];
        let gap = match self.total - self.head.len() - tail.len() {
            0 => String::new(),
            lost => format!("\n[... {lost} bytes left out ...]\n"),
        };
        String::from_utf8_lossy(&[&self.head, gap.as_bytes(), tail].concat()).into_owned()
    }
}

/// Looks a program up in `first`, then on `PATH`.
pub fn find_program(name: &str, first: Option<&Path>) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let folders = first
        .map(Path::to_owned)
        .into_iter()
        .chain(std::env::split_paths(&path));
    let runs = |file: &PathBuf| {
        file.metadata()
            .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0)
    };
    folders.map(|folder| folder.join(name)).find(runs)
}
