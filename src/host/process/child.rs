//! A child process while it lives.
//!
//! It leads a session of its own, so it has no terminal to open. When it exits, its process group
//! ends with it, and dropping a [`Process`] before that ends everything that it has started. So
//! does our own death.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, Command};
use tokio::time::{Instant, sleep_until, timeout};

use super::capture::Capture;
use super::git::GIT_LOCATION;
use super::pipes::{OutputPipe, Pipes};
use super::session::Session;
use super::watchdog::Watchdog;
use super::{Completion, Job, Output, RemoteJob};
use crate::domain::{LogFailure, Result};
use crate::host::secrets::key_variables;

/// How long output is still read after the child has exited. Something that has left its group
/// may hold the pipe open for ever.
const DRAIN: Duration = Duration::from_millis(250);

/// After Ctrl-Z a deadline can be past although the child finished long ago, so it gets this long
/// to show that it has.
const LAST_LOOK: Duration = Duration::from_millis(50);

/// Stands for a status that the system would not tell us.
const UNKNOWN_STATUS: i32 = -1;

pub struct Process {
    child: Box<dyn ChildWrapper>,
    session: Option<Session>,
    _watchdog: Watchdog,
    stdout: OutputPipe,
    stderr: OutputPipe,
    captured_stderr: Capture,
    /// There once the child has exited.
    status: Option<io::Result<ExitStatus>>,
    /// When to stop reading. It counts only once there is a status.
    drain_until: Instant,
    remote: Option<Box<dyn RemoteJob>>,
}

impl Process {
    /// Starts a job on this machine, with the rights of the calling thread.
    pub(in crate::host) fn spawn(job: &Job) -> io::Result<Self> {
        let mut command = command_for(job);
        let mut pipes = Pipes::attach_to(&mut command, job.has_separate_stderr)?;

        let mut watchdog = Watchdog::start()?;
        let child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        if let Some(leader) = child.id() {
            watchdog.watch(leader).or_log("have a child watched");
        }
        if job.announces_start {
            pipes.await_announcement()?;
        }
        let (stdout, stderr) = pipes.open()?;
        Ok(Self {
            session: child.id().and_then(Session::led_by),
            _watchdog: watchdog,
            // The wrapper would wait for the whole group, which we end as soon as its leader exits.
            child: child.into_inner(),
            stdout,
            stderr,
            captured_stderr: Capture::default(),
            status: None,
            drain_until: Instant::now(),
            remote: None,
        })
    }

    /// For a child that only has the job run somewhere else.
    pub(in crate::host) fn standing_for(mut self, job: impl RemoteJob + 'static) -> Self {
        self.remote = Some(Box::new(job));
        self
    }

    /// The pipe to the standard input of a job that [asked for one](Job::piped_stdin).
    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.child.stdin().take()
    }

    /// Gives the child all of its input. This goes on in the background, because a child may not
    /// read on until we have read what it wrote.
    pub fn send(&mut self, input: String) {
        let Some(mut stdin) = self.take_stdin() else {
            return;
        };
        tokio::spawn(async move {
            let written = stdin.write_all(input.as_bytes()).await;
            written.or_log("write to a child's standard input");
        });
    }

    /// The next piece of output, or `None` once the child has exited and its output is read.
    ///
    /// Dropping the future loses nothing, so it can be raced against a timer.
    pub async fn read(&mut self) -> Option<&[u8]> {
        while self.is_running() || self.stdout.is_open() || self.stderr.is_open() {
            let is_running = self.is_running();
            tokio::select! {
                length = self.stdout.read() => {
                    if length > 0 {
                        return Some(&self.stdout.buffer[..length]);
                    }
                }
                length = self.stderr.read() => {
                    self.captured_stderr.push(&self.stderr.buffer[..length]);
                }
                status = self.child.wait(), if is_running => self.record_exit(status),
                () = sleep_until(self.drain_until), if !is_running => break,
            }
        }
        None
    }

    /// Reads until the child exits or its time is up. `watch` sees the output as it comes.
    ///
    /// The error is that of [`Self::end`].
    pub async fn finish(
        mut self,
        time_limit: Duration,
        mut watch: impl FnMut(&[u8]),
    ) -> Result<Output> {
        let mut capture = Capture::default();
        let finished_in_time = {
            let mut read_all = std::pin::pin!(async {
                while let Some(piece) = self.read().await {
                    watch(piece);
                    capture.push(piece);
                }
            });
            timeout(time_limit, &mut read_all).await.is_ok()
                || timeout(LAST_LOOK, read_all).await.is_ok()
        };
        let mut output = self.end()?;
        output.text = capture.text();
        if !finished_in_time {
            output.completion = Completion::TimedOut;
        }
        Ok(output)
    }

    /// Tells how the job went, without the text that [`Self::read`] has given. One that is still
    /// running is ended, and has timed out.
    ///
    /// The error says that the place where the job ran has failed, so that it has no result.
    pub fn end(mut self) -> Result<Output> {
        let mut output = Output {
            completion: Completion::TimedOut,
            text: String::new(),
            stderr: self.captured_stderr.text(),
            hindrance: None,
        };
        match &self.status {
            None => {}
            Some(Err(cause)) => {
                log::warn!("could not wait for a child: {cause}");
                output.completion = Completion::Exited(UNKNOWN_STATUS);
            }
            Some(Ok(status)) => match self.remote.take() {
                None => output.completion = completion_of(*status),
                Some(remote) => {
                    let account = remote.account(*status, &output.stderr)?;
                    output.completion = Completion::Exited(account.exit_code);
                    output.stderr = account.stderr;
                    output.hindrance = account.hindrance;
                }
            },
        }
        Ok(output)
    }

    fn is_running(&self) -> bool {
        self.status.is_none()
    }

    fn record_exit(&mut self, status: io::Result<ExitStatus>) {
        self.status = Some(status);
        self.drain_until = Instant::now() + DRAIN;
        if let Some(session) = &self.session {
            session.kill_group();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Output that is still open after the exit is held by something that has left the group.
        let may_have_survivors = self.is_running() || self.stdout.is_open();
        if may_have_survivors && let Some(session) = &self.session {
            session.kill_all();
        }
    }
}

