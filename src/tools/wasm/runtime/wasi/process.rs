//! All that the host keeps for one running module.

use super::descriptors::Descriptors;
use crate::tools::Draft;
use crate::tools::wasm::job::{Attachment, Fault, Printed};
use crate::tools::wasm::runtime::leash::Leash;
use crate::tools::wasm::runtime::overlay::{Denial, Overlay};

/// A longer output is an error, since a value that was cut short could still parse.
const MAX_PRINTED_MIB: usize = 4;

pub struct Process {
    pub leash: Leash,
    pub(super) arguments: Vec<String>,
    pub(super) attachments: Vec<(String, Attachment)>,
    pub(super) descriptors: Descriptors,
    pub(super) workdir: Workdir,
    pub(super) output: Output,
    pub(super) refusal: Option<String>,
}

/// Empty for a module that is granted no files.
pub struct Workdir(Option<Overlay>);

#[derive(Default)]
pub struct Output {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

#[derive(Clone, Copy)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Process {
    pub fn new(
        arguments: Vec<String>,
        input: Vec<u8>,
        attachments: Vec<(String, Attachment)>,
        files: Option<Overlay>,
        leash: Leash,
    ) -> Self {
        Self {
            leash,
            arguments,
            descriptors: Descriptors::new(input, !attachments.is_empty()),
            attachments,
            workdir: Workdir(files),
            output: Output::default(),
            refusal: None,
        }
    }

    pub fn into_results(self) -> (Printed, Vec<Draft>) {
        let printed = Printed {
            stdout: String::from_utf8_lossy(&self.output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&self.output.stderr).into_owned(),
            refusal: self.refusal,
        };
        let drafts = self.workdir.0.map(Overlay::into_drafts);
        (printed, drafts.unwrap_or_default())
    }
}

impl Workdir {
    pub fn files(&mut self) -> Result<&mut Overlay, Denial> {
        let refusal = || Denial::Refused("this tool is granted no files".to_owned());
        self.0.as_mut().ok_or_else(refusal)
    }
}

impl Output {
    pub fn print(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Fault> {
        if self.stdout.len() + self.stderr.len() + bytes.len() > MAX_PRINTED_MIB << 20 {
            let deed = format!("printed more than {MAX_PRINTED_MIB} MiB");
            return Err(Fault::Excess(deed));
        }
        match stream {
            Stream::Stdout => self.stdout.extend(bytes),
            Stream::Stderr => self.stderr.extend(bytes),
        }
        Ok(())
    }
}
