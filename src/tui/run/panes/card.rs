//! The box under the timeline: a question that waits for the person, or how the run ended.
//!
//! It takes at most half of the screen's height, or two thirds for an ending with much to say.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::app::Feed;
use crate::app::report::{NextCommand, NextKind, Standing};
use crate::app::view::Viewpoint;
use crate::app::view::card::{AnswerChoice, AnswerKind, EndingCard, QuestionCard};
use crate::domain::text;
use crate::tui::key::Key;
use crate::tui::layout::{self, FRAME_ROWS, span};
use crate::tui::theme::Theme;

/// An error's text can be long, and no more than this could show.
const MAX_EXPLANATION_BYTES: usize = 8000;

/// The frame, the totals and the changed files.
const ROWS_BESIDE_EXPLANATION: usize = 4;

/// On a shorter screen the commands would crowd out the timeline.
const MIN_ROWS_FOR_COMMANDS: usize = 13;

/// The line that says that there is more, and the last line, which holds a question's keys.
const LINES_ALWAYS_KEPT: usize = 2;

pub struct Card {
    title: String,
    style: Style,
    lines: Vec<Line<'static>>,
}

impl Card {
    /// `column` is the area that the card shares with the timeline.
    pub fn question(viewpoint: Viewpoint, column: Rect, theme: &Theme) -> Option<Self> {
        let view = QuestionCard::of(viewpoint)?;
        let mut lines = layout::wrap(&view.words, layout::inside_width(column), theme.strong);
        lines.push(choices_line(&view.choices, theme));
        Some(Self {
            title: view.title.to_owned(),
            style: theme.warn,
            lines: cut_to_fit(lines, column, theme),
        })
    }

    pub fn ending(viewpoint: Viewpoint, feed: &Feed, column: Rect, theme: &Theme) -> Option<Self> {
        let view = EndingCard::of(viewpoint)?;
        let width = layout::inside_width(column);

        let explanation = text::head(view.conclusion.explanation.trim(), MAX_EXPLANATION_BYTES);
        let mut lines = layout::wrap(explanation, width, theme.strong);
        let tallest = usize::from(column.height) * 2 / 3;
        let room = tallest.saturating_sub(ROWS_BESIDE_EXPLANATION).max(1);
        if lines.len() > room {
            lines.truncate(room - 1);
            let words = "… there is more; enter and then 4 shows all of it";
            lines.push(span(words, theme.warn.bold()).into());
        }

        for finding in view.findings.iter().take(room.saturating_sub(lines.len())) {
            let parts = vec![span("◆ ", theme.warn), span(finding, theme.text)];
            lines.push(layout::spread(parts, vec![], width));
        }

        if let Some(costliest) = feed.costliest().filter(|_| lines.len() < room) {
            lines.push(span(layout::clipped(costliest, width), theme.text).into());
        }
        lines.push(span(layout::clipped(&view.totals, width), theme.dim).into());
        if !view.changed.is_empty() {
            let files = vec![span("changed ", theme.dim), span(&view.changed, theme.text)];
            lines.push(layout::spread(files, vec![], width));
        }
        for loss in &view.losses {
            lines.extend(layout::wrap(loss, width, theme.warn));
        }
        let commands_fit = lines.len() + view.next.len() + FRAME_ROWS <= max_rows(column);
        let has_room = commands_fit && max_rows(column) >= MIN_ROWS_FOR_COMMANDS;
        for command in &view.next {
            if feed.is_stored() && (has_room || command.kind == NextKind::Rescue) {
                lines.push(command_line(command, width, theme));
            }
        }

        let (glyph, style) = match view.conclusion.standing {
            Standing::Verified => ("✓", theme.pass),
            Standing::Doubtful => ("✓", theme.warn),
            Standing::Halted => ("■", theme.warn),
            Standing::Failed => ("✗", theme.fail),
        };
        Some(Self {
            title: format!("{glyph} {}", view.conclusion.title),
            style,
            lines,
        })
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        let title = layout::title(&self.title, self.style.bold());
        let inside = layout::draw_frame(title, self.style, area, buffer);
        layout::draw_lines(self.lines.iter().cloned(), inside, buffer);
    }
}

fn max_rows(column: Rect) -> usize {
    usize::from(column.height / 2)
}

/// Nobody may approve a command without knowing that a part of it is out of sight.
fn cut_to_fit(mut lines: Vec<Line<'static>>, column: Rect, theme: &Theme) -> Vec<Line<'static>> {
    let room = max_rows(column).saturating_sub(FRAME_ROWS);
    let room = room.max(LINES_ALWAYS_KEPT);
    if lines.len() > room {
        let last = lines.pop();
        lines.truncate(room - LINES_ALWAYS_KEPT);
        lines.push(span("… there is more; enter shows all of it", theme.warn.bold()).into());
        lines.extend(last);
    }
    lines
}

fn choices_line(choices: &[AnswerChoice], theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    for choice in choices {
        let key = Key::Char(match choice.kind {
            AnswerKind::Yes => 'y',
            AnswerKind::Always => 'a',
            AnswerKind::No => 'n',
            AnswerKind::Text => 'm',
        });
        line.push_span(span(key.to_string(), theme.accent.bold()));
        line.push_span(span(format!(" {}   ", choice.label), theme.dim));
    }
    line
}

fn command_line(command: &NextCommand, width: usize, theme: &Theme) -> Line<'static> {
    let parts = vec![
        span(format!("{:<8}", command.kind.label()), theme.dim),
        span(&command.line, theme.accent),
    ];
    layout::spread(parts, vec![], width)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A column of 12 rows has room for a card of four lines.
    fn fitted(count: usize) -> Vec<String> {
        let lines = (1..=count)
            .map(|number| number.to_string().into())
            .collect();
        let fitted = cut_to_fit(lines, Rect::new(0, 0, 80, 12), &Theme::default());
        fitted.iter().map(Line::to_string).collect()
    }

    #[test]
    fn a_card_that_fits_is_left_whole() {
        assert_eq!(fitted(4), ["1", "2", "3", "4"]);
    }

    #[test]
    fn a_card_that_is_cut_says_so_and_keeps_its_last_line() {
        let warning = "… there is more; enter shows all of it";

        assert_eq!(fitted(5), ["1", "2", warning, "5"]);
    }
}
