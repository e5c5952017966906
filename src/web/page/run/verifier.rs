//! The gate as it stands at the selected step, and its failures over time.

use maud::{Markup, html};

use super::RunPage;
use crate::app::view::StepName;
use crate::app::view::caveats::Weight;
use crate::app::view::failures::{FailureReport, RedExplanation, TestGroup, short_name};
use crate::app::view::history::{self, HistoryPoint};
use crate::app::view::test_changes::Fate;
use crate::app::view::verifier::{StageEntry, VerifierView, standing_verdict};
use crate::domain::{Status, units};
use crate::web::page::chart::{Chart, Column, Shape, Unit};
use crate::web::page::parts::{Text, Tone, mark};
use crate::web::page::passages::{condition, state_field};

/// More could not be pointed at one by one.
const MAX_VERDICTS: usize = 60;

impl RunPage<'_> {
    pub(super) fn verifier(&self) -> Markup {
        let verdict = standing_verdict(self.viewpoint);
        let view = VerifierView::of(self.viewpoint, verdict.as_deref(), MAX_VERDICTS);
        html! {
            section #verifier .card {
                header { h2 { "Verifier" } (self.as_of()) }
                ul.stages { @for one in &view.stages { (stage(one)) } }
                @for caveat in view.caveats() {
                    p.(tone_of(caveat.weight)) { (Text(caveat.words)) }
                }
                @if let Some(history) = &view.history {
                    h3 { "Failures by step " small { (history.best_in_words()) } }
                    (failures_chart(&history.points, &|step| self.link_to_step(step)))
                } @else {
                    (self.verdicts_without_counts())
                }
                @if let Some(progress) = view.red_team { p.accent { (progress) } }
                @if let Some(grade) = view.grade {
                    h3 { "The watcher's grade" }
                    p.prose { (Text(grade)) }
                }
                @if let Some(report) = &view.failures { (failures(report)) }
                @if let Some(program) = &view.program {
                    @for entry in &program.conditions { (condition(entry)) }
                    @for field in &program.fields { (state_field(field)) }
                }
            }
        }
    }

    /// A gate that counts nothing still has a history: red or green.
    fn verdicts_without_counts(&self) -> Markup {
        let points = history::verdicts(self.viewpoint, MAX_VERDICTS);
        let status_at = |step| match self.viewpoint.summary(step).mark {
            Some(mark) if mark.passed => Status::Green,
            Some(mark) if mark.doubted => Status::Doubted,
            _ => Status::Red,
        };
        html! {
            @if points.len() > 1 {
                h3 { "Verdicts by step" }
                div.strip {
                    @for HistoryPoint { step, .. } in points {
                        a href=(self.link_to_step(step)) title=(StepName(step)) tabindex="-1" {
                            (mark(status_at(step)))
                        }
                    }
                }
            }
        }
    }
}

pub fn failures_chart(points: &[HistoryPoint], link: &dyn Fn(usize) -> String) -> Chart {
    /// A verdict of no height is still drawn, this tall beside the highest.
    const STUB: f64 = 0.04;

    let peak = points.iter().filter_map(|point| point.failures).max();
    let stub = f64::from(peak.unwrap_or(1)) * STUB;
    let column = |point: &HistoryPoint| {
        let (part, words) = match point.failures {
            None => (("rest", stub), "not counted".to_owned()),
            Some(0) => (("pass", stub), "none failing".to_owned()),
            Some(count) if point.reverted => (("warn", count.into()), format!("{count}, reverted")),
            Some(count) => (("fail", count.into()), format!("{count} failing")),
        };
        Column {
            label: point.step.to_string(),
            parts: vec![part],
            readout: format!("{}: {words}", StepName(point.step)),
            link: Some(link(point.step)),
        }
    };
    Chart {
        description: "Failures by step",
        shape: Shape::Bars,
        unit: Unit::Count,
        columns: points.iter().map(column).collect(),
        limit: None,
    }
}

fn tone_of(weight: Weight) -> Tone {
    match weight {
        Weight::Warning => Tone::Warn,
        Weight::Advice => Tone::Plain,
        Weight::ByPerson => Tone::Person,
        Weight::Aside => Tone::Dim,
    }
}

fn stage(stage: &StageEntry) -> Markup {
    let without_result = |name: &str, why: &str| {
        html! { li.dim { span.mark { "○" } code { (Text(name)) } span { (why) } } }
    };
    match stage {
        StageEntry::NotReached(name) => without_result(name, "not reached"),
        StageEntry::NoResultYet(name) => without_result(name, "no result yet"),
        StageEntry::Ran {
            name,
            status,
            result,
            ms,
        } => html! {
            li {
                (mark(*status))
                code { (Text(name)) }
                span.(Tone::of_status(*status)) { (Text(result)) }
                @if let Some(ms) = ms { span.dim { (units::duration(*ms)) } }
            }
        },
    }
}

fn failures(report: &FailureReport) -> Markup {
    html! {
        @if !report.groups.is_empty() {
            ul.tests { @for group in &report.groups { (tests(group)) } }
        }
        @match report.explanation {
            Some(RedExplanation::Output("")) | None => {}
            Some(RedExplanation::Output(output)) => pre.output { (Text(output)) },
            Some(RedExplanation::Words(words)) => p.prose { (Text(words)) },
        }
    }
}

fn tests(group: &TestGroup) -> Markup {
    let (glyph, tone) = match group.fate {
        Fate::Excused => ("○", Tone::Person),
        Fate::FlakyAndFailing => ("✗", Tone::Warn),
        Fate::FlakyAndPassing => ("✓", Tone::Warn),
        fate if fate.is_failure() => ("✗", Tone::Fail),
        _ => ("✓", Tone::Pass),
    };
    html! {
        @for test in &group.listed {
            li {
                span.mark.(tone) { (glyph) }
                code title=(Text(test.name)) { (Text(short_name(test.name))) }
                @if group.fate != Fate::Failing { span.(tone) { (group.fate.word()) } }
                @if !test.message.is_empty() { p.dim { (Text(test.message)) } }
            }
        }
        @if group.more > 0 { li.dim { "and " (group.more) " more " (group.fate.word()) } }
    }
}
