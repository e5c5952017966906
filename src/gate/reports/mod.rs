//! Reads the JUnit XML reports that a stage writes, so that any test runner can be measured.
//!
//! Only a file that changed while the stage ran is read, or one that [Gradle](gradle) vouches for.
//! A change is told from the file itself, and never by our clock, which a container or a network
//! disk need not share with us.

mod case;
mod entry;
mod failure;
mod files;
mod gradle;
mod junit;
mod names;
mod outcome;
mod tally;
#[cfg(test)]
mod tests;
mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::case::Case;
use self::files::{PathGlob, Stamp};
use self::gradle::UpToDate;
use super::readers;
use crate::domain::{Cutoff, Error, Reading, Result, text};

/// Maven and Gradle write one for each class of tests.
const MAX_FILES: usize = 20_000;

const MAX_TESTS: usize = 500_000;

/// The report files as they were before a stage ran.
pub struct Reports {
    globs: Vec<String>,
    workdir: PathBuf,
    before: BTreeMap<PathBuf, Stamp>,
}

impl Reports {
    /// Refuses a glob that can never match. One that matches nothing yet is fine.
    pub fn check_globs(globs: &[String]) -> Result<()> {
        for glob in globs {
            if let Err(cause) = PathGlob::parse(glob) {
                let problem = format!("`{glob}` is not a glob for reports: {cause}");
                let fix = "give --report a path from the workdir, like 'build/reports/*.xml'";
                return Err(Error::input(problem).help(fix));
            }
        }
        Ok(())
    }

    /// Notes the files that are there already. None is changed or deleted.
    pub fn before_stage(globs: &[String], workdir: &Path) -> Self {
        let before = files::matching(globs, workdir);
        files::let_the_clock_pass(before.values());
        Self {
            globs: globs.to_vec(),
            // The paths of the reports, and those that runners write in them, have no links.
            workdir: workdir.canonicalize().unwrap_or_else(|_| workdir.into()),
            before,
        }
    }

    /// The tests of all the reports that were written since, or `None` if none was.
    ///
    /// `output` is what the stage printed. The error is a clause that names the file and the cause.
    pub fn read_fresh(&self, output: &str) -> Result<Option<Reading>, String> {
        if self.globs.is_empty() {
            return Ok(None);
        }
        let output = text::plain(output);
        let up_to_date = UpToDate::in_output(&output);
        let mut fresh = files::matching(&self.globs, &self.workdir);
        fresh.retain(|path, stamp| {
            self.before.get(path) != Some(stamp) || up_to_date.vouches_for(path)
        });
        if let Some(path) = fresh.keys().nth(MAX_FILES) {
            let cause = format!("the limit is {MAX_FILES} files; narrow the glob");
            return Err(self.unreadable(path, &cause));
        }
        let mut cases = Vec::new();
        let mut has_report = false;
        for path in fresh.keys() {
            let report = read_report(path, &self.workdir);
            if let Some(its_cases) = report.map_err(|cause| self.unreadable(path, &cause))? {
                has_report = true;
                cases.extend(its_cases);
            }
            if cases.len() > MAX_TESTS {
                let cause = format!("the limit is {MAX_TESTS} tests; run fewer in one stage");
                return Err(self.unreadable(path, &cause));
            }
        }
        Ok(has_report.then(|| with_cutoff_from(&output, tally::reading(cases))))
    }

    fn unreadable(&self, path: &Path, cause: &str) -> String {
        let path = path.strip_prefix(&self.workdir).unwrap_or(path).display();
        text::plain(&format!("the report {path} cannot be read: {cause}"))
    }
}

/// No report says that the runner stopped at a failure, and jest-junit's leaves out a file that did
/// not load. Only the output shows that such a report is not whole.
fn with_cutoff_from(output: &str, mut report: Reading) -> Reading {
    if report.is_whole()
        && let Some(printed) = readers::read(output)
        && printed.is_of_tests()
        // After a failed build the failures would be taken for the compiler's errors.
        && printed.cutoff != Some(Cutoff::Build)
    {
        report.broken = printed.broken;
        report.cutoff = printed.cutoff;
    }
    report
}

/// `None` for a file of another kind, such as the coverage that is often written beside a report.
fn read_report(path: &Path, workdir: &Path) -> Result<Option<Vec<Case>>, String> {
    let Some(source) = xml::read_if_junit(path)? else {
        return Ok(None);
    };
    junit::cases(&xml::parse(&source)?, workdir).map(Some)
}
