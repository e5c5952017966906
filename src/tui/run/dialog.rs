//! The box in which the person types or confirms something, and what each answer does.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};

use super::{Inspector, Overlay, RunScreen};
use crate::app::{BranchKind, Launch, breakpoints};
use crate::domain::{Answer, Context, Directive, Error, Limits, Result, Spec};

use crate::tui::layout::{self, span};
use crate::tui::parts::editor::TextField as Editor;
use crate::tui::slash::{self, Slash};
use crate::tui::{request::ScreenRequest as Go, theme::Theme};

pub enum Kind {
    Message,
    Answer,
    Refuse,
    Skip,
    EditCall,
    EditState,
    Breakpoints,
    Limits,
    /// With the inspector to go back to.
    Search(Option<Box<Inspector>>),
    Export,
    Branch {
        step: usize,
        rewind: bool,
    },
    Quit,
}

pub struct Dialog {
    pub kind: Kind,
    title: String,
    about: String,
    pub editor: Editor,
    pub hints: Vec<String>,
    pub error: Option<String>,
}

impl Dialog {
    pub fn new(kind: Kind, title: &str, about: &str, initial: &str) -> Self {
        let placeholder = match kind {
            Kind::Branch { .. } => "a hint for the model, if you have one",
            Kind::Refuse | Kind::Skip => "a note for the model, if you have one",
            Kind::Message => "a message, or / for commands",
            _ => "",
        };
        Self {
            kind,
            title: title.into(),
            about: about.into(),
            editor: Editor::new(initial, placeholder),
            hints: Vec::new(),
            error: None,
        }
    }

    pub fn draw(
        &mut self,
        area: Rect,
        buffer: &mut Buffer,
        theme: &Theme,
    ) -> Vec<(&'static str, &'static str)> {
        let width = area.width.min(80) as usize - 6;
        let above = layout::wrap(&self.about, width, theme.text);
        let mut below: Vec<_> = self
            .hints
            .iter()
            .map(|hint| span(hint, theme.dim).into())
            .collect();
        below.extend(
            self.error
                .iter()
                .flat_map(|error| layout::wrap(error, width, theme.fail)),
        );
        let rows = if matches!(self.kind, Kind::Quit) {
            0
        } else {
            self.editor.rows(width - 4).min(10) + 2
        };
        let inner = layout::popup(
            area,
            buffer,
            (78, above.len() + rows + below.len() + 2),
            &self.title,
            theme.accent,
            theme,
        );
        let [top, field, bottom] = inner.layout(&Layout::vertical([
            Constraint::Fill(1),
            Constraint::Length(rows as u16),
            Constraint::Length(below.len() as u16),
        ]));
        layout::lines(above, top, buffer);
        crate::tui::bridge::draw_editor(
            &mut self.editor,
            layout::frame("".into(), theme.border, field, buffer),
            buffer,
            true,
            theme,
        );
        layout::lines(below, bottom, buffer);
        match self.kind {
            Kind::Quit => vec![("y", "cancel the run and quit"), ("n", "stay")],
            Kind::Message => vec![
                ("enter", "send at the next step"),
                ("ctrl-n", "send now"),
                ("alt-enter", "new line"),
                ("tab", "complete"),
                ("esc", "cancel"),
            ],
            Kind::Branch { rewind: true, .. } => {
                vec![("enter", "rewind, and pause there"), ("esc", "cancel")]
            }
            Kind::Branch { rewind: false, .. } => {
                vec![("enter", "fork, and pause there"), ("esc", "cancel")]
            }
            _ => vec![
                ("alt-enter", "new line"),
                ("ctrl-u", "clear"),
                ("enter", "confirm"),
                ("esc", "cancel"),
            ],
        }
    }
}

