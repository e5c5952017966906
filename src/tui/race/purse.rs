//! The one budget bar under a race's lanes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::app::view::race::Purse;
use crate::domain::Usd;
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

/// With its frame.
pub const ROWS: u16 = 3;

pub fn draw(purse: Purse, area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let Some(budget) = purse.budget else {
        let inside = layout::draw_frame(title("Budget", theme), theme.border, area, buffer);
        return layout::draw_lines([span(purse.to_string(), theme.text).into()], inside, buffer);
    };
    // The words stand in the frame, so that the bar keeps its width as they change.
    let title = title(&format!("Budget · {purse}"), theme);
    let inside = layout::draw_frame(title, theme.border, area, buffer);

    let width = usize::from(inside.width);
    let columns = |amount: Usd| layout::steps_of(f64::from(amount) / f64::from(budget), width);
    let (spent, claimed) = (columns(purse.spent), columns(purse.spent + purse.reserved));
    let bar = vec![
        span("█".repeat(spent), theme.accent),
        span("▒".repeat(claimed - spent), theme.warn),
        span("░".repeat(width - claimed), theme.border),
    ];
    layout::draw_lines([bar.into()], inside, buffer);
}

fn title(words: &str, theme: &Theme) -> Line<'static> {
    layout::title(words, theme.strong)
}
