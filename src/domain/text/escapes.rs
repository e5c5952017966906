//! Takes out of a text whatever could command a terminal or disguise what the text says.
//!
//! Each line is parsed by itself, so a sequence that is never finished costs at most the rest of
//! its line. Output is often clipped in the middle of one.

use anstyle_parse::{DefaultCharAccumulator, Params, Parser, Perform};

const ESCAPE: char = '\x1b';

/// A terminal's cells cannot hold a tab.
const TAB_AS_SPACES: &str = "    ";

/// Removes escape sequences and control characters. Of a line that redraws itself after a
/// carriage return, as a progress bar does, only the last drawing stays.
pub fn plain(text: &str) -> String {
    clean(text, Kept::Nothing)
}

/// Like [`plain`], for a model, which has to copy tabs faithfully.
pub fn plain_keeping_tabs(text: &str) -> String {
    clean(text, Kept::Tabs)
}

/// Like [`plain`], but keeps the sequences that only set colours.
pub fn coloured(text: &str) -> String {
    clean(text, Kept::Colours)
}

/// What stays besides the characters that show.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Nothing,
    Tabs,
    Colours,
}

fn clean(text: &str, kept: Kept) -> String {
    let mut cleaner = Cleaner {
        cleaned: String::with_capacity(text.len()),
        kept,
    };
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            cleaner.cleaned.push('\n');
        }
        cleaner.add_line(last_drawing(line));
    }
    cleaner.cleaned
}

fn last_drawing(line: &str) -> &str {
    let line = line.trim_end_matches('\r');
    line.rsplit_once('\r').map_or(line, |(_, last)| last)
}

struct Cleaner {
    cleaned: String,
    kept: Kept,
}

impl Cleaner {
    fn add_line(&mut self, line: &str) {
        // Most lines have no sequence, and need no parser.
        if !line.contains(ESCAPE) {
            for character in line.chars() {
                self.add_character(character);
            }
            return;
        }
        let mut parser = Parser::<DefaultCharAccumulator>::new();
        for byte in line.bytes() {
            parser.advance(self, byte);
        }
    }

    fn add_character(&mut self, character: char) {
        match character {
            '\t' if self.kept == Kept::Tabs => self.cleaned.push('\t'),
            '\t' => self.cleaned.push_str(TAB_AS_SPACES),
            // These reverse the direction of the text, so that code can read as what it is not.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            // A byte-order mark.
            '\u{feff}' => {}
            _ if character.is_control() => {}
            _ => self.cleaned.push(character),
        }
    }
}

/// The parser reports every other sequence to a method that does nothing.
impl Perform for Cleaner {
    fn print(&mut self, character: char) {
        self.add_character(character);
    }

    fn execute(&mut self, control: u8) {
        self.add_character(control.into());
    }

    fn csi_dispatch(&mut self, codes: &Params, marks: &[u8], is_overlong: bool, action: u8) {
        let sets_colours = action == b'm' && marks.is_empty() && !is_overlong;
        // Codes with colons, as for a curly underline, are not plain colours.
        let is_simple = codes.iter().all(|parts| parts.len() == 1);
        if self.kept == Kept::Colours && sets_colours && is_simple {
            let codes: Vec<_> = codes.iter().flatten().map(u16::to_string).collect();
            self.cleaned += &format!("{ESCAPE}[{}m", codes.join(";"));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// It clears the screen, sets the clipboard, turns red, sets the title and rings.
    const COMMANDS: &str = "a\x1b[2J\x1b]52;c;eA==\x07b\x1b[31mc\x1b]0;t\x1b\\\u{9b}d\x07";

    #[test]
    fn plain_text_has_no_sequences() {
        assert_eq!(plain(COMMANDS), "abcd");
    }

    #[test]
    fn coloured_text_has_only_those_that_set_colours() {
        assert_eq!(coloured(COMMANDS), "ab\x1b[31mcd");
        assert_eq!(coloured("\x1b[1;38;5;9mé\x1b[>4;2m"), "\x1b[1;38;5;9mé");
    }

    #[test]
    fn a_redrawn_line_keeps_its_last_drawing() {
        assert_eq!(plain("a\r\n10%\r99%\r"), "a\n99%");
    }

    #[test]
    fn a_tab_becomes_spaces_except_for_a_model() {
        for line in ["a\tb", "\x1b[Ka\tb"] {
            assert_eq!(plain(line), "a    b");
            assert_eq!(coloured(line), "a    b");
            assert_eq!(plain_keeping_tabs(line), "a\tb");
        }
    }

    #[test]
    fn an_unfinished_sequence_ends_with_its_line() {
        for start in ["\x1b", "\x1b[3", "\x1b]0;title", "\x1bPdata", "\x1b_data"] {
            assert_eq!(plain(&format!("a{start}\nb\nc")), "a\nb\nc", "{start:?}");
        }
    }

    #[test]
    fn marks_that_reverse_the_text_are_removed_and_its_letters_stay() {
        assert_eq!(plain("a\u{202e}שלום\u{2069}"), "aשלום");
    }

    proptest! {
        #[test]
        fn plain_text_keeps_every_line_and_no_other_control(
            text in "[\x1b\\[\\]P;3m\x07\n\r\t\u{9c}é日]{0,24}",
        ) {
            let controls = plain(&text).replace(|character: char| !character.is_control(), "");
            prop_assert_eq!(controls, "\n".repeat(text.matches('\n').count()));
        }
    }
}
