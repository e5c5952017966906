//! Small marks that several screens share: the badge, gauges, bars and the matches of a search.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use super::fitting::span;
use crate::tui::theme::Theme;

const BARS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// The program's name, with which every header starts.
pub fn badge(theme: &Theme) -> Span<'static> {
    span(" spinloop ", theme.accent.bold().reversed())
}

/// A strip of `width` columns, filled to `share`, which goes from 0 to 1.
pub fn gauge(share: f64, width: usize, style: Style, theme: &Theme) -> Vec<Span<'static>> {
    let filled = steps_of(share, width);
    vec![
        Span::styled("█".repeat(filled), style),
        Span::styled("░".repeat(width - filled), theme.border),
    ]
}

/// One column of a chart whose highest value is `most`.
pub fn bar(value: f64, most: f64) -> &'static str {
    let share = if most > 0.0 { value / most } else { 0.0 };
    BARS[steps_of(share, BARS.len() - 1)]
}

/// A share in whole steps, rounded up so that a little never looks like nothing.
pub fn steps_of(share: f64, all_steps: usize) -> usize {
    let steps = (share * all_steps as f64).ceil() as usize;
    steps.min(all_steps)
}

/// Marks every place in an area of a drawn frame that reads `query`, in either case.
pub fn mark_matches(query: &str, area: Rect, buffer: &mut Buffer) {
    let glyphs: Vec<&str> = query.graphemes(true).collect();
    if glyphs.is_empty() {
        return;
    }
    for row in area.intersection(buffer.area).rows() {
        let positions: Vec<Position> = row.positions().collect();
        for place in positions.windows(glyphs.len()) {
            if !reads(place.iter().map(|position| &buffer[*position]), &glyphs) {
                continue;
            }
            for position in place {
                buffer[*position].modifier |= Modifier::REVERSED | Modifier::UNDERLINED;
            }
        }
    }
}

fn reads<'a>(cells: impl Iterator<Item = &'a Cell>, glyphs: &[&str]) -> bool {
    cells
        .zip(glyphs)
        .all(|(cell, glyph)| cell.symbol().eq_ignore_ascii_case(glyph))
}
