// BRIDGE: use key, parts and request. Only the old run screen needs this folder.
pub mod keys;
pub mod pager;
use super::parts::{
    diff::{DiffPane, LabelledChange},
    editor::TextField,
    highlight::Highlighter,
};
use super::{key::Key, layout::Focus, theme::Theme};
use crate::domain::Change;
use ratatui::{buffer::Buffer, layout::Rect};

#[derive(Default)]
pub struct Diff(pub DiffPane);
impl Diff {
    pub fn new(changes: Vec<(&'static str, Change)>) -> Self {
        Self(DiffPane::new(
            changes
                .into_iter()
                .map(|(label, change)| LabelledChange { label, change })
                .collect(),
        ))
    }
    pub fn of(changes: Vec<Change>) -> Self {
        Self(DiffPane::of(changes))
    }
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
    pub fn patch(&self) -> String {
        self.0.patch()
    }
    pub fn scroll(&mut self, name: &str) {
        self.0.press(match name {
            "down" => Key::Down,
            "up" => Key::Up,
            "left" => Key::Left,
            "right" => Key::Right,
            "pgup" => Key::PageUp,
            "pgdn" => Key::PageDown,
            "home" => Key::Home,
            "end" => Key::End,
            _ => name.parse().map_or(Key::Other, Key::Char),
        })
    }
    pub fn scrolled_like(mut self, other: &Self) -> Self {
        self.0.scroll_like(&other.0);
        self
    }
    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
        highlighter: &mut Highlighter,
    ) {
        self.0.fit(area, theme, highlighter);
        self.0.draw(area, buffer, theme);
    }
}
pub fn draw_editor(
    editor: &mut TextField,
    area: Rect,
    buffer: &mut Buffer,
    _: bool,
    theme: &Theme,
) {
    editor.fit(area);
    editor.draw(area, buffer, Focus::Here, theme);
}
