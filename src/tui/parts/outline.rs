//! Sections of one row each, which unfold into their text, and a cursor that moves by rows.
//!
//! Only an unfolded section is wrapped, and only once for each width.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::scroll::Scroll;
use crate::tui::key::{Movement, Seek};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

const RAIL: &str = "│ ";

/// All of its text is already safe.
#[derive(Default)]
pub struct Section {
    /// The two ends of its row.
    pub left: Vec<Span<'static>>,
    pub right: Vec<Span<'static>>,
    /// Empty for a row that does not unfold.
    pub body: Vec<Line<'static>>,
    pub is_open: bool,
}

#[derive(Default)]
pub struct Outline {
    sections: Vec<Section>,
    rows: Vec<Row>,
    width: usize,
    /// A place in `rows`.
    cursor: usize,
    scroll: Scroll,
}

struct Row {
    section: usize,
    /// `None` for the section's own row.
    text: Option<Line<'static>>,
}

impl Outline {
    /// The cursor starts on the section at `selected`.
    pub fn new(sections: Vec<Section>, selected: usize, area: Rect) -> Self {
        let mut outline = Self {
            sections,
            width: usize::from(area.width),
            ..Self::default()
        };
        outline.lay_out(selected);
        // What follows the cursor comes into view with it.
        let height = usize::from(area.height);
        outline.scroll.fit(outline.rows.len(), height);
        outline.scroll.reveal(outline.cursor + height / 3);
        outline
    }

    pub fn go(&mut self, movement: Movement) {
        let last = self.rows.len().saturating_sub(1);
        self.cursor = movement.apply(self.cursor, last, self.scroll.height());
    }

    /// Folds or unfolds the section that the cursor is in.
    pub fn toggle(&mut self) {
        let selected = self.selected();
        if let Some(section) = self.sections.get_mut(selected) {
            section.is_open = !section.is_open;
        }
        self.lay_out(selected);
        // As much of the text comes into view as leaves the section's own row there.
        let last_row = self.rows.iter().rposition(|row| row.section == selected);
        self.scroll.reveal(last_row.unwrap_or(0));
    }

    /// Unfolds every section, or folds them all if none is folded.
    pub fn toggle_all(&mut self) {
        let is_open = self.sections.iter().any(|section| !section.is_open);
        for section in &mut self.sections {
            section.is_open = is_open;
        }
        self.lay_out(self.selected());
    }

    /// The text of the section that the cursor is in, unwrapped and without styles.
    pub fn selected_text(&self) -> String {
        let section = self.sections.get(self.selected());
        let lines = section.iter().flat_map(|section| &section.body);
        lines.map(|line| format!("{line}\n")).collect()
    }

    /// Unfolds the sections that hold `query` in either case, moves to the next row that does,
    /// and says whether there is one.
    pub fn find(&mut self, query: &str, seek: Seek) -> bool {
        let query = query.to_lowercase();
        let holds_it = |line: &Line| line.to_string().to_lowercase().contains(&query);
        let mut has_unfolded = false;
        for section in &mut self.sections {
            if !section.is_open && section.body.iter().any(holds_it) {
                section.is_open = true;
                has_unfolded = true;
            }
        }
        if has_unfolded {
            self.lay_out(self.selected());
        }
        for index in seek.around(self.cursor, self.rows.len()) {
            let row = &self.rows[index];
            let own_row = || Line::from(self.sections[row.section].left.clone());
            if holds_it(&row.text.clone().unwrap_or_else(own_row)) {
                self.cursor = index;
                return true;
            }
        }
        false
    }

    pub fn fit(&mut self, area: Rect) {
        if self.width != usize::from(area.width) {
            self.width = usize::from(area.width);
            self.lay_out(self.selected());
        }
        self.scroll.fit(self.rows.len(), usize::from(area.height));
        self.scroll.reveal(self.cursor);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let rows = self.rows.iter().skip(self.scroll.top());
        layout::draw_lines(rows.map(|row| self.line(row, theme)), area, buffer);
        self.scroll.mark_row(self.cursor, area, buffer, theme);
        self.scroll.draw_bar(area, buffer, theme);
    }

    fn selected(&self) -> usize {
        self.rows.get(self.cursor).map_or(0, |row| row.section)
    }

    /// Puts the cursor on the row of the section at `selected`.
    fn lay_out(&mut self, selected: usize) {
        let width = self.width.saturating_sub(RAIL.chars().count());
        self.rows.clear();
        for (section, Section { body, is_open, .. }) in self.sections.iter().enumerate() {
            if section == selected {
                self.cursor = self.rows.len();
            }
            self.rows.push(Row {
                section,
                text: None,
            });
            if *is_open {
                let wrapped = body
                    .iter()
                    .flat_map(|it| layout::wrap_line(it.clone(), width));
                self.rows
                    .extend(wrapped.map(Some).map(|text| Row { section, text }));
            }
        }
        self.scroll.fit(self.rows.len(), self.scroll.height());
    }

    fn line(&self, row: &Row, theme: &Theme) -> Line<'static> {
        if let Some(text) = &row.text {
            let mut line = Line::from(Span::styled(RAIL, theme.border));
            line.extend(text.spans.iter().cloned());
            return line;
        }
        let section = &self.sections[row.section];
        let mut left = section.left.clone();
        if !section.body.is_empty() {
            let handle = if section.is_open { "▾ " } else { "▸ " };
            left.insert(0, span(handle, theme.dim));
        }
        layout::spread(left, section.right.clone(), self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline_of(bodies: &[&'static str]) -> Outline {
        let section = |body: &&'static str| Section {
            body: body.lines().map(Line::from).collect(),
            ..Section::default()
        };
        Outline::new(
            bodies.iter().map(section).collect(),
            0,
            Rect::new(0, 0, 20, 5),
        )
    }

    #[test]
    fn folding_from_inside_a_section_goes_back_to_its_row() {
        let mut outline = outline_of(&["a", "b\nc"]);
        outline.go(Movement::Down);
        outline.toggle();
        outline.go(Movement::Last);
        assert_eq!(outline.cursor, 3);

        outline.toggle();

        assert_eq!((outline.cursor, outline.rows.len()), (1, 2));
    }

    #[test]
    fn a_search_unfolds_only_what_holds_the_words() {
        let mut outline = outline_of(&["a", "b\nHit"]);

        assert!(outline.find("hit", Seek::Forwards));
        assert_eq!(outline.cursor, 3);
        assert_eq!(outline.selected_text(), "b\nHit\n");
    }
}
