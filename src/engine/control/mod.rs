//! The run's end of the line to the person: the directives that have arrived, and the pace.
//!
//! Directives come from a [`Handle`] in this process or from the inbox file. They queue here and
//! are followed between two actions, in [`steering`](super::steering). Only an interruption or a
//! cancel acts sooner, by abandoning the work that [`Control::guard`] is awaiting.

mod handle;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{self, UnboundedReceiver};

pub use handle::Handle;

use super::Attendance;
use super::breakpoint::Hits;
use crate::domain::{Answer, Directive};
use crate::host;
use crate::state::RunState;
use crate::store::Inbox;

/// Soon enough to feel immediate, and rare enough to cost nothing while the run is idle.
const INBOX_POLL: Duration = Duration::from_millis(100);
/// The journal counts whole milliseconds. Waking this much late makes sure that it, too, finds the
/// time limit reached.
const CLOCK_SLACK_MS: u64 = 2;

pub struct Control {
    handle: Handle,
    from_handles: UnboundedReceiver<Directive>,
    inbox: Inbox,
    inbox_read_at: Instant,
    queue: VecDeque<Directive>,

    pub attendance: Attendance,
    pub pace: Pace,
    /// The person has let the coming activity go ahead, whatever the pace.
    pub released: bool,
    pub cancelled: bool,
    pub hits: Hits,
    /// The answer that a resumed run brings to the question that it ended on.
    pub brought_answer: Option<Answer>,
}

/// Where the run pauses next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Only at a breakpoint.
    Run,
    /// Before the next step.
    Step,
    /// Before the next activity.
    Pause,
}

/// Why work in flight was abandoned.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Halt {
    #[strum(to_string = "interrupted by the person")]
    Person,
    #[strum(to_string = "interrupted by the run's time limit")]
    Timeout,
}

/// How a wait ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Waited {
    ToTheEnd,
    CutShort,
}

impl Control {
    pub fn new(inbox: Inbox, attendance: Attendance, pace: Pace) -> Self {
        let (sender, from_handles) = mpsc::unbounded_channel();
        Self {
            handle: Handle::new(sender),
            from_handles,
            inbox,
            inbox_read_at: Instant::now(),
            queue: VecDeque::new(),
            attendance,
            pace,
            released: false,
            cancelled: false,
            hits: Hits::default(),
            brought_answer: None,
        }
    }

    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    /// The next directive, if one has arrived.
    pub fn poll(&mut self) -> Option<Directive> {
        self.collect();
        self.queue.pop_front()
    }

    /// The next directive, whenever it arrives.
    pub async fn receive(&mut self) -> Directive {
        loop {
            if let Some(directive) = self.poll() {
                return directive;
            }
            self.listen().await;
        }
    }

    /// Awaits work, unless the person interrupts it or the run's time runs out.
    pub async fn guard<T>(
        &mut self,
        state: &RunState,
        work: impl Future<Output = T>,
    ) -> Result<T, Halt> {
        let deadline = tokio::time::sleep(time_left(state));
        tokio::pin!(work, deadline);
        loop {
            tokio::select! {
                // Work that is done counts, even if its time ran out in the same moment.
                biased;
                done = &mut work => return Ok(done),
                () = &mut deadline => return Err(Halt::Timeout),
                () = self.listen() => {}
            }
            if self.has(|it| matches!(it, Directive::Interrupt | Directive::Cancel)) {
                // An interruption with a message goes straight on. One without waits for more.
                if !self.has(|it| matches!(it, Directive::Message(_))) {
                    self.pace = Pace::Pause;
                }
                return Err(Halt::Person);
            }
        }
    }

    /// Waits with a countdown. A pause or another model makes the wait pointless, and ends it.
    pub async fn wait(&mut self, state: &RunState, why: &str, time: Duration) -> Waited {
        self.handle.announce(why);
        self.handle.count_down(Some(time));
        let started = Instant::now();
        while !self.has(|it| matches!(it, Directive::Pause | Directive::SwitchModel(_))) {
            let Some(left) = time.checked_sub(started.elapsed()) else {
                return Waited::ToTheEnd;
            };
            // Each nap is long enough for the guard to read the inbox once.
            let nap = tokio::time::sleep(left.min(2 * INBOX_POLL));
            if self.guard(state, nap).await.is_err() {
                break;
            }
        }
        Waited::CutShort
    }

    fn has(&self, is_wanted: impl Fn(&Directive) -> bool) -> bool {
        self.queue.iter().any(is_wanted)
    }

    /// Waits for a directive from a handle, but no longer than until the inbox is due again.
    async fn listen(&mut self) {
        let heard = tokio::time::timeout(INBOX_POLL, self.from_handles.recv()).await;
        if let Ok(Some(directive)) = heard {
            self.queue.push_back(directive);
        }
        self.collect();
    }

    fn collect(&mut self) {
        while let Ok(directive) = self.from_handles.try_recv() {
            self.queue.push_back(directive);
        }
        if self.inbox_read_at.elapsed() >= INBOX_POLL {
            self.read_inbox();
        }
    }

    /// Reads it now, although it is not due.
    pub fn read_inbox(&mut self) {
        self.inbox_read_at = Instant::now();
        self.queue.extend(self.inbox.take());
    }
}

fn time_left(state: &RunState) -> Duration {
    match state.spec.limits.timeout_ms {
        // What a run does on its way out is allowed to overrun the limit.
        Some(limit) if state.stopping.is_none() => {
            let since_last_event = host::now_ms().saturating_sub(state.last_at);
            let used = state.totals.elapsed_ms.saturating_add(since_last_event);
            Duration::from_millis(limit.saturating_sub(used).saturating_add(CLOCK_SLACK_MS))
        }
        _ => Duration::MAX,
    }
}
