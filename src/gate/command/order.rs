//! Whether one part of a command can keep another from finishing.

use std::path::Path;

use super::expansion::commands_run_by;
use super::words::{base_name, simple_commands};

/// Programs that only pass text along, and have checked nothing that `head` could cut short.
const TEXT_TOOLS: &[&str] = &[
    "awk", "cat", "cut", "echo", "find", "git", "grep", "ls", "printf", "sed", "seq", "sort",
    "tail", "tr", "yes",
];

/// What a script may do after its tests without checking anything more.
const CLOSING_WORDS: &[&str] = &[
    "cd", "done", "exit", "fi", "head", "rm", "tee", "true", "}", ")",
];

/// Whether a broken pipe in this command means that `head` has ended a check before its time.
pub fn is_cut_off_by_head(command: &str) -> bool {
    let command = command.replace("||", ";");
    let parts: Vec<Vec<Vec<String>>> = command.split('|').map(simple_commands).collect();
    let reads_with = |part: &[Vec<String>], name| program(part.first()) == Some(name);
    let Some(head) = parts.iter().position(|part| reads_with(part, "head")) else {
        return false;
    };
    let is_text_tool = |name: &str| TEXT_TOOLS.contains(&name);
    let follows_a_check = parts[..head]
        .iter()
        .any(|part| !program(part.last()).is_some_and(is_text_tool));
    // In `tool | head -1 | grep -q 2.0` the first lines are the whole point.
    let is_searched = parts[head..].iter().any(|part| reads_with(part, "grep"));
    follows_a_check && !is_searched
}

/// Whether a failing test can hide something else: by keeping it from running, or by giving the
/// same exit status.
pub fn a_failure_hides_more(command: &str, workdir: &Path) -> bool {
    let commands = commands_run_by(command, workdir);
    let from_the_tests_on = commands.iter().skip_while(|words| !runs_tests(words));
    let checks_more = from_the_tests_on.skip(1).any(|words| may_check(words));
    checks_more || commands.iter().any(|words| fails_fast(words))
}

fn may_check(words: &[String]) -> bool {
    let program = words.first().map(|word| base_name(word));
    program.is_some_and(|name| !TEXT_TOOLS.contains(&name) && !CLOSING_WORDS.contains(&name))
}

fn fails_fast(words: &[String]) -> bool {
    let has = |wanted: &str| words.iter().any(|word| base_name(word) == wanted);
    ["--bail", "--failfast", "-failfast", "--fail-fast"]
        .into_iter()
        .any(has)
        || (has("unittest") && has("-f"))
        || (has("mocha") && has("-b"))
}

pub fn runs_tests(words: &[String]) -> bool {
    const RUNNERS: &[&str] = &[
        "ava",
        "ctest",
        "jest",
        "mocha",
        "nextest",
        "phpunit",
        "pytest",
        "rspec",
        "tap",
        "tox",
        "unittest",
        "vitest",
        "--test",
        "$(PYTEST)",
    ];
    // To any other program, `test` is more likely a folder.
    const BUILD_TOOLS: &[&str] = &[
        "bun",
        "cargo",
        "deno",
        "dotnet",
        "go",
        "gradle",
        "gradlew",
        "hatch",
        "just",
        "make",
        "manage.py",
        "mix",
        "mvn",
        "mvnw",
        "npm",
        "pnpm",
        "rake",
        "swift",
        "yarn",
    ];
    let names = || words.iter().map(|word| base_name(word));
    let from_a_build_tool_on = || names().skip_while(|word| !BUILD_TOOLS.contains(word));
    let has_test_subcommand = from_a_build_tool_on().any(|word| word == "test");
    let names_a_runner = names().any(|word| RUNNERS.contains(&word));
    let installs = names().any(|word| word == "install");
    may_check(words) && !installs && (has_test_subcommand || names_a_runner)
}

fn program(words: Option<&Vec<String>>) -> Option<&str> {
    Some(base_name(words?.first()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn head_cuts_off_a_check_and_not_a_file_or_a_version() {
        assert!(is_cut_off_by_head("make test 2>&1|head -20"));
        assert!(!is_cut_off_by_head("cat log | head -20"));
        assert!(!is_cut_off_by_head(
            "./tool --help | head -1 | grep -q usage"
        ));
    }

    fn hides_more(command: &str) -> bool {
        a_failure_hides_more(command, Path::new("/no/such"))
    }

    #[test]
    fn only_a_check_that_comes_after_the_tests_is_hidden() {
        assert!(hides_more("cargo test && cargo clippy"));
        assert!(hides_more("pytest; ruff check"));
        assert!(!hides_more("cd test && ruff check test && pytest"));
        assert!(!hides_more(
            "pip install pytest && pytest | tee log; echo ok"
        ));
    }

    #[test]
    fn a_short_flag_means_fail_fast_only_to_its_own_runner() {
        assert!(hides_more("python -m unittest -f"));
        assert!(!hides_more("make -f ci.mk test"));
    }
}
