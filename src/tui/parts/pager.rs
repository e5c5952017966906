//! A long text to scroll through and search.
//!
//! It is wrapped once for each width, so a key costs only the rows that show.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::tui::key::{Key, Movement, Seek};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct Pager {
    lines: Vec<Line<'static>>,
    /// The lines, wrapped to `wrapped_width`.
    rows: Vec<Line<'static>>,
    wrapped_width: Option<u16>,
    height: usize,
    /// The row to show first. After a search it may be a row of the last page, which cannot
    /// reach the top; the next search still has to start from it.
    position: usize,
}

impl Pager {
    /// Adds a line whose text is already safe.
    pub fn push(&mut self, line: impl Into<Line<'static>>) {
        self.lines.push(line.into());
        self.wrapped_width = None;
    }

    /// Starts a section, with a dim remark beside its name.
    pub fn push_heading(&mut self, words: &str, remark: &str, theme: &Theme) {
        if !self.lines.is_empty() {
            self.push("");
        }
        self.push(vec![
            span(words, theme.accent.bold()),
            span(format!("  {remark}"), theme.dim),
        ]);
    }

    pub fn push_text(&mut self, text: &str, indent: usize, style: Style) {
        let margin = " ".repeat(indent);
        for line in layout::safe(text).lines() {
            self.push(Span::styled(format!("{margin}{line}"), style));
        }
    }

    /// Adds a command's output, in its own colours.
    pub fn push_output(&mut self, output: &str) {
        for line in layout::coloured(output) {
            self.push(line);
        }
    }

    /// All of the text, unwrapped and without styles.
    pub fn plain_text(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub fn into_lines(self) -> Vec<Line<'static>> {
        self.lines
    }

    pub fn press(&mut self, key: Key) {
        if let Some(movement) = Movement::of(key) {
            // One row of the page before stays in view, to read on from.
            let page = self.height.saturating_sub(1);
            self.position = movement.apply(self.position, self.lowest_top(), page);
        }
    }

    /// Scrolls to the next row that holds `query` in either case, and says whether there is one.
    pub fn find(&mut self, query: &str, seek: Seek) -> bool {
        let query = query.to_lowercase();
        for index in seek.around(self.position, self.rows.len()) {
            if self.rows[index].to_string().to_lowercase().contains(&query) {
                self.position = index;
                return true;
            }
        }
        false
    }

    pub fn fit(&mut self, area: Rect) {
        self.height = usize::from(area.height);
        if self.wrapped_width == Some(area.width) {
            return;
        }
        self.rows.clear();
        for line in &self.lines {
            let rows = layout::wrap_line(line.clone(), usize::from(area.width));
            self.rows.extend(rows);
        }
        self.wrapped_width = Some(area.width);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let top = self.position.min(self.lowest_top());
        layout::draw_lines(self.rows.iter().skip(top).cloned(), area, buffer);
        layout::draw_scrollbar(area, buffer, top, self.rows.len(), theme);
    }

    fn lowest_top(&self) -> usize {
        self.rows.len().saturating_sub(self.height)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pager_of(text: &str) -> Pager {
        let mut pager = Pager::default();
        pager.push_text(text, 0, Style::new());
        pager.fit(Rect::new(0, 0, 20, 3));
        pager
    }

    #[test]
    fn a_search_goes_from_match_to_match_within_the_last_page() {
        let mut pager = pager_of("one\ntwo\nthree\nHit\nhit");

        assert!(pager.find("hit", Seek::Forwards));
        assert_eq!(pager.position, 3);
        assert!(pager.find("hit", Seek::Forwards));
        assert_eq!(pager.position, 4);
    }

    #[test]
    fn an_empty_page_has_no_match() {
        assert!(!pager_of("").find("hit", Seek::Backwards));
    }
}
