//! Text from outside: decoding it, shortening it and making it safe to show.
//!
//! No cut falls inside a character, so none of these can panic on any text.

mod escapes;

pub use escapes::{coloured, plain, plain_keeping_tabs};

/// Only the start of a huge line is cleaned for its headline. This leaves room for the widest
/// characters, and for some colours between them.
const BYTES_PER_SHOWN_CHARACTER: usize = 8;

/// Comparing two names takes the product of their lengths, and no real name is longer than this.
const MAX_COMPARED_BYTES: usize = 80;

/// Decodes a file as people save them: UTF-8 with or without a byte-order mark, or UTF-16 with
/// one. Every kind of line end becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark can be valid UTF-8, but is full of zeros.
    if is_malformed || text.contains('\0') {
        let encoding = encoding.name();
        return Err(format!("it is not valid {encoding} text; save it as UTF-8"));
    }
    if text.contains('\r') {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text.into_owned())
}

/// The first line that has words, made plain and cut to `max` characters.
pub fn headline(text: &str, max: usize) -> String {
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty()).unwrap_or_default();
    let line = plain(head(first, max * BYTES_PER_SHOWN_CHARACTER));
    match line.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// At most the first `bytes` of the text.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` of the text.
pub fn tail(text: &str, bytes: usize) -> &str {
    let start = text.len().saturating_sub(bytes);
    &text[text.ceil_char_boundary(start)..]
}

/// Keeps the head and the tail of a text that is longer than `bytes`, and says what lay between.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let start = head(text, bytes / 2);
    let end = tail(text, bytes / 2);
    let left_out = text.len() - start.len() - end.len();
    format!("{start}{}{end}", gap(left_out))
}

const END_OF_GAP: &str = " bytes left out ...]\n";

/// The line that stands where this many bytes of a text were left out.
pub fn gap(bytes: impl std::fmt::Display) -> String {
    format!("\n[... {bytes}{END_OF_GAP}")
}

/// Whether the text has a line that [`gap`] wrote.
pub fn has_gap(text: &str) -> bool {
    text.contains(END_OF_GAP)
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let comparable = |name: &str| head(name, MAX_COMPARED_BYTES).to_lowercase();
    let name = comparable(name);
    let distance = |candidate: &&str| strsim::damerau_levenshtein(&name, &comparable(candidate));
    let closest = candidates.into_iter().min_by_key(distance)?;
    // With more than a third of it wrong, it is another word.
    let max_distance = (name.len() / 3).max(1);
    (distance(&closest) <= max_distance).then_some(closest)
}

/// Lists at most `max` items: `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, max: usize) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(max);
    let shown: Vec<_> = first.map(|item| item.as_ref().to_owned()).collect();
    let shown = shown.join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// As a code block, whose fence is longer than any in the text, so that the text cannot end it.
pub fn fenced(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0).max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// The text with a mark in the place of each fenced block, for where the diff shows the code.
pub fn without_code(text: &str) -> String {
    let mut lines = Vec::new();
    let mut is_in_a_block = false;
    for line in text.lines() {
        if line.trim_start().starts_with("```") {
            is_in_a_block = !is_in_a_block;
            lines.extend(is_in_a_block.then_some("[code]"));
        } else if !is_in_a_block {
            lines.push(line);
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_way_to_a_mark_even_if_it_never_ends() {
        let text = "First:\n```python\na = 1\n```\nThen:\n```\nb";

        assert_eq!(without_code(text), "First:\n[code]\nThen:\n[code]");
    }

    #[test]
    fn a_mark_line_ends_and_utf16_change_nothing() {
        let saved = "\u{feff}é\r\nb";
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();

        assert_eq!(decode(saved.as_bytes()).unwrap(), "é\nb");
        assert_eq!(decode(&utf16).unwrap(), "é\nb");
    }

    #[test]
    fn another_encoding_is_refused_with_the_fix() {
        assert!(decode(b"caf\xe9").unwrap_err().contains("save it as UTF-8"));
    }

    #[test]
    fn a_headline_is_cut_by_characters() {
        assert_eq!(headline("\n  héllo\nworld", 5), "héllo");
        assert_eq!(headline("\n  héllo\nworld", 2), "hé…");
    }

    #[test]
    fn clipping_keeps_whole_characters_at_both_ends() {
        assert_eq!(clip("ééééé", 6), "é\n[... 6 bytes left out ...]\né");
    }

    #[test]
    fn a_slip_finds_its_word_and_another_word_finds_none() {
        let tools = ["read_file", "edit_file"];

        assert_eq!(nearest("Raed_file", tools), Some("read_file"));
        assert_eq!(nearest("shell", tools), None);
    }
}
