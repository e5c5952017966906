//! Catches a gate that rewrites what it checks against, as `jest -u` does.

use crate::domain::{Author, Files, Result};
use crate::engine::checkpoints::Checkpoints;
use crate::engine::recorder::Recorder;
use crate::gate::Substitute;

impl Checkpoints {
    /// Puts back the protected files and parts that the gate has rewritten since the mark, and
    /// returns their paths. The gate's changes must have been recorded.
    pub fn undo_gate_rewrites(
        &mut self,
        recorder: &mut Recorder,
        since: usize,
    ) -> Result<Vec<String>> {
        let state = recorder.state();
        let project = self.project(state);
        let mut rewritten = Vec::new();
        let mut repairs = Files::new();
        for change in state.files.since(since) {
            let path = &change.path;
            if change.by != Author::Gate || project.original_entry(path).is_none() {
                continue;
            }
            let Some(breach) = self.breach_in(path, change.after.as_ref(), &project)? else {
                continue;
            };
            rewritten.push(path.clone());
            // The end of a swap brings the model's version back in any case.
            if !state.files.set_aside.contains_key(path) {
                let repair = match breach.repair {
                    // What the model had added before the gate ran is not the gate's doing.
                    Substitute::Original => change.before.clone(),
                    spliced => project.entry_for(path, &spliced)?,
                };
                repairs.insert(path.clone(), repair);
            }
        }
        // Under the gate's own name the two changes cancel out, and no revert brings one back.
        self.put(recorder, Author::Gate, &repairs)?;
        Ok(rewritten)
    }
}
