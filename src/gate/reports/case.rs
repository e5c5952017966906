//! One entry of a report, with the differences between runners taken out.

pub struct Case {
    pub name: String,
    /// The file, class or package of the test. It is empty if the runner names none.
    pub suite: String,
    pub outcome: CaseOutcome,
}

pub enum CaseOutcome {
    Passed,
    Skipped,
    Failed(Failure),
    /// The suite could not be loaded or set up, and a later report will call it by the same name.
    Unloaded,
    /// Something could not be loaded or set up, and no later report will have its name.
    UnloadedUntraceably,
    /// The runner began a test, and was stopped.
    Unfinished,
}

pub struct Failure {
    pub message: String,
    pub trace: String,
}

impl CaseOutcome {
    /// Of two entries about one test, the graver one counts.
    pub fn gravity(&self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Skipped => 1,
            Self::Failed(_) => 2,
            Self::Unloaded | Self::UnloadedUntraceably | Self::Unfinished => 3,
        }
    }
}
