//! Reads counts and test names from the output of test runners, linters and type checkers.
//!
//! A reader answers only when it finds its tool's own summary, so other output stays uncounted.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex::{Captures, Regex};

use crate::domain::{FailedTest, Tally, text};

/// Each test reader with a word that its tool always prints, which spares compiling the others' patterns.
type Reader = (&'static str, fn(&str) -> Option<Tally>);
const TEST_RUNNERS: [Reader; 9] = [
    ("Summary [", nextest),
    ("test result: ", cargo),
    ("", pytest),
    ("Ran ", unittest),
    ("Test Suites:", jest),
    ("Test Files", vitest),
    ("duration_ms", node),
    ("1..", tap),
    ("", go),
];
const MAX_NAMED_FAILURES: usize = 500;

/// Reads output from which colours have been removed.
pub fn read(output: &str) -> Option<Tally> {
    if output.contains("_FAILS=")
        && let Some(stated) = all(r"\b(?:SPINLOOP|TYPED_LOOP)_FAILS=(\d+)", output).last()
    {
        return Some(Tally {
            failed: number(&stated[1]),
            ..Tally::default()
        });
    }
    if !output.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if output.contains("error: could not compile `") {
        return Some(Tally {
            passed: Some(0),
            broken: true,
            failing: rustc_errors(output),
            ..Tally::default()
        });
    }
    // One script may run several tools, and then their counts add up. Nextest quotes cargo's own lines.
    let runners = TEST_RUNNERS
        .iter()
        .filter(|(word, _)| *word != "test result: " || !output.contains("Summary ["));
    let tests = runners
        .filter(|(word, _)| output.contains(word))
        .filter_map(|(_, reader)| reader(output))
        .reduce(add);
    let mut tally = tests.or_else(|| linter(output))?;
    let mut seen = std::collections::HashSet::new();
    tally
        .failing
        .retain(|failure| seen.len() < MAX_NAMED_FAILURES && seen.insert(failure.name.clone()));
    if Some(tally.passing.len() as u32) != tally.passed {
        tally.passing.clear();
    }
    Some(tally)
}

fn add(mut sum: Tally, other: Tally) -> Tally {
    sum.failed = sum.failed.saturating_add(other.failed);
    sum.skipped = sum.skipped.saturating_add(other.skipped);
    sum.passed = sum
        .passed
        .into_iter()
        .chain(other.passed)
        .reduce(u32::saturating_add);
    sum.broken |= other.broken;
    sum.failing.extend(other.failing);
    sum.passing.extend(other.passing);
    sum
}

/// Every match of a pattern in which `^` and `$` are the ends of a line.
fn all<'t>(pattern: &'static str, text: &'t str) -> Vec<Captures<'t>> {
    static COMPILED: LazyLock<Mutex<HashMap<&str, Regex>>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let ascii = || {
        format!(
            "(?m){}",
            pattern
                .replace(r"\d", "[0-9]")
                .replace(r"\w", "[0-9A-Za-z_]")
                .replace(r"\b", r"(?-u:\b)")
        )
    };
    compiled
        .entry(pattern)
        .or_insert_with(|| Regex::new(&ascii()).expect("the pattern is valid"))
        .captures_iter(text)
        .collect()
}

fn number(digits: &str) -> u32 {
    digits.parse().unwrap_or(u32::MAX / 4)
}

/// Adds up the `N word` pairs of a summary line.
fn counted(line: &str, words: &[&str]) -> u32 {
    let pairs = all(r"(\d+) (\w+)", line);
    pairs
        .iter()
        .filter(|pair| words.contains(&&pair[2]))
        .fold(0, |sum, pair| sum.saturating_add(number(&pair[1])))
}

/// Adds up all summary lines that `pattern` captures.
fn summary(pattern: &'static str, output: &str) -> Option<Tally> {
    let one = |line: &Captures| Tally {
        failed: counted(&line[1], &["failed", "error", "errors", "timed"]),
        passed: Some(counted(&line[1], &["passed", "xpassed"])),
        skipped: counted(&line[1], &["skipped", "ignored", "xfailed", "todo"]),
        ..Tally::default()
    };
    all(pattern, output).iter().map(one).reduce(add)
}

fn names(pattern: &'static str, output: &str) -> Vec<String> {
    all(pattern, output)
        .iter()
        .map(|found| found[1].trim().to_owned())
        .collect()
}

/// Failures whose pattern captures a name and, perhaps, a message.
fn failures(pattern: &'static str, output: &str) -> Vec<FailedTest> {
    let failure = |found: &Captures| {
        let message = found
            .get(2)
            .map_or("", |message| text::head(message.as_str(), 400));
        FailedTest {
            name: text::headline(&found[1], 200),
            message: message.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    };
    all(pattern, output).iter().map(failure).collect()
}

fn pytest(output: &str) -> Option<Tally> {
    let line = r"^=* ?((?:\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)(?:, )?)+|no tests ran|\d+(?:/\d+)? tests? collected.*) in [\d.]+s";
    Some(Tally {
        broken: output.contains(" during collection !"),
        failing: failures(
            r"^(?:FAILED|ERROR) (\S+\.py\S*?(?:\[.*?\])?)(?: - (.*))?$",
            output,
        ),
        passing: names(r"^(\S+::.+?) PASSED\b", output),
        ..summary(line, output).or_else(|| pytest_progress(output))?
    })
}

/// With `-qq` there is no summary, and only the dots tell.
fn pytest_progress(output: &str) -> Option<Tally> {
    let marks = output
        .contains("[100%]")
        .then(|| names(r"^([.FEsxX]+) +\[ *\d+%\]$", output).concat())?;
    let count = |kinds: &str| marks.chars().filter(|mark| kinds.contains(*mark)).count() as u32;
    (!marks.is_empty()).then(|| Tally {
        failed: count("FE"),
        passed: Some(count(".X")),
        skipped: count("sx"),
        ..Tally::default()
    })
}

fn unittest(output: &str) -> Option<Tally> {
    let one = |run: &Captures| {
        let stated = |word: &str| {
            all(r"[(,] ?([a-z ]+)=(\d+)", &run[2])
                .iter()
                .find(|n| n[1] == *word)
                .map_or(0, |n| number(&n[2]))
        };
        let failed = stated("failures")
            .saturating_add(stated("errors"))
            .saturating_add(stated("unexpected successes"));
        let skipped = stated("skipped").saturating_add(stated("expected failures"));
        Tally {
            failed,
            skipped,
            passed: Some(number(&run[1]).saturating_sub(failed.saturating_add(skipped))),
            ..Tally::default()
        }
    };
    let counts = all(
        r"^Ran (\d+) tests? in .*\n+((?:OK|FAILED|NO TESTS RAN).*)",
        output,
    )
    .iter()
    .map(one)
    .reduce(add)?;
    Some(Tally {
        broken: output.contains("unittest.loader._FailedTest"),
        failing: failures(
            r"^(?:FAIL|ERROR): (\S+ \(.*)\n(?:(?:[- T].*)\n)*(\w.*)?",
            output,
        ),
        passing: names(r"^(\S+ \(\S+\)) \.\.\. ok$", output),
        ..counts
    })
}

fn rustc_errors(output: &str) -> Vec<FailedTest> {
    let swap = |error: FailedTest| FailedTest {
        name: error.message,
        message: error.name,
    };
    failures(r"^error(?:\[\w+\])?: (.*)\n +--> (.*)", output)
        .into_iter()
        .map(swap)
        .collect()
}

fn panics(output: &str) -> Vec<FailedTest> {
    failures(
        r"^ *thread '(.+?)'.* panicked at .*\n(.*(?:\n +(?:left|right): .*)*)",
        output,
    )
}

fn cargo(output: &str) -> Option<Tally> {
    let (mut failing, panics) = (
        failures(r"^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$", output),
        panics(output),
    );
    for failure in failing.iter_mut().take(MAX_NAMED_FAILURES) {
        failure.message = panics
            .iter()
            .find(|panic| panic.name == failure.name)
            .cloned()
            .unwrap_or_default()
            .message;
    }
    // `cargo test -q` names its failures only where they panic.
    let failing = if failing.is_empty() && output.contains("result: FAILED") {
        panics
    } else {
        failing
    };
    // A doc test's line number moves with every edit, so it is no part of the name.
    let passing = names(
        r"^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. ok$",
        output,
    );
    Some(Tally {
        failing,
        passing,
        ..summary(r"^test result: (.*)", output)?
    })
}

fn nextest(output: &str) -> Option<Tally> {
    Some(Tally {
        failing: failures(
            r"^ +(?:FAIL|TIMEOUT|SIG\w+) \[.*?\] (?:\(.*?\) )?(.+)",
            output,
        ),
        passing: names(r"^ +PASS \[.*?\] (?:\(.*?\) )?(.+)", output),
        ..summary(r"^ +Summary \[.*\] [\d/]+ tests? run: (.*)", output)?
    })
}

/// Without `-v`, Go names only its failures.
fn go(output: &str) -> Option<Tally> {
    if !output.contains("ok  ") && !output.contains("FAIL ") && !output.contains("[no test files]")
    {
        return None;
    }
    let packages = names(
        r"^(?:ok|FAIL|\?) {2,}\S+ +((?:[\d.]+s|\(cached\)|\[).*)",
        output,
    );
    let failing = failures(r"^--- FAIL: (\S+) .*(?:\n {4}(\S+: .*))?", output);
    let passing = names(r"^--- PASS: (\S+)", output);
    let broken = packages.iter().any(|package| package.ends_with(" failed]"));
    let counts_passes =
        output.contains("=== RUN") || packages.iter().all(|package| package.contains("[no test"));
    let (passed, skipped) = (
        counts_passes.then_some(passing.len() as u32),
        output.matches("--- SKIP: ").count() as u32,
    );
    (!packages.is_empty()).then_some(Tally {
        failed: failing.len() as u32,
        passed,
        skipped,
        broken,
        linter: None,
        failing,
        passing,
    })
}

fn jest(output: &str) -> Option<Tally> {
    Some(Tally {
        broken: output.contains("● Test suite failed to run"),
        failing: failures(
            r"^  ● (.+)\n\n +(.*(?:\n\n +Expected.*\n +Received.*)?)",
            output,
        ),
        passing: names(r"^ +✓ (.+?)(?: \(\d+ m?s\))?$", output),
        ..summary(r"^Tests: +(.*total)$", output)?
    })
}

/// Vitest names passing tests only in files that fail, which says nothing about the others.
fn vitest(output: &str) -> Option<Tally> {
    Some(Tally {
        broken: output.contains("⎯ Failed Suites "),
        failing: failures(r"^ FAIL +(.+)\n(?:(\w.*))?", output),
        ..summary(r"^ +Tests  (.*)", output)?
    })
}

fn node(output: &str) -> Option<Tally> {
    let stated = |word: &str| {
        let lines = all(r"^[ℹ#] (\w+) (\d+)$", output);
        lines
            .iter()
            .filter(|line| line[1] == *word)
            .map(|line| number(&line[2]))
            .reduce(u32::saturating_add)
    };
    let mut failing = failures(r"^ *✖ (.+) \([\d.]+ms\)\n(?: +(.*))?", output);
    failing.extend(failures(r"^ *not ok \d+ - (.+)", output));
    let is_file =
        |name: &str| name.starts_with('/') && ["js", "ts"].iter().any(|end| name.ends_with(end));
    Some(Tally {
        failed: stated("fail")?.saturating_add(stated("cancelled").unwrap_or(0)),
        passed: Some(stated("pass")?),
        skipped: stated("skipped")
            .unwrap_or(0)
            .saturating_add(stated("todo").unwrap_or(0)),
        broken: failing.iter().any(|failure| is_file(&failure.name)),
        linter: None,
        failing,
        passing: [
            names(r"^ *✔ (.+) \([\d.]+ms\)$", output),
            names(r"^ *ok \d+ - ([^#\n]+)$", output),
        ]
        .concat(),
    })
}

fn tap(output: &str) -> Option<Tally> {
    all(r"^1\.\.\d+", output)
        .first()
        .filter(|_| !output.contains("# duration_ms"))?;
    let failing = failures(r"^not ok (?:\d+ )?(?:- )?([^#\n]*)$(?:\n# (.*))?", output);
    let passing = names(r"^ok (?:\d+ ?)?(?:- )?([^#\n]*)$", output);
    let skipped = all(r"^(?:not )?ok .*# (?:SKIP|skip|TODO)", output).len() as u32;
    Some(Tally {
        failed: failing.len() as u32,
        passed: Some(passing.len() as u32),
        skipped,
        failing,
        passing,
        ..Tally::default()
    })
}

/// mypy, ruff and tsc.
fn linter(output: &str) -> Option<Tally> {
    if !output.contains("rror") {
        return None;
    }
    let mut failing = failures(
        r"^(\S+?[:(]\d+(?:[:,]\d+)?\)?)(?::| -) (?:error:? )?((?:TS\d+:|[A-Z]+\d+ |[A-Z]\w).*)",
        output,
    );
    let swap = |error: FailedTest| FailedTest {
        name: error.message,
        message: error.name,
    };
    failing.extend(
        failures(r"^(\S.*)\n +--> (.*)", output)
            .into_iter()
            .map(swap),
    );
    let found =
        |line: &Captures| number(line.get(2).map_or(&line[1], |remaining| remaining.as_str()));
    let stated = all(
        r"^Found (\d+) errors?(?: \(\d+ fixed, (\d+) remaining\))?(?:\.| in )",
        output,
    )
    .iter()
    .map(found)
    .reduce(u32::saturating_add);
    let failed = stated
        .or(Some(output.matches("): error TS").count() as u32).filter(|errors| *errors > 0))?;
    let named = [("error TS", "tsc"), (": error: ", "mypy")]
        .into_iter()
        .find(|(sign, _)| output.contains(sign));
    let (linter, broken) = (
        Some(named.map_or("ruff", |(_, name)| name).into()),
        output.contains("errors prevented further"),
    );
    Some(Tally {
        failed,
        broken,
        linter,
        failing,
        ..Tally::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_runner_s_real_output_is_read() {
        let folder = std::fs::read_dir(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/fixtures/runners"
        ))
        .unwrap();
        let files: Vec<_> = folder
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|e| e == "txt"))
            .collect();
        assert!(files.len() > 80);
        for file in files {
            let name = file.file_name().into_string().unwrap();
            let (runner, case) = name.trim_end_matches(".txt").split_once('.').unwrap();
            let is_linter = ["mypy", "ruff", "tsc"]
                .iter()
                .any(|linter| runner.starts_with(linter));
            let tally = read(&text::plain(&std::fs::read_to_string(file.path()).unwrap()));
            if is_linter && case == "green" {
                assert_eq!(tally, None, "{name}");
                continue;
            }
            let tally = tally.unwrap_or_else(|| panic!("{name} was not read"));
            let named = format!("{:?}", tally.failing).to_lowercase();
            let passes = |count| (!is_linter && runner != "go").then_some(count);
            assert_eq!(tally.broken, case == "broken", "{name}");
            match case {
                "broken" => {}
                "none" => assert_eq!(tally.ran(), Some(0), "{name}"),
                "green" => assert_eq!((tally.failed, tally.passed), (0, passes(4)), "{name}"),
                _ if runner == "cargo-failfast" => {
                    assert_eq!((tally.failed, tally.passed), (1, Some(1)))
                }
                _ => {
                    assert_eq!(
                        (tally.failed, tally.failing.len(), tally.passed),
                        (2, 2, passes(2)),
                        "{name}"
                    );
                    assert_eq!(tally.skipped, passes(1).unwrap_or(0), "{name}");
                    assert!(
                        is_linter || named.contains("subtracts") && named.contains("divides"),
                        "{name}: {named}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_stated_count_wins_and_other_output_is_not_counted() {
        assert_eq!(
            read("1 failed in 0.1s\nTYPED_LOOP_FAILS=9\nSPINLOOP_FAILS=4")
                .unwrap()
                .failed,
            4
        );
        assert_eq!(read("3 files copied in 2s\nerror: 1 thing"), None);
    }
}
