//! Mends a block's indents and spaces, where it can mean only one thing.

use std::collections::HashSet;

use crate::tools::outline::{Outline, Syntax, indent_of};

const PYTHON_STEP: &str = "    ";

/// The code as the file would have it indented.
pub fn fitted(code: &str, file: &Outline) -> String {
    let mut code = code.to_owned();
    if file.syntax == Syntax::Python && step_of(file).is_none_or(|step| step == PYTHON_STEP) {
        code = without_stray_indents(&code).unwrap_or(code);
    }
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

/// A small model doubles spaces as it copies a line, even inside a string. Such a line stays as it
/// was, unless spaces are all that the model has changed.
pub fn without_stray_spaces(new: &str, old: &str) -> String {
    let old_lines: HashSet<&str> = old.lines().collect();
    let as_it_was = |line: &str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        let squeezed = format!("{}{}", indent_of(line), words.join(" "));
        let is_miscopied = !old_lines.contains(line) && old_lines.contains(&*squeezed);
        if is_miscopied {
            squeezed + "\n"
        } else {
            format!("{line}\n")
        }
    };
    let mended: String = new.lines().map(as_it_was).collect();
    if mended.trim() == old.trim() {
        return new.to_owned();
    }
    mended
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

/// A small model adds a space or two to some indents, and Python then refuses the whole file.
///
/// `None` unless it has done so, and taking them away leaves each body inside its heading.
fn without_stray_indents(code: &str) -> Option<String> {
    let step = PYTHON_STEP.len();
    let mut mended = String::new();
    let mut has_strayed = false;
    let mut depth_of_heading = None;
    for (line, is_quoted) in code
        .split_inclusive('\n')
        .zip(Syntax::Python.quoted_lines(code))
    {
        if is_quoted || line.trim().is_empty() {
            mended += line;
            continue;
        }
        let spaces = line.len() - line.trim_start_matches(' ').len();
        let (depth, stray) = (spaces / step, spaces % step);
        if let Some(outer) = depth_of_heading {
            if depth <= outer {
                return None;
            }
            has_strayed |= stray > 0;
        }
        let is_a_heading = line.trim_end().ends_with(':') && !line.trim().starts_with('#');
        depth_of_heading = is_a_heading.then_some(depth);
        mended += &line[stray..];
    }
    has_strayed.then_some(mended)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_spaces_go_from_indents_but_not_from_strings() {
        let written = "def f():\n     '''A\n     b'''\n    if a:\n          return 1\n";

        let expected = "def f():\n    '''A\n     b'''\n    if a:\n        return 1\n";
        assert_eq!(without_stray_indents(written).unwrap(), expected);
    }

    #[test]
    fn doubled_spaces_count_only_where_they_are_the_whole_change() {
        let old = "a = ' '\nb = 1\n";

        let beside_a_change = without_stray_spaces("a  = '  '\nb = 2\n", old);
        let alone = without_stray_spaces("a = '  '\nb = 1\n", old);

        assert_eq!(beside_a_change, "a = ' '\nb = 2\n");
        assert_eq!(alone, "a = '  '\nb = 1\n");
    }

    #[test]
    fn a_narrow_indent_and_a_line_that_is_aligned_have_not_strayed() {
        for code in [
            "    def f():\n      return 1\n",
            "def f():\n    g(1,\n      2)\n",
        ] {
            assert_eq!(without_stray_indents(code), None);
        }
    }
}
