//! Pure folds over a journal.
//!
//! Live view, attach, replay, resume and fork all read a run through these, so they cannot
//! disagree. There are three, by who needs them:
//!
//! - [`RunState`] is what the engine decides from. It carries the [`Timeline`], a small summary
//!   of each step that is there to be shown, and that `next` never reads.
//! - [`Conversation`] is what the model is sent.
//! - [`Detail`] is all of one step, folded from that step's events when someone looks at it.

mod alerts;
mod conversation;
mod detail;
mod files;
mod fold;
mod gate;
mod limit;
mod outcome;
mod remark;
mod restarts;
mod run;
mod safekeeping;
mod servers;
mod stall;
mod stopping;
mod timeline;
mod turn;

pub use conversation::{Conversation, Exchange, ExchangeSize, MASKED};
pub use detail::{CallDetail, Detail};
pub use files::{Drift, FileLog, LoggedChange, Undo};
pub use gate::{Excuses, Expected, RUNS_TO_SHOW_A_HABIT, RedTeam};
pub use limit::describe_limit;
pub use outcome::{Outcome, StepResult};
pub use remark::Remark;
pub use run::{RunState, TaskReport, Totals};
pub use stopping::{Stopping, WindDown};
pub use timeline::{Mark, StepSummary, Timeline};
pub use turn::{LastWord, Phase};
