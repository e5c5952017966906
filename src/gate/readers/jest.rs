//! Jest. A test is named `FILE > GROUP › TITLE`.
//!
//! Each file has a heading, and under it a block for each failure. With `--verbose`, or when there
//! is one file, an outline of all its tests comes first. Only then are the passes named.

use std::collections::HashSet;

use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, Reading, SuiteStatus};

const RUNNER: &str = "jest";

/// Jest indents what a test logs, and a test is unlikely to write all of these lines by hand.
static SUMMARY: Pattern = Pattern::new(
    r"^Test Suites: (.*?)(\d+) total\nTests: +(.*total)\nSnapshots: .*\nTime: .*(\nRan all .*)?",
);

/// `FAIL test/calc.test.js (5.2 s)`. In colour the first word is padded.
static FILE: Pattern = Pattern::new(r"^ ?(PASS|FAIL)  ?( ?\S.*?\.\w+)(?: \(\d.*\))?$");

static RESULT: Pattern =
    Pattern::new(r"^ +(✓|✕|○ skipped|✎ todo)(?: (.*?))??(?: \([.0-9]+ ?m?s\))?$");

const FAILURE_MARK: &str = "  ● ";
const FAILURE_OF_FILE: &str = "Test suite failed to run";

pub fn read(output: &str) -> Option<Reading> {
    let mut runs = Vec::new();
    let mut rest = 0;
    if output.contains("Test Suites:") {
        for summary in SUMMARY.matches(output) {
            let span = summary.get(0)?.range();
            let mut run = read_files(&output[rest..span.start]);
            count_tests(
                &mut run,
                &summary[3],
                summary[0].contains(" with tests matching "),
            );
            count_files(&mut run, &summary[1], counts::parse(&summary[2]));
            runs.push(js::checked(run));
            rest = span.end;
        }
    }
    runs.extend(read_without_summary(&output[rest..]));
    counts::sum(runs.into_iter())
}

fn read_without_summary(output: &str) -> Option<Reading> {
    if output.contains("●  process.exit called with ") {
        return Some(js::cut_short(RUNNER, Cutoff::BrokeOff));
    }
    let mut lines = output.lines();
    let found_none = lines.any(|line| line.starts_with("No tests found, exiting with code "));
    found_none.then(|| js::reading(RUNNER))
}

fn count_tests(run: &mut Reading, summary: &str, is_filtered: bool) {
    run.failed = js::count(summary, "failed");
    run.passed = Some(js::count(summary, "passed"));
    run.skipped = js::count(summary, "todo");
    let left_out = js::count(summary, "skipped");
    // Jest calls a test skipped when `-t` leaves it out, so the two cannot be told apart.
    if is_filtered {
        run.filtered = left_out;
        run.skipping.clear();
    } else {
        run.skipped = run.skipped.saturating_add(left_out);
    }
}

fn count_files(run: &mut Reading, summary: &str, total: u32) {
    js::check_passing_suites(run, js::count(summary, "passed"));
    let counts = ["failed", "passed", "skipped"].map(|word| js::count(summary, word));
    let reached = counts.into_iter().fold(0, u32::saturating_add);
    if reached < total && run.cutoff.is_none() {
        run.cutoff = Some(Cutoff::FailFast);
    }
}

fn read_files(output: &str) -> Reading {
    let mut run = js::reading(RUNNER);
    let mut seen = HashSet::new();
    let is_heading = |line: &str| js::indent(line) < 2 && FILE.is_in(line);
    for section in js::sections(output, is_heading) {
        let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
        let Some(found) = FILE.matches(heading).next() else {
            continue;
        };
        let file = js::name([found[2].trim_start_matches("./")]);
        // A long run ends by repeating the files that failed.
        if !seen.insert(file.clone()) {
            continue;
        }
        let passed = read_outline(&mut run, &file, body);
        let status = match &found[1] {
            "PASS" => SuiteStatus::Passed,
            _ => read_failures(&mut run, &file, body),
        };
        js::add_suite(&mut run, &file, status, passed);
    }
    run
}

/// Gives the number of passes, if the file has an outline.
fn read_outline(run: &mut Reading, file: &str, body: &str) -> Option<u32> {
    let mut passed = None;
    // Each open group's indent, and its name with those of the groups around it.
    let mut groups: Vec<(usize, String)> = Vec::new();
    let is_outline = |line: &&str| line.starts_with("  ") && !line.starts_with(FAILURE_MARK);
    for line in body.lines().take_while(is_outline) {
        let indent = js::indent(line);
        while groups.pop_if(|group| group.0 >= indent).is_some() {}
        let place = groups.last().map_or("", |group| group.1.as_str());
        let Some(result) = RESULT.matches(line).next() else {
            groups.push((indent, js::name([place, line])));
            continue;
        };
        let title = result.get(2).map_or("", |title| title.as_str());
        let name = name(file, [place, title]);
        let passed = passed.get_or_insert(0);
        match &result[1] {
            "✓" => {
                *passed += 1;
                run.passing.push(name);
            }
            "✕" => {}
            _ => run.skipping.push(name),
        }
    }
    passed
}

