//! The commands that the goal editor and the message input understand.

use super::editor::Editor;
use crate::app::{App, Launch, cycles};
use crate::domain::{Error, Result, Spec};

const COMMANDS: [(&str, &str); 7] = [
    ("/loop", "TASK  improve a prompt for it, in cycles"),
    ("/flash", "TASK  run it on the fast runner"),
    ("/deepseek", "TASK  run it on the deep runner"),
    ("/build", "TASK  run it on the building runner"),
    ("/luna", "TASK  run it on the watcher's model"),
    ("/sol", "TASK  run it on the rewriter's model"),
    ("/utility", " show the menu"),
];

pub enum Slash {
    Cycle(String),
    /// The model is empty when it cannot be reached, so that the picker is offered.
    Utility {
        model: String,
        task: String,
    },
    Menu,
}

/// `None` for ordinary text, which may well start with a path.
pub fn parse(app: &App, typed: &str) -> Option<Result<Slash>> {
    let (word, task) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let name = word.strip_prefix('/').filter(|name| {
        name.chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    })?;
    let (task, menu) = (task.trim().to_owned(), app.config.menu());
    Some(match name {
        "utility" => Ok(Slash::Menu),
        _ if task.is_empty() && (name == "loop" || menu.get(name).is_ok()) => {
            Err(Error::input(format!("{word} needs a task after it")))
        }
        "loop" => Ok(Slash::Cycle(task)),
        _ => menu.get(name).map(|utility| Slash::Utility {
            model: cycles::reachable_model(&utility.model).unwrap_or_default(),
            task,
        }),
    })
}

/// Lines to show under the input: the commands that it could become, or the menu.
pub fn hints(app: &App, typed: &str) -> Vec<String> {
    match typed {
        "/utility" => app.config.menu().table(),
        _ if typed.starts_with('/') => COMMANDS
            .iter()
            .filter(|(name, _)| name.starts_with(typed))
            .map(|(name, help)| format!("{name} {help}"))
            .collect(),
        _ => Vec::new(),
    }
}

/// Says whether there was anything to complete.
pub fn complete(editor: &mut Editor) -> bool {
    let typed = editor.text();
    let found = COMMANDS
        .iter()
        .find(|(name, _)| typed.starts_with('/') && name.starts_with(&typed));
    found
        .map(|(name, _)| editor.set(&format!("{name} ")))
        .is_some()
}

/// The run that a command starts, with the gate and limits of `spec`.
pub fn launch(app: &App, command: Slash, mut spec: Spec) -> Result<Option<Launch>> {
    match command {
        Slash::Menu => return Ok(None),
        Slash::Utility { model, task } => (spec.model, spec.goal) = (model, task),
        Slash::Cycle(task) => spec = cycles::on_task(app, &task, spec)?,
    }
    Ok(Some(spec.into()))
}
