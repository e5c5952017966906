//! Two runs side by side, above the difference between their final files.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::diff::Diff;
use super::highlight::Highlighter;
use super::layout::{self, span};
use super::{Go, Theme, keys};
use crate::app::compare::{ComparedRow, ComparedValue, Comparison};

pub struct CompareScreen {
    comparison: Comparison,
    diff: Diff,
    on_files: bool,
    top: usize,
}

impl CompareScreen {
    pub fn new(mut comparison: Comparison) -> Self {
        Self {
            diff: Diff::of(std::mem::take(&mut comparison.changes)),
            comparison,
            on_files: false,
            top: 0,
        }
    }

    pub fn input(&mut self, event: &Event) -> Go {
        match keys::of(event).as_str() {
            "esc" | "q" | "ctrl-c" => return Go::Back,
            "t" => return Go::NextTheme,
            "tab" | "shift-tab" => self.on_files = !self.on_files,
            key if self.on_files => self.diff.scroll(key),
            key => {
                self.top = keys::moved(
                    key,
                    self.top,
                    self.comparison.steps.len().saturating_sub(1),
                    10,
                )
                .unwrap_or(self.top)
            }
        }
        Go::Stay
    }

    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        let Comparison { totals, steps, .. } = &self.comparison;
        let wanted = (totals.len() + steps.len().min(500) + 3) as u16;
        let table =
            Constraint::Length(wanted.min(area.height * if self.on_files { 1 } else { 2 } / 3));
        let [header, table, files, footer] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            table,
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        layout::lines(
            [Line::from(vec![
                layout::badge(theme),
                span("  Compare two runs", theme.strong),
            ])],
            header,
            buffer,
        );
        let pane = |name: &str, focused: bool, area, buffer: &mut Buffer| {
            layout::frame(
                layout::title(
                    name,
                    if focused {
                        theme.accent.bold()
                    } else {
                        theme.strong
                    },
                ),
                if focused { theme.accent } else { theme.border },
                area,
                buffer,
            )
        };

        let inner = pane("Steps", !self.on_files, table, buffer);
        let half = (inner.width as usize).saturating_sub(11) / 2;
        let row = |ComparedRow { label, left, right }: &ComparedRow| {
            let cell = |value: &ComparedValue| {
                let words = &value.text;
                let style = match words {
                    _ if value.passed => theme.pass,
                    _ if left.text == right.text => theme.dim,
                    _ => theme.text,
                };
                layout::spread(vec![span(words, style)], vec![" ".into()], half).spans
            };
            Line::from(
                [
                    vec![span(format!("{label:<11}"), theme.dim)],
                    cell(left),
                    cell(right),
                ]
                .concat(),
            )
        };
        let parting = Line::from(span(
            format!("── {} ──", self.comparison.parting()),
            theme.accent,
        ));
        layout::lines(
            totals
                .iter()
                .map(row)
                .chain([parting])
                .chain(steps.iter().skip(self.top).map(row)),
            inner,
            buffer,
        );

        let inner = pane(
            "Final files, from the left run to the right",
            self.on_files,
            files,
            buffer,
        );
        match self.diff.is_empty() {
            true => layout::lines(
                [span("They are the same.", theme.dim).into()],
                inner,
                buffer,
            ),
            false => self.diff.draw(inner, buffer, theme, highlighter),
        }
        layout::footer(
            &[
                ("j k", "scroll"),
                ("tab", "other pane"),
                ("t", "theme"),
                ("q", "back"),
            ],
            footer,
            buffer,
            theme,
        );
    }
}
