//! Says how much of a Rust file is there only for the tests.

use super::RustFile;
use super::parse::Extent;
use crate::domain::Result;
use crate::gate::protection::project::Project;
use crate::gate::protection::rules::{self, Rule, folder, module_name};

/// By the file's name, and by the `mod` line that the person gave it.
pub fn extent_of(path: &str, project: &impl Project) -> Result<Extent> {
    let is_in_test_folder =
        rules::rule_by_name(path) == Some(Rule::Test) || rules::is_in(path, &["tests"]);
    if is_in_test_folder || is_declared_for_tests(path, project)? {
        return Ok(Extent::All);
    }
    if rules::is_named_as_test(path) || rules::is_in(path, &["test"]) {
        return Ok(Extent::AllIfTested);
    }
    Ok(Extent::Marked)
}

/// Such a file may hold nothing but the tables that tests elsewhere loop over.
fn is_declared_for_tests(path: &str, project: &impl Project) -> Result<bool> {
    let module = module_name(path);
    if matches!(module, "lib" | "main") {
        return Ok(false);
    }
    for parent in possible_parents(path) {
        let Some(bytes) = project.original(&parent)? else {
            continue;
        };
        if parent == path || !String::from_utf8_lossy(&bytes).contains(&format!("mod {module};")) {
            continue;
        }
        let parent = RustFile::read(Some(&bytes), extent_of(&parent, project)?);
        if parent.has_test_module(module) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The files in which the `mod` line of this one would be.
pub fn possible_parents(path: &str) -> [String; 4] {
    let within = folder(path.strip_suffix("/mod.rs").unwrap_or(path));
    [
        format!("{within}lib.rs"),
        format!("{within}main.rs"),
        format!("{within}mod.rs"),
        format!("{}.rs", within.trim_end_matches('/')),
    ]
}
