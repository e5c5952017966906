//! What is left of a process once it has ended.

use std::fmt::{self, Display};

#[derive(Debug)]
pub struct Output {
    pub completion: Completion,
    /// Its standard output, with its standard error mixed in unless the job kept that apart.
    pub text: String,
    pub stderr: String,
    pub hindrance: Option<Hindrance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// The status as a shell reports it, so 128 plus the number of a signal that ended it.
    Exited(i32),
    /// It was ended because its time was up.
    TimedOut,
}

/// How the place where a job ran got in its way. A job cannot say that itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hindrance {
    /// Its output seems to show a denial. The hint says how a person could lift that.
    Denied {
        hint: String,
    },
    /// The kernel ended one of its processes.
    OutOfMemory {
        limit_mib: Option<u64>,
    },
    OutOfProcessorTime {
        limit_seconds: u64,
    },
}

impl Completion {
    pub(in crate::host) fn by_signal(number: i32) -> Self {
        /// A shell reports a death by signal as this plus the signal's number.
        const SIGNALLED: i32 = 128;

        Self::Exited(SIGNALLED + number)
    }
}

impl Hindrance {
    /// Whether it surely ended the job or a part of it, which a person has to know too.
    pub fn is_a_limit(&self) -> bool {
        !matches!(self, Self::Denied { .. })
    }
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.completion == Completion::Exited(0)
    }

    /// A text about this output, with what hindered the job on a last line.
    pub fn with_hindrance(&self, text: String) -> String {
        match &self.hindrance {
            Some(hindrance) => format!("{}\nnote: {hindrance}", text.trim_end()),
            None => text,
        }
    }
}

impl Display for Hindrance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Denied { hint } => formatter.write_str(hint),
            Self::OutOfProcessorTime { limit_seconds } => write!(
                formatter,
                "a process was ended after {limit_seconds}s of processor time; \
                 a person can raise cpu_seconds under [resources]."
            ),
            Self::OutOfMemory { limit_mib: None } => {
                formatter.write_str("a process was killed because the machine ran out of memory")
            }
            Self::OutOfMemory {
                limit_mib: Some(mib),
            } => write!(
                formatter,
                "a process was killed because the container ran out of memory. \
                 It has {mib} MiB; a person can raise memory_mib under [resources]."
            ),
        }
    }
}
