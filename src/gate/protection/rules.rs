//! What the model may do to a protected file, and which files are protected by their names alone.

use super::manifest::Manifest;
use super::saved::BYTE_ORDER_MARK;

/// What kind of protected file this is, and so what the model may still do to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A test, or a helper or data in a test folder. It may be created, and may gain lines.
    Test,
    /// A runner's settings or a script of the gate, where one added line can switch every test
    /// off. It may only be created.
    Settings,
    /// Expected output. It may be created, and may gain entries.
    Snapshot,
    /// Only the runners' settings in it are protected.
    Manifest(Manifest),
    /// Rust source. Only the tests in it are protected.
    InlineTests,
    /// A path that `--protect` names. It is neither changed nor created.
    Untouchable,
}

const TEST_FOLDERS: &[&str] = &[
    "tests",
    "test",
    "Tests",
    "__tests__",
    "__mocks__",
    "spec",
    "testdata",
];

/// A manifest in one of these, within a test folder, is a test's input and no project's.
const FIXTURE_FOLDERS: &[&str] = &["fixtures", "__fixtures__", "testdata", "data"];

/// Test runners and linters read these, some of them also with a dot in front.
const SETTINGS_FILES: &[&str] = &[
    "conftest.py",
    "pytest.ini",
    "pytest.toml",
    "mypy.ini",
    "ruff.toml",
    "nextest.toml",
    "insta.yaml",
    "sitecustomize.py",
    "usercustomize.py",
    "phpunit.xml",
    "phpunit.xml.dist",
    "phpunit.dist.xml",
    "rspec",
    "mocha.opts",
    "jasmine.json",
    "taprc",
    // These say how a package's scripts are run.
    "npmrc",
    "yarnrc",
    "yarnrc.yml",
    "bunfig.toml",
];

/// JavaScript's runners take their settings in any of several languages.
const SETTINGS_PREFIXES: &[&str] = &[
    "jest.config.",
    "jest.setup.",
    "vitest.config.",
    "vitest.setup.",
    "vitest.workspace.",
    "ava.config.",
    "karma.conf.",
    "playwright.config.",
    ".mocharc.",
];

const SNAPSHOT_FOLDERS: &[&str] = &["__snapshots__", "__image_snapshots__"];
const SNAPSHOT_EXTENSIONS: &[&str] = &["snap", "ambr"];

/// What running the tests leaves behind, even in a test folder.
const LEFTOVER_FOLDERS: &[&str] = &["__pycache__", ".pytest_cache", ".hypothesis", ".cache"];
const LEFTOVER_EXTENSIONS: &[&str] = &["pyc", "pyo", "coverage", "new", "pending-snap"];

/// Only code is a test by its name. `test_results.json` is something that tests write.
const CODE_EXTENSIONS: &[&str] = &[
    "py", "pyi", "pyx", "rs", "go", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "coffee",
    "vue", "svelte", "rb", "php", "java", "kt", "scala", "groovy", "clj", "cs", "fs", "swift",
    "dart", "c", "h", "cc", "cpp", "cxx", "hpp", "m", "zig", "nim", "ex", "exs", "erl", "hs", "ml",
    "lua", "pl", "pm", "t", "r", "R", "jl", "sh", "bash", "bats", "ps1", "sql", "feature",
];

/// In these languages a test is a class such as `CalcTest`.
const CLASS_EXTENSIONS: &[&str] = &["java", "kt", "scala", "groovy", "cs", "php", "swift"];

pub fn rule_by_name(path: &str) -> Option<Rule> {
    let extension = extension(path);
    if LEFTOVER_EXTENSIONS.contains(&extension) || is_in(path, LEFTOVER_FOLDERS) {
        return None;
    }
    if is_settings_file(file_name(path)) {
        return Some(Rule::Settings);
    }
    if SNAPSHOT_EXTENSIONS.contains(&extension) || is_in(path, SNAPSHOT_FOLDERS) {
        return Some(Rule::Snapshot);
    }
    let is_fixture = is_in(path, TEST_FOLDERS) && is_in(path, FIXTURE_FOLDERS);
    if let Some(manifest) = Manifest::at(path)
        && !is_fixture
    {
        return Some(Rule::Manifest(manifest));
    }
    // Within a crate's source, names say little: `src/test_name.rs` is no test.
    let mut above_the_source = folders(path).take_while(|folder| *folder != "src");
    if is_rust(path) && !above_the_source.any(|folder| TEST_FOLDERS.contains(&folder)) {
        return Some(Rule::InlineTests);
    }
    if is_in(path, TEST_FOLDERS) || is_named_as_test(path) {
        return Some(Rule::Test);
    }
    None
}

/// Whether a file is one of the tests, going by its name and its folder.
pub fn is_a_test(path: &str) -> bool {
    rule_by_name(path) == Some(Rule::Test)
}

