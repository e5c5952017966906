//! Mends a block's indents, where it can mean only one thing.

use crate::tools::outline::{Outline, Syntax, indent_of};

const QUOTES: &str = "\"\"\"";
const HEADINGS: &[&str] = &["def ", "async def ", "class "];

/// The code as the file would have it indented.
pub fn fitted(code: &str, file: &Outline) -> String {
    let code = match file.syntax {
        Syntax::Python => with_docstrings_in_line(code),
        _ => code.to_owned(),
    };
    let block = Outline::of(&code, file.syntax);
    let (Some(from), Some(to)) = (step_of(&block), step_of(file)) else {
        return code;
    };
    let is_quoted = file.syntax.quoted_lines(&code);
    let refit = |(line, is_quoted): (&str, bool)| {
        let rest = line.trim_start_matches(from);
        let depth = (line.len() - rest.len()) / from.len();
        if is_quoted {
            line.to_owned()
        } else {
            to.repeat(depth) + rest
        }
    };
    code.split_inclusive('\n')
        .zip(is_quoted)
        .map(refit)
        .collect()
}

/// What a body is indented by, if that is the same throughout.
fn step_of<'text>(outline: &Outline<'text>) -> Option<&'text str> {
    let mut steps = outline.definitions().filter_map(|part| {
        let code = part.members.iter().find(|member| !member.is_prose())?;
        outline.indent(code).strip_prefix(outline.indent(part))
    });
    let first = steps.next().filter(|step| !step.is_empty())?;
    steps.all(|step| step == first).then_some(first)
}

/// Small models often put one space too many before the quotes, and Python then refuses the file.
fn with_docstrings_in_line(code: &str) -> String {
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
            assert_eq!(with_docstrings_in_line(&written), expected);
        }
    }

    #[test]
    fn code_that_python_accepts_stays_as_it_is() {
        for code in [
            "def one():\n     \"\"\"One.\"\"\"\n     return 1\n",
            "def one():\n \"\"\"One.\"\"\"\ndef two():\n return 2\n",
            "def one():\n    \"\"\"One.\"\"\"\n",
        ] {
            assert_eq!(with_docstrings_in_line(code), code);
        }
    }
}
