//! What a model is shown before its first step, so that it need not guess or ask for it.
//!
//! - `instructions.rs`: the project's own instructions for agents.
//! - `listing.rs`: the names of its files.
//! - `clues.rs`: the places that the goal and the first failures point to.
//! - `imported.rs`: the files that a failing test imports.
//! - `passage.rs`: as much of each as there is room for.
//!
//! All of it is sent with every request until it is masked, so it is kept short.

mod clues;
mod imported;
mod instructions;
mod listing;
mod passage;

pub use instructions::check_instructions;

use self::clues::Clues;
use super::workbench::Workbench;
use crate::domain::{Call, Event, Opening, Result, text};
use crate::gate::is_a_test;
use crate::host::Secrets;
use crate::state::{Conversation, RunState};
use crate::tools::{READ_FILE, new_files_in};
use crate::workspace::Confined;

/// About 2,000 tokens. Beyond that, a model does better to read what it needs.
const MAX_PASSAGE_BYTES: usize = 8000;
/// It copies out a file that it is shown whole, which takes minutes and brings new mistakes.
const MAX_BYTES_FOR_A_SMALL_MODEL: usize = 3000;
const MAX_PASSAGES: usize = 4;
/// Less room than this holds no function worth showing.
const MIN_PASSAGE_BYTES: usize = 200;

pub fn brief(bench: &mut Workbench) -> Result<()> {
    let state = bench.state();
    let files = bench.checkpoints.files();
    let mut opening = Opening::default();
    let mut trouble = None;

    match instructions::read(state, files) {
        Ok(found) => opening.instructions = found,
        Err(cause) => trouble = Some(format!("no instructions are sent, because {cause}")),
    }
    // A program says for itself what its model may see.
    if state.spec.file_tools && state.spec.program.is_none() {
        add_overview(&mut opening, state, files);
    }
    if let Some(trouble) = trouble {
        bench.recorder.remark(trouble)?;
    }
    bench.record(Event::Briefed { opening })
}

/// What a model that starts afresh is to be shown again, the latest first.
pub fn files_read_in(conversation: &Conversation) -> Vec<(String, Option<usize>)> {
    let exchanges = conversation.exchanges.iter().rev();
    let calls = exchanges.flat_map(|it| &it.reply).flat_map(|it| &it.calls);
    let place_of = |call: &Call| {
        let line = call.arguments["offset"].as_u64().map(|line| line as usize);
        Some((call.arguments["path"].as_str()?.to_owned(), line))
    };
    let reads = calls.filter(|call| call.name == READ_FILE);
    reads.filter_map(place_of).take(MAX_PASSAGES).collect()
}

fn add_overview(opening: &mut Opening, state: &RunState, files: &Confined) {
    let paths = files.paths_in_sight();
    let read = |path: &str| text::decode(&files.read(path).ok()?).ok();
    let failures = state.gate.verdict.as_ref().map_or("", |it| it.feedback());

    opening.to_write = new_files_in(&state.spec.goal, &paths, &state.files.created());
    let clues = Clues {
        goal: &state.spec.goal,
        failures,
        read_before: &state.restarts.read,
    };
    let mut places = clues.places(&paths, read);
    let instructions = opening.instructions.as_ref();
    places.retain(|place| instructions.is_none_or(|sent| sent.path != place.path));
    let mut withheld_tests = Vec::new();
    if state.model.takes_single_attempts() && places.iter().any(|it| !is_a_test(&it.path)) {
        // A small model rewrites whatever it is shown.
        (withheld_tests, places) = places.into_iter().partition(|it| is_a_test(&it.path));
    }
    places.truncate(MAX_PASSAGES);

    let mut parts = vec![listing::listing(&paths)];
    let most = if state.model.small {
        MAX_BYTES_FOR_A_SMALL_MODEL
    } else {
        MAX_PASSAGE_BYTES
    };
    let mut room = share_of_window(state).min(most);
    for (index, place) in places.iter().enumerate() {
        // The likelier place gets more, and leaves some for those after it.
        let is_last = index + 1 == places.len();
        let share = if is_last { room } else { room * 2 / 3 };
        if share >= MIN_PASSAGE_BYTES
            && let Some(text) = read(&place.path)
            && let Some(passage) = passage::passage(place, &text, share)
        {
            room = room.saturating_sub(passage.len());
            parts.push(passage);
            opening.shown.push(place.path.clone());
        }
    }
    let failed_line = |test| passage::failed_line(test, &read(&test.path)?, failures);
    parts.extend(withheld_tests.first().and_then(failed_line));
    opening.overview = Secrets::scrub_shapes(&parts.join("\n\n")).into_owned();
}

/// In bytes. One for each token of the window is about a quarter of it.
fn share_of_window(state: &RunState) -> usize {
    let window = state.model.window;
    window.map_or(usize::MAX, |tokens| tokens as usize)
}
