//! Keeps one open page up to date, on a thread of its own, for as long as its browser listens.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::{self, Receiver, Sender};

use super::Site;
use super::address::{Address, Id, OverviewQuery, RunView};
use super::library::{Followed, SharedRun, lock};
use super::page::{self, Page};
use crate::app::compare::Comparison;
use crate::app::race::{RaceFeed, is_a_race};
use crate::domain::{Context, Error, Result};
use crate::host;

/// An event shows within about this time. A look at a run in which nothing has happened costs a few
/// system calls.
const SHORTEST_REST: Duration = Duration::from_millis(50);
/// A page that is slow to write rests this many times as long, so a busy run cannot fill a core.
const REST_PER_WRITING: u32 = 3;
const LONGEST_REST: Duration = Duration::from_secs(1);

/// A running run's page has a clock. Any other has only ages, such as `5m ago`.
const SECOND_MS: u64 = 1000;
const MINUTE_MS: u64 = 60 * SECOND_MS;

/// What a page is written from.
enum Subject {
    Overview(OverviewQuery),
    Run(Id, SharedRun, RunView),
    Race(Box<Followed<RaceFeed>>),
    /// It is written once.
    Still(Page),
}

/// A page has to be written again when this differs.
#[derive(Clone, Copy, PartialEq)]
struct Moment {
    revision: u64,
    ticks: u64,
}

/// Gives each version of the page as a line of JSON. Dropping the receiver ends the thread.
pub fn start(
    site: Arc<Site>,
    address: Result<Address>,
    room: OwnedSemaphorePermit,
) -> Result<Receiver<String>> {
    // A browser that falls behind is sent the latest version, and not each that it has missed.
    let (sender, versions) = mpsc::channel(1);
    let watch = move || {
        if let Err(error) = address.and_then(|address| keep_up_to_date(&site, address, &sender)) {
            send(&page::problem(&error), &sender);
            while !sender.is_closed() {
                thread::sleep(SHORTEST_REST);
            }
        }
        drop(room);
    };
    let spawned = thread::Builder::new().name("page".into()).spawn(watch);
    spawned.or_failed("cannot open a page")?;
    Ok(versions)
}

fn keep_up_to_date(site: &Site, address: Address, sender: &Sender<String>) -> Result<()> {
    let mut subject = Subject::open(site, address)?;
    let mut written_at = None;
    let mut sent = None;
    while !sender.is_closed() {
        let mut rest = SHORTEST_REST;
        let moment = Some(subject.poll(site)?);
        if moment != written_at {
            written_at = moment;
            let started = Instant::now();
            let page = subject.write(site)?;
            rest = (started.elapsed() * REST_PER_WRITING).clamp(SHORTEST_REST, LONGEST_REST);
            if sent.as_ref() != Some(&page) {
                send(sent.insert(page), sender);
            }
        }
        thread::sleep(rest);
    }
    Ok(())
}

fn send(page: &Page, sender: &Sender<String>) {
    let line = json!({"title": page.title, "html": page.html});
    if sender.blocking_send(format!("{line}\n")).is_err() {
        log::debug!("a page was closed before it was sent");
    }
}

impl Subject {
    fn open(site: &Site, address: Address) -> Result<Self> {
        let library = &site.library;
        Ok(match address {
            Address::Overview(query) => Self::Overview(query),
            Address::Run(id, view) => {
                let run = library.run(&id)?;
                Self::Run(id, run, view)
            }
            Address::Race(id) if is_a_race(id.as_str()) => {
                let race = RaceFeed::attach(&library.dirs, id.as_str())?;
                Self::Race(Box::new(Followed::new(race)))
            }
            Address::Race(id) => return Err(Error::input(format!("there is no race {id}"))),
            Address::Compare(left, right) => {
                let comparison = Comparison::of(&library.open(&left)?, &library.open(&right)?)?;
                Self::Still(page::comparison(&comparison, &left, &right))
            }
            Address::Histories { project } => {
                let projects = library.projects();
                let chosen = projects.iter().find(|it| it.as_os_str() == &*project);
                let first_with_any =
                    || projects.iter().find(|it| !library.histories(it).is_empty());
                let chosen = chosen.or_else(first_with_any).or(projects.first());
                let histories = chosen.map(|it| library.histories(it)).unwrap_or_default();
                Self::Still(page::histories(&projects, chosen, &histories))
            }
        })
    }

    fn poll(&mut self, site: &Site) -> Result<Moment> {
        let (revision, tick_ms) = match self {
            Self::Overview(_) => {
                let mut board = site.library.board();
                board.poll();
                (board.revision, MINUTE_MS)
            }
            Self::Run(id, run, view) => {
                site.library.check_is_stored(id)?;
                let feed = &mut lock(run).feed;
                feed.poll()?;
                let is_running = feed.inner.is_live() && feed.inner.state().clock_runs();
                // The other views take too long to write for the sake of a clock.
                let ticks = is_running && matches!(view, RunView::Steps { .. });
                (feed.revision, if ticks { SECOND_MS } else { MINUTE_MS })
            }
            Self::Race(race) => {
                let has_news = race.inner.poll()?;
                race.note(has_news);
                let ticks = race.inner.is_going();
                (race.revision, if ticks { SECOND_MS } else { MINUTE_MS })
            }
            Self::Still(_) => (0, u64::MAX),
        };
        let ticks = host::now_ms() / tick_ms;
        Ok(Moment { revision, ticks })
    }

    fn write(&self, site: &Site) -> Result<Page> {
        match self {
            Self::Overview(query) => page::overview(&site.library.board().inner.runs(), query),
            Self::Run(id, run, view) => {
                page::run(&lock(run).feed.inner, id, view, site.can_control)
            }
            Self::Race(race) => Ok(page::race(&race.inner, site.can_control)),
            Self::Still(page) => Ok(page.clone()),
        }
    }
}
