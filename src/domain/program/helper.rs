//! A tool's body that runs in WebAssembly: a compiled module, or a script.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Helper {
    pub kind: HelperKind,
    /// Where it was read from, as an absolute path.
    pub path: PathBuf,
    /// Of what it held then. The run uses those contents to its end, whatever becomes of the file.
    pub sha256: String,
    pub files: FileAccess,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HelperKind {
    /// A WASI command.
    Wasm,
    /// JavaScript, which QuickJS runs.
    Script,
}

/// What a module may do with the workdir.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileAccess {
    None,
    Read,
    Write,
}
