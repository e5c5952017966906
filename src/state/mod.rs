//! Pure folds over a journal. Live view, attach, replay, resume and fork all read a run through these.

mod conversation;
mod detail;
mod files;
mod gate;
mod outcome;

mod run;
mod stall;
mod timeline;

pub use conversation::{Conversation, Exchange};
pub use detail::{Detail, Remark};
pub use files::{Drift, FileLog};
pub use outcome::{Outcome, StepResult};
pub use run::{RunState, Stopping};
pub use timeline::{Mark, StepSummary, Totals};
