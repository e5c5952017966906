//! A tab of the inspector: the request's outline, the reply, the calls, the verdict or the state.

use maud::{Markup, html};

use super::parts::{Room, Text, Tone, mark, pill};
use crate::app::view::inspector::{FoldedPart, Novelty, Passage};
use crate::app::view::program::{ConditionEntry, StateField};
use crate::domain::{Status, text, units};

/// The style sheet indents no further.
const MAX_DEPTH: usize = 3;
const MAX_PREVIEW_CHARS: usize = 120;

pub fn passages(all: &[Passage], room: &mut Room) -> Markup {
    let mut written = Vec::new();
    for one in all {
        if room.is_used_up() {
            written.push(html! { p.dim { "The rest is left out. `replay` has all of it." } });
            break;
        }
        written.push(passage(one, room));
    }
    html! { div.passages { @for one in written { (one) } } }
}

fn passage(passage: &Passage, room: &mut Room) -> Markup {
    let indent = |depth: &usize| (*depth > 0).then_some((*depth).min(MAX_DEPTH));
    html! {
        @match passage {
            Passage::Heading { title, remark } => {
                h3 { (Text(room.take(title))) " " small { (Text(remark)) } }
            }
            Passage::Aside(words) => p.dim { (Text(words)) },
            Passage::Text { text, depth } => pre data-depth=[indent(depth)] {
                (Text(room.take(text)))
            },
            Passage::Output(output) => pre.output { (Text(room.take(output))) },
            Passage::Field { label, value, depth } => pre data-depth=[indent(depth)] {
                span.dim { (Text(label)) } (Text(room.take(value)))
            },
            Passage::Condition(entry) => (condition(entry)),
            Passage::State(field) => (state_field(field)),
            Passage::Folded(part) => (folded(part, room)),
        }
    }
}

fn folded(part: &FoldedPart, room: &mut Room) -> Markup {
    // Each gets a share, so that a long conversation still has a row for its last message.
    const SHARE_OF_THE_ROOM: usize = 6;

    let share = (room.0 / SHARE_OF_THE_ROOM).max(1);
    let mut own_room = Room(share);
    let inside = passages(&part.passages, &mut own_room);
    room.0 = room.0.saturating_sub(share - own_room.0).max(1);
    html! {
        details.part {
            summary {
                strong { (Text(&part.title)) }
                span.preview { (Text(text::headline(&part.preview, MAX_PREVIEW_CHARS))) }
                @if part.is_masked { (pill(Tone::Dim, "masked")) }
                @match part.novelty {
                    Novelty::Same => {}
                    Novelty::New => (pill(Tone::Pass, "new")),
                    Novelty::Changed => (pill(Tone::Warn, "changed")),
                }
                @if let Some(tokens) = part.tokens { span.figure { "~" (units::count(tokens)) } }
            }
            (inside)
        }
    }
}

pub fn condition(entry: &ConditionEntry) -> Markup {
    let status = if entry.holds {
        Status::Green
    } else {
        Status::Red
    };
    html! {
        pre {
            (mark(status)) " " span.dim { (entry.keyword) } " " (Text(&entry.source))
            "\n  " span.dim { (Text(entry.values)) }
        }
    }
}

pub fn state_field(field: &StateField) -> Markup {
    html! {
        pre {
            @if field.was.is_some() { span.accent { "● " } }
            span.dim { (Text(field.name)) ": " } (Text(&field.value))
            @if let Some(was) = &field.was { span.dim { " (was " (Text(was)) ")" } }
        }
    }
}
