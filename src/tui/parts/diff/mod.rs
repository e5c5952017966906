//! The pane that shows a set of patches, to scroll through in both directions.
//!
//! Syntax colours and changed words are worked out only for the rows that show, so a diff of
//! 70,000 lines draws as fast as a short one.

mod code;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use self::code::{Columns, SignLook};
use super::highlight::{Highlighter, LineColours};
use super::scroll::Scroll;
use crate::app::view::authorship::{DiffLine, Side};
use crate::app::view::diff_rows::{self, DiffRow, Sign};
use crate::domain::Change;
use crate::tui::key::{Key, Movement};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

/// Passing over a step lays out no more rows than this. The rest waits until someone scrolls.
const FIRST_ROWS: usize = 400;

/// A pane opens on this many rows from the first change on: enough for an old line, the new
/// one, and one more.
const OPENING_ROWS: usize = 3;

/// The first change of a patch with ordinary context lies within this many rows of the top.
const MAX_ROWS_TO_FIRST_CHANGE: usize = 6;

/// The cursor marks a row as far as its line number.
const CURSOR_WIDTH: u16 = 4;

/// One key scrolls sideways by this many characters.
const SIDEWAYS_STEP: usize = 16;

/// Each row is read up to the pane's right edge, so this bounds what a frame costs.
const MAX_SKIPPED_COLUMNS: usize = 4000;

#[derive(Default)]
pub struct DiffPane {
    changes: Vec<LabelledChange>,
    rows: Vec<DiffRow>,
    may_have_more_rows: bool,
    /// The pane has been fitted to an area at least once.
    is_open: bool,
    scroll: Scroll,
    columns: Columns,
    /// A place in `rows`. While there is one, the keys move it and the pane scrolls after it.
    cursor: Option<usize>,
    /// The syntax colours of the visible rows, by their place in `rows`.
    colours: HashMap<usize, LineColours>,
}

pub struct LabelledChange {
    /// A word on who made the change, such as "by you". It is empty for the model's own work.
    pub label: &'static str,
    pub change: Change,
}

impl DiffPane {
    pub fn new(changes: Vec<LabelledChange>) -> Self {
        let mut pane = Self {
            changes,
            ..Self::default()
        };
        pane.lay_out(FIRST_ROWS);
        pane
    }

