//! Tape, which announces each test with a comment, and counts only assertions.
//!
//! It shows no nesting, so a test is named by its title alone. A comment with no assertion under
//! it is no test: it is a group, or something that a test said.

use super::point::{self, Point};
use crate::domain::Reading;
use crate::gate::readers::js;

pub fn is_heading(line: &str) -> bool {
    line.starts_with("# ") && !line.starts_with("# Subtest")
}

pub fn read(run: &mut Reading, stream: &str) {
    for section in js::sections(stream, is_heading) {
        let title = &section.lines().next().unwrap_or_default()["# ".len()..];
        if let Some(title) = title.strip_prefix("SKIP ").or(title.strip_prefix("TODO ")) {
            run.skipping.push(js::name([title]));
            continue;
        }
        let name = js::name([title]);
        let assertions = point::all(section);
        if let Some(first) = assertions.iter().find(|it| it.has_failed()) {
            // The plan and the counts follow the last test.
            let trace = section.rsplit_once("\n\n1..").map_or(section, |it| it.0);
            run.failed += 1;
            run.failing.push(super::failure(name, first, trace));
        } else if assertions.iter().any(is_a_pass) {
            run.passing.push(name);
        } else if !assertions.is_empty() {
            run.skipping.push(name);
        }
    }
}

fn is_a_pass(assertion: &Point) -> bool {
    assertion.is_ok && assertion.excuse.is_none()
}
