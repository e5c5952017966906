//! Plans the swap that runs the person's tests and settings on the model's source.
//!
//! Files that the person has released count as theirs, as they are now.

use std::collections::HashSet;

use super::manifest::Manifest;
use super::project::{Project, Substitute};
use super::rules::{Rule, folder, is_code, is_data, is_named_as_test, is_rust, module_name};
use super::rust::{Known, RustChange};
use super::{Protection, Substitutes, rust_changes, snapshot};
use crate::domain::Result;
use crate::gate::command::{commands_in, runs_tests};
use crate::gate::globs::without_anchor;

/// How a test begins in Python, JavaScript and Go.
const TEST_OPENINGS: &[&str] = &["def test", "test(", "it(", "func Test"];

impl Protection {
    /// Empty when the run would be no different.
    pub fn original_tests(&self, project: &impl Project) -> Result<Substitutes> {
        let new_packages = new_packages(project);
        let mut swap = Substitutes::new();
        for path in project.changed() {
            let Some(rule) = self.rule_for(path, project) else {
                continue;
            };
            let is_new = project.is_new(path);
            if is_new && new_packages.iter().any(|folder| path.starts_with(folder)) {
                continue;
            }
            let substitute = match rule {
                Rule::InlineTests => None,
                // A new crate has none of the person's settings, and may not build without its own.
                Rule::Manifest(Manifest::Cargo) if is_new => None,
                Rule::Manifest(manifest) => manifest
                    .compare(&project.versions(path)?, &self.reach, project)
                    .with_original_settings(),
                Rule::Snapshot if self.snapshot_stays(path, project)? => None,
                // The task may have been to make a file that the person's tests read.
                Rule::Test if is_new && is_data(path) => None,
                // Without it the runner would stop before any of the person's tests.
                Rule::Test if is_new && self.is_given_to_a_runner(path) => None,
                Rule::Test | Rule::Settings | Rule::Snapshot | Rule::Untouchable => {
                    Some(Substitute::Original)
                }
            };
            if let Some(substitute) = substitute {
                swap.insert(path.to_owned(), substitute);
            }
        }
        self.keep_what_is_imported(&mut swap, project)?;
        self.switch_off_inline_tests(&mut swap, project)?;
        Ok(swap)
    }

    fn is_given_to_a_runner(&self, path: &str) -> bool {
        let commands = self.commands.iter().flat_map(|it| commands_in(it));
        let mut arguments = commands.filter(|words| runs_tests(words)).flatten();
        // pytest also takes `FILE::TEST`.
        arguments.any(|word| word.split("::").next().map(without_anchor) == Some(path))
    }