fn read_failures(run: &mut Reading, file: &str, body: &str) -> SuiteStatus {
    let named_before = run.failing.len();
    let mut failed_as_a_whole = false;
    for section in js::sections(body, |line| line.starts_with(FAILURE_MARK)) {
        let trace = js::block(section, 4);
        let (heading, error) = trace.split_once('\n').unwrap_or((trace, ""));
        let title = heading.strip_prefix(FAILURE_MARK).unwrap_or_default();
        let is_log = title == "Console" && error.trim_start().starts_with("console.");
        // Jest's own warnings have a second space after the mark.
        let is_warning = title.starts_with(' ') && !title.starts_with(" › ");
        if title == FAILURE_OF_FILE {
            failed_as_a_whole = true;
        } else if !is_log && !is_warning {
            let name = name(file, title.split(" › "));
            run.failing.push(js::failure(name, error, trace));
        }
    }
    // An `afterAll` hook fails in the same words as an import, but by then tests have run.
    if failed_as_a_whole && run.failing.len() == named_before {
        SuiteStatus::Unloaded
    } else {
        SuiteStatus::Failed
    }
}

fn name<'a>(file: &str, titles: impl IntoIterator<Item = &'a str>) -> String {
    format!("{file} > {}", js::name(titles))
}

#[cfg(test)]
mod tests {
    use crate::domain::{Cutoff, SuiteStatus};
    use crate::gate::readers::js::samples::*;

    const CALC: &str = "test/calc.test.js";

    #[test]
    fn a_test_has_one_name_whether_it_fails_or_passes_in_any_style() {
        for red in ["jest.red", "jest-verbose.red", "jest-verbose.red-colour"] {
            check_fixed(red, "jest-verbose.green");
        }
        check_fixed("jest29-verbose.red", "jest-verbose.green");
        check_fixed("jest-one.red", "jest-one.green");
    }

    #[test]
    fn a_failure_has_its_place_its_values_and_its_own_block() {
        let red = reading("jest.red");
        let divides = &red.failing[0];

        assert_eq!(counts(&red), (2, 5, 2));
        assert_eq!(
            divides.name,
            "test/calc.test.js > calc › division › divides"
        );
        assert!(divides.message.ends_with("Expected: 2 Received: 18"));
        assert!(divides.trace.ends_with("(test/calc.test.js:7:27)"));
    }

    #[test]
    fn a_quiet_run_names_its_files_and_not_its_passes() {
        let red = reading("jest.red");

        assert!(red.passing.is_empty());
        assert_eq!(suites(&red, SuiteStatus::Failed), [CALC]);
        assert_eq!(suites(&red, SuiteStatus::Passed), ["test/text.test.js"]);
    }

    #[test]
    fn skips_and_todos_are_named() {
        let names = ["rounds", "takes roots"].map(|title| format!("{CALC} > calc › {title}"));

        assert_eq!(reading("jest-verbose.green").skipping, names);
    }

    #[test]
    fn only_skips_the_other_tests_and_a_filter_leaves_them_out() {
        let filtered = reading("jest-filter.green");

        assert_eq!(counts(&reading("jest-verbose.only")), (0, 3, 6));
        assert_eq!(counts(&filtered), (0, 1, 0));
        assert_eq!(filtered.filtered, 8);
        assert!(filtered.is_whole());
    }

    #[test]
    fn a_file_that_does_not_load_is_a_suite_and_no_test() {
        let broken = reading("jest.broken");

        assert!(broken.broken && broken.failing.is_empty());
        assert_eq!(broken.cutoff, Some(Cutoff::Collection));
        assert_eq!(suites(&broken, SuiteStatus::Unloaded), [CALC]);
    }

    #[test]
    fn bailing_and_exiting_cut_a_run_short() {
        assert_eq!(reading("jest-bail.red").cutoff, Some(Cutoff::FailFast));
        assert_eq!(reading("jest.exit").cutoff, Some(Cutoff::BrokeOff));
    }

    #[test]
    fn a_hook_fails_the_tests_that_it_is_for() {
        check_fixed("jest-verbose.hook", "jest-verbose.green");
    }

    #[test]
    fn cases_snapshots_and_repeated_titles_are_each_named_once() {
        let odd = reading("jest-verbose.odd");
        let titles = [
            "doubles 1",
            "is twice",
            "matches",
            "has no group",
            "cleaning › fails twice",
        ];

        assert_eq!(
            failing(&odd),
            titles.map(|it| format!("{CALC} > odd › {it}"))
        );
        assert!(odd.failing[2].message.contains(r#"- "b""#));
        assert!(odd.is_whole());
    }

    #[test]
    fn what_a_test_logs_changes_nothing() {
        let noisy = reading("jest.noisy");

        assert_eq!(counts(&noisy), (0, 7, 2));
        assert_eq!(noisy.runner.as_deref(), Some("jest"));
    }

    #[test]
    fn finding_no_file_is_running_no_test() {
        assert_eq!(reading("jest-none.green").ran(), Some(0));
    }

    #[test]
    fn a_long_run_that_repeats_its_failures_has_each_file_once() {
        let long = reading("jest.red-many");

        assert_eq!(long.failing.len(), 2);
        assert_eq!(long.suites.len(), 22);
    }

    #[test]
    fn two_runs_add_up() {
        let both = read(&(output("jest.red") + &output("jest.green"))).unwrap();

        assert_eq!(counts(&both), (2, 12, 4));
    }
}
