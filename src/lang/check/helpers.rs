//! The files that `wasm` and `script` bodies name.

use std::path::Path;

use crate::domain::Helper;
use crate::lang::ast::HelperSyntax;
use crate::lang::diagnostic::Diagnostics;
use crate::tools;

/// `folder` is the program's own. A helper that is in error gets a stand-in.
pub fn lower(syntax: &HelperSyntax, folder: &Path, diagnostics: &mut Diagnostics) -> Helper {
    let HelperSyntax { kind, path, files } = syntax;
    tools::pin_helper(*kind, &folder.join(&path.value), *files).unwrap_or_else(|error| {
        let message = format!("cannot use `{}`: {}", path.value, error.message());
        let label = match error.fixes() {
            [] => "the path is relative to this program's file".to_owned(),
            fixes => fixes.join("; "),
        };
        diagnostics.error(&path.span, message, label);
        Helper {
            kind: *kind,
            path: path.value.clone().into(),
            sha256: String::new(),
            files: *files,
        }
    })
}
