//! The popup that the shell lays over any screen, and that keeps the keys from it: a job's
//! progress, or an error.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::domain::Error;
use crate::tui::layout::{self, Popup};
use crate::tui::request::JobProgress;
use crate::tui::theme::Theme;

/// Wide enough for a sentence of help on one line.
const WIDTH: u16 = 84;

/// The columns that the popup's margins, borders and padding take from its text.
const FRAME_COLUMNS: u16 = 6;

pub enum Modal {
    Busy {
        title: String,
        progress: JobProgress,
    },
    Failed(Error),
}

impl Modal {
    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let text_width = area.width.min(WIDTH).saturating_sub(FRAME_COLUMNS);
        let lines = self.lines(usize::from(text_width), theme);
        let (heading, style) = match self {
            Self::Busy { title, .. } => (title.as_str(), theme.accent),
            Self::Failed(_) => ("That did not work", theme.fail),
        };
        let popup = Popup {
            heading,
            style,
            width: WIDTH,
            height: lines.len() + 2,
        };
        let inside = popup.draw(area, buffer, theme);
        layout::draw_lines(lines, inside, buffer);
    }

    fn lines(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        match self {
            Self::Busy { progress, .. } => {
                let mut lines = vec![layout::clipped(&progress.words, width).into()];
                if let Some(share) = progress.share {
                    lines.push(layout::gauge(share, width, theme.accent, theme).into());
                }
                lines
            }
            Self::Failed(error) => {
                let mut lines = layout::wrap(&error.to_string(), width, theme.text);
                lines.push(Line::styled("any key", theme.dim).right_aligned());
                lines
            }
        }
    }
}
