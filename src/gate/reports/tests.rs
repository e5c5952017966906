//! Reads real reports. `tests/fixtures/reports/README.md` says what wrote them.

use std::fs;
use std::os::unix::fs::symlink;

use tempfile::TempDir;

use super::*;
use crate::domain::{Cutoff, SuiteStatus, test_name};

/// Each producer, with its name for the test that subtracts and its message when that fails.
const PRODUCERS: [(&str, &str, &str); 13] = [
    (
        "bun",
        "calc.test.js > calc > subtracts",
        "expect(received).toBe(expected) Expected: 2 Received: 8",
    ),
    ("ctest", "subtracts", "expected 2, got 8"),
    (
        "gotestsum",
        "calc::TestSubtracts",
        "calc_test.go:4: expected 2, got 8",
    ),
    (
        "gradle",
        "calc.CalcTest::subtracts",
        "java.lang.AssertionError: expected:<2> but was:<8>",
    ),
    (
        "jest",
        "calc subtracts",
        "Error: expect(received).toBe(expected) // Object.is equality Expected: 2 Received: 8",
    ),
    (
        "maven",
        "calc.CalcTest::subtracts",
        "expected:<2> but was:<8>",
    ),
    (
        "mocha",
        "calc::subtracts",
        "8 == 2 + expected - actual -8 +2 AssertionError [ERR_ASSERTION]: 8 == 2",
    ),
    (
        "nextest",
        "calc::tests::subtracts",
        "assertion `left == right` failed left: 8 right: 2",
    ),
    ("node", "calc.test.js > calc > subtracts", "8 == 2"),
    (
        "phpunit",
        "App.CalcTest::testSubtracts",
        "Failed asserting that 8 is identical to 2.",
    ),
    ("pytest", "tests.test_calc::test_subtracts", "assert 8 == 2"),
    (
        "rspec",
        "spec.calc_spec::Calc subtracts",
        "expected: 2 got: 8 (compared using ==)",
    ),
    (
        "vitest",
        "calc.test.js::calc > subtracts",
        "expected 8 to be 2 // Object.is equality",
    ),
];

fn sample_path(name: &str) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    root.join(format!("tests/fixtures/reports/{name}.xml"))
}

fn sample_text(name: &str) -> String {
    fs::read_to_string(sample_path(name)).unwrap()
}

fn sample(name: &str) -> Reading {
    let cases = read_report(&sample_path(name), Path::new("/home/user/calc"));
    tally::reading(cases.unwrap().unwrap())
}

/// Passed, failed and skipped.
fn counts(reading: &Reading) -> (u32, u32, u32) {
    (reading.passed.unwrap(), reading.failed, reading.skipped)
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn watch(&self, glob: &str) -> Reports {
        Reports::before_stage(&[glob.to_owned()], self.0.path())
    }
}

fn read_written(bytes: impl AsRef<[u8]>) -> Result<Option<Reading>, String> {
    let folder = Folder::new();
    let reports = folder.watch("*.xml");
    folder.write("junit.xml", bytes);
    reports.read_fresh("")
}

/// How many passes the glob finds, when a report of four is written at each of the paths.
fn passes_found(glob: &str, paths: &[&str]) -> Option<u32> {
    let folder = Folder::new();
    let reports = folder.watch(glob);
    for path in paths {
        folder.write(path, sample_text("gradle.green"));
    }
    reports.read_fresh("").unwrap()?.passed
}

#[test]
fn every_producer_s_failure_has_its_name_and_its_values() {
    for (producer, name, message) in PRODUCERS {
        let red = sample(&format!("{producer}.red"));

        let failure = red.failing.iter().find(|test| test.name == name);

        let failure = failure.unwrap_or_else(|| panic!("{producer}: {:?}", red.failing));
        assert_eq!(failure.message, message, "{producer}");
        assert!(failure.trace.contains('8'), "{producer}");
    }
}

#[test]
fn every_producer_s_tests_keep_their_names_when_they_come_to_pass() {
    for (producer, _name, _message) in PRODUCERS {
        let red = sample(&format!("{producer}.red"));
        let green = sample(&format!("{producer}.green"));

        // Nextest leaves what is ignored out of its report.
        let skipped = u32::from(producer != "nextest");
        assert_eq!(counts(&red), (2, 2, skipped), "{producer}");
        assert_eq!(counts(&green), (4, 0, skipped), "{producer}");
        assert!(
            red.is_whole() && green.is_whole() && green.is_from_report(),
            "{producer}"
        );
        for name in red.failing_tests() {
            assert!(green.passing.iter().any(|pass| pass == name), "{name}");
        }
    }
}

#[test]
fn google_test_and_junit_5_count_tests_and_not_assertions() {
    assert_eq!(counts(&sample("gtest.red")), (2, 2, 1));
    assert_eq!(counts(&sample("junit5.red")), (2, 2, 1));
}

