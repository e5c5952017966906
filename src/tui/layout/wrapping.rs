//! Breaks text into rows of a given width, at spaces where it can.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::fitting::safe;

/// A row has to hold the widest character.
const MIN_WIDTH: usize = 2;

/// Safe text in rows of at most `width` columns. Its own line breaks stay.
pub fn wrap(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    let mut rows = Vec::new();
    for line in safe(text).lines() {
        let line = Line::from(Span::styled(line.to_owned(), style));
        rows.extend(wrap_line(line, width));
    }
    rows
}

/// One line in rows of at most `width` columns, not counting spaces at a row's end. Each part
/// keeps its style.
pub fn wrap_line(line: Line<'static>, width: usize) -> Vec<Line<'static>> {
    let width = width.max(MIN_WIDTH);
    if line.width() <= width {
        return vec![line];
    }
    let mut wrapper = LineWrapper {
        width,
        ..LineWrapper::default()
    };
    for span in &line.spans {
        for word in span.content.split_inclusive(' ') {
            wrapper.add_word(word, span.style);
        }
    }
    wrapper.full_rows.push(wrapper.row);
    wrapper.full_rows
}

/// Adds text to the end of a line, as part of its last span if that has the same style.
pub fn append(line: &mut Line<'static>, text: &str, style: Style) {
    match line.spans.last_mut() {
        Some(last) if last.style == style => last.content.to_mut().push_str(text),
        _ => line.push_span(Span::styled(text.to_owned(), style)),
    }
}

#[derive(Default)]
struct LineWrapper {
    width: usize,
    full_rows: Vec<Line<'static>>,
    row: Line<'static>,
    row_width: usize,
}

impl LineWrapper {
    fn add_word(&mut self, word: &str, style: Style) {
        // The space after a word may hang over the edge, where nobody sees it.
        let visible_width = word.trim_end().width();
        if visible_width <= self.width {
            self.make_room(visible_width);
            self.add(word, style);
            return;
        }
        for glyph in word.graphemes(true) {
            self.make_room(glyph.width());
            self.add(glyph, style);
        }
    }

    fn make_room(&mut self, needed: usize) {
        if self.row_width > 0 && self.row_width + needed > self.width {
            self.full_rows.push(std::mem::take(&mut self.row));
            self.row_width = 0;
        }
    }

    fn add(&mut self, text: &str, style: Style) {
        self.row_width += text.width();
        append(&mut self.row, text, style);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, width: usize) -> Vec<String> {
        let rows = wrap(text, width, Style::new());
        rows.iter().map(Line::to_string).collect()
    }

    #[test]
    fn a_row_breaks_at_a_space() {
        assert_eq!(rows("one two three", 7), ["one two ", "three"]);
    }

    #[test]
    fn a_word_longer_than_a_row_breaks_between_characters() {
        assert_eq!(rows("漢字漢", 5), ["漢字", "漢"]);
    }

    #[test]
    fn no_text_is_lost_at_a_width_of_nothing() {
        assert_eq!(rows("abc", 0).concat(), "abc");
    }
}
