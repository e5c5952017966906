//! A list of items in groups, which typing filters, with a box below that explains the selected
//! item.

use crossterm::event::Event;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Position, Rect};
use ratatui::text::Line;

use super::list_item::ListItem;
use crate::tui::key::{self, Key, Movement};
use crate::tui::layout::{self, Hint, span};
use crate::tui::theme::Theme;

const ITEMS_PER_PAGE: usize = 10;

/// Enough for a script's path, and little enough that pasting a whole file does no harm.
const MAX_PASTED_WIDTH: usize = 200;

/// A group's blank row and heading come into view with its first item.
const ROWS_ABOVE_CURSOR: usize = 2;

/// The box is at least this tall, so that the list keeps still as the cursor moves.
const MIN_ABOUT_HEIGHT: u16 = 5;

pub struct FilterList<T> {
    items: Vec<ListItem<T>>,
    filter: String,
    /// The items that match the filter, by their place in `items`.
    matches: Vec<usize>,
    /// A place in `matches`.
    cursor: usize,
    /// Once the person has moved the cursor, it stays on its item while more arrive.
    was_moved: bool,
    /// The first row in view.
    top: usize,
    /// Where the rows were last fitted, for the mouse.
    rows_area: Rect,
}

#[derive(Clone, Copy, PartialEq)]
enum ListRow {
    Blank,
    Heading(&'static str),
    /// A place in `matches`.
    Match(usize),
    NoMatch,
}

impl<T> FilterList<T> {
    pub fn new() -> Self {
        Self {
            items: Vec::new(),
            filter: String::new(),
            matches: Vec::new(),
            cursor: 0,
            was_moved: false,
            top: 0,
            rows_area: Rect::ZERO,
        }
    }

    /// Replaces the items. Those of one group have to be next to each other.
    pub fn set(&mut self, items: Vec<ListItem<T>>) {
        let selected_label = self.selected().map(|item| item.label.clone());
        self.items = items;
        self.apply_filter();
        if self.was_moved
            && let Some(label) = selected_label
        {
            self.select(&label);
        }
    }

    /// Gives an item more text to be found by. The cursor stays on the item that it is on.
    pub fn search_also(&mut self, is_item: impl Fn(&T) -> bool, text: &str) {
        let Some(item) = self.items.iter_mut().find(|item| is_item(&item.value)) else {
            return;
        };
        item.searched = text.to_lowercase();
        if self.filter.is_empty() {
            return;
        }
        let selected = self.matches.get(self.cursor).copied();
        self.apply_filter();
        let place = self
            .matches
            .iter()
            .position(|index| Some(*index) == selected);
        self.cursor = place.unwrap_or(self.cursor);
    }

    /// Moves the cursor to the item with this label, if it shows.
    pub fn select(&mut self, label: &str) {
        let place = self.matching().position(|item| item.label == label);
        self.cursor = place.unwrap_or(self.cursor);
    }

    pub fn selected(&self) -> Option<&ListItem<T>> {
        self.items.get(*self.matches.get(self.cursor)?)
    }

    pub fn selected_mut(&mut self) -> Option<&mut ListItem<T>> {
        self.items.get_mut(*self.matches.get(self.cursor)?)
    }

    /// Every item, whatever the filter.
    pub fn items(&self) -> &[ListItem<T>] {
        &self.items
    }

    /// Changes each item that the filter lets through.
    pub fn change_matching(&mut self, mut change: impl FnMut(&mut ListItem<T>)) {
        for index in &self.matches {
            change(&mut self.items[*index]);
        }
    }

    pub fn filter(&self) -> &str {
        &self.filter
    }

    /// The person has neither typed nor moved the cursor.
    pub fn is_untouched(&self) -> bool {
        !self.was_moved && self.filter.is_empty()
    }

    /// Says whether there was a filter to clear.
    pub fn clear_filter(&mut self) -> bool {
        let had_filter = !self.filter.is_empty();
        self.filter.clear();
        self.apply_filter();
        had_filter
    }

    pub fn forget_input(&mut self) {
        self.filter.clear();
        self.was_moved = false;
    }

