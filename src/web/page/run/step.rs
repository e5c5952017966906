//! One step: thought, tool, observation and verdict, with its diff and the inspector's tabs.

use std::time::Instant;

use maud::{Markup, html};
use strum::VariantArray;

use super::{ChosenTab, RunPage};
use crate::app::view::StepName;
use crate::app::view::activity::ActivityView;
use crate::app::view::changes::{DiffChoice, DiffScope, DiffSubject};
use crate::app::view::gist::Gist;
use crate::app::view::inspector::{InspectedStep, InspectorTab, RequestForm};
use crate::app::view::phases::{self, StepPart, why_a_stop_was_refused};
use crate::domain::{InnerKind, Result, text};
use crate::state::Remark;
use crate::web::address::RunView;
use crate::web::page::parts::{Room, Text, Tone, mark};
use crate::web::page::passages::passages;

/// A digest has this many of the things that an agent did inside its step.
const MAX_INNER_EVENTS: usize = 40;
/// And this much of each text. The tabs have the rest.
const MAX_DIGEST_BYTES: usize = 1500;

impl RunPage<'_> {
    pub(super) fn panel(&self, chosen: ChosenTab) -> Result<Markup> {
        let step = self.viewpoint.selected();
        let current = |tab| (chosen.map(|it| it.0) == tab).then_some("page");
        let outline = |tab| self.link_to_tab(Some((tab, RequestForm::Outline)));
        Ok(html! {
            article.panel.card id={ "step-" (step) } {
                (self.step_heading())
                nav.tabs aria-label="Parts of the step" {
                    a href=(self.link_to_tab(None)) aria-current=[current(None)] { "Summary" }
                    @for tab in self.inspector_tabs() {
                        a href=(outline(tab)) aria-current=[current(Some(tab))] { (tab) }
                    }
                }
                @match chosen {
                    None => (self.digest(Room::AMPLE)?),
                    Some((tab, form)) => (self.inspector(tab, form)?),
                }
            }
        })
    }

    pub fn step_heading(&self) -> Markup {
        let step = self.viewpoint.selected();
        let cost = self.viewpoint.summary(step).cost;
        let is_following = self.viewpoint.cursor.is_following();
        html! {
            header {
                h2 { (StepName(step)) }
                @if !cost.is_zero() { span.dim { (cost) } }
                nav.moves aria-label="Other steps" {
                    @if self.viewpoint.is_live && is_following {
                        span.pill.accent { "following" }
                    } @else if self.viewpoint.is_live {
                        @let latest = self.link(&RunView::LATEST);
                        a #follow .button href=(latest) data-key="f" { "Follow" }
                    }
                    (self.move_button("k", "↑", "The step before", step.checked_sub(1)))
                    @let next = Some(step + 1).filter(|it| *it <= self.viewpoint.state.step());
                    (self.move_button("j", "↓", "The next step", next))
                }
            }
        }
    }

    fn move_button(&self, key: &str, glyph: &str, name: &str, step: Option<usize>) -> Markup {
        let link = step.map(|step| self.link_to_step(step));
        html! {
            a.button href=[link] data-key=(key) data-keeps-query aria-label=(name)
                title={ (name) @if !self.is_report() { " (" (key) ")" } } { (glyph) }
        }
    }

    pub fn inspector_tabs(&self) -> impl Iterator<Item = InspectorTab> {
        let has_state = self.viewpoint.state.spec.program.is_some();
        let tabs = InspectorTab::VARIANTS.iter().copied();
        tabs.filter(move |tab| has_state || *tab != InspectorTab::State)
    }

    /// `room` is for the diff.
    pub fn digest(&self, room: Room) -> Result<Markup> {
        let viewpoint = self.viewpoint;
        let step = viewpoint.selected();
        let parts = phases::parts(viewpoint, step, MAX_INNER_EVENTS).unwrap_or_default();
        let activity = ActivityView::of(viewpoint, None, Instant::now());
        let changes = DiffChoice::of(viewpoint, DiffScope::Step).read(viewpoint, self.feed)?;
        Ok(html! {
            dl.phases {
                @for one in &parts { (part(one)) }
                @for finding in viewpoint.findings_at(step) {
                    (phase("◆ finding", Tone::Warn, prose(&finding.sentence)))
                }
                @if let Some(activity) = activity.filter(|_| viewpoint.is_current(step)) {
                    (phase("now", Tone::Accent, html! { (activity.doing) " " (activity.timer) }))
                }
            }
            section.diff {
                h3 {
                    "Diff"
                    @if changes.subject != DiffSubject::Step(step) {
                        " " small { (changes.subject) }
                    }
                }
                (self.diff(&changes, room))
            }
        })
    }

    fn inspector(&self, tab: InspectorTab, form: RequestForm) -> Result<Markup> {
        let inspected = InspectedStep::read(self.feed.reader(), self.viewpoint.selected())?;
        let (other_form, its_name) = match form {
            RequestForm::Outline => (RequestForm::ExactBytes, "Show the exact bytes"),
            RequestForm::ExactBytes => (RequestForm::Outline, "Show the outline"),
        };
        let mut room = Room::AMPLE;
        Ok(html! {
            (passages(&inspected.page(self.viewpoint, tab, form), &mut room))
            @if tab == InspectorTab::Request && inspected.exact_request().is_some() {
                p { a href=(self.link_to_tab(Some((tab, other_form)))) { (its_name) } }
            }
        })
    }

    fn link_to_tab(&self, tab: ChosenTab) -> String {
        let is_following = self.viewpoint.cursor.is_following();
        let step = (!is_following).then(|| self.viewpoint.selected());
        self.link(&RunView::Steps { step, tab })
    }
}

