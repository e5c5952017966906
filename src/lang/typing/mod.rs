//! Gives each expression a type, and lowers it to the form that the engine evaluates.
//!
//! What passes here can meet a division by zero when it runs, but never a value of the wrong type.

mod calls;
mod checker;
mod names;
mod operators;

pub use calls::FUNCTIONS;
pub use checker::TypeChecker;
pub use names::advice_for_bare_name;
