//! Plans the swap that runs the model's tests on the person's source.
//!
//! A test that fails there is taken as proof of the change. So nothing else may fail there, and a
//! dependency that a new test needs stays.

use super::manifest::{Manifest, builds_the_original_source};
use super::project::{Project, Substitute};
use super::rules::{Rule, file_name, is_rust, module_name};
use super::rust::{Known, RustChange};
use super::{Protection, Substitutes, rust_changes};
use crate::domain::Result;

const LOCK_FILES: &[&str] = &["package-lock.json", "pnpm-lock.yaml", "go.mod", "go.sum"];

impl Protection {
    /// Empty when the model has added or changed no test, or has changed no source.
    pub fn original_source(&self, project: &impl Project) -> Result<Substitutes> {
        let mut swap = Substitutes::new();
        let mut has_new_tests = false;
        for path in project.changed() {
            match self.kind_of(path) {
                Some(Rule::Test) if is_rust(path) => {}
                Some(Rule::Test | Rule::Snapshot) => {
                    has_new_tests |= project.current(path)?.is_some();
                }
                None if !is_lock_file(path) => {
                    swap.insert(path.to_owned(), Substitute::Original);
                }
                _ => {}
            }
        }

        let changes = rust_changes(project)?;
        let originals = Known::of(changes.iter().map(|change| &change.before));
        for change in &changes {
            let adds_tests = change.after.has_test_beside(&originals);
            has_new_tests |= adds_tests;
            let module = module_name(change.path);
            let is_test_module = changes.iter().any(|it| it.after.has_test_module(module));
            if self.kind_of(change.path) == Some(Rule::InlineTests)
                && !(is_test_module && project.is_new(change.path))
                && let Some(substitute) = with_original_source(change, adds_tests, project)
            {
                swap.insert(change.path.to_owned(), substitute);
            }
        }

        if !has_new_tests || swap.is_empty() {
            return Ok(Substitutes::new());
        }
        self.restore_cargo_manifests_if_needed(&mut swap, project)?;
        Ok(swap)
    }

    /// Those of a workspace depend on each other, so they go back together or not at all.
    fn restore_cargo_manifests_if_needed(
        &self,
        swap: &mut Substitutes,
        project: &impl Project,
    ) -> Result<()> {
        let mut files = Vec::new();
        let mut all_build = true;
        for path in project.changed() {
            if self.kind_of(path) == Some(Rule::Manifest(Manifest::Cargo)) {
                all_build &= builds_the_original_source(&project.versions(path)?);
                files.push(path);
            } else if file_name(path) == "Cargo.lock" {
                files.push(path);
            }
        }
        if !all_build {
            for path in files {
                swap.insert(path.to_owned(), Substitute::Original);
            }
        }
        Ok(())
    }
}

/// `None` when the file can stay as it is.
fn with_original_source(
    change: &RustChange,
    adds_tests: bool,
    project: &impl Project,
) -> Option<Substitute> {
    let RustChange { before, after, .. } = change;
    if after.is_only_for_tests() || !change.changes_source() {
        return None;
    }
    // The tests of a new module have no place in the person's source.
    let brings_tests = adds_tests || after.declares_tests_beside(before);
    if project.is_new(change.path) || !brings_tests {
        return Some(Substitute::Original);
    }
    Some(Substitute::Spliced(before.with_tests_of(after)))
}

fn is_lock_file(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with(".lock") || name.starts_with("requirements") || LOCK_FILES.contains(&name)
}
