//! The list of steps. A long run shows only those around the selected one.

use std::ops::RangeInclusive;

use maud::{Markup, html};

use super::{ChosenTab, RunPage};
use crate::app::view::timeline::{StepBadge, StepOutcome, StepTitle, TimelineEntry};
use crate::domain::units;
use crate::web::address::RunView;
use crate::web::page::diff;
use crate::web::page::parts::{Text, Tone};

const STEPS_LISTED: usize = 100;

impl RunPage<'_> {
    /// The list stays as it is while the person moves within it.
    pub(super) fn steps_around(&self) -> RangeInclusive<usize> {
        let last = self.viewpoint.state.step();
        let selected = self.viewpoint.selected();
        let first_of_the_latest = (last + 1).saturating_sub(STEPS_LISTED);
        if selected >= first_of_the_latest {
            return first_of_the_latest..=last;
        }
        let first = selected - selected % STEPS_LISTED;
        first..=last.min(first + STEPS_LISTED - 1)
    }

    /// `tab` stays open from step to step.
    pub(super) fn timeline(&self, listed: RangeInclusive<usize>, tab: ChosenTab) -> Markup {
        let last = self.viewpoint.state.step();
        let (first_listed, last_listed) = (*listed.start(), *listed.end());
        let link = |step| {
            self.link(&RunView::Steps {
                step: Some(step),
                tab,
            })
        };
        html! {
            nav #timeline .card.timeline aria-label="Timeline" {
                header {
                    h2 { "Timeline" }
                    @if last >= STEPS_LISTED && !self.is_report() {
                        form action=(self.link(&RunView::LATEST)) {
                            input type="number" name="step" min="0" max=(last) required
                                placeholder="Go to step" aria-label="Go to step";
                        }
                    }
                }
                div.list {
                    @if first_listed > 0 {
                        @let earlier = units::plural(first_listed, "earlier step");
                        @if self.is_report() {
                            p.more.dim { (earlier) " left out" }
                        } @else {
                            a #earlier .more href=(link(first_listed - 1)) { (earlier) }
                        }
                    }
                    @for step in listed { (self.entry(step, &link(step))) }
                    @if last_listed < last {
                        a #later .more href=(link(last_listed + 1)) {
                            (units::plural(last - last_listed, "later step"))
                        }
                    }
                }
            }
        }
    }

    fn entry(&self, step: usize, link: &str) -> Markup {
        let entry = TimelineEntry::of(self.viewpoint, step);
        let is_selected = step == self.viewpoint.selected() && !self.is_report();
        let badge = match entry.badge {
            StepBadge::UnderWay => "accent running",
            StepBadge::Passed => "pass",
            StepBadge::Troubled => "warn",
            StepBadge::Start | StepBadge::Ordinary => "dim",
        };
        html! {
            @if let Some(heading) = entry.heading {
                h3 { "cycle " (heading.cycle) ", " (heading.role.name()) }
            }
            a.step id={ "entry-" (step) } href=(link) aria-current=[is_selected.then_some("step")] {
                i.dot.(badge) {}
                span.number { (step) }
                span.title {
                    @if entry.by_sub_agent { span.dim { "↳ " } }
                    @if entry.is_a_side_call { span.dim { "side call: " } }
                    @if step == 0 { "start" } @else { (step_title(entry.title)) }
                }
                @if entry.steered { span.person title="You stepped in" { "✎" } }
                @if entry.has_a_finding { span.warn title="It has a finding" { "◆" } }
                @if let Some(edit) = entry.edit { (diff::size(edit.added, edit.removed)) }
                @if let Some(outcome) = entry.outcome { (outcome_of(outcome)) }
            }
        }
    }
}

pub fn step_title(title: StepTitle) -> Markup {
    html! {
        @match title {
            StepTitle::Words("") => span.dim { "…" },
            StepTitle::Words(words) => (Text(words)),
            StepTitle::Call { tool, subject, more } => {
                span.tool { (Text(tool)) } " " (Text(subject))
                @if more > 0 { span.dim { " +" (more) } }
            }
        }
    }
}

fn outcome_of(outcome: StepOutcome) -> Markup {
    let (glyph, tone) = match outcome {
        StepOutcome::Passed => ("✓", Tone::Pass),
        StepOutcome::Better(_) => ("▼", Tone::Pass),
        StepOutcome::Worse(_) => ("▲", Tone::Fail),
        StepOutcome::Red(_) | StepOutcome::CallFailed => ("✗", Tone::Fail),
        StepOutcome::Doubted => ("?", Tone::Warn),
        StepOutcome::Reverted | StepOutcome::Shelved => ("↺", Tone::Warn),
    };
    html! { span.outcome.(tone) { (glyph) " " (outcome) } }
}