    pub fn input(&mut self, event: &Event) {
        match (event, Key::of(event)) {
            (Event::Paste(pasted), _) => {
                self.filter += &layout::clipped(pasted.trim(), MAX_PASTED_WIDTH);
            }
            // Letters filter here, even those that are movements elsewhere.
            (_, Some(Key::Char(character))) => self.filter.push(character),
            (_, Some(Key::Backspace)) => {
                self.filter.pop();
            }
            (_, Some(Key::Ctrl('u'))) => self.filter.clear(),
            _ => return self.move_cursor(event),
        }
        self.apply_filter();
    }

    fn move_cursor(&mut self, event: &Event) {
        if let Some(place) = key::click(event).and_then(|click| self.match_at(click)) {
            self.cursor = place;
            self.was_moved = true;
        } else if let Some(movement) = Key::of(event).and_then(Movement::of) {
            let last = self.matches.len().saturating_sub(1);
            self.cursor = movement.apply(self.cursor, last, ITEMS_PER_PAGE);
            self.was_moved = true;
        }
    }

    fn match_at(&self, click: Position) -> Option<usize> {
        let offset = self.rows_area.rows().position(|row| row.y == click.y)?;
        match self.rows().get(self.top + offset)? {
            ListRow::Match(place) => Some(*place),
            _ => None,
        }
    }

    /// The items keep their order, and the cursor goes to the first of the best matches.
    fn apply_filter(&mut self) {
        let pattern = Pattern::parse(&self.filter, CaseMatching::Ignore, Normalization::Smart);
        let lowercase_filter = self.filter.to_lowercase();
        let mut matcher = Matcher::default();
        let mut scratch = Vec::new();
        let mut best_score = 0;
        self.matches.clear();
        self.cursor = 0;
        for (index, item) in self.items.iter().enumerate() {
            let label = Utf32Str::new(&item.label, &mut scratch);
            // A summary is long enough to match nearly anything fuzzily, so it must match exactly.
            let score = match pattern.score(label, &mut matcher) {
                Some(score) => score,
                None if item.summary.to_lowercase().contains(&lowercase_filter) => 0,
                None if item.searched.contains(&lowercase_filter) => 0,
                None => continue,
            };
            if score > best_score {
                best_score = score;
                self.cursor = self.matches.len();
            }
            self.matches.push(index);
        }
    }

    pub fn matching(&self) -> impl Iterator<Item = &ListItem<T>> {
        self.matches.iter().map(|index| &self.items[*index])
    }

    fn rows(&self) -> Vec<ListRow> {
        if self.matches.is_empty() {
            return vec![ListRow::Blank, ListRow::NoMatch];
        }
        let mut rows = Vec::new();
        let mut group = None;
        for (place, item) in self.matching().enumerate() {
            if group != Some(item.group) {
                group = Some(item.group);
                rows.extend([ListRow::Blank, ListRow::Heading(item.group)]);
            }
            rows.push(ListRow::Match(place));
        }
        rows
    }

    /// Scrolls as little as it takes to bring the cursor into view.
    pub fn fit(&mut self, area: Rect) {
        let (list, _) = self.split(area);
        self.rows_area = below_filter(layout::inside(list));

        let selected = ListRow::Match(self.cursor);
        let cursor_row = self.rows().iter().position(|row| *row == selected);
        let cursor_row = cursor_row.unwrap_or(0);
        let height = usize::from(self.rows_area.height);
        self.top = self.top.min(cursor_row.saturating_sub(ROWS_ABOVE_CURSOR));
        self.top = self.top.max((cursor_row + 1).saturating_sub(height));
    }

    pub fn draw(&self, title: &str, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let (list, about) = self.split(area);
        let inside = layout::draw_frame(Line::default(), theme.border, about, buffer);
        let lines = layout::wrap(self.about(), layout::inside_width(area), theme.text);
        layout::draw_lines(lines, inside, buffer);

        let title = layout::title(title, theme.accent.bold());
        let inside = layout::draw_frame(title, theme.accent, list, buffer);
        layout::draw_lines([self.filter_line(theme)], inside, buffer);
        let rows = self.rows();
        self.draw_rows(&rows, below_filter(inside), buffer, theme);
        // The scrollbar runs beside the filter's line too.
        layout::draw_scrollbar(inside, buffer, self.top, rows.len() + 1, theme);
    }

