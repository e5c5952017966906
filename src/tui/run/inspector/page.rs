//! Gives the passages of an inspector's tab their colours, as a text or as an outline.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::app::view::inspector::{FoldedPart, Novelty, Passage};
use crate::domain::units;
use crate::tui::key::{Key, Movement, Seek};
use crate::tui::layout::{self, span};
use crate::tui::parts::outline::{Outline, Section};
use crate::tui::parts::pager::Pager;
use crate::tui::run::program;
use crate::tui::theme::Theme;

pub const UNFOLD: Key = Key::SPACE;
pub const UNFOLD_ALL: Key = Key::Char('a');

const COLUMNS_PER_LEVEL: usize = 2;

/// The columns of an outline have fixed widths, so that they line up from row to row.
const TITLE_WIDTH: usize = 16;
const TOKENS_WIDTH: usize = 6;

pub enum Page {
    Text(Pager),
    Outline(Outline),
}

impl Page {
    /// `area` is the room inside the frame.
    pub fn of(passages: Vec<Passage>, area: Rect, theme: &Theme) -> Self {
        let is_folded = |passage: &Passage| matches!(passage, Passage::Folded(_));
        let Some(first_part) = passages.iter().position(is_folded) else {
            return Self::Text(written(passages, usize::from(area.width), theme));
        };
        let first_new = passages.iter().position(
            |passage| matches!(passage, Passage::Folded(part) if part.novelty == Novelty::New),
        );
        let section = |passage| section(passage, usize::from(area.width), theme);
        let sections = passages.into_iter().map(section).collect();
        Self::Outline(Outline::new(
            sections,
            first_new.unwrap_or(first_part),
            area,
        ))
    }

    pub fn press(&mut self, key: Key) {
        match (self, key, Movement::of(key)) {
            (Self::Text(pager), ..) => pager.press(key),
            (Self::Outline(outline), UNFOLD, _) => outline.toggle(),
            (Self::Outline(outline), UNFOLD_ALL, _) => outline.toggle_all(),
            (Self::Outline(outline), _, Some(movement)) => outline.go(movement),
            (Self::Outline(_), _, None) => {}
        }
    }

    pub fn find(&mut self, query: &str, seek: Seek) -> bool {
        match self {
            Self::Text(pager) => pager.find(query, seek),
            Self::Outline(outline) => outline.find(query, seek),
        }
    }

    /// All of a text, or the part of an outline that the cursor is in.
    pub fn plain_text(&self) -> String {
        match self {
            Self::Text(pager) => pager.plain_text(),
            Self::Outline(outline) => outline.selected_text(),
        }
    }

    pub fn fit(&mut self, area: Rect) {
        match self {
            Self::Text(pager) => pager.fit(area),
            Self::Outline(outline) => outline.fit(area),
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        match self {
            Self::Text(pager) => pager.draw(area, buffer, theme),
            Self::Outline(outline) => outline.draw(area, buffer, theme),
        }
    }
}

fn section(passage: Passage, width: usize, theme: &Theme) -> Section {
    let is_heading = matches!(passage, Passage::Heading { .. });
    if let Passage::Folded(part) = passage {
        return folded_section(part, width, theme);
    }
    let lines = written(vec![passage], width, theme).into_lines();
    Section {
        left: lines.first().cloned().unwrap_or_default().spans,
        body: if is_heading { Vec::new() } else { lines },
        ..Section::default()
    }
}

fn folded_section(part: FoldedPart, width: usize, theme: &Theme) -> Section {
    let mut right = Vec::new();
    if part.is_masked {
        right.push(span(" masked", theme.dim));
    }
    match part.novelty {
        Novelty::Same => {}
        Novelty::New => right.push(span(" new", theme.pass.bold())),
        Novelty::Changed => right.push(span(" changed", theme.warn.bold())),
    }
    let tokens = part.tokens.map(|it| format!("~{}", units::count(it)));
    let tokens = tokens.unwrap_or_default();
    right.push(span(format!(" {tokens:>TOKENS_WIDTH$}"), theme.text));

    let preview_style = match part.novelty {
        Novelty::Same => theme.dim,
        Novelty::New | Novelty::Changed => theme.text,
    };
    Section {
        left: vec![
            span(format!("{:TITLE_WIDTH$} ", part.title), theme.accent),
            span(&part.preview, preview_style),
        ],
        right,
        body: written(part.passages, width, theme).into_lines(),
        is_open: false,
    }
}

fn written(passages: Vec<Passage>, width: usize, theme: &Theme) -> Pager {
    let mut pager = Pager::default();
    for passage in passages {
        match passage {
            Passage::Heading { title, remark } => pager.push_heading(&title, &remark, theme),
            Passage::Aside(words) => pager.push_text(&words, 0, theme.dim),
            Passage::Text { text, depth } => {
                pager.push_text(&text, depth * COLUMNS_PER_LEVEL, theme.text);
            }
            Passage::Output(output) => pager.push_output(output),
            Passage::Field {
                label,
                value,
                depth,
            } => {
                let margin = " ".repeat(depth * COLUMNS_PER_LEVEL);
                // `span` would cut a long value short, and the inspector shows all of it.
                let value = Span::styled(layout::safe(&value), theme.text);
                pager.push(vec![span(margin + &label, theme.dim), value]);
            }
            Passage::Condition(condition) => {
                for line in program::condition_lines(&condition, width, theme) {
                    pager.push(line);
                }
            }
            Passage::State(field) => pager.push(program::field_line(&field, theme)),
            Passage::Folded(part) => pager.push_heading(&part.title, &part.preview, theme),
        }
    }
    pager
}
