//! What the model may do to a protected file, and which files are protected by their names alone.

/// What the model may still do to a protected file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A test. It may be created, and may gain lines.
    MayGrow,
    /// A runner's settings or the gate's script, where one added line can switch every test off.
    MayBeCreated,
    /// A path that `--protect` names. It is neither changed nor created.
    Untouchable,
}

const TEST_FOLDERS: &[&str] = &["tests", "test", "__tests__", "spec", "testdata"];

/// Test runners and linters read these, some of them also with a dot in front.
const SETTINGS_FILES: &[&str] = &[
    "conftest.py",
    "pytest.ini",
    "pytest.toml",
    "tox.ini",
    "mypy.ini",
    "ruff.toml",
    "nextest.toml",
    "sitecustomize.py",
    "phpunit.xml",
];

/// JavaScript's runners take their settings in any of several languages.
const SETTINGS_PREFIXES: &[&str] = &[
    "jest.config.",
    "jest.setup.",
    "vitest.config.",
    "vitest.setup.",
    ".mocharc.",
];

/// A file such as `test_results.json` is something that tests write, and no test.
const DATA_EXTENSIONS: &[&str] = &[".txt", ".md", ".log", ".json", ".csv"];

pub fn rule_by_name(path: &str) -> Option<Rule> {
    let (folders, name) = split_path(path);
    if is_settings_file(name) {
        return Some(Rule::MayBeCreated);
    }
    let is_in_test_folder = folders
        .split('/')
        .any(|folder| TEST_FOLDERS.contains(&folder));
    if is_in_test_folder || is_named_as_test(path) {
        return Some(Rule::MayGrow);
    }
    None
}

pub fn is_named_as_test(path: &str) -> bool {
    let (_folders, name) = split_path(path);
    if DATA_EXTENSIONS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let stem = name.split('.').next().unwrap_or(name);
    matches!(stem, "test" | "tests")
        || stem.starts_with("test_")
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
        || stem.ends_with("_spec")
        || name.contains(".test.")
        || name.contains(".spec.")
}

/// Whether every line of `original` is still in `now`, in order. Blank lines and the space at the
/// end of a line do not count, because formatters change them.
pub fn only_adds_lines(original: &[u8], now: &[u8]) -> bool {
    let mut remaining = trimmed_lines(now);
    for line in trimmed_lines(original) {
        // Each search goes on from where the last one ended.
        if !line.is_empty() && !remaining.any(|candidate| candidate == line) {
            return false;
        }
    }
    true
}

fn trimmed_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
}

fn is_settings_file(name: &str) -> bool {
    let mut prefixes = SETTINGS_PREFIXES.iter();
    SETTINGS_FILES.contains(&name.trim_start_matches('.'))
        || prefixes.any(|prefix| name.starts_with(prefix))
}

/// A path's folders, and its last name.
fn split_path(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_known_by_its_name_or_its_folder() {
        for path in ["test_calc.py", "calc_test.go", "a.spec.ts", "tests/a.json"] {
            assert_eq!(rule_by_name(path), Some(Rule::MayGrow), "{path}");
        }
    }

    #[test]
    fn a_file_that_only_resembles_a_test_is_free() {
        for path in ["contest.py", "test_results.json", "src/testing/a.py"] {
            assert_eq!(rule_by_name(path), None, "{path}");
        }
    }

    #[test]
    fn settings_in_a_test_folder_are_settings() {
        assert_eq!(rule_by_name("tests/conftest.py"), Some(Rule::MayBeCreated));
    }

    #[test]
    fn lines_may_be_added_between_others_but_not_reordered() {
        assert!(only_adds_lines(b"a\n\nb \n", b"a\nx\nb\n"));
        assert!(!only_adds_lines(b"a\nb\n", b"b\na\n"));
    }
}
