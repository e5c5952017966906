//! One run as a viewer sees it: live in this process, attached to another, or replayed.
//!
//! In each case the state is folded from the run's journal, so a front end has one way to show a
//! run. Only [`Feed::poll`] and [`Feed::close`] change what a viewer sees.

mod control;
mod explainer;
mod trace_file;

use std::path::Path;
use std::time::Instant;

use explainer::Explainer;
use trace_file::TraceFile;

use crate::domain::{Ending, Reason, Record, Result, units};
use crate::engine::LiveRun;
use crate::explain::{Explanation, Finding};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Reader};
use crate::trace;

/// A run's record, and whatever line there is to the run itself.
pub struct Feed {
    reader: Reader,
    dirs: Dirs,
    link: Link,
    explainer: Explainer,
    /// Its branches are demos too.
    pub(super) is_demo: bool,
}

enum Link {
    /// This process drives the run.
    Own(Box<LiveRun>),
    /// Another process drives it, or did when it was last looked at.
    Attached {
        is_going: bool,
    },
    /// A stored run that is only read.
    Stored,
    File(TraceFile),
}

/// What a live run is busy with. It is never stored; only its result is.
#[derive(Clone, Debug)]
pub struct LiveActivity {
    pub doing: String,
    pub since: Instant,
    /// The end of a wait.
    pub until: Option<Instant>,
    /// The end of the reply or the output so far.
    pub text: String,
}

impl Feed {
    fn new(dirs: &Dirs, reader: Reader, link: Link) -> Self {
        Self {
            reader,
            dirs: dirs.clone(),
            link,
            explainer: Explainer::default(),
            is_demo: false,
        }
    }

    /// Follows a run that this process has started.
    pub fn own(dirs: &Dirs, run: LiveRun) -> Result<Self> {
        let reader = Reader::load(&dirs.journal(&run.id))?;
        Ok(Self::new(dirs, reader, Link::Own(Box::new(run))))
    }

    /// Follows a run that another process drives.
    pub fn attach(dirs: &Dirs, id: &str) -> Result<Self> {
        let reader = Reader::load(&dirs.journal(id))?;
        let mut feed = Self::new(dirs, reader, Link::Attached { is_going: true });
        feed.poll()?;
        Ok(feed)
    }

    /// Opens a file if there is one of that name, and otherwise a stored run. `workdir` is the
    /// folder that `last` means.
    pub fn replay(dirs: &Dirs, name: &str, workdir: &Path) -> Result<Self> {
        let mut feed = Self::unread(dirs, name, workdir)?;
        feed.reader.advance()?;
        Ok(feed)
    }

    /// Like [`Self::replay`], and shows an observer each record with the state after it.
    pub fn replay_to(
        dirs: &Dirs,
        name: &str,
        workdir: &Path,
        observer: impl FnMut(&Record, &RunState),
    ) -> Result<Self> {
        let mut feed = Self::unread(dirs, name, workdir)?;
        // Another tool's file is folded already, as a side effect of converting it.
        feed.reader.start_over();
        feed.reader.advance_with(observer)?;
        Ok(feed)
    }

    fn unread(dirs: &Dirs, name: &str, workdir: &Path) -> Result<Self> {
        let path = Path::new(name);
        // No id has these characters, so such a name is a file's even if the file is missing.
        if path.is_file() || name.contains(['/', '.']) {
            let file = TraceFile::at(path);
            return Ok(Self::new(dirs, trace::open(path)?, Link::File(file)));
        }
        let id = store::resolve(dirs, name, workdir)?;
        let reader = Reader::open(&dirs.journal(&id))?;
        Ok(Self::new(dirs, reader, Link::Stored))
    }

