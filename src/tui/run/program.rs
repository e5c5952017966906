//! How a `.loop` program's conditions and state look, in the verifier and the inspector alike.

use ratatui::text::Line;

use super::marks::check_mark;
use crate::app::view::program::{ConditionEntry, StateField};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

const VALUES_INDENT: &str = "    ";

/// The condition on one line, and below it the values that decided it.
pub fn condition_lines(
    condition: &ConditionEntry,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let head = vec![
        check_mark(condition.holds, theme),
        span(format!("{} ", condition.keyword), theme.dim),
        span(&condition.source, theme.text),
    ];
    let mut lines = vec![layout::spread(head, vec![], width)];

    let values_width = width.saturating_sub(VALUES_INDENT.len());
    for mut line in layout::wrap(condition.values, values_width, theme.dim) {
        line.spans.insert(0, VALUES_INDENT.into());
        lines.push(line);
    }
    lines
}

pub fn field_line(field: &StateField, theme: &Theme) -> Line<'static> {
    let StateField { name, value, was } = field;
    Line::from(match was {
        Some(was) => vec![
            span(format!("● {name} "), theme.warn),
            span(value, theme.strong),
            span(format!("  was {was}"), theme.dim),
        ],
        None => vec![
            span(format!("  {name} "), theme.dim),
            span(value, theme.text),
        ],
    })
}
