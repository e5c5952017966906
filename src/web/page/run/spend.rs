//! The spend against the budget, and the tokens, as at the selected step.

use maud::{Markup, html};

use super::RunPage;
use crate::app::view::StepName;
use crate::app::view::cost::{Allowance, ContextFill, CostView, TokenUse, WindowSize};
use crate::app::view::course::{CoursePoint, course};
use crate::domain::units;
use crate::web::page::chart::{Chart, Column, Shape, Unit};
use crate::web::page::parts::{meter, tone_of_fill};

/// More could not be pointed at one by one.
const MAX_POINTS: usize = 60;
/// Below this share of the budget, a chart that reached up to it would be a flat line.
const SHARE_WORTH_A_LINE: f64 = 0.2;

impl RunPage<'_> {
    pub(super) fn spend(&self) -> Markup {
        let view = CostView::of(self.viewpoint, 0);
        let alerts = self.viewpoint.state.spec.alerts.iter();
        let notches = Vec::from_iter(alerts.map(|it| i64::from(*it) as f64 / 100.0));
        html! {
            section #spend .card {
                header { h2 { "Spend" } (self.as_of()) }
                p.amount {
                    (view.spent)
                    @match view.allowance {
                        Some(Allowance::Budget { limit, .. }) => small { " budget " (limit) },
                        Some(Allowance::Scripted) => small { " with a scripted model" },
                        Some(Allowance::NoBudget) => small.warn { " with no budget" },
                        None => {}
                    }
                }
                @if let Some(Allowance::Budget { share, .. }) = view.allowance {
                    (meter(tone_of_fill(share), share, &notches))
                }
                @if let Some(chart) = self.spend_chart() {
                    @if self.viewpoint.state.totals.cost.is_zero() { h3 { "Tokens by step" } }
                    (chart)
                }
                dl.figures {
                    @if let Some(tokens) = &view.tokens { (token_figures(tokens)) }
                    (context_figure(&view.context))
                    @for role in &view.by_role { dt { (role.role.name()) } dd { (role.cost) } }
                }
            }
        }
    }

    /// Says that a card looks back, where it does.
    pub(super) fn as_of(&self) -> Markup {
        let selected = self.viewpoint.selected();
        html! {
            @if self.is_report() {
                span.dim { "at the end" }
            } @else if selected < self.viewpoint.state.step() {
                span.dim { "at " (StepName(selected)) }
            }
        }
    }

    /// In dollars, or in tokens for a run that has cost none.
    fn spend_chart(&self) -> Option<Chart> {
        let state = self.viewpoint.state;
        let points = course(state, MAX_POINTS);
        let last = points.last().filter(|it| it.step > 0)?;
        let (unit, description) = match last {
            CoursePoint { cost, .. } if !cost.is_zero() => (Unit::Dollars, "Spend by step"),
            CoursePoint { tokens: 1.., .. } => (Unit::Count, "Tokens by step"),
            _ => return None,
        };

        let column = |point: &CoursePoint| {
            let (value, words) = match unit {
                Unit::Dollars => (point.cost.into(), point.cost.to_string()),
                Unit::Count => (point.tokens as f64, units::count(point.tokens) + " tokens"),
            };
            Column {
                label: point.step.to_string(),
                parts: vec![("accent", value)],
                readout: format!("{}: {words} so far", StepName(point.step)),
                link: Some(self.link_to_step(point.step)),
            }
        };
        let is_near = |budget: &f64| f64::from(last.cost) > budget * SHARE_WORTH_A_LINE;
        let budget = state.spec.limits.budget.map(f64::from).filter(is_near);
        Some(Chart {
            description,
            shape: Shape::Line,
            unit,
            columns: points.iter().map(column).collect(),
            limit: budget.map(|dollars| (dollars, "budget".to_owned())),
        })
    }
}

fn token_figures(tokens: &TokenUse) -> Markup {
    html! {
        dt { "Tokens in" }
        dd {
            (units::count(tokens.input))
            @if let Some(share) = tokens.cached_percent {
                span.dim { (format!(", {share:.0}% cached")) }
            }
        }
        dt { "Tokens out" }
        dd {
            (units::count(tokens.output))
            @if let Some(speed) = tokens.per_second { span.dim { (format!(", {speed:.0}/s")) } }
        }
    }
}

fn context_figure(context: &ContextFill) -> Markup {
    html! {
        @if context.tokens > 0 {
            dt { "Context" }
            dd {
                @if context.is_estimate { "~" }
                (units::count(context.tokens))
                @if let WindowSize::Known { tokens, .. } = context.window {
                    span.dim { " of " (units::count(tokens)) }
                }
            }
        }
    }
}
