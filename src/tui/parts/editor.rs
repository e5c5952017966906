//! A field to type text into.
//!
//! Enter is left to the field's owner, so Alt-Enter and Ctrl-J start another line.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tui_textarea::{TextArea, WrapMode};

use crate::domain::text;
use crate::tui::key::Key;
use crate::tui::layout::Focus;
use crate::tui::theme::Theme;

/// A narrower field would ask for an absurd number of rows.
const MIN_WIDTH: usize = 8;

pub struct TextField {
    widget: TextArea<'static>,
}

impl TextField {
    /// The placeholder shows while the field is empty.
    pub fn new(initial: &str, placeholder: &str) -> Self {
        let mut widget = TextArea::default();
        widget.set_cursor_line_style(Style::new());
        widget.set_wrap_mode(WrapMode::WordOrGlyph);
        widget.set_placeholder_text(placeholder);
        let mut field = Self { widget };
        field.set(initial);
        field
    }

    /// What was typed, without the space around it.
    pub fn text(&self) -> String {
        self.widget.lines().join("\n").trim().to_owned()
    }

    /// Replaces the text, and leaves the cursor at its end.
    pub fn set(&mut self, content: &str) {
        self.widget.select_all();
        self.widget.cut();
        self.insert(content);
    }

    pub fn input(&mut self, event: &Event) {
        match (event, Key::of(event)) {
            (Event::Paste(pasted), _) => self.insert(pasted),
            (_, Some(Key::AltEnter | Key::Ctrl('j'))) => self.widget.insert_newline(),
            (_, Some(Key::Ctrl('u'))) => self.set(""),
            (Event::Key(key), _) => {
                self.widget.input(*key);
            }
            _ => {}
        }
    }

    fn insert(&mut self, content: &str) {
        // Terminals send the line breaks of a paste as carriage returns.
        let content = content.replace("\r\n", "\n").replace('\r', "\n");
        self.widget.insert_str(text::plain_keeping_tabs(&content));
    }

    /// About how many rows it takes to show all of the text at this width.
    pub fn rows(&self, width: usize) -> usize {
        let width = width.max(MIN_WIDTH);
        let lines = self.widget.lines().iter();
        lines.map(|line| line.chars().count() / width + 1).sum()
    }

    /// Wraps the text, and scrolls the cursor into view.
    pub fn fit(&mut self, area: Rect) {
        // The widget learns its size, and scrolls, only by being rendered.
        if !area.is_empty() {
            self.widget.render(area, &mut Buffer::empty(area));
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, focus: Focus, theme: &Theme) {
        if area.is_empty() {
            return;
        }
        // Rendering changes the widget even through a shared reference, so a copy is rendered.
        let mut widget = self.widget.clone();
        widget.set_placeholder_style(theme.dim);
        widget.set_cursor_style(match focus {
            Focus::Here => Style::new().reversed(),
            Focus::Elsewhere => Style::new(),
        });
        widget.render(area, buffer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_keeps_its_lines_and_loses_its_escape_sequences() {
        let mut field = TextField::new("", "");

        field.input(&Event::Paste("one\rtwo\r\n\x1b[2Jthree".into()));

        assert_eq!(field.text(), "one\ntwo\nthree");
    }
}