fn command_for(job: &Job) -> Command {
    let mut command = Command::new(&job.program);
    command.args(&job.arguments);
    command.current_dir(&job.dir);
    // Some programs believe this variable rather than ask the system.
    command.env("PWD", &job.dir);
    for name in key_variables().chain(GIT_LOCATION.iter().copied()) {
        if !job.passed_variables.iter().any(|passed| passed == name) {
            command.env_remove(name);
        }
    }
    command.envs(job.variables.iter().cloned());
    if job.has_piped_stdin {
        command.stdin(Stdio::piped());
    } else {
        command.stdin(Stdio::null());
    }
    command
}

fn completion_of(status: ExitStatus) -> Completion {
    match status.signal() {
        Some(number) => Completion::by_signal(number),
        None => Completion::Exited(status.code().unwrap_or(UNKNOWN_STATUS)),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::host::JobKind;
    use crate::host::process::ANNOUNCE_START;

    const AMPLE: Duration = Duration::from_secs(60);

    fn shell(command: &str) -> Job {
        Job::shell(JobKind::Setup, command, Path::new("/"))
    }

    async fn run(job: Job, time_limit: Duration) -> Output {
        let process = Process::spawn(&job).unwrap();
        process.finish(time_limit, |_| {}).await.unwrap()
    }

    #[tokio::test]
    async fn standard_error_is_part_of_the_output() {
        let output = run(shell("echo out; echo err >&2; exit 3"), AMPLE).await;

        assert_eq!(output.completion, Completion::Exited(3));
        assert_eq!(output.text, "out\nerr\n");
    }

    #[tokio::test]
    async fn standard_error_can_be_kept_apart() {
        let job = shell("echo out; echo err >&2").separate_stderr();

        let output = run(job, AMPLE).await;

        assert_eq!(output.text, "out\n");
        assert_eq!(output.stderr, "err\n");
    }

    #[tokio::test]
    async fn a_wrapper_s_announcement_is_no_part_of_the_output() {
        let mut job = shell(&format!("{ANNOUNCE_START}; echo out"));
        job.announces_start = true;

        assert_eq!(run(job, AMPLE).await.text, "out\n");
    }

    #[tokio::test]
    async fn a_wrapper_that_fails_before_its_announcement_has_started_no_job() {
        let failing = shell("echo no way >&2; exit 1");

        for mut job in [failing.clone(), failing.separate_stderr()] {
            job.announces_start = true;

            assert_eq!(Process::spawn(&job).err().unwrap().to_string(), "no way");
        }
    }

    #[tokio::test]
    async fn a_signal_is_reported_as_a_shell_would() {
        let output = run(shell("kill -9 $$"), AMPLE).await;

        assert_eq!(output.completion, Completion::Exited(137));
    }

    #[tokio::test]
    async fn a_child_that_outstays_its_time_has_timed_out() {
        let output = run(shell("sleep 600"), Duration::from_millis(1)).await;

        assert_eq!(output.completion, Completion::TimedOut);
    }

    #[tokio::test]
    async fn a_child_answers_while_its_input_is_still_open() {
        let mut process = Process::spawn(&shell("cat").piped_stdin()).unwrap();
        let mut stdin = process.take_stdin().unwrap();

        for message in [b"ping", b"pong"] {
            stdin.write_all(message).await.unwrap();
            assert_eq!(process.read().await.unwrap(), message);
        }
    }

    #[tokio::test]
    async fn what_a_child_leaves_in_the_background_ends_with_it() {
        let mut process = Process::spawn(&shell("sleep 600 &")).unwrap();

        while process.read().await.is_some() {}

        timeout(AMPLE, wait_for_close(&mut process.stdout))
            .await
            .unwrap();
    }

    #[tokio::test]
    async fn dropping_a_process_ends_what_it_has_started() {
        assert_all_ends_on_drop(shell("sleep 600 & echo started; wait")).await;
    }

    #[cfg(target_os = "linux")]
    #[tokio::test]
    async fn dropping_a_process_also_ends_what_has_left_its_group() {
        // With job control on, bash gives each command in the background a group of its own.
        let script = "set -m; sleep 600 & echo started; wait";
        let job = Job::new(JobKind::Setup, "bash", Path::new("/")).args(["-c", script]);

        assert_all_ends_on_drop(job).await;
    }

    /// Drops the job's process as soon as it has printed something.
    async fn assert_all_ends_on_drop(job: Job) {
        let mut process = Process::spawn(&job).unwrap();
        process.read().await.unwrap();
        let mut stdout = std::mem::take(&mut process.stdout);

        drop(process);

        timeout(AMPLE, wait_for_close(&mut stdout)).await.unwrap();
    }

    /// A pipe closes only when the last process that holds it has ended.
    async fn wait_for_close(pipe: &mut OutputPipe) {
        while pipe.is_open() {
            pipe.read().await;
        }
    }
}
