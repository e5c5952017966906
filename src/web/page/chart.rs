//! A chart with two axes, as SVG. Pointing at a column shows its values, by style alone.
//!
//! Places are given in percent, so a chart fits any width and its text keeps its size.

use maud::{Markup, Render, html};

use super::parts::{Text, percent};
use crate::domain::{Usd, units};

/// More would crowd a phone.
const MAX_LABELS: usize = 5;
/// The axis has about this many intervals.
const INTERVALS: f64 = 3.0;
/// The share of a column's width that its bar takes, and the most of the chart's.
const BAR_WIDTH: f64 = 0.7;
const WIDEST_BAR: f64 = 0.09;

pub struct Chart {
    /// For those who cannot see it.
    pub description: &'static str,
    pub shape: Shape,
    pub unit: Unit,
    pub columns: Vec<Column>,
    /// A dashed line, with its name.
    pub limit: Option<(f64, String)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Bars,
    Line,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Dollars,
    Count,
}

pub struct Column {
    pub label: String,
    /// From the bottom up, each with its class in the style sheet.
    pub parts: Vec<(&'static str, f64)>,
    pub readout: String,
    pub link: Option<String>,
}

impl Column {
    fn height(&self) -> f64 {
        self.parts.iter().map(|(_, value)| value).sum()
    }
}

impl Render for Chart {
    fn render(&self) -> Markup {
        let heights = self.columns.iter().map(Column::height);
        let limit = self.limit.as_ref().map(|(value, _)| *value);
        let ticks = self.unit.ticks(heights.chain(limit).fold(0.0, f64::max));
        let top = ticks.last().copied().unwrap_or(1.0);
        let y = |value: f64| percent(1.0 - value / top);
        html! {
            div.chart {
                svg role="img" aria-label=(self.description) {
                    @for tick in &ticks {
                        line.grid x1="0" x2="100%" y1=(y(*tick)) y2=(y(*tick)) {}
                        text.tick x="-8" y=(y(*tick)) { (self.unit.words(*tick)) }
                    }
                    @if self.shape == Shape::Line {
                        (self.line(top))
                    }
                    @if let Some((value, name)) = &self.limit {
                        line.limit x1="0" x2="100%" y1=(y(*value)) y2=(y(*value)) {}
                        text.limit x="4" y=(y(*value)) dy="13" { (name) }
                    }
                    @for (index, column) in self.columns.iter().enumerate() {
                        a.column href=[&column.link] tabindex="-1" { (self.column(index, top)) }
                    }
                }
            }
        }
    }
}

impl Chart {
    /// The middle of a column, as a share of the width.
    fn x(&self, index: usize) -> f64 {
        (index as f64 + 0.5) / self.columns.len() as f64
    }

    fn line(&self, top: f64) -> Markup {
        let point = |(index, column): (usize, &Column)| {
            format!("{:.4},{:.4}", self.x(index), 1.0 - column.height() / top)
        };
        let points = Vec::from_iter(self.columns.iter().enumerate().map(point)).join(" ");
        let (first, last) = (self.x(0), self.x(self.columns.len().saturating_sub(1)));
        html! {
            svg viewBox="0 0 1 1" preserveAspectRatio="none" {
                polygon.area points=(format!("{first:.4},1 {points} {last:.4},1")) {}
                polyline.line points=(points) {}
            }
        }
    }

    fn column(&self, index: usize, top: f64) -> Markup {
        let column = &self.columns[index];
        let width = 1.0 / self.columns.len() as f64;
        let middle = self.x(index);
        // Counted from the right, so that the latest always has one.
        let from_the_right = self.columns.len() - 1 - index;
        let has_a_label = from_the_right.is_multiple_of(self.columns.len().div_ceil(MAX_LABELS));
        html! {
            rect.reach x=(percent(middle - width / 2.0)) width=(percent(width)) height="100%" {}
            @match self.shape {
                Shape::Bars => (bar(column, middle, (width * BAR_WIDTH).min(WIDEST_BAR), top)),
                Shape::Line => {
                    circle cx=(percent(middle)) cy=(percent(1.0 - column.height() / top)) r="3.5" {}
                }
            }
            @if has_a_label {
                text.label x=(percent(middle)) y="100%" dy="16" { (column.label) }
            }
            text.readout x="-40" y="-14" { (Text(&column.readout)) }
        }
    }
}

fn bar(column: &Column, middle: f64, width: f64, top: f64) -> Markup {
    let mut stacked = 0.0;
    let mut pieces = Vec::new();
    for (class, value) in &column.parts {
        stacked += value;
        pieces.push((class, 1.0 - stacked / top, value / top));
    }
    let left = percent(middle - width / 2.0);
    html! {
        @for (class, y, height) in pieces {
            rect.bar.(class) x=(left) width=(percent(width)) y=(percent(y))
                height=(percent(height)) {}
        }
    }
}

impl Unit {
    /// Round values from 0 to at least `highest`.
    fn ticks(self, highest: f64) -> Vec<f64> {
        let finest = match self {
            Self::Dollars => 0.0001,
            Self::Count => 1.0,
        };
        let highest = if highest > 0.0 { highest } else { 1.0 };
        let rough = (highest / INTERVALS).max(finest);
        let decade = 10_f64.powf(rough.log10().floor());
        let mut round_steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * decade);
        let step = round_steps.find(|it| *it >= rough).unwrap_or(10.0 * decade);
        // A quotient that is a hair above a whole number must not add an empty interval.
        let intervals = (highest / step - 1e-9).ceil().max(1.0) as u32;
        (0..=intervals).map(|it| f64::from(it) * step).collect()
    }

    fn words(self, value: f64) -> String {
        match self {
            Self::Dollars if value == 0.0 || value >= 10.0 => format!("${value:.0}"),
            Self::Dollars => Usd::try_from(value).unwrap_or_default().to_string(),
            Self::Count => units::count(value as u64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axis(unit: Unit, highest: f64) -> Vec<String> {
        let ticks = unit.ticks(highest).into_iter();
        ticks.map(|tick| unit.words(tick)).collect()
    }

    #[test]
    fn an_axis_has_round_values_and_reaches_the_highest() {
        assert_eq!(axis(Unit::Dollars, 0.3), ["$0", "$0.10", "$0.20", "$0.30"]);
        assert_eq!(axis(Unit::Count, 13.0), ["0", "5", "10", "15"]);
    }

    #[test]
    fn a_count_is_never_divided_and_an_empty_chart_still_has_an_axis() {
        assert_eq!(axis(Unit::Count, 2.0), ["0", "1", "2"]);
        assert_eq!(axis(Unit::Count, 0.0), ["0", "1"]);
    }
}
