//! The overview's charts: spend and solved runs, by day, model and project.

use maud::{Markup, html};

use super::chart::{Chart, Column, Shape, Unit};
use super::parts::{Text, Tone, meter, project};
use crate::app::report::Spent;
use crate::app::stored::Tally;
use crate::app::view::overview::{DaySum, Sums};
use crate::domain::{ModelInfo, ModelSpec, units};

/// The rest can be found with the filters.
const MAX_RANKED: usize = 6;

pub fn charts(sums: &Sums) -> Markup {
    let by_model = sums.by_model.iter();
    let by_model = by_model.map(|(model, tally)| (html! { (Text(model_label(model))) }, *tally));
    let by_project = sums.by_project.iter();
    let by_project = by_project.map(|(folder, tally)| (project(folder), *tally));
    html! {
        section #sums .sums aria-label="Spend and solved runs" {
            figure.card {
                figcaption { h2 { "Spend by day" } }
                (spend_by_day(&sums.by_day))
            }
            figure.card {
                figcaption {
                    h2 { "Runs by day" }
                    span.legend { span { i.pass {} "solved" } span { i.rest {} "other" } }
                }
                (runs_by_day(&sums.by_day))
            }
            (ranking("By model", by_model.collect()))
            (ranking("By project", by_project.collect()))
        }
    }
}

pub fn spent(tally: &Tally) -> Markup {
    match tally.spent() {
        Spent::AtLeast(cost) => html! { (cost) small { " + unknown" } },
        spent => html! { (spent) },
    }
}

pub fn model_label(spec: &ModelSpec) -> String {
    let model = ModelInfo {
        spec: spec.clone(),
        ..ModelInfo::default()
    };
    model.label()
}

fn spend_by_day(days: &[DaySum]) -> Chart {
    let column = |sum: &DaySum| {
        let parts = vec![("accent", sum.tally.cost.into())];
        column_of(sum, parts, sum.tally.spent().to_string())
    };
    bars("Spend by day", Unit::Dollars, days.iter().map(column))
}

fn runs_by_day(days: &[DaySum]) -> Chart {
    let column = |sum: &DaySum| {
        let Tally { runs, done, .. } = sum.tally;
        let parts = vec![("pass", done as f64), ("rest", (runs - done) as f64)];
        column_of(
            sum,
            parts,
            format!("{done} of {} solved", units::plural(runs, "run")),
        )
    };
    bars("Runs by day", Unit::Count, days.iter().map(column))
}

fn column_of(sum: &DaySum, parts: Vec<(&'static str, f64)>, values: String) -> Column {
    Column {
        label: sum.day.strftime("%b %-d").to_string(),
        parts,
        readout: format!("{}: {values}", sum.day.strftime("%a %b %-d")),
        link: None,
    }
}

fn bars(description: &'static str, unit: Unit, columns: impl Iterator<Item = Column>) -> Chart {
    Chart {
        description,
        shape: Shape::Bars,
        unit,
        columns: columns.collect(),
        limit: None,
    }
}

/// The dearest comes first.
fn ranking(title: &str, ranked: Vec<(Markup, Tally)>) -> Markup {
    let dearest = ranked.first().map_or(0.0, |(_, tally)| tally.cost.into());
    let share_solved = |tally: &Tally| tally.done as f64 / tally.runs as f64;
    let share_of_the_dearest = |tally: &Tally| f64::from(tally.cost) / dearest.max(f64::EPSILON);
    html! {
        figure.card {
            table.ranking {
                thead {
                    tr {
                        th { h2 { (title) } }
                        th colspan="2" { "Spent" }
                        th colspan="2" { "Solved" }
                    }
                }
                tbody {
                    @for (name, tally) in ranked.iter().take(MAX_RANKED) {
                        tr {
                            th scope="row" { (name) }
                            td.bar { (meter(Tone::Accent, share_of_the_dearest(tally), &[])) }
                            td.figure { (spent(tally)) }
                            td.bar { (meter(Tone::Pass, share_solved(tally), &[])) }
                            td.figure { (tally.done) span.dim { "/" (tally.runs) } }
                        }
                    }
                }
            }
            @if ranked.len() > MAX_RANKED {
                p.dim { "and " (ranked.len() - MAX_RANKED) " more" }
            }
        }
    }
}
