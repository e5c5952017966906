//! Tells how an entry's test went, and whether it is a test at all.
//!
//! Runners make up an entry for a file that does not load, or for a hook that throws. Such an entry
//! is gone once the fault is mended, so taken for a test it would seem to have been deleted.

use super::case::CaseOutcome;
use super::entry::Entry;
use super::{failure, xml};

/// What JUnit, Gradle, gotestsum and Bun call the entry that stands for a whole suite.
const NAMES_FOR_A_SUITE: [&str; 6] = [
    "",
    "initializationError",
    "executionError",
    "classMethod",
    "TestMain",
    "(unhandled error)",
];

/// CTest writes these tests down as skipped, although it counts them as failed.
const CTEST_FAILURES: [&str; 3] = [
    "Unable to find executable",
    "Required Files Missing",
    "Fixture dependency failed",
];

pub fn of(entry: &Entry) -> CaseOutcome {
    let skipped = entry.child("skipped");
    let skip_says = |attribute| skipped.and_then(|skipped| skipped.attribute(attribute));
    // Node reports a failure for a test that is marked as yet to be done.
    if skip_says("type") == Some("todo") {
        return CaseOutcome::Skipped;
    }
    if let Some(fault) = entry.fault() {
        return of_made_up_entry(entry)
            .unwrap_or_else(|| CaseOutcome::Failed(failure::read(entry, fault)));
    }
    if let Some(skipped) = skipped
        && skip_says("message").is_some_and(|reason| CTEST_FAILURES.contains(&reason))
    {
        return CaseOutcome::Failed(failure::read(entry, skipped));
    }
    // GoogleTest and CTest say in an attribute that a test is turned off.
    let status = entry.node.attribute("status");
    if skipped.is_some() || matches!(status, Some("notrun" | "disabled" | "skipped")) {
        return CaseOutcome::Skipped;
    }
    // This is all that pytest writes of a test in which the session was ended.
    if !entry.node.has_attribute("name") {
        return CaseOutcome::Unfinished;
    }
    CaseOutcome::Passed
}

/// `None` for a real test that failed.
fn of_made_up_entry(entry: &Entry) -> Option<CaseOutcome> {
    if entry.is_of_pytest() {
        return of_collection(entry);
    }
    if entry.is_of_node() {
        return of_node_file(entry);
    }
    // Vitest and Surefire call it after its file or class.
    let is_named_as_its_suite = entry.name == entry.class && entry.name == entry.innermost_group();
    if is_named_as_its_suite || NAMES_FOR_A_SUITE.contains(&entry.name.as_str()) {
        return Some(CaseOutcome::Unloaded);
    }
    let is_jest_file = entry.class == "Test suite failed to run";
    let is_mocha_hook = entry.name.starts_with('"') && entry.name.contains("\" hook");
    let is_phpunit_provider = entry.class.is_empty() && entry.name == "Error";
    (is_jest_file || is_mocha_hook || is_phpunit_provider)
        .then_some(CaseOutcome::UnloadedUntraceably)
}

fn of_collection(entry: &Entry) -> Option<CaseOutcome> {
    if entry.fault_message() != "collection failure" {
        return None;
    }
    // A folder whose `conftest.py` fails is spelled like a module, but will be no test's suite.
    let last_part = entry.name.rsplit('.').next()?;
    let is_module = xml::content(entry.fault()?).contains(&format!("{last_part}.py"));
    if is_module || last_part.starts_with("test_") {
        Some(CaseOutcome::Unloaded)
    } else {
        Some(CaseOutcome::UnloadedUntraceably)
    }
}

fn of_node_file(entry: &Entry) -> Option<CaseOutcome> {
    if !entry.groups.is_empty() || entry.fault_message() != "test failed" {
        return None;
    }
    // Older versions do not say which file a test is in.
    if entry.file.is_empty() {
        Some(CaseOutcome::UnloadedUntraceably)
    } else {
        Some(CaseOutcome::Unloaded)
    }
}
