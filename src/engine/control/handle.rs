//! The watchers' end of the line to a live run: directives go in, and its live activity comes out.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;

use crate::domain::{Directive, text};

/// More than a screen shows, and little enough to copy for each frame.
const LIVE_TEXT_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub struct Handle {
    directives: UnboundedSender<Directive>,
    live: Arc<Mutex<Live>>,
}

/// What is in flight. It is never stored; only its result is.
#[derive(Clone, Debug)]
pub struct Live {
    pub doing: String,
    pub since: Instant,
    /// The end of a wait.
    pub until: Option<Instant>,
    /// The end of the reply or the output so far.
    pub text: String,
}

impl Live {
    fn begin(doing: &str) -> Self {
        Self {
            doing: doing.to_owned(),
            since: Instant::now(),
            until: None,
            text: String::new(),
        }
    }
}

impl Handle {
    pub(super) fn new(directives: UnboundedSender<Directive>) -> Self {
        Self {
            directives,
            live: Arc::new(Mutex::new(Live::begin(""))),
        }
    }

    pub fn send(&self, directive: Directive) {
        if let Err(unsent) = self.directives.send(directive) {
            log::debug!("the run has ended, so it ignores {:?}", unsent.0);
        }
    }

    pub fn live(&self) -> MutexGuard<'_, Live> {
        // It is only ever shown, so it is good enough even after a panic.
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Says what the run has begun to do.
    pub(in crate::engine) fn announce(&self, doing: &str) {
        *self.live() = Live::begin(doing);
    }

    /// Shows a countdown, or takes it away.
    pub(in crate::engine) fn count_down(&self, time: Option<Duration>) {
        self.live().until = time.and_then(|time| Instant::now().checked_add(time));
    }

    pub(in crate::engine) fn append(&self, more: &str) {
        let mut live = self.live();
        live.text.push_str(text::tail(more, LIVE_TEXT_BYTES));
        // It may grow to twice the size, so that it is not copied for every word.
        if live.text.len() > 2 * LIVE_TEXT_BYTES {
            live.text = text::tail(&live.text, LIVE_TEXT_BYTES).to_owned();
        }
    }

    /// Appends a command's output.
    pub(in crate::engine) fn append_bytes(&self, more: &[u8]) {
        self.append(&String::from_utf8_lossy(more));
    }
}
