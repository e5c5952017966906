//! The line between a live run and the people who watch it: commands in, and what is happening now out.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use crate::domain::{Directive, text};
use crate::host;
use crate::state::RunState;
use crate::store::Inbox;

const INBOX_POLL: Duration = Duration::from_millis(100);
const MAX_LIVE_TEXT: usize = 16 << 10;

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

#[derive(Clone)]
pub struct Handle {
    commands: mpsc::UnboundedSender<Directive>,
    live: Arc<Mutex<Live>>,
}

impl Handle {
    pub fn send(&self, command: Directive) {
        // A run that has ended takes no commands.
        let _ = self.commands.send(command);
    }

    pub fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn announce(&self, doing: &str, until: Option<Instant>) {
        *self.live() = Live {
            doing: doing.to_owned(),
            since: Instant::now(),
            until,
            text: String::new(),
        };
    }

    pub(super) fn append(&self, more: &str) {
        let mut live = self.live();
        live.text.push_str(text::tail(more, MAX_LIVE_TEXT));
        if live.text.len() > 2 * MAX_LIVE_TEXT {
            live.text = text::tail(&live.text, MAX_LIVE_TEXT).to_owned();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    Run,
    /// Pause before the next step.
    Step,
    /// Pause before the next phase.
    Pause,
}

/// Why work in flight was abandoned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Halt {
    Person,
    Timeout,
}

impl Halt {
    pub fn words(self) -> &'static str {
        match self {
            Self::Person => "interrupted by the person",
            Self::Timeout => "interrupted by the run's time limit",
        }
    }
}

pub(super) struct Control {
    pub handle: Handle,
    commands: mpsc::UnboundedReceiver<Directive>,
    inbox: Inbox,
    inbox_read: Instant,
    /// Commands that wait for the next control point.
    queue: VecDeque<Directive>,
    pub pace: Pace,
    /// The person has let the coming phase go ahead.
    pub released: bool,
    pub cancelled: bool,
    /// Where each breakpoint last hit, so that it does not hit there again.
    pub hits: super::breakpoint::Hits,
}

impl Control {
    pub fn new(inbox: Inbox, paused: bool) -> Self {
        let (sender, commands) = mpsc::unbounded_channel();
        let live = Live {
            doing: String::new(),
            since: Instant::now(),
            until: None,
            text: String::new(),
        };
        let handle = Handle {
            commands: sender,
            live: Arc::new(Mutex::new(live)),
        };
        let (pace, (queue, hits)) = (
            if paused { Pace::Pause } else { Pace::Run },
            Default::default(),
        );
        Self {
            handle,
            commands,
            inbox,
            inbox_read: Instant::now(),
            queue,
            pace,
            released: false,
            cancelled: false,
            hits,
        }
    }

    /// The next command that has already arrived.
    pub fn take(&mut self) -> Option<Directive> {
        self.collect();
        self.queue.pop_front()
    }

    pub async fn wait(&mut self) -> Directive {
        loop {
            match self.take() {
                Some(command) => return command,
                None => self.listen().await,
            }
        }
    }

    fn collect(&mut self) {
        self.queue
            .extend(std::iter::from_fn(|| self.commands.try_recv().ok()));
        if self.inbox_read.elapsed() >= INBOX_POLL {
            self.inbox_read = Instant::now();
            self.queue.extend(self.inbox.take());
        }
    }

    async fn listen(&mut self) {
        let heard = tokio::time::timeout(INBOX_POLL, self.commands.recv()).await;
        self.queue.extend(heard.ok().flatten());
        self.collect();
    }

    /// Sleeps, and says whether it slept to the end. A pause or another model makes the wait pointless.
    pub async fn sleep(&mut self, state: &RunState, time: Duration) -> bool {
        let ends_it =
            |command: &Directive| matches!(command, Directive::Pause | Directive::SwitchModel(_));
        let started = Instant::now();
        while !self.queue.iter().any(ends_it) {
            let Some(left) = time.checked_sub(started.elapsed()) else {
                return true;
            };
            if self
                .guard(state, tokio::time::sleep(left.min(2 * INBOX_POLL)))
                .await
                .is_err()
            {
                break;
            }
        }
        false
    }

    /// Awaits work unless it is interrupted, cancelled or out of time. Other commands wait until it is over.
    pub async fn guard<T>(
        &mut self,
        state: &RunState,
        work: impl Future<Output = T>,
    ) -> Result<T, Halt> {
        let used = state.totals.elapsed_ms + host::now_ms().saturating_sub(state.last_at);
        // What a run does on its way out is allowed to overrun the limit.
        let left = state
            .spec
            .limits
            .timeout_ms
            .filter(|_| state.stopping.is_none())
            .map(|limit| limit.saturating_sub(used) + 2);
        let deadline = tokio::time::sleep(left.map_or(Duration::MAX, Duration::from_millis));
        tokio::pin!(work, deadline);
        loop {
            tokio::select! {
                biased;
                done = &mut work => return Ok(done),
                () = &mut deadline => return Err(Halt::Timeout),
                () = self.listen() => {}
            }
            if self
                .queue
                .iter()
                .any(|command| matches!(command, Directive::Interrupt | Directive::Cancel))
            {
                // An interruption with a message goes straight on; one without waits for the person.
                if !self
                    .queue
                    .iter()
                    .any(|command| matches!(command, Directive::Message(_)))
                {
                    self.pace = Pace::Pause;
                }
                return Err(Halt::Person);
            }
        }
    }
}
