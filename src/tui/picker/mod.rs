//! The picker: first a model, then a task.
//!
//! It opens at once, and fills as servers and folders answer. Each page owns its list or form,
//! and this file only leads from one page to the next.

mod discovery;
mod goal;
mod model_page;
mod task_page;
mod tasks;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use self::discovery::Discoveries;
pub use self::discovery::Discovery;
use self::goal::GoalForm;
use self::model_page::{ModelPage, ModelPick};
use self::task_page::{TaskPage, TaskPick};
use self::tasks::TaskEntry;
#[cfg(test)]
pub use self::tasks::earlier_runs;
use super::key::Key;
use super::layout::{self, Hint, ScreenAreas, span};
use super::parts::list;
use super::request::{ModelUse, ScreenRequest};
use super::theme::Theme;
use super::wakeup::WakeupSender;
use crate::app::App;
use crate::app::models::{self, OfferSource};
use crate::domain::Result;

/// In a narrower header the motto would crowd out the model's name.
const MIN_WIDTH_FOR_MOTTO: u16 = 90;

pub struct Picker {
    app: App,
    mode: PickerMode,
    page: PickerPage,
    models: ModelPage,
    tasks: TaskPage,
    /// Made when it is first needed, and then kept, so that going back loses nothing typed.
    form: Option<GoalForm>,
    /// What was chosen on the first page. `None` stands for scripted replies.
    model: Option<String>,
    discoveries: Discoveries,
}

pub enum PickerMode {
    /// A model, and then a task.
    Start,
    /// Only the records of earlier runs.
    Browse,
    ModelOnly(ModelUse),
}

#[derive(Clone, Copy, PartialEq)]
enum PickerPage {
    Models,
    Tasks,
    Goal,
}

impl Picker {
    /// A picker with what is built in. [`Picker::discover`] looks for the rest.
    pub fn new(app: App, mode: PickerMode) -> Self {
        let page = match mode {
            PickerMode::Browse => PickerPage::Tasks,
            PickerMode::Start | PickerMode::ModelOnly(_) => PickerPage::Models,
        };
        let mut picker = Self {
            app,
            mode,
            page,
            models: ModelPage::new(),
            tasks: TaskPage::new(),
            form: None,
            model: None,
            discoveries: Discoveries::new(),
        };
        if let PickerMode::Start = picker.mode {
            picker.models.offer_the_tour();
            picker.tasks.list.set(tasks::built_in());
        }
        picker
    }

    /// Asks every server and reads the folder, in the background.
    pub fn discover(&mut self, wakeups: &WakeupSender) {
        match self.mode {
            PickerMode::Start => {
                self.discoveries
                    .look_for_tasks(tasks::all, &self.app, wakeups);
                self.discover_models(wakeups);
            }
            PickerMode::Browse => {
                self.discoveries
                    .look_for_tasks(tasks::records, &self.app, wakeups)
            }
            PickerMode::ModelOnly(_) => self.discover_models(wakeups),
        }
    }

    fn discover_models(&mut self, wakeups: &WakeupSender) {
        self.discoveries.ask_providers(&self.app, wakeups);
        // Both are quick, and have to be known before a first Enter.
        let preferred = models::remembered(&self.app).or_else(|| self.app.default_model());
        let agent_clis = OfferSource::AgentClis.offers(&self.app);
        self.models.start_over(agent_clis, preferred);
    }

    /// Takes in what has been discovered, and says whether there was anything.
    pub fn tick(&mut self) -> bool {
        let mut has_changed = false;
        while let Some(discovery) = self.discoveries.take() {
            self.add(discovery);
            has_changed = true;
        }
        has_changed
    }

    pub fn add(&mut self, discovery: Discovery) {
        match discovery {
            Discovery::Tasks(items) => self.tasks.list.set(items),
            Discovery::Words { name, words } => {
                let is_that_history = |entry: &TaskEntry| entry.record_name() == Some(&name);
                self.tasks.list.search_also(is_that_history, &words);
            }
            Discovery::Models { provider, offers } => self.models.add(provider, offers),
        }
    }

    pub fn input(&mut self, event: &Event) -> Result<ScreenRequest> {
        match (Key::of(event), self.page) {
            (Some(Key::Ctrl('c')), _) => Ok(self.interrupt()),
            (Some(Key::Ctrl('t')), _) => Ok(ScreenRequest::NextTheme),
            (Some(Key::Esc), _) => Ok(self.escape()),
            (_, PickerPage::Models) => Ok(self.input_to_models(event)),
            (_, PickerPage::Tasks) => Ok(self.input_to_tasks(event)),
            (_, PickerPage::Goal) => match &mut self.form {
                Some(form) => form.input(&self.app, event),
                None => Ok(ScreenRequest::Nothing),
            },
        }
    }

