//! Finds the comments with which a model leaves code out, and which would take that code's place.

use std::sync::LazyLock;

use regex::Regex;

/// A comment that stands in for code, such as `# ... rest unchanged ...`.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"^[\s{]*(#|//|/\*|<!--|--|;|\[|\(|\.\.\.|…)[\s(\[.…*]*";
    let some_code = r"(the )?(rest|remaining|remainder|existing|other|previous|everything else)\b";
    let is_left_out = r"(unchanged|the same|as before|omitted|\.\.\.|…)";
    let bare_phrase = r"(rest of (the )?(file|code)|unchanged|same as before)[\s)\].…*/>}-]*$";
    let pattern = format!("(?i){comment}({some_code}.{{0,40}}{is_left_out}|{bare_phrase})");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Parts of a placeholder's words, mostly without the first letter so that either case is found.
/// A line with none of them is not tried, and so a short run never compiles the pattern.
const PLACEHOLDER_FRAGMENTS: &[&str] = &[
    "est",
    "emain",
    "xisting",
    "ther",
    "revious",
    "unchanged",
    "before",
];

/// The first line of `content` that only stands for a part of `current`.
pub fn placeholder_for<'content>(current: &str, content: &'content str) -> Option<&'content str> {
    if current.trim().is_empty() {
        return None;
    }
    // A comment that the file already had is the person's own, however it reads.
    content
        .lines()
        .find(|line| is_placeholder(line) && !current.contains(line.trim()))
}

fn is_placeholder(line: &str) -> bool {
    let mut fragments = PLACEHOLDER_FRAGMENTS.iter();
    fragments.any(|fragment| line.contains(fragment)) && PLACEHOLDER.is_match(line)
}
