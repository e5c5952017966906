//! A screen of its own for one question that a command has, before it can do anything else.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};

use super::key::Key;
use super::layout::{self, Hint, ScreenAreas};
use super::parts::pager::Pager;
use super::terminal::Terminal;
use super::theme::Theme;
use super::wakeup::{self, Wakeup};
use crate::app::App;
use crate::domain::{Context, Result};

pub struct Inquiry<'a> {
    pub title: &'a str,
    pub question: &'a str,
    /// What the person needs in order to answer. It can be scrolled.
    pub text: &'a str,
    /// Each key that answers, with its words in the footer. A choice without words is not shown.
    pub choices: &'a [(char, &'static str)],
}

/// The key that the person chose, or `None` if they left without choosing.
pub fn ask(app: &App, inquiry: &Inquiry) -> Result<Option<char>> {
    let theme = super::configured_theme(app)?;
    let (sender, wakeups) = wakeup::channel();
    let mut terminal = Terminal::open(&sender).or_input("the screen needs a terminal")?;
    let mut pager = Pager::default();
    pager.push_text(inquiry.text, 0, theme.text);
    loop {
        let drawn = terminal.draw(|buffer| inquiry.draw(&mut pager, buffer, &theme));
        drawn.or_failed("cannot draw on the terminal")?;
        let Ok(Wakeup::Input(event)) = wakeups.recv() else {
            return Ok(None);
        };
        match Key::of(&event) {
            Some(Key::Char(key)) if inquiry.choices.iter().any(|(it, _)| *it == key) => {
                return Ok(Some(key));
            }
            Some(Key::Char('n' | 'q') | Key::Esc | Key::Ctrl('c')) => return Ok(None),
            Some(key) => pager.press(key),
            None => {}
        }
    }
}

impl Inquiry<'_> {
    fn draw(&self, pager: &mut Pager, buffer: &mut Buffer, theme: &Theme) {
        let screen = ScreenAreas::of(buffer.area);
        let question = layout::wrap(
            self.question,
            layout::inside_width(screen.body),
            theme.strong,
        );
        let inside = layout::draw_frame(
            layout::title(self.title, theme.warn.bold()),
            theme.warn,
            screen.header.union(screen.body),
            buffer,
        );
        let [above, below] = inside.layout(&Layout::vertical([
            Constraint::Length(layout::rows(question.len() + 1)),
            Constraint::Fill(1),
        ]));
        layout::draw_lines(question, above, buffer);
        pager.fit(below);
        pager.draw(below, buffer, theme);

        let shown = self.choices.iter().filter(|(_, words)| !words.is_empty());
        let mut hints: Vec<_> = shown
            .map(|(key, words)| Hint::new(Key::Char(*key), words))
            .collect();
        hints.push(Hint::pair(Key::Up, Key::Down, "scroll"));
        hints.push(Hint::new(Key::Char('q'), "quit"));
        layout::draw_footer(&hints, screen.footer, buffer, theme);
    }
}
