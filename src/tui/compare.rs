//! The screen that shows two runs side by side, above the difference between their final files.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::key::{Key, Movement};
use super::layout::{self, Focus, Hint, ScreenAreas, span};
use super::parts::diff::DiffPane;
use super::parts::highlight::Highlighter;
use super::request::ScreenRequest;
use super::theme::Theme;
use crate::app::compare::{ComparedRow, ComparedValue, Comparison};

/// Holds "step 10000" and a space.
const LABEL_WIDTH: usize = 11;
const STEPS_PER_PAGE: usize = 10;

pub struct CompareScreen {
    comparison: Comparison,
    files: DiffPane,
    focused: ComparePane,
    /// The totals always show, and only the steps below them scroll.
    first_shown_step: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum ComparePane {
    Steps,
    Files,
}

struct CompareAreas {
    header: Rect,
    steps: Rect,
    files: Rect,
    footer: Rect,
}

impl CompareScreen {
    pub fn new(mut comparison: Comparison) -> Self {
        Self {
            files: DiffPane::of(std::mem::take(&mut comparison.changes)),
            comparison,
            focused: ComparePane::Steps,
            first_shown_step: 0,
        }
    }

    pub fn input(&mut self, event: &Event) -> ScreenRequest {
        let Some(key) = Key::of(event) else {
            return ScreenRequest::Nothing;
        };
        match (key, self.focused) {
            (Key::Esc | Key::Char('q') | Key::Ctrl('c'), _) => return ScreenRequest::Back,
            (Key::Char('t'), _) => return ScreenRequest::NextTheme,
            (Key::Tab | Key::ShiftTab, ComparePane::Steps) => self.focused = ComparePane::Files,
            (Key::Tab | Key::ShiftTab, ComparePane::Files) => self.focused = ComparePane::Steps,
            (_, ComparePane::Steps) => self.scroll_steps(key),
            (_, ComparePane::Files) => self.files.press(key),
        }
        ScreenRequest::Nothing
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme, highlighter: &mut Highlighter) {
        let inside = layout::inside(self.areas(area).files);
        self.files.fit(inside, theme, highlighter);
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let areas = self.areas(area);
        let header = vec![
            layout::badge(theme),
            span("  Compare two runs", theme.strong),
        ];
        layout::draw_lines([header.into()], areas.header, buffer);

        let inside = self.draw_frame(ComparePane::Steps, areas.steps, buffer, theme);
        self.draw_steps(inside, buffer, theme);

        let inside = self.draw_frame(ComparePane::Files, areas.files, buffer, theme);
        if self.files.is_empty() {
            layout::draw_lines(
                [span("They are the same.", theme.dim).into()],
                inside,
                buffer,
            );
        } else {
            self.files.draw(inside, buffer, theme);
        }

        let hints = [
            Hint::pair(Key::Char('j'), Key::Char('k'), "scroll"),
            Hint::new(Key::Tab, "other pane"),
            Hint::new(Key::Char('t'), "theme"),
            Hint::new(Key::Char('q'), "back"),
        ];
        layout::draw_footer(&hints, areas.footer, buffer, theme);
    }

    fn scroll_steps(&mut self, key: Key) {
        if let Some(movement) = Movement::of(key) {
            let last = self.comparison.steps.len().saturating_sub(1);
            self.first_shown_step = movement.apply(self.first_shown_step, last, STEPS_PER_PAGE);
        }
    }

    fn areas(&self, area: Rect) -> CompareAreas {
        // Besides its rows, the table has the line where the runs part, and two borders.
        let wanted = self.comparison.totals.len() + self.comparison.steps.len() + 3;
        let allowed = match self.focused {
            ComparePane::Steps => usize::from(area.height) * 2 / 3,
            ComparePane::Files => usize::from(area.height) / 3,
        };
        let ScreenAreas {
            header,
            body,
            footer,
        } = ScreenAreas::of(area);
        let [steps, files] = body.layout(&Layout::vertical([
            Constraint::Length(layout::rows(wanted.min(allowed))),
            Constraint::Fill(1),
        ]));
        CompareAreas {
            header,
            steps,
            files,
            footer,
        }
    }

    fn draw_frame(
        &self,
        pane: ComparePane,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
    ) -> Rect {
        let name = match pane {
            ComparePane::Steps => "Steps",
            ComparePane::Files => "Final files, from the left run to the right",
        };
        let focus = Focus::when(pane == self.focused);
        let style = match focus {
            Focus::Here => theme.accent.bold(),
            Focus::Elsewhere => theme.strong,
        };
        layout::draw_frame(
            layout::title(name, style),
            focus.border(theme),
            area,
            buffer,
        )
    }

    fn draw_steps(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let column_width = usize::from(area.width).saturating_sub(LABEL_WIDTH) / 2;
        let line = |row| table_line(row, column_width, theme);

        let totals = self.comparison.totals.iter().map(line);
        let parting = span(format!("── {} ──", self.comparison.parting()), theme.accent);
        let steps = self.comparison.steps.iter().skip(self.first_shown_step);
        let lines = totals.chain([parting.into()]).chain(steps.map(line));
        layout::draw_lines(lines, area, buffer);
    }
}

fn table_line(row: &ComparedRow, column_width: usize, theme: &Theme) -> Line<'static> {
    let mut line = Line::from(span(format!("{:<LABEL_WIDTH$}", row.label), theme.dim));
    line.extend(column(&row.left, &row.right, column_width, theme));
    line.extend(column(&row.right, &row.left, column_width, theme));
    line
}

/// What both runs share is dim, so that the eye goes to where they differ.
fn column(
    value: &ComparedValue,
    other: &ComparedValue,
    width: usize,
    theme: &Theme,
) -> Vec<Span<'static>> {
    let style = if value.passed {
        theme.pass
    } else if value.text == other.text {
        theme.dim
    } else {
        theme.text
    };
    layout::spread(vec![span(&value.text, style)], vec![" ".into()], width).spans
}
