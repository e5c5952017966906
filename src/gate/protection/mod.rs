//! What the model may not change, because it is what checks the model's work.
//!
//! Whatever exists is held to the person's version. What is added is allowed, and proves nothing:
//! a green gate is confirmed without it. This only decides. The engine refuses an edit, puts a
//! part back, or swaps files for one run of the gate.
//!
//! - `rules.rs` and `reach.rs` say which files are protected, by name and by what the gate runs.
//! - `growth.rs` says what may be added to a file of tests.
//! - `manifest/`, `rust/` and `snapshot.rs` read the files of which only parts are.
//! - `original_tests.rs` and `original_source.rs` plan the two swaps.
//! - `revision.rs` says when the tests have rightly become others.

mod growth;
mod manifest;
mod original_source;
mod original_tests;
mod package_scripts;
mod project;
mod reach;
mod revision;
mod rules;
mod rust;
mod saved;
mod snapshot;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::GlobSet;

pub use self::project::{Breach, Project, Substitute, Versions};
use self::reach::Reach;
use self::rules::{Rule, extension, is_rust, only_adds_lines, rule_by_name};
pub use self::rules::{is_a_test, is_code};
use self::rust::RustChange;
use super::globs::{globs, without_anchor};
use crate::domain::{PROJECT_FILE, Result, Spec};

/// What each path is to hold for one run of the gate.
pub type Substitutes = BTreeMap<String, Substitute>;

pub struct Protection {
    /// Files are protected by their names only where one of these might run them.
    commands: Vec<String>,
    workdir: PathBuf,
    reach: Reach,
    /// The paths that are named outright, which need watching even when git ignores them.
    pub watched: Vec<String>,
    protected: GlobSet,
    unprotected: GlobSet,
    /// The gate writes these, and may do so in a test folder.
    reports: GlobSet,
}

impl Protection {
    pub fn new(spec: &Spec) -> Result<Self> {
        let commands = deciding_commands(spec).into_iter().map(String::from);
        let commands: Vec<String> = commands.collect();
        let reach = Reach::of_commands(&commands, &spec.workdir);
        let mut protected = from_workdir(&spec.protect, &spec.workdir);
        protected.push(PROJECT_FILE.to_owned());
        protected.extend(
            spec.withheld
                .iter()
                .map(|path| format!("/{}", globset::escape(path))),
        );
        protected.extend(helpers_in_the_project(spec));
        let unprotected = from_workdir(&spec.unprotect, &spec.workdir);
        let reports = from_workdir(&spec.reports, &spec.workdir);

        let mut watched = Vec::new();
        for pattern in &protected {
            // Checkpoints must never be led out of the workdir.
            if !pattern.contains("..") {
                watched.push(without_anchor(pattern).to_owned());
            }
        }
        watched.extend(reach.scripts().cloned());

        Ok(Self {
            commands,
            workdir: spec.workdir.clone(),
            reach,
            watched,
            protected: globs(&protected)?,
            unprotected: globs(&unprotected)?,
            reports: globs(&reports).unwrap_or_default(),
        })
    }

    /// Reads what the gate's scripts run. It is due again when the person has changed one.
    pub fn survey(&mut self, project: &impl Project) -> Result<()> {
        if !self.commands.is_empty() {
            self.reach = Reach::of_commands(&self.commands, &self.workdir);
            self.reach.follow(&self.workdir, project)?;
        }
        Ok(())
    }

    /// Whether a [survey](Self::survey) reads this file.
    pub fn surveys(&self, path: &str) -> bool {
        let rule = self.kind_of(path);
        matches!(rule, Some(Rule::Settings | Rule::Manifest(_)))
    }

    /// Whether the file is protected as a whole, and not only in parts.
    pub fn covers(&self, path: &str, project: &impl Project) -> bool {
        let rule = self.rule_for(path, project);
        !matches!(rule, None | Some(Rule::Manifest(_) | Rule::InlineTests))
    }

    /// Whether the file is protected at all.
    pub fn concerns(&self, path: &str, project: &impl Project) -> bool {
        self.rule_for(path, project).is_some()
    }

    /// What forbids the way from the person's version of a file to another.
    pub fn breach(&self, versions: &Versions, project: &impl Project) -> Result<Option<Breach>> {
        let Some(rule) = self.rule_for(versions.path, project) else {
            return Ok(None);
        };
        let current = versions.after.as_deref();
        if versions.before.as_deref() == current {
            return Ok(None);
        }
        let Some(original) = versions.before.as_deref() else {
            return Ok((rule == Rule::Untouchable).then(Breach::of_whole_file));
        };
        Ok(match rule {
            Rule::Test if current.is_none() && self.test_has_moved(original, project)? => None,
            Rule::Test if keeps_its_tests(versions, project)? => None,
            Rule::Test | Rule::Settings | Rule::Untouchable => Some(Breach::of_whole_file()),
            Rule::Snapshot
                if current.is_none() && self.snapshot_has_moved(versions, project)? =>
            {
                None
            }
            Rule::Snapshot => snapshot::breach(original, current),
            Rule::Manifest(manifest) => manifest.compare(versions, &self.reach, project).breach(),
            Rule::InlineTests => rust::breach(&RustChange::of(versions, project)?),
        })
    }

