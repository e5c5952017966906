//! Two runs side by side, from where they part, and the difference between their files.

use maud::{Markup, html};

use super::parts::{Room, Text};
use super::{Page, diff};
use crate::app::compare::{ComparedRow, Comparison};
use crate::domain::units;
use crate::web::address::{self, Id, RunView};

/// Nobody reads a longer table.
const MAX_STEPS: usize = 500;

pub fn comparison(comparison: &Comparison, left: &Id, right: &Id) -> Page {
    let link = |id: &Id| html! { a href=(RunView::LATEST.address_in(id.as_str())) { (id) } };
    let left_out = comparison.steps.len().saturating_sub(MAX_STEPS);
    let body = html! {
        header.heading {
            div {
                h1 { (link(left)) " beside " (link(right)) }
                div.facts { span { (comparison.parting()) } }
            }
            a.button href=(address::of_comparison(right.as_str(), left.as_str())) { "Swap sides" }
        }
        section.card { h2 { "Totals" } (table(&comparison.totals)) }
        @if !comparison.steps.is_empty() {
            section.card {
                h2 { "Steps" }
                (table(&comparison.steps[..comparison.steps.len() - left_out]))
                @if left_out > 0 { p.dim { "and " (units::plural(left_out, "more step")) } }
            }
        }
        section.card {
            h2 { "From the files of " (left) " to those of " (right) }
            @if comparison.changes.is_empty() {
                p.dim { "They are the same." }
            } @else {
                (diff::of_changes(&comparison.changes, Room::AMPLE))
            }
        }
    };
    Page::new(&format!("{left} beside {right}"), body)
}

fn table(rows: &[ComparedRow]) -> Markup {
    html! {
        table.sides {
            @for row in rows {
                tr {
                    th scope="row" { (row.label) }
                    @for side in [&row.left, &row.right] {
                        td.pass[side.passed] { (Text(&side.text)) }
                    }
                }
            }
        }
    }
}
