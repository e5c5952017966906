//! The keys that pick one of a numbered row of panes or tabs.

use crate::tui::key::Key;

/// Tab goes round the row, Shift-Tab goes round it backwards, and a digit counts from 1.
pub fn chosen_by<T: Copy + PartialEq>(key: Key, row: &[T], current: T) -> Option<T> {
    let position = row.iter().position(|item| *item == current)?;
    let chosen = match key {
        Key::Tab => (position + 1) % row.len(),
        Key::ShiftTab => (position + row.len() - 1) % row.len(),
        Key::Char(digit) => (digit.to_digit(10)? as usize).checked_sub(1)?,
        _ => return None,
    };
    row.get(chosen).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: [&str; 3] = ["first", "second", "third"];

    #[test]
    fn tab_goes_round_in_both_directions() {
        assert_eq!(chosen_by(Key::Tab, &ROW, "third"), Some("first"));
        assert_eq!(chosen_by(Key::ShiftTab, &ROW, "first"), Some("third"));
    }

    #[test]
    fn only_a_digit_within_the_row_picks_from_it() {
        let picked = ['0', '3', '4'].map(|digit| chosen_by(Key::Char(digit), &ROW, "first"));

        assert_eq!(picked, [None, Some("third"), None]);
    }
}
