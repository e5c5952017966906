//! The first checkpoint, which is the only one that has to store every file.

use std::panic::resume_unwind;

use super::Objects;
use super::index::Index;
use super::seed::Seed;
use super::walk::FoundFile;
use crate::domain::{HardLinks, Result};
use crate::host;
use crate::host::repository_top;

pub struct Baseline {
    pub index: Index,
    /// The blob that lists its files.
    pub manifest: String,
    pub hard_links: HardLinks,
}

impl Baseline {
    /// Fills an empty index. Files that are `watched`, or that git tracks, are recorded even when
    /// they are ignored.
    pub fn take(mut index: Index, objects: &Objects, watched: Vec<String>) -> Result<Self> {
        let _turn = super::turn_at_a_whole_project();
        let root = index.root().to_owned();
        let mut seed = None;
        // Walking and reading git's index each take a while in a large project.
        let found = std::thread::scope(|scope| {
            let walk = scope.spawn(|| index.walk());
            seed = Seed::from_repository(&root, objects);
            walk.join().unwrap_or_else(|panic| resume_unwind(panic))
        });
        let linked = found.iter().filter(|file| file.stat.has_other_names);
        let hard_links = linked.map(|it| (it.path.clone(), it.stat.inode)).collect();
        record_found(&mut index, found, seed.as_ref(), objects)?;

        let tracked = tracked_but_ignored(&index, seed.as_ref());
        for path in tracked.iter().chain(&watched) {
            index.scan_path(path, objects)?;
        }
        index.watch(watched);

        let manifest = objects.write_manifest(index.manifest_items())?;
        Ok(Self {
            index,
            manifest,
            hard_links,
        })
    }
}

fn record_found(
    index: &mut Index,
    found: Vec<FoundFile>,
    seed: Option<&Seed>,
    objects: &Objects,
) -> Result<()> {
    let now_ms = host::now_ms();
    index.reserve(found.len());
    for FoundFile { path, stat } in found {
        if let Some(blob) = seed.and_then(|seed| seed.blob(&path, &stat, objects)) {
            index.insert(path, blob, stat, now_ms);
        } else {
            index.update(&path, Some(stat), now_ms, objects)?;
        }
    }
    Ok(())
}

/// A committed `node_modules` or the like is not among these: it stays skipped for its bulk.
fn tracked_but_ignored(index: &Index, seed: Option<&Seed>) -> Vec<String> {
    let is_ignored = |path: &&str| !index.contains(path) && !index.was_just_skipped(path);
    if let Some(seed) = seed {
        let ignored = seed.tracked_paths().filter(is_ignored);
        return ignored.map(String::from).collect();
    }
    if repository_top(index.root()).is_none() || index.just_hidden().is_empty() {
        return Vec::new();
    }
    let mut tracked = host::tracked_by_git(index.root());
    tracked.retain(|path| is_ignored(&path.as_str()));
    tracked
}
