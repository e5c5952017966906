//! The last line of a screen, which says what the keys do.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;

use super::fitting::span;
use crate::tui::key::Key;
use crate::tui::theme::Theme;

/// Every screen ends its hints with the ways to get help or get out, which must always show.
const ALWAYS_SHOWN: usize = 2;

/// A key, and what it does in a word or two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    label: String,
    action: &'static str,
}

impl Hint {
    pub fn new(key: Key, action: &'static str) -> Self {
        Self::labelled(&key.to_string(), action)
    }

    /// Two keys that do the same in opposite directions.
    pub fn pair(first: Key, second: Key, action: &'static str) -> Self {
        Self::labelled(&format!("{first} {second}"), action)
    }

    /// For what is not one key, such as "any key".
    pub fn labelled(label: &str, action: &'static str) -> Self {
        Self {
            label: label.to_owned(),
            action,
        }
    }

    fn spans(&self, theme: &Theme) -> [Span<'static>; 2] {
        [
            span(format!(" {}", self.label), theme.accent.bold()),
            span(format!(" {} ", self.action), theme.dim),
        ]
    }
}

/// Draws the last two hints, and before them as many of the others as fit.
pub fn draw_footer(hints: &[Hint], area: Rect, buffer: &mut Buffer, theme: &Theme) {
    let (optional, kept) = hints.split_at(hints.len().saturating_sub(ALWAYS_SHOWN));
    let kept: Line = kept.iter().flat_map(|hint| hint.spans(theme)).collect();

    let mut line = Line::default();
    let mut width = kept.width();
    for hint in optional {
        let spans = hint.spans(theme);
        width += spans.iter().map(Span::width).sum::<usize>();
        if width > usize::from(area.width) {
            break;
        }
        line.extend(spans);
    }
    line.extend(kept.spans);
    line.render(area, buffer);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_footer_keeps_its_last_two_hints() {
        let hints = [
            Hint::new(Key::Char('s'), "step"),
            Hint::new(Key::Enter, "inspect"),
            Hint::new(Key::Char('?'), "help"),
            Hint::new(Key::Char('q'), "quit"),
        ];
        let mut buffer = Buffer::empty(Rect::new(0, 0, 24, 1));

        draw_footer(&hints, buffer.area, &mut buffer, &Theme::default());

        let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
        assert_eq!(text, " s step  ? help  q quit ");
    }
}
