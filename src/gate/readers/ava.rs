//! AVA. A test is named `FILE › TITLE`, as AVA names it, or by its title if there is one file.
//!
//! It prints a line for each test, a rule, the failures and another rule if any, and the counts.
//! Those leave the passes out when a test has failed, so then the lines are counted.

use std::collections::BTreeSet;

use super::pattern::Pattern;
use super::{counts, js};
use crate::domain::{Cutoff, Reading, SuiteStatus};

const RUNNER: &str = "ava";

const RULE: &str = "  ─\n";

static SUMMARY: Pattern = Pattern::new(concat!(
    r"^  ─\n\n(  `--fail-fast` is on.*\n\n)?",
    r"((?:  \d+ (?:tests?|hooks?|known|uncaught|unhandled) .*\n?)+)",
));

/// Only a slow test has a time.
static PASS: Pattern =
    Pattern::new(r"^  ✔ (\[expected fail\] )?(.*?)(?: \((?:[.0-9]+(?:ms|s|m) ?)+\))?$");

static SKIP: Pattern = Pattern::new(r"^  - (?:\[(?:skip|todo)\] )?(.*)");

/// The title runs into the error's message, so only the failure's own heading shows its end.
static FAILURE: Pattern = Pattern::new(r"^  [✘✖] (?:\[fail\]: |\[unexpected pass\]: )?(.*)");

static UNLOADED: Pattern =
    Pattern::new(r"^  [✘✖] (?:(\S+) exited with a non-zero exit code|No tests found in ([^\s,]+))");

static UNFINISHED: Pattern =
    Pattern::new(r"^  [✘✖] (?:\d+ tests? remaining in |Timed out while |Exiting due to )");

/// `before hook`, `afterEach.always hook for adds`
static HOOK: Pattern = Pattern::new(r"(?:^|› )(?:before|after)(?:Each)?(?:\.always)? hook\b");

/// `  5: test("divides", ...`, and the place above it.
static SOURCE: Pattern = Pattern::new(r"^ +(?:\d+:(?: .*)?|\S+:\d+)$");

pub fn read(output: &str) -> Option<Reading> {
    if !output.contains(RULE) {
        return None;
    }
    let mut runs = Vec::new();
    let mut rest = 0;
    for summary in SUMMARY.matches(output) {
        let span = summary.get(0)?.range();
        let bailed = summary.get(1).is_some();
        runs.push(read_run(&output[rest..span.start], &summary[2], bailed));
        rest = span.end;
    }
    counts::sum(runs.into_iter())
}

fn read_run(output: &str, summary: &str, bailed: bool) -> Reading {
    let (results, failures) = output.rsplit_once(RULE).unwrap_or((output, ""));
    let mut run = js::reading(RUNNER);
    read_results(&mut run, results);

    let tests_that = |verb| count(summary, "test", verb);
    run.failed = tests_that(" failed");
    run.passed = Some(match tests_that(" passed") {
        0 if run.failed > 0 || summary.contains(" failed") => run.passing.len() as u32,
        stated => stated,
    });
    let skipped = [
        tests_that(" skipped"),
        tests_that(" todo"),
        count(summary, "known failure", ""),
    ];
    run.skipped = skipped.into_iter().fold(0, u32::saturating_add);
    read_failures(&mut run, results, failures);

    if bailed || count(summary, "hook", " failed") > 0 {
        run.cutoff = Some(Cutoff::FailFast);
    } else if UNFINISHED.is_in(results) {
        run.cutoff = Some(Cutoff::BrokeOff);
    }
    for found in UNLOADED.matches(results) {
        if let Some(file) = found.get(1).or(found.get(2)) {
            js::add_suite(&mut run, file.as_str(), SuiteStatus::Unloaded, None);
        }
    }
    js::checked(run)
}

