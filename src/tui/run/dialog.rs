//! The box in which the person types or confirms something.
//!
//! It only collects the text. What the text then does is for [`super::steering`] to say.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use crate::app::{App, BranchKind};
use crate::domain::{Doubt, Error};
use crate::tui::key::Key;
use crate::tui::layout::{self, FRAME_ROWS, Focus, Hint, Popup, span};
use crate::tui::parts::editor::TextField;
use crate::tui::slash;
use crate::tui::theme::Theme;

/// With a free column on each side, this fills a terminal of 80.
const WIDTH: u16 = 78;

/// A longer text scrolls inside the field.
const MAX_FIELD_ROWS: usize = 10;

/// The field has a frame of its own, with a border and a column of padding on each side.
const FRAME_COLUMNS: usize = 4;

pub struct Dialog {
    kind: DialogKind,
    title: String,
    about: String,
    field: TextField,
    /// The slash commands that the text could become.
    suggestions: Vec<String>,
    error: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DialogKind {
    Message,
    Answer,
    Refuse,
    SkipCall,
    EditCall,
    EditState,
    Breakpoints,
    Limits,
    Search,
    Export,
    Branch { step: usize, kind: BranchKind },
    Race { step: usize },
    AcceptDoubt(Doubt),
    Quit { can_be_left_going: bool },
}

impl DialogKind {
    /// Such a dialog has no field.
    fn is_yes_or_no(&self) -> bool {
        matches!(self, Self::AcceptDoubt(_) | Self::Quit { .. })
    }
}

pub enum DialogOutcome {
    StillOpen,
    Cancelled,
    Confirmed(Submission),
    /// The third answer to whether to quit.
    LeaveGoing,
}

pub struct Submission {
    pub kind: DialogKind,
    pub text: String,
    pub urgency: Urgency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    AtTheNextStep,
    /// A message for which the model's reply is interrupted.
    Now,
}

impl Dialog {
    pub fn new(kind: DialogKind, title: &str) -> Self {
        let placeholder = match kind {
            DialogKind::Branch { .. } => "a hint for the model, if you have one",
            DialogKind::Refuse | DialogKind::SkipCall => "a note for the model, if you have one",
            DialogKind::Message => "a message, or / for commands",
            _ => "",
        };
        Self {
            kind,
            title: title.to_owned(),
            about: String::new(),
            field: TextField::new("", placeholder),
            suggestions: Vec::new(),
            error: None,
        }
    }

    /// Sets the words above the field.
    pub fn about(mut self, about: &str) -> Self {
        self.about = about.to_owned();
        self
    }

    /// Sets the text that the field starts with.
    pub fn holding(mut self, text: &str) -> Self {
        self.field.set(text);
        self
    }

    /// Shows why the text was refused, until it is next edited.
    pub fn show_error(&mut self, error: &Error) {
        self.error = Some(error.to_string());
    }

    pub fn input(&mut self, event: &Event, app: &App) -> DialogOutcome {
        if self.kind.is_yes_or_no() {
            return self.yes_or_no(event);
        }
        let is_message = self.kind == DialogKind::Message;
        match Key::of(event) {
            Some(Key::Esc | Key::Ctrl('c')) => return DialogOutcome::Cancelled,
            Some(Key::Enter) => return self.confirmed(Urgency::AtTheNextStep),
            Some(Key::Ctrl('n')) if is_message => return self.confirmed(Urgency::Now),
            Some(Key::Tab) if is_message => {
                slash::complete(&mut self.field);
            }
            _ => {
                self.field.input(event);
                self.error = None;
            }
        }
        if is_message {
            self.suggestions = slash::hints(app, &self.field.text());
        }
        DialogOutcome::StillOpen
    }

    fn yes_or_no(&self, event: &Event) -> DialogOutcome {
        match (Key::of(event), &self.kind) {
            (Some(Key::Char('y') | Key::Enter), _) => self.confirmed(Urgency::Now),
            // The keys that asked to quit also confirm it, so pressing one twice gets out.
            (Some(Key::Char('q') | Key::Ctrl('c')), DialogKind::Quit { .. }) => {
                self.confirmed(Urgency::Now)
            }
            (Some(Key::Char('d')), DialogKind::Quit { can_be_left_going })
                if *can_be_left_going =>
            {
                DialogOutcome::LeaveGoing
            }
            _ if event.is_key() => DialogOutcome::Cancelled,
            _ => DialogOutcome::StillOpen,
        }
    }

