//! The mark for something that passed, failed or is doubted.

use ratatui::text::Span;

use crate::domain::Status;
use crate::tui::layout::span;
use crate::tui::theme::Theme;

/// With the space that follows it. Its style also suits the words about the result.
pub fn status_mark(status: Status, theme: &Theme) -> Span<'static> {
    match status {
        Status::Green => span("✓ ", theme.pass),
        Status::Red => span("✗ ", theme.fail),
        Status::Doubted => span("? ", theme.warn),
    }
}

pub fn check_mark(passed: bool, theme: &Theme) -> Span<'static> {
    status_mark(if passed { Status::Green } else { Status::Red }, theme)
}
