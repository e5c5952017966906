//! The Markdown that models write in their thoughts, as lines of marked text.
//!
//! A thought is often cut short or still arriving, so a mark that is not closed on its own line
//! stays as it was typed. Underscores never mark anything, because names in code are full of them.

/// A deeper heading is no heading.
const MAX_HEADING_LEVEL: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emphasis {
    None,
    Strong,
    Slanted,
    Code,
    /// A bullet, or the bar beside a quotation.
    Ornament,
}

pub type MarkedLine<'a> = Vec<(Emphasis, &'a str)>;

pub fn lines(text: &str) -> Vec<MarkedLine<'_>> {
    let mut lines = Vec::new();
    let mut is_in_a_block = false;
    for line in text.lines() {
        if line.trim_start().starts_with("```") {
            is_in_a_block = !is_in_a_block;
        } else if is_in_a_block {
            lines.push(vec![(Emphasis::Code, line)]);
        } else {
            lines.push(prose(line));
        }
    }
    lines
}

/// One line without its marks.
pub fn unmarked(line: &str) -> String {
    prose(line).into_iter().map(|(_, words)| words).collect()
}

fn prose(line: &str) -> MarkedLine<'_> {
    if let Some(title) = heading(line) {
        let strong = |(_, words)| (Emphasis::Strong, words);
        return inline(title).into_iter().map(strong).collect();
    }
    let words = line.trim_start();
    let (ornament, rest) = match words.split_once(' ') {
        Some(("-" | "*" | "+", item)) => ("• ", item),
        Some((">", quoted)) => ("│ ", quoted),
        _ => return inline(line),
    };
    let indent = &line[..line.len() - words.len()];
    let mut parts = vec![(Emphasis::None, indent), (Emphasis::Ornament, ornament)];
    parts.extend(inline(rest));
    parts
}

fn heading(line: &str) -> Option<&str> {
    let (marks, title) = line.split_once(' ')?;
    let is_heading =
        (1..=MAX_HEADING_LEVEL).contains(&marks.len()) && marks.bytes().all(|mark| mark == b'#');
    is_heading.then_some(title)
}

fn inline(line: &str) -> MarkedLine<'_> {
    let mut parts = Vec::new();
    let mut written = 0;
    for (start, _) in line.match_indices(['`', '*', '[']) {
        // In `a*b*c` and `f[i](x)` the signs are code.
        let follows_a_word = line[..start].ends_with(|it: char| it.is_alphanumeric() || it == '*');
        if start < written || (follows_a_word && !line[start..].starts_with('`')) {
            continue;
        }
        if let Some((marked, rest)) = marked_start(&line[start..]) {
            parts.push((Emphasis::None, &line[written..start]));
            parts.extend(marked);
            written = line.len() - rest.len();
        }
    }
    parts.push((Emphasis::None, &line[written..]));
    parts.retain(|(_, words)| !words.is_empty());
    parts
}

/// The marked words with which `text` starts, and what follows them.
fn marked_start(text: &str) -> Option<(MarkedLine<'_>, &str)> {
    if let Some(link) = text.strip_prefix('[') {
        let (label, rest) = link.split_once(']')?;
        let (_address, rest) = rest.strip_prefix('(')?.split_once(')')?;
        return Some((around_code(label, Emphasis::Slanted), rest));
    }
    let marks = [
        ("`", Emphasis::Code),
        ("**", Emphasis::Strong),
        ("*", Emphasis::Slanted),
    ];
    let (mark, emphasis) = marks.into_iter().find(|(mark, _)| text.starts_with(mark))?;
    let (words, rest) = text[mark.len()..].split_once(mark)?;
    // In `2 * 3 * 4` and `*.rs or *.py` the stars mark nothing.
    let is_loose = emphasis != Emphasis::Code && words.trim() != words;
    if words.is_empty() || is_loose {
        return None;
    }
    Some((around_code(words, emphasis), rest))
}

/// Code keeps its own look inside other marks.
fn around_code(words: &str, emphasis: Emphasis) -> MarkedLine<'_> {
    let by_turns = [emphasis, Emphasis::Code].into_iter().cycle();
    by_turns.zip(words.split('`')).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_give_way_to_emphasis() {
        let expected = [
            (Emphasis::Strong, "Fix"),
            (Emphasis::None, " "),
            (Emphasis::Code, "a * b"),
            (Emphasis::None, " "),
            (Emphasis::Slanted, "now"),
        ];
        assert_eq!(lines("**Fix** `a * b` *now*"), [expected]);
    }

    #[test]
    fn headings_bullets_and_links_lose_their_marks() {
        assert_eq!(unmarked("## The `plan`"), "The plan");
        assert_eq!(unmarked("  - see [this](http://a)"), "  • see this");
    }

    #[test]
    fn what_only_looks_like_a_mark_stays() {
        let lines = [
            "2 * 3 * 4, a*b*c and f[i](x)",
            "*.rs or *.py",
            "__init__ and snake_case_name",
            "**cut sho",
            "#include é`",
        ];
        for line in lines {
            assert_eq!(unmarked(line), line);
        }
    }

    #[test]
    fn a_block_is_code_even_if_it_never_ends() {
        assert_eq!(lines("```sh\n# **a**"), [[(Emphasis::Code, "# **a**")]]);
    }
}
