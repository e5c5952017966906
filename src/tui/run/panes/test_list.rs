//! The verifier pane's tests: a mark for how each stands, and a word for how it came to that.

use ratatui::style::Style;
use ratatui::text::Line;

use crate::app::view::failures::{FailureReport, TestGroup, short_name};
use crate::app::view::test_changes::{Fate, TestEntry};
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

pub fn lines(report: &FailureReport, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let listed = report.groups.iter().flat_map(|group| &group.listed);
    let with_message = listed.filter(|test| !test.message.is_empty());
    let name_widths = with_message.map(|test| short_name(test.name).chars().count());
    let name_width = name_widths.max().unwrap_or(0).min(width / 2);

    let mut lines = Vec::new();
    if report.needs_counts() {
        lines.extend(layout::wrap_line(counts(&report.groups, theme), width));
    }
    for group in &report.groups {
        for test in &group.listed {
            lines.push(test_line(test, name_width, width, theme));
        }
        if group.more > 0 {
            let words = format!("    and {} more {}", group.more, group.fate.word());
            lines.push(span(words, theme.dim).into());
        }
    }
    lines
}

/// `✗ 1 broken  ✓ 12 fixed  ✗ 1987 failing`
fn counts(groups: &[TestGroup], theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    for group in groups {
        let (glyph, style) = look(group.fate, theme);
        let words = format!("{glyph} {} {}  ", group.count(), group.fate.word());
        line.push_span(span(words, style));
    }
    line
}

fn test_line(test: &TestEntry, name_width: usize, width: usize, theme: &Theme) -> Line<'static> {
    let (glyph, style) = look(test.fate, theme);
    let name = short_name(test.name);
    let left = vec![
        span(format!("  {glyph} "), style),
        span(format!("{name:<name_width$}"), theme.text),
        span(format!("  {}", test.message).trim_end(), theme.dim),
    ];
    let tag = match test.fate {
        // The mark says all that there is to say.
        Fate::Failing => span("", style),
        fate if test.is_news => span(fate.word(), style.bold()),
        fate => span(fate.word(), style),
    };
    layout::spread(left, vec![tag], width)
}

fn look(fate: Fate, theme: &Theme) -> (char, Style) {
    match fate {
        Fate::Broken | Fate::NewlyFailing | Fate::NewAndFailing | Fate::Failing => {
            ('✗', theme.fail)
        }
        Fate::Fixed | Fate::NewAndPassing => ('✓', theme.pass),
        Fate::FlakyAndFailing => ('✗', theme.warn),
        Fate::FlakyAndPassing => ('✓', theme.warn),
        Fate::Excused => ('○', theme.person),
    }
}
