//! A text field. Enter is left to its owner; Alt-Enter and Ctrl-J start a new line.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tui_textarea::{TextArea, WrapMode};

use super::{Theme, keys};
use crate::domain::text;

pub struct Editor(TextArea<'static>);

impl Editor {
    pub fn new(initial: &str, placeholder: &str) -> Self {
        let mut area = TextArea::default();
        area.set_cursor_line_style(Style::new());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_placeholder_text(placeholder);
        let mut editor = Self(area);
        editor.set(initial);
        editor
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n").trim().to_owned()
    }

    pub fn set(&mut self, content: &str) {
        self.0.select_all();
        self.0.cut();
        self.paste(content);
    }

    fn paste(&mut self, content: &str) {
        self.0.insert_str(text::plain_keeping_tabs(
            &content.replace("\r\n", "\n").replace('\r', "\n"),
        ));
    }

    pub fn input(&mut self, event: &Event) {
        match (event, keys::of(event).as_str()) {
            (Event::Paste(pasted), _) => self.paste(pasted),
            (_, "alt-enter" | "ctrl-j") => self.0.insert_newline(),
            (_, "ctrl-u") => self.set(""),
            (Event::Key(key), _) => drop(self.0.input(*key)),
            _ => {}
        }
    }

    /// The rows that it would like at this width.
    pub fn rows(&self, width: usize) -> usize {
        self.0
            .lines()
            .iter()
            .map(|line| line.chars().count() / width.max(8) + 1)
            .sum()
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, focused: bool, theme: &Theme) {
        self.0.set_placeholder_style(theme.dim);
        self.0.set_cursor_style(if focused {
            Style::new().reversed()
        } else {
            Style::new()
        });
        if !area.is_empty() {
            self.0.render(area, buffer);
        }
    }
}