/// The number in `1 test failed` or `2 tests failed`.
fn count(summary: &str, noun: &str, verb: &str) -> u32 {
    let one = js::count(summary, &format!("{noun}{verb}"));
    one.max(js::count(summary, &format!("{noun}s{verb}")))
}

fn read_results(run: &mut Reading, results: &str) {
    for skip in SKIP.matches(results) {
        run.skipping.push(js::name([&skip[1]]));
    }
    for pass in PASS.matches(results) {
        let name = js::name([&pass[2]]);
        match pass.get(1) {
            Some(_expected_to_fail) => run.skipping.push(name),
            None => run.passing.push(name),
        }
    }
}

fn read_failures(run: &mut Reading, results: &str, failures: &str) {
    let announced: BTreeSet<String> = FAILURE
        .matches(results)
        .map(|it| it[1].to_owned())
        .collect();
    // Three blank lines part one failure from the next.
    for block in failures.split("\n\n\n\n") {
        let trace = block.trim_start_matches('\n');
        let (heading, body) = trace.split_once('\n').unwrap_or((trace, ""));
        let title = heading.trim();
        let nearest = announced.range(title.to_owned()..).next();
        let was_announced = !title.is_empty() && nearest.is_some_and(|it| it.starts_with(title));
        if was_announced && !HOOK.is_in(title) {
            let is_source = |line: &&str| line.is_empty() || SOURCE.is_in(line);
            let error: Vec<_> = body.lines().skip_while(is_source).collect();
            let failure = js::failure(js::name([title]), &error.join("\n"), trace);
            run.failing.push(failure);
        }
    }
    // A hook with a title of its own looks like a test, and will never pass by name.
    if run.failing.len() > run.failed as usize {
        run.failing.clear();
    }
}

#[cfg(test)]
mod tests {
    use crate::domain::{Cutoff, SuiteStatus};
    use crate::gate::readers::js::samples::*;

    #[test]
    fn a_test_has_one_name_whether_it_fails_or_passes() {
        check_fixed("ava.red", "ava.green");
        check_fixed("ava.red-colour", "ava.green");
    }

    #[test]
    fn passes_are_counted_although_a_red_summary_leaves_them_out() {
        let red = reading("ava.red");

        assert_eq!(counts(&red), (2, 2, 2));
        assert_eq!(red.skipping, ["calc › rounds", "calc › takes roots"]);
    }

    #[test]
    fn a_failure_has_its_values_and_not_its_source() {
        let divides = &reading("ava-one.red").failing[0];

        assert_eq!(divides.name, "divides");
        assert_eq!(
            divides.message,
            "Difference (- actual, + expected): - 18 + 2"
        );
    }

    #[test]
    fn a_name_has_neither_the_error_nor_the_time() {
        let odd = reading("ava.odd");

        assert_eq!(failing(&odd), ["calc › throws", "calc › asserts nothing"]);
        assert!(odd.passing.contains(&"calc › is slow".to_owned()));
        assert_eq!(odd.skipping, ["calc › is known"]);
    }

    #[test]
    fn a_file_that_does_not_load_is_a_suite_and_no_test() {
        let broken = reading("ava.broken");

        assert_eq!(counts(&broken), (0, 1, 0));
        assert_eq!(
            suites(&broken, SuiteStatus::Unloaded),
            ["test/calc.test.js"]
        );
    }

    #[test]
    fn failing_fast_a_hook_and_an_exit_cut_a_run_short() {
        assert_eq!(reading("ava-bail.red").cutoff, Some(Cutoff::FailFast));
        assert_eq!(reading("ava.hook").cutoff, Some(Cutoff::FailFast));
        assert_eq!(reading("ava.exit").cutoff, Some(Cutoff::BrokeOff));
    }

    #[test]
    fn what_a_test_logs_changes_nothing() {
        let noisy = reading("ava.noisy");

        assert_eq!(counts(&noisy), (0, 4, 2));
        assert_eq!(noisy.runner.as_deref(), Some("ava"));
    }
}
