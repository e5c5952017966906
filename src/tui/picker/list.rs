//! A list in groups that typing filters.

use crossterm::event::{Event, MouseEventKind};
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::tui::layout::{self, span};
use crate::tui::{Theme, keys};

pub struct Item<T> {
    pub group: &'static str,
    pub label: String,
    pub note: String,
    /// Shown beside it in the accent colour, such as "recommended".
    pub tag: &'static str,
    /// Shown below the list while it is selected.
    pub about: String,
    pub usable: bool,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(
        group: &'static str,
        label: impl Into<String>,
        note: impl Into<String>,
        value: T,
    ) -> Self {
        Self {
            group,
            label: label.into(),
            note: note.into(),
            tag: "",
            about: String::new(),
            usable: true,
            value,
        }
    }

    pub fn about(self, about: impl Into<String>) -> Self {
        Self {
            about: about.into(),
            ..self
        }
    }
}

pub struct List<T> {
    items: Vec<Item<T>>,
    pub filter: String,
    /// The items that match, and the cursor among them.
    shown: Vec<usize>,
    cursor: usize,
    /// The person has moved the cursor, so it stays on its item when more arrive.
    pub moved: bool,
    top: usize,
    /// The screen row of each shown item that was drawn.
    rows: Vec<(u16, usize)>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            filter: String::new(),
            shown: Vec::new(),
            cursor: 0,
            moved: false,
            top: 0,
            rows: Vec::new(),
        }
    }
}

impl<T> List<T> {
    pub fn set(&mut self, items: Vec<Item<T>>) {
        let stay_on = self
            .selected()
            .filter(|_| self.moved)
            .map(|item| item.label.clone());
        self.items = items;
        self.refilter();
        self.select(stay_on.as_deref());
    }

    pub fn select(&mut self, label: Option<&str>) {
        self.cursor = self
            .shown
            .iter()
            .position(|at| Some(&*self.items[*at].label) == label)
            .unwrap_or(self.cursor);
    }

    pub fn selected(&self) -> Option<&Item<T>> {
        self.items.get(*self.shown.get(self.cursor)?)
    }

    pub fn selected_mut(&mut self) -> Option<&mut Item<T>> {
        self.items.get_mut(*self.shown.get(self.cursor)?)
    }

    /// The groups keep their order, and the cursor goes to the best match.
    fn refilter(&mut self) {
        let pattern = Pattern::parse(&self.filter, CaseMatching::Ignore, Normalization::Smart);
        let (mut matcher, mut scratch, filter) = (
            Matcher::new(Config::DEFAULT),
            Vec::new(),
            self.filter.to_lowercase(),
        );
        let mut score = |item: &Item<T>| {
            pattern
                .score(Utf32Str::new(&item.label, &mut scratch), &mut matcher)
                .or(item.note.to_lowercase().contains(&filter).then_some(0))
        };
        let scored: Vec<_> = self
            .items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| Some((at, score(item)?)))
            .collect();
        self.cursor = (0..scored.len())
            .min_by_key(|at| std::cmp::Reverse(scored[*at].1))
            .unwrap_or(0);
        self.shown = scored.into_iter().map(|(at, _)| at).collect();
    }

    /// Says whether the event did anything.
    pub fn input(&mut self, event: &Event) -> bool {
        let (key, before) = (keys::of(event), self.filter.clone());
        let clicked = event
            .as_mouse_event()
            .filter(|mouse| matches!(mouse.kind, MouseEventKind::Down(_)));
        let clicked = clicked
            .and_then(|mouse| self.rows.iter().find(|(row, _)| *row == mouse.row))
            .map(|(_, at)| *at);
        match (event, key.as_str()) {
            (Event::Paste(pasted), _) => self.filter.push_str(&layout::clipped(pasted.trim(), 200)),
            (_, "backspace") => drop(self.filter.pop()),
            (_, "esc" | "ctrl-u") => self.filter.clear(),
            (_, "space") => self.filter.push(' '),
            (_, key) if key.chars().count() == 1 => self.filter.push_str(key),
            (_, key) => {
                let to = clicked.or_else(|| {
                    keys::moved(key, self.cursor, self.shown.len().saturating_sub(1), 10)
                });
                (self.cursor, self.moved) = (to.unwrap_or(self.cursor), self.moved || to.is_some());
                return to.is_some();
            }
        }
        self.refilter();
        before != self.filter
    }

    pub fn draw(&mut self, title: &str, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let inner = layout::frame(
            layout::title(title, theme.accent.bold()),
            theme.accent,
            area,
            buffer,
        );
        let hint = span(
            if self.filter.is_empty() {
                " type to filter"
            } else {
                ""
            },
            theme.dim,
        );
        let filter = Line::from(vec![
            span("› ", theme.accent),
            span(&self.filter, theme.strong),
            span(" ", theme.text.reversed()),
            hint,
        ]);
        let (width, items) = (
            inner.width as usize,
            self.shown.iter().map(|at| &self.items[*at]),
        );
        let column = items
            .clone()
            .map(|item| item.label.chars().count())
            .max()
            .unwrap_or(0)
            .min(width * 2 / 5);

        let (mut lines, mut group) = (Vec::new(), "");
        for (at, item) in items.enumerate() {
            if std::mem::replace(&mut group, item.group) != item.group {
                lines.extend([
                    (None, Line::default()),
                    (None, span(item.group, theme.accent).into()),
                ]);
            }
            let label = span(
                format!("  {:<column$}  ", layout::clipped(&item.label, column)),
                if item.usable { theme.text } else { theme.dim },
            );
            let tag = span(item.tag, if item.usable { theme.pass } else { theme.fail });
            lines.push((
                Some(at),
                layout::spread(vec![label, span(&item.note, theme.dim)], vec![tag], width),
            ));
        }
        if lines.is_empty() {
            lines.extend([
                (None, Line::default()),
                (None, span("Nothing matches.", theme.dim).into()),
            ]);
        }
        let (height, here) = (
            inner.height.saturating_sub(1) as usize,
            lines
                .iter()
                .position(|(at, _)| *at == Some(self.cursor))
                .unwrap_or(0),
        );
        self.top = self
            .top
            .min(here.saturating_sub(2))
            .max((here + 1).saturating_sub(height));
        let (total, visible) = (lines.len(), lines.into_iter().skip(self.top).take(height));
        let (places, visible): (Vec<_>, Vec<_>) = visible.unzip();
        self.rows = places
            .into_iter()
            .zip(inner.y + 1..)
            .filter_map(|(at, row)| Some((row, at?)))
            .collect();
        layout::lines([filter].into_iter().chain(visible), inner, buffer);
        layout::scrollbar(inner, buffer, self.top, total + 1, theme);
        if let Some((row, _)) = self.rows.iter().find(|(_, at)| *at == self.cursor) {
            buffer.set_style(
                Rect::new(inner.x - 1, *row, inner.width + 2, 1),
                theme.selected,
            );
            buffer.set_string(inner.x, *row, "▶", theme.accent);
        }
    }
}
