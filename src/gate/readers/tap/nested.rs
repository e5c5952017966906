//! TAP in which a test is a subtest, or a result outside any. It is named `GROUP › TITLE`.
//!
//! The results directly in a subtest are its assertions. The `tap` command makes a subtest of each
//! file too. That is a suite, and a test only if it has assertions of its own.

use super::point::Point;
use crate::domain::{Reading, SuiteStatus};
use crate::gate::readers::js;

/// What is directly in one subtest.
#[derive(Clone, Copy, Default)]
struct Contents<'a> {
    first_failure: Option<&'a Point<'a>>,
    has_pass: bool,
    has_skip: bool,
    has_subtest: bool,
}

pub fn read(run: &mut Reading, points: &[Point]) {
    let titles: Vec<_> = points.iter().map(|it| (it.indent, &*it.title)).collect();
    let mut contents = vec![Contents::default(); points.len()];
    for (index, (point, place)) in points.iter().zip(js::place(&titles)).enumerate() {
        let is_subtest = place.is_group || (point.is_timed && point.excuse.is_none());
        if let Some(group) = place.group {
            contents[group].add(point, is_subtest);
        }
        let is_outermost = place.group.is_none();
        let may_be_file = is_outermost && js::is_script(&point.title);
        let has_crashed = point.has_failed() && point.field("exitCode").is_some();
        if may_be_file && has_crashed && !place.is_group {
            js::add_suite(run, &place.name, SuiteStatus::Unloaded, None);
        } else if may_be_file && is_subtest {
            add_file(run, place.name, point, contents[index]);
        } else if is_subtest {
            add_subtest(run, place.name, point, contents[index]);
        } else if point.excuse.is_some() {
            run.skipping.push(place.name);
        } else if is_outermost {
            add_result(run, place.name, point);
        }
    }
}

fn add_result(run: &mut Reading, name: String, point: &Point) {
    if point.is_ok {
        run.passing.push(name);
    } else {
        let failure = js::failure(name, &point.error(), point.text);
        run.failed += 1;
        run.failing.push(failure);
    }
}

fn add_subtest(run: &mut Reading, name: String, point: &Point, contents: Contents) {
    if point.has_failed() {
        run.failed += 1;
        if let Some(first) = contents.first_failure {
            run.failing.push(super::failure(name, first, first.text));
        }
    } else if point.excuse.is_some() || contents.has_only_skips() {
        run.skipping.push(name);
    } else {
        run.passing.push(name);
    }
}

fn add_file(run: &mut Reading, name: String, point: &Point, contents: Contents) {
    let status = if point.has_failed() {
        SuiteStatus::Failed
    } else if contents.has_pass || contents.has_subtest {
        SuiteStatus::Passed
    } else {
        SuiteStatus::Skipped
    };
    js::add_suite(run, &name, status, None);
    if contents.has_pass {
        add_subtest(run, name, point, contents);
    } else if contents.first_failure.is_some() {
        // This may be an error outside any test, and then the file will never pass by name.
        run.failed += 1;
    }
}

impl<'a> Contents<'a> {
    fn add(&mut self, point: &'a Point<'a>, is_subtest: bool) {
        if is_subtest {
            self.has_subtest = true;
        } else if point.has_failed() {
            self.first_failure.get_or_insert(point);
        } else if point.excuse.is_none() {
            self.has_pass = true;
        } else {
            self.has_skip = true;
        }
    }

    fn has_only_skips(self) -> bool {
        self.has_skip && !self.has_pass && !self.has_subtest
    }
}
