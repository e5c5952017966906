//! A run's page. The dashboard and the report put it together from the same parts.

mod controls;
mod findings;
mod head;
mod log;
mod spend;
mod step;
mod timeline;
mod verifier;

use std::ops::RangeInclusive;

use maud::{Markup, html};

pub(super) use self::timeline::step_title;
pub(super) use self::verifier::failures_chart;

use super::parts::Room;
use super::{Page, diff};
use crate::app::Feed;
use crate::app::view::changes::{DiffChoice, DiffScope, DiffSubject, DiffView};
use crate::app::view::details::DetailCache;
use crate::app::view::inspector::{InspectorTab, RequestForm};
use crate::app::view::status::RunStatus;
use crate::app::view::{Cursor, Viewpoint};
use crate::domain::{Error, Result};
use crate::web::address::{Id, RunView};

pub(super) struct RunPage<'a> {
    pub feed: &'a Feed,
    pub viewpoint: Viewpoint<'a>,
    pub medium: Medium<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Medium<'a> {
    /// `id` is the one in the address, which for another tool's history is not the run's own.
    Dashboard {
        id: &'a Id,
        can_control: bool,
    },
    Report,
}

pub(super) type ChosenTab = Option<(InspectorTab, RequestForm)>;

pub fn run(feed: &Feed, id: &Id, view: &RunView, can_control: bool) -> Result<Page> {
    let state = feed.state();
    let cursor = match view {
        RunView::Steps {
            step: Some(step), ..
        } if *step > state.step() => {
            let last = state.step();
            return Err(Error::input(format!(
                "run {id} has no step {step}; its last is {last}"
            )));
        }
        RunView::Steps {
            step: Some(step), ..
        } => Cursor::At(*step),
        _ => Cursor::Following,
    };
    let mut details = DetailCache::default();
    details.fill(feed.reader(), cursor.step(state))?;
    let page = RunPage {
        feed,
        viewpoint: Viewpoint::of(feed, &details, cursor),
        medium: Medium::Dashboard { id, can_control },
    };

    let body = html! {
        (page.head(view))
        @match view {
            RunView::Steps { tab, .. } => {
                (page.steps_layout(page.steps_around(), *tab, page.panel(*tab)?))
            }
            RunView::Changes => (page.changes()?),
            RunView::Findings => (page.findings(feed.explanation_so_far().as_ref())),
            RunView::Log { words, until } => (page.log(words, *until)?),
        }
    };
    let status = RunStatus::of(page.viewpoint);
    Ok(Page::new(&format!("{status} · {}", state.spec.goal), body))
}

impl RunPage<'_> {
    /// The timeline, a step, and the spend and the verifier as they stood at that step.
    pub fn steps_layout(
        &self,
        listed: RangeInclusive<usize>,
        tab: ChosenTab,
        step: Markup,
    ) -> Markup {
        html! {
            div #steps .steps {
                (self.timeline(listed, tab))
                div.panels { (step) }
                div.side { (self.spend()) (self.verifier()) }
            }
        }
    }

    pub fn changes(&self) -> Result<Markup> {
        let choice = DiffChoice::of(self.viewpoint, DiffScope::WholeRun);
        let view = choice.read(self.viewpoint, self.feed)?;
        Ok(html! {
            section #whole-diff .card {
                h2 { "What the whole run has changed" }
                (self.diff(&view, Room::AMPLE))
            }
        })
    }

    fn diff(&self, view: &DiffView, room: Room) -> Markup {
        let why_none = match view.subject {
            _ if !view.changes.is_empty() => return diff::of_view(view, room),
            _ if self.viewpoint.state.spec.origin.is_some() => {
                "This record shows no change. Another tool's may leave some out."
            }
            DiffSubject::Step(_) => "This step has changed no file.",
            _ => "The files are as they were at the start.",
        };
        html! { p.dim { (why_none) } }
    }

    fn link(&self, view: &RunView) -> String {
        match (self.medium, view) {
            (Medium::Dashboard { id, .. }, _) => view.address_in(id.as_str()),
            (Medium::Report, RunView::Steps { step, .. }) => {
                format!("#step-{}", step.unwrap_or(self.viewpoint.state.step()))
            }
            (Medium::Report, RunView::Changes) => "#changes".to_owned(),
            (Medium::Report, RunView::Findings) => "#findings".to_owned(),
            (Medium::Report, RunView::Log { .. }) => "#log".to_owned(),
        }
    }

    fn link_to_step(&self, step: usize) -> String {
        self.link(&RunView::step(step))
    }

    /// For what is true of the whole run, whichever step is selected.
    fn latest(&self) -> Viewpoint<'_> {
        Viewpoint {
            cursor: Cursor::Following,
            ..self.viewpoint
        }
    }

    fn is_report(&self) -> bool {
        matches!(self.medium, Medium::Report)
    }
}
