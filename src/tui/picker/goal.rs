//! The form for the person's own goal, above the command line that would do the same.

use std::path::Path;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::app::{App, report};
use crate::domain::{Check, Error, Result, Spec, text};
use crate::gate;
use crate::tui::key::Key;
use crate::tui::layout::{self, Focus, Hint};
use crate::tui::parts::editor::TextField;
use crate::tui::request::ScreenRequest;
use crate::tui::slash;
use crate::tui::theme::Theme;

/// More than the box at the bottom can show. A pasted goal may be far longer.
const MAX_PREVIEW_BYTES: usize = 4000;

pub struct GoalForm {
    /// Without one, a model is asked for when the run starts.
    model: Option<String>,
    goal: TextField,
    verify: TextField,
    limits: TextField,
    focused: GoalField,
    /// The slash commands that the goal could become. They show in place of the command line.
    slash_hints: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum GoalField {
    Goal,
    Verify,
    Limits,
}

impl GoalField {
    const ALL: [Self; 3] = [Self::Goal, Self::Verify, Self::Limits];

    fn title(self) -> &'static str {
        match self {
            Self::Goal => "Goal",
            Self::Verify => "Verify: the commands that prove it, one to a line",
            Self::Limits => "Limits: max_steps:N  budget:X  timeout:30m",
        }
    }

    fn next(self) -> Self {
        match self {
            Self::Goal => Self::Verify,
            Self::Verify => Self::Limits,
            Self::Limits => Self::Goal,
        }
    }

    fn previous(self) -> Self {
        self.next().next()
    }
}

struct GoalAreas {
    /// In the order of [`GoalField::ALL`].
    fields: [Rect; 3],
    preview: Rect,
}

impl GoalForm {
    pub fn new(app: &App) -> Self {
        Self {
            model: None,
            goal: TextField::new(
                "",
                "What should be true when the loop ends? Or / for commands.",
            ),
            verify: if app.spec("").gate.is_empty() {
                let warning = "Without one, nothing can say that the work is done.";
                TextField::new(&likely_commands().join("\n"), warning)
            } else {
                TextField::new(
                    "",
                    "The gate of spinloop.toml runs, and then any that you add.",
                )
            },
            limits: TextField::new(&app.spec("").limits.conditions(), ""),
            focused: GoalField::Goal,
            slash_hints: Vec::new(),
        }
    }

    pub fn set_model(&mut self, model: Option<String>) {
        self.model = model;
    }

    pub fn input(&mut self, app: &App, event: &Event) -> Result<ScreenRequest> {
        match Key::of(event) {
            Some(Key::Ctrl('s')) => return self.start(app),
            // The menu is already on show, and is nothing to start.
            Some(Key::Enter) if self.goal.text() == slash::MENU => {}
            Some(Key::Enter) if self.focused == GoalField::Limits => return self.start(app),
            Some(Key::Enter) => self.focused = self.focused.next(),
            Some(Key::Tab) => self.complete_or_move_on(),
            Some(Key::ShiftTab) => self.focused = self.focused.previous(),
            _ => self.field_mut(self.focused).input(event),
        }
        self.slash_hints = slash::hints(app, &self.goal.text());
        Ok(ScreenRequest::Nothing)
    }

    pub fn hints(&self) -> Vec<Hint> {
        let enter = match self.focused {
            GoalField::Limits => "start",
            GoalField::Goal | GoalField::Verify => "next field",
        };
        vec![
            Hint::new(Key::Enter, enter),
            Hint::new(Key::AltEnter, "new line"),
            Hint::new(Key::Ctrl('s'), "start now"),
            Hint::new(Key::Esc, "back"),
        ]
    }

