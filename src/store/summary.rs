//! What a listing shows of a run. It is saved beside the journal, so that listing folds nothing.
//!
//! The saved copy is only a cache. It counts while the journal has the size that it names.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Reader, is_live};
use crate::domain::{
    Alert, Billing, Context, LogFailure, ModelSpec, Parent, Reason, Result, Usd, text,
};
use crate::host::{self, Dirs};
use crate::state::RunState;

const FILE_NAME: &str = "summary.json";

/// Enough of a goal to fill a line of the widest listing.
const GOAL_CHARACTERS: usize = 200;

/// `runs --json` prints these, so the fields are a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub run: String,
    pub goal: String,
    pub model: ModelSpec,
    pub workdir: PathBuf,
    /// The folder that a worktree or a race's copy was made from.
    pub made_from: Option<PathBuf>,
    /// The like for any copy, so also for a fork into another folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy_of: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub race: Option<String>,
    pub done: bool,
    pub reason: Option<Reason>,
    pub live: bool,
    pub steps: usize,
    pub cost: Option<Usd>,
    /// Without what was spent before a fork, so that the runs add up to what was paid.
    #[serde(default)]
    pub own_cost: Option<Usd>,
    #[serde(default)]
    pub cost_uncertain: Usd,
    /// Its model is paid for by the token, even if it has not been yet.
    #[serde(default)]
    pub priced: bool,
    /// The latest, unless the budget has been changed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alert: Option<Alert>,
    pub parent: Option<Parent>,
    pub session: Option<String>,
    /// It is a prompt cycle.
    pub cycles: bool,
    /// When the last event was written, in milliseconds since 1970.
    pub updated: u64,
    /// The journal's size.
    pub bytes: u64,
}

impl Summary {
    /// `None` when there is no such run, or when this release cannot read it.
    pub fn load(dirs: &Dirs, id: &str) -> Option<Self> {
        let journal = dirs.journal(id);
        let bytes = journal.metadata().or_log("find a run's journal")?.len();
        let mut summary = match Self::saved_beside(&journal) {
            // One from an earlier release has a cost, and no own cost.
            Some(saved)
                if saved.bytes == bytes && saved.cost.is_some() == saved.own_cost.is_some() =>
            {
                saved
            }
            _ => {
                let reader = Reader::load(&journal).or_log("read a stored run")?;
                Self::of(reader.state(), bytes)
            }
        };
        summary.live = is_live(dirs, id);
        // A run goes by the name of its folder, even if that was copied or renamed.
        summary.run = id.to_owned();
        Some(summary)
    }

    pub fn of(state: &RunState, bytes: u64) -> Self {
        let spec = &state.spec;
        let reason = state.ending.as_ref().map(|ending| ending.reason);
        let copy_of = spec.home().map(Path::to_owned);
        let is_our_folder = spec.worktree.is_some() || spec.race.is_some();
        Self {
            run: state.id.clone(),
            goal: text::headline(&spec.goal, GOAL_CHARACTERS),
            model: state.model.spec.clone(),
            workdir: spec.workdir.clone(),
            made_from: if is_our_folder { copy_of.clone() } else { None },
            copy_of,
            race: spec.race.clone(),
            done: reason == Some(Reason::GoalMet),
            reason,
            live: false,
            steps: state.step(),
            cost: state.totals.known_cost(),
            own_cost: state.totals.since_the_fork().known_cost(),
            cost_uncertain: state.totals.cost_uncertain,
            priced: matches!(state.model.billing, Billing::Priced(_)),
            alert: state.alerts.standing(spec.limits.budget).copied(),
            parent: state.parent.clone(),
            session: spec.session.clone(),
            cycles: spec.cycles.is_some(),
            updated: state.last_at,
            bytes,
        }
    }

    /// Whether the run worked in this folder, or in a worktree made from it.
    pub fn belongs_to(&self, workdir: &Path) -> bool {
        self.workdir == workdir || self.made_from.as_deref() == Some(workdir)
    }

    /// The person's folder that the run is about: its workdir, or the one that this is a copy of.
    pub fn home(&self) -> &Path {
        let original = self.copy_of.as_ref().or(self.made_from.as_ref());
        original.unwrap_or(&self.workdir)
    }

    pub(super) fn save_beside(&self, journal: &Path) -> Result<()> {
        let path = journal.with_file_name(FILE_NAME);
        let json = serde_json::to_vec(self).or_failed("cannot encode a summary")?;
        // The file is first made private, because replacing it keeps the mode that it has.
        host::fs::private_log(&path).or_failed(path.display())?;
        host::fs::write_whole(&path, &json)
    }

    fn saved_beside(journal: &Path) -> Option<Self> {
        // There is none until the run first comes to rest.
        let Ok(json) = std::fs::read(journal.with_file_name(FILE_NAME)) else {
            return None;
        };
        serde_json::from_slice(&json).or_log("read a run's summary")
    }
}
