//! The one line that every step has: its number and title on the left, what came of it on the
//! right.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::app::view::folds::{FoldEntry, FoldTitle};
use crate::app::view::markdown;
use crate::app::view::timeline::{CycleHeading, StepBadge, StepOutcome, StepTitle, TimelineEntry};
use crate::domain::Usd;
use crate::state::RunState;
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

/// The columns on the right have fixed widths, so that they line up from step to step.
const OUTCOME_WIDTH: usize = 12;
const COST_WIDTH: usize = 8;

/// In a pane up to this wide, the cost would leave no room for the title.
const TOO_NARROW_FOR_COST: usize = 50;

pub fn heading_line(heading: CycleHeading, theme: &Theme) -> Line<'static> {
    let words = format!("── cycle {} · {} ", heading.cycle, heading.role.name());
    Line::from(vec![
        span(words, theme.accent),
        span(heading.model.label(), theme.dim),
    ])
}

pub fn step_line(
    entry: &TimelineEntry,
    state: &RunState,
    width: usize,
    theme: &Theme,
) -> Line<'static> {
    let mut right = marks(entry, theme);
    if let Some(outcome) = entry.outcome {
        right.push(outcome_column(outcome, theme));
    } else if entry.edit.is_some() && state.gate.verdict.is_some() {
        // An empty column keeps this edit's size in line with those of verified steps.
        right.push(span(format!("  {:OUTCOME_WIDTH$}", ""), theme.warn));
    }
    right.extend(cost_column(entry.cost, state, width, theme));
    layout::spread(name(entry, theme), right, width)
}

/// The line that stands for a run of steps.
pub fn fold_line(
    entry: &FoldEntry,
    state: &RunState,
    width: usize,
    theme: &Theme,
) -> Line<'static> {
    let mut right = Vec::new();
    if entry.has_error {
        right.push(span(" !", theme.warn.bold()));
    }
    if let Some(edit) = entry.edit {
        right.push(span(format!(" +{}", edit.added), theme.pass));
        right.push(span(format!(" -{}", edit.removed), theme.fail));
    }
    right.extend(cost_column(entry.cost, state, width, theme));
    layout::spread(fold_name(entry, theme), right, width)
}

fn fold_name(entry: &FoldEntry, theme: &Theme) -> Vec<Span<'static>> {
    let (first, last) = (entry.steps.start(), entry.steps.end());
    let mut parts = vec![
        span("▸ ", theme.accent),
        span(format!("{first}–{last} "), theme.dim),
    ];
    match &entry.title {
        FoldTitle::Reads { tools, subjects } => {
            for (tool, calls) in tools {
                parts.push(span(tool, theme.strong));
                parts.push(span(format!(" ×{calls} "), theme.dim));
            }
            parts.push(span(subjects.join(", "), theme.text));
        }
        FoldTitle::SubAgent { started_by } => {
            parts.push(span("↳ ", theme.person));
            parts.extend(started_by.map(|tool| span(format!("{tool} "), theme.strong)));
            parts.push(span("sub-agent", theme.person));
            parts.push(span(format!(" · {} steps", last - first + 1), theme.dim));
        }
    }
    parts
}

fn cost_column(cost: Usd, state: &RunState, width: usize, theme: &Theme) -> Option<Span<'static>> {
    if state.totals.cost.is_zero() || width <= TOO_NARROW_FOR_COST {
        return None;
    }
    let mut words = String::new();
    if !cost.is_zero() {
        words = cost.to_string();
    }
    Some(span(format!("{words:>COST_WIDTH$}"), theme.dim))
}

fn name(entry: &TimelineEntry, theme: &Theme) -> Vec<Span<'static>> {
    let number = match entry.step {
        0 => span("start", theme.text),
        step => span(format!("{step:<2} "), theme.dim),
    };
    let mut parts = vec![badge(entry.badge, theme), number];
    if entry.has_a_finding {
        parts.push(span("◆ ", theme.warn));
    }
    if entry.by_sub_agent {
        parts.push(span("↳ sub-agent ", theme.person));
    }
    if entry.is_a_side_call {
        parts.push(span("· side call ", theme.dim));
    }
    match entry.title {
        StepTitle::Words(words) => parts.push(span(markdown::unmarked(words), theme.text.italic())),
        StepTitle::Call {
            tool,
            subject,
            more,
        } => {
            parts.push(span(format!("{tool} "), theme.strong));
            parts.push(span(subject, theme.text));
            if more > 0 {
                parts.push(span(format!(" and {more} more"), theme.dim));
            }
        }
    }
    parts
}

fn badge(badge: StepBadge, theme: &Theme) -> Span<'static> {
    match badge {
        StepBadge::UnderWay => span("◉ ", theme.accent),
        StepBadge::Start => span("○ ", theme.dim),
        StepBadge::Passed => span("● ", theme.pass),
        StepBadge::Troubled => span("● ", theme.warn),
        StepBadge::Ordinary => span("● ", theme.accent),
    }
}

fn marks(entry: &TimelineEntry, theme: &Theme) -> Vec<Span<'static>> {
    let mut marks = Vec::new();
    if entry.steered {
        marks.push(span(" you", theme.person));
    }
    if entry.has_hidden_error {
        marks.push(span(" !", theme.warn.bold()));
    }
    if let Some(edit) = entry.edit {
        marks.push(span(format!(" +{}", edit.added), theme.pass));
        marks.push(span(format!(" -{}", edit.removed), theme.fail));
    }
    marks
}

fn outcome_column(outcome: StepOutcome, theme: &Theme) -> Span<'static> {
    let column = |glyph: char, style: Style| {
        let words = format!("{glyph} {outcome}");
        span(format!("  {words:OUTCOME_WIDTH$}"), style)
    };
    match outcome {
        StepOutcome::Passed => column('✓', theme.pass),
        StepOutcome::Better(_) => column('▼', theme.pass),
        StepOutcome::Worse(_) => column('▲', theme.fail),
        StepOutcome::Red(_) => column('✗', theme.fail),
        StepOutcome::Doubted => column('?', theme.warn),
        StepOutcome::Reverted | StepOutcome::Shelved => column('↺', theme.warn),
        StepOutcome::CallFailed => column('!', theme.warn),
    }
}
