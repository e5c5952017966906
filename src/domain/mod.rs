//! Data without I/O: events, the run's spec, messages, money, verdicts and expressions.
//!
//! Every other module may import this one, and it imports none of them. Most types here are
//! written to the journal, so their JSON may gain fields and must never lose or rename one.

mod alert;
mod call;
mod change;
mod copy;
mod directive;
mod doubt;
mod error;
mod event;
pub mod expr;
mod inner;
pub mod json;
mod limits;
mod mcp;
mod measure;
mod message;
mod model_spec;
mod money;
mod opening;
mod pause;
mod program;
mod proof;
mod reading;
mod reason;
mod sandbox;
mod spec;
mod successors;
mod task;
pub mod test_name;
pub mod text;
mod tuning;
pub mod units;
mod verdict;

pub use alert::{Alert, Percent};
pub use call::{CallStatus, Effect};
pub use change::{Author, Change, Displaced, Entry, Files, HardLinks};
pub use copy::{Furnishing, WorkingCopy};
pub use directive::{Answer, Directive, Question};
pub use doubt::Doubt;
pub use error::{Context, Error, LogFailure, Result};
pub use event::{
    Ending, Event, FORMAT_VERSION, Handover, Parent, Purpose, REQUEST_CHAINS, Record, Speaker,
    Splice,
};
pub use inner::{Inner, InnerKind};
pub use limits::{Limits, StopCondition};
pub use mcp::{McpServer, McpTool, PROJECT_SERVERS_FILE};
pub use measure::{Trend, broke_a_test, flipped_tests, trend};
pub use message::{Call, MAX_TOOL_NAME_BYTES, Native, Reply, ToolDef};
pub use model_spec::{ModelInfo, ModelKind, ModelSpec};
pub use money::{Billing, LongRates, Price, Usage, Usd};
pub use opening::{InstructionSource, Instructions, Opening};
pub use pause::{Activity, PauseCause};
pub use program::{FileAccess, Helper, HelperKind, LAST_OUTPUT, Program, ProgramTool, Type};
pub use proof::{NewTests, Proof, fixed_tests};
pub use reading::{Cutoff, FailedTest, Reading, Suite, SuiteStatus};
pub use reason::{Evidence, Reason};
pub use sandbox::{Container, Sandbox, Scope};
pub use spec::{
    Check, Cycles, Judge, PROJECT_FILE, Ratchet, Spec, StopAt, Style, VerifyWhen, Worktree,
};
pub use successors::Successors;
pub use task::{Task, TaskAccess};
pub use tuning::{Effort, ModelSettings, Tuning};
pub use verdict::{Condition, StageKind, StageResult, Status, Verdict};