    /// Takes in what has happened, and says whether anything has.
    pub fn poll(&mut self) -> Result<bool> {
        let mut changed = false;
        let mut own_ending = None;
        match &mut self.link {
            Link::Own(run) => own_ending = ending_of(run),
            Link::Attached { is_going } => {
                let was_going = *is_going;
                let state = self.reader.state();
                *is_going = state.actor_is_outside() || store::is_live(&self.dirs, &state.id);
                changed = *is_going != was_going;
            }
            // A trace of our own is read where it lies, and needs no converting again.
            Link::File(file) if self.reader.state().spec.origin.is_some() => {
                if let Some(reader) = file.read_if_changed() {
                    self.reader = reader;
                    self.explainer.start_over();
                    changed = true;
                }
            }
            Link::Stored | Link::File(_) => {}
        }
        // The journal is read last, so that a run which is seen to be over is also read to its end.
        changed |= self.reader.advance()?;
        // An ending that could not be stored, or a crash of the run's thread, still has to show.
        if let Some(ending) = own_ending
            && self.state().ending.is_none()
        {
            self.reader.assume_ending(ending);
            changed = true;
        }
        Ok(changed)
    }

    /// Brings the findings and the profile further, and says whether there is news of them.
    pub fn poll_explanation(&mut self) -> Result<bool> {
        self.explainer.follow(&self.reader)
    }

    /// Those that [`Self::poll_explanation`] has come to, in the order of their steps.
    pub fn findings(&self) -> &[Finding] {
        self.explainer.findings()
    }

    /// What took the most tokens, in words, once the run has ended.
    pub fn costliest(&self) -> Option<&str> {
        self.explainer.costliest()
    }

    /// `None` while a long record is still being read.
    pub fn explanation_so_far(&self) -> Option<Explanation> {
        self.explainer.explanation()
    }

    /// Reads the whole record for it, however long that takes.
    pub fn explain(&self) -> Result<Explanation> {
        explainer::explain(&self.reader)
    }

    pub fn state(&self) -> &RunState {
        self.reader.state()
    }

    pub fn into_state(self) -> RunState {
        self.reader.into_state()
    }

    /// The record, in which a step's text can be looked up.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// The folders that hold the run's checkpoints, if it has any.
    pub(super) fn dirs(&self) -> &Dirs {
        &self.dirs
    }

    /// What the run is busy with. Only a run of this process can say.
    pub fn activity(&self) -> Option<LiveActivity> {
        let Link::Own(run) = &self.link else {
            return None;
        };
        let live = run.handle.live();
        Some(LiveActivity {
            doing: live.doing.clone(),
            since: live.since,
            until: live.until,
            text: live.text.clone(),
        })
    }

    /// The run is going, and takes directives.
    pub fn is_live(&self) -> bool {
        let is_driven = matches!(self.link, Link::Own(_) | Link::Attached { is_going: true });
        is_driven && self.state().ending.is_none()
    }

    /// This process drives the run, or did and has not closed it yet.
    pub fn is_own(&self) -> bool {
        matches!(self.link, Link::Own(_))
    }

    /// The run was opened only to be read.
    pub fn is_replay(&self) -> bool {
        matches!(self.link, Link::Stored | Link::File(_))
    }

    /// The run's checkpoints are on this machine.
    pub fn is_stored(&self) -> bool {
        !matches!(self.link, Link::File(_))
    }

    /// A sentence for each thing that had to be left out of the record.
    pub fn flaws(&self) -> Vec<String> {
        let mut flaws = Vec::new();
        if self.reader.is_torn() {
            flaws.push("the last line is torn or cut off, and was skipped".to_owned());
        }
        if self.reader.skipped_lines() > 0 {
            let events = units::plural(self.reader.skipped_lines(), "event");
            flaws.push(format!("{events} unknown or damaged, and skipped"));
        }
        flaws
    }

    /// Writes what has been read so far as a trace file.
    pub fn save_trace(&self, path: &Path) -> Result<()> {
        trace::save(&self.reader, path)
    }
}

/// How a run of this process ended, once its thread is over.
fn ending_of(run: &mut LiveRun) -> Option<Ending> {
    match run.result()? {
        Ok(state) => state.ending.clone(),
        Err(crash) => Some(Ending {
            reason: Reason::Error,
            evidence: None,
            detail: crash.to_string(),
        }),
    }
}