    /// Whether a new file of tests has all that this one had. The gate shows whether it still runs.
    fn test_has_moved(&self, original: &[u8], project: &impl Project) -> Result<bool> {
        for path in project.changed() {
            if project.is_new(path)
                && self.kind_of(path) == Some(Rule::Test)
                && let Some(bytes) = project.current(path)?
                && only_adds_lines(original, &bytes)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// insta names a snapshot's file after its test's module, so it moves when that does.
    fn snapshot_has_moved(&self, gone: &Versions, project: &impl Project) -> Result<bool> {
        let expected = snapshot::expectation(gone.before.as_deref().unwrap_or_default());
        // Hundreds may have moved, so the likely one is read first.
        let mut candidates = project.changed();
        candidates.sort_by_key(|path| snapshot::test_of(path) != snapshot::test_of(gone.path));
        for path in candidates {
            if project.is_new(path)
                && self.kind_of(path) == Some(Rule::Snapshot)
                && let Some(bytes) = project.current(path)?
                && snapshot::expectation(&bytes) == expected
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The person's inline tests that are now in no file as they were, each as `PATH NAME`.
    pub fn lost_tests(&self, project: &impl Project) -> Result<Vec<String>> {
        let is_watched = |path: &str| self.rule_for(path, project) == Some(Rule::InlineTests);
        if !project.changed().into_iter().any(is_watched) {
            return Ok(Vec::new());
        }
        let mut changes = rust::without_stray_files(rust_changes(project)?, project)?;
        for change in &mut changes {
            change.take_back_additions();
        }
        let mut lost = rust::lost_in(&changes, is_watched);
        for change in changes.iter().filter(|change| is_watched(change.path)) {
            lost.extend(rust::orphaned_by(change, &changes, project, is_watched)?);
        }
        lost.sort();
        lost.dedup();
        Ok(lost)
    }

    /// The person's inline tests that a new `cfg` may have turned off, and that `passes` does not
    /// vouch for by their names. Each is given as `PATH NAME`.
    pub fn tests_behind_new_conditions(
        &self,
        project: &impl Project,
        passes: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let mut unseen = Vec::new();
        for change in rust_changes(project)? {
            for (path, name) in rust::made_conditional_by(&change, project)? {
                if self.concerns(&path, project) && !passes(&name) {
                    unseen.push(format!("{path} {name}"));
                }
            }
        }
        Ok(unseen)
    }

    fn rule_for(&self, path: &str, project: &impl Project) -> Option<Rule> {
        if self.is_lifted(path, project) {
            return None;
        }
        if self.protected.is_match(path) {
            return Some(Rule::Untouchable);
        }
        self.kind_of(path)
    }

    /// What a file is to the gate, whatever the person has said about it.
    fn kind_of(&self, path: &str) -> Option<Rule> {
        let is_report = extension(path) == "xml" && self.reports.is_match(path);
        if self.commands.is_empty() || (is_report && rule_by_name(path) == Some(Rule::Test)) {
            return None;
        }
        rule_by_name(path).or_else(|| self.reach.rule_for(path))
    }

    /// By `--unprotect`, or by the person's answer on screen. No glob reaches the project's file.
    pub fn is_lifted(&self, path: &str, project: &impl Project) -> bool {
        (self.unprotected.is_match(path) && path != PROJECT_FILE) || project.is_released(path)
    }
}

/// Whether a test file has only grown or, where we can parse it, been formatted.
fn keeps_its_tests(versions: &Versions, project: &impl Project) -> Result<bool> {
    let (Some(original), Some(current)) = (&versions.before, &versions.after) else {
        return Ok(false);
    };
    Ok(growth::has_only_grown(original, current)
        || (is_rust(versions.path) && RustChange::of(versions, project)?.keeps_every_part()))
}

fn rust_changes(project: &impl Project) -> Result<Vec<RustChange<'_>>> {
    let paths = project.changed().into_iter().filter(|path| is_rust(path));
    paths
        .map(|path| RustChange::of(&project.versions(path)?, project))
        .collect()
}

/// The commands that decide whether a run is done: the gate's, and the bodies that `until` calls.
fn deciding_commands(spec: &Spec) -> Vec<&str> {
    let mut commands: Vec<&str> = spec.commands().chain(spec.held_out.as_deref()).collect();
    if let Some(program) = &spec.program
        && let Some(until) = &program.until
    {
        for tool in &program.tools {
            if until.tools().any(|called| called == tool.name) {
                commands.extend(tool.body.as_deref());
            }
        }
    }
    commands
}

/// A run keeps its own copy of each helper, but the next run would take up the model's version.
fn helpers_in_the_project(spec: &Spec) -> impl Iterator<Item = String> {
    // A program is read before a working copy is made, so it names the person's files.
    let project = spec.home().unwrap_or(&spec.workdir);
    spec.helpers().filter_map(move |helper| {
        let path = helper.path.strip_prefix(project).ok()?.to_str()?;
        Some(format!("/{}", globset::escape(path)))
    })
}

/// Rewrites each pattern that begins with the workdir's own path as one that is tied to its top.
fn from_workdir(patterns: &[String], workdir: &Path) -> Vec<String> {
    let mut rewritten = Vec::new();
    for pattern in patterns {
        rewritten.push(match Path::new(pattern).strip_prefix(workdir) {
            Ok(below) => format!("/{}", below.display()),
            Err(_) => pattern.clone(),
        });
    }
    rewritten
}
