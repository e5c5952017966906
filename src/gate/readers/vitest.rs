//! Vitest. A test is named `FILE > GROUP > TITLE`, as Vitest itself names it.
//!
//! Only the `verbose` reporter names the passes in full. The default one shows the tests of a
//! failing file without their groups, so those lines are not read.

use std::collections::BTreeMap;

use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, Reading, SuiteStatus};

const RUNNER: &str = "vitest";

/// Type errors and unhandled errors may be counted between the tests and the time.
static SUMMARY: Pattern = Pattern::new(concat!(
    r"^ Test Files  (.*)\n      Tests  (.*)\n",
    r"(?: *(?:Type )?Errors  .*\n)*   Start at  .*\n   Duration  .*",
));

/// ` ✓ test/calc.test.js (7 tests | 1 skipped) 8ms`
static FILE: Pattern = Pattern::new(r"^ ([✓❯↓]) +(\S.*?\.\w+) +\((\d+) tests?([^)\n]*)\)");

/// ` ✓ test/calc.test.js > calc > adds 2ms`
static TEST: Pattern = Pattern::new(concat!(
    r"^ ([✓×↓□]) +((\S.*?\.\w+) > .*?)",
    r"(?: \d+ms)?(?: \(re(?:try|peat) x\d+\))*(?: \d+ MB heap used)?$",
));

const FAILURE_MARK: &str = " FAIL  ";

/// Failures are listed under these rules, and parted by plain ones.
const RULE: &str = "⎯⎯";

pub fn read(output: &str) -> Option<Reading> {
    if output.contains("\nNo test files found, exiting with code ") && !SUMMARY.is_in(output) {
        return Some(js::reading(RUNNER));
    }
    if !output.contains("Test Files") {
        return None;
    }
    let mut runs = Vec::new();
    let mut rest = 0;
    for summary in SUMMARY.matches(output) {
        let span = summary.get(0)?.range();
        runs.push(read_run(
            &output[rest..span.start],
            &summary[1],
            &summary[2],
        ));
        rest = span.end;
    }
    counts::sum(runs.into_iter())
}

fn read_run(output: &str, files_summary: &str, tests_summary: &str) -> Reading {
    let mut run = js::reading(RUNNER);
    run.failed = js::count(tests_summary, "failed");
    run.passed = Some(js::count(tests_summary, "passed"));
    run.skipped = sum_of(tests_summary, &["skipped", "todo", "expected fail"]);

    let mut files = Files::new();
    read_file_lines(&mut files, output);
    read_test_lines(&mut run, &mut files, output);
    read_failures(&mut run, &mut files, output);
    for (file, (status, passed)) in files {
        js::add_suite(&mut run, &file, status, passed);
    }
    js::check_passing_suites(&mut run, js::count(files_summary, "passed"));

    if run.cutoff.is_none() && (falls_short(files_summary) || falls_short(tests_summary)) {
        // Without a failure to stop at, a worker has died.
        let cutoff = match run.failed {
            0 => Cutoff::BrokeOff,
            _ => Cutoff::FailFast,
        };
        run.cutoff = Some(cutoff);
    }
    js::checked(run)
}

/// Each file's status, and how many of its tests passed.
type Files = BTreeMap<String, (SuiteStatus, Option<u32>)>;

fn read_file_lines(files: &mut Files, output: &str) {
    for line in FILE.matches(output) {
        // A title can end as a file's line does.
        if line[2].contains(" > ") {
            continue;
        }
        let others = sum_of(&line[4], &["failed", "skipped", "todo"]);
        let passed = counts::parse(&line[3]).saturating_sub(others);
        let file = match &line[1] {
            "✓" => (SuiteStatus::Passed, Some(passed)),
            "↓" => (SuiteStatus::Skipped, Some(0)),
            // Tests that it never got to are not counted apart.
            _ => (SuiteStatus::Failed, None),
        };
        files.insert(js::name([&line[2]]), file);
    }
}

fn read_test_lines(run: &mut Reading, files: &mut Files, output: &str) {
    for line in TEST.matches(output) {
        let file = files.entry(js::name([&line[3]]));
        let (status, _) = file.or_insert((SuiteStatus::Skipped, None));
        match &line[1] {
            "✓" => {
                run.passing.push(js::name([&line[2]]));
                if *status == SuiteStatus::Skipped {
                    *status = SuiteStatus::Passed;
                }
            }
            "×" => *status = SuiteStatus::Failed,
            _ => run.skipping.push(js::name([&line[2]])),
        }
    }
}

