//! Whether one part of a command can keep another from finishing.

use super::words::{base_name, simple_commands};

/// Programs that only pass text along, and have checked nothing that `head` could cut short.
const TEXT_TOOLS: &[&str] = &[
    "awk", "cat", "cut", "echo", "find", "git", "grep", "ls", "printf", "sed", "seq", "sort",
    "tail", "tr", "yes",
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

/// Whether a failing test keeps something else from running, in a way that the output may not show.
pub fn stops_at_a_failure(command: &str) -> bool {
    goes_on_after_its_tests(command) || simple_commands(command).iter().any(|it| fails_fast(it))
}

fn fails_fast(words: &[String]) -> bool {
    let has = |wanted: &str| words.iter().any(|word| base_name(word) == wanted);
    ["--bail", "--failfast", "-failfast", "--fail-fast"]
        .into_iter()
        .any(has)
        || (has("unittest") && has("-f"))
        || (has("mocha") && has("-b"))
}

fn goes_on_after_its_tests(command: &str) -> bool {
    let Some((earlier, _last)) = command.rsplit_once("&&") else {
        return false;
    };
    let mut commands = earlier.split("&&").flat_map(simple_commands);
    commands.any(|words| runs_tests(&words))
}

fn runs_tests(words: &[String]) -> bool {
    const RUNNERS: &[&str] = &[
        "ava", "ctest", "jest", "mocha", "nextest", "phpunit", "pytest", "rspec", "tap", "tox",
        "unittest", "vitest", "--test",
    ];
    let names = || words.iter().map(|word| base_name(word));
    // As a program `test` compares files, and after `cd` it is a folder.
    let has_test_subcommand = !matches!(names().next(), Some("cd" | "mkdir"))
        && names().skip(1).any(|word| word == "test");
    has_test_subcommand || names().any(|word| RUNNERS.contains(&word))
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

    #[test]
    fn only_what_comes_after_the_tests_is_kept_from_running() {
        assert!(stops_at_a_failure("cargo test && cargo clippy"));
        assert!(!stops_at_a_failure("cd test && ruff check && pytest"));
    }

    #[test]
    fn a_short_flag_means_fail_fast_only_to_its_own_runner() {
        assert!(stops_at_a_failure("python -m unittest -f"));
        assert!(!stops_at_a_failure("make -f ci.mk test"));
    }
}
