//! `go test`. It states no counts, and without `-v` it names only the tests that fail.
//!
//! A test is `PACKAGE::FUNCTION`, with its subtests as part of it, and a suite is a package. Go
//! prints each package's output in one piece, and then a line with the package's result.

mod json;
mod package;
#[cfg(test)]
mod tests;

pub use json::runs as json_runs;

use self::package::{Ending, Package};
use super::failure;
use super::lines::{self, Line};
use super::pattern::{Pattern, group};
use super::run::Run;
use crate::domain::{Cutoff, FailedTest};

const SIGNS_OF_A_RUN: &[&str] = &["ok  ", "FAIL ", "[no test files]", "=== RUN "];

/// After the package's name comes a time, `(cached)`, or a remark such as `[build failed]`. Each
/// tab has become four spaces.
static PACKAGE_RESULT: Pattern = Pattern::new(
    r"^(ok|FAIL|\?) {4,}(\S+) +([\d.]+s\b.*|\(cached\).*|\[(?:no test files|\w+ failed)\])$",
);

/// `cart/cart.go:2:13: undefined: price`
static COMPILER_ERROR: Pattern = Pattern::new(r"^(?:vet: )?(\S+\.go:\d+:\d+): (.*)");

pub fn runs(output: &str) -> Vec<Run> {
    if !SIGNS_OF_A_RUN.iter().any(|sign| output.contains(sign)) {
        return Vec::new();
    }
    let lines = lines::split(output);
    let mut runs = Vec::new();
    let mut package = Package::default();
    let mut start = 0;
    for (index, line) in lines.iter().enumerate() {
        // No package has passed while one of its tests is running, so that test has printed this.
        let result = result(line.text)
            .filter(|&(_, ending)| ending == Ending::Failed || !package.is_in_a_test());
        let Some((name, ending)) = result else {
            package.take(line.text, index - start);
            continue;
        };
        runs.push(package.into_run(name, ending, &lines[start..=index]));
        package = Package::default();
        start = index + 1;
    }
    if package.is_in_a_test() {
        runs.push(package.into_run("", Ending::Missing, &lines[start..]));
    }

    // One package whose passes are not counted leaves the sum unknown.
    if runs.iter().any(|run| run.reading.passed.is_none()) {
        for run in &mut runs {
            run.reading.passed = None;
        }
    }
    // The compiler's errors come before the output of any package, and not with their own.
    let mut readings = runs.iter_mut().map(|run| &mut run.reading);
    if let Some(unbuilt) = readings.find(|it| it.cutoff == Some(Cutoff::Build)) {
        unbuilt.failing = compiler_errors(&lines);
    }
    runs
}

fn result(text: &str) -> Option<(&str, Ending)> {
    if !text.starts_with(['o', 'F', '?']) {
        return None;
    }
    let found = PACKAGE_RESULT.first_match(text)?;
    let remark = group(&found, 3);
    let ending = match group(&found, 1) {
        "?" => Ending::NoTestFiles,
        "ok" if remark.contains("[no tests to run]") => Ending::NoTestsRan,
        "ok" => Ending::Passed,
        _ if remark.ends_with(" failed]") => Ending::Unbuilt,
        _ => Ending::Failed,
    };
    Some((group(&found, 2), ending))
}

fn compiler_errors(lines: &[Line]) -> Vec<FailedTest> {
    let mut errors = Vec::new();
    // An error goes on in the indented lines below it.
    for block in lines::blocks(lines, |text| !text.starts_with(' ')) {
        if let Some(found) = COMPILER_ERROR.first_match(block[0].text) {
            errors.push(failure::new(&found[1], &found[2], lines::verbatim(block)));
        }
    }
    errors
}
