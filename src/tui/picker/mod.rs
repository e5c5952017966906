//! The picker: first a model, then a task. It opens at once, and fills as servers and folders answer.

mod goal;
mod list;
mod models;
mod tasks;

use std::sync::mpsc::Sender;

use crossterm::event::Event;
use goal::GoalForm;
use list::List;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;

use super::layout::{self, span};
use super::{Go, Message, Theme, keys};
use crate::app::models::{Offer, OfferSource};
use crate::app::{App, Launch};
use crate::domain::Result;

pub enum Purpose {
    Start,
    Browse,
    /// Only a model is needed: for this launch, or for the run on the screen below.
    Launch(Box<Launch>),
    Switch,
}

pub enum Found {
    Models(usize, Vec<Offer>),
    Tasks(Vec<list::Item<tasks::Task>>),
}

#[derive(PartialEq)]
enum Page {
    Model,
    Task,
    Goal,
}

pub struct Picker {
    app: App,
    sender: Sender<Message>,
    purpose: Purpose,
    page: Page,
    /// By provider; `None` until it has answered.
    offers: Vec<Option<Vec<Offer>>>,
    models: List<models::Choice>,
    tasks: List<tasks::Task>,
    form: Option<GoalForm>,
    /// `None` stands for scripted replies.
    model: Option<String>,
    /// The first of two runs to compare.
    marked: Option<String>,
}

impl Picker {
    pub fn new(app: &App, purpose: Purpose, sender: Sender<Message>) -> Self {
        let page = if matches!(purpose, Purpose::Browse) {
            Page::Task
        } else {
            Page::Model
        };
        let offers = vec![None; OfferSource::providers().len()];
        let (models, tasks, form, model, marked) = Default::default();
        let mut picker = Self {
            app: app.clone(),
            sender,
            purpose,
            page,
            offers,
            models,
            tasks,
            form,
            model,
            marked,
        };
        picker.probe();
        picker
    }

    /// Asks every server and reads the folder, in the background.
    pub fn probe(&mut self) {
        let (app, sender, only_runs) = (
            self.app.clone(),
            self.sender.clone(),
            matches!(self.purpose, Purpose::Browse),
        );
        if matches!(self.purpose, Purpose::Start | Purpose::Browse) {
            self.tasks.set(
                tasks::built_in()
                    .into_iter()
                    .filter(|_| !only_runs)
                    .collect(),
            );
            std::thread::spawn(move || {
                sender.send(Message::Found(Found::Tasks(tasks::all(&app, only_runs))))
            });
        }
        for (at, provider) in OfferSource::providers()
            .into_iter()
            .enumerate()
            .filter(|_| !only_runs)
        {
            let (app, sender) = (self.app.clone(), self.sender.clone());
            std::thread::spawn(move || {
                sender.send(Message::Found(Found::Models(at, provider.offers(&app))))
            });
        }
        (self.models.filter, self.models.moved) = Default::default();
        self.list_models();
    }

    pub fn add(&mut self, found: Found) {
        match found {
            Found::Tasks(tasks) => self.tasks.set(tasks),
            Found::Models(provider, offers) => {
                self.offers[provider] = Some(offers);
                self.list_models();
            }
        }
    }

    pub fn input(&mut self, event: &Event) -> Result<Go> {
        let key = keys::of(event);
        let first_page = self.page == Page::Model || matches!(self.purpose, Purpose::Browse);
        match (key.as_str(), &self.page, &mut self.form) {
            ("ctrl-c", ..) if matches!(self.purpose, Purpose::Switch) => return Ok(Go::Back),
            ("ctrl-c", ..) => return Ok(Go::Quit),
            ("ctrl-t", ..) => return Ok(Go::NextTheme),
            ("esc", Page::Goal, _) => self.page = Page::Task,
            (_, Page::Goal, Some(form)) => return form.input(&self.app, event),
            ("enter", Page::Model, _) => return Ok(self.choose_model()),
            ("enter" | "ctrl-r" | "tab", Page::Task, _) => return self.choose_task(&key),
            (_, page, _) => {
                let used = if *page == Page::Model {
                    self.models.input(event)
                } else {
                    self.tasks.input(event)
                };
                match key.as_str() {
                    "esc" if !used && first_page => return Ok(Go::Back),
                    "esc" if !used => self.page = Page::Model,
                    _ => {}
                }
            }
        }
        Ok(Go::Stay)
    }

    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let [header, body, footer] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(1),
        ]));
        let crumb =
            |words: String, here: bool| span(words, if here { theme.strong } else { theme.dim });
        let chosen = if self.page == Page::Model {
            String::new()
        } else {
            format!(": {}", self.model.as_deref().unwrap_or("scripted"))
        };
        let crumbs = match self.purpose {
            Purpose::Start => vec![
                crumb(format!("  1 Model{chosen}"), self.page == Page::Model),
                crumb("  ›  ".into(), false),
                crumb("2 Task".into(), self.page != Page::Model),
            ],
            Purpose::Browse => vec![crumb("  Stored runs".into(), true)],
            Purpose::Launch(_) | Purpose::Switch => vec![crumb("  Choose a model".into(), true)],
        };
        let motto = (area.width >= 90).then(|| span("a debugger for AI agent loops ", theme.dim));
        layout::lines(
            [layout::spread(
                [vec![layout::badge(theme)], crumbs].concat(),
                motto.into_iter().collect(),
                area.width as usize,
            )],
            header,
            buffer,
        );

        let about = |list: Rect, buffer: &mut Buffer, words: &str, style| {
            let lines: Vec<Line> = layout::wrap(words, list.width as usize - 4, style);
            let height = if lines.is_empty() {
                0
            } else {
                (lines.len() as u16 + 2).clamp(5, (list.height / 2).max(5))
            };
            let [list, below] = list.layout(&Layout::vertical([
                Constraint::Fill(1),
                Constraint::Length(height),
            ]));
            layout::lines(
                lines,
                layout::frame("".into(), theme.border, below, buffer),
                buffer,
            );
            list
        };
        let mut hints = vec![("type", "filter"), ("↑↓", "move")];
        match (&self.page, &mut self.form) {
            (Page::Goal, Some(form)) => hints = form.draw(body, buffer, theme),
            (Page::Model, _) => {
                let list = about(
                    body,
                    buffer,
                    self.models.selected().map_or("", |item| &item.about),
                    theme.text,
                );
                self.models
                    .draw("Which model does the work?", list, buffer, theme);
                hints.extend([
                    ("enter", "choose"),
                    (
                        "esc",
                        if matches!(self.purpose, Purpose::Start) {
                            "quit"
                        } else {
                            "back"
                        },
                    ),
                ]);
            }
            _ => {
                let selected = self.tasks.selected();
                let list = about(
                    body,
                    buffer,
                    selected.map_or("", |item| &item.about),
                    theme.text,
                );
                let (is_run, is_record) = selected.map_or((false, false), |item| item.value.kind());
                hints.extend(is_run.then_some(("ctrl-r", "resume")));
                hints.extend(is_record.then_some((
                    "tab",
                    if self.marked.is_some() {
                        "compare with the marked"
                    } else {
                        "mark to compare"
                    },
                )));
                hints.extend([
                    ("enter", if is_record { "open" } else { "start" }),
                    ("esc", "back"),
                ]);
                self.tasks.draw(
                    if matches!(self.purpose, Purpose::Browse) {
                        "Runs and their forks"
                    } else {
                        "What should it do?"
                    },
                    list,
                    buffer,
                    theme,
                );
            }
        }
        layout::footer(&hints, footer, buffer, theme);
    }
}
