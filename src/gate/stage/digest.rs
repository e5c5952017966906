//! Says the most about many failures in the least.
//!
//! Tests that fail at one line nearly always share a cause. So each such group gets one traceback,
//! and its other tests a line each with their values.

use std::sync::LazyLock;

use regex::Regex;

use super::feedback::MAX_FEEDBACK;
use super::traceback::tidied;
use crate::domain::{FailedTest, Reading, test_name, text};

/// A model mends a few causes at a time, and the later groups get theirs when their turn comes.
const TRACEBACKS: usize = 3;
/// What all of them may take together, and one that has other tests in its group.
const TRACEBACK_BYTES: usize = 3600;
const SHARED_TRACEBACK_BYTES: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 200;

/// As in `calc.rs:12` and `File "calc.py", line 12`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"([\w./@:-]*\w\.[A-Za-z]{1,4})(?::|", line )([0-9]+)"#;
    Regex::new(pattern).expect("the pattern is a constant, and tested")
});

/// Paths with these are a library's, or the runner's own.
const FOREIGN_PATHS: &[&str] = &[
    "node_modules/",
    "site-packages/",
    "/lib/python",
    "/rustc/",
    "://",
];

/// Tests that failed at the same place, by their positions in the reading.
struct Group {
    place: Option<String>,
    tests: Vec<usize>,
}

/// `None` unless the reading accounts for every failure.
///
/// Each test's `trace` becomes the lines that the digest has about it, so that they can be left out
/// once the model has heard them. `root` is the workdir.
pub fn digest(reading: &mut Reading, root: &str) -> Option<String> {
    let failing = &reading.failing;
    let is_complete = !failing.is_empty()
        && failing.len() == reading.failed as usize
        && failing.iter().all(|test| !test.trace.trim().is_empty());
    if !is_complete || reading.broken || !reading.is_of_tests() {
        return None;
    }
    for test in &mut reading.failing {
        test.trace = tidied(&test.trace, root);
    }
    let failing = &reading.failing;
    let groups = groups_of(failing);
    let room_for_one = TRACEBACK_BYTES / groups.len().min(TRACEBACKS);

    let mut digest = String::new();
    let mut untold = failing.len();
    for (rank, Group { place, tests }) in groups.iter().enumerate() {
        let first_name = reading.failing[tests[0]].name.clone();
        let mut heading = place.as_ref().map(|place| heading_for(place));
        for &index in tests {
            let test = &mut reading.failing[index];
            let lines = match (index == tests[0], rank < TRACEBACKS) {
                (true, true) if tests.len() == 1 => in_full(test, room_for_one),
                (true, true) => in_full(test, SHARED_TRACEBACK_BYTES),
                (true, false) => on_one_line(&test.name, test),
                (false, _) => on_one_line(short_name(&test.name, &first_name), test),
            };
            if digest.len() + lines.len() > MAX_FEEDBACK {
                return Some(format!("{digest}Failing, and not listed: {untold} more."));
            }
            digest.extend(heading.take());
            digest += &lines;
            test.trace = lines;
            untold -= 1;
        }
    }
    Some(digest)
}

/// A digest without the tests that `is_left_out`, and without a heading that is left with none.
pub fn without(
    feedback: &str,
    reading: &Reading,
    is_left_out: impl Fn(&FailedTest) -> bool,
) -> String {
    let mut rest = feedback.to_owned();
    for test in reading.failing.iter().filter(|test| is_left_out(test)) {
        rest = rest.replacen(&test.trace, "", 1);
    }
    let lines: Vec<&str> = rest.lines().collect();
    let is_bare_heading = |index: usize| {
        let has_a_test = lines.get(index + 1).is_some_and(|it| it.starts_with("- "));
        lines[index].starts_with("At ") && lines[index].ends_with(':') && !has_a_test
    };
    let kept = (0..lines.len()).filter(|index| !is_bare_heading(*index));
    kept.map(|index| lines[index])
        .collect::<Vec<_>>()
        .join("\n")
}

fn heading_for(place: &str) -> String {
    format!("At {place}:\n")
}

