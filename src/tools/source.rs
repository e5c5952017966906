//! What a source of tools is. Each is one file, and one row of [`SOURCES`].
//!
//! Opening a source does no I/O. It reads its definitions from the run's [`Spec`], so a resumed
//! run, a fork and a screen that only watches all see the tools that the model saw. A source that
//! needs a process or a connection is lent it with each call.

use std::collections::HashMap;

use super::tool::Tool;
use super::{SOURCES, ToolFn};
use crate::domain::{Result, Spec};

/// Adds its tools to those of the sources before it.
pub type ToolSource = fn(&mut Supplies, &mut Vec<Tool>) -> Result<()>;

/// What sources are opened from.
pub struct Supplies<'spec> {
    pub spec: &'spec Spec,
    /// The code of the spec's `functions`, by name, which no journal can hold.
    pub closures: HashMap<String, ToolFn>,
}

pub fn open_all(mut supplies: Supplies) -> Result<Vec<Tool>> {
    let mut tools = Vec::new();
    for source in SOURCES {
        source(&mut supplies, &mut tools)?;
    }
    Ok(tools)
}
