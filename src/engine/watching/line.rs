//! What the proxy tells a watched run, and what it is told in return.

use bytes::Bytes;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;

use crate::domain::Reply;
use crate::model::overheard::OverheardRequest;
use crate::model::{Charge, RequestFailure};

pub const INTERRUPTED: &str = "the agent interrupted the call";

/// The proxy's end.
#[derive(Clone)]
pub struct Line(UnboundedSender<Report>);

/// The run's end.
pub struct Reports {
    received: UnboundedReceiver<Report>,
    /// For the receipts that the run gives out.
    pub(super) line: Line,
}

pub(super) enum Report {
    Arrived(Box<Arrival>, oneshot::Sender<Leave>),
    /// The call of this number is over.
    Finished(u64, Box<CallOutcome>),
    /// With how it failed, in words, if it did. Every call has been reported by then.
    AgentEnded(Option<String>),
}

/// A request of the agent's that could cost money.
pub struct Arrival {
    pub request: Result<OverheardRequest, UnreadRequest>,
    /// The name of the service that it is for.
    pub upstream: String,
    /// Those in its headers, which the journal has to leave out wherever else they turn up.
    pub keys: Vec<String>,
}

#[derive(Clone)]
pub struct UnreadRequest {
    /// Its method and path, without the query.
    pub route: String,
    pub why: String,
}

pub enum Leave {
    Pass(Pass),
    /// It goes on as it came, and nobody reads its reply.
    PassUnread,
    /// For this reason, which the agent is to show.
    Refused(String),
    /// The same, but money is not what is lacking. Told that it was, Claude Code would go on with
    /// another model.
    Invalid(String),
}

pub struct Pass {
    /// To be sent in place of the one that came, if the budget has had to change that.
    pub capped_body: Option<Bytes>,
    /// We have asked for the usage, and the client does not expect it.
    pub hides_usage: bool,
    pub receipt: Receipt,
}

/// How a call went.
pub struct CallOutcome {
    pub reply: Result<Reply, RequestFailure>,
    /// The words that had arrived of a reply that broke off.
    pub partial: String,
    pub received_bytes: usize,
}

impl From<RequestFailure> for CallOutcome {
    fn from(failure: RequestFailure) -> Self {
        Self {
            reply: Err(failure),
            partial: String::new(),
            received_bytes: 0,
        }
    }
}

/// Has to be handed in when its call is over. One that is dropped hands itself in, so no money
/// stays set aside for a call that nobody remembers.
pub struct Receipt {
    number: u64,
    /// `None` once it has been handed in.
    line: Option<Line>,
    /// What the call has cost if it gets no further.
    charge: Charge,
}

impl Line {
    pub fn open() -> (Self, Reports) {
        let (sender, received) = mpsc::unbounded_channel();
        let line = Self(sender);
        (line.clone(), Reports { received, line })
    }

    /// Takes as long as the run is paused. Dropping the future withdraws the request.
    pub async fn ask_leave(&self, arrival: Arrival) -> Leave {
        let (leave, answer) = oneshot::channel();
        self.report(Report::Arrived(Box::new(arrival), leave));
        let gone = || Leave::Refused("the run has stopped recording".to_owned());
        answer.await.unwrap_or_else(|_| gone())
    }

    pub fn agent_ended(&self, failure: Option<String>) {
        self.report(Report::AgentEnded(failure));
    }

    fn report(&self, report: Report) {
        if self.0.send(report).is_err() {
            log::debug!("the run has ended, and takes no more reports");
        }
    }
}

impl Reports {
    pub(super) async fn next(&mut self) -> Report {
        // The channel cannot close, since this holds a sender of its own.
        let closed = || Report::AgentEnded(None);
        self.received.recv().await.unwrap_or_else(closed)
    }
}

impl Receipt {
    pub(super) fn new(number: u64, line: Line) -> Self {
        Self {
            number,
            line: Some(line),
            charge: Charge::Nothing,
        }
    }

    /// From now on the provider may bill the call, even if the agent hangs up.
    pub fn note_as_sent(&mut self) {
        self.charge = Charge::Unknown;
    }

    /// Only the first time counts.
    pub fn hand_in(&mut self, outcome: CallOutcome) {
        if let Some(line) = self.line.take() {
            line.report(Report::Finished(self.number, Box::new(outcome)));
        }
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let mut failure = RequestFailure::broken(INTERRUPTED);
        *failure.charge = self.charge;
        self.hand_in(failure.into());
    }
}
