//! String literals, which take JSON's escapes and, unlike JSON's, may span lines.

use super::grammar::{ParseNode, span_of};
use crate::lang::ast::Spanned;
use crate::lang::diagnostic::Diagnostic;

/// What JSON allows after a backslash.
const ESCAPES: &str = "\"\\/bfnrtu";

pub fn string(node: ParseNode<'_>) -> Result<Spanned<String>, Diagnostic> {
    let span = span_of(&node);
    check_escapes(node.as_str(), span.start)?;
    match serde_json::from_str(&with_controls_escaped(node.as_str())) {
        Ok(value) => Ok(Spanned { value, span }),
        // Every other mistake that JSON knows has been ruled out.
        Err(_) => Err(Diagnostic::error(
            &span,
            "this string has a broken `\\u` escape",
            "write four hex digits, like \\u00e9",
        )),
    }
}

/// `offset` is where the literal starts in the source.
fn check_escapes(literal: &str, offset: usize) -> Result<(), Diagnostic> {
    let mut characters = literal.char_indices();
    while let Some((position, character)) = characters.next() {
        if character == '\\'
            && let Some((_, escaped)) = characters.next()
            && !ESCAPES.contains(escaped)
        {
            return Err(unknown_escape(offset + position, escaped));
        }
    }
    Ok(())
}

fn unknown_escape(backslash: usize, escaped: char) -> Diagnostic {
    let span = backslash..backslash + 1 + escaped.len_utf8();
    // A line break would cut the message short.
    let shown = if escaped == '\n' { ' ' } else { escaped };
    Diagnostic::error(
        &span,
        format!("`\\{shown}` is not an escape"),
        "write `\\\\` for a backslash",
    )
}

/// JSON refuses a line break or a tab in a string, unless it is escaped.
fn with_controls_escaped(literal: &str) -> String {
    let mut json = String::with_capacity(literal.len());
    for character in literal.chars() {
        if character < ' ' {
            json.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            json.push(character);
        }
    }
    json
}
