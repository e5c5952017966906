//! Asks a runner for more than the person's command does, where it has a safe way to be asked.
//!
//! Neither request changes which tests there are, or how any of them goes.

use super::words::{base_name, simple_commands};
use crate::domain::Reading;

/// pytest takes further options from this variable, however it is started.
pub const PYTEST_OPTIONS: &str = "PYTEST_ADDOPTS";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thoroughness {
    AsGiven,
    /// It goes on after a failure, so that an excused test hides no other.
    GoesOn,
    /// It also names every test.
    NamesAll,
}

impl Thoroughness {
    /// The command line to run in place of the person's.
    pub fn command(self, command: &str) -> String {
        if self == Self::AsGiven || command.contains("fail-fast") {
            return command.to_owned();
        }
        let mut rewritten = command.to_owned();
        for runner in ["cargo test", "cargo nextest run"] {
            // Another mention of those words is an argument, or the start of a longer word.
            if command.matches(runner).count() == times_run(command, runner) {
                rewritten = rewritten.replace(runner, &format!("{runner} --no-fail-fast"));
            }
        }
        if self == Self::NamesAll && ends_with_a_pytest_that_stops(command) {
            // The last of its options wins, and those from the environment come first.
            rewritten += " --maxfail=0";
        }
        rewritten
    }

    /// What to add to [`PYTEST_OPTIONS`].
    pub fn pytest_options(self) -> Option<&'static str> {
        match self {
            Self::AsGiven => None,
            Self::GoesOn => Some("--continue-on-collection-errors"),
            Self::NamesAll => Some("--continue-on-collection-errors -rpsxXfE"),
        }
    }
}

/// Whether [`Thoroughness::NamesAll`] would give names that this reading lacks.
pub fn withholds_names(reading: &Reading) -> bool {
    reading.runner.as_deref() == Some("pytest") && !reading.names_its_passes()
}

fn ends_with_a_pytest_that_stops(command: &str) -> bool {
    let words = simple_commands(command).pop().unwrap_or_default();
    let stops = |word: &String| {
        let is_among_short_flags = word.strip_prefix('-').is_some_and(|flags| {
            flags.contains('x') && flags.chars().all(|it| "xqvs".contains(it))
        });
        is_among_short_flags || word == "--exitfirst" || word.starts_with("--maxfail")
    };
    let is_plain = !command.contains(['#', '\n', ')']) && !words.iter().any(|word| word == "--");
    is_plain && words.iter().any(|word| base_name(word) == "pytest") && words.iter().any(stops)
}

fn times_run(command: &str, runner: &str) -> usize {
    let runner: Vec<&str> = runner.split(' ').collect();
    let is_the_runner = |words: &&Vec<String>| {
        let words: Vec<&str> = words.iter().map(|word| base_name(word)).collect();
        words.starts_with(&runner)
    };
    simple_commands(command)
        .iter()
        .filter(is_the_runner)
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cargo_is_asked_to_go_on_before_the_options_of_its_tests() {
        let command = Thoroughness::GoesOn.command("cd core && cargo test -- --nocapture");

        assert_eq!(
            command,
            "cd core && cargo test --no-fail-fast -- --nocapture"
        );
    }

    #[test]
    fn pytest_is_asked_to_go_on_only_where_its_options_end_the_line() {
        let asked = |command| Thoroughness::NamesAll.command(command);

        assert_eq!(asked("pytest -xq"), "pytest -xq --maxfail=0");
        assert_eq!(asked("pytest -x | tail"), "pytest -x | tail");
        assert_eq!(asked("pytest -rx"), "pytest -rx");
    }

    #[test]
    fn a_command_that_only_mentions_cargo_test_is_left_alone() {
        for command in ["grep 'cargo test' README.md", "cargo test-all-features"] {
            assert_eq!(Thoroughness::GoesOn.command(command), command);
        }
    }
}