    fn about(&self) -> &str {
        self.selected().map_or("", |item| &item.about)
    }

    /// The areas of the list and of the box below it, which takes at most half.
    fn split(&self, area: Rect) -> (Rect, Rect) {
        let lines = layout::wrap(self.about(), layout::inside_width(area), Default::default());
        let height = match lines.len() {
            0 => 0,
            count => layout::rows(count + 2)
                .min(area.height / 2)
                .max(MIN_ABOUT_HEIGHT),
        };
        let constraints = [Constraint::Fill(1), Constraint::Length(height)];
        area.layout::<2>(&Layout::vertical(constraints)).into()
    }

    fn filter_line(&self, theme: &Theme) -> Line<'static> {
        let mut line = Line::from(vec![
            span("› ", theme.accent),
            span(&self.filter, theme.strong),
            span(" ", theme.text.reversed()),
        ]);
        if self.filter.is_empty() {
            line.push_span(span(" type to filter", theme.dim));
        }
        line
    }

    fn draw_rows(&self, rows: &[ListRow], area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let width = usize::from(area.width);
        let labels = self.matching().map(|item| item.label.chars().count());
        // One long name must not push every summary out of view.
        let label_width = labels.max().unwrap_or(0).min(width * 2 / 5);

        for (row, row_area) in rows.iter().skip(self.top).zip(area.rows()) {
            let line = match *row {
                ListRow::Blank => Line::default(),
                ListRow::Heading(group) => span(group, theme.accent).into(),
                ListRow::NoMatch => span("Nothing matches.", theme.dim).into(),
                ListRow::Match(place) => {
                    self.items[self.matches[place]].line(label_width, width, theme)
                }
            };
            layout::draw_lines([line], row_area, buffer);
            if *row == ListRow::Match(self.cursor) {
                // The selection reaches across the frame's padding.
                buffer.set_style(row_area.outer(Margin::new(1, 0)), theme.selected);
                layout::draw_lines([span("▶", theme.accent).into()], row_area, buffer);
            }
        }
    }
}

/// The footer's hints for the keys that every list takes.
pub fn hints() -> Vec<Hint> {
    vec![
        Hint::labelled("type", "filter"),
        Hint::labelled(&format!("{}{}", Key::Up, Key::Down), "move"),
    ]
}

fn below_filter(inside: Rect) -> Rect {
    Rect {
        y: inside.y + 1,
        height: inside.height.saturating_sub(1),
        ..inside
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    fn items(labels: &[&str]) -> Vec<ListItem<()>> {
        let item = |label: &&str| ListItem::new("Group", *label, "a summary", ());
        labels.iter().map(item).collect()
    }

    fn list_of(labels: &[&str]) -> FilterList<()> {
        let mut list = FilterList::new();
        list.set(items(labels));
        list
    }

    #[test]
    fn typing_selects_the_best_match_and_not_the_first() {
        let mut list = list_of(&["the other user", "tour"]);

        list.input(&Event::Paste("tour".into()));

        assert_eq!(list.matches.len(), 2);
        assert_eq!(list.selected().unwrap().label, "tour");
    }

    #[test]
    fn a_cursor_that_was_moved_stays_on_its_item_when_more_arrive() {
        let mut list = list_of(&["first", "second"]);
        list.input(&Event::Key(KeyCode::Down.into()));

        list.set(items(&["late", "first", "second"]));

        assert_eq!(list.selected().unwrap().label, "second");
    }

    #[test]
    fn a_cursor_that_was_not_moved_goes_to_the_first_item() {
        let mut list = list_of(&["first"]);

        list.set(items(&["late", "first"]));

        assert_eq!(list.selected().unwrap().label, "late");
    }
}