impl RunScreen {
    /// An error leaves the dialog open, with what was typed.
    pub(super) fn submit(&mut self, kind: &mut Kind, typed: String, at_once: bool) -> Result<Go> {
        let json = || serde_json::from_str(&typed).or_input("that is not JSON");
        let command = match kind {
            Kind::Quit => return Ok(Go::Quit),
            Kind::Message => return self.message(typed, at_once),
            Kind::Answer => Directive::Answer(Answer::Text(typed)),
            Kind::Refuse => Directive::Answer(Answer::No(typed)),
            Kind::Skip => Directive::SkipCall(typed),
            Kind::EditCall => Directive::EditCall(json()?),
            Kind::EditState => {
                let (fields, state) = (json()?, self.state());
                state
                    .spec
                    .program
                    .iter()
                    .try_for_each(|program| program.update(&state.vars, &fields).map(drop))
                    .map_err(Error::input)?;
                Directive::SetState(fields)
            }
            Kind::Breakpoints => {
                let breakpoints = breakpoints::parse(&typed, &self.state().spec)?;
                self.say(format!(
                    "{} set",
                    crate::domain::units::plural(breakpoints.len(), "breakpoint")
                ));
                self.queued_breakpoints = Some(breakpoints.clone());
                Directive::SetBreakpoints(breakpoints)
            }
            Kind::Limits => {
                let mut limits = Limits {
                    budget: None,
                    timeout_ms: None,
                    ..self.state().spec.limits
                };
                typed
                    .split_whitespace()
                    .try_for_each(|condition| limits.apply(condition))
                    .map_err(Error::input)?;
                Spec {
                    limits,
                    ..self.state().spec.clone()
                }
                .validate()?;
                self.feed.send(Directive::SetLimits(limits))?;
                self.queued_limits = Some(limits);
                if self.is_running() {
                    self.say("the new limits apply when the phase in flight ends");
                }
                match self.question() {
                    Some(crate::domain::Question::Limit(_)) => Directive::Answer(Answer::Yes),
                    _ => return Ok(Go::Nothing),
                }
            }
            Kind::Search(inspector) => {
                (self.query, self.overlay) = (typed, inspector.take().map(Overlay::Inspector));
                return self.find(true).map(|()| Go::Nothing);
            }
            Kind::Export if std::path::Path::new(&typed).exists() => {
                return Err(Error::input("that file exists; choose another name"));
            }
            Kind::Export => {
                crate::trace::save(self.feed.reader(), typed.as_ref())?;
                self.say(format!("wrote {typed}"));
                return Ok(Go::Nothing);
            }
            Kind::Branch { step, rewind } => {
                let kind = if *rewind {
                    BranchKind::Rewind
                } else {
                    BranchKind::Fork
                };
                let launch = self.feed.branch(*step, kind).with_message(typed);
                return Ok(Go::Launch(Box::new(launch.paused())));
            }
        };
        self.feed.send(command).map(|()| Go::Nothing)
    }

    pub(super) fn resumed(&self, message: Option<String>, paused: bool) -> Box<Launch> {
        let launch = self.feed.resume().with_message(message.unwrap_or_default());
        Box::new(if paused { launch.paused() } else { launch })
    }

    fn message(&mut self, typed: String, at_once: bool) -> Result<Go> {
        let text = match slash::parse(&self.app, &typed).transpose()? {
            None if typed.is_empty() => return Ok(Go::Nothing),
            None if !self.feed.is_live() => {
                return Ok(Go::Launch(self.resumed(Some(typed), false)));
            }
            None => typed,
            Some(Slash::Menu) => {
                return Err(Error::input(
                    "type one of these names after a slash, and then the task",
                ));
            }
            Some(Slash::Utility { model, task }) if self.feed.is_live() && model.is_empty() => {
                self.feed.send(Directive::Message(task))?;
                return Ok(Go::ChooseModel(crate::tui::request::ModelUse::Switch));
            }
            Some(Slash::Utility { model, task }) if self.feed.is_live() => self
                .feed
                .send(Directive::SwitchModel(model))
                .map(|()| task)?,
            Some(command) => {
                self.feed.check_can_branch()?;
                let spec = Spec {
                    model: self.state().model.spec.to_string(),
                    program: None,
                    session: None,
                    cycles: None,
                    ..self.state().spec.clone()
                };
                return Ok(slash::launch(&self.app, command, spec)?
                    .map_or(Go::Nothing, |launch| Go::Launch(Box::new(launch))));
            }
        };
        self.feed.send(Directive::Message(text))?;
        // Interrupting a command or the gate would only delay the message.
        match at_once && self.state().in_flight.is_some() {
            true => self.feed.send(Directive::Interrupt)?,
            false if self.is_running() => self.say("the model gets it at its next step"),
            false => {}
        }
        Ok(Go::Nothing)
    }
}
