//! Sessions: the runs of a program that share a name, and hand on its state and their spend.
//!
//! Each use of a session is a sitting. It goes on in the latest run where it can, and otherwise
//! starts a new run from that one's state.

use crate::app::SessionUse;
use crate::domain::{Error, Program, Reason, Result, Spec, Type};
use crate::engine::Amendments;
use crate::host::Dirs;
use crate::model::located;
use crate::state::RunState;
use crate::store::{self, Reader};

/// The latest run of the spec's session in its workdir. One whose state does not fit the program
/// any more is refused.
pub(super) fn latest_run(
    dirs: &Dirs,
    spec: &Spec,
    session_use: SessionUse,
) -> Result<Option<RunState>> {
    let (Some(name), Some(program)) = (&spec.session, &spec.program) else {
        return Ok(None);
    };
    let latest = store::list(dirs)
        .into_iter()
        .find(|run| run.session.as_ref() == Some(name) && run.belongs_to(&spec.workdir));
    let Some(latest) = latest else {
        return match session_use {
            SessionUse::Continue => Ok(None),
            SessionUse::Switch => Err(unknown_session(name, spec)),
        };
    };
    let mut earlier = Reader::load(&dirs.journal(&latest.run))?.into_state();
    // A call that a crash left unanswered may have been billed.
    if let Some(request) = earlier.in_flight.take() {
        earlier.totals.cost += request.reserved.unwrap_or_default();
    }
    if let Some(stored) = &earlier.spec.program {
        check_state_fits(name, stored, program)?;
    }
    Ok(Some(earlier))
}

/// The same conversation goes on unless it has finished, or the loop is no longer the same one.
pub(super) fn keeps_its_conversation(earlier: &RunState, spec: &Spec) -> bool {
    let finished = earlier
        .ending
        .as_ref()
        .is_some_and(|ending| ending.reason == Reason::GoalMet);
    let comparable = Spec {
        model: earlier.spec.model.clone(),
        limits: earlier.spec.limits,
        price: earlier.spec.price,
        withheld: earlier.spec.withheld.clone(),
        mcp_servers: earlier.spec.mcp_servers.clone(),
        ..spec.under_the_rules_of(&earlier.spec)
    };
    !finished && comparable == earlier.spec
}

/// What changes when a sitting goes on in the earlier run.
pub(super) fn next_sitting(earlier: &RunState, spec: &Spec) -> Amendments {
    // A run counts from its start, and each sitting gets the whole allowance of steps and time.
    // The budget is the session's, so it is not renewed.
    let mut limits = spec.limits;
    if limits.max_steps != 0 {
        limits.max_steps = limits.max_steps.saturating_add(earlier.step());
    }
    if let Some(timeout_ms) = &mut limits.timeout_ms {
        *timeout_ms += earlier.totals.elapsed_ms;
    }
    let mut amendments = Amendments {
        price: spec.price,
        limits: limits.as_conditions(),
        ..Amendments::default()
    };
    // Naming a script again would play it again from its first reply.
    if located(&spec.model) != earlier.model.spec.as_str() {
        amendments.model = Some(spec.model.clone());
    }
    amendments
}

fn unknown_session(name: &str, spec: &Spec) -> Error {
    let workdir = spec.workdir.display();
    Error::input(format!("there is no session `{name}` in {workdir}")).help(format!(
        "start it with `spinloop-tui run FILE.loop --session-id {name}`"
    ))
}

fn check_state_fits(session: &str, stored: &Program, asked: &Program) -> Result<()> {
    let stored = Type::of(&stored.state);
    let asked = Type::of(&asked.state);
    let Some(difference) = first_difference("state", &stored, &asked) else {
        return Ok(());
    };
    let message = format!("the program no longer fits session `{session}`: {difference}");
    Err(Error::input(message)
        .help("change the state block back, or start a new session with another --session-id"))
}

/// Says how the type at `path` has changed. The order of an object's fields is no change.
fn first_difference(path: &str, stored: &Type, asked: &Type) -> Option<String> {
    let (Type::Object(stored_fields), Type::Object(asked_fields)) = (stored, asked) else {
        if stored == asked {
            return None;
        }
        return Some(format!("`{path}` was {stored} and is now {asked}"));
    };
    for (name, stored) in stored_fields {
        let path = format!("{path}.{name}");
        let Some(asked) = field(asked_fields, name) else {
            return Some(format!("`{path}` is gone"));
        };
        if let Some(difference) = first_difference(&path, stored, asked) {
            return Some(difference);
        }
    }
    for (name, _) in asked_fields {
        if field(stored_fields, name).is_none() {
            return Some(format!("`{path}.{name}` is new"));
        }
    }
    None
}

fn field<'a>(fields: &'a [(String, Type)], wanted: &str) -> Option<&'a Type> {
    let (_, field_type) = fields.iter().find(|(name, _)| name == wanted)?;
    Some(field_type)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::domain::Limits;

    fn difference(stored: Value, asked: Value) -> Option<String> {
        first_difference("state", &Type::of(&stored), &Type::of(&asked))
    }

    #[test]
    fn a_sitting_gets_its_timeout_to_the_millisecond() {
        let mut earlier = RunState::new("earlier");
        earlier.totals.elapsed_ms = 250;
        let mut spec = Spec::default();
        spec.limits.timeout_ms = Some(3_659_000);

        let mut limits = Limits::default();
        for condition in next_sitting(&earlier, &spec).limits {
            limits.set(condition);
        }

        assert_eq!(limits.timeout_ms, Some(3_659_250));
    }

    #[test]
    fn other_values_in_another_order_still_fit() {
        let stored = json!({"tries": 0, "note": ""});

        assert_eq!(difference(stored, json!({"note": "a", "tries": 5})), None);
    }

    #[test]
    fn a_field_that_is_gone_is_named_by_its_path() {
        let found = difference(json!({"best": {"score": 0}}), json!({"best": {}}));

        assert_eq!(found.as_deref(), Some("`state.best.score` is gone"));
    }

    #[test]
    fn a_field_that_is_new_is_named() {
        let found = difference(json!({"tries": 0}), json!({"tries": 0, "note": ""}));

        assert_eq!(found.as_deref(), Some("`state.note` is new"));
    }
}