fn groups_of(failing: &[FailedTest]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, test) in failing.iter().enumerate() {
        let place = place_of(&test.trace);
        match groups
            .iter_mut()
            .find(|it| place.is_some() && it.place == place)
        {
            Some(group) => group.tests.push(index),
            None => groups.push(Group {
                place,
                tests: vec![index],
            }),
        }
    }
    // A test without a place must not stand under the heading of another.
    groups.sort_by_key(|group| group.place.is_some());
    groups
}

/// The innermost line of the project's own. Python prints that last, and the others first.
fn place_of(trace: &str) -> Option<String> {
    let is_foreign = |path: &str| FOREIGN_PATHS.iter().any(|it| path.contains(it));
    let mut places = PLACE.captures_iter(trace).filter(|it| !is_foreign(&it[1]));
    let mut place = places.next()?;
    if place[1].ends_with(".py") {
        place = places
            .filter(|it| it[1].ends_with(".py"))
            .last()
            .unwrap_or(place);
    }
    Some(format!("{}:{}", &place[1], &place[2]))
}

fn in_full(test: &FailedTest, max_bytes: usize) -> String {
    let trace = text::clip(&test.trace, max_bytes);
    // The values may be in the part that was cut out.
    if trace.contains(test.message.trim()) {
        format!("- {}\n{trace}\n", test.name)
    } else {
        format!("{}{trace}\n", on_one_line(&test.name, test))
    }
}

fn on_one_line(name: &str, test: &FailedTest) -> String {
    let message = test
        .message
        .replacen("AssertionError: assert ", "assert ", 1);
    let message = text::headline(&message, MAX_MESSAGE_CHARS);
    format!("- {name}: {message}\n")
}

/// A further case of the same function goes by its parameters.
fn short_name<'name>(name: &'name str, first: &str) -> &'name str {
    let function = test_name::function(name);
    match name.strip_prefix(function) {
        Some(case) if !case.is_empty() && function == test_name::function(first) => case,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each failure is a name and the line at which it failed.
    fn failing(failures: &[(&str, u32)]) -> Reading {
        let names: Vec<&str> = failures.iter().map(|(name, _)| *name).collect();
        let mut reading = Reading::counting(0, &names);
        for (test, (name, line)) in reading.failing.iter_mut().zip(failures) {
            test.message = format!("wrong {name}");
            test.trace = format!("E wrong {name}\n\nt.py:{line}: Error\n");
        }
        reading
    }

    #[test]
    fn tests_that_fail_at_one_line_share_a_traceback() {
        let mut reading = failing(&[("a[1]", 3), ("b", 9), ("a[2]", 3)]);

        let expected = "At t.py:3:\n- a[1]\nE wrong a[1]\nt.py:3: Error\n- [2]: wrong a[2]\n\
                        At t.py:9:\n- b\nE wrong b\nt.py:9: Error\n";
        assert_eq!(digest(&mut reading, "").unwrap(), expected);
    }

    #[test]
    fn a_group_that_is_left_out_takes_its_heading_with_it() {
        let mut reading = failing(&[("a", 3), ("b", 9)]);
        let whole = digest(&mut reading, "").unwrap();

        let rest = without(&whole, &reading, |test| test.name == "a");

        assert_eq!(rest, "At t.py:9:\n- b\nE wrong b\nt.py:9: Error");
    }

    #[test]
    fn what_does_not_fit_is_counted() {
        let names: Vec<String> = (0..999).map(|n| format!("a[{n}]")).collect();
        let failures: Vec<(&str, u32)> = names.iter().map(|name| (&**name, 3)).collect();

        let told = digest(&mut failing(&failures), "").unwrap();

        let left = 999 - told.matches("\n- ").count();
        assert!(told.ends_with(&format!("not listed: {left} more.")) && left > 0);
    }

    #[test]
    fn failures_that_have_no_tracebacks_get_no_digest() {
        assert_eq!(digest(&mut Reading::counting(1, &["a"]), ""), None);
    }

    #[test]
    fn the_place_is_the_innermost_line_that_is_the_project_s() {
        let python =
            "File \"t.py\", line 3\nFile \"calc.py\", line 8\n/x/site-packages/a.py:1: in f";
        let node = "at a (node_modules/x/a.js:1:1)\nat add (calc.js:8:2)\nat t (t.js:3:1)";

        assert_eq!(place_of(python).unwrap(), "calc.py:8");
        assert_eq!(place_of(node).unwrap(), "calc.js:8");
    }
}
