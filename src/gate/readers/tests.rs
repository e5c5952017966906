//! What holds for all readers, and between them.

use std::fs;

use proptest::prelude::*;

use super::samples::{self, output, tally};
use super::{read, read_stated_count};
use crate::domain::{SuiteStatus, text};

/// Every sample by its file's name, as it was captured.
fn all_samples() -> Vec<(String, String)> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/runners");
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.ends_with(".txt") {
            all.push((name, fs::read_to_string(entry.path()).unwrap()));
        }
    }
    all.sort();
    all
}

#[test]
fn the_last_stated_count_wins_over_any_summary() {
    let reading = read("TYPED_LOOP_FAILS=9\nSPINLOOP_FAILS=4\n1 failed in 0.1s").unwrap();

    assert_eq!(reading.failed, 4);
}

#[test]
fn a_summary_is_no_stated_count() {
    assert_eq!(read_stated_count(&output("pytest", "red")), None);
}

#[test]
fn output_that_only_resembles_a_summary_is_not_counted() {
    assert_eq!(read("3 files copied in 2s\nerror: 1 thing"), None);
    assert_eq!(read("3 failed in 2s\nand were sent again"), None);
}

#[test]
fn the_counts_of_two_runners_add_up() {
    let both = output("pytest", "red") + &output("jest", "green");

    let reading = read(&both).unwrap();

    assert_eq!(tally(&reading), (2, Some(6), 2));
    assert_eq!(
        reading.runner.as_deref().map(|it| it.starts_with("pytest")),
        Some(true)
    );
}

#[test]
fn no_runner_takes_the_output_of_the_next_for_its_own() {
    let variants = [
        "pytest",
        "pytest-q",
        "unittest",
        "unittest-v",
        "cargo",
        "nextest",
        "go-v",
    ];
    for first in variants {
        for second in variants {
            let both = output(first, "red") + &output(second, "red");

            assert_eq!(
                tally(&read(&both).unwrap()),
                (4, Some(4), 2),
                "{first}, {second}"
            );
        }
    }
}

#[test]
fn a_runner_that_a_test_runs_is_not_counted() {
    for (outer, printed) in [
        ("pytest", "Found 2 errors.\n"),
        ("cargo", "Found 2 errors.\n"),
        ("nextest-nocapture", "Found 2 errors.\n"),
    ] {
        for inner in ["unittest", "go-v", "jest", "ruff", "pytest", "cargo"] {
            let nested = output(outer, "mixed").replace(printed, &output(inner, "red"));

            let expected = tally(&samples::reading(outer, "mixed"));
            assert_eq!(
                tally(&read(&nested).unwrap()),
                expected,
                "{inner} in {outer}"
            );
        }
    }
}

#[test]
fn a_bare_summary_counts_only_where_no_runner_has_spoken() {
    for variant in ["pytest", "unittest", "cargo-failfast"] {
        let red = output(variant, "red");
        let is_summary = |line: &&str| {
            let starts = ["Ran ", "FAILED (", "test result"];
            line.contains("passed in")
                || line.contains("skipped in")
                || starts.iter().any(|it| line.starts_with(it))
        };
        let summary = red
            .lines()
            .filter(is_summary)
            .collect::<Vec<_>>()
            .join("\n\n");

        assert!(read(&summary).unwrap().failed > 0, "{variant}");
        assert_eq!(
            read(&(output("jest", "green") + &summary)).unwrap().failed,
            0
        );
    }
}

#[test]
fn suites_that_passed_are_listed_only_if_every_runner_lists_them() {
    let both = output("cargo", "green") + &output("pytest-q", "green");

    let reading = read(&both).unwrap();

    assert_eq!(reading.suites_that(SuiteStatus::Passed).count(), 0);
}

#[test]
fn a_long_name_is_cut_alike_whether_its_test_passes_or_fails() {
    let long = format!("test_divides[{}]", "é".repeat(900));
    let reading = |case| read(&output("pytest-v", case).replace("test_divides", &long)).unwrap();

    let name = reading("red").failing.remove(1).name;

    assert!(name.len() < 500 && name.ends_with(']'));
    assert!(reading("green").passing.contains(&name));
}

#[test]
fn every_trace_is_a_piece_of_the_output() {
    for (name, captured) in all_samples() {
        let output = text::plain(&captured);
        for test in read(&output).unwrap_or_default().failing {
            assert!(output.contains(&test.trace), "{name}: {}", test.name);
        }
    }
}

#[test]
fn line_ends_of_windows_change_nothing() {
    for (name, captured) in all_samples() {
        let windows = text::plain(&captured.replace('\n', "\r\n"));

        assert_eq!(read(&windows), read(&text::plain(&captured)), "{name}");
    }
}

#[test]
fn output_that_is_cut_or_mingled_is_read_without_a_panic() {
    let all = all_samples();
    let lines: Vec<&str> = all.iter().flat_map(|(_, text)| text.lines()).collect();
    let pieces = prop::collection::vec((0..lines.len(), 0..30_usize), 0..6);

    proptest!(|(pieces in pieces)| {
        let piece = |&(start, length): &(usize, usize)| lines[start..].iter().take(length).copied();
        let mingled: Vec<&str> = pieces.iter().flat_map(piece).collect();
        let reading = read(&text::plain(&mingled.join("\n"))).unwrap_or_default();
        prop_assert!(reading.passing.is_empty() || reading.names_its_passes());
    });
}
