//! What is left of a process once it has ended.

#[derive(Debug)]
pub struct Output {
    pub completion: Completion,
    /// Its standard output, with its standard error mixed in unless the job kept that apart.
    pub text: String,
    pub stderr: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// The status as a shell reports it, so 128 plus the number of a signal that ended it.
    Exited(i32),
    /// It was ended because its time was up.
    TimedOut,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.completion == Completion::Exited(0)
    }
}