    pub fn fit(&mut self, area: Rect) {
        for (field, area) in GoalField::ALL.into_iter().zip(self.areas(area).fields) {
            self.field_mut(field).fit(layout::inside(area));
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let areas = self.areas(area);
        for (field, area) in GoalField::ALL.into_iter().zip(areas.fields) {
            let focus = Focus::when(field == self.focused);
            let title = match focus {
                Focus::Here => layout::title(field.title(), theme.accent.bold()),
                Focus::Elsewhere => layout::title(field.title(), theme.text),
            };
            let inside = layout::draw_frame(title, focus.border(theme), area, buffer);
            self.field(field).draw(inside, buffer, focus, theme);
        }

        let title = if self.slash_hints.is_empty() {
            layout::title("The same from a shell", theme.dim)
        } else {
            layout::title("Commands", theme.dim)
        };
        let inside = layout::draw_frame(title, theme.border, areas.preview, buffer);
        layout::draw_lines(self.preview(area, theme.accent), inside, buffer);
    }

    fn field(&self, field: GoalField) -> &TextField {
        match field {
            GoalField::Goal => &self.goal,
            GoalField::Verify => &self.verify,
            GoalField::Limits => &self.limits,
        }
    }

    fn field_mut(&mut self, field: GoalField) -> &mut TextField {
        match field {
            GoalField::Goal => &mut self.goal,
            GoalField::Verify => &mut self.verify,
            GoalField::Limits => &mut self.limits,
        }
    }

    fn complete_or_move_on(&mut self) {
        let has_completed = self.focused == GoalField::Goal && slash::complete(&mut self.goal);
        if !has_completed {
            self.focused = self.focused.next();
        }
    }

    fn start(&self, app: &App) -> Result<ScreenRequest> {
        let spec = self.spec(app)?;
        let launch = match slash::parse(app, &spec.goal) {
            Some(command) => slash::launch(app, command?, spec)?,
            None => Some(spec.into()),
        };
        Ok(match launch {
            Some(launch) => ScreenRequest::Launch(Box::new(launch)),
            None => ScreenRequest::Nothing,
        })
    }

    fn spec(&self, app: &App) -> Result<Spec> {
        let mut spec = app.spec(&self.goal.text());
        spec.model = self.model.clone().unwrap_or_default();
        spec.gate
            .extend(self.commands().into_iter().map(Check::Command));
        for condition in self.limits.text().split_whitespace() {
            spec.limits.apply(condition).map_err(Error::input)?;
        }
        spec.validate()?;
        Ok(spec)
    }

    fn commands(&self) -> Vec<String> {
        let typed = self.verify.text();
        let lines = typed.lines().map(str::trim).filter(|line| !line.is_empty());
        lines.map(String::from).collect()
    }

    fn command_line(&self) -> String {
        let mut line = format!("spinloop-tui run {}", report::quote(&self.goal.text()));
        if let Some(model) = &self.model {
            line += &format!(" -m {}", report::quote(model));
        }
        for command in self.commands() {
            line += &format!(" --verify {}", report::quote(&command));
        }
        for condition in self.limits.text().split_whitespace() {
            line += &format!(" --until {}", report::quote(condition));
        }
        line
    }

    /// The lines of the box at the bottom of a form that fills `area`.
    fn preview(&self, area: Rect, style: Style) -> Vec<Line<'static>> {
        let words = if self.slash_hints.is_empty() {
            self.command_line()
        } else {
            self.slash_hints.join("\n")
        };
        let words = text::head(&words, MAX_PREVIEW_BYTES);
        layout::wrap(words, layout::inside_width(area), style)
    }

    /// The boxes grow with their text only so far, because the goal gets the rest of the height.
    fn areas(&self, area: Rect) -> GoalAreas {
        let framed = |rows: usize| Constraint::Length(layout::rows(rows + 2));
        let verify_rows = self.verify.rows(usize::from(area.width)).clamp(2, 5);
        let preview_rows = self.preview(area, Style::new()).len().clamp(2, 7);
        let [goal, verify, limits, preview] = area.layout(&Layout::vertical([
            Constraint::Fill(1),
            framed(verify_rows),
            framed(1),
            framed(preview_rows),
        ]));
        GoalAreas {
            fields: [goal, verify, limits],
            preview,
        }
    }
}

/// A script that the project has for this very purpose comes before any guess.
fn likely_commands() -> Vec<String> {
    if Path::new("verify.sh").exists() {
        vec!["sh verify.sh".to_owned()]
    } else {
        gate::suggest(Path::new("."))
    }
}
