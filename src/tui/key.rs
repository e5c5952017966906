//! The keys that screens act on, and the movements that some of them stand for.
//!
//! This is the one place that reads the terminal's key codes, and the one place that spells a
//! key's name for the footer, the help and the manual.

use std::fmt;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use ratatui::layout::Position;

/// A key that was pressed. Shift shows in the character, as in `Char('G')`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    Ctrl(char),
    Enter,
    AltEnter,
    Esc,
    Tab,
    ShiftTab,
    Backspace,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    Home,
    End,
    /// A key that no screen acts on. It still counts where any key will do.
    Other,
}

impl Key {
    pub const SPACE: Self = Self::Char(' ');

    /// The key that an event presses. The wheel counts as the arrows, and a release as nothing.
    pub fn of(event: &Event) -> Option<Self> {
        match event {
            Event::Key(key) if key.is_press() => Some(Self::pressed(*key)),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(Self::Up),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(Self::Down),
            _ => None,
        }
    }

    fn pressed(key: KeyEvent) -> Self {
        let held = key.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        match (held, key.code) {
            (KeyModifiers::NONE, code) => Self::unmodified(code),
            (KeyModifiers::CONTROL, KeyCode::Char(character)) => Self::Ctrl(character),
            (KeyModifiers::ALT, KeyCode::Enter) => Self::AltEnter,
            _ => Self::Other,
        }
    }

    fn unmodified(code: KeyCode) -> Self {
        match code {
            KeyCode::Char(character) => Self::Char(character),
            KeyCode::Enter => Self::Enter,
            KeyCode::Esc => Self::Esc,
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::ShiftTab,
            KeyCode::Backspace => Self::Backspace,
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self::SPACE => "space",
            Self::Char(character) => return write!(formatter, "{character}"),
            Self::Ctrl(character) => return write!(formatter, "ctrl-{character}"),
            Self::Enter => "enter",
            Self::AltEnter => "alt-enter",
            Self::Esc => "esc",
            Self::Tab => "tab",
            Self::ShiftTab => "shift-tab",
            Self::Backspace => "backspace",
            Self::Up => "↑",
            Self::Down => "↓",
            Self::Left => "←",
            Self::Right => "→",
            Self::PageUp => "pgup",
            Self::PageDown => "pgdn",
            Self::Home => "home",
            Self::End => "end",
            Self::Other => "another key",
        };
        formatter.write_str(name)
    }
}

/// Where an event presses a button of the mouse.
pub fn click(event: &Event) -> Option<Position> {
    let mouse = event.as_mouse_event()?;
    match mouse.kind {
        MouseEventKind::Down(_) => Some(Position::new(mouse.column, mouse.row)),
        _ => None,
    }
}

/// A move through rows or steps. Every pane takes the same keys for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Movement {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Movement {
    pub fn of(key: Key) -> Option<Self> {
        match key {
            Key::Up | Key::Char('k') => Some(Self::Up),
            Key::Down | Key::Char('j') => Some(Self::Down),
            Key::PageUp => Some(Self::PageUp),
            Key::PageDown => Some(Self::PageDown),
            Key::Home | Key::Char('g') => Some(Self::First),
            Key::End | Key::Char('G') => Some(Self::Last),
            _ => None,
        }
    }

    /// Where this takes `position`. The result lies between 0 and `last`.
    pub fn apply(self, position: usize, last: usize, page: usize) -> usize {
        let position = position.min(last);
        // Paging has to move even in a pane that is too short for a row.
        let page = page.max(1);
        let moved = match self {
            Self::Up => position.saturating_sub(1),
            Self::Down => position.saturating_add(1),
            Self::PageUp => position.saturating_sub(page),
            Self::PageDown => position.saturating_add(page),
            Self::First => 0,
            Self::Last => last,
        };
        moved.min(last)
    }
}

/// The direction of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seek {
    Forwards,
    Backwards,
}

impl Seek {
    /// Each of `count` places once, leading away from `start`, around the end and back to it.
    pub fn around(self, start: usize, count: usize) -> impl Iterator<Item = usize> {
        (1..=count).map(move |distance| match self {
            Self::Forwards => (start + distance) % count,
            Self::Backwards => (start + count - distance) % count,
        })
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEventKind;

    use super::*;

    fn key_of(code: KeyCode, modifiers: KeyModifiers) -> Option<Key> {
        Key::of(&Event::Key(KeyEvent::new(code, modifiers)))
    }

    #[test]
    fn a_key_s_release_is_not_a_second_press() {
        let mut space = KeyEvent::from(KeyCode::Char(' '));
        assert_eq!(Key::of(&Event::Key(space)), Some(Key::SPACE));

        space.kind = KeyEventKind::Release;
        assert_eq!(Key::of(&Event::Key(space)), None);
    }

    #[test]
    fn shift_shows_only_in_the_character() {
        let key = key_of(KeyCode::Char('G'), KeyModifiers::SHIFT);

        assert_eq!(key, Some(Key::Char('G')));
    }

    #[test]
    fn a_letter_with_ctrl_or_alt_is_not_the_letter() {
        let letter = KeyCode::Char('y');

        assert_eq!(key_of(letter, KeyModifiers::CONTROL), Some(Key::Ctrl('y')));
        assert_eq!(key_of(letter, KeyModifiers::ALT), Some(Key::Other));
    }

    #[test]
    fn a_movement_stops_at_both_ends() {
        assert_eq!(Movement::PageDown.apply(7, 9, 5), 9);
        assert_eq!(Movement::PageUp.apply(2, 9, 5), 0);
    }

    #[test]
    fn a_search_goes_around_the_end_and_tries_its_start_last() {
        let order = |seek: Seek| seek.around(1, 4).collect::<Vec<_>>();

        assert_eq!(order(Seek::Forwards), [2, 3, 0, 1]);
        assert_eq!(order(Seek::Backwards), [0, 3, 2, 1]);
    }
}
