//! One run of an agent CLI's program, from its start to its report.
//!
//! An invocation always ends: when the program exits, at the step's deadline, soon after its
//! result, or as soon as it is found to be logged out. Dropping it ends the program.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::cli::{AgentCli, Circumstances, Linger, Permission};
use super::transcript::AgentTranscript;
use super::{Agent, INSIDE, Trouble};
use crate::domain::{Context, Effort, Inner, LogFailure, Result, Usage, Usd, text};
use crate::host::{Completion, Job, JobKind, Launcher, Output, Process, Secrets};

/// How long a CLI may take to exit after its result: enough to save its state, and so little that
/// one which hangs does not hold up the run.
const LINGER: Duration = Duration::from_secs(3);
/// The end of standard error says why a program failed, and this much fits a trouble's message.
const STDERR_TAIL_BYTES: usize = 350;

/// What an agent is to do in one step.
pub struct StepOrder<'a> {
    pub prompt: String,
    pub permission: Permission,
    pub workdir: &'a Path,
    pub effort: Option<Effort>,
    pub timeout: Duration,
}

/// A running agent CLI. Call [`next`](Self::next) until it gives `None`, and then
/// [`finish`](Self::finish), which may also be called early.
pub struct AgentInvocation {
    cli: &'static AgentCli,
    process: Process,
    transcript: AgentTranscript,
    usage_file: PathBuf,
    deadline: Instant,
    phase: InvocationPhase,
}

#[derive(Clone, Copy, PartialEq)]
enum InvocationPhase {
    Working,
    Ended,
    Overdue,
}

/// What a CLI has done since it was last asked.
pub struct AgentProgress {
    pub activity: Vec<Inner>,
    /// It is waiting this long before it tries its model again.
    pub retries_in: Option<Duration>,
}

/// How an invocation went.
pub struct AgentReport {
    pub answer: String,
    pub usage: Option<Usage>,
    /// The CLI's own figure, which it gives on a subscription too.
    pub cost: Option<Usd>,
    pub trouble: Option<Trouble>,
    /// Its own rules kept it from something that it tried.
    pub was_denied: bool,
    /// It was ended at the step's deadline, without a result.
    pub is_overdue: bool,
}

impl AgentInvocation {
    pub fn start(agent: &Agent, order: StepOrder, launcher: &Launcher) -> Result<Self> {
        let deadline = Instant::now() + order.timeout;
        let kind = order.permission.job_kind();
        let temp_dir = launcher.temp_dir()?;
        // Each invocation has its own, so that one which writes none does not read an earlier one.
        let usage_file = temp_dir.join(format!("usage-{:016x}.json", fastrand::u64(..)));
        let circumstances = Circumstances {
            permission: order.permission,
            workdir: order.workdir,
            temp_dir,
            usage_file: &usage_file,
            is_confined: launcher.confines(kind),
        };
        let mut job = job_for(agent, order.effort, &circumstances);
        // In a container it has a home folder of its own.
        if circumstances.is_confined && !launcher.has_container() {
            job = job.may_write((agent.cli.own_paths)().prepare());
        }
        let spawned = launcher.spawn(job);
        let mut process = spawned.or_failed(format_args!("cannot start {}", agent.name()))?;
        // An argument could not hold a long prompt, and would show it to every user of `ps`.
        process.send(order.prompt);
        Ok(Self {
            cli: agent.cli,
            process,
            transcript: AgentTranscript::default(),
            usage_file,
            deadline,
            phase: InvocationPhase::Working,
        })
    }

    /// Waits for more output, or gives `None` once the invocation has ended. No output is lost if
    /// the wait is abandoned.
    pub async fn next(&mut self) -> Option<AgentProgress> {
        if self.phase != InvocationPhase::Working {
            return None;
        }
        self.phase = self.read_output().await;
        let mut activity = std::mem::take(&mut self.transcript.activity);
        for inner in &mut activity {
            inner.text = Secrets::scrub_shapes(&inner.text).into_owned();
        }
        Some(AgentProgress {
            activity,
            retries_in: self.transcript.retries_in,
        })
    }

