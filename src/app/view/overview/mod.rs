//! All runs at a glance: first those that need a person, then the live ones, then those that
//! have just stopped short, then the rest.

mod sums;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

pub use self::sums::{DaySum, Sums};
use super::card::QuestionCard;
use super::cost::{Allowance, CostView};
use super::details::DetailCache;
use super::race::standing;
use super::status::RunStatus;
use super::{Cursor, Viewpoint};
use crate::app::BoardRun;
use crate::app::report::{self, Spent};
use crate::app::stored::{self, Selection};
use crate::domain::{Alert, Reason, text};
use crate::store::Summary;

/// A run that has stopped short is news for this long, which covers a night and a morning.
const RECENT_MS: u64 = 24 * 60 * 60 * 1000;
/// More of those would push everything else off the page.
const MAX_STOPPED_SHORT: usize = 8;
const MAX_QUESTION_CHARS: usize = 100;

/// What is left unsaid lets every run through.
#[derive(Default)]
pub struct RunFilter {
    pub selection: Selection,
    pub model: Option<String>,
    /// Each has to be in the run's id, goal, model or folder, in any case.
    pub words: String,
}

pub struct Overview<'a> {
    pub needing_a_person: Vec<RunRow<'a>>,
    pub live: Vec<RunRow<'a>>,
    /// The latest that have failed, reached a limit or been cut off.
    pub stopped_short: Vec<RunRow<'a>>,
    pub rest: Vec<RunRow<'a>>,
    pub sums: Sums,
    /// Of all runs, so that a filter can be changed to any of them.
    pub projects: BTreeSet<&'a Path>,
    pub models: BTreeSet<&'a str>,
}

pub struct RunRow<'a> {
    pub summary: &'a Summary,
    pub status: RunStatus<'a>,
    pub spent: Spent,
    /// The rest is known only of a run that is going.
    pub allowance: Option<Allowance>,
    /// What it asks, or else what the gate says of it.
    pub news: String,
}

/// Something that a person would want to hear of although they are looking elsewhere.
pub struct Notice {
    /// It stays the same for as long as the notice is about the same thing.
    pub key: String,
    pub run: String,
    pub title: String,
    pub goal: String,
}

impl<'a> Overview<'a> {
    /// `runs` are the newest first. `details` stays empty, since no step is looked into.
    pub fn of(
        runs: &[BoardRun<'a>],
        filter: &RunFilter,
        details: &'a DetailCache,
        now_ms: u64,
    ) -> Self {
        let all = || runs.iter().map(|run| run.summary);
        let admitted: Vec<&Summary> = all().filter(|run| filter.admits(run)).collect();
        let mut overview = Self {
            needing_a_person: Vec::new(),
            live: Vec::new(),
            stopped_short: Vec::new(),
            rest: Vec::new(),
            sums: Sums::of(&admitted, filter.selection.max_age_ms, now_ms),
            projects: all().map(Summary::home).collect(),
            models: all().map(|run| run.model.as_str()).collect(),
        };

        let settled = Settled::among(runs);
        for run in runs.iter().filter(|run| filter.admits(run.summary)) {
            let row = RunRow::of(*run, details);
            let is_recent = now_ms.saturating_sub(run.summary.updated) < RECENT_MS;
            let is_news = is_recent && overview.stopped_short.len() < MAX_STOPPED_SHORT;
            let shelf = match row.status {
                RunStatus::WaitingForYou | RunStatus::Paused(_) => &mut overview.needing_a_person,
                RunStatus::Running => &mut overview.live,
                _ if settled.has(run.summary) => &mut overview.rest,
                RunStatus::NeedsPerson => &mut overview.needing_a_person,
                status if is_news && has_stopped_short(status) => &mut overview.stopped_short,
                _ => &mut overview.rest,
            };
            shelf.push(row);
        }
        // By their latest events they would change places all the time.
        overview.live.sort_by_key(|row| &row.summary.run);
        overview
    }
}

fn has_stopped_short(status: RunStatus) -> bool {
    match status {
        RunStatus::NotDone(Reason::Cancelled | Reason::ModelFinished) => false,
        RunStatus::NotDone(_) | RunStatus::NoEndRecorded => true,
        _ => false,
    }
}

/// The ids of the runs that have been forked, and of the races that have been won. Nobody has to
/// look at how those runs, or the other branches of those races, have ended.
struct Settled<'a>(HashSet<&'a str>);

