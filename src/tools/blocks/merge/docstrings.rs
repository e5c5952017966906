//! Lines a docstring up with the code below it.
//!
//! Small models often put one space too many before the quotes. Python then refuses the whole file,
//! although the block can mean only one thing.

use crate::tools::outline::indent_of;

const QUOTES: &str = "\"\"\"";
const HEADINGS: &[&str] = &["def ", "async def ", "class "];

pub fn realigned(path: &str, code: &str) -> String {
    if !path.ends_with(".py") {
        return code.to_owned();
    }
    let mut lines: Vec<&str> = code.split_inclusive('\n').collect();
    for index in 1..lines.len() {
        if is_one_space_too_deep(lines[index - 1], &lines[index..]) {
            lines[index] = &lines[index][" ".len()..];
        }
    }
    lines.concat()
}

/// Whether `body` begins with a docstring that stands one space right of the statement after it.
fn is_one_space_too_deep(heading: &str, body: &[&str]) -> bool {
    let is_a_heading = HEADINGS.iter().any(|it| heading.trim().starts_with(it));
    if !is_a_heading || !body[0].trim_start_matches(' ').starts_with(QUOTES) {
        return false;
    }
    let mut quotes = 0;
    let mut after_it = body.iter().skip_while(|line| {
        let is_inside = quotes < 2;
        quotes += line.matches(QUOTES).count();
        is_inside || line.trim().is_empty()
    });
    let Some(statement) = after_it.next() else {
        return false;
    };
    let margin = indent_of(statement).len();
    margin > indent_of(heading).len() && indent_of(body[0]).len() == margin + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_docstring_that_is_one_space_too_deep_joins_its_function() {
        for docstring in ["\"\"\"One.\"\"\"", "\"\"\"One.\n\n    Two.\n    \"\"\"\n"] {
            let written = format!("def one():\n     {docstring}\n    return 1\n");

            let expected = format!("def one():\n    {docstring}\n    return 1\n");
            assert_eq!(realigned("a.py", &written), expected);
        }
    }

    #[test]
    fn code_that_python_accepts_stays_as_it_is() {
        for code in [
            "def one():\n     \"\"\"One.\"\"\"\n     return 1\n",
            "def one():\n \"\"\"One.\"\"\"\ndef two():\n return 2\n",
            "def one():\n    \"\"\"One.\"\"\"\n",
        ] {
            assert_eq!(realigned("a.py", code), code);
        }
    }
}
