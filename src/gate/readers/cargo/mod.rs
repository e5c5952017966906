//! `cargo test`, and the compiler's errors when there is nothing to run.
//!
//! A suite is a test binary. A test of the library goes by its path, and a test of any other binary
//! has that binary's name before its path, since two binaries can have tests of one name. With
//! `-q`, cargo names only the tests and the binaries that fail.

mod batch;
mod build;
mod names;
#[cfg(test)]
mod tests;

pub use build::read_build_failure;

use self::batch::Batch;
use super::lines::{self, Line};
use super::outcomes::{self, TestOutcome};
use super::pattern::{Pattern, group};
use super::run::Run;
use super::{counts, failure};
use crate::domain::{Cutoff, Reading, SuiteStatus};

/// `Running unittests src/lib.rs (target/debug/deps/shop-507999230d6984fa)`, or with `-v` the
/// command. A test that exits leaves its line unfinished, so this may not begin one.
static RUNNING: Pattern = Pattern::new(concat!(
    r"   (?:Running (?:(unittests )?(\S+) \(.*|`\S*)[/\\](\w+)-[0-9a-f]{16}(?:\.exe)?[)` ].*",
    r"|(Doc-tests \S+))$",
));

static FAILED_TARGET: Pattern =
    Pattern::new(r"error: (?:doc)?test failed, to rerun pass `(?:-p (\S+) )?--(\w+)(?: (\S+))?`");

/// With `--no-fail-fast`, cargo ends by counting them.
static FAILED_TARGETS: Pattern = Pattern::new(r"^error: \d+ targets? failed:");

/// One test binary, or the doc tests of one crate.
#[derive(Default)]
struct Binary<'a> {
    suite: Option<String>,
    /// What stands before the path of each of its tests.
    prefix: String,
    /// Doc tests run in two batches, and a binary with a harness of its own has none.
    batches: Vec<Batch<'a>>,
    is_announced: bool,
    has_failed: bool,
    stopped_the_run: bool,
    first_line: usize,
    last_line: usize,
}

pub fn runs(output: &str) -> Vec<Run> {
    if !output.contains("running ") && !output.contains("test result: ") {
        return Vec::new();
    }
    let lines = lines::split(output);
    let batches = batch::find_all(&lines);
    if batches.is_empty() {
        return Vec::new();
    }
    let binaries = binaries(&lines, batches);
    let is_framed =
        |binary: &Binary| binary.is_announced || binary.batches.iter().any(Batch::is_framed);
    let is_bare = !binaries.iter().any(is_framed);
    let mut runs = Vec::new();
    for binary in binaries {
        let own_lines = &lines[binary.first_line..=binary.last_line];
        let mut run = Run::new("cargo", own_lines, binary.reading());
        run.is_bare = is_bare;
        runs.push(run);
    }
    runs
}

/// Sorts the batches into binaries, by what cargo says between them.
fn binaries<'a>(lines: &[Line<'a>], batches: Vec<Batch<'a>>) -> Vec<Binary<'a>> {
    let mut binaries: Vec<Binary> = Vec::new();
    let mut batches = batches.into_iter().peekable();
    let mut first_library = None;
    let mut went_on_until = 0;
    let mut index = 0;
    while index < lines.len() {
        let text = lines[index].text;
        if let Some(batch) = batches.next_if(|batch| batch.first_line == index) {
            if !binaries.last().is_some_and(Binary::takes_another_batch) {
                binaries.push(Binary::at(index));
            }
            index = batch.last_line;
            if let Some(binary) = binaries.last_mut() {
                binary.last_line = batch.last_line;
                binary.batches.push(batch);
            }
        } else if let Some(binary) = Binary::announced(text, index, &mut first_library) {
            binaries.push(binary);
        } else if let Some(binary) = binaries.last_mut() {
            binary.note_if_failed(text);
            if text.starts_with("error: ") && FAILED_TARGETS.is_in(text) {
                went_on_until = binaries.len();
            }
        }
        index += 1;
    }
    for binary in &mut binaries[..went_on_until] {
        binary.stopped_the_run = false;
    }
    binaries
}

