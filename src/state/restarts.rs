//! How often the model has started afresh, and what it is to be told of its earlier attempts.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Restarts {
    /// Since the work last got better, or the person last stepped in.
    pub in_vain: u32,
    /// How many of the run's next models have been handed it.
    pub handovers: usize,
    /// The latest of them, until it has been seated.
    pub successor: Option<String>,
    /// What has failed, for the opening of the latest conversation.
    pub note: Option<String>,
    /// What the model has asked to see, the latest first: a path, and perhaps a line from 1.
    pub read: Vec<(String, Option<usize>)>,
}
