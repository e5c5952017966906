//! A line that takes the footer's place for a few seconds.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

/// Long enough to read a line. Any key ends it sooner.
const LIFETIME: Duration = Duration::from_secs(4);

pub struct Toast {
    words: String,
    shown_at: Instant,
}

impl Toast {
    pub fn new(words: impl ToString) -> Self {
        Self {
            words: words.to_string(),
            shown_at: Instant::now(),
        }
    }

    pub fn has_expired(&self) -> bool {
        self.shown_at.elapsed() > LIFETIME
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let line = span(format!(" {}", self.words), theme.warn).into();
        layout::draw_lines([line], area, buffer);
    }
}
