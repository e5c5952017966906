//! Finds the prompt cycle that `improve` should take up, in place of starting again.

use crate::domain::{LogFailure, Reason, Spec};
use crate::host::Dirs;
use crate::store::{self, Reader};

/// The id of the workdir's latest cycle, if it was cut short and `spec` is still the same loop.
pub(super) fn find(dirs: &Dirs, spec: &Spec) -> Option<String> {
    spec.cycles.as_ref()?;
    let latest = store::list(dirs)
        .into_iter()
        .find(|run| run.cycles && run.workdir == spec.workdir)?;
    let was_cut_short = matches!(
        latest.reason,
        None | Some(Reason::Cancelled | Reason::Error | Reason::NeedsHuman)
    );
    if !was_cut_short {
        return None;
    }
    let stored = Reader::load(&dirs.journal(&latest.run))
        .or_log("read the latest prompt cycle")?
        .into_state()
        .spec;
    is_same_cycle(&stored, spec).then_some(latest.run)
}

/// Other models and limits can take over a cycle, and its goal is the prompt that it rewrites.
/// Anything else, such as another gate or sandbox, makes it a new one.
fn is_same_cycle(stored: &Spec, asked: &Spec) -> bool {
    let comparable = Spec {
        goal: stored.goal.clone(),
        model: stored.model.clone(),
        limits: stored.limits,
        cycles: stored.cycles.clone(),
        mcp_servers: stored.mcp_servers.clone(),
        ..asked.under_the_rules_of(stored)
    };
    comparable == *stored
}
