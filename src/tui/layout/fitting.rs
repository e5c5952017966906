//! Makes text from outside safe to draw, and cuts it to one line's width.

use ansi_to_tui::IntoText;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::domain::{LogFailure, text};

/// Terminals disagree on the width of emoji that these vary or join, which would shift the rest
/// of the line.
const WIDTH_CHANGERS: [char; 2] = ['\u{fe0f}', '\u{200d}'];

/// Wider than any pane, and short enough that a line of a megabyte costs nothing to draw.
const MAX_SPAN_WIDTH: usize = 600;

/// The text without escape sequences, control characters and what has no agreed width.
pub fn safe(text: &str) -> String {
    text::plain(text).replace(WIDTH_CHANGERS, "")
}

/// Safe text on one line of at most `width` columns, with an ellipsis if some was cut.
pub fn clipped(text: &str, width: usize) -> String {
    // Only the start can show. The margin is for characters of several bytes and for escape
    // sequences, which take no column.
    let start = text::head(text, width * 8 + 64);
    shortened(&safe(start).replace('\n', " "), width)
}

/// Safe text on one line, in a style.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(clipped(text.as_ref(), MAX_SPAN_WIDTH), style)
}

/// A line of `width` columns with `left` and `right` at its two ends. The left gives way.
pub fn spread(left: Vec<Span<'static>>, right: Vec<Span<'static>>, width: usize) -> Line<'static> {
    let right_width: usize = right.iter().map(Span::width).sum();
    let gap = if right_width > 0 { 1 } else { 0 };
    let mut room = width.saturating_sub(right_width + gap);

    let mut line = Line::default();
    for part in left {
        let part = Span::styled(shortened(&part.content, room), part.style);
        room = room.saturating_sub(part.width());
        line.push_span(part);
    }
    line.push_span(" ".repeat(room + gap));
    line.extend(right);
    line
}

fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let Some(mut room) = width.checked_sub("…".width()) else {
        return String::new();
    };
    let mut kept = String::new();
    for glyph in text.graphemes(true) {
        if glyph.width() > room {
            break;
        }
        room -= glyph.width();
        kept.push_str(glyph);
    }
    kept + "…"
}

/// A command's output, with its colours and none of its other escape sequences.
pub fn coloured(output: &str) -> Vec<Line<'static>> {
    let output = text::coloured(output).replace(WIDTH_CHANGERS, "");
    let Some(mut parsed) = output.into_text().or_log("read the colours of some output") else {
        let plain = safe(&output);
        return plain.lines().map(|line| line.to_owned().into()).collect();
    };
    for line in &mut parsed.lines {
        for span in &mut line.spans {
            span.style = within_theme(span.style);
        }
    }
    parsed.lines
}

/// A reset means the theme's own colours rather than the terminal's, and no text may hide.
fn within_theme(style: Style) -> Style {
    Style {
        fg: style.fg.filter(|colour| *colour != Color::Reset),
        bg: style.bg.filter(|colour| *colour != Color::Reset),
        ..Style::new().add_modifier(style.add_modifier - Modifier::HIDDEN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_just_fits_is_not_cut() {
        assert_eq!(clipped("four", 4), "four");
        assert_eq!(clipped("fives", 4), "fiv…");
    }

    #[test]
    fn a_wide_character_is_never_cut_in_half() {
        assert_eq!(clipped("漢字漢", 4), "漢…");
    }

    #[test]
    fn nothing_is_left_where_there_is_no_room() {
        assert_eq!(clipped("words", 0), "");
    }

    #[test]
    fn the_left_of_a_line_gives_way_to_the_right() {
        let line = spread(vec!["a long name".into()], vec!["+1".into()], 9);

        assert_eq!(line.to_string(), "a lon… +1");
    }

    #[test]
    fn output_keeps_its_colour_but_cannot_hide_text() {
        let lines = coloured("\x1b[31;8msecret\x1b[2J");

        assert_eq!(lines[0].spans, [Span::styled("secret", Style::new().red())]);
    }
}
