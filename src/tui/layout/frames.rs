//! The boxes of a screen: its three bands, the frames of panes, popups and scrollbars.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

use super::fitting::span;
use crate::tui::theme::Theme;

/// Taller than any terminal, and so far below `u16::MAX` that heights can be added up.
const MAX_ROWS: u16 = 1000;

/// The top and the bottom of a frame.
pub const FRAME_ROWS: usize = 2;

/// The bands that every screen has.
pub struct ScreenAreas {
    pub header: Rect,
    pub body: Rect,
    pub footer: Rect,
}

impl ScreenAreas {
    pub fn of(area: Rect) -> Self {
        let [header, body, footer] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        Self {
            header,
            body,
            footer,
        }
    }
}

/// Whether the keys go to a pane or field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Here,
    Elsewhere,
}

impl Focus {
    pub fn when(is_here: bool) -> Self {
        if is_here { Self::Here } else { Self::Elsewhere }
    }

    pub fn border(self, theme: &Theme) -> Style {
        match self {
            Self::Here => theme.accent,
            Self::Elsewhere => theme.border,
        }
    }
}

/// A number of lines as a height.
pub fn rows(count: usize) -> u16 {
    u16::try_from(count).map_or(MAX_ROWS, |count| count.min(MAX_ROWS))
}

/// Draws as many of the lines as the area has rows.
pub fn draw_lines(lines: impl IntoIterator<Item = Line<'static>>, area: Rect, buffer: &mut Buffer) {
    for (row, line) in area.rows().zip(lines) {
        line.render(row, buffer);
    }
}

/// Draws a pane's frame, and returns the room inside it.
pub fn draw_frame(title: Line<'static>, style: Style, area: Rect, buffer: &mut Buffer) -> Rect {
    frame()
        .border_style(style)
        .title(title)
        .render(area, buffer);
    inside(area)
}

/// The room inside a frame that fills `area`.
pub fn inside(area: Rect) -> Rect {
    frame().inner(area)
}

pub fn inside_width(area: Rect) -> usize {
    usize::from(inside(area).width)
}

fn frame() -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .padding(Padding::horizontal(1))
}

/// The title of a frame. It does not turn dim with the border that it lies on.
pub fn title(words: &str, style: Style) -> Line<'static> {
    span(format!(" {words} "), Style::new().not_dim().patch(style)).into()
}

/// Names side by side, with the chosen one marked in more than colour.
pub fn tabs(names: impl Iterator<Item = String>, chosen: usize, theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    for (index, name) in names.enumerate() {
        let style = if index == chosen {
            theme.accent.bold().not_dim().reversed()
        } else {
            theme.dim
        };
        line.push_span(span(format!(" {name} "), style));
    }
    line
}

/// A frame in the middle of an area, over whatever was there. It shrinks to fit.
pub struct Popup<'a> {
    pub heading: &'a str,
    pub style: Style,
    /// The width and the height include the frame.
    pub width: u16,
    pub height: usize,
}

impl Popup<'_> {
    /// Draws the empty popup, and returns the room inside it.
    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) -> Rect {
        let area = popup_area(area, self.width, self.height);
        Clear.render(area, buffer);
        buffer.set_style(area, theme.text);
        let title = title(self.heading, self.style.bold());
        draw_frame(title, self.style, area, buffer)
    }
}

/// The room inside a [`Popup`] of this size.
pub fn popup_inside(area: Rect, width: u16, height: usize) -> Rect {
    inside(popup_area(area, width, height))
}

fn popup_area(area: Rect, width: u16, height: usize) -> Rect {
    // A column stays free on each side, so that the popup is seen to lie over something.
    let width = width.min(area.width.saturating_sub(2));
    area.centered(Constraint::Max(width), Constraint::Max(rows(height)))
}

/// Marks where the rows from `top` lie among `total`, on the right border of the frame around
/// `inside`. Draws nothing when all rows show.
pub fn draw_scrollbar(inside: Rect, buffer: &mut Buffer, top: usize, total: usize, theme: &Theme) {
    let height = usize::from(inside.height);
    if height == 0 || total <= height {
        return;
    }
    let thumb_height = (height * height / total).max(1);
    let travel = height - thumb_height;
    // Rounding up moves the thumb off the top as soon as one row is hidden there.
    let thumb_top = (top * travel).div_ceil(total - height).min(travel);

    // One column of padding lies between the inside and the border.
    let border = inside.right().saturating_add(1);
    for row in (inside.top()..inside.bottom())
        .skip(thumb_top)
        .take(thumb_height)
    {
        if let Some(cell) = buffer.cell_mut((border, row)) {
            cell.set_symbol("┃").set_style(theme.accent.not_dim());
        }
    }
}
