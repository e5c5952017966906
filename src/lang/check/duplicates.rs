//! The rule that blocks, fields, limits, tools and parameters share: each name appears once.

use std::collections::HashSet;

use crate::lang::ast::Identifier;
use crate::lang::diagnostic::Diagnostics;

/// Reports each name that has appeared before. `what` is the noun for it, such as "field".
pub fn refuse<'a>(
    names: impl Iterator<Item = &'a Identifier>,
    what: &str,
    diagnostics: &mut Diagnostics,
) {
    let mut seen = HashSet::new();
    for name in names {
        if !seen.insert(&name.value) {
            let message = format!("the {what} `{}` appears twice", name.value);
            diagnostics.error(&name.span, message, "keep one of them");
        }
    }
}
