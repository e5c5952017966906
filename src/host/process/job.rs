//! A command that has not started yet, and what it is for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Job {
    pub kind: JobKind,
    /// The folder that it runs in.
    pub dir: PathBuf,
    pub(in crate::host) program: OsString,
    pub(in crate::host) arguments: Vec<OsString>,
    /// Variables to set on top of our own. Of two with the same name, the later wins.
    pub(in crate::host) variables: Vec<(OsString, OsString)>,
    /// Variables of our own that it inherits, although children as a rule do not.
    pub(in crate::host) passed_variables: Vec<String>,
    /// Where it may write when it is confined, beyond what every job of the run may.
    pub(in crate::host) writable: Vec<PathBuf>,
    pub(in crate::host) has_piped_stdin: bool,
    pub(in crate::host) has_separate_stderr: bool,
    /// Its program is a wrapper, and has started the job only once it
    /// [says so](super::ANNOUNCE_START).
    pub(in crate::host) announces_start: bool,
}

/// What a job is for, which decides where it runs and with what environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// A command that the model wrote and nobody has read.
    Tool,
    /// A command that the model wrote, and that the person has read and approved.
    ApprovedTool,
    /// The body of a program's tool, which the person wrote.
    ToolBody,
    /// An MCP server, which the person chose.
    Server,
    /// A stage of the gate.
    Gate,
    /// An agent CLI under its own rules about what it may do.
    Agent,
    /// An agent CLI that was told to bypass those rules.
    AutonomousAgent,
    /// The person's `--notify` command.
    Notify,
    /// Something that we install or prepare before a run.
    Setup,
}

impl Job {
    /// A job with no input, whose standard output and error share one pipe.
    pub fn new(kind: JobKind, program: impl Into<OsString>, dir: &Path) -> Self {
        Self {
            kind,
            dir: dir.to_owned(),
            program: program.into(),
            arguments: Vec::new(),
            variables: Vec::new(),
            passed_variables: Vec::new(),
            writable: Vec::new(),
            has_piped_stdin: false,
            has_separate_stderr: false,
            announces_start: false,
        }
    }

    pub fn shell(kind: JobKind, command: &str, dir: &Path) -> Self {
        Self::new(kind, "/bin/sh", dir).arg("-c").arg(command)
    }

    pub fn arg(mut self, argument: impl Into<OsString>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Gives it a pipe to read, which [`Process::take_stdin`](super::Process::take_stdin) writes.
    pub fn piped_stdin(mut self) -> Self {
        self.has_piped_stdin = true;
        self
    }

    /// Keeps its standard error out of its output.
    pub fn separate_stderr(mut self) -> Self {
        self.has_separate_stderr = true;
        self
    }

    /// Lets it write to these files and folders even when it is confined.
    pub fn may_write(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.writable.extend(paths);
        self
    }

    /// Has another program start it. That gets these arguments, and then the job's command line.
    pub(in crate::host) fn wrapped_in(
        mut self,
        wrapper: impl Into<OsString>,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let program = std::mem::replace(&mut self.program, wrapper.into());
        let own_arguments = std::mem::take(&mut self.arguments);
        self.args(arguments).arg(program).args(own_arguments)
    }

    /// Has a shell script of ours start it, which finds the job's command line in `"$@"`.
    pub(in crate::host) fn wrapped_in_script(self, script: &str) -> Self {
        // The word after the script is the shell's own name.
        self.wrapped_in("/bin/sh", ["-c", script, "sh"])
    }
}
