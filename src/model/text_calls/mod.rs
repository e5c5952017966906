//! Finds the thoughts and calls that a model leaves in its text, as happens with small models and
//! with servers that do not know a model's markup.
//!
//! - Half a call never runs. It becomes a call whose arguments are text, which every tool refuses,
//!   so the model hears that it failed.
//! - A call that a model only thinks about, or quotes, is not made.
//! - A value arrives as it was written, down to its whitespace.
//! - Whenever the text is changed, the original is kept in [`Reply::raw`].
//!
//! [`scan`] walks the text and tells calls from quotations. Each file in [`family`] knows one
//! family's markup.

mod cursor;
mod family;
mod found;
mod invoke;
mod json;
mod literal;
mod python;
mod scan;
mod tagged;
#[cfg(test)]
mod tests;
mod thought;

use crate::domain::{Reply, ToolDef};

/// Moves the thoughts and calls in a reply's text to their own fields.
pub fn extract(reply: &mut Reply, tools: &[ToolDef]) {
    let original = reply.text.clone();
    // Thoughts go first, because a call that a model only thought about must not run.
    thought::extract(reply, tools);
    if reply.calls.is_empty() && !tools.is_empty() {
        let scanned = scan::scan(&reply.text, tools);
        if !scanned.places.is_empty() {
            reply.text = scanned.words;
            reply.calls = scanned.calls;
        }
    }
    if reply.text != original {
        reply.raw = Some(original);
        // The signed form of the reply does not have the calls that the results will answer.
        reply.native = None;
    }
}
