//! The picker's second page: demos, the person's own goal, programs, and what has run before.

use std::path::Path;

use super::goal::GoalForm;
use super::list::Item;
use super::{Page, Picker};
use crate::app::demos::{self, Demo};
use crate::app::{App, Feed, Launch, report, stored};
use crate::domain::{Result, Spec, text};
use crate::lang::Checked;
use crate::trace;
use crate::tui::{Go, Opening, ui};

#[derive(Clone)]
pub enum Task {
    Demo(Demo),
    Goal,
    /// `None` when it has errors.
    Program(Option<Box<Spec>>),
    Run {
        id: String,
        live: bool,
    },
    File(String),
}

impl Task {
    /// Whether it can be resumed, and whether it is a record of something that has run.
    pub fn kind(&self) -> (bool, bool) {
        (
            matches!(self, Self::Run { live: false, .. }),
            matches!(self, Self::Run { .. } | Self::File(_)),
        )
    }
}

pub fn built_in() -> Vec<Item<Task>> {
    let demo = |demo: Demo| {
        let replies = if demo.is_always_scripted() {
            "Its replies are always scripted."
        } else {
            "It uses the model that you chose."
        };
        Item::new("Demos", demo.name(), demo.about(), Task::Demo(demo)).about(format!(
            "Runs in a scratch folder, so none of your files change. {replies}"
        ))
    };
    let own = Item::new(
        "In this folder",
        "your own goal",
        "type a goal, and the command that proves it",
        Task::Goal,
    );
    Demo::ALL
        .map(demo)
        .into_iter()
        .chain([own.about("Every step is checkpointed, so the whole run can be undone.")])
        .collect()
}

pub fn all(app: &App, only_runs: bool) -> Vec<Item<Task>> {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let mut items = Vec::new();
    if !only_runs {
        items.extend(built_in());
        let files = ignore::WalkBuilder::new(".")
            .max_depth(Some(3))
            .sort_by_file_name(Ord::cmp)
            .build()
            .flatten()
            .take(20_000);
        for file in files
            .filter(|file| {
                file.path()
                    .extension()
                    .is_some_and(|extension| extension == "loop")
            })
            .take(50)
        {
            let name = file.path().strip_prefix(".").unwrap_or(file.path());
            items.push(program(
                "In this folder",
                &name.to_string_lossy(),
                Checked::file(name),
            ));
        }
        items.extend(
            demos::EXAMPLES.map(|demos::ExampleProgram { name, source }| {
                program("Example programs", name, Ok(Checked::source(name, source)))
            }),
        );
    }
    for listed in stored::tree(&app.dirs).into_iter().take(500) {
        let run = &listed.summary;
        let ((label, note), about) = (
            (listed.label(), listed.columns()),
            format!("{}\n{} in {}", run.goal, run.model, run.workdir.display()),
        );
        items.push(
            Item::new(
                "Earlier runs",
                label,
                note,
                Task::Run {
                    live: listed.is_going(),
                    id: run.run.clone(),
                },
            )
            .about(about),
        );
    }
    for history in trace::histories(&here) {
        let (label, path) = (
            format!("{} {}", history.tool, report::age(history.updated)),
            history.path.display().to_string(),
        );
        items.push(
            Item::new(
                "Other agents' history of this folder",
                label,
                history.opening,
                Task::File(path.clone()),
            )
            .about(path),
        );
    }
    items
}

fn program(group: &'static str, name: &str, checked: Result<Checked>) -> Item<Task> {
    let (spec, report) = checked.map_or_else(
        |error| (None, error.to_string()),
        |checked| (checked.spec.clone(), checked.report()),
    );
    let goal = spec
        .as_ref()
        .map(|spec| text::head(&spec.goal, 600).replace('\n', " "))
        .unwrap_or_default();
    let about = if spec.is_some() {
        format!("{goal}\nIt starts paused, in this folder.\n{report}")
    } else {
        report
    };
    Item {
        usable: spec.is_some(),
        tag: if spec.is_some() { "" } else { "has errors" },
        ..Item::new(group, name, goal, Task::Program(spec.map(Box::new))).about(about)
    }
}

impl Picker {
    pub(super) fn choose_task(&mut self, key: &str) -> Result<Go> {
        let Some(item) = self.tasks.selected_mut() else {
            return Ok(Go::Stay);
        };
        let model = self.model.clone();
        Ok(match (key, item.value.clone()) {
            ("tab", Task::Run { id, .. } | Task::File(id)) => {
                item.tag = "marked";
                match self.marked.take() {
                    Some(first) => Go::compare(first, id),
                    None => {
                        self.marked = Some(id);
                        Go::Stay
                    }
                }
            }
            ("ctrl-r", Task::Run { id, live: false }) => Go::Launch(Box::new(Launch::resume(id))),
            ("enter", Task::Demo(demo)) => {
                let work = move |app: &App, progress: &mut dyn FnMut(&str, Option<f64>)| {
                    ui::start(
                        app,
                        demo.prepare(
                            app,
                            model.filter(|_| !demo.is_always_scripted()),
                            &mut |words| progress(words, None),
                        )?,
                    )
                };
                Go::Work(format!("Setting up {}", demo.name()), Box::new(work))
            }
            ("enter", Task::Goal) => {
                self.form
                    .get_or_insert_with(|| GoalForm::new(&self.app))
                    .model = model.unwrap_or_default();
                self.page = Page::Goal;
                Go::Stay
            }
            ("enter", Task::Program(Some(spec))) => {
                let mut spec = self.app.configured(*spec);
                spec.model = model.unwrap_or(spec.model);
                Go::Launch(Box::new(Launch::from(spec).paused()))
            }
            ("enter", Task::Run { id, live: true }) => Go::Work(
                "Attaching".into(),
                Box::new(move |app, _| shown(Feed::attach(&app.dirs, &id))),
            ),
            ("enter", Task::Run { id, .. } | Task::File(id)) => Go::Work(
                "Opening".into(),
                Box::new(move |app, _| shown(Feed::replay(&app.dirs, &id, ".".as_ref()))),
            ),
            _ => Go::Stay,
        })
    }
}

fn shown(feed: Result<Feed>) -> Result<Option<Opening>> {
    feed.map(|feed| Some(Opening::Run(Box::new(feed))))
}