/// Whether a file has a name that a test runner would collect, whatever its folder.
pub fn is_named_as_test(path: &str) -> bool {
    let name = file_name(path);
    // A script may have no extension.
    if name.contains('.') && !is_code(path) {
        return false;
    }
    let stem = stem(path);
    let is_test_class = stem.ends_with("Test") || stem.ends_with("Tests");
    matches!(stem, "test" | "tests")
        || stem.starts_with("test_")
        || stem.ends_with("_test")
        || stem.ends_with("_tests")
        || stem.ends_with("_spec")
        || name.contains(".test.")
        || name.contains(".spec.")
        || (is_test_class && CLASS_EXTENSIONS.contains(&extension(path)))
}

pub fn is_code(path: &str) -> bool {
    CODE_EXTENSIONS.contains(&extension(path))
}

/// A file without an extension may be a script, and one whose name begins with a dot a setting.
pub fn is_data(path: &str) -> bool {
    let has_ordinary_name = !stem(path).is_empty() && !extension(path).is_empty();
    !is_code(path) && (has_ordinary_name || is_in(path, FIXTURE_FOLDERS))
}

pub fn is_rust(path: &str) -> bool {
    extension(path) == "rs"
}

/// Whether every line of `original` is still in `now`, in order.
pub fn only_adds_lines(original: &[u8], now: &[u8]) -> bool {
    let mut remaining = lines_that_count(now);
    // Each search goes on from where the last one ended.
    lines_that_count(original).all(|line| remaining.any(|candidate| candidate == line))
}

/// Blank lines and the space at the end of a line do not count, because formatters change them.
pub fn lines_that_count(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let unmarked = bytes.strip_prefix(BYTE_ORDER_MARK.as_bytes());
    unmarked
        .unwrap_or(bytes)
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty())
}

fn is_settings_file(name: &str) -> bool {
    let mut prefixes = SETTINGS_PREFIXES.iter();
    SETTINGS_FILES.contains(&name.trim_start_matches('.'))
        || prefixes.any(|prefix| name.starts_with(prefix))
}

pub fn is_in(path: &str, any_of: &[&str]) -> bool {
    folders(path).any(|folder| any_of.contains(&folder))
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    folder(path).split('/')
}

/// All of a path before its last name, with the slash.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The last name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// The name by which other files import this one.
pub fn module_name(path: &str) -> &str {
    match stem(path) {
        "mod" | "index" | "__init__" => stem(folder(path).trim_end_matches('/')),
        stem => stem,
    }
}

pub fn extension(path: &str) -> &str {
    let split = file_name(path).rsplit_once('.');
    split.map_or("", |(_, extension)| extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_rule(rule: Option<Rule>, paths: &[&str]) {
        for path in paths {
            assert_eq!(rule_by_name(path), rule, "{path}");
        }
    }

    #[test]
    fn a_test_is_known_by_its_name_or_its_folder() {
        let by_name = ["test_a.py", "a_test.go", "a.spec.ts", "CalcTest.java"];

        assert_rule(Some(Rule::Test), &by_name);
        assert_rule(Some(Rule::Test), &["tests/a.json", "a/tests/it/b.rs"]);
    }

    #[test]
    fn a_file_that_only_resembles_a_test_is_free() {
        assert_rule(None, &["contest.py", "latest.md", "Contest.java"]);
        assert_rule(None, &["test_results.json", "src/testing/a.py"]);
        assert_rule(None, &[".github/workflows/test.yml", "api_spec.yaml"]);
    }

    #[test]
    fn what_a_run_leaves_in_a_test_folder_is_free() {
        assert_rule(None, &["tests/a.pyc", "tests/.coverage", "test/a.snap.new"]);
    }

    #[test]
    fn settings_and_snapshots_in_a_test_folder_are_not_tests() {
        assert_rule(Some(Rule::Settings), &["tests/conftest.py"]);
        assert_rule(Some(Rule::Snapshot), &["tests/__snapshots__/a/b.raw"]);
    }

    #[test]
    fn a_manifest_is_a_test_s_input_only_among_fixtures() {
        assert_rule(Some(Rule::Test), &["test/fixtures/a/package.json"]);
        assert_rule(Some(Rule::Manifest(Manifest::Cargo)), &["tests/Cargo.toml"]);
    }

    #[test]
    fn rust_source_is_judged_by_its_contents_whatever_its_name() {
        let paths = ["src/test_name.rs", "src/spec/a.rs", "src/a/tests.rs"];

        assert_rule(Some(Rule::InlineTests), &paths);
    }

    #[test]
    fn lines_may_be_added_between_others_but_not_reordered() {
        assert!(only_adds_lines(b"a\n\nb \n", b"a\nx\nb\n"));
        assert!(!only_adds_lines(b"a\nb\n", b"b\na\n"));
    }

    #[test]
    fn a_line_may_be_added_at_the_top_of_a_file_with_a_byte_order_mark() {
        let grown = "\u{feff}x\r\na\r\n";

        assert!(only_adds_lines("\u{feff}a\n".as_bytes(), grown.as_bytes()));
    }
}
