//! Guesses a project's checks from its files.
//!
//! The person sees every guess before it is used, so a wrong one costs little.

use std::fs;
use std::path::Path;

/// The commands that check the project in `folder`. For each language, the cheapest comes first.
pub fn suggest(folder: &Path) -> Vec<String> {
    let mut checks = Vec::new();
    if has(folder, "Cargo.toml") {
        checks.push("cargo test".to_owned());
    }
    if has(folder, "go.mod") {
        // Without `-v`, Go does not count the tests that pass.
        checks.push("go test -v ./...".to_owned());
    }
    checks.extend(python_checks(folder));
    checks.extend(node_checks(folder));
    // A Makefile most likely runs the same checks again.
    if checks.is_empty() && mentions(folder, "Makefile", "test:") {
        checks.push("make test".to_owned());
    }
    checks
}

fn python_checks(folder: &Path) -> Vec<String> {
    let is_configured = |words| mentions(folder, "pyproject.toml", words);
    let mut checks = Vec::new();
    if has(folder, "ruff.toml") || is_configured("[tool.ruff") {
        checks.push(format!("{} check .", python_program(folder, "ruff")));
    }
    if has(folder, "mypy.ini") || is_configured("[tool.mypy") {
        checks.push(format!("{} .", python_program(folder, "mypy")));
    }
    if has_python_tests(folder) || has(folder, "pytest.ini") || is_configured("pytest") {
        checks.push(format!("{} -q", python_program(folder, "pytest")));
    }
    checks
}

/// The project's own copy of a program, if it has a virtual environment with one.
fn python_program(folder: &Path, name: &str) -> String {
    for environment in [".venv", "venv"] {
        let own_copy = format!("{environment}/bin/{name}");
        if has(folder, &own_copy) {
            return own_copy;
        }
    }
    name.to_owned()
}

fn has_python_tests(folder: &Path) -> bool {
    for place in ["", "tests", "test"] {
        let Ok(entries) = fs::read_dir(folder.join(place)) else {
            continue;
        };
        for entry in entries.flatten() {
            if entry.file_name().to_str().is_some_and(is_python_test) {
                return true;
            }
        }
    }
    false
}

fn is_python_test(name: &str) -> bool {
    (name.starts_with("test") && name.ends_with(".py")) || name.ends_with("_test.py")
}

fn node_checks(folder: &Path) -> Vec<String> {
    let mut checks = Vec::new();
    if has(folder, "tsconfig.json") {
        checks.push("npx tsc --noEmit".to_owned());
    }
    if mentions(folder, "package.json", "\"test\"") {
        checks.push(format!("{} test", package_manager(folder)));
    }
    checks
}

fn package_manager(folder: &Path) -> &'static str {
    if has(folder, "pnpm-lock.yaml") {
        "pnpm"
    } else if has(folder, "yarn.lock") {
        "yarn"
    } else {
        "npm"
    }
}

fn has(folder: &Path, file: &str) -> bool {
    folder.join(file).exists()
}

fn mentions(folder: &Path, file: &str, words: &str) -> bool {
    fs::read_to_string(folder.join(file)).is_ok_and(|text| text.contains(words))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The suggestions for a project of these files, each of which holds a Makefile's test rule.
    fn suggested_for(files: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for file in files {
            crate::host::fs::write_whole(&folder.path().join(file), b"test:").unwrap();
        }
        suggest(folder.path())
    }

    #[test]
    fn a_virtual_environment_is_used_for_the_programs_that_it_has() {
        let checks = suggested_for(&["ruff.toml", "tests/test_a.py", ".venv/bin/pytest"]);

        assert_eq!(checks, ["ruff check .", ".venv/bin/pytest -q"]);
    }

    #[test]
    fn make_is_suggested_only_when_nothing_else_is() {
        assert_eq!(suggested_for(&["Makefile"]), ["make test"]);
        assert_eq!(suggested_for(&["Makefile", "Cargo.toml"]), ["cargo test"]);
    }
}