    /// A pane of changes that need no label.
    pub fn of(changes: Vec<Change>) -> Self {
        let unlabelled = |change| LabelledChange { label: "", change };
        Self::new(changes.into_iter().map(unlabelled).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// All of the changes as one unified diff.
    pub fn patch(&self) -> String {
        self.plain_changes().map(Change::unified).collect()
    }

    pub fn press(&mut self, key: Key) {
        if self.may_have_more_rows {
            self.lay_out(usize::MAX);
        }
        let skipped = self.columns.skipped;
        match key {
            Key::Right | Key::Char('l') => {
                self.columns.skipped = (skipped + SIDEWAYS_STEP).min(MAX_SKIPPED_COLUMNS);
            }
            Key::Left | Key::Char('h') => {
                self.columns.skipped = skipped.saturating_sub(SIDEWAYS_STEP);
            }
            _ => {
                if let Some(movement) = Movement::of(key) {
                    self.go(movement);
                }
            }
        }
    }

    fn go(&mut self, movement: Movement) {
        let last = self.rows.len().saturating_sub(1);
        match &mut self.cursor {
            Some(row) => *row = movement.apply(*row, last, self.scroll.height()),
            None => self.scroll.go(movement),
        }
    }

    /// A new cursor starts on the first changed line from the top of the pane.
    pub fn show_cursor(&mut self) {
        if self.cursor.is_some() || self.is_empty() {
            return;
        }
        // No row may be dropped or added under the cursor.
        self.lay_out(usize::MAX);
        self.is_open = true;
        let top = self.scroll.top();
        let distance = self
            .rows
            .iter()
            .skip(top)
            .position(DiffRow::is_changed_line);
        self.cursor = Some(top + distance.unwrap_or(0));
    }

    pub fn hide_cursor(&mut self) {
        self.cursor = None;
    }

    pub fn has_cursor(&self) -> bool {
        self.cursor.is_some()
    }

    /// `None` unless the cursor is on an added or a removed line.
    pub fn line_at_cursor(&self) -> Option<DiffLine<'_>> {
        let DiffRow::Code(row) = self.rows.get(self.cursor?)? else {
            return None;
        };
        let side = match row.sign {
            Sign::Added => Side::Added,
            Sign::Removed => Side::Removed,
            Sign::Unchanged => return None,
        };
        let change = &self.changes[row.file].change;
        Some(DiffLine {
            change,
            side,
            number: row.line_number,
            text: change.patch.get(row.bytes.clone())?,
        })
    }

    /// Takes over the place that the person had in an earlier version of the same diff.
    pub fn scroll_like(&mut self, earlier: &Self) {
        self.scroll = earlier.scroll;
        self.columns = earlier.columns;
        if self.scroll.top() > 0 {
            self.lay_out(usize::MAX);
        }
        if let Some(row) = earlier.cursor {
            self.show_cursor();
            self.cursor = self.rows.len().checked_sub(1).map(|last| row.min(last));
        }
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        let height = usize::from(area.height);
        if !self.is_open && height > 0 {
            self.is_open = true;
            self.open_on_first_change(height);
        }
        self.scroll.fit(self.rows.len(), height);
        if let Some(row) = self.cursor {
            self.scroll.reveal(row);
        }
        self.columns.width = usize::from(area.width);
        self.colour_visible_rows(theme, highlighter);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let rows = self.rows.iter().enumerate().skip(self.scroll.top());
        let lines = rows.map(|(index, row)| match row {
            DiffRow::Listed { file } => self.file_line(*file, theme.text, theme),
            DiffRow::Heading { file } => self.file_line(*file, theme.strong, theme),
            DiffRow::Remark(words) => span(words, theme.dim).into(),
            DiffRow::Code(row) => {
                let patch = &self.changes[row.file].change.patch;
                code::line(row, patch, self.colours.get(&index), self.columns, theme)
            }
        });
        layout::draw_lines(lines, area, buffer);
        if let Some(row) = self.cursor {
            // Over the code, the mark would hide which words have changed.
            let numbers = Rect {
                width: area.width.min(CURSOR_WIDTH),
                ..area
            };
            self.scroll.mark_row(row, numbers, buffer, theme);
        }
        self.scroll.draw_bar(area, buffer, theme);
    }

    fn plain_changes(&self) -> impl ExactSizeIterator<Item = &Change> {
        self.changes.iter().map(|labelled| &labelled.change)
    }

    fn lay_out(&mut self, max_rows: usize) {
        self.rows = diff_rows::lay_out(self.plain_changes(), max_rows);
        self.scroll.fit(self.rows.len(), self.scroll.height());
        // Every line takes a byte, and counting bytes does not need the patches to be read.
        let bytes: usize = self.plain_changes().map(|change| change.patch.len()).sum();
        self.may_have_more_rows = bytes > max_rows;
    }

    /// A short pane of one file gives up unchanged lines below the heading, which would
    /// otherwise be all that it shows.
    fn open_on_first_change(&mut self, height: usize) {
        if self.changes.len() != 1 || self.scroll.top() > 0 {
            return;
        }
        let mut first_rows = self.rows.iter().take(MAX_ROWS_TO_FIRST_CHANGE);
        let Some(first_change) = first_rows.position(DiffRow::is_changed_line) else {
            return;
        };
        let first_kept = (first_change + OPENING_ROWS)
            .saturating_sub(height)
            .min(first_change);
        if first_kept > 1 {
            self.rows.drain(1..first_kept);
        }
    }

    fn colour_visible_rows(&mut self, theme: &Theme, highlighter: &mut Highlighter) {
        self.colours.clear();
        for index in self.scroll.visible() {
            if let Some(DiffRow::Code(row)) = self.rows.get(index)
                && SignLook::of(row.sign, theme).has_syntax_colours
            {
                let change = &self.changes[row.file].change;
                let code = self.columns.code(&change.patch, &row.bytes);
                let colours = highlighter.colours(&change.path, &code);
                self.colours.insert(index, colours);
            }
        }
    }

    fn file_line(&self, file: usize, style: Style, theme: &Theme) -> Line<'static> {
        let LabelledChange { label, change } = &self.changes[file];
        let fate = match (&change.before, &change.after) {
            (None, Some(_)) => "  new",
            (Some(_), None) => "  deleted",
            _ => "",
        };
        let name = vec![
            span(&change.path, style),
            span(fate, theme.dim),
            span(format!("  {label}"), theme.warn),
        ];
        let counts = vec![
            span(format!("+{}", change.added), theme.pass),
            span(format!(" -{}", change.removed), theme.fail),
        ];
        layout::spread(name, counts, self.columns.width)
    }
}
