//! What the model's window held at each step, as stacked columns.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use strum::IntoEnumIterator;

use crate::app::view::explanation::{WindowColumn, kind_at, kind_name, size_of, window_columns};
use crate::domain::units;
use crate::explain::{Profile, SourceKind};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

const MASKED: &str = "▼";
const CACHE_MISS: &str = "✗";
/// The marks and the legend.
const ROWS_BELOW_THE_BARS: usize = 2;
/// A short run's columns are this wide, with the gap after each.
const MAX_COLUMN_WIDTH: usize = 5;

/// With its frame. A short screen does without.
pub fn rows_in(height: u16) -> u16 {
    match height {
        0..20 => 0,
        20..30 => 7,
        _ => height / 3,
    }
}

/// Each kind has a glyph of its own, so that the chart can be read without colour.
pub fn look_of(kind: SourceKind, theme: &Theme) -> (&'static str, Style) {
    match kind {
        SourceKind::Opening => ("░", theme.text),
        SourceKind::Observation => ("█", theme.accent),
        SourceKind::Verdict => ("▓", theme.warn),
        SourceKind::Reply => ("▒", theme.pass),
        SourceKind::Other => ("·", theme.person),
    }
}

pub fn draw(profile: &Profile, area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let width = layout::inside_width(area);
    let columns = window_columns(profile, width);
    let peak = columns
        .iter()
        .map(|it| size_of(&it.largest))
        .fold(0.0, f32::max);
    let title = format!(
        "The window, step by step · at most {}",
        units::count(peak as u64)
    );
    let inside = layout::draw_frame(
        layout::title(&title, theme.strong),
        theme.border,
        area,
        buffer,
    );

    let pitch = (width / columns.len().max(1)).clamp(1, MAX_COLUMN_WIDTH);
    let filled = pitch.saturating_sub(1).max(1);
    let rows = usize::from(inside.height).saturating_sub(ROWS_BELOW_THE_BARS);
    let mut lines = Vec::new();
    for row in (0..rows).rev() {
        let height = (row as f32 + 0.5) / rows as f32 * peak;
        let cell = |column: &WindowColumn| {
            let kind = kind_at(&column.largest, height);
            let (glyph, style) = kind.map_or((" ", theme.text), |kind| look_of(kind, theme));
            span(format!("{:<pitch$}", glyph.repeat(filled)), style)
        };
        lines.push(columns.iter().map(cell).collect());
    }
    lines.push(
        columns
            .iter()
            .map(|it| mark_below(it, pitch, theme))
            .collect(),
    );
    lines.push(legend(theme));
    layout::draw_lines(lines, inside, buffer);
}

/// What happened at a column, or else its step if there is room for that.
fn mark_below(column: &WindowColumn, pitch: usize, theme: &Theme) -> Span<'static> {
    let step = column.largest.step.to_string();
    let (mark, style) = match (column.was_masked, column.missed_the_cache) {
        (true, _) => (MASKED, theme.warn),
        (false, true) => (CACHE_MISS, theme.fail),
        _ if step.len() < pitch => (step.as_str(), theme.dim),
        _ => (" ", theme.dim),
    };
    span(format!("{mark:<pitch$}"), style)
}

fn legend(theme: &Theme) -> Line<'static> {
    let kinds = SourceKind::iter().map(|kind| (look_of(kind, theme), kind_name(kind)));
    let marks = [
        ((MASKED, theme.warn), "masked"),
        ((CACHE_MISS, theme.fail), "cache miss"),
    ];
    let entry = |((glyph, style), name)| [span(glyph, style), span(format!(" {name} "), theme.dim)];
    kinds.chain(marks).flat_map(entry).collect()
}
