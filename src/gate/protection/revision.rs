//! Tells a change to the tests themselves from any other change.
//!
//! Such a change by the person, or with their leave, releases the counts that the gate is held
//! to. Whatever the model had dropped by then goes unnoticed, so in doubt a change is none.

use super::Protection;
use super::project::{Project, Versions};
use super::rules::{Rule, extension, is_code, is_rust, lines_that_count, stem};
use super::rust::{RustChange, lost_in};
use crate::domain::Result;

/// Such files in a test folder hold no cases.
const PROSE_EXTENSIONS: &[&str] = &["md", "rst", "log", "gitignore", "gitkeep", "DS_Store"];

/// Nearly every real change touches one of these, whatever its extension, and no test reads them.
const CHANGE_LOGS: &[&str] = &["changes", "changelog", "history", "news"];

impl Protection {
    /// Whether a change to this file can be a revision at all.
    pub fn may_hold_tests(&self, path: &str) -> bool {
        // A snapshot says what a test expects, and not which tests there are.
        !matches!(self.kind_of(path), None | Some(Rule::Snapshot))
            && !PROSE_EXTENSIONS.contains(&extension(path))
    }

    /// Whether, by these changes together, an existing test or what decides which tests run has
    /// changed in one of the files that `counts`. A test that only moved or was added has not.
    pub fn revises_tests(
        &self,
        changes: &[Versions],
        counts: impl Fn(&str) -> bool,
        project: &impl Project,
    ) -> Result<bool> {
        let mut rust_changes = Vec::new();
        for versions in changes.iter().filter(|it| self.may_hold_tests(it.path)) {
            if is_rust(versions.path) {
                rust_changes.push(RustChange::of(versions, project)?);
            } else if counts(versions.path) && self.revises_file(versions, project) {
                return Ok(true);
            }
        }
        // A file that is saved half way has not lost the tests that cannot be read.
        rust_changes.retain(|change| change.after.parses());
        Ok(!lost_in(&rust_changes, counts).is_empty())
    }

    fn revises_file(&self, versions: &Versions, project: &impl Project) -> bool {
        let before = statements(versions.path, versions.before.as_deref());
        let after = statements(versions.path, versions.after.as_deref());
        match self.kind_of(versions.path) {
            // A line within the file may be a `skip`. What follows its end is a further test.
            Some(Rule::Test) => !after.starts_with(&before),
            Some(Rule::Settings) => before != after,
            Some(Rule::Manifest(manifest)) => manifest
                .compare(versions, &self.reach, project)
                .changes_settings(),
            _ => false,
        }
    }

    /// Whether a change to this file could alter which cases or tests there are, other than by
    /// being source code, prose or a new test file.
    pub fn may_alter_cases(&self, path: &str, project: &impl Project) -> bool {
        match self.kind_of(path) {
            None => !is_code(path) && !is_prose(path),
            Some(Rule::InlineTests) => false,
            Some(Rule::Test) => !project.is_new(path) || !self.is_plain_test(path),
            Some(Rule::Snapshot) => !project.is_new(path),
            Some(_) => true,
        }
    }
}

fn is_prose(path: &str) -> bool {
    PROSE_EXTENSIONS.contains(&extension(path))
        || (matches!(extension(path), "" | "txt")
            && CHANGE_LOGS.contains(&stem(path).to_lowercase().as_str()))
}

/// The lines that are neither blank nor, in code, a comment.
fn statements<'a>(path: &str, bytes: Option<&'a [u8]>) -> Vec<&'a [u8]> {
    let is_comment = |line: &[u8]| {
        let line = line.trim_ascii_start();
        is_code(path) && (line.starts_with(b"# ") || line.starts_with(b"// "))
    };
    lines_that_count(bytes.unwrap_or_default())
        .filter(|line| !is_comment(line))
        .collect()
}
