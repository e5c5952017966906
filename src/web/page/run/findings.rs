//! What went wrong in a run, and where its tokens went.

use maud::{Markup, html};
use strum::IntoEnumIterator;

use super::RunPage;
use crate::app::view::StepName;
use crate::app::view::explanation::{self, WindowColumn, kind_name};
use crate::domain::units;
use crate::explain::{Explanation, Profile, SourceKind};
use crate::web::page::chart::{Chart, Column, Shape, Unit};
use crate::web::page::parts::{Text, Tone, meter};

const MAX_COLUMNS: usize = 80;
/// The rest are too small to matter.
const MAX_CHARGES: usize = 30;

impl RunPage<'_> {
    /// `explanation` is `None` while a long run is still being read.
    pub fn findings(&self, explanation: Option<&Explanation>) -> Markup {
        let Some(explanation) = explanation else {
            return html! { section.card { p.dim { "The run is being read…" } } };
        };
        html! {
            section #what-went-wrong .card {
                h2 { "Findings" }
                @if explanation.findings.is_empty() { p.dim { "Nothing was found." } }
                dl.phases {
                    @for finding in &explanation.findings {
                        div {
                            @let step = finding.step;
                            dt { a href=(self.link_to_step(step)) { (StepName(step)) } }
                            dd {
                                p { (Text(&finding.sentence)) }
                                @if !finding.evidence.is_empty() {
                                    pre.output { (Text(finding.evidence.join("\n"))) }
                                }
                            }
                        }
                    }
                }
                @if !explanation.own_test_runs.is_empty() {
                    h3 { "The agent's own test runs " small { "which no gate has checked" } }
                    @for run in &explanation.own_test_runs {
                        pre { (Text(explanation::test_run_line(run))) }
                    }
                }
            }
            @if !explanation.profile.charges.is_empty() { (self.profile(&explanation.profile)) }
        }
    }

    fn profile(&self, profile: &Profile) -> Markup {
        html! {
            @if !profile.windows.is_empty() {
                figure #window .card {
                    figcaption {
                        h2 { "Tokens in each request" }
                        span.legend {
                            @for name in SourceKind::iter().map(kind_name) {
                                span { i.(name) {} (name) }
                            }
                        }
                    }
                    (self.window_chart(profile))
                }
            }
            section #profile .card {
                header {
                    h2 { "Where the tokens went" }
                    span.dim { (explanation::tokens_heading(profile)) }
                }
                table.charges {
                    @for row in explanation::charge_rows(profile).take(MAX_CHARGES) {
                        tr {
                            td.figure { (row.tokens) }
                            td.bar.(kind_name(row.kind)) { (meter(Tone::Plain, row.share, &[])) }
                            td.figure { (format!("{:.0}%", row.share * 100.0)) }
                            td {
                                a href=[row.step.map(|step| self.link_to_step(step))] {
                                    (Text(row.source))
                                }
                                " " span.dim { (row.history) }
                            }
                        }
                    }
                }
            }
        }
    }

    fn window_chart(&self, profile: &Profile) -> Chart {
        let column = |column: WindowColumn| {
            let window = column.largest;
            let size = units::count(explanation::size_of(&window) as u64);
            let mut readout = format!("{}: ~{size} tokens", StepName(window.step));
            if column.was_masked {
                readout += ", older observations masked";
            }
            if column.missed_the_cache {
                readout += ", missed the cache";
            }
            let part = |kind| (kind_name(kind), window.tokens[kind as usize].into());
            Column {
                label: window.step.to_string(),
                parts: SourceKind::iter().map(part).collect(),
                readout,
                link: Some(self.link_to_step(window.step)),
            }
        };
        let columns = explanation::window_columns(profile, MAX_COLUMNS);
        Chart {
            description: "Tokens in each request, by where they came from",
            shape: Shape::Bars,
            unit: Unit::Count,
            columns: columns.into_iter().map(column).collect(),
            limit: None,
        }
    }
}
