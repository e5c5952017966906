//! Text from outside: decoding it, shortening it and making it safe to show.

/// Decodes a file as people save them: UTF-8 or UTF-16, with or without a byte-order mark, with any line ends.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, broken) = encoding_rs::UTF_8.decode(bytes);
    if broken || text.contains('\0') {
        return Err(format!(
            "it is not valid {} text; save it as UTF-8",
            encoding.name()
        ));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    })
}

/// Removes escape sequences and control characters. A carriage return keeps what a terminal would end up showing.
pub fn plain(text: &str) -> String {
    clean(text, false, "    ")
}

/// For a model, which has to copy tabs faithfully.
pub fn plain_keeping_tabs(text: &str) -> String {
    clean(text, false, "\t")
}

/// Like [`plain`], but keeps the sequences that only set colours.
pub fn coloured(text: &str) -> String {
    clean(text, true, "    ")
}

fn clean(text: &str, keep_colours: bool, tab: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut line_start = 0;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\n' => {
                out.push(c);
                line_start = out.len();
            }
            '\t' => out.push_str(tab),
            '\r' if !matches!(chars.peek(), None | Some('\n' | '\r')) => out.truncate(line_start),
            '\x1b' => match chars.next_if(|c| *c != '\n') {
                Some('[') => {
                    let parameters: String =
                        std::iter::from_fn(|| chars.next_if(|c| (' '..='?').contains(c))).collect();
                    let last = chars.next_if(|c| ('@'..='~').contains(c));
                    if keep_colours
                        && last == Some('m')
                        && parameters.chars().all(|c| c.is_ascii_digit() || c == ';')
                    {
                        out.extend(["\x1b[", &parameters, "m"]);
                    }
                }
                Some(']' | 'P' | '_' | '^' | 'X') => {
                    while chars.next_if(|c| !"\x07\x1b\n".contains(*c)).is_some() {}
                }
                Some('(' | ')') => drop(chars.next_if(char::is_ascii_alphanumeric)),
                _ => {}
            },
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' => {}
            c if c.is_control() => {}
            c => out.push(c),
        }
    }
    out
}

/// The first line that has words, made plain and cut to `max` characters.
pub fn headline(text: &str, max: usize) -> String {
    let line = text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty())
        .unwrap_or_default();
    let line = plain(head(line, max * 8));
    match line.char_indices().nth(max) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// At most the first `bytes` of the text, ending on a whole character.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most the last `bytes` of the text, starting on a whole character.
pub fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// Keeps the head and tail of a text that is longer than `bytes`.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    let (start, end) = (head(text, bytes / 2), tail(text, bytes / 2));
    format!(
        "{start}\n[... {} bytes left out ...]\n{end}",
        text.len() - start.len() - end.len()
    )
}

/// The candidate that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = head(name, 80).to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| {
            (
                strsim::damerau_levenshtein(&name, &head(candidate, 80).to_lowercase()),
                candidate,
            )
        })
        .filter(|(distance, _)| *distance <= (name.len() / 3).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// `a, b, c and 4 more`.
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>, max: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items
        .by_ref()
        .take(max)
        .map(|item| item.as_ref().to_owned())
        .collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_colours_survive_cleaning() {
        let hostile =
            "a\x1b[2J\x1b]52;c;eA==\x07b\x1b[31mc\x1b]0;t\x1b\\\u{9b}d\x07\r\n10%\r99%\tx";
        assert_eq!(plain(hostile), "abcd\n99%    x");
        assert_eq!(coloured(hostile), "ab\x1b[31mcd\n99%    x");
    }

    #[test]
    fn marks_line_ends_and_utf16_change_nothing() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(decode(&utf16).unwrap(), "é\nb");
        assert_eq!(decode("\u{feff}é\r\nb".as_bytes()).unwrap(), "é\nb");
        assert!(decode(b"caf\xe9").unwrap_err().contains("save it as UTF-8"));
    }
}
