//! Locks that the operating system lets go of when their process dies.
//!
//! A run has one writer, and so has a workdir. A run is live exactly while its lock is held, so a
//! crash leaves nothing stale behind.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::domain::{Context, Error, LogFailure, Result};
use crate::host::{self, Dirs};

/// [`is_held`] holds a lock for an instant, so one failed attempt does not mean that it is taken.
const ATTEMPTS: u32 = 10;
const PAUSE_BETWEEN_ATTEMPTS: Duration = Duration::from_millis(10);

/// Beside a workdir's lock, this file holds the workdir's path.
const WORKDIR_FILE: &str = "workdir";

/// Held while a loop or a restore may write to a workdir, or anywhere below it.
pub struct WorkdirLock {
    _held: HeldFile,
}

impl WorkdirLock {
    /// The lock file holds the id of the `run`, for whoever is refused next.
    pub fn take(dirs: &Dirs, workdir: &Path, run: &str) -> Result<Self> {
        let folder = dirs.workspace(workdir);
        host::fs::private_dir(&folder)?;
        let path = folder.join("lock");
        let Some(mut held) = HeldFile::try_take(&path)? else {
            return Err(workdir_is_taken(workdir, &path));
        };
        held.0.set_len(0).or_failed(path.display())?;
        held.0.write_all(run.as_bytes()).or_failed(path.display())?;
        let place = workdir.as_os_str().as_bytes();
        host::fs::write_whole(&folder.join(WORKDIR_FILE), place)?;
        check_no_other_overlaps(dirs, workdir)?;
        Ok(Self { _held: held })
    }
}

/// A loop in a folder above or below would take this one's work for its own, and undo it.
fn check_no_other_overlaps(dirs: &Dirs, workdir: &Path) -> Result<()> {
    // Worktrees lie in our data folder, which checkpoints leave out wherever it is.
    let data = dirs.data.canonicalize().unwrap_or(dirs.data.clone());
    let holds = |outer: &Path, inner: &Path| {
        let is_out_of_sight = inner.starts_with(&data) && !outer.starts_with(&data);
        inner != outer && inner.starts_with(outer) && !is_out_of_sight
    };
    let folders = fs::read_dir(dirs.workspaces()).or_failed("cannot list the checkpoints")?;
    for folder in folders.flatten().map(|folder| folder.path()) {
        let lock = folder.join("lock");
        if is_held(&lock)
            && let Ok(other) = fs::read(folder.join(WORKDIR_FILE))
            && let other = Path::new(OsStr::from_bytes(&other))
            && (holds(other, workdir) || holds(workdir, other))
        {
            return Err(workdir_is_taken(other, &lock));
        }
    }
    Ok(())
}

fn workdir_is_taken(workdir: &Path, lock: &Path) -> Error {
    let holder = fs::read_to_string(lock).or_log("read who holds the workdir");
    let holder = holder.unwrap_or_default();
    let message = format!("run {holder} is still live in {}", workdir.display());
    Error::input(message).help(format!(
        "watch it with `spinloop-tui attach {holder}`, end it with `spinloop-tui cancel {holder}`, \
         or use --worktree"
    ))
}

/// Held while a run's journal is open for writing.
pub(super) struct RunLock {
    _held: HeldFile,
}

impl RunLock {
    pub fn take(dirs: &Dirs, id: &str) -> Result<Self> {
        let Some(held) = HeldFile::try_take(&Self::path(dirs, id))? else {
            let fix = format!(
                "watch it with `spinloop-tui attach {id}`, or end it with \
                 `spinloop-tui cancel {id}`"
            );
            return Err(Error::input(format!("run {id} is still live")).help(fix));
        };
        Ok(Self { _held: held })
    }

    fn path(dirs: &Dirs, id: &str) -> PathBuf {
        dirs.run(id).join("lock")
    }
}

/// Held while a process starts and ends a race's branches.
pub struct RaceLock {
    _held: HeldFile,
}

impl RaceLock {
    pub fn take(dirs: &Dirs, id: &str) -> Result<Self> {
        let Some(held) = HeldFile::try_take(&dirs.race(id).join("lock"))? else {
            let fix = format!("`spinloop-tui attach {id}` follows it");
            return Err(Error::input(format!("{id} is still going")).help(fix));
        };
        Ok(Self { _held: held })
    }

    pub fn is_held(dirs: &Dirs, id: &str) -> bool {
        is_held(&dirs.race(id).join("lock"))
    }
}

/// Whether a process is driving the run now.
pub fn is_live(dirs: &Dirs, id: &str) -> bool {
    is_held(&RunLock::path(dirs, id))
}

fn is_held(lock: &Path) -> bool {
    let Ok(file) = File::open(lock) else {
        return false;
    };
    matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock))
}

/// A file on which we hold the exclusive lock.
struct HeldFile(File);

impl HeldFile {
    /// `None` when someone else holds it.
    fn try_take(path: &Path) -> Result<Option<Self>> {
        let doing = format!("cannot lock {}", path.display());
        let file = host::fs::private_log(path).or_failed(&doing)?;
        for _ in 0..ATTEMPTS {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE_BETWEEN_ATTEMPTS),
                Err(TryLockError::Error(cause)) => return Err(cause).or_failed(doing),
            }
        }
        Ok(None)
    }
}

impl Drop for HeldFile {
    /// A child between fork and exec shares the descriptor, so closing it might not be enough.
    fn drop(&mut self) {
        self.0.unlock().or_log("let go of a lock");
    }
}