impl<'a> Settled<'a> {
    fn among(runs: &[BoardRun<'a>]) -> Self {
        let mut ids = HashSet::new();
        for BoardRun { summary, .. } in runs {
            ids.extend(summary.parent.as_ref().map(|parent| parent.run.as_str()));
            ids.extend(summary.race.as_deref().filter(|_| summary.done));
        }
        Self(ids)
    }

    fn has(&self, run: &Summary) -> bool {
        let mut ids = [Some(&run.run), run.race.as_ref()].into_iter().flatten();
        ids.any(|id| self.0.contains(id.as_str()))
    }
}

impl RunFilter {
    fn admits(&self, run: &Summary) -> bool {
        let has_the_model = self
            .model
            .as_ref()
            .is_none_or(|it| it == run.model.as_str());
        self.selection.admits(run) && has_the_model && self.finds_its_words_in(run)
    }

    fn finds_its_words_in(&self, run: &Summary) -> bool {
        if self.words.is_empty() {
            return true;
        }
        let race = run.race.as_deref().unwrap_or_default();
        let folder = run.home().display();
        let text = format!("{} {race} {} {} {folder}", run.run, run.goal, run.model);
        let text = text.to_lowercase();
        let words = self.words.to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
    }
}

impl<'a> RunRow<'a> {
    fn of(run: BoardRun<'a>, details: &'a DetailCache) -> Self {
        let summary = run.summary;
        let Some(feed) = run.feed else {
            return Self {
                summary,
                status: summary
                    .reason
                    .map_or(RunStatus::NoEndRecorded, RunStatus::ended),
                spent: stored::own_spend(summary),
                allowance: None,
                news: String::new(),
            };
        };
        let viewpoint = Viewpoint::of(feed, details, Cursor::Following);
        let state = feed.state();
        let allowance = CostView::of(viewpoint, 0).allowance;
        Self {
            summary,
            status: RunStatus::of(viewpoint),
            spent: report::cost(state, &state.totals),
            // A race's budget is for all of its branches together.
            allowance: allowance.filter(|_| summary.race.is_none()),
            news: match QuestionCard::of(viewpoint) {
                Some(card) => in_a_line(&card),
                None => standing(state),
            },
        }
    }
}

fn in_a_line(card: &QuestionCard) -> String {
    let joint = if card.title.ends_with('?') { " " } else { ": " };
    match text::headline(&card.words, MAX_QUESTION_CHARS) {
        words if words.is_empty() => card.title.to_owned(),
        words => format!("{}{joint}{words}", card.title),
    }
}

/// The alerts of these runs, and the questions that they wait on.
pub fn notices(runs: &[BoardRun]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for BoardRun { summary, feed } in runs {
        let mut add = |subject: String, title: String| {
            notices.push(Notice {
                key: format!("{} {subject}", summary.run),
                run: summary.run.clone(),
                title,
                goal: summary.goal.clone(),
            });
        };
        if let Some(
            alert @ Alert {
                percent, budget, ..
            },
        ) = summary.alert
        {
            add(format!("{percent} of {budget}"), alert.to_string());
        }
        let asking = feed
            .map(|feed| feed.state())
            .filter(|it| it.question.is_some());
        if let Some(state) = asking {
            let title = RunStatus::WaitingForYou.to_string();
            add(format!("question {}", state.questions_asked), title);
        } else if summary.reason == Some(Reason::NeedsHuman) {
            let title = RunStatus::NeedsPerson.to_string();
            add(format!("ended at {}", summary.updated), title);
        }
    }
    notices
}
