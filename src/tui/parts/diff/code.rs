//! The look of one line of code in a diff: its number, its sign, its syntax colours, and the
//! words in which it differs from the line that it replaces.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use similar::{ChangeTag, TextDiff};
use unicode_segmentation::UnicodeSegmentation;

use crate::app::view::diff_rows::{CodeRow, Sign};
use crate::domain::text;
use crate::tui::layout;
use crate::tui::parts::highlight::LineColours;
use crate::tui::theme::Theme;

/// The longest character in UTF-8.
const MAX_BYTES_PER_CHAR: usize = 4;

/// Comparing words takes time that grows with the square of their number.
const MAX_COMPARED_WORDS: usize = 200;

/// The part of each line that the pane shows, in characters.
#[derive(Clone, Copy, Default)]
pub struct Columns {
    pub skipped: usize,
    pub width: usize,
}

impl Columns {
    /// A line of a patch, made safe, from its start to at least the pane's right edge.
    pub fn code(self, patch: &str, bytes: &Range<usize>) -> String {
        let code = patch.get(bytes.clone()).unwrap_or_default();
        let max_bytes = MAX_BYTES_PER_CHAR * (self.skipped + self.width);
        layout::safe(text::head(code, max_bytes))
    }
}

/// How the lines with one sign look in a theme.
pub struct SignLook {
    symbol: char,
    line: Style,
    changed_word: Style,
    pub has_syntax_colours: bool,
}

impl SignLook {
    pub fn of(sign: Sign, theme: &Theme) -> Self {
        let (symbol, line, changed_word) = match sign {
            Sign::Added => ('+', theme.added, theme.added_word),
            Sign::Removed => ('-', theme.removed, theme.removed_word),
            Sign::Unchanged => (' ', Style::new(), theme.text),
        };
        Self {
            symbol,
            line,
            changed_word,
            // Without a background to tell added from removed, the text's own colour has to.
            has_syntax_colours: sign == Sign::Unchanged || line.bg.is_some(),
        }
    }
}

pub fn line(
    row: &CodeRow,
    patch: &str,
    colours: Option<&LineColours>,
    columns: Columns,
    theme: &Theme,
) -> Line<'static> {
    let look = SignLook::of(row.sign, theme);
    let code = columns.code(patch, &row.bytes);
    let changed = match &row.counterpart {
        Some(counterpart) => changed_words(&code, &columns.code(patch, counterpart)),
        None => Vec::new(),
    };

    let mut line = Line::from(vec![
        Span::styled(format!("{:>4} ", row.line_number), theme.dim),
        Span::styled(format!("{} ", look.symbol), look.line),
    ]);
    for (byte, character) in code
        .char_indices()
        .skip(columns.skipped)
        .take(columns.width)
    {
        let mut style = look.line;
        if let Some(tone) = colours.and_then(|colours| colours.tone_at(byte)) {
            style = style.patch(tone(theme));
        }
        if changed.iter().any(|word| word.contains(&byte)) {
            style = style.patch(look.changed_word);
        }
        layout::append(&mut line, &code[byte..byte + character.len_utf8()], style);
    }
    // The line's background reaches the right edge.
    line.push_span(Span::styled(" ".repeat(columns.width), look.line));
    line
}

/// The bytes of the words that `line` has and `other` lacks.
fn changed_words(line: &str, other: &str) -> Vec<Range<usize>> {
    let own_words = words(line);
    let other_words = words(other);
    let mut changed = Vec::new();
    let mut start = 0;
    for change in TextDiff::from_slices(&own_words, &other_words).iter_all_changes() {
        let end = start + change.value().len();
        match change.tag() {
            ChangeTag::Insert => continue,
            ChangeTag::Delete => changed.push(start..end),
            ChangeTag::Equal => {}
        }
        start = end;
    }

    // In a line that is mostly rewritten, marks would only be noise.
    let changed_bytes: usize = changed.iter().map(Range::len).sum();
    if changed_bytes * 2 > line.trim().len() {
        changed.clear();
    }
    changed
}

fn words(line: &str) -> Vec<&str> {
    line.split_word_bounds().take(MAX_COMPARED_WORDS).collect()
}