fn part(part: &StepPart) -> Markup {
    match part {
        StepPart::Goal(goal) => phase("goal", Tone::Dim, prose(goal)),
        StepPart::Remark(remark) if remark.by_person => of_remark(remark, Tone::Person),
        StepPart::Remark(remark) => of_remark(remark, Tone::Warn),
        StepPart::Secured => of_remark(&Remark::secured(), Tone::Pass),
        StepPart::EarlierInner(count) => phase(
            "",
            Tone::Dim,
            html! { span.dim { (count) " earlier, under Calls" } },
        ),
        StepPart::Inner(inner) => {
            let (tone, words) = match inner.kind {
                InnerKind::Thought => (Tone::Dim, prose(&inner.text)),
                InnerKind::Denied => (Tone::Fail, output(&inner.text)),
                _ => (Tone::Dim, output(&inner.text)),
            };
            phase(&format!("↳ {}", inner.kind.label()), tone, words)
        }
        StepPart::Thought(thought) => phase("thought", Tone::Dim, prose(thought)),
        StepPart::EmptyReply => phase("thought", Tone::Dim, prose("(an empty reply)")),
        StepPart::Call {
            tool,
            subject,
            progress,
        } => {
            let call = html! {
                code { span.tool { (Text(tool)) } " " (Text(subject)) } " " span.dim { (progress) }
            };
            phase("tool", Tone::Dim, call)
        }
        StepPart::Observation(gist) => phase("observation", Tone::Dim, observation(gist)),
        StepPart::Verdict {
            status,
            summary,
            stage,
        } => {
            let verdict = html! {
                (mark(*status)) " " span.(Tone::of_status(*status)) { (Text(summary)) }
                " " code.dim { (Text(stage)) }
            };
            phase("verdict", Tone::Dim, verdict)
        }
        StepPart::StopRefused(status) => {
            let verdict = html! { (mark(*status)) " " (why_a_stop_was_refused(*status)) };
            phase("verdict", Tone::Dim, verdict)
        }
    }
}

fn phase(label: &str, tone: Tone, body: Markup) -> Markup {
    html! { div { dt.(tone) { (label) } dd { (body) } } }
}

fn of_remark(remark: &Remark, tone: Tone) -> Markup {
    phase(remark.label, tone, prose(&remark.text))
}

fn observation(gist: &Gist) -> Markup {
    let has_output = !gist.excerpt.trim().is_empty();
    html! {
        @if !gist.summary.is_empty() {
            span.fail[gist.failed] { (Text(&gist.summary)) }
        } @else if !has_output {
            span.dim { "(no output)" }
        }
        @if has_output { div.failed[gist.failed] { (output(&gist.excerpt)) } }
    }
}

fn prose(words: &str) -> Markup {
    html! { p.prose { (Text(text::clip(words, MAX_DIGEST_BYTES))) } }
}

fn output(printed: &str) -> Markup {
    html! { pre.output { (Text(text::clip(printed.trim_end(), MAX_DIGEST_BYTES))) } }
}
