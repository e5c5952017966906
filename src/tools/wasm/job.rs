//! One run of a module: all that it is given, and all that can come of it.

use std::fmt::{self, Display};
use std::time::Duration;

use crate::domain::{FileAccess, text, units};
use crate::tools::Draft;
use crate::workspace::Confined;

/// Where a module finds its job's attachments.
pub const ATTACHMENTS: &str = "/.spinloop";

pub struct Job<'run> {
    /// The first is the command's own name.
    pub arguments: Vec<String>,
    pub input: Vec<u8>,
    pub attachments: Vec<(String, Attachment)>,
    pub workdir: &'run Confined,
    pub access: FileAccess,
    pub time_limit: Duration,
    pub memory_mib: u64,
}

/// A file that a module can read, and that is on no disk.
pub enum Attachment {
    Text(String),
    /// The paths of the files below a folder, each ended by a zero byte. It is opened by its own
    /// name with the folder's path after it.
    Listing {
        checkpointed: Vec<String>,
    },
}

/// A module that ran to an end of its own choosing.
#[derive(Debug)]
pub struct Exited {
    pub status: u32,
    pub printed: Printed,
    pub drafts: Vec<Draft>,
}

impl Exited {
    /// What the model is told of a status that is not zero.
    pub fn complaint(&self) -> String {
        format!("exit {}\n{}", self.status, self.printed)
    }

    /// The same with standard error first, for where only the start may be shown.
    pub fn complaint_with_error_first(&self) -> String {
        let Printed { stdout, stderr, .. } = &self.printed;
        format!(
            "exit {}\n{}",
            self.status,
            self.printed.joined([stderr, stdout])
        )
    }
}

#[derive(Debug, Default)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    /// Why the module was last refused a file. It heard only a number.
    pub refusal: Option<String>,
}

impl Printed {
    /// These streams, and then the refusal.
    fn joined(&self, streams: [&str; 2]) -> String {
        let refusal = self.refusal.as_ref().map(|why| format!("[{why}]"));
        let mut parts = Vec::from(streams.map(str::trim_end));
        parts.extend(refusal.as_deref());
        parts.retain(|part| !part.is_empty());
        text::plain_keeping_tabs(&parts.join("\n"))
    }
}

/// A module that was stopped.
#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub printed: Printed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    TimedOut(Duration),
    /// Nobody awaits the result any more.
    Abandoned,
    OutOfMemory {
        mib: u64,
    },
    StackOverflow,
    /// It did something that WebAssembly forbids, in the interpreter's words.
    Trapped(String),
    /// It passed a fixed limit. The words say what it did, as in "printed more than 4 MiB".
    Excess(String),
}

impl Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TimedOut(limit) => write!(
                formatter,
                "it timed out after {} and was ended; a person can raise --tool-timeout",
                units::duration(units::millis(*limit))
            ),
            Self::Abandoned => write!(formatter, "it was interrupted"),
            Self::OutOfMemory { mib } => write!(
                formatter,
                "it ran out of memory at {mib} MiB; a person can raise `memory_mib` in [resources]"
            ),
            Self::StackOverflow => {
                write!(formatter, "its stack overflowed: it recursed too deeply")
            }
            Self::Trapped(cause) => write!(formatter, "it crashed: {cause}"),
            Self::Excess(deed) => write!(formatter, "it {deed}, which is the limit, and was ended"),
        }
    }
}

impl Display for Printed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.joined([&self.stdout, &self.stderr]))
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n{}", self.fault, self.printed)
    }
}
