//! One job inside the container, under a witness that says how it really ended.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::Path;
use std::process::ExitStatus;

use super::Slot;
use super::client::complaint;
use crate::domain::{Error, Result, Sandbox};
use crate::host::process::{Account, RemoteJob};
use crate::host::runner::SpawnError;
use crate::host::secrets::is_secret;
use crate::host::{self, Hindrance, Job, JobKind, Process};

const WITNESS: &str = include_str!("witness.sh");

/// The status of a process that `SIGKILL` has ended.
const KILLED: i32 = 137;

pub(super) fn spawn(job: Job, slot: &Slot, settings: &Sandbox) -> Result<Process, SpawnError> {
    let mark = format!("spinloop-{:016x}", fastrand::u64(..));
    let client = match &*slot.lock() {
        Some(instance) => client_job(job, &instance.engine.program, &instance.name, &mark),
        None => return Err(lost("it is not open").into()),
    };
    let process =
        Process::spawn(&client).map_err(|cause| SpawnError::of_wrapper("the engine", cause))?;
    Ok(process.standing_for(ContainedJob {
        slot: slot.clone(),
        mark,
        memory_mib: settings.memory_mib,
        has_ended: false,
    }))
}

/// The `docker exec` that runs the job.
fn client_job(mut job: Job, engine: &Path, container: &str, mark: &str) -> Job {
    let mut arguments: Vec<OsString> = vec!["exec".into(), "--workdir".into(), (&job.dir).into()];
    if job.has_piped_stdin {
        arguments.push("--interactive".into());
    }
    // The engine's command takes these from its own environment, so no key shows in `ps`.
    for name in &job.passed_variables {
        if host::var(name).is_some() {
            arguments.extend(["--env".into(), name.into()]);
        }
    }
    // So it does a server's keys. Others must stay out of that environment, since the model may
    // have chosen their values.
    for (mut variable, value) in std::mem::take(&mut job.variables) {
        let is_a_key = is_secret(&variable.to_string_lossy(), &value.to_string_lossy());
        if job.kind == JobKind::Server && is_a_key {
            job.variables.push((variable.clone(), value));
        } else {
            variable.push("=");
            variable.push(value);
        }
        arguments.extend(["--env".into(), variable]);
    }

    // The engine carries the two streams apart, so they keep their order only if joined inside.
    let stderr = if job.has_separate_stderr { "2" } else { "1" };
    let script = super::without_comments(WITNESS);
    let witness = [container, "/bin/sh", "-c", &script, "sh", mark, stderr];
    arguments.extend(witness.map(OsString::from));
    job.wrapped_in(engine, arguments).separate_stderr()
}

struct ContainedJob {
    slot: Slot,
    /// Begins the witness's report.
    mark: String,
    memory_mib: Option<u64>,
    /// Nothing of it is known to run any more.
    has_ended: bool,
}

/// What the witness writes once the job has ended.
#[derive(Debug, PartialEq)]
struct Report {
    exit_code: i32,
    oom_kills: u32,
}

impl RemoteJob for ContainedJob {
    fn account(mut self: Box<Self>, client: ExitStatus, stderr: &str) -> Result<Account> {
        let (own_stderr, report) = split_report(stderr, &self.mark);
        let report = match report {
            Some(report) if client.code() == Some(report.exit_code) => report,
            // A command such as `pkill -9 -f server` takes the witness with it.
            None if client.code() == Some(KILLED) && self.container_has_survived() => Report {
                exit_code: KILLED,
                oom_kills: 0,
            },
            _ if own_stderr.trim().is_empty() => return Err(lost(client)),
            _ => return Err(lost(complaint(own_stderr))),
        };
        self.has_ended = true;
        let out_of_memory = Hindrance::OutOfMemory {
            limit_mib: self.memory_mib,
        };
        Ok(Account {
            exit_code: report.exit_code,
            stderr: own_stderr.to_owned(),
            hindrance: (report.oom_kills > 0).then_some(out_of_memory),
        })
    }
}

impl ContainedJob {
    fn container_has_survived(&self) -> bool {
        let current = self.slot.lock();
        current.as_ref().is_some_and(|it| it.sweep().is_ok())
    }
}

impl Drop for ContainedJob {
    /// An engine cannot end a job, and may even start it after its client has gone. Only removing
    /// the container is sure.
    fn drop(&mut self) {
        if !self.has_ended {
            *self.slot.lock() = None;
        }
    }
}

/// The job's own standard error, and the report that follows it.
fn split_report<'a>(stderr: &'a str, mark: &str) -> (&'a str, Option<Report>) {
    let Some((own, rest)) = stderr.rsplit_once(mark) else {
        return (stderr, None);
    };
    (own, Report::parse(rest))
}

impl Report {
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split_whitespace();
        Some(Self {
            exit_code: words.next()?.parse().ok()?,
            oom_kills: words.next()?.parse().ok()?,
        })
    }
}

fn lost(cause: impl Display) -> Error {
    Error::failed(format!(
        "the container was lost during a command, which therefore has no result ({cause})"
    ))
    .help("see that the engine is running; `spinloop-tui resume last` opens a new container")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_is_found_after_an_unfinished_line_and_before_an_engine_s_warning() {
        let report = Report {
            exit_code: 3,
            oom_kills: 1,
        };

        let split = split_report("no line endMARK 3 1\nWARN: slow disk\n", "MARK");

        assert_eq!(split, ("no line end", Some(report)));
    }

    #[test]
    fn half_a_report_is_none() {
        assert_eq!(split_report("MARK 0", "MARK").1, None);
    }
}
