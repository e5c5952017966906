//! What the picker's second page lists: demos, the person's own goal, programs, and the records
//! of what has run before.

use std::path::{Path, PathBuf};

use crate::app::demos::{Demo, EXAMPLES};
use crate::app::{App, report, stored};
use crate::domain::{LogFailure, Result, Spec, text};
use crate::lang::Checked;
use crate::trace::{self, PastConversation};
use crate::tui::parts::list_item::ListItem;

const IN_THIS_FOLDER: &str = "In this folder";

// The picker may be opened in a home folder or a monorepo, and has to fill quickly there too.
const MAX_SEARCH_DEPTH: usize = 3;
const MAX_SEARCHED_FILES: usize = 20_000;
const MAX_PROGRAMS: usize = 50;
const MAX_RUNS: usize = 500;

/// Enough of a program's goal to know it by.
const MAX_GOAL_BYTES: usize = 600;

#[derive(Clone)]
pub enum TaskEntry {
    Demo(Demo),
    OwnGoal,
    Program(Box<Spec>),
    BrokenProgram,
    /// A run that is still going, by its id.
    LiveRun(String),
    /// A run that no process drives, by its id.
    StoredRun(String),
    /// Another agent's history, whose name is its path.
    History {
        name: String,
        conversation: PastConversation,
    },
}

impl TaskEntry {
    /// The name to replay or compare it by, if it is a record of something that has run.
    pub fn record_name(&self) -> Option<&str> {
        match self {
            Self::LiveRun(name) | Self::StoredRun(name) | Self::History { name, .. } => Some(name),
            Self::Demo(_) | Self::OwnGoal | Self::Program(_) | Self::BrokenProgram => None,
        }
    }
}

/// Everything. This reads the folder and the store, and so belongs in the background.
pub fn all(app: &App) -> Vec<ListItem<TaskEntry>> {
    let mut items = built_in();
    for path in program_files() {
        let name = path.to_string_lossy();
        items.push(program(IN_THIS_FOLDER, &name, Checked::file(&path)));
    }
    for example in EXAMPLES {
        let checked = Checked::source(example.name, example.source);
        items.push(program("Example programs", example.name, Ok(checked)));
    }
    items.extend(records(app));
    items
}

/// What can be listed without reading anything.
pub fn built_in() -> Vec<ListItem<TaskEntry>> {
    let mut items: Vec<_> = Demo::ALL.into_iter().map(demo).collect();
    let summary = "type a goal, and the command that proves it";
    let own_goal = ListItem::new(IN_THIS_FOLDER, "your own goal", summary, TaskEntry::OwnGoal)
        .about("Every step is checkpointed, so the whole run can be undone.");
    items.push(own_goal);
    items
}

/// Our own runs from every folder, and other agents' histories of this one.
pub fn records(app: &App) -> Vec<ListItem<TaskEntry>> {
    let mut items = earlier_runs(app);
    items.extend(histories());
    items
}

fn demo(demo: Demo) -> ListItem<TaskEntry> {
    let replies = if demo.is_always_scripted() {
        "Its replies are always scripted."
    } else {
        "It uses the model that you chose."
    };
    ListItem::new("Demos", demo.name(), demo.about(), TaskEntry::Demo(demo)).about(format!(
        "Runs in a scratch folder, so none of your files change. {replies}"
    ))
}

/// The `.loop` files near the top of this folder that git does not ignore.
fn program_files() -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(".")
        .max_depth(Some(MAX_SEARCH_DEPTH))
        .sort_by_file_name(Ord::cmp)
        .build();
    let entries = walk.filter_map(|entry| entry.or_log("look for programs"));

    let mut files = Vec::new();
    for entry in entries.take(MAX_SEARCHED_FILES) {
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if path.extension() == Some("loop".as_ref()) {
            files.push(path.to_owned());
        }
    }
    files.truncate(MAX_PROGRAMS);
    files
}

fn program(group: &'static str, name: &str, checked: Result<Checked>) -> ListItem<TaskEntry> {
    let broken = |why: String| {
        let item = ListItem::new(group, name, "", TaskEntry::BrokenProgram);
        item.about(why).tagged("has errors").unusable()
    };
    let checked = match checked {
        Ok(checked) => checked,
        Err(unreadable) => return broken(unreadable.to_string()),
    };
    let diagnostics = checked.report();
    let Some(spec) = checked.spec else {
        return broken(diagnostics);
    };
    let goal = text::head(&spec.goal, MAX_GOAL_BYTES).replace('\n', " ");
    let about = format!("{goal}\nIt starts paused, in this folder.\n{diagnostics}");
    ListItem::new(group, name, goal, TaskEntry::Program(Box::new(spec))).about(about)
}

pub fn earlier_runs(app: &App) -> Vec<ListItem<TaskEntry>> {
    let mut items = Vec::new();
    for run in stored::tree(&app.dirs).iter().take(MAX_RUNS) {
        let summary = &run.summary;
        let entry = if run.is_going() {
            TaskEntry::LiveRun(summary.run.clone())
        } else {
            TaskEntry::StoredRun(summary.run.clone())
        };
        let workdir = summary.workdir.display();
        let about = format!("{}\n{} in {workdir}", summary.goal, summary.model);
        items.push(ListItem::new("Earlier runs", run.label(), run.columns(), entry).about(about));
    }
    items
}

fn histories() -> Vec<ListItem<TaskEntry>> {
    let Some(here) = Path::new(".").canonicalize().or_log("find this folder") else {
        return Vec::new();
    };
    let mut items = Vec::new();
    for history in trace::histories(&here) {
        let group = "Other agents' histories of this folder";
        let label = format!("{} {}", history.tool(), report::age(history.updated));
        let path = history.path.display().to_string();
        let opening = history.opening.clone();
        let entry = TaskEntry::History {
            name: path.clone(),
            conversation: history,
        };
        items.push(ListItem::new(group, label, opening, entry).about(path));
    }
    items
}
