//! Real disks of other kinds and sizes, which only one test can see.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Output;

const IS_INSIDE: &str = "SPINLOOP_TEST_HAS_OWN_MOUNTS";

/// Runs the calling test again in a mount namespace of its own, where it carries out `test`.
pub fn with_own_mounts(test: impl FnOnce()) {
    if std::env::var_os(IS_INSIDE).is_some() {
        return test();
    }
    let mut again = Command::new("unshare");
    again.arg("--mount").arg(std::env::current_exe().unwrap());
    again.args([
        "--ignored",
        "--exact",
        std::thread::current().name().unwrap(),
    ]);

    let Output { stdout, stderr, .. } = Output::of(again.env(IS_INSIDE, "1"));

    assert!(stdout.contains("ok. 1 passed"), "{stdout}{stderr}");
}

/// A disk that stays mounted until it is dropped.
pub struct Mount(PathBuf);

impl Mount {
    /// `options` is what `mount` takes before the folder.
    #[track_caller]
    pub fn at(folder: &Path, options: &[&str]) -> Self {
        let mounted = Output::of(Command::new("mount").args(options).arg(folder));
        assert_eq!(mounted.status, 0, "{}", mounted.stderr);
        Self(folder.to_owned())
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        Output::of(Command::new("umount").arg("--lazy").arg(&self.0));
    }
}
