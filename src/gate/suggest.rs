//! Guesses a project's checks from its files.

use std::path::Path;

/// The commands that check the project in `folder`, cheapest first.
pub fn suggest(folder: &Path) -> Vec<String> {
    let has = |name: &str| folder.join(name).exists();
    let says = |name: &str, words: &str| {
        std::fs::read_to_string(folder.join(name)).is_ok_and(|text| text.contains(words))
    };
    let is_python_test = |name: &str| {
        name.starts_with("test") && name.ends_with(".py") || name.ends_with("_test.py")
    };
    let mut files = ["", "tests", "test"]
        .into_iter()
        .flat_map(|place| std::fs::read_dir(folder.join(place)))
        .flatten()
        .flatten();
    let python_tests = files.any(|file| file.file_name().to_str().is_some_and(is_python_test));
    let python = |command: &str| {
        let installed = [".venv", "venv"].map(|venv| format!("{venv}/bin/{command}"));
        installed
            .into_iter()
            .find(|own| has(own.split(' ').next().unwrap_or_default()))
            .unwrap_or_else(|| command.to_owned())
    };
    let runner = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")]
        .into_iter()
        .find(|(lock, _)| has(lock));
    let checks = [
        (has("Cargo.toml"), "cargo test".to_owned()),
        (has("go.mod"), "go test -v ./...".to_owned()),
        (
            has("ruff.toml") || says("pyproject.toml", "[tool.ruff"),
            python("ruff check ."),
        ),
        (
            has("mypy.ini") || says("pyproject.toml", "[tool.mypy"),
            python("mypy ."),
        ),
        (
            python_tests || has("pytest.ini") || says("pyproject.toml", "pytest"),
            python("pytest -q"),
        ),
        (has("tsconfig.json"), "npx tsc --noEmit".to_owned()),
        (
            says("package.json", "\"test\""),
            format!("{} test", runner.map_or("npm", |(_, runner)| runner)),
        ),
    ];
    let found: Vec<_> = checks
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, command)| command)
        .collect();
    if found.is_empty() && says("Makefile", "test:") {
        vec!["make test".to_owned()]
    } else {
        found
    }
}
