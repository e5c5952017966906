//! One verdict in a chart of failures over time.

use ratatui::text::Span;

use crate::app::view::history::HistoryPoint;
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

pub fn history_bar(point: HistoryPoint, peak: u32, theme: &Theme) -> Span<'static> {
    let Some(failures) = point.failures else {
        return span("?", theme.warn);
    };
    let style = if point.reverted {
        theme.warn
    } else if failures == 0 {
        theme.pass
    } else {
        theme.fail
    };
    span(layout::bar(f64::from(failures), f64::from(peak)), style)
}
