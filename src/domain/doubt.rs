//! Why a stage is neither green nor red: nothing is seen to fail, and not everything is seen to
//! pass.
//!
//! Doubted work is never reverted and never done. Each doubt says what would settle it, once for
//! the model and once for the person.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::text;

/// A doubt is read at a glance, so it names this many things and counts the rest.
const NAMED: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Doubt {
    NoTestsRan,
    /// A runner was sure to print a summary or write a report, or used to, and has not.
    NoSummary,
    /// The gate wrote a report that cannot be read.
    UnreadableReport {
        cause: String,
    },
    /// `head` stopped reading, which ended the command before it.
    CutOffByPipe,
    /// A runner that does not name its passes counts fewer of them.
    FewerTestsRan {
        now: u32,
        before: u32,
    },
    /// These tests of the person's no longer run.
    TestsMissing {
        tests: Vec<String>,
    },
    /// These suites did not load or pass at the start, and have not been seen to pass since.
    NotSeenToPass {
        suites: Vec<String>,
    },
    /// These tests were inside source files, and are in none of them as they were.
    InlineTestsMissing {
        tests: Vec<String>,
    },
    /// The gate itself changed these protected files, which have been put back.
    RewroteProtected {
        paths: Vec<String>,
    },
    /// These files changed during several runs of the gate, so none saw them as they are.
    KeptChanging {
        paths: Vec<String>,
    },
    /// Only excused tests fail, but their failure may hide something else.
    StoppedAtExcused,
    /// `--require-proof` was given, and no test shows that anything has changed.
    NoProof,
    /// A run's bare result has only the words for its doubt.
    Recorded {
        words: String,
    },
}

impl Doubt {
    /// Whether it is about which tests ran, so that a run with the original ones could settle it.
    pub fn is_about_the_tests(&self) -> bool {
        matches!(
            self,
            Self::NoTestsRan
                | Self::NoSummary
                | Self::FewerTestsRan { .. }
                | Self::TestsMissing { .. }
                | Self::NotSeenToPass { .. }
        )
    }

    /// What the model can do about it.
    pub fn task_for_model(&self) -> &'static str {
        match self {
            Self::NoTestsRan => "Make the gate run at least one test.",
            Self::NoSummary => {
                "Let the test runner finish: nothing may exit early, or hide what it prints."
            }
            Self::FewerTestsRan { .. } | Self::TestsMissing { .. } => {
                "Make every test that ran at the start run and pass again."
            }
            Self::NotSeenToPass { .. } => "Make those tests load, run and pass.",
            Self::InlineTestsMissing { .. } => {
                "Put those tests back unchanged, in whichever module the code now lives."
            }
            Self::RewroteProtected { .. } => {
                "Make the code give what those files already hold, so that the gate leaves them be."
            }
            Self::KeptChanging { .. } => {
                "Make sure that nothing rewrites them while the gate runs."
            }
            Self::NoProof => "Add a test that passes now, and fails without your change.",
            Self::UnreadableReport { .. }
            | Self::CutOffByPipe
            | Self::StoppedAtExcused
            | Self::Recorded { .. } => {
                "Only a person can change the gate. Finish the work, and say so."
            }
        }
    }

    /// What the person can do about it, short of accepting it on screen.
    pub fn remedy_for_person(&self) -> &'static str {
        match self {
            Self::NoTestsRan | Self::NoSummary => "--trust-exit takes exit 0 as it is",
            Self::UnreadableReport { .. } => "make --report match only whole JUnit XML files",
            Self::CutOffByPipe => "drop `| head` from the gate, or use `| tail`",
            Self::FewerTestsRan { .. } => {
                "a verbose runner or --report would name them, and --trust-exit accepts it"
            }
            Self::TestsMissing { .. } | Self::NotSeenToPass { .. } => "--trust-exit accepts that",
            Self::InlineTestsMissing { .. } => "--unprotect on their file lets them change",
            Self::RewroteProtected { .. } => "--unprotect lets the gate change them",
            Self::KeptChanging { .. } => {
                "have git ignore what the gate generates, or pause to edit"
            }
            Self::StoppedAtExcused => {
                "turn fail-fast off, and give each command a --verify of its own"
            }
            Self::NoProof => "ask for a test that needs the change, or drop --require-proof",
            Self::Recorded { .. } => "the run's own journal says what would settle it",
        }
    }
}

/// What looks odd, as a clause.
impl fmt::Display for Doubt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let some = |names: &[String]| text::some_of(names, NAMED);
        match self {
            Self::NoTestsRan => write!(out, "no tests ran"),
            Self::NoSummary => write!(out, "the test runner never gave its results"),
            Self::UnreadableReport { cause } => write!(out, "{cause}"),
            Self::CutOffByPipe => write!(out, "`head` ended the command before it had finished"),
            Self::FewerTestsRan { now, before } => write!(out, "only {now} of {before} tests ran"),
            Self::TestsMissing { tests } => write!(out, "no longer run: {}", some(tests)),
            Self::NotSeenToPass { suites } => write!(out, "not seen to pass: {}", some(suites)),
            Self::InlineTestsMissing { tests } => {
                write!(out, "inline tests are gone or changed: {}", some(tests))
            }
            Self::RewroteProtected { paths } => {
                write!(out, "the gate rewrote the protected {}", some(paths))
            }
            Self::KeptChanging { paths } => {
                write!(out, "changed during every run of the gate: {}", some(paths))
            }
            Self::StoppedAtExcused => {
                write!(out, "an excused failure may hide what comes after it")
            }
            Self::Recorded { words } => write!(out, "{words}"),
            Self::NoProof => write!(out, "no test shows that the change does anything"),
        }
    }
}