fn read_failures(run: &mut Reading, files: &mut Files, output: &str) {
    let mut is_of_tests = false;
    for section in js::sections(output, |line| line.starts_with(RULE)) {
        let (rule, block) = section.split_once('\n').unwrap_or((section, ""));
        if rule.contains("⎯ ") {
            is_of_tests = rule.contains(" Failed Tests ");
        }
        // Tests that fail alike share one error, under all their headings.
        let block = block.trim_start_matches('\n');
        let headings = js::lines(block).take_while(|(_, line)| line.starts_with(FAILURE_MARK));
        let headings: Vec<_> = headings.collect();
        for (index, &(start, line)) in headings.iter().enumerate() {
            let heading = &line[FAILURE_MARK.len()..];
            if !is_of_tests {
                add_failure_of_suite(run, files, heading);
            } else if index + 1 == headings.len() {
                let error = &block[start + line.len()..];
                let last = js::failure(js::name([heading]), error, &block[start..]);
                let sharing = run.failing.len() - index;
                for earlier in &mut run.failing[sharing..] {
                    earlier.message.clone_from(&last.message);
                }
                run.failing.push(last);
            } else {
                run.failing.push(js::failure(js::name([heading]), "", line));
            }
        }
    }
}

/// The heading is `FILE [ FILE ]` for a whole file, and `FILE > GROUP` where a hook has failed.
fn add_failure_of_suite(run: &mut Reading, files: &mut Files, heading: &str) {
    if let Some((file, _group)) = heading.split_once(" > ") {
        files.insert(js::name([file]), (SuiteStatus::Failed, None));
        // Vitest calls the group's tests skipped, though nobody chose to skip them.
        if run.skipped > 0 {
            run.cutoff = Some(Cutoff::FailFast);
        }
    } else if let Some((file, _path)) = heading.split_once(" [ ") {
        files.insert(js::name([file]), (SuiteStatus::Unloaded, None));
    }
}

/// Whether the parts of `1 failed | 1 passed (7)` make less than its total.
fn falls_short(summary: &str) -> bool {
    let Some((parts, total)) = summary.trim_end_matches(')').rsplit_once('(') else {
        return false;
    };
    let numbers = parts.split(' ').filter(|word| js::is_number(word));
    let reached = numbers.map(counts::parse).fold(0, u32::saturating_add);
    js::is_number(total) && reached < counts::parse(total)
}

fn sum_of(summary: &str, words: &[&str]) -> u32 {
    let counts = words.iter().map(|word| js::count(summary, word));
    counts.fold(0, u32::saturating_add)
}

#[cfg(test)]
mod tests {
    use crate::domain::{Cutoff, SuiteStatus};
    use crate::gate::readers::js::samples::*;

    const CALC: &str = "test/calc.test.js";

    #[test]
    fn a_test_has_one_name_whether_it_fails_or_passes_in_any_style() {
        for red in ["vitest.red", "vitest.red-colour", "vitest-verbose.red"] {
            check_fixed(red, "vitest-verbose.green");
        }
    }

    #[test]
    fn a_failure_has_its_place_its_values_and_its_own_block() {
        let red = reading("vitest.red");
        let divides = &red.failing[0];

        assert_eq!(counts(&red), (2, 5, 2));
        assert_eq!(
            divides.name,
            "test/calc.test.js > calc > division > divides"
        );
        assert!(divides.message.contains("expected 18 to be 2"));
        assert!(!divides.trace.contains('⎯'));
    }

    #[test]
    fn both_reporters_give_the_files() {
        for sample in ["vitest.red", "vitest-verbose.red"] {
            let red = reading(sample);

            assert_eq!(suites(&red, SuiteStatus::Failed), [CALC]);
            assert_eq!(suites(&red, SuiteStatus::Passed), ["test/text.test.js"]);
        }
    }

    #[test]
    fn a_file_with_no_test_that_ran_is_skipped() {
        let filtered = reading("vitest-filter.green");

        assert_eq!(
            suites(&filtered, SuiteStatus::Skipped),
            ["test/text.test.js"]
        );
        assert_eq!(filtered.suite(CALC).unwrap().passed, Some(1));
    }

    #[test]
    fn a_file_that_does_not_load_is_a_suite_and_no_test() {
        let broken = reading("vitest.broken");

        assert!(broken.broken && broken.failing.is_empty());
        assert_eq!(suites(&broken, SuiteStatus::Unloaded), [CALC]);
    }

    #[test]
    fn bailing_and_a_hook_that_fails_cut_a_run_short() {
        for sample in ["vitest-bail.red", "vitest.hook"] {
            assert_eq!(reading(sample).cutoff, Some(Cutoff::FailFast), "{sample}");
        }
    }

    #[test]
    fn tests_that_fail_alike_each_have_the_message() {
        let alike = reading("vitest.alike");

        assert_eq!(alike.failing.len(), 2);
        assert_eq!(alike.failing[0].message, "Error: no memory");
        assert_eq!(alike.failing[1].message, "Error: no memory");
    }

    #[test]
    fn an_expected_failure_is_skipped_and_each_other_is_named_once() {
        let odd = reading("vitest.odd");

        assert_eq!(counts(&odd), (5, 5, 1));
        assert_eq!(odd.failing.len(), 5);
    }

    #[test]
    fn what_a_test_logs_changes_nothing() {
        assert_eq!(reading("vitest.noisy"), reading("vitest.green"));
    }
}
