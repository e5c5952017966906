//! What the open pages share: the board of all runs, and the runs that were opened last.
//!
//! A long run takes a moment to read, and each click on one of its steps is a new page.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::address::Id;
use crate::app::{Board, Feed};
use crate::domain::{Error, LogFailure, Result};
use crate::host::Dirs;
use crate::trace::{self, PastConversation};

const MAX_KEPT_RUNS: usize = 8;
const HISTORY_PREFIX: &str = "history-";

pub struct Library {
    pub dirs: Dirs,
    board: Mutex<Followed<Board>>,
    /// The latest comes first.
    kept_runs: Mutex<VecDeque<(Id, SharedRun)>>,
    /// The files of the histories that have been listed, by the ids that they were given.
    histories: Mutex<HashMap<String, PathBuf>>,
}

/// Something that several pages follow. Whichever polls it, each can tell that there was news.
pub struct Followed<T> {
    pub inner: T,
    pub revision: u64,
}

pub type SharedRun = Arc<Mutex<OpenRun>>;

pub struct OpenRun {
    pub feed: Followed<Feed>,
    /// The number of the last question that was answered from here.
    pub answered: usize,
}

/// A page that has panicked leaves nothing half done, since all of this is only read from disk.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Followed<T> {
    pub fn new(inner: T) -> Self {
        Self { inner, revision: 0 }
    }

    pub fn note(&mut self, has_news: bool) {
        self.revision += u64::from(has_news);
    }
}

impl Followed<Board> {
    pub fn poll(&mut self) {
        let has_news = self.inner.poll();
        self.note(has_news);
    }

    pub fn check_all(&mut self) {
        let has_news = self.inner.check_all();
        self.note(has_news);
    }
}

impl Followed<Feed> {
    pub fn poll(&mut self) -> Result<()> {
        let has_news = self.inner.poll()?;
        let has_findings = self.inner.poll_explanation().or_log("explain the run") == Some(true);
        self.note(has_news || has_findings);
        Ok(())
    }
}

impl Library {
    pub fn new(dirs: &Dirs) -> Self {
        Self {
            dirs: dirs.clone(),
            board: Mutex::new(Followed::new(Board::new(dirs))),
            kept_runs: Mutex::default(),
            histories: Mutex::default(),
        }
    }

    pub fn board(&self) -> MutexGuard<'_, Followed<Board>> {
        lock(&self.board)
    }

    pub fn run(&self, id: &Id) -> Result<SharedRun> {
        self.check_is_stored(id)?;
        if let Some((_, run)) = lock(&self.kept_runs).iter().find(|(kept, _)| kept == id) {
            return Ok(Arc::clone(run));
        }
        let run = Arc::new(Mutex::new(OpenRun {
            feed: Followed::new(self.open(id)?),
            answered: 0,
        }));
        let mut kept = lock(&self.kept_runs);
        kept.push_front((id.clone(), Arc::clone(&run)));
        kept.truncate(MAX_KEPT_RUNS);
        Ok(run)
    }

    /// A feed that nobody else has.
    pub fn open(&self, id: &Id) -> Result<Feed> {
        if id.as_str().starts_with(HISTORY_PREFIX) {
            let file = self.history_file(id).ok_or_else(|| not_found(id))?;
            return Feed::replay(&self.dirs, &file.to_string_lossy(), Path::new("/"));
        }
        self.check_is_stored(id)?;
        Feed::attach(&self.dirs, id.as_str())
    }

    /// A journal that is open can still be read after its run has been pruned.
    pub fn check_is_stored(&self, id: &Id) -> Result<()> {
        if id.as_str().starts_with(HISTORY_PREFIX) || self.dirs.journal(id.as_str()).exists() {
            return Ok(());
        }
        Err(not_found(id))
    }

    /// The folder that the dashboard was started in, and then those that have runs.
    pub fn projects(&self) -> Vec<PathBuf> {
        let here = Path::new(".").canonicalize().ok();
        let mut board = self.board();
        board.poll();
        let runs = board.inner.runs();
        let mut others: BTreeSet<&Path> = runs.iter().map(|run| run.summary.home()).collect();
        others.retain(|folder| Some(*folder) != here.as_deref());
        let others: Vec<PathBuf> = others.into_iter().map(Path::to_owned).collect();
        here.into_iter().chain(others).collect()
    }

    /// Other tools' histories of a project, each with the id that it can be opened by.
    pub fn histories(&self, project: &Path) -> Vec<(String, PastConversation)> {
        let mut listed = Vec::new();
        for history in trace::histories(project) {
            let mut hasher = DefaultHasher::new();
            history.path.hash(&mut hasher);
            let id = format!("{HISTORY_PREFIX}{:016x}", hasher.finish());
            lock(&self.histories).insert(id.clone(), history.path.clone());
            listed.push((id, history));
        }
        listed
    }

    /// The address may be from before the dashboard was last started.
    fn history_file(&self, id: &Id) -> Option<PathBuf> {
        let known = || lock(&self.histories).get(id.as_str()).cloned();
        known().or_else(|| {
            self.projects().iter().find_map(|project| {
                self.histories(project);
                known()
            })
        })
    }
}

fn not_found(id: &Id) -> Error {
    Error::input(format!("there is no run {id}")).help("it may have been pruned")
}
