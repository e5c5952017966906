//! Changes to files, each under its name.

use maud::{Markup, html};

use super::parts::{Room, Text, Tone, pill};
use crate::app::view::changes::DiffView;
use crate::app::view::diff_rows::{self, DiffRow, Sign};
use crate::domain::{Change, text, units};

/// About what the markup of a row takes, beside its code.
const ROW_BYTES: usize = 100;
/// A line of minified code is read by nobody.
const MAX_LINE_BYTES: usize = 1000;

pub fn of_view(view: &DiffView, room: Room) -> Markup {
    let changes = view.changes.iter();
    labelled(
        changes.map(|it| (it.origin.label(), &it.change)).collect(),
        room,
    )
}

pub fn of_changes(changes: &[Change], room: Room) -> Markup {
    labelled(changes.iter().map(|change| ("", change)).collect(), room)
}

pub fn size(added: u32, removed: u32) -> Markup {
    html! { span.size { span.pass { "+" (added) } " " span.fail { "−" (removed) } } }
}

fn labelled(changes: Vec<(&str, &Change)>, mut room: Room) -> Markup {
    let max_files = (room.0 / ROW_BYTES / 2).max(1);
    let left_out = changes.len().saturating_sub(max_files);
    html! {
        @for (label, change) in changes.into_iter().take(max_files) {
            details.file open {
                summary {
                    code { (Text(&change.path)) }
                    @if !label.is_empty() { (pill(Tone::Warn, label)) }
                    (size(change.added, change.removed))
                }
                (patch(change, &mut room))
            }
        }
        @if left_out > 0 {
            p.dim { "and " (units::plural(left_out, "more file")) }
        }
    }
}

fn patch(change: &Change, room: &mut Room) -> Markup {
    let lines = change.patch.lines().count();
    // The first row is the file's heading.
    let rows = diff_rows::lay_out([change].into_iter(), room.0 / ROW_BYTES + 1);
    let mut written = Vec::new();
    for row in &rows {
        let markup = row_of(row, &change.patch);
        room.0 = room.0.saturating_sub(markup.0.len());
        written.push(markup);
        if room.is_used_up() {
            break;
        }
    }
    // That row stands where the patch has the header of its first hunk.
    let left_out = lines.saturating_sub(written.len());
    html! {
        div.code {
            @for row in written { (row) }
            @if lines == 0 {
                div.gap { "There are no lines to show." }
            } @else if left_out > 0 {
                div.gap { (units::plural(left_out, "more line")) ", in `export --format patch`" }
            }
        }
    }
}

fn row_of(row: &DiffRow, patch: &str) -> Markup {
    match row {
        DiffRow::Listed { .. } | DiffRow::Heading { .. } => html! {},
        DiffRow::Remark(words) => html! { div.gap { (Text(words)) } },
        DiffRow::Code(code) => {
            let (class, sign) = match code.sign {
                Sign::Added => (Some("added"), "+"),
                Sign::Removed => (Some("removed"), "−"),
                Sign::Unchanged => (None, ""),
            };
            let line = patch.get(code.bytes.clone()).unwrap_or_default();
            html! {
                div class=[class] {
                    i { (code.line_number) }
                    b { (sign) }
                    span { (Text(text::clip(line, MAX_LINE_BYTES))) }
                }
            }
        }
    }
}
