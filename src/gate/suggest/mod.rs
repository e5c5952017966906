//! Guesses a project's checks from its files.
//!
//! The person sees every guess before it is used, so a wrong one costs little. No text from the
//! project gets into a command unquoted.

mod node;
mod project;
mod python;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::project::Project;

/// The commands that check the project in `folder`. For each language, the cheapest comes first.
pub fn suggest(folder: &Path) -> Vec<String> {
    let project = Project::at(folder);
    let mut checks = Vec::new();
    if project.has("Cargo.toml") {
        checks.push(cargo_test(&project).to_owned());
    }
    if project.has("go.mod") {
        // Without `-v`, Go does not count the tests that pass.
        checks.push("go test -v ./...".to_owned());
    }
    checks.extend(python::checks(&project));
    checks.extend(node::checks(&project));
    // A Makefile most likely runs the same checks again.
    if checks.is_empty() && project.text("Makefile").lines().any(is_rule_for_test) {
        checks.push("make test".to_owned());
    }
    checks
}

fn cargo_test(project: &Project) -> &'static str {
    let manifest = project.toml("Cargo.toml");
    // By itself, Cargo tests only the package at the root of a workspace, if there is one.
    if manifest["workspace"].is_object() {
        "cargo test --workspace"
    } else {
        "cargo test"
    }
}

fn is_rule_for_test(line: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else {
        return false;
    };
    let is_rule = !line.starts_with(['\t', '#']) && !rest.starts_with('=');
    is_rule && targets.split_whitespace().any(|target| target == "test")
}
