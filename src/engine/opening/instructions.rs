//! The file in which a project tells agents how to work on it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::share_of_window;
use crate::domain::{Error, InstructionSource, Instructions, Result, Spec, text};
use crate::host::Secrets;
use crate::state::RunState;
use crate::workspace::{Confined, MAX_FILE};

/// The first of these that the workdir has, and that is not empty, is sent.
const USUAL_FILES: &[&str] = &["AGENTS.md", "CLAUDE.md"];

/// They are never masked, so they are paid for at every step.
const MAX_BYTES: usize = 16 << 10;

/// Refuses a named file that cannot be sent, before the run begins.
pub fn check_instructions(spec: &Spec) -> Result<()> {
    if let InstructionSource::File(path) = &spec.instructions
        && let Err(cause) = text_of(path, read_named(path))
    {
        return Err(Error::input(cause).help("give --instructions a text file"));
    }
    Ok(())
}

/// The error says why a file that is there cannot be sent.
pub fn read(state: &RunState, files: &Confined) -> Result<Option<Instructions>, String> {
    let (path, bytes) = match &state.spec.instructions {
        InstructionSource::File(path) => (path.as_path(), read_named(path)),
        InstructionSource::Usual if state.spec.file_tools => match find_usual(files) {
            Some(found) => found,
            None => return Ok(None),
        },
        InstructionSource::Usual | InstructionSource::None => return Ok(None),
    };
    let whole = text_of(path, bytes)?;
    let whole = Secrets::scrub_shapes(whole.trim());
    let sent = text::head(&whole, (share_of_window(state) / 2).min(MAX_BYTES));
    let from_workdir = path.strip_prefix(files.root()).unwrap_or(path);
    Ok((!sent.is_empty()).then(|| Instructions {
        path: from_workdir.display().to_string(),
        text: sent.replace("\r\n", "\n"),
        is_cut: sent.len() < whole.len(),
    }))
}

fn find_usual(files: &Confined) -> Option<(&'static Path, io::Result<Vec<u8>>)> {
    let mut attempts = USUAL_FILES
        .iter()
        .map(|name| (Path::new(*name), files.read(name)));
    attempts.find(|(_, read)| match read {
        Ok(bytes) => !bytes.trim_ascii().is_empty(),
        Err(cause) => cause.kind() != ErrorKind::NotFound,
    })
}

fn read_named(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    // A pipe could be read only once, and the check before the run would be that once.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > MAX_FILE {
        return Err(io::Error::other("it is larger than 16 MiB"));
    }
    fs::read(path)
}

fn text_of(path: &Path, bytes: io::Result<Vec<u8>>) -> Result<String, String> {
    let bytes = bytes.map_err(|cause| cause.to_string());
    let text = bytes.and_then(|bytes| text::decode(&bytes));
    text.map_err(|cause| format!("{} cannot be read: {cause}", path.display()))
}
