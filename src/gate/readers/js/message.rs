//! Puts an error of many lines on one, with its values and without its source or its stack.

use crate::domain::{FailedTest, text};

const MAX_MESSAGE_BYTES: usize = 400;

/// Later lines are mostly the parts of a large value that are as they should be.
const LINES_KEPT_WHOLE: usize = 4;

const DIFFERENCE_MARKS: [&str; 4] = ["-", "+", "Expected", "Received"];

/// Node, vitest and ava each begin the lines of a stack in their own way.
const STACK_MARKS: [&str; 3] = ["at ", "❯ ", "› "];

/// `error` is the part of `trace` that says what went wrong.
pub fn failure(name: String, error: &str, trace: &str) -> FailedTest {
    FailedTest {
        name,
        message: message(error),
        trace: trace.trim_end().to_owned(),
    }
}

fn message(error: &str) -> String {
    let lines = error.lines().map(str::trim);
    let telling = lines.filter(|line| !line.is_empty() && !is_source(line));
    let mut words = Vec::new();
    for (index, line) in telling.enumerate() {
        if index > 0 && STACK_MARKS.iter().any(|mark| line.starts_with(mark)) {
            break;
        }
        let differs = DIFFERENCE_MARKS.iter().any(|mark| line.starts_with(mark));
        if index < LINES_KEPT_WHOLE || differs {
            words.extend(text::head(line, MAX_MESSAGE_BYTES).split_whitespace());
        }
    }
    text::head(&words.join(" "), MAX_MESSAGE_BYTES).to_owned()
}

/// `> 8 | expect(a)`, and the `|   ^` under it.
fn is_source(line: &str) -> bool {
    let after_number = line.trim_start_matches(|it: char| it.is_ascii_digit() || "> ".contains(it));
    after_number.starts_with('|')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_deep_in_a_large_value_is_in_the_message() {
        let error = format!("not equal\n{}- b: 1\n+ b: 2\n", "  a: 0,\n".repeat(500));

        assert!(message(&error).ends_with("- b: 1 + b: 2"));
    }
}
