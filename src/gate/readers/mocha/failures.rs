//! The numbered failures that follow Mocha's summary.
//!
//! ```text
//!   2) calc
//!        division
//!          divides:
//!      AssertionError: 18 == 2
//! ```

use crate::domain::{Cutoff, Reading};
use crate::gate::readers::js;
use crate::gate::readers::pattern::Pattern;

/// `"before each" hook: reset for "divides"`
static HOOK: Pattern =
    Pattern::new(r#"^"((?:before|after) (?:all|each))" hook(?:.*? for "(.*)"$)?"#);

/// The second title of a failure is indented this far, and each later one by two more.
const SECOND_TITLE_INDENT: usize = 7;

/// Reads the text after a summary, and gives the length of the part that is this run's.
pub fn read(run: &mut Reading, text: &str) -> usize {
    let mut number = 1;
    let mut heading = "  1) ".to_owned();
    let sections = js::sections(text, |line| {
        // An error's message is not indented, and may have a numbered list of its own.
        let is_next = number <= run.failed && line.starts_with(&heading);
        if is_next {
            number += 1;
            heading = format!("  {number}) ");
        }
        is_next
    });
    let mut unread = text.len();
    for section in sections {
        let trace = up_to_end_of_stack(section);
        unread = section.len() - trace.len();
        add_failure(run, trace);
    }
    text.len() - unread
}

/// Whatever ran next follows the last failure, after the three blank lines that end the list.
fn up_to_end_of_stack(section: &str) -> &str {
    let stack = section.find("\n      at ").unwrap_or(0);
    let end = section[stack..].find("\n\n\n");
    end.map_or(section, |end| &section[..stack + end])
}

fn add_failure(run: &mut Reading, trace: &str) {
    let (mut titles, error) = split_titles(trace);
    let own = titles.pop().unwrap_or_default();
    let mut own = own.strip_suffix(':').unwrap_or(own);
    // A hook never passes by name, so it stands for the test that it was run for.
    if let Some(hook) = HOOK.matches(own).next() {
        // Mocha leaves the rest of the group's tests out, and does not count them.
        if &hook[1] != "after all" {
            run.cutoff = Some(Cutoff::FailFast);
        }
        let Some(test) = hook.get(2) else {
            return;
        };
        own = test.as_str();
    }
    titles.push(own);
    run.failing
        .push(js::failure(js::name(titles), error, trace));
}

fn split_titles(trace: &str) -> (Vec<&str>, &str) {
    let mut titles = Vec::new();
    for (start, line) in js::lines(trace) {
        if titles.is_empty() {
            titles.push(line.split_once(") ").map_or("", |(_number, title)| title));
        } else if js::indent(line) >= SECOND_TITLE_INDENT + 2 * (titles.len() - 1) {
            titles.push(line.trim_start());
        } else {
            return (titles, &trace[start..]);
        }
    }
    (titles, "")
}
