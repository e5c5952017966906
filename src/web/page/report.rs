//! A run's page as one file, for someone who has no dashboard.
//!
//! It has no script. Every step and every view is in the file, and the style sheet shows the one
//! that the address names after its `#`.

use std::ops::RangeInclusive;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Page;
use super::parts::Room;
use super::run::{Medium, RunPage};
use crate::app::Feed;
use crate::app::view::details::DetailCache;
use crate::app::view::inspector::{InspectedStep, InspectorTab, Novelty, Passage, RequestForm};
use crate::app::view::{Cursor, Viewpoint};
use crate::domain::Result;
use crate::web::address::RunView;
use crate::web::assets;

/// Of a longer run, the report has the last steps.
const MAX_STEPS: usize = 1000;
/// The text of all steps together. GitHub takes attachments of up to 25 MB.
const ROOM_FOR_STEPS: usize = 4 << 20;
/// A step's diff, its four usual tabs and its log.
const PARTS_OF_A_STEP: usize = 6;

const CONTENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn report(feed: &Feed) -> Result<String> {
    let explanation = feed.explain()?;
    let last = feed.state().step();
    let steps = last.saturating_sub(MAX_STEPS)..=last;
    let room = (ROOM_FOR_STEPS / steps.clone().count() / PARTS_OF_A_STEP).min(Room::AMPLE.0);

    let mut details = DetailCache::default();
    let mut panels = Vec::new();
    for step in steps.clone() {
        details.fill(feed.reader(), step)?;
        let mut page = page_at(feed, &details, Cursor::moved_to(step, feed.state()));
        page.viewpoint.findings = &explanation.findings;
        panels.push(panel(&page, room)?);
    }
    let mut page = page_at(feed, &details, Cursor::Following);
    page.viewpoint.findings = &explanation.findings;

    let body = html! {
        (page.head(&RunView::LATEST))
        section #changes .view { (page.changes()?) }
        section #findings .view { (page.findings(Some(&explanation))) }
        section #log .view { (page.whole_log(steps.clone(), room)?) }
        (page.steps_layout(steps.clone(), None, html! { @for panel in panels { (panel) } }))
    };
    Ok(document(&Page::new(&feed.state().spec.goal, body), steps))
}

fn page_at<'a>(feed: &'a Feed, details: &'a DetailCache, cursor: Cursor) -> RunPage<'a> {
    RunPage {
        feed,
        viewpoint: Viewpoint::of(feed, details, cursor),
        medium: Medium::Report,
    }
}

/// A step's digest and diff, with each tab of the inspector folded below.
fn panel(page: &RunPage, room: usize) -> Result<Markup> {
    let step = page.viewpoint.selected();
    let inspected = InspectedStep::read(page.feed.reader(), step)?;
    let tab_of = |tab: InspectorTab| {
        let mut all = inspected.page(page.viewpoint, tab, RequestForm::Outline);
        leave_out_what_was_sent_before(&mut all);
        super::passages::passages(&all, &mut Room(room))
    };
    Ok(html! {
        article.panel.card id={ "step-" (step) } {
            (page.step_heading())
            (page.digest(Room(room))?)
            @for tab in page.inspector_tabs() {
                details.tab { summary { (tab) } (tab_of(tab)) }
            }
        }
    })
}

/// Each request repeats those before it, so a report would otherwise grow with the square of its
/// steps.
fn leave_out_what_was_sent_before(request: &mut Vec<Passage>) {
    let is_old =
        |it: &Passage| matches!(it, Passage::Folded(part) if part.novelty == Novelty::Same);
    let is_new = |it: &Passage| matches!(it, Passage::Folded(_)) && !is_old(it);
    if let Some(first) = request.iter().position(is_old)
        && request.iter().any(is_new)
    {
        request.retain(|passage| !is_old(passage));
        let words = "What was sent in the step before is left out.";
        request.insert(first, Passage::Aside(words.to_owned()));
    }
}

fn document(page: &Page, steps: RangeInclusive<usize>) -> String {
    let rule = |step| format!(r##"body:has(#step-{step}:target) .step[href="#step-{step}"]"##);
    let chosen_row = Vec::from_iter(steps.map(rule)).join(",");
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (page.title) }
                style {
                    (PreEscaped(assets::STYLE))
                    (PreEscaped(chosen_row)) "{background:var(--chosen)}"
                }
            }
            body.report {
                header.top { span.brand { "spinloop" } span.dim { "Report" } }
                main { (PreEscaped(&page.html)) }
            }
        }
    };
    document.into_string()
}
