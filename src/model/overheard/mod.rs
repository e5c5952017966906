//! Another program's calls to a model, as they look to someone in between.
//!
//! The codecs write our own requests. These files read those of others, in the same wire formats,
//! and read the replies with the codecs' decoders. Nothing here does I/O.

mod cap;
mod news;
mod reply;
mod request;
mod tool_output;
mod wire;

pub use news::{CONVERSATION_FIELDS, CarriedResult, News};
pub use reply::{ReplyReader, UsageFilter};
pub use request::OverheardRequest;
pub use tool_output::ToolOutput;
pub use wire::{Wire, may_cost_money};
