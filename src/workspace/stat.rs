//! What the file system says about a file without its being read.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

/// The mode of every symbolic link, as in git. A link's own permission bits mean nothing.
pub const LINK_MODE: u32 = 0o120_000;

/// The kernel stamps files from a clock that ticks only every few milliseconds.
const FINE_TICK_MS: i64 = 30;

/// A file system that keeps no fractions of a second may round by this much, as FAT does.
const COARSE_TICK_MS: i64 = 2000;

/// How far a file's stamp can lag behind the clock that stamps the journal.
const CLOCK_LAG_MS: u64 = 20;

/// As long as this is the same, a file is taken to hold the same bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stat {
    pub size: u64,
    pub mode: u32,
    pub inode: u64,
    /// It is a hard link.
    pub has_other_names: bool,
    pub modified: FileTime,
    /// When the inode last changed. Unlike `modified`, no program can set it back.
    pub changed: FileTime,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct FileTime {
    pub seconds: i64,
    pub nanos: i64,
}

impl Stat {
    /// `None` unless the path is a file or a link, reached through real folders.
    pub fn of(root: &Path, path: &str) -> Option<Self> {
        for folder in Path::new(path).ancestors().skip(1) {
            if !root.join(folder).symlink_metadata().ok()?.is_dir() {
                return None;
            }
        }
        Self::from_metadata(&root.join(path).symlink_metadata().ok()?)
    }

    /// `None` for a folder, a socket, a pipe or a device.
    pub fn from_metadata(meta: &Metadata) -> Option<Self> {
        let mode = if meta.is_symlink() {
            LINK_MODE
        } else if meta.is_file() {
            meta.mode()
        } else {
            return None;
        };
        Some(Self {
            size: meta.len(),
            mode,
            inode: meta.ino(),
            has_other_names: meta.nlink() > 1,
            modified: FileTime::modified(meta),
            changed: FileTime {
                seconds: meta.ctime(),
                nanos: meta.ctime_nsec(),
            },
        })
    }

    pub fn is_link(&self) -> bool {
        self.mode == LINK_MODE
    }

    /// Whether any later change is sure to show. A file that changed within the clock's current
    /// tick could change again and keep its times.
    pub fn is_reliable_at(&self, now_ms: u64) -> bool {
        let tick = if self.changed.nanos == 0 {
            COARSE_TICK_MS
        } else {
            FINE_TICK_MS
        };
        self.changed.as_millis().saturating_add(tick) < now_ms as i64
    }
}

impl FileTime {
    pub fn modified(meta: &Metadata) -> Self {
        Self {
            seconds: meta.mtime(),
            nanos: meta.mtime_nsec(),
        }
    }

    pub fn as_millis(self) -> i64 {
        let whole = self.seconds.saturating_mul(1000);
        whole.saturating_add(self.nanos / 1_000_000)
    }
}

/// Whether a file is known to have existed, under any name, before a moment.
pub fn was_born_before(path: &Path, moment_ms: u64) -> bool {
    let Ok(meta) = path.symlink_metadata() else {
        return false;
    };
    let moment = UNIX_EPOCH + Duration::from_millis(moment_ms.saturating_sub(CLOCK_LAG_MS));
    // Not every file system keeps a time of birth.
    let born = meta.created().or(meta.modified());
    born.is_ok_and(|born| born < moment)
}
