//! What stands above every view of a run: its goal, how it stands, and what it needs.

use std::mem::discriminant;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::RunPage;
use crate::app::report::{NextCommand, NextKind, Report, Standing};
use crate::app::view::card::EndingCard;
use crate::app::view::status::{RunStatus, StatusLine};
use crate::domain::units;
use crate::web::address::{self, RunView};
use crate::web::page::parts::{Text, Tone, alert_banner, project, status_pill};

impl RunPage<'_> {
    pub fn head(&self, current: &RunView) -> Markup {
        let state = self.viewpoint.state;
        let line = StatusLine::of(self.latest());
        let home = state.spec.home().unwrap_or(&state.spec.workdir);
        let has_a_goal = line.goal.chars().any(char::is_alphanumeric);
        html! {
            header #heading .heading {
                div {
                    h1 { @if has_a_goal { (Text(&line.goal)) } @else { (Text(&state.id)) } }
                    div.facts {
                        (status_pill(line.status))
                        code { (Text(&state.id)) }
                        // Another tool's record may not say where it worked.
                        @if home.is_absolute() { (project(home)) }
                        @if let Some(tool) = &state.spec.origin { span { (Text(tool)) } }
                        @if let Some(agent) = &line.watched { span { (Text(agent)) } }
                        span { (Text(line.model.label())) }
                        span { (units::plural(state.step(), "step")) }
                        span { (line.clock) }
                        @if let Some(date) = date_of(state.began_at) { span { (date) } }
                        @if !self.is_report() { (self.relatives()) }
                    }
                }
                (self.controls())
            }
            (alert_banner(state.alerts.standing(state.spec.limits.budget)))
            (self.question())
            (self.ending())
            @if line.status == RunStatus::NoEndRecorded { (self.lack_of_an_end()) }
            // The last line of a live journal is only still being written.
            @if !self.viewpoint.is_live {
                @for flaw in self.feed.flaws() { p.banner.dim { (flaw) } }
            }
            (self.views(current))
        }
    }

    fn relatives(&self) -> Markup {
        let state = self.viewpoint.state;
        html! {
            @if let Some(race) = &state.spec.race {
                a href=(address::of_race(race)) { (Text(race)) }
            }
            @if let Some(parent) = &state.parent {
                a href=(RunView::step(parent.step).address_in(&parent.run)) {
                    "from step " (parent.step) " of " (Text(&parent.run))
                }
                a href=(address::of_comparison(&parent.run, &state.id)) { "compare" }
            }
        }
    }

    fn ending(&self) -> Markup {
        let Some(card) = EndingCard::of(self.latest()) else {
            return html! {};
        };
        let tone = match card.conclusion.standing {
            Standing::Verified => Tone::Pass,
            Standing::Doubtful | Standing::Halted => Tone::Warn,
            Standing::Failed => Tone::Fail,
        };
        html! {
            section #ending .banner.ending.(tone) {
                div {
                    p.prose {
                        strong { (Text(&card.conclusion.title)) }
                        @if !card.conclusion.explanation.is_empty() {
                            " · " (Text(&card.conclusion.explanation))
                        }
                    }
                    @for loss in &card.losses { p.fail { (Text(loss)) } }
                    p.dim {
                        (Text(&card.totals))
                        @if !card.changed.is_empty() { " · changed " (Text(&card.changed)) }
                    }
                }
                (self.commands(&card.next))
            }
        }
    }

    fn lack_of_an_end(&self) -> Markup {
        let mut next = Report::of(self.viewpoint.state).next;
        next.retain(|it| matches!(it.kind, NextKind::GoOn | NextKind::Undo));
        html! {
            section #ending .banner.ending.warn {
                p {
                    @if self.is_report() {
                        "The run had not ended when this report was written."
                    } @else {
                        strong { "cut off" } " · its process was killed, or its machine went down"
                    }
                }
                (self.commands(&next))
            }
        }
    }

    /// They work only where the run is stored.
    fn commands(&self, next: &[NextCommand]) -> Markup {
        html! {
            @if self.feed.is_stored() && !self.is_report() {
                dl.commands {
                    @for command in next {
                        dt { (command.kind.label()) }
                        dd { code { (Text(&command.line)) } }
                    }
                }
            }
        }
    }

    fn views(&self, current: &RunView) -> Markup {
        let findings = self.viewpoint.findings.len();
        let views = [
            ("Steps", "1", RunView::LATEST),
            ("Changes", "2", RunView::Changes),
            ("Findings and tokens", "3", RunView::Findings),
            ("Log", "4", RunView::LOG),
        ];
        html! {
            nav #views .tabs.views aria-label="Views of the run" {
                @for (name, key, view) in views {
                    @let is_current = discriminant(&view) == discriminant(current);
                    a href=(self.link(&view)) data-key=(key)
                        aria-current=[(is_current && !self.is_report()).then_some("page")] {
                        (name)
                        @if view == RunView::Findings && findings > 0 {
                            " " span.pill.warn { (findings) }
                        }
                    }
                }
            }
        }
    }
}

/// In this machine's zone. `None` for a record that has no times.
fn date_of(ms: u64) -> Option<String> {
    let moment = Timestamp::from_millisecond(ms.try_into().ok().filter(|it| *it > 0)?).ok()?;
    let here = moment.to_zoned_datetime(TimeZone::system());
    Some(here.strftime("%Y-%m-%d %H:%M %Z").to_string())
}
