//! A race: a lane for each branch, and the money that they share.

use std::time::Instant;

use maud::{Markup, html};

use super::Page;
use super::parts::{Text, Tone, alert_banner, meter, pill, status_pill, tone_of_fill};
use super::run::{failures_chart, step_title};
use crate::app::race::RaceFeed;
use crate::app::view::StepName;
use crate::app::view::details::DetailCache;
use crate::app::view::race::{BranchView, LaneProgress, LaneView, RaceStatus, RaceView};
use crate::host;
use crate::web::address::RunView;

/// A lane's chart has room for this many.
const MAX_VERDICTS: usize = 30;

pub fn race(race: &RaceFeed, can_control: bool) -> Page {
    let details = DetailCache::default();
    let view = RaceView {
        race,
        details: &details,
        now: Instant::now(),
        now_ms: host::now_ms(),
    };
    let tone = match view.status() {
        RaceStatus::Going { .. } => Tone::Accent,
        RaceStatus::Won { .. } => Tone::Pass,
        RaceStatus::Lost => Tone::Fail,
    };
    let purse = view.purse();
    let share = purse
        .budget
        .map(|it| f64::from(purse.spent) / f64::from(it).max(f64::EPSILON));
    let body = html! {
        header #heading .heading {
            div {
                h1 { (Text(view.goal())) }
                div.facts {
                    (pill(tone, view.status()))
                    code { (race.id()) }
                    span { (view.rule()) }
                }
            }
            @if can_control && race.is_going() {
                form #cancel .controls data-post={ "/api/races/" (race.id()) "/cancel" }
                    data-confirm="Cancel every branch of this race?" {
                    button.danger { "Cancel" }
                }
            }
        }
        @if let Some(winner) = race.winner() {
            section #ending .banner.ending.pass {
                p { "The winner's work is in a copy, until you apply it." }
                dl.commands { dt { "apply" } dd { code { "spinloop-tui apply " (Text(winner)) } } }
            }
        }
        (alert_banner(race.alerts().max_by_key(|alert| alert.spent)))
        section #purse .card {
            h2 { "Shared budget" }
            p { (purse) }
            @if let Some(share) = share { (meter(tone_of_fill(share), share, &[])) }
        }
        form #lanes .lanes action="/compare" {
            @for number in 0..race.lanes().len() {
                (lane(number + 1, &view.lane(number, MAX_VERDICTS)))
            }
            button #compare .primary.floating { "Compare the two ticked runs" }
        }
    };
    Page::new(&format!("Race: {}", view.goal()), body)
}

fn lane(number: usize, lane: &LaneView) -> Markup {
    let has_won = matches!(&lane.progress, LaneProgress::Started(it) if it.has_won);
    html! {
        section.card.lane.won[has_won] id={ "lane-" (number) } {
            header {
                h2 { "Branch " (number) }
                span.dim { (Text(&lane.model)) }
                @if has_won { (pill(Tone::Pass, "★ winner")) }
            }
            @match &lane.progress {
                LaneProgress::Queued => p.dim { "It waits for its turn." },
                LaneProgress::Copying => p.dim { "Its copy is being made." },
                LaneProgress::NotNeeded => p.dim { "The race was over before its turn came." },
                LaneProgress::Failed(why) => pre.fail { (Text(why)) },
                LaneProgress::Started(started) => (branch(started)),
            }
        }
    }
}

fn branch(branch: &BranchView) -> Markup {
    let id = &branch.state.id;
    let link = |step| RunView::step(step).address_in(id);
    html! {
        div.facts {
            (status_pill(branch.status))
            strong { (Text(&branch.standing)) }
            span { (branch.spent) }
        }
        @if let Some(history) = &branch.history {
            (failures_chart(&history.points, &link))
        }
        p.latest {
            span.dim { (StepName(branch.step.step)) " " } (step_title(branch.step.title))
        }
        @if let Some(activity) = &branch.activity {
            p.accent { (Text(activity.doing)) " " (activity.timer) }
        }
        footer {
            a.button href=(RunView::LATEST.address_in(id)) { "Open " (Text(id)) }
            label { input type="checkbox" name="run" value=(id); " Compare" }
        }
    }
}
