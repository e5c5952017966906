//! Locks that the operating system lets go of when their process dies.

use std::fs::{File, TryLockError};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::domain::{Context, Error, Result};
use crate::host::{self, Dirs};

/// Held while a loop or a restore may write to a workdir.
pub struct WorkdirLock(File);

impl WorkdirLock {
    pub fn take(dirs: &Dirs, workdir: &Path, run: &str) -> Result<Self> {
        let folder = dirs.workspace(workdir);
        host::fs::private_dir(&folder)?;
        let path = folder.join("lock");
        let Some(mut file) = hold(&path)? else {
            let holder = std::fs::read_to_string(&path).unwrap_or_default();
            return Err(Error::input(format!("run {holder} is still live in {}", workdir.display())).help(format!(
                "watch it with `spinloop-tui attach {holder}`, end it with `spinloop-tui cancel {holder}`, or use --worktree"
            )));
        };
        file.set_len(0)
            .and_then(|()| file.write_all(run.as_bytes()))
            .or_failed(path.display())?;
        Ok(Self(file))
    }
}

/// A child between fork and exec shares the descriptor, so closing it alone might not release the lock.
impl Drop for WorkdirLock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

pub(super) fn hold_run(dirs: &Dirs, id: &str) -> Result<File> {
    hold(&dirs.run(id).join("lock"))?.ok_or_else(|| {
        Error::input(format!("run {id} is still live")).help(format!(
            "watch it with `spinloop-tui attach {id}`, or end it with `spinloop-tui cancel {id}`"
        ))
    })
}

/// Whether a process is driving the run now.
pub fn is_live(dirs: &Dirs, id: &str) -> bool {
    let lock = File::open(dirs.run(id).join("lock"));
    lock.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Tries a few times, because [`is_live`] holds a lock for an instant.
fn hold(path: &Path) -> Result<Option<File>> {
    let doing = format!("cannot lock {}", path.display());
    let file = host::fs::private_log(path).or_failed(&doing)?;
    for _ in 0..10 {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            Err(TryLockError::Error(cause)) => return Err(cause).or_failed(doing),
        }
    }
    Ok(None)
}
