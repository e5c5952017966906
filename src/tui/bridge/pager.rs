//! A long text to scroll through. It is wrapped once for each width, so a key costs only the visible rows.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::keys;
use crate::tui::{layout, theme::Theme};

#[derive(Default)]
pub struct Pager {
    lines: Vec<Line<'static>>,
    wrapped: Vec<Line<'static>>,
    area: Rect,
    top: usize,
}

impl Pager {
    pub fn push(&mut self, line: impl Into<Line<'static>>) {
        self.lines.push(line.into());
    }

    pub fn heading(&mut self, words: &str, note: &str, theme: &Theme) {
        if !self.lines.is_empty() {
            self.push("");
        }
        self.push(vec![
            layout::span(words, theme.accent.bold()),
            layout::span(format!("  {note}"), theme.dim),
        ]);
    }

    pub fn text(&mut self, text: &str, indent: usize, style: Style) {
        self.lines.extend(
            layout::safe(text)
                .lines()
                .map(|line| Line::from(Span::styled(format!("{:indent$}{line}", ""), style))),
        );
    }

    pub fn output(&mut self, output: &str) {
        self.lines.extend(layout::coloured(output));
    }

    pub fn plain(&self) -> String {
        self.lines.iter().map(|line| format!("{line}\n")).collect()
    }

    pub fn scroll(&mut self, key: &str) {
        let page = self.area.height as usize;
        self.top = keys::moved(
            key,
            self.top,
            self.wrapped.len().saturating_sub(page),
            page.saturating_sub(1),
        )
        .unwrap_or(self.top);
    }

    /// Scrolls to the next row that holds `query`, and says whether there is one.
    pub fn find(&mut self, query: &str, forwards: bool) -> bool {
        let (query, count) = (query.to_lowercase(), self.wrapped.len());
        let mut order =
            (1..=count).map(|away| if forwards { self.top + away } else { self.top + count - away } % count);
        order
            .find(|at| {
                self.wrapped[*at]
                    .to_string()
                    .to_lowercase()
                    .contains(&query)
            })
            .map(|at| self.top = at)
            .is_some()
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        if std::mem::replace(&mut self.area, area).width != area.width {
            self.wrapped = self
                .lines
                .iter()
                .flat_map(|line| layout::wrap_line(line.clone(), area.width as usize))
                .collect();
        }
        let top = self
            .top
            .min(self.wrapped.len().saturating_sub(area.height as usize));
        layout::lines(self.wrapped[top..].iter().cloned(), area, buffer);
        layout::scrollbar(area, buffer, top, self.wrapped.len(), theme);
    }
}
