//! The form for the person's own goal, with the command line that does the same.

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use crate::app::{App, report};
use crate::domain::{Check, Error, Result};
use crate::tui::editor::Editor;
use crate::tui::{Go, Theme, keys, layout, slash};

const TITLES: [&str; 3] = [
    "Goal",
    "Verify: the commands that prove it, one to a line",
    "Limits: max_steps:N  budget:X  timeout:30m",
];

pub struct GoalForm {
    pub model: String,
    fields: [Editor; 3],
    focus: usize,
    hints: Vec<String>,
}

impl GoalForm {
    pub fn new(app: &App) -> Self {
        let suggested = if std::path::Path::new("verify.sh").exists() {
            vec!["sh verify.sh".into()]
        } else {
            crate::gate::suggest(".".as_ref())
        };
        let fields = [
            Editor::new(
                "",
                "What should be true when the loop ends? Or / for commands.",
            ),
            Editor::new(
                &suggested.join("\n"),
                "Without one, nothing can say that the work is done.",
            ),
            Editor::new(&app.spec("").limits.conditions(), ""),
        ];
        Self {
            model: String::new(),
            fields,
            focus: 0,
            hints: Vec::new(),
        }
    }

    pub fn input(&mut self, app: &App, event: &Event) -> Result<Go> {
        match keys::of(event).as_str() {
            "tab" if self.focus == 0 && slash::complete(&mut self.fields[0]) => {}
            "enter" if self.fields[0].text() == "/utility" => {}
            "enter" if self.focus == 2 => return self.start(app),
            "ctrl-s" => return self.start(app),
            "tab" | "enter" => self.focus = (self.focus + 1) % 3,
            "shift-tab" => self.focus = (self.focus + 2) % 3,
            _ => self.fields[self.focus].input(event),
        }
        self.hints = slash::hints(app, &self.fields[0].text());
        Ok(Go::Stay)
    }

    fn commands(&self) -> Vec<String> {
        self.fields[1]
            .text()
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(String::from)
            .collect()
    }

    fn start(&self, app: &App) -> Result<Go> {
        let mut spec = app.spec(&self.fields[0].text());
        (spec.model, spec.gate) = (
            self.model.clone(),
            self.commands().into_iter().map(Check::Command).collect(),
        );
        self.fields[2]
            .text()
            .split_whitespace()
            .try_for_each(|condition| spec.limits.apply(condition))
            .map_err(Error::input)?;
        spec.validate()?;
        let launch = match slash::parse(app, &spec.goal).transpose()? {
            Some(command) => slash::launch(app, command, spec)?,
            None => Some(spec.into()),
        };
        Ok(launch.map_or(Go::Stay, |launch| Go::Launch(Box::new(launch))))
    }

    fn command_line(&self) -> String {
        let model = (!self.model.is_empty()).then(|| format!(" -m {}", report::quote(&self.model)));
        let verify: String = self
            .commands()
            .iter()
            .map(|command| format!(" --verify {}", report::quote(command)))
            .collect();
        let limits: String = self.fields[2]
            .text()
            .split_whitespace()
            .map(|condition| format!(" --until {}", report::quote(condition)))
            .collect();
        format!(
            "spinloop-tui run {}{}{verify}{limits}",
            report::quote(&self.fields[0].text()),
            model.unwrap_or_default()
        )
    }

    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
    ) -> Vec<(&'static str, &'static str)> {
        let (title, words) = if self.hints.is_empty() {
            ("The same from a shell", self.command_line())
        } else {
            ("Commands", self.hints.join("\n"))
        };
        let below = layout::wrap(
            crate::domain::text::head(&words, 4000),
            area.width as usize - 4,
            theme.accent,
        );
        let heights = [
            self.fields[1].rows(area.width as usize).clamp(2, 5),
            1,
            below.len().clamp(2, 7),
        ]
        .map(|rows| Constraint::Length(rows as u16 + 2));
        let areas: [Rect; 4] = area.layout(&Layout::vertical([
            Constraint::Fill(1),
            heights[0],
            heights[1],
            heights[2],
        ]));
        for (at, field) in self.fields.iter_mut().enumerate() {
            let (heading, border) = if at == self.focus {
                (theme.accent.bold(), theme.accent)
            } else {
                (theme.text, theme.border)
            };
            field.draw(
                layout::frame(
                    layout::title(TITLES[at], heading),
                    border,
                    areas[at],
                    buffer,
                ),
                buffer,
                at == self.focus,
                theme,
            );
        }
        layout::lines(
            below,
            layout::frame(
                layout::title(title, theme.dim),
                theme.border,
                areas[3],
                buffer,
            ),
            buffer,
        );
        vec![
            (
                "enter",
                if self.focus == 2 {
                    "start"
                } else {
                    "next field"
                },
            ),
            ("alt-enter", "new line"),
            ("ctrl-s", "start now"),
            ("esc", "back"),
        ]
    }
}
