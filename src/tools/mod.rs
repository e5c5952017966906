//! The tools on offer, and what a call to one of them means.
//!
//! A run's [`Toolbox`] is filled by its sources: closures, the built-in tools, MCP servers and a
//! `.loop` program. It turns a model's call into an [`Invocation`], which is all that the engine
//! acts on.
//!
//! A tool never fails the run. Its error is the observation, and says how to do better.

mod arguments;
mod blocks;
mod built_in;
mod closure;
mod command;
mod dialect;
mod draft;
mod edit;
mod excerpt;
mod invocation;
mod mcp;
mod outline;
mod paths;
mod placeholder;
mod preview;
mod program;
mod schema;
mod source;
mod text_file;
mod tool;
mod toolbox;
mod wasm;

pub use blocks::{Aim, Project, new_files_in, translate as translate_blocks};
pub use built_in::{
    BuiltIn, GATE_LOG, READ_FILE, answer_observation, built_in, built_ins, is_a_path,
    offers_javascript,
};
pub use closure::ToolFn;
pub use draft::{Draft, Drafted};
pub use edit::{Edit, Proposal};
pub use invocation::{Execution, Invocation};
pub use mcp::{Allowance, Servers};
pub use outline::{Outline, Role, Syntax};
pub use preview::preview_edit;
pub use program::{SET_STATE, StateUpdate, condition_value, state_with_last_output};
pub use tool::{Approval, Observation, ToolContext};
pub use toolbox::{Offering, Toolbox};
pub use wasm::{Modules, pin_helper, uses_modules};

/// Every source. The model sees their tools in this order, and of two with one name the first.
/// The program comes last, because it chooses among the tools of all the others.
const SOURCES: &[source::ToolSource] = &[
    closure::add_tools,
    built_in::add_tools,
    mcp::add_tools,
    program::declare_tools,
];
