//! Cuts output into pieces by its headings and indents. Each piece is a slice of the output.

/// Each line, without its end, and the offset at which it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    text.split_inclusive('\n').map(move |line| {
        let start = next;
        next += line.len();
        (start, line.trim_end_matches('\n'))
    })
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// The text from each heading up to the next. What comes before the first is left out.
pub fn sections(text: &str, mut is_heading: impl FnMut(&str) -> bool) -> Vec<&str> {
    let mut bounds = Vec::new();
    for (start, line) in lines(text) {
        if is_heading(line) {
            bounds.push(start);
        }
    }
    bounds.push(text.len());
    let pairs = bounds.windows(2);
    pairs.map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The first line, and those after it for as long as they are blank or indented this far.
pub fn block(text: &str, min_indent: usize) -> &str {
    let is_outside = |line: &str| !line.trim().is_empty() && indent(line) < min_indent;
    let outside = lines(text).skip(1).find(|(_, line)| is_outside(line));
    let end = outside.map_or(text.len(), |(start, _)| start);
    text[..end].trim_end()
}
