//! The option that lets the model run JavaScript.

use serde::{Deserialize, Serialize};

use crate::domain::Spec;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "tui", derive(clap::Args))]
#[serde(default)]
pub struct ScriptOptions {
    /// Let the model run its own JavaScript without asking, in WebAssembly
    #[cfg_attr(feature = "tui", arg(long))]
    pub scripts: bool,
}

impl ScriptOptions {
    pub(super) fn apply_to(&self, spec: &mut Spec) {
        spec.scripts |= self.scripts;
    }
}
