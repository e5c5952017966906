//! The first page: which runs need a person, which are live, and what has been spent.

use clap::ValueEnum;
use maud::{Markup, html};

use super::parts::{Text, Tone, meter, pill, project, select, status_pill, tone_of_fill};
use super::{Page, sums};
use crate::app::BoardRun;
use crate::app::report;
use crate::app::stored::{RunOutcome, Selection};
use crate::app::view::cost::Allowance;
use crate::app::view::details::DetailCache;
use crate::app::view::overview::{Overview, RunFilter, RunRow};
use crate::domain::{Error, Result, units};
use crate::host;
use crate::web::address::{self, OverviewQuery, RunView};

/// Of the runs that have ended, a page has this many.
const PAGE_SIZE: usize = 50;

const OUTCOMES: &[(&str, &str)] = &[
    ("", "Any outcome"),
    ("live", "Live"),
    ("done", "Done"),
    ("not-done", "Not done"),
];

const AGES: &[(&str, &str)] = &[
    ("", "Any time"),
    ("1d", "Last 24 hours"),
    ("7d", "Last 7 days"),
    ("30d", "Last 30 days"),
    ("90d", "Last 90 days"),
];

pub fn overview(runs: &[BoardRun], query: &OverviewQuery) -> Result<Page> {
    if runs.is_empty() {
        return Ok(Page::new("No runs yet", how_to_start()));
    }
    let details = DetailCache::default();
    let view = Overview::of(runs, &filter_of(query)?, &details, host::now_ms());
    let waiting = view.needing_a_person.len();
    let body = html! {
        header #heading .heading {
            h1 { "Runs" }
            (filters(&view, query))
        }
        (tiles(&view))
        form #shelves action="/compare" {
            @if view.sums.all.runs == 0 {
                section #nothing .empty {
                    p { "No run fits that." }
                    p { a.button href="/" { "Show all" } }
                }
            }
            (shelf("waiting", "Need you", &view.needing_a_person))
            (shelf("live", "Running", &view.live))
            (shelf("stopped", "Stopped short in the last day", &view.stopped_short))
            @if view.sums.all.runs > 0 { (sums::charts(&view.sums)) }
            (earlier(&view.rest, query))
            button #compare .primary.floating { "Compare the two ticked runs" }
        }
    };
    let title = match waiting {
        0 => "Runs".to_owned(),
        count => format!("({count}) Runs"),
    };
    Ok(Page::new(&title, body))
}

fn filter_of(query: &OverviewQuery) -> Result<RunFilter> {
    let given = |value: &String| Some(value.clone()).filter(|it| !it.is_empty());
    let outcome = given(&query.outcome).map(|name| RunOutcome::from_str(&name, true));
    let max_age_ms = given(&query.since).map(|age| units::parse_duration(&age));
    Ok(RunFilter {
        selection: Selection {
            project: given(&query.project).map(Into::into),
            outcome: outcome.transpose().map_err(Error::input)?,
            max_age_ms: max_age_ms.transpose().map_err(Error::input)?,
        },
        model: given(&query.model),
        words: query.words.clone(),
    })
}

fn how_to_start() -> Markup {
    html! {
        section.empty {
            h1 { "No runs yet" }
            p { "Start one in a terminal, in your project's folder. It shows here at once." }
            pre.output { r#"spinloop-tui run "Make the tests pass." --verify "pytest -q""# }
            p { "Or see the tour, which needs no model:" }
            pre.output { "spinloop-tui demo tour" }
            p { a.button href="/histories" { "Open another tool's history" } }
        }
    }
}

fn filters(view: &Overview, query: &OverviewQuery) -> Markup {
    let fixed = |options: &[(&str, &str)]| {
        Vec::from_iter(options.iter().map(|it| (it.0.to_owned(), it.1.to_owned())))
    };
    let same_twice = |name: String| (name.clone(), name);
    let mut projects = fixed(&[("", "All projects")]);
    let folders = view.projects.iter();
    projects.extend(folders.map(|it| same_twice(it.display().to_string())));
    let mut models = fixed(&[("", "All models")]);
    models.extend(view.models.iter().map(|it| same_twice((*it).to_owned())));
    html! {
        form.filters action="/" role="search" data-as-you-type {
            input type="search" name="q" value=(query.words) placeholder="Search runs"
                aria-label="Search runs" data-key="/";
            (select("project", "Project", &query.project, &projects))
            (select("model", "Model", &query.model, &models))
            (select("outcome", "Outcome", &query.outcome, &fixed(OUTCOMES)))
            (select("since", "Age", &query.since, &fixed(AGES)))
        }
    }
}

fn tiles(view: &Overview) -> Markup {
    let all = &view.sums.all;
    let waiting = view.needing_a_person.len();
    html! {
        dl #tiles .tiles {
            div.card { dt { "Need you" } dd.warn[waiting > 0] { (waiting) } }
            div.card { dt { "Running" } dd { (view.live.len()) } }
            div.card { dt { "Spent" } dd { (sums::spent(all)) } }
            div.card { dt { "Solved" } dd { (all.done) small { " of " (all.runs) } } }
        }
    }
}

fn shelf(id: &str, title: &str, rows: &[RunRow]) -> Markup {
    html! {
        @if !rows.is_empty() {
            section id=(id) .shelf {
                h2 { (title) }
                ul.card.rows { @for one in rows { (row(one)) } }
            }
        }
    }
}

fn earlier(rows: &[RunRow], query: &OverviewQuery) -> Markup {
    let start = query.skip.min(rows.len().saturating_sub(1));
    let end = rows.len().min(start + PAGE_SIZE);
    let from = |skip| {
        OverviewQuery {
            skip,
            ..query.clone()
        }
        .address()
    };
    html! {
        (shelf("earlier", "Earlier", &rows[start..end]))
        @if rows.len() > PAGE_SIZE {
            nav #pages .pager aria-label="Pages" {
                @if start > 0 { a.button href=(from(start.saturating_sub(PAGE_SIZE))) { "Newer" } }
                span.dim { (start + 1) "–" (end) " of " (rows.len()) }
                @if end < rows.len() { a.button href=(from(end)) { "Older" } }
            }
        }
    }
}

fn row(row: &RunRow) -> Markup {
    let run = row.summary;
    html! {
        li.row id={ "run-" (run.run) } {
            input type="checkbox" name="run" value=(run.run) aria-label={ "Compare " (run.run) };
            div.state { (status_pill(row.status)) }
            div.about {
                a.goal href=(RunView::LATEST.address_in(&run.run)) { (Text(&run.goal)) }
                div.facts {
                    @if !row.news.is_empty() { strong { (Text(&row.news)) } }
                    code { (run.run) }
                    (project(run.home()))
                    span { (Text(sums::model_label(&run.model))) }
                    @if let Some(race) = &run.race {
                        a href=(address::of_race(race)) { (Text(race)) }
                    } @else if let Some(parent) = &run.parent {
                        span { "fork of " (Text(&parent.run)) }
                    }
                }
            }
            div.money {
                div {
                    @if let Some(alert) = run.alert {
                        span title=(alert) { (pill(Tone::Warn, format!("⚠ {}", alert.percent))) }
                    }
                    " " (row.spent.brief())
                    @if let Some(Allowance::Budget { limit, .. }) = row.allowance {
                        span.dim { " / " (limit) }
                    }
                }
                @if let Some(Allowance::Budget { share, .. }) = row.allowance {
                    (meter(tone_of_fill(share), share, &[]))
                }
            }
            div.progress.dim { (units::plural(run.steps, "step")) }
            div.age.dim { (report::age(run.updated)) }
        }
    }
}