impl Binary<'_> {
    fn at(line: usize) -> Self {
        Self {
            first_line: line,
            last_line: line,
            ..Self::default()
        }
    }

    fn announced(text: &str, line: usize, first_library: &mut Option<String>) -> Option<Self> {
        if !is_announcement(text) {
            return None;
        }
        let found = RUNNING.first_match(text)?;
        let mut binary = Self::at(line);
        binary.is_announced = true;
        let name = group(&found, 3);
        if name.is_empty() {
            binary.suite = Some(group(&found, 4).to_owned());
            return Some(binary);
        }
        binary.suite = Some(name.to_owned());
        // The further libraries of a workspace have to be told from the first.
        let is_library = found.get(1).is_some() && group(&found, 2).ends_with("lib.rs");
        if !is_library || first_library.get_or_insert_with(|| name.to_owned()) != name {
            binary.prefix = format!("{name}::");
        }
        Some(binary)
    }

    fn takes_another_batch(&self) -> bool {
        let suite = self.suite.as_deref().unwrap_or_default();
        let has_room = self.batches.is_empty() || suite.starts_with("Doc-tests ");
        self.is_announced && !self.has_failed && has_room
    }

    /// Takes in cargo's word that this binary failed, which with `-q` is all that names it.
    fn note_if_failed(&mut self, text: &str) {
        if !is_failure_of_target(text) {
            return;
        }
        let Some(found) = FAILED_TARGET.first_match(text) else {
            return;
        };
        let package = group(&found, 1);
        let kind = group(&found, 2);
        self.has_failed = true;
        // A package's doc tests are the last to run.
        self.stopped_the_run = kind != "doc" || !package.is_empty();
        let target = if kind == "lib" {
            package
        } else {
            group(&found, 3)
        };
        if !self.is_announced && !target.is_empty() {
            let name = target.replace('-', "_");
            self.prefix = format!("{name}::");
            self.suite = Some(name);
        }
    }

    fn reading(&self) -> Reading {
        let stated = counts::sum(self.batches.iter().map(Batch::counts));
        let mut reading = stated.unwrap_or_default();
        if self.stopped_the_run && reading.cutoff.is_none() {
            reading.cutoff = Some(Cutoff::FailFast);
        }
        let tests: Vec<_> = self.batches.iter().flat_map(Batch::tests).collect();
        let printed: Vec<&str> = tests.iter().map(|test| test.name).collect();
        for (test, name) in tests.iter().zip(names::stable(&printed, &self.prefix)) {
            match test.outcome {
                TestOutcome::Passed => reading.passing.push(name),
                TestOutcome::Skipped => reading.skipping.push(name),
                TestOutcome::Failed => {
                    let message = failure::rust_message(test.trace);
                    let trace = lines::verbatim(test.trace);
                    reading.failing.push(failure::new(&name, &message, trace));
                }
            }
        }
        if let Some(name) = &self.suite {
            let suite = outcomes::suite(name, self.status(&reading), reading.passed);
            reading.suites.push(suite);
        }
        reading
    }

    fn status(&self, reading: &Reading) -> SuiteStatus {
        let has_unrun_tests = reading.skipped > 0 || reading.filtered > 0;
        if self.has_failed || reading.failed > 0 || reading.cutoff.is_some() {
            SuiteStatus::Failed
        } else if has_unrun_tests && reading.passed == Some(0) {
            SuiteStatus::Skipped
        } else {
            SuiteStatus::Passed
        }
    }
}

fn is_announcement(text: &str) -> bool {
    text.contains("   Running ") || text.contains("   Doc-tests ")
}

fn is_failure_of_target(text: &str) -> bool {
    text.contains("test failed, to rerun pass `")
}
