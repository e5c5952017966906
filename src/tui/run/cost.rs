//! Spend against the budget, tokens, speed and the window's fill, as they were at the selected step.

use ratatui::text::{Line, Span};

use super::RunScreen;
use crate::app::report;
use crate::domain::units::count;
use crate::improve::Role;
use crate::tui::Theme;
use crate::tui::layout::{self, span};

pub fn lines(screen: &RunScreen, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let (state, selected) = (screen.state(), screen.selected());
    let row = &state.timeline[selected];
    let (totals, model) = (
        row.totals,
        if screen.cursor.is_none() {
            &state.model
        } else {
            &row.model
        },
    );
    let gauge = |share: f64| {
        let style = if share > 0.85 {
            theme.warn
        } else {
            theme.accent
        };
        [
            layout::gauge(share, width.saturating_sub(28).min(24), style, theme),
            vec![span(format!("{:>4.0}%", share * 100.0), theme.dim)],
        ]
        .concat()
    };

    let spent = span(report::cost(state, &totals).to_string(), theme.strong);
    let mut lines = vec![match state.spec.limits.budget {
        Some(budget) => {
            let share = f64::from(totals.cost) / f64::from(budget).max(1e-9);
            layout::spread(
                vec![spent, span(format!(" of {budget}"), theme.dim)],
                gauge(share),
                width,
            )
        }
        None if model.scripted => Line::from(vec![
            spent,
            span("  scripted; no model is called", theme.dim),
        ]),
        None => Line::from(vec![
            spent,
            span(
                if totals.cost.is_zero() || state.spec.origin.is_some() {
                    ""
                } else {
                    "  no budget"
                },
                theme.dim,
            ),
        ]),
    }];

    let usage = totals.usage;
    let mut tokens = vec![
        span("in ", theme.dim),
        span(count(usage.input_tokens), theme.text),
    ];
    tokens.extend((usage.cached_tokens > 0).then(|| {
        span(
            format!(
                " ({:.0}% cached)",
                100.0 * usage.cached_tokens as f64 / usage.input_tokens.max(1) as f64
            ),
            theme.dim,
        )
    }));
    tokens.extend([
        span(" · out ", theme.dim),
        span(count(usage.output_tokens), theme.text),
    ]);
    let timed = state.timeline[..=selected]
        .iter()
        .rev()
        .take(2)
        .find(|row| (1..=row.usage.output_tokens.saturating_mul(1000)).contains(&row.think_ms));
    tokens.extend(timed.map(|row| {
        span(
            format!(
                " · {:.0} t/s",
                row.usage.output_tokens as f64 * 1000.0 / row.think_ms as f64
            ),
            theme.dim,
        )
    }));
    lines.extend(
        (!model.scripted || usage.input_tokens > 0).then(|| layout::spread(tokens, vec![], width)),
    );

    let guessed = if row.usage.input_tokens == 0 && row.context > 0 {
        "~"
    } else {
        ""
    };
    let context = vec![
        span("context ", theme.dim),
        span(format!("{guessed}{}", count(row.context)), theme.text),
    ];
    lines.push(match model.window {
        Some(window) => layout::spread(
            [
                context,
                vec![span(format!(" of {}", count(window)), theme.dim)],
            ]
            .concat(),
            gauge(row.context as f64 / window.max(1) as f64),
            width,
        ),
        None if model.is_agent() => span("agent: no pause or request in a step", theme.dim).into(),
        None => context.into(),
    });

    let recent = &state.timeline[(selected + 1)
        .saturating_sub(width.saturating_sub(22))
        .clamp(1, selected + 1)..=selected];
    let priced = recent.iter().any(|row| !row.cost.is_zero());
    let values: Vec<f64> = recent
        .iter()
        .map(|row| {
            if priced {
                row.cost.into()
            } else {
                row.context as f64 + row.usage.output_tokens as f64
            }
        })
        .collect();
    let most = values.iter().copied().fold(0.0, f64::max);
    let bars = Span::styled(
        values
            .iter()
            .map(|value| layout::bar(*value, most))
            .collect::<String>(),
        theme.accent,
    );
    let latest = values.last().filter(|last| **last > 0.0).map(|last| {
        if priced {
            format!(" {}", row.cost)
        } else {
            format!(" {guessed}{} tokens", count(*last as u64))
        }
    });
    lines.push(Line::from(vec![
        span("per step ", theme.dim),
        bars,
        span(latest.unwrap_or_default(), theme.dim),
    ]));

    if state.spec.cycles.is_some() {
        let cost = |role: Role| {
            Some(
                state
                    .timeline
                    .iter()
                    .filter(|row| super::loaded::seat(row).is_some_and(|seat| seat.1 == role))
                    .fold(crate::domain::Usd::ZERO, |sum, row| sum + row.cost),
            )
            .filter(|cost| !cost.is_zero())
            .map_or("-".into(), |cost| cost.to_string())
        };
        let roles = Role::ALL.into_iter().flat_map(|role| {
            [
                span(format!("{} ", role.name()), theme.dim),
                span(format!("{} ", cost(role)), theme.text),
            ]
        });
        lines.extend(layout::wrap_line(roles.collect(), width));
    }
    lines
}
