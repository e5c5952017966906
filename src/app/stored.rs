//! What can be done with stored runs without driving them: list, cancel and prune.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::domain::{Context, Directive, Ending, Error, Event, Reason, Result, Speaker};
use crate::host::{self, Dirs};
use crate::store::{self, Inbox, Journal, Summary, WorkdirLock};

/// Runs with each fork below its parent, and how deep each one sits. The family with the newest run comes first.
pub fn tree(dirs: &Dirs) -> Vec<(usize, Summary)> {
    fn below(parent: &str, depth: usize, rest: &mut Vec<Summary>, out: &mut Vec<(usize, Summary)>) {
        while let Some(at) = rest
            .iter()
            .rposition(|run| run.parent.as_ref().is_some_and(|it| it.run == parent))
        {
            let child = rest.remove(at);
            let id = child.run.clone();
            out.push((depth, child));
            below(&id, depth + 1, rest, out);
        }
    }
    let (mut rest, mut out) = (store::list(dirs), Vec::new());
    while !rest.is_empty() {
        let parent = |at: &usize| {
            rest.iter().position(|run| {
                rest[*at]
                    .parent
                    .as_ref()
                    .is_some_and(|it| it.run == run.run)
            })
        };
        let root = rest.remove(
            std::iter::successors(Some(0), parent)
                .take(rest.len())
                .last()
                .unwrap_or(0),
        );
        let id = root.run.clone();
        out.push((0, root));
        below(&id, 1, &mut rest, &mut out);
    }
    out
}

/// A run that a process is driving, or that waits for a hooked agent to stop.
pub fn is_going(run: &Summary) -> bool {
    run.reason.is_none() && (run.live || run.model.kind() == crate::domain::ModelKind::Hooked)
}

/// The run that `attach` and `cancel` mean: the one named, or else the one that is going here.
pub fn going(dirs: &Dirs, name: Option<&str>, workdir: &Path) -> Result<Summary> {
    let Some(name) = name else {
        let mut going: Vec<_> = store::list(dirs).into_iter().filter(is_going).collect();
        let here = going
            .iter()
            .position(|run| run.belongs_to(workdir) || workdir.starts_with(&run.workdir));
        let none = || {
            Error::input(format!("no run is live in {}", workdir.display()))
                .help("`spinloop-tui runs` lists them; name one by its id")
        };
        return here.map(|at| going.swap_remove(at)).ok_or_else(none);
    };
    let id = store::resolve(dirs, name, workdir)?;
    Summary::load(dirs, &id).filter(is_going).ok_or_else(|| {
        Error::input(format!("run {id} is not live")).help(format!(
            "`spinloop-tui replay {id}` shows it, and `resume` goes on with it"
        ))
    })
}

/// Asks a run to end, and waits until it has.
pub fn cancel(dirs: &Dirs, id: &str) -> Result<()> {
    let asked = Instant::now();
    while store::is_live(dirs, id) {
        if asked.elapsed() > Duration::from_secs(60) {
            return Err(
                Error::failed(format!("run {id} has not answered for a minute"))
                    .help("its process may be stopped; continue or end it"),
            );
        }
        Inbox::send(dirs, id, &Directive::Cancel)?;
        std::thread::sleep(Duration::from_millis(50));
    }
    send_to_resting(dirs, id, Directive::Cancel)
}

/// A hooked run has no process between the agent's turns, so its journal is written directly.
pub(super) fn send_to_resting(dirs: &Dirs, id: &str, command: Directive) -> Result<()> {
    let mut journal = Journal::open(dirs, id)?;
    let ending = Ending {
        reason: Reason::Cancelled,
        evidence: None,
        detail: String::new(),
    };
    let event = match command {
        _ if journal.state().ending.is_some() => return Ok(()),
        Directive::Cancel => Event::Ended {
            ending,
            changes: Vec::new(),
        },
        Directive::Message(text) => Event::Told {
            source: Speaker::Person,
            text,
        },
        Directive::SetLimits(limits) => Event::LimitsSet { limits },
        _ => {
            return Err(Error::input(
                "the agent is in the middle of its own turn, which cannot be paused or stepped",
            ));
        }
    };
    journal.append(event).map(|_| journal.save_summary())
}

/// Deletes runs that have been quiet for `age_ms`, and each checkpoint store that no run needs any more.
pub fn prune(dirs: &Dirs, age_ms: u64) -> Result<usize> {
    let is_old = |run: &Summary| {
        !run.live && !is_going(run) && host::now_ms().saturating_sub(run.updated) >= age_ms
    };
    let (old, kept): (Vec<_>, Vec<_>) = store::list_with_undo_records(dirs)
        .into_iter()
        .partition(is_old);
    let needed: HashSet<_> = kept.iter().map(|run| &run.workdir).collect();
    for run in &old {
        std::fs::remove_dir_all(dirs.run(&run.run))
            .or_failed(format_args!("cannot delete run {}", run.run))?;
        let store = crate::workspace::Objects::location_for(dirs, &run.workdir);
        if let Some(Ok(_lock)) = (!needed.contains(&run.workdir) && store.exists())
            .then(|| WorkdirLock::take(dirs, &run.workdir, "prune"))
        {
            std::fs::remove_dir_all(&store)
                .or_failed(format_args!("cannot delete {}", store.display()))?;
        }
    }
    Ok(old
        .iter()
        .filter(|run| !store::is_undo_record(&run.run))
        .count())
}
