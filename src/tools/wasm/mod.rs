//! Tools that need no trust, because their code runs in a WebAssembly interpreter.
//!
//! A module can do only what `runtime/wasi` does for it, and that opens no socket, starts no
//! process and writes no file. What a module writes is kept in memory, and handed to the engine as
//! [drafts](super::Draft) once it has succeeded. So protection and checkpoints treat it as they do
//! any edit, and a module that is stopped leaves nothing half done.
//!
//! - `helper.rs` reads a program's helper, and pins it by its contents.
//! - `modules.rs` loads all that a run needs, before anything is spent.
//! - `job.rs` says what goes into one run of a module, and what comes out.
//! - `javascript.rs` makes such a job of a script, and `node_imports.rs` answers its imports.
//! - `runtime` carries it out. It serves WASI itself, because a library for that passes calls on
//!   to the real disk, where a write could not be checked first or taken back.

mod helper;
mod javascript;
#[cfg_attr(not(feature = "wasm"), allow(dead_code))]
mod job;
mod modules;
mod node_imports;
#[cfg_attr(not(feature = "wasm"), path = "no_runtime.rs")]
mod runtime;

pub use helper::pin_helper;
pub use job::{Exited, Printed};
pub use modules::{Modules, uses_modules};
