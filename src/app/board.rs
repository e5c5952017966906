//! All stored runs, kept current for a viewer that stays open.
//!
//! It has to be quick to notice and cheap while nothing happens. So a run that is going is followed
//! at every look, and all others are only checked now and then, by the size of their journals.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use super::{Feed, stored};
use crate::domain::LogFailure;
use crate::host::Dirs;
use crate::store::{self, Summary};

/// A run that is resumed shows within this time.
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// A check of all runs is followed by a rest this many times as long, however many there are.
const REST_PER_CHECK: u32 = 300;
const LONGEST_REST: Duration = Duration::from_secs(10);
/// A run's folder is there a moment before its first events are.
const TIME_TO_BEGIN: Duration = Duration::from_secs(2);

pub struct Board {
    dirs: Dirs,
    entries: HashMap<String, Entry>,
    /// When the folder of runs last gained or lost one.
    folder_changed: Option<SystemTime>,
    next_check: Instant,
}

/// A run as it was at the last [`Board::poll`].
#[derive(Clone, Copy)]
pub struct BoardRun<'a> {
    pub summary: &'a Summary,
    /// There while it is going.
    pub feed: Option<&'a Feed>,
}

struct Entry {
    /// `None` for a journal that cannot be read.
    summary: Option<Summary>,
    feed: Option<Box<Feed>>,
    /// The size of the journal when it was last read.
    bytes: Option<u64>,
    found_at: Instant,
}

impl Board {
    pub fn new(dirs: &Dirs) -> Self {
        Self {
            dirs: dirs.clone(),
            entries: HashMap::new(),
            folder_changed: None,
            next_check: Instant::now(),
        }
    }

    /// Takes in what has happened, and says whether anything has.
    pub fn poll(&mut self) -> bool {
        let folder = self.dirs.runs().metadata();
        let folder_changed = folder.and_then(|it| it.modified()).ok();
        if folder_changed != self.folder_changed || Instant::now() >= self.next_check {
            self.folder_changed = folder_changed;
            return self.check_all();
        }
        let mut has_news = false;
        for (id, entry) in &mut self.entries {
            if entry.may_change_any_moment() {
                has_news |= entry.poll(&self.dirs, id);
            }
        }
        has_news
    }

    /// Like [`Self::poll`], and misses nothing.
    pub fn check_all(&mut self) -> bool {
        let started = Instant::now();
        let mut known = std::mem::take(&mut self.entries);
        let mut has_news = false;
        for id in store::run_ids(&self.dirs) {
            let mut entry = known.remove(&id).unwrap_or_else(Entry::unread);
            has_news |= entry.poll(&self.dirs, &id);
            self.entries.insert(id, entry);
        }
        // A check that had to read journals says nothing about the next.
        let took = if has_news {
            Duration::ZERO
        } else {
            started.elapsed()
        };
        let rest = (took * REST_PER_CHECK).clamp(SHORTEST_REST, LONGEST_REST);
        self.next_check = Instant::now() + rest;

        let some_are_pruned = !known.is_empty();
        has_news || some_are_pruned
    }

    /// The newest comes first.
    pub fn runs(&self) -> Vec<BoardRun<'_>> {
        let mut runs: Vec<BoardRun> = self.entries.values().filter_map(Entry::run).collect();
        runs.sort_by_key(|run| (std::cmp::Reverse(run.summary.updated), &run.summary.run));
        runs
    }
}

impl Entry {
    fn unread() -> Self {
        Self {
            summary: None,
            feed: None,
            bytes: None,
            found_at: Instant::now(),
        }
    }

    fn run(&self) -> Option<BoardRun<'_>> {
        Some(BoardRun {
            summary: self.summary.as_ref()?,
            feed: self.feed.as_deref(),
        })
    }

    fn may_change_any_moment(&self) -> bool {
        self.feed.is_some() || (self.summary.is_none() && self.found_at.elapsed() < TIME_TO_BEGIN)
    }

    fn poll(&mut self, dirs: &Dirs, id: &str) -> bool {
        let bytes = dirs.journal(id).metadata().map(|it| it.len()).ok();
        if let Some(feed) = &mut self.feed {
            if feed.poll().or_log("follow a run") == Some(false) {
                return false;
            }
        } else if bytes == self.bytes {
            return false;
        } else {
            self.read(dirs, id);
        }
        self.bytes = bytes;

        if let Some(feed) = &self.feed {
            let mut summary = Summary::of(feed.state(), bytes.unwrap_or_default());
            summary.live = feed.is_live() && store::is_live(dirs, id);
            summary.run = id.to_owned();
            self.summary = Some(summary);
        }
        self.feed.take_if(|feed| !feed.is_live());
        true
    }

    fn read(&mut self, dirs: &Dirs, id: &str) {
        // A live run's saved summary is out of date, and its journal is about to be read anyway.
        let is_driven = store::is_live(dirs, id);
        if !is_driven {
            self.summary = Summary::load(dirs, id);
        }
        if is_driven || self.summary.as_ref().is_some_and(stored::is_going) {
            let feed = Feed::attach(dirs, id).or_log("follow a run");
            self.feed = feed.map(Box::new);
        }
    }
}