    pub fn fit(&mut self, area: Rect) {
        let body = ScreenAreas::of(area).body;
        match (self.page, &mut self.form) {
            (PickerPage::Models, _) => self.models.list.fit(body),
            (PickerPage::Goal, Some(form)) => form.fit(body),
            (PickerPage::Tasks | PickerPage::Goal, _) => self.tasks.list.fit(body),
        }
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let areas = ScreenAreas::of(area);
        layout::draw_lines([self.header(area.width, theme)], areas.header, buffer);
        let hints = match (self.page, &self.form) {
            (PickerPage::Models, _) => self.draw_models(areas.body, buffer, theme),
            (PickerPage::Goal, Some(form)) => {
                form.draw(areas.body, buffer, theme);
                form.hints()
            }
            (PickerPage::Tasks | PickerPage::Goal, _) => self.draw_tasks(areas.body, buffer, theme),
        };
        layout::draw_footer(&hints, areas.footer, buffer, theme);
    }

    /// Over a live run, Ctrl-C only closes the picker: quitting would cancel the run unasked.
    fn interrupt(&self) -> ScreenRequest {
        match self.mode {
            PickerMode::ModelOnly(ModelUse::Switch) => ScreenRequest::Back,
            _ => ScreenRequest::Quit,
        }
    }

    /// Esc first clears a filter, and otherwise goes back a page.
    fn escape(&mut self) -> ScreenRequest {
        let had_filter = match self.page {
            PickerPage::Models => self.models.list.clear_filter(),
            PickerPage::Tasks => self.tasks.list.clear_filter(),
            PickerPage::Goal => false,
        };
        if had_filter {
            return ScreenRequest::Nothing;
        }
        match (self.page, &self.mode) {
            (PickerPage::Models, _) | (_, PickerMode::Browse) => return ScreenRequest::Back,
            (PickerPage::Tasks, _) => self.page = PickerPage::Models,
            (PickerPage::Goal, _) => self.page = PickerPage::Tasks,
        }
        ScreenRequest::Nothing
    }

    fn input_to_models(&mut self, event: &Event) -> ScreenRequest {
        match self.models.input(event) {
            None => ScreenRequest::Nothing,
            Some(ModelPick::SetUp(job)) => ScreenRequest::Background(job),
            Some(ModelPick::Scripted) => {
                self.model = None;
                self.page = PickerPage::Tasks;
                ScreenRequest::Nothing
            }
            Some(ModelPick::Model(model)) => self.use_model(model),
        }
    }

    fn use_model(&mut self, model: String) -> ScreenRequest {
        models::remember(&self.app, &model);
        // A launch has to be moved out of the mode. The picker closes then, so nobody misses it.
        match std::mem::replace(&mut self.mode, PickerMode::Start) {
            PickerMode::ModelOnly(ModelUse::Launch(launch)) => {
                ScreenRequest::BackAndLaunch(Box::new(launch.with_model(&model)))
            }
            PickerMode::ModelOnly(ModelUse::Switch) => ScreenRequest::BackAndSwitchModel(model),
            PickerMode::Start | PickerMode::Browse => {
                self.model = Some(model);
                self.page = PickerPage::Tasks;
                ScreenRequest::Nothing
            }
        }
    }

    fn input_to_tasks(&mut self, event: &Event) -> ScreenRequest {
        match self.tasks.input(event, &self.app, self.model.as_deref()) {
            TaskPick::Request(request) => request,
            TaskPick::OwnGoal => {
                let form = self.form.get_or_insert_with(|| GoalForm::new(&self.app));
                form.set_model(self.model.clone());
                self.page = PickerPage::Goal;
                ScreenRequest::Nothing
            }
        }
    }

    fn header(&self, width: u16, theme: &Theme) -> Line<'static> {
        let mut left = vec![layout::badge(theme)];
        match self.mode {
            PickerMode::Start => left.extend(self.trail(theme)),
            PickerMode::Browse => left.push(span("  Stored runs", theme.strong)),
            PickerMode::ModelOnly(_) => left.push(span("  Choose a model", theme.strong)),
        }
        let mut right = Vec::new();
        if width >= MIN_WIDTH_FOR_MOTTO {
            right.push(span("a debugger for AI agent loops ", theme.dim));
        }
        layout::spread(left, right, usize::from(width))
    }

    /// The two steps, with the present one marked.
    fn trail(&self, theme: &Theme) -> [Span<'static>; 3] {
        let arrow = span("  ›  ", theme.dim);
        if self.page == PickerPage::Models {
            return [
                span("  1 Model", theme.strong),
                arrow,
                span("2 Task", theme.dim),
            ];
        }
        let model = self.model.as_deref().unwrap_or("scripted");
        let chosen = span(format!("  1 Model: {model}"), theme.dim);
        [chosen, arrow, span("2 Task", theme.strong)]
    }

    fn draw_models(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) -> Vec<Hint> {
        let title = "Which model does the work?";
        self.models.list.draw(title, area, buffer, theme);
        let escape = match self.mode {
            PickerMode::Start => "quit",
            PickerMode::Browse | PickerMode::ModelOnly(_) => "back",
        };
        let mut hints = list::hints();
        hints.extend([Hint::new(Key::Enter, "choose"), Hint::new(Key::Esc, escape)]);
        hints
    }

    fn draw_tasks(&self, area: Rect, buffer: &mut Buffer, theme: &Theme) -> Vec<Hint> {
        let title = match self.mode {
            PickerMode::Browse => "Runs and their forks",
            PickerMode::Start | PickerMode::ModelOnly(_) => "What should it do?",
        };
        self.tasks.list.draw(title, area, buffer, theme);
        [list::hints(), self.tasks.hints()].concat()
    }
}