#[test]
fn a_suite_that_does_not_load_is_no_test_and_is_later_seen_to_pass() {
    for producer in [
        "bun",
        "gotestsum",
        "gradle",
        "maven",
        "node",
        "pytest",
        "vitest",
    ] {
        let broken = sample(&format!("{producer}.broken"));
        let green = sample(&format!("{producer}.green"));

        let unloaded = Vec::from_iter(broken.suites_that(SuiteStatus::Unloaded));

        assert_eq!(counts(&broken), (0, 0, 0), "{producer}");
        assert_eq!(broken.cutoff, Some(Cutoff::Collection), "{producer}");
        assert_eq!(unloaded.len(), 1, "{producer}");
        let later = green
            .suite(unloaded[0])
            .map(|suite| (suite.status, suite.passed));
        assert_eq!(later, Some((SuiteStatus::Passed, Some(4))), "{producer}");
    }
}

#[test]
fn an_entry_that_no_later_report_will_name_is_neither_a_test_nor_a_suite() {
    for name in ["jest.broken", "mocha.hook", "phpunit.provider"] {
        let reading = sample(name);

        assert!(reading.broken, "{name}");
        assert_eq!(reading.suites_that(SuiteStatus::Unloaded).count(), 0);
        assert!(reading.failing_tests().all(|test| test.contains("::test")));
    }
}

#[test]
fn a_vitest_hook_that_throws_is_a_fault_of_its_file() {
    let reading = sample("vitest.hook");

    assert_eq!(counts(&reading), (1, 0, 1));
    assert_eq!(reading.suites[0].status, SuiteStatus::Unloaded);
}

#[test]
fn a_retried_test_counts_once_and_by_its_last_try() {
    for name in ["maven.reruns", "pytest.reruns"] {
        let reading = sample(name);

        assert_eq!(counts(&reading), (1, 1, 0), "{name}");
        assert!(reading.passing[0].ends_with("wobbles"), "{name}");
    }
}

#[test]
fn subtests_clean_ups_and_expected_failures_add_no_failed_test() {
    assert_eq!(counts(&sample("pytest.odd")), (0, 2, 2));
    assert_eq!(counts(&sample("node.odd")), (1, 0, 1));
}

#[test]
fn a_go_test_fails_with_the_message_of_its_subtest() {
    let failure = &sample("gotestsum.red").failing[1];

    assert_eq!(failure.name, "calc::TestDivides");
    assert_eq!(failure.message, "calc_test.go:6: division by zero");
}

#[test]
fn a_session_that_a_test_ends_has_broken_off() {
    let reading = sample("pytest.exit");

    assert_eq!(counts(&reading), (1, 0, 0));
    assert_eq!(reading.cutoff, Some(Cutoff::BrokeOff));
}

#[test]
fn a_program_that_ctest_cannot_find_has_failed() {
    assert_eq!(counts(&sample("ctest.broken")), (0, 5, 0));
}

#[test]
fn a_phpunit_data_set_is_a_case_of_its_function() {
    let name = &sample("phpunit.red").passing[0];

    assert_eq!(test_name::function(name), "App.CalcTest::testMultiplies");
}

#[test]
fn an_exception_is_named_with_its_message() {
    let message = &sample("maven.red").failing[1].message;

    assert_eq!(message, "java.lang.ArithmeticException: / by zero");
}

#[test]
fn colours_are_taken_out_however_they_are_spelled() {
    assert_eq!(sample("maven.reruns").failing[0].message, "never works");
    assert_eq!(sample("pytest.colour").failing[0].trace.find("#x1B"), None);
}

#[test]
fn a_key_in_a_failure_is_hidden_as_it_is_in_output() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let report = sample_text("gradle.red").replace("by zero", &key);

    let reading = read_written(report).unwrap().unwrap();

    assert_eq!(reading.failed, 2);
    assert!(!format!("{reading:?}").contains(&key));
}

#[test]
fn a_failure_that_only_the_totals_show_is_not_lost() {
    let report = sample_text("gradle.green").replace("errors=\"0\"", "errors=\"1\"");

    assert!(read_written(report).unwrap().unwrap().broken);
}

#[test]
fn a_report_from_before_the_stage_is_ignored_and_left_alone() {
    let folder = Folder::new();
    folder.write("old.xml", sample_text("gradle.red"));
    let reports = folder.watch("*.xml");
    assert_eq!(reports.read_fresh(""), Ok(None));

    folder.write("new.xml", sample_text("gradle.green"));

    assert_eq!(reports.read_fresh(""), Ok(Some(sample("gradle.green"))));
    assert!(folder.0.path().join("old.xml").exists());
}

#[test]
fn a_report_that_is_at_once_written_again_with_the_same_bytes_counts() {
    let folder = Folder::new();
    let report = sample_text("gradle.green");
    folder.write("junit.xml", &report);

    for _stage in 0..10 {
        let reports = folder.watch("junit.xml");
        folder.write("junit.xml", &report);

        assert!(reports.read_fresh("").unwrap().is_some());
    }
}

