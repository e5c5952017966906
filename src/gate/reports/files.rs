//! Finds the files that report globs name, and tells whether one has been written again.
//!
//! A glob is followed one part at a time, as a shell would follow it. So the workdir's own path is
//! never taken for a pattern, `..` works anywhere, and what git ignores is found.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use globset::{Glob, GlobMatcher};
use ignore::WalkBuilder;

const WILDCARDS: [char; 5] = ['*', '?', '[', '{', '\\'];

/// How long a file system can give every write the same time. FAT and HFS+ keep no fractions.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// The files that match, by their real paths, so that none is there twice.
pub fn matching(globs: &[String], workdir: &Path) -> BTreeMap<PathBuf, Stamp> {
    let mut files = BTreeMap::new();
    // A bad glob was refused when the run was admitted.
    for glob in globs.iter().flat_map(|glob| PathGlob::parse(glob)) {
        for path in glob.files(workdir) {
            // A path that leads nowhere is no report, and opening a pipe would wait for ever.
            if let Ok(real) = path.canonicalize()
                && let Ok(metadata) = real.metadata()
                && metadata.is_file()
            {
                files.insert(real, Stamp::of(&metadata));
            }
        }
    }
    files
}

/// Waits until writing any of these files again is sure to change its stamp. That takes a tick at
/// most, and no time unless one has only just been written.
pub fn let_the_clock_pass<'a>(stamps: impl Iterator<Item = &'a Stamp>) {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let now = now.unwrap_or_default();
    let longest = stamps.map(|stamp| stamp.rest_of_its_tick(now)).max();
    thread::sleep(longest.unwrap_or_default());
}

pub fn is_named_xml(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("xml"))
}

/// What changes whenever a file is written, even with the same bytes.
#[derive(PartialEq)]
pub struct Stamp {
    inode: u64,
    size: u64,
    modified_nanos: i128,
    /// Unlike the time of modification, a copy out of a build cache cannot keep this one.
    changed_nanos: i128,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.size(),
            modified_nanos: in_nanos(metadata.mtime(), metadata.mtime_nsec()),
            changed_nanos: in_nanos(metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    fn rest_of_its_tick(&self, now: Duration) -> Duration {
        let changed = Duration::from_nanos(self.changed_nanos.try_into().unwrap_or(0));
        let tick = match changed.subsec_nanos() {
            0 => COARSE_TICK,
            _ => FINE_TICK,
        };
        tick.saturating_sub(now.abs_diff(changed))
    }
}

fn in_nanos(seconds: i64, nanos: i64) -> i128 {
    i128::from(seconds) * 1_000_000_000 + i128::from(nanos)
}

pub struct PathGlob {
    parts: Vec<Part>,
}

/// What stands between two slashes.
enum Part {
    Name(PathBuf),
    Pattern { written: String, glob: GlobMatcher },
    AnyFolders,
}

impl PathGlob {
    pub fn parse(glob: &str) -> Result<Self, String> {
        if glob.trim().is_empty() {
            return Err("it is empty".to_owned());
        }
        if glob.starts_with("~/") {
            return Err("only a shell knows `~`, so write the folder out".to_owned());
        }
        let mut parts = Vec::new();
        for part in Path::new(glob) {
            parts.push(Part::parse(&part.to_string_lossy())?);
        }
        Ok(Self { parts })
    }

    /// The paths that match, with the XML files below it in place of a folder. They need not exist.
    fn files(&self, workdir: &Path) -> Vec<PathBuf> {
        let mut matches = vec![workdir.to_owned()];
        for part in &self.parts {
            matches = matches.iter().flat_map(|path| part.follow(path)).collect();
            // `**/a/**` reaches a folder by as many ways as there are `a`s above it.
            matches.sort();
            matches.dedup();
        }
        let mut files = Vec::new();
        for path in matches {
            if path.is_dir() {
                let below = walk(&path).map(ignore::DirEntry::into_path);
                files.extend(below.filter(|path| is_named_xml(path)));
            } else {
                files.push(path);
            }
        }
        files
    }
}

impl Part {
    fn parse(part: &str) -> Result<Self, String> {
        if part == "**" {
            return Ok(Self::AnyFolders);
        }
        if !part.contains(WILDCARDS) {
            return Ok(Self::Name(part.into()));
        }
        let glob = Glob::new(part).map_err(|error| error.kind().to_string())?;
        Ok(Self::Pattern {
            written: part.to_owned(),
            glob: glob.compile_matcher(),
        })
    }

    fn follow(&self, folder: &Path) -> Vec<PathBuf> {
        match self {
            // The first part of an absolute glob is `/`, which replaces the folder.
            Self::Name(name) => vec![folder.join(name)],
            Self::Pattern { written, glob } => {
                let mut found = Vec::new();
                for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                    let name = entry.file_name();
                    // A pasted path may lead through a folder with brackets in its name.
                    if glob.is_match(&name) || name == written.as_str() {
                        found.push(entry.path());
                    }
                }
                found
            }
            Self::AnyFolders => walk(folder)
                .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()))
                .map(ignore::DirEntry::into_path)
                .collect(),
        }
    }
}

/// A folder and all that can be listed below it.
///
/// Links are not followed, since those in `node_modules` go round in circles.
fn walk(folder: &Path) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build()
        .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_at_10_seconds_for(changed_millis: i128) -> Duration {
        let stamp = Stamp {
            inode: 1,
            size: 1,
            modified_nanos: 0,
            changed_nanos: changed_millis * 1_000_000,
        };
        stamp.rest_of_its_tick(Duration::from_secs(10))
    }

    #[test]
    fn only_a_file_of_the_present_tick_is_waited_for() {
        assert_eq!(wait_at_10_seconds_for(9_995), Duration::from_millis(15));
        assert_eq!(wait_at_10_seconds_for(9_000), Duration::from_secs(1));
        assert_eq!(wait_at_10_seconds_for(9_500), Duration::ZERO);
        assert_eq!(wait_at_10_seconds_for(3_600_000), Duration::ZERO);
    }
}
