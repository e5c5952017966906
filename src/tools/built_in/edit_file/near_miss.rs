//! Finds the text that `old` means when it differs only in ways that a model cannot see or type.
//!
//! Those are spaces at the ends of lines, one indent for the whole block, and look-alike
//! characters. Nothing is matched for merely being similar.

use crate::tools::excerpt::changed_range;

/// What `old` comes to when such differences are passed over.
pub enum NearMiss {
    None,
    /// The file with the one place replaced.
    Once(String),
    /// The first two places, as numbers of lines from 0.
    Twice(usize, usize),
}

pub fn replace(current: &str, old: &str, new: &str) -> NearMiss {
    let lines: Vec<&str> = current.split_inclusive('\n').collect();
    let old_lines: Vec<&str> = old.lines().collect();
    if old.trim().is_empty() {
        return NearMiss::None;
    }
    match first_two(blocks_like(&lines, &old_lines)) {
        (Some(first), Some(second)) => NearMiss::Twice(first, second),
        (Some(first), None) => {
            let block = &lines[first..first + old_lines.len()];
            let Some(rewritten) = rewritten(block, &old_lines, new) else {
                return NearMiss::None;
            };
            let (above, below) = (&lines[..first], &lines[first + block.len()..]);
            NearMiss::Once([above.concat(), rewritten, below.concat()].concat())
        }
        (None, _) => replace_within_a_line(current, old, new),
    }
}

fn first_two<T>(mut places: impl Iterator<Item = T>) -> (Option<T>, Option<T>) {
    (places.next(), places.next())
}

/// Where the file has the lines of `old`, whatever their indents.
fn blocks_like(lines: &[&str], old_lines: &[&str]) -> impl Iterator<Item = usize> {
    let bare = |line: &&str| plain(line.trim());
    let lines: Vec<String> = lines.iter().map(bare).collect();
    let wanted: Vec<String> = old_lines.iter().map(bare).collect();
    (0..lines.len()).filter(move |first| lines[*first..].starts_with(&wanted))
}

/// `new` in the block's own indent and line ends. `None` unless the indents differ by a shift.
fn rewritten(block: &[&str], old_lines: &[&str], new: &str) -> Option<String> {
    let (indent, old_indent) = (shared_indent(block), shared_indent(old_lines));
    let depth = |line: &str, shared: &str| plain(indent_of(line).get(shared.len()..).unwrap_or(""));
    let mut pairs = block.iter().zip(old_lines);
    let is_a_shift = pairs
        .all(|(line, old)| line.trim().is_empty() || depth(line, indent) == depth(old, old_indent));
    if !is_a_shift {
        return None;
    }

    let new_lines: Vec<&str> = new.lines().collect();
    let changed = changed_range(old_lines, &new_lines);
    let kept_below = new_lines.len() - changed.end;
    let line_end = if block[0].ends_with("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let found = block.concat();

    // Lines that only surround the change stay byte for byte.
    let mut text = block[..changed.start].concat();
    for line in &new_lines[changed] {
        if !text.is_empty() && !text.ends_with('\n') {
            text += line_end;
        }
        match old_lines.iter().position(|old| old == line) {
            // So does a line between two changes.
            Some(index) => text += block[index].trim_end_matches(['\r', '\n']),
            None => {
                let line = shifted(line, old_indent, indent)?;
                text += &as_the_file_types_it(&line, &old_lines.concat(), &found);
            }
        }
        text += line_end;
    }
    text += &block[block.len() - kept_below..].concat();
    if !found.ends_with('\n') {
        text.truncate(text.strip_suffix(line_end).map_or(text.len(), str::len));
    }
    Some(text)
}

fn shifted(line: &str, from: &str, to: &str) -> Option<String> {
    if line.trim().is_empty() {
        return Some(String::new());
    }
    if let Some(rest) = line.strip_prefix(from) {
        return Some(format!("{to}{rest}"));
    }
    // It stands further out than the block, and does so by as much in the file.
    let outdent = from.strip_prefix(indent_of(line))?;
    Some(format!(
        "{}{}",
        to.strip_suffix(outdent)?,
        line.trim_start()
    ))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn shared_indent<'text>(lines: &[&'text str]) -> &'text str {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let indents = filled.map(|line| indent_of(line));
    indents.min_by_key(|indent| indent.len()).unwrap_or("")
}

/// For a piece of one line, which can differ only by look-alikes and the spaces after it.
fn replace_within_a_line(current: &str, old: &str, new: &str) -> NearMiss {
    if old.contains('\n') || new.contains('\n') {
        return NearMiss::None;
    }
    // Each look-alike stands for one character, so positions in characters carry over.
    let (text, wanted) = (plain(current), plain(old));
    let (Some(first), Some(last)) = (text.find(&wanted), text.rfind(&wanted)) else {
        return NearMiss::None;
    };
    if first != last {
        let line_of = |at: usize| text[..at].matches('\n').count();
        return NearMiss::Twice(line_of(first), line_of(last));
    }
    let mut letters = current.chars();
    let above: String = letters
        .by_ref()
        .take(text[..first].chars().count())
        .collect();
    let found: String = letters.by_ref().take(wanted.chars().count()).collect();
    let new = as_the_file_types_it(new, old, &found);
    NearMiss::Once([&above, &new, letters.as_str()].concat())
}

/// A look-alike that the model wrongly put into `old` is as wrong in `new`.
fn as_the_file_types_it(new: &str, old: &str, found: &str) -> String {
    let is_a_slip = |letter| old.contains(letter) && !found.contains(letter);
    let mended = |letter| {
        if is_a_slip(letter) {
            plain_letter(letter)
        } else {
            letter
        }
    };
    new.chars().map(mended).collect()
}

fn plain(text: &str) -> String {
    text.chars().map(plain_letter).collect()
}

fn plain_letter(letter: char) -> char {
    match letter {
        '\u{2018}' | '\u{2019}' => '\'',
        '\u{201c}' | '\u{201d}' => '"',
        '\u{2010}'..='\u{2014}' | '\u{2212}' => '-',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => ' ',
        other => other,
    }
}
