//! Data without I/O: events, the run's spec, messages, money, verdicts and expressions.

mod change;
mod command;
mod error;
mod event;
pub mod expr;
pub mod json;
mod measure;
mod message;
mod model_spec;
mod money;
mod program;
mod spec;
pub mod text;
pub mod units;
mod verdict;

pub use change::{Author, Change, Entry, Files};
pub use command::{Answer, Command, Question};
pub use error::{Context, Error, Result};
pub use event::{
    Ending, Event, FORMAT_VERSION, Inner, InnerKind, Parent, Purpose, Record, Source, Splice, Task,
};
pub use measure::{Trend, trend};
pub use message::{Call, Native, Reply, ToolDef};
pub use model_spec::{AgentCli, ModelInfo, ModelSpec, Provider};
pub use money::{Billing, LongRates, Price, Usage, Usd};
pub use program::{LAST_OUTPUT, Program, ProgramTool, Type, built_in_parameters};
pub use spec::{
    Check, Cycles, Judge, Limits, Ratchet, Role, Sandbox, Scope, Spec, VerifyWhen, Worktree,
};
pub use verdict::{Condition, Evidence, Failure, Reason, Stage, StageKind, Tally, Verdict};