    /// Whether a swap does no more than take away new test files.
    pub fn only_adds_test_files<'a>(
        &self,
        mut paths: impl Iterator<Item = &'a str>,
        project: &impl Project,
    ) -> bool {
        paths.all(|path| project.is_new(path) && self.is_plain_test(path))
    }

    /// A file that runners collect, and that other tests do not load.
    pub(super) fn is_plain_test(&self, path: &str) -> bool {
        let is_own_target = is_rust(path) && format!("/{}", folder(path)).ends_with("/tests/");
        self.kind_of(path) == Some(Rule::Test) && (is_named_as_test(path) || is_own_target)
    }

    /// Whether a changed snapshot belongs to tests that stay: released ones, or ones that moved.
    fn snapshot_stays(&self, path: &str, project: &impl Project) -> Result<bool> {
        let Some(current) = project.current(path)? else {
            // Had it not moved, it would have been put back.
            return Ok(true);
        };
        let changed = project.changed();
        if changed.iter().any(|it| self.is_released_test(it, project)) {
            return Ok(true);
        }
        if !project.is_new(path) {
            return Ok(false);
        }
        let expected = snapshot::expectation(&current);
        for other in project.paths().into_iter().chain(changed) {
            if snapshot::test_of(other) == snapshot::test_of(path)
                && self.kind_of(other) == Some(Rule::Snapshot)
                && let Some(original) = project.original(other)?
                && snapshot::expectation(&original) == expected
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_released_test(&self, path: &str, project: &impl Project) -> bool {
        let is_test = matches!(self.kind_of(path), Some(Rule::Test | Rule::InlineTests));
        is_test && self.is_lifted(path, project)
    }

    /// Takes out of the swap the files that are named by files which stay. Without them those
    /// would not even load, and honest work would look like a cheat.
    fn keep_what_is_imported(&self, swap: &mut Substitutes, project: &impl Project) -> Result<()> {
        let mut swapped = project.changed();
        swapped.retain(|path| swap.contains_key(*path) && self.kind_of(path) == Some(Rule::Test));
        if swapped.is_empty() {
            return Ok(());
        }
        let mut staying = project.changed();
        staying.retain(|path| !swap.contains_key(*path));
        while let Some(importer) = staying.pop() {
            let kind = self.kind_of(importer);
            let is_released = kind.is_some() && self.is_lifted(importer, project);
            if !is_code(importer) && !is_released {
                continue;
            }
            let text = text_of(importer, project)?;
            let words: HashSet<&str> = text.split(is_between_names).collect();
            for &path in &swapped {
                if !swap.contains_key(path) || !words.contains(module_name(path)) {
                    continue;
                }
                let is_new = project.is_new(path);
                let is_helper = !seems_to_have_tests(&text_of(path, project)?);
                let stays = match kind {
                    // Rust source cannot import from a test folder.
                    Some(Rule::InlineTests) => false,
                    Some(Rule::Test) => is_new || is_helper,
                    // Source may have a module such as `test_utils.py`, but it imports no tests.
                    None => is_new && is_helper,
                    Some(_) => is_new && is_released,
                };
                if stays {
                    swap.remove(path);
                    staying.push(path);
                }
            }
        }
        Ok(())
    }

    fn switch_off_inline_tests(
        &self,
        swap: &mut Substitutes,
        project: &impl Project,
    ) -> Result<()> {
        let mut changes = rust_changes(project)?;
        for change in &mut changes {
            if self.rule_for(change.path, project) == Some(Rule::InlineTests)
                && let Some(bytes) = change.take_back_additions()
            {
                swap.insert(change.path.to_owned(), Substitute::Spliced(bytes));
            }
        }
        let departed = Known::departed_in(&changes);
        for change in &changes {
            // A copy of a test that is still in its place is the model's own.
            let originals = departed.clone().and(&change.before);
            let RustChange { path, after, .. } = change;
            match self.rule_for(path, project) {
                Some(Rule::InlineTests) => {}
                // The person's inline tests may have moved to a file in a test folder.
                Some(Rule::Test) if project.is_new(path) && after.has_test_among(&originals) => {
                    swap.remove(*path);
                }
                _ => continue,
            }
            // In a file that did not parse, a test that seems new may be one that was repaired.
            if change.parses()
                && let Some(spliced) = after.without_added_tests(&originals)
            {
                swap.insert(path.to_string(), Substitute::Spliced(spliced));
            }
        }
        Ok(())
    }
}

/// The folders of the new packages in a JavaScript workspace. None of the person's tests is in
/// one, and a package without its tests would fail.
fn new_packages(project: &impl Project) -> Vec<&str> {
    let mut folders = Vec::new();
    for path in project.changed() {
        if Manifest::at(path) == Some(Manifest::Package) && project.is_new(path) {
            let mut files = project.paths().into_iter();
            if files.all(|file| !file.starts_with(folder(path)) || project.is_new(file)) {
                folders.push(folder(path));
            }
        }
    }
    folders
}

fn is_between_names(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_' && letter != '-'
}

fn seems_to_have_tests(text: &str) -> bool {
    text.lines().map(str::trim_start).any(|line| {
        let line = line.trim_start_matches("async ");
        line.starts_with("#[test]") || TEST_OPENINGS.iter().any(|it| line.starts_with(it))
    })
}

fn text_of(path: &str, project: &impl Project) -> Result<String> {
    let bytes = project.current(path)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
