//! The cost pane: a line each for spend, tokens, the context window and the cost of each step.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::app::report::Spent;
use crate::app::view::Viewpoint;
use crate::app::view::cost::{
    Allowance, ContextFill, CostView, RoleCost, StepCosts, TokenUse, WindowSize,
};
use crate::domain::units::count;
use crate::tui::layout::{self, span};
use crate::tui::theme::Theme;

/// A gauge turns to the warning colour while there is still time to act.
const WARNING_SHARE: f64 = 0.85;
const MAX_GAUGE_WIDTH: usize = 24;

/// The columns that the words and figures beside a gauge, and beside the chart, need.
const BESIDE_GAUGE: usize = 28;
const BESIDE_CHART: usize = 22;

#[derive(Default)]
pub struct CostPane {
    lines: Vec<Line<'static>>,
}

impl CostPane {
    pub fn write(&mut self, viewpoint: Viewpoint, width: usize, theme: &Theme) {
        let view = CostView::of(viewpoint, width.saturating_sub(BESIDE_CHART));
        self.lines = vec![spend_line(&view, width, theme)];
        if let Spent::AtMost { uncertain, .. } = view.spent {
            let words = format!("{uncertain} uncertain: may not be billed");
            self.lines
                .push(layout::spread(vec![span(words, theme.warn)], vec![], width));
        }
        if let Some(tokens) = view.tokens {
            self.lines.push(tokens_line(tokens, width, theme));
        }
        self.lines.push(context_line(view.context, width, theme));
        self.lines.push(chart_line(&view, theme));
        if !view.by_role.is_empty() {
            let roles = roles_line(&view.by_role, theme);
            self.lines.extend(layout::wrap_line(roles, width));
        }
    }

    pub fn lines(&self) -> &[Line<'static>] {
        &self.lines
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        layout::draw_lines(self.lines.iter().cloned(), area, buffer);
    }
}

fn spend_line(view: &CostView, width: usize, theme: &Theme) -> Line<'static> {
    let spent = match view.spent {
        // What is uncertain has a line of its own.
        Spent::AtMost { cost, .. } => span(cost.to_string(), theme.strong),
        spent => span(spent.to_string(), theme.strong),
    };
    let remark = match view.allowance {
        Some(Allowance::Budget { limit, share }) => {
            let words = vec![spent, span(format!(" of {limit}"), theme.dim)];
            return with_gauge(words, share, width, theme);
        }
        Some(Allowance::Scripted) => "  scripted; no model is called",
        Some(Allowance::NoBudget) => "  no budget",
        None => "",
    };
    Line::from(vec![spent, span(remark, theme.dim)])
}

fn tokens_line(tokens: TokenUse, width: usize, theme: &Theme) -> Line<'static> {
    let mut parts = vec![
        span("in ", theme.dim),
        span(count(tokens.input), theme.text),
    ];
    if let Some(percent) = tokens.cached_percent {
        parts.push(span(format!(" ({percent:.0}% cached)"), theme.dim));
    }
    parts.push(span(" · out ", theme.dim));
    parts.push(span(count(tokens.output), theme.text));
    if let Some(speed) = tokens.per_second {
        parts.push(span(format!(" · {speed:.0} t/s"), theme.dim));
    }
    layout::spread(parts, vec![], width)
}

fn context_line(context: ContextFill, width: usize, theme: &Theme) -> Line<'static> {
    let mut words = vec![
        span("context ", theme.dim),
        span(token_figure(context.tokens, context), theme.text),
    ];
    match context.window {
        WindowSize::Known { tokens, share } => {
            words.push(span(format!(" of {}", count(tokens)), theme.dim));
            with_gauge(words, share, width, theme)
        }
        WindowSize::HiddenInAgent => span("agent: no pause or request in a step", theme.dim).into(),
        WindowSize::Unknown => words.into(),
    }
}

/// A figure that rests on an estimated context is marked as an estimate too.
fn token_figure(tokens: u64, context: ContextFill) -> String {
    let mark = if context.is_estimate { "~" } else { "" };
    format!("{mark}{}", count(tokens))
}

fn with_gauge(words: Vec<Span<'static>>, share: f64, width: usize, theme: &Theme) -> Line<'static> {
    let style = if share > WARNING_SHARE {
        theme.warn
    } else {
        theme.accent
    };
    let gauge_width = width.saturating_sub(BESIDE_GAUGE).min(MAX_GAUGE_WIDTH);
    let mut gauge = layout::gauge(share, gauge_width, style, theme);
    gauge.push(span(format!("{:>4.0}%", share * 100.0), theme.dim));
    layout::spread(words, gauge, width)
}

/// A bar for each step, and then the selected step's own figure.
fn chart_line(view: &CostView, theme: &Theme) -> Line<'static> {
    let heights: Vec<f64> = match &view.per_step {
        StepCosts::Dollars(costs) => costs.iter().copied().map(f64::from).collect(),
        StepCosts::Tokens(counts) => counts.iter().map(|tokens| *tokens as f64).collect(),
    };
    let tallest = heights.iter().copied().fold(0.0, f64::max);
    let bar = |height: &f64| layout::bar(*height, tallest);
    let bars: String = heights.iter().map(bar).collect();
    Line::from(vec![
        span("per step ", theme.dim),
        Span::styled(bars, theme.accent),
        span(selected_figure(view).unwrap_or_default(), theme.dim),
    ])
}

fn selected_figure(view: &CostView) -> Option<String> {
    match &view.per_step {
        StepCosts::Dollars(costs) => {
            let cost = costs.last().filter(|cost| !cost.is_zero())?;
            Some(format!(" {cost}"))
        }
        StepCosts::Tokens(counts) => {
            let tokens = counts.last().filter(|tokens| **tokens > 0)?;
            Some(format!(" {} tokens", token_figure(*tokens, view.context)))
        }
    }
}

fn roles_line(costs: &[RoleCost], theme: &Theme) -> Line<'static> {
    let mut line = Line::default();
    for RoleCost { role, cost } in costs {
        let figure = if cost.is_zero() {
            "- ".to_owned()
        } else {
            format!("{cost} ")
        };
        line.push_span(span(format!("{} ", role.name()), theme.dim));
        line.push_span(span(figure, theme.text));
    }
    line
}