#[test]
fn an_old_report_counts_only_for_a_task_that_gradle_calls_up_to_date() {
    let output = include_str!("../../../tests/fixtures/reports/gradle.up-to-date.txt");
    let folder = Folder::new();
    folder.write("settings.gradle", "");
    folder.write(
        "core/build/test-results/test/a.xml",
        sample_text("gradle.green"),
    );
    for other in [
        "build/test-results/test",
        "app/build/test-results/test",
        "core/build/test-results/slow",
    ] {
        folder.write(&format!("{other}/a.xml"), sample_text("gradle.red"));
    }
    let reports = folder.watch("**/*.xml");
    let counts_after = |output| counts(&reports.read_fresh(output).unwrap().unwrap());

    assert_eq!(counts_after(output), (4, 0, 1));
    assert_eq!(counts_after("> Task :libs:core:test UP-TO-DATE"), (4, 0, 1));
    assert_eq!(counts_after("> Task :test UP-TO-DATE"), (2, 2, 1));
    assert_eq!(reports.read_fresh("> Task :core:test SKIPPED"), Ok(None));
}

#[test]
fn a_glob_is_followed_as_a_shell_would() {
    let paths = ["a/out/x.xml", "b/c/out/y.xml", ".hidden/out/z.xml"];

    assert_eq!(passes_found("**/out/*.xml", &paths), Some(12));
    assert_eq!(passes_found("./{a,b}/out/*.xml", &paths), Some(4));
    assert_eq!(passes_found("a/../b/**", &paths), Some(4));
    assert_eq!(passes_found("b", &paths), Some(4));
    assert_eq!(passes_found("*.xml", &paths), None);
}

#[test]
fn a_file_that_is_reached_by_several_paths_counts_once() {
    let folder = Folder::new();
    let reports = folder.watch("**/*.xml");
    folder.write("a.xml", sample_text("gradle.green"));
    symlink("a.xml", folder.0.path().join("latest.xml")).unwrap();
    symlink(".", folder.0.path().join("circle")).unwrap();

    assert_eq!(reports.read_fresh("").unwrap().unwrap().passed, Some(4));
}

#[test]
fn files_of_other_kinds_are_passed_over() {
    let folder = Folder::new();
    let reports = folder.watch("*");
    folder.write("coverage.xml", "<!DOCTYPE report>\n<report/>");
    folder.write("output.txt", "Tests run: 5");

    assert_eq!(reports.read_fresh(""), Ok(None));
}

#[test]
fn a_bad_glob_is_refused_and_one_that_matches_nothing_is_not() {
    for glob in ["", "out/[.xml", "{a,b", "~/out.xml"] {
        assert!(Reports::check_globs(&[glob.to_owned()]).is_err(), "{glob}");
    }
    assert!(Reports::check_globs(&["/no/such/**/*.xml".to_owned()]).is_ok());
}

#[test]
fn a_report_reads_the_same_however_it_was_saved() {
    let clean = sample_text("gradle.red").replace("adds", "addé");
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = clean.replace("UTF-8", "ISO-8859-1");
    let latin = latin.chars().map(|letter| letter as u8).collect();
    let with_controls = clean.replace("by zero", "by \0\x1b[1mzero&#x1b;[0m");

    for saved in [
        marked.into_bytes(),
        utf16,
        latin,
        with_controls.into_bytes(),
    ] {
        assert_eq!(read_written(saved), Ok(read_written(&clean).unwrap()));
    }
}

#[test]
fn a_damaged_report_is_an_error_that_names_the_file_and_the_cause() {
    let whole = sample_text("gradle.red");
    let damaged = [
        (String::new(), "it is empty"),
        (whole.replace("</testsuite>", ""), "it is cut short"),
        (
            whole.replacen("</testcase>", "", 1),
            "it is not well-formed",
        ),
        (format!("> npm test\n{whole}"), "it does not begin with"),
        (
            "<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite/>".into(),
            "it has a DOCTYPE",
        ),
    ];
    for (report, cause) in damaged {
        let error = read_written(report).unwrap_err();

        let expected = format!("the report junit.xml cannot be read: {cause}");
        assert!(error.starts_with(&expected), "{error}");
    }
}

#[test]
fn suites_may_be_nested_up_to_the_limit() {
    let nested = |depth| "<testsuite>".repeat(depth) + &"</testsuite>".repeat(depth);

    assert!(read_written(nested(64)).is_ok());
    assert!(
        read_written(nested(65))
            .unwrap_err()
            .contains("limit of 64")
    );
    assert!(
        read_written(nested(20_000))
            .unwrap_err()
            .contains("limit of 64")
    );
}

#[test]
fn a_report_over_the_limit_of_size_is_refused() {
    let folder = Folder::new();
    let reports = folder.watch("junit.xml");
    folder.write("junit.xml", "<testsuite>");
    let file = fs::File::options()
        .write(true)
        .open(folder.0.path().join("junit.xml"));
    file.unwrap().set_len(1 << 30).unwrap();

    assert!(
        reports
            .read_fresh("")
            .unwrap_err()
            .contains("limit of 64 MiB")
    );
}
