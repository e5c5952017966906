//! Runs that are going in another process: finding one, following it and ending it.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::app::hooked;
use crate::domain::{Directive, Error, ModelKind, Record, Result};
use crate::host::Dirs;
use crate::state::RunState;
use crate::store::{self, Inbox, Reader, Summary};

/// Lines that come this late still read as live.
pub(in crate::app) const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);
/// Half of the time between a run's looks at its inbox, so that its end is seen at once.
const CANCEL_INTERVAL: Duration = Duration::from_millis(50);
/// Long enough for a run to end its command and run `--notify`. The error calls it "a minute".
const CANCEL_PATIENCE: Duration = Duration::from_secs(60);

/// A run that a process is driving, or that waits for a hooked agent to stop.
pub(in crate::app) fn is_going(run: &Summary) -> bool {
    run.reason.is_none() && (run.live || run.model.kind() == ModelKind::Outside)
}

/// The runs that `attach` and `cancel` may mean, of which there is at least one: the one named, or
/// else those that are going in `workdir`, above it, below it or in a copy of any of these.
pub fn going(dirs: &Dirs, name: Option<&str>, workdir: &Path) -> Result<Vec<Summary>> {
    let Some(name) = name else {
        return going_in(dirs, workdir);
    };
    let id = store::resolve(dirs, name, workdir)?;
    if let Some(run) = Summary::load(dirs, &id).filter(is_going) {
        return Ok(vec![run]);
    }
    Err(Error::input(format!("run {id} is not live")).help(format!(
        "`spinloop-tui replay {id}` shows it, and `resume` goes on with it"
    )))
}

/// Whether a run is neither of this folder nor of one above it.
pub fn is_below(run: &Summary, folder: &Path) -> bool {
    !folder.starts_with(&run.workdir) && !folder.starts_with(run.home())
}

fn going_in(dirs: &Dirs, workdir: &Path) -> Result<Vec<Summary>> {
    let is_here = |run: &Summary| !is_below(run, workdir) || run.home().starts_with(workdir);
    let mut runs = store::list(dirs);
    runs.retain(|run| is_going(run) && is_here(run));
    if !runs.is_empty() {
        return Ok(runs);
    }
    Err(
        Error::input(format!("no run is live in {}", workdir.display()))
            .help("`spinloop-tui runs` lists them; name one by its id"),
    )
}

/// Shows an observer each record of a run, from the first, until the run ends or its process dies.
pub fn follow(
    dirs: &Dirs,
    id: &str,
    mut observer: impl FnMut(&Record, &RunState),
) -> Result<RunState> {
    let mut reader = Reader::open(&dirs.journal(id))?;
    loop {
        // Asking before reading means that a process's last words are not missed.
        let is_driven = store::is_live(dirs, id);
        reader.advance_with(&mut observer)?;
        let state = reader.state();
        if state.ending.is_some() || !(is_driven || state.actor_is_outside()) {
            return Ok(reader.into_state());
        }
        std::thread::sleep(FOLLOW_INTERVAL);
    }
}

/// Asks a run to end, and waits until it has.
pub fn cancel(dirs: &Dirs, id: &str) -> Result<()> {
    let name = format!("run {id}");
    keep_asking(&name, || store::is_live(dirs, id), || ask_to_end(dirs, id))?;
    hooked::send_between_turns(dirs, id, Directive::Cancel)
}

pub(in crate::app) fn ask_to_end(dirs: &Dirs, id: &str) -> Result<()> {
    if !store::is_live(dirs, id) {
        return Ok(());
    }
    Inbox::send(dirs, id, &Directive::Cancel)
}

/// A process empties a run's inbox as it starts, so asking once might not be heard.
pub(in crate::app) fn keep_asking(
    name: &str,
    goes_on: impl Fn() -> bool,
    ask: impl Fn() -> Result<()>,
) -> Result<()> {
    let first_asked = Instant::now();
    while goes_on() {
        if first_asked.elapsed() > CANCEL_PATIENCE {
            let cause = format!("{name} has not answered for a minute");
            return Err(Error::failed(cause).help("its process may be stopped; continue or end it"));
        }
        ask()?;
        std::thread::sleep(CANCEL_INTERVAL);
    }
    Ok(())
}
