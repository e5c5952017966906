//! The last pass over a frame, for terminals without colour or without UTF-8.
//!
//! Because it comes last, no screen has to know what the terminal can show.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use crate::host;

/// The glyphs that the screens draw, and what stands in for them in ASCII.
const STAND_INS: [(&str, char); 18] = [
    ("╭╮╰╯└├┤", '+'),
    ("│‖", '|'),
    ("─−–", '-'),
    ("●◉■•◆", '*'),
    ("○", 'o'),
    ("✓", '+'),
    ("✗×", 'x'),
    ("▼▾↓", 'v'),
    ("▲↑", '^'),
    ("↺←≤", '<'),
    ("▶▸›▌→↳", '>'),
    ("·░…", '.'),
    ("▁▂", '_'),
    ("▃▄▅▒", '='),
    ("▆▇█┃", '#'),
    ("▓", '%'),
    // The frames of the spinner take turns, so that it still moves.
    ("⠋⠹⠼⠦⠇", '/'),
    ("⠙⠸⠴⠧⠏", '\\'),
];

/// The variables that name the character set. The first that is set counts, as POSIX says.
const LOCALE_VARIABLES: [&str; 3] = ["LC_ALL", "LC_CTYPE", "LANG"];

/// What the terminal can show.
#[derive(Clone, Copy)]
pub struct Abilities {
    colour: bool,
    unicode: bool,
}

impl Abilities {
    pub fn detect() -> Self {
        let locale = LOCALE_VARIABLES.into_iter().find_map(host::var);
        let locale = locale.unwrap_or_default().to_lowercase().replace('-', "");
        Self {
            colour: host::var("NO_COLOR").is_none(),
            unicode: locale.contains("utf8"),
        }
    }

    /// Takes out of a frame what the terminal cannot show.
    pub fn reduce(self, buffer: &mut Buffer) {
        if !self.colour {
            buffer.content.iter_mut().for_each(remove_colour);
        }
        if !self.unicode {
            buffer.content.iter_mut().for_each(replace_with_ascii);
        }
    }
}

/// Bold, dim and reverse stay, since they carry the focus and the selection.
fn remove_colour(cell: &mut Cell) {
    cell.set_fg(Color::Reset).set_bg(Color::Reset);
    cell.modifier.remove(Modifier::ITALIC);
}

fn replace_with_ascii(cell: &mut Cell) {
    if !cell.symbol().is_ascii()
        && let Some(glyph) = cell.symbol().chars().next()
    {
        cell.set_char(stand_in(glyph));
    }
}

fn stand_in(glyph: char) -> char {
    // A letter with a combining accent keeps the letter.
    if glyph.is_ascii() {
        return glyph;
    }
    let known = STAND_INS.iter().find(|(glyphs, _)| glyphs.contains(glyph));
    known.map_or('?', |(_, plain)| *plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_utf_8_marks_get_stand_ins_and_other_text_question_marks() {
        let mut buffer = Buffer::with_lines(["│✓ ñ"]);
        let abilities = Abilities {
            colour: true,
            unicode: false,
        };

        abilities.reduce(&mut buffer);

        assert_eq!(buffer, Buffer::with_lines(["|+ ?"]));
    }
}
