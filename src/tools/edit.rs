//! A call that would change a file: what the file's bytes become, or why they must stay.
//!
//! Nothing here writes. The engine does that, once protection has seen the [`Proposal`].

use std::io::ErrorKind;

use super::arguments::Arguments;
use super::paths::{resolve, unreadable};
use crate::workspace::{Confined, MAX_FILE};

pub struct Edit {
    /// The path as the model gave it.
    pub path: String,
    rule: EditRule,
    arguments: Arguments,
}

/// What sets one editing tool apart from the others.
#[derive(Clone, Copy)]
pub struct EditRule {
    /// Says what was done to the file, such as "wrote".
    pub verb: &'static str,
    /// Whether a file that does not exist counts as an empty one.
    pub creates_files: bool,
    /// The file's next contents, given its present ones. The error is what the model is told.
    pub apply: fn(&Arguments, &[u8]) -> Result<Edited, String>,
}

/// What an [`EditRule`] makes of a file.
pub struct Edited {
    pub text: String,
    /// What the model is shown of the result. It may be empty.
    pub shown: String,
}

/// An edit that has been worked out and not yet made.
pub struct Proposal {
    /// The real path below the workdir.
    pub path: String,
    /// `None` when the file does not exist.
    pub before: Option<Vec<u8>>,
    pub after: String,
    shown: String,
}

impl Edit {
    pub(super) fn new(rule: EditRule, arguments: Arguments) -> Self {
        Self {
            path: arguments.text("path"),
            rule,
            arguments,
        }
    }

    /// Works the edit out from the file as it is. The error is what the model is told.
    pub fn propose(&self, files: &Confined) -> Result<Proposal, String> {
        if self.path.ends_with('/') {
            return Err(format!(
                "{} names a folder; folders are made when a file is written into them",
                self.path
            ));
        }
        let path = resolve(files, &self.path)?;
        let before = match files.read(&path) {
            Ok(bytes) => Some(bytes),
            Err(cause) if cause.kind() == ErrorKind::NotFound && self.rule.creates_files => None,
            Err(cause) => return Err(unreadable(files, &self.path, &cause)),
        };
        let Edited { text: after, shown } =
            self.applied_to(before.as_deref().unwrap_or_default())?;
        // A checkpoint could not hold it, so it could never be undone.
        if after.len() as u64 > MAX_FILE {
            return Err(format!("{path} would be over 16 MiB"));
        }
        Ok(Proposal {
            path,
            before,
            after,
            shown,
        })
    }

    pub(super) fn applied_to(&self, contents: &[u8]) -> Result<Edited, String> {
        (self.rule.apply)(&self.arguments, contents)
    }

    /// What the model is told once the proposal has been written.
    pub fn report(&self, proposal: &Proposal) -> String {
        let mut report = format!("{} {}", self.rule.verb, proposal.path);
        if proposal.before.as_deref() == Some(proposal.after.as_bytes()) {
            report += ", which changed nothing";
        }
        if !proposal.shown.is_empty() {
            report += &format!("\n{}", proposal.shown);
        }
        report
    }

    /// Whether what the model does not repeat of the file is lost.
    pub fn replaces_the_file(&self) -> bool {
        self.rule.creates_files
    }
}
