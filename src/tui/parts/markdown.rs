//! A model's prose, with its Markdown turned into styles.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::app::view::markdown::{self, Emphasis};
use crate::tui::layout;
use crate::tui::theme::Theme;

/// Safe text in rows of at most `width` columns.
pub fn wrap(text: &str, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let styled = |(emphasis, words): (Emphasis, &str)| {
        Span::styled(words.to_owned(), style_of(emphasis, theme))
    };
    let mut rows = Vec::new();
    for parts in markdown::lines(&layout::safe(text)) {
        let line: Line = parts.into_iter().map(styled).collect();
        rows.extend(layout::wrap_line(line, width));
    }
    rows
}

fn style_of(emphasis: Emphasis, theme: &Theme) -> Style {
    match emphasis {
        Emphasis::None => theme.text,
        Emphasis::Strong => theme.text.bold(),
        Emphasis::Slanted => theme.text.italic(),
        Emphasis::Code => theme.function,
        Emphasis::Ornament => theme.dim,
    }
}