    fn confirmed(&self, urgency: Urgency) -> DialogOutcome {
        DialogOutcome::Confirmed(Submission {
            kind: self.kind.clone(),
            text: self.field.text(),
            urgency,
        })
    }

    pub fn fit(&mut self, area: Rect, theme: &Theme) {
        let contents = self.contents(area, theme);
        let inside = layout::popup_inside(area, WIDTH, contents.height());
        let [_above, field, _below] = contents.split(inside);
        self.field.fit(layout::inside(field));
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let contents = self.contents(area, theme);
        let popup = Popup {
            heading: &self.title,
            style: theme.accent,
            width: WIDTH,
            height: contents.height(),
        };
        let [above, field, below] = contents.split(popup.draw(area, buffer, theme));

        layout::draw_lines(contents.above, above, buffer);
        let field = layout::draw_frame(Line::default(), theme.border, field, buffer);
        self.field.draw(field, buffer, Focus::Here, theme);
        layout::draw_lines(contents.below, below, buffer);
    }

    fn contents(&self, area: Rect, theme: &Theme) -> DialogContents {
        // The width inside a popup does not depend on its height.
        let width = usize::from(layout::popup_inside(area, WIDTH, FRAME_ROWS).width);

        let mut below = Vec::new();
        for suggestion in &self.suggestions {
            below.push(span(suggestion, theme.dim).into());
        }
        if let Some(error) = &self.error {
            below.extend(layout::wrap(error, width, theme.fail));
        }
        DialogContents {
            above: layout::wrap(&self.about, width, theme.text),
            field_rows: self.field_rows(width),
            below,
        }
    }

    fn field_rows(&self, width: usize) -> usize {
        if self.kind.is_yes_or_no() {
            return 0;
        }
        let text_rows = self.field.rows(width.saturating_sub(FRAME_COLUMNS));
        text_rows.min(MAX_FIELD_ROWS) + FRAME_ROWS
    }

    pub fn hints(&self) -> Vec<Hint> {
        let new_line = Hint::new(Key::AltEnter, "new line");
        let cancel = Hint::new(Key::Esc, "cancel");
        match self.kind {
            DialogKind::Quit { can_be_left_going } => {
                let mut hints = vec![Hint::new(Key::Char('y'), "cancel the run and quit")];
                if can_be_left_going {
                    hints.push(Hint::new(Key::Char('d'), "leave it going"));
                }
                hints.push(Hint::new(Key::Char('n'), "stay"));
                hints
            }
            DialogKind::Race { .. } => vec![Hint::new(Key::Enter, "start the race"), cancel],
            DialogKind::AcceptDoubt(_) => vec![
                Hint::new(Key::Char('y'), "accept"),
                Hint::new(Key::Char('n'), "leave it doubted"),
            ],
            DialogKind::Message => vec![
                Hint::new(Key::Enter, "send at the next step"),
                Hint::new(Key::Ctrl('n'), "send now"),
                new_line,
                Hint::new(Key::Tab, "complete"),
                cancel,
            ],
            DialogKind::Branch { kind, .. } => {
                let words = match kind {
                    BranchKind::Rewind => "rewind, and pause there",
                    BranchKind::Fork => "fork, and pause there",
                };
                vec![Hint::new(Key::Enter, words), cancel]
            }
            _ => vec![
                new_line,
                Hint::new(Key::Ctrl('u'), "clear"),
                Hint::new(Key::Enter, "confirm"),
                cancel,
            ],
        }
    }
}

struct DialogContents {
    above: Vec<Line<'static>>,
    /// With the field's frame.
    field_rows: usize,
    below: Vec<Line<'static>>,
}

impl DialogContents {
    fn height(&self) -> usize {
        self.above.len() + self.field_rows + self.below.len() + FRAME_ROWS
    }

    /// On a short screen the words above the field give way first.
    fn split(&self, inside: Rect) -> [Rect; 3] {
        inside.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(layout::rows(self.field_rows)),
            Constraint::Length(layout::rows(self.below.len())),
        ]))
    }
}
