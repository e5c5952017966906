//! The picker's second page: what its keys do to the selected task.

use crossterm::event::Event;

use super::tasks::TaskEntry;
use crate::app::demos::{Demo, PreparedDemo};
use crate::app::{App, Feed, Launch};
use crate::domain::Spec;
use crate::tui::key::Key;
use crate::tui::layout::Hint;
use crate::tui::parts::list::FilterList;
use crate::tui::request::{BackgroundJob, JobOutcome, JobProgress, Opening, ScreenRequest};

const RESUME: Key = Key::Ctrl('r');
const MARK: Key = Key::Tab;

pub struct TaskPage {
    pub list: FilterList<TaskEntry>,
    /// The name of the first of two records to compare.
    marked: Option<String>,
}

/// What a key on this page leads to.
pub enum TaskPick {
    Request(ScreenRequest),
    /// The form for a goal is to open.
    OwnGoal,
}

impl TaskPage {
    pub fn new() -> Self {
        Self {
            list: FilterList::new(),
            marked: None,
        }
    }

    /// `model` is what the first page chose. `None` stands for scripted replies.
    pub fn input(&mut self, event: &Event, app: &App, model: Option<&str>) -> TaskPick {
        let request = match (Key::of(event), self.selected()) {
            (Some(Key::Enter), Some(entry)) => return enter(entry.clone(), app, model),
            (Some(RESUME), Some(TaskEntry::StoredRun(id))) => {
                ScreenRequest::Launch(Box::new(Launch::resume(id.clone())))
            }
            (Some(MARK), _) => self.mark(),
            _ => {
                self.list.input(event);
                ScreenRequest::Nothing
            }
        };
        TaskPick::Request(request)
    }

    pub fn hints(&self) -> Vec<Hint> {
        let mut hints = Vec::new();
        if let Some(TaskEntry::StoredRun(_)) = self.selected() {
            hints.push(Hint::new(RESUME, "resume"));
        }
        if self.selected().and_then(TaskEntry::record_name).is_some() {
            hints.push(match self.marked {
                Some(_) => Hint::new(MARK, "compare with the marked"),
                None => Hint::new(MARK, "mark to compare"),
            });
            hints.push(Hint::new(Key::Enter, "open"));
        } else {
            hints.push(Hint::new(Key::Enter, "start"));
        }
        hints.push(Hint::new(Key::Esc, "back"));
        hints
    }

    fn selected(&self) -> Option<&TaskEntry> {
        self.list.selected().map(|item| &item.value)
    }

    /// Marks the selected record, and asks for the comparison once two are marked.
    fn mark(&mut self) -> ScreenRequest {
        let Some(item) = self.list.selected_mut() else {
            return ScreenRequest::Nothing;
        };
        let Some(name) = item.value.record_name().map(str::to_owned) else {
            return ScreenRequest::Nothing;
        };
        item.tag = "marked";
        match self.marked.take() {
            Some(left) => ScreenRequest::Compare { left, right: name },
            None => {
                self.marked = Some(name);
                ScreenRequest::Nothing
            }
        }
    }
}

fn enter(entry: TaskEntry, app: &App, model: Option<&str>) -> TaskPick {
    TaskPick::Request(match entry {
        TaskEntry::OwnGoal => return TaskPick::OwnGoal,
        TaskEntry::BrokenProgram => ScreenRequest::Nothing,
        TaskEntry::Program(spec) => ScreenRequest::Launch(program_launch(*spec, app, model)),
        TaskEntry::Demo(demo) => ScreenRequest::Background(setting_up(demo, model)),
        TaskEntry::LiveRun(id) => ScreenRequest::Background(attaching(id)),
        TaskEntry::StoredRun(name) | TaskEntry::History { name, .. } => {
            ScreenRequest::Background(replaying(name))
        }
    })
}

/// A program starts paused, because one key in a list should not set it to work on the folder.
fn program_launch(spec: Spec, app: &App, model: Option<&str>) -> Box<Launch> {
    let mut spec = app.configured(spec);
    if let Some(model) = model {
        spec.model = model.into();
    }
    Box::new(Launch::from(spec).paused())
}

fn setting_up(demo: Demo, model: Option<&str>) -> BackgroundJob {
    let model = if demo.is_always_scripted() {
        None
    } else {
        model.map(str::to_owned)
    };
    BackgroundJob::new(format!("Setting up {}", demo.name()), move |app, report| {
        let prepared = demo.prepare(app, model, &mut |words| {
            let words = words.to_owned();
            report(JobProgress { words, share: None });
        })?;
        Ok(JobOutcome::Open(match prepared {
            PreparedDemo::Run(launch) => Opening::run(app.attend(*launch)?),
            PreparedDemo::Race(entry) => {
                Opening::race(app, app.for_a_watched_demo().enter_race(*entry)?)?
            }
        }))
    })
}

fn attaching(id: String) -> BackgroundJob {
    BackgroundJob::opening("Attaching", move |app| {
        Feed::attach(&app.dirs, &id).map(Opening::run)
    })
}

fn replaying(name: String) -> BackgroundJob {
    BackgroundJob::opening("Opening", move |app| {
        Feed::replay(&app.dirs, &name, ".".as_ref()).map(Opening::run)
    })
}
