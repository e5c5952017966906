//! The mark for something that passed or failed.

use ratatui::text::Span;

use crate::tui::layout::span;
use crate::tui::theme::Theme;

/// With the space that follows it. Its style also suits the words about the result.
pub fn check_mark(passed: bool, theme: &Theme) -> Span<'static> {
    if passed {
        span("✓ ", theme.pass)
    } else {
        span("✗ ", theme.fail)
    }
}
