//! Keeps the model from writing over a change that it has not seen.

use crate::domain::{Event, Result, Style, text};
use crate::engine::action::observation::bytes_shown;
use crate::engine::words;
use crate::engine::workbench::Workbench;
use crate::tools::{Edit, Proposal};
use crate::workspace::Objects;

/// The event that says what a file holds as the model reads it. `None` if it cannot be read.
pub fn reading_of(bench: &Workbench, given_path: &str) -> Option<Event> {
    let files = bench.checkpoints.files();
    let path = files.resolve(given_path).ok()?;
    let blob = Objects::id_of(&files.read(&path).ok()?).ok()?.to_string();
    Some(Event::Read { path, blob })
}

/// Why an edit must not be made, if the file has changed since the model read it.
///
/// An edit by call quotes the text that it replaces, so it cannot drop anything unseen. A block
/// names only the definition. A model that writes blocks is shown the file along with the refusal.
pub fn refusal(bench: &mut Workbench, edit: &Edit, proposal: &Proposal) -> Result<Option<String>> {
    let path = &proposal.path;
    let state = bench.state();
    let writes_blocks = state.model.style == Style::Blocks;
    let is_news = |now| state.safekeeping.is_news_to_the_model(path, &now);
    let may_drop_a_change = edit.replaces_the_file() || writes_blocks;
    if !may_drop_a_change || !bench.checkpoints.version_of(path).is_some_and(is_news) {
        return Ok(None);
    }
    if !writes_blocks {
        return Ok(Some(words::changed_since_read(path)));
    }
    let now = String::from_utf8_lossy(proposal.before.as_deref().unwrap_or_default());
    let shown = text::clip(&now, bytes_shown(state));
    if let Some(reading) = reading_of(bench, path) {
        bench.record(reading)?;
    }
    Ok(Some(words::changed_since_shown(path, &shown)))
}
