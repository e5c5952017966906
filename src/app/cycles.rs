//! Sets up a prompt cycle, and finds the model for each of its roles.

use super::App;
use crate::domain::{Cycles, LogFailure, Result, Spec};
use crate::improve::{self, Role};

/// A prompt that six rewrites have not mended needs a person.
pub const DEFAULT_MAX_CYCLES: u32 = 6;
/// One unchanged prompt may be chance. Two in a row mean that the rewriter has nothing to add.
pub const DEFAULT_NO_PROGRESS_STOP: u32 = 2;

/// Writes a task into `prompt.md`, and makes `spec` a cycle that improves it.
///
/// The spec's model plays every role. Without one, each role takes its first model from the menu,
/// and is left for the picker if that cannot be reached.
pub fn on_task(app: &App, task: &str, mut spec: Spec) -> Result<Spec> {
    improve::replace_prompt(&spec.workdir, &improve::prompt_for(task))?;
    let menu = app.config.menu();
    let models = Role::ALL.map(|role| {
        if spec.model.is_empty() {
            reachable_model(menu.first(role)).unwrap_or_default()
        } else {
            spec.model.clone()
        }
    });
    let cycles = Cycles {
        max_cycles: DEFAULT_MAX_CYCLES,
        no_progress_stop: DEFAULT_NO_PROGRESS_STOP,
        every_ms: 0,
        models,
    };
    improve::prepare(&mut spec, cycles)?;
    Ok(spec)
}

/// The spec of a model from the menu, unless it cannot be reached from this machine.
pub fn reachable_model(name: &str) -> Option<String> {
    let spec = improve::model_spec(name);
    improve::check_reachable(&spec).or_log("reach a utility's model")?;
    Some(spec)
}
