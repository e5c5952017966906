//! What a pending call would do to its file, for a screen to show before it runs.
//!
//! This needs only the spec and the workdir, so it works for a run in another process too.

use std::collections::HashMap;

use super::{Invocation, Offering, Proposal, Toolbox};
use crate::domain::{Call, LogFailure, Spec};
use crate::workspace::Confined;

/// `None` for a call that edits no file, and for an edit that would be refused.
pub fn preview_edit(spec: &Spec, call: &Call, files: &Confined) -> Option<Proposal> {
    let toolbox = Toolbox::open(spec, HashMap::new()).or_log("open the tools for a preview")?;
    match toolbox.resolve(call, Offering::All) {
        Ok(Invocation::EditsFile(edit)) => edit.propose(files).ok(),
        _ => None,
    }
}
