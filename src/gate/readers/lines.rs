//! Lines that know where they stand, so that a stretch of them can be quoted as it was printed.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without the white space at its end.
    pub text: &'a str,
    start: usize,
    output: &'a str,
}

pub fn split(output: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut start = 0;
    for line in output.split_inclusive('\n') {
        lines.push(Line {
            text: line.trim_end(),
            start,
            output,
        });
        start += line.len();
    }
    lines
}

/// The bytes of the output from the first of these lines to the last.
pub fn span(lines: &[Line]) -> Range<usize> {
    match (lines.first(), lines.last()) {
        (Some(first), Some(last)) => first.start..last.start + last.text.len(),
        _ => 0..0,
    }
}

pub fn verbatim<'a>(lines: &[Line<'a>]) -> &'a str {
    let output = lines.first().map_or("", |line| line.output);
    output[span(lines)].trim_end()
}

/// Cuts the lines before each heading. What precedes the first heading is left out.
pub fn blocks<'l, 'a>(
    lines: &'l [Line<'a>],
    is_heading: impl Fn(&str) -> bool,
) -> impl Iterator<Item = &'l [Line<'a>]> {
    let first = lines.iter().position(|line| is_heading(line.text));
    lines[first.unwrap_or(lines.len())..].chunk_by(move |_, next| !is_heading(next.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_quoted_from_its_heading_to_the_next() {
        let lines = split("start\n# a\n é \nb\n\n# c");

        let blocks = blocks(&lines, |line| line.starts_with('#'));

        assert_eq!(
            blocks.map(verbatim).collect::<Vec<_>>(),
            ["# a\n é \nb", "# c"]
        );
    }
}