    /// Ends the program if it is still running.
    pub fn finish(self) -> AgentReport {
        let mut transcript = self.transcript;
        match self.process.end() {
            Ok(output) => explain_silent_failure(&output, &mut transcript),
            // What it has changed and spent still has to be recorded, so this is no error yet.
            Err(lost) => transcript.trouble = Some(Trouble::Other(lost.to_string())),
        }
        if let Some(read_usage) = self.cli.read_usage_file
            && let Some(bytes) = std::fs::read(&self.usage_file).or_log("read the usage file")
            && let Some(report) = serde_json::from_slice(&bytes).or_log("parse the usage file")
        {
            read_usage(&report, &mut transcript);
        }
        AgentReport {
            answer: transcript.answer,
            usage: transcript.usage,
            cost: transcript.cost,
            trouble: transcript.trouble,
            was_denied: transcript.was_denied,
            is_overdue: self.phase == InvocationPhase::Overdue,
        }
    }

    async fn read_output(&mut self) -> InvocationPhase {
        let patience_ends = self.end_of_patience();
        match timeout_at(patience_ends, self.process.read()).await {
            Ok(Some(bytes)) => self.transcript.read(bytes, self.cli.decode),
            Ok(None) => {
                self.transcript.end_line(self.cli.decode);
                return InvocationPhase::Ended;
            }
            Err(_) if self.transcript.has_result => return InvocationPhase::Ended,
            Err(_) => return InvocationPhase::Overdue,
        }
        // A CLI that is logged out would retry in vain.
        if self.transcript.trouble == Some(Trouble::LoggedOut) {
            return InvocationPhase::Ended;
        }
        InvocationPhase::Working
    }

    fn end_of_patience(&mut self) -> Instant {
        if !self.transcript.has_result {
            return self.deadline;
        }
        let end_of_linger = self.deadline.min(Instant::now() + LINGER);
        if self.cli.linger == Linger::FromResult {
            self.deadline = end_of_linger;
        }
        end_of_linger
    }
}

/// A program that fails before it prints any event says why only on standard error.
fn explain_silent_failure(output: &Output, transcript: &mut AgentTranscript) {
    if transcript.has_result || transcript.trouble.is_some() || output.succeeded() {
        return;
    }
    let Completion::Exited(code) = output.completion else {
        return;
    };
    if let Some(hindrance) = &output.hindrance {
        transcript.trouble = Some(Trouble::Other(hindrance.to_string()));
        return;
    }
    let stderr = text::plain(&output.stderr);
    let tail = text::tail(&stderr, STDERR_TAIL_BYTES);
    let words: Vec<_> = tail.split_whitespace().collect();
    let message = format!("exit {code}. {}", words.join(" "));
    transcript.trouble = Some(match Trouble::from_error(None, &message) {
        Trouble::Other(message) if transcript.has_worked => Trouble::Passing(message),
        trouble => trouble,
    });
}

impl Permission {
    fn job_kind(self) -> JobKind {
        match self {
            Self::ReadOnly | Self::Edit => JobKind::Agent,
            Self::Bypass => JobKind::AutonomousAgent,
        }
    }
}

fn job_for(agent: &Agent, effort: Option<Effort>, circumstances: &Circumstances) -> Job {
    let cli = agent.cli;
    let permission = circumstances.permission;
    let mut job = Job::new(permission.job_kind(), &agent.program, circumstances.workdir)
        .args(cli.arguments)
        .args((cli.permission_arguments)(permission))
        .env(INSIDE, "1")
        .piped_stdin()
        .separate_stderr();
    if let Some(model) = &agent.model {
        job = job.args(["--model", model]);
    }
    if let Some(effort) = effort {
        job = job.args((cli.effort_arguments)(effort));
    }
    (cli.complete_job)(job, circumstances)
}
