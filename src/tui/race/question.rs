//! What the race screen asks before it acts, or tells afterwards. One key answers it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::tui::key::Key;
use crate::tui::layout::{self, FRAME_ROWS, Hint, Popup};
use crate::tui::theme::Theme;

/// In a terminal of 80, this keeps clear of the frames behind it.
const WIDTH: u16 = 70;

pub struct Question {
    pub title: String,
    pub words: String,
    /// Any other key only closes it.
    pub choices: Vec<(char, &'static str, Choice)>,
}

#[derive(Clone)]
pub enum Choice {
    Apply { run: String, commits: bool },
    Quit,
    LeaveGoing,
}

impl Question {
    pub fn notice(title: &str, words: String) -> Self {
        Self {
            title: title.to_owned(),
            words,
            choices: Vec::new(),
        }
    }

    pub fn answer(self, key: Key) -> Option<Choice> {
        let mut choices = self.choices.into_iter();
        choices.find_map(|(letter, _, choice)| (key == Key::Char(letter)).then_some(choice))
    }

    pub fn hints(&self) -> Vec<Hint> {
        let choices = self.choices.iter();
        let mut hints: Vec<_> = choices
            .map(|(letter, words, _)| Hint::new(Key::Char(*letter), words))
            .collect();
        hints.push(Hint::labelled("other keys", "back"));
        hints
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let width = layout::popup_inside(area, WIDTH, FRAME_ROWS).width;
        let lines = layout::wrap(&self.words, usize::from(width), theme.text);
        let popup = Popup {
            heading: &self.title,
            style: theme.accent,
            width: WIDTH,
            height: lines.len() + FRAME_ROWS,
        };
        let inside = popup.draw(area, buffer, theme);
        layout::draw_lines(lines, inside, buffer);
    }
}
