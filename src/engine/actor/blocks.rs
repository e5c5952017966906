//! Reads a reply that is written in code blocks against the project as it is.

use super::TurnContext;
use crate::domain::{Reply, text};
use crate::gate::is_a_test;
use crate::model::call_ids;
use crate::tools::{self, Aim, Project};

/// Gives the reply the calls that its blocks stand for.
pub fn add_calls(reply: &mut Reply, context: &TurnContext) {
    // A server may have found calls in the text, although none were on offer. They stand, unless
    // their arguments may be cut off.
    if !reply.calls.is_empty() && !reply.cut_off {
        return;
    }
    let state = context.recorder.state();
    let files = context.checkpoints.files();
    let paths = files.paths_in_sight();

    let is_red = state.spec.has_checks() && !state.gate.last_passed();
    let project = Project {
        aim: Aim {
            goal: &state.spec.goal,
            feedback: state.gate.verdict.as_ref().map_or("", |it| it.feedback()),
        },
        paths: &paths,
        seen: &seen_among(&paths, context),
        created: &state.files.created(),
        read: &|path| text::decode(&files.read(&files.resolve(path).ok()?).ok()?).ok(),
        is_a_test,
        needs_work: is_red || !state.gate.acted,
    };
    tools::translate_blocks(reply, &project);
    call_ids::make_portable(reply);
}

/// The files that the opening has shown, and those that the model has read or written since.
fn seen_among(paths: &[String], context: &TurnContext) -> Vec<String> {
    let shown = &context.recorder.state().shown_at_first;
    let mut seen = shown.clone().unwrap_or_default();
    let exchanges = &context.recorder.conversation().exchanges;
    let replies = exchanges.iter().filter_map(|it| it.reply.as_ref());
    for call in replies.flat_map(|reply| &reply.calls) {
        if let Some(path) = call.arguments["path"].as_str()
            && let Ok(path) = context.checkpoints.files().resolve(path)
            && paths.contains(&path)
            && !seen.contains(&path)
        {
            seen.push(path);
        }
    }
    seen
}
