//! The slash commands, which the goal form and a run's message box both understand.

use super::parts::editor::TextField;
use crate::app::{App, Launch, cycles};
use crate::domain::{Error, Result, Spec};

/// The command that shows the menu of utilities, and starts nothing.
pub const MENU: &str = "/utility";
const CYCLE: &str = "/loop";

/// The commands that are offered while typing, each with its help. Any other name on the menu of
/// utilities works too.
const OFFERED: [(&str, &str); 7] = [
    (CYCLE, "TASK  improve a prompt for it, in cycles"),
    ("/flash", "TASK  run it on the fast runner"),
    ("/deepseek", "TASK  run it on the deep runner"),
    ("/build", "TASK  run it on the building runner"),
    ("/luna", "TASK  run it on the watcher's model"),
    ("/sol", "TASK  run it on the rewriter's model"),
    (MENU, " show the menu"),
];

#[derive(Debug, PartialEq)]
pub enum Slash {
    /// Improves a prompt for this task.
    Cycle(String),
    /// The model is empty when it cannot be reached, so that the picker is offered.
    Utility {
        model: String,
        task: String,
    },
    Menu,
}

/// Reads a command. `None` is for ordinary text, which may well start with a path.
pub fn parse(app: &App, typed: &str) -> Option<Result<Slash>> {
    let (word, task) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let name = word.strip_prefix('/')?;
    let is_of_a_name = |character: char| character.is_alphanumeric() || "-_".contains(character);
    if !name.chars().all(is_of_a_name) {
        return None;
    }
    Some(match word {
        MENU => Ok(Slash::Menu),
        CYCLE => required(task, word).map(Slash::Cycle),
        _ => utility(app, name, task),
    })
}

fn utility(app: &App, name: &str, task: &str) -> Result<Slash> {
    let menu = app.config.menu();
    let utility = menu.get(name)?;
    Ok(Slash::Utility {
        task: required(task, &format!("/{name}"))?,
        model: cycles::reachable_model(&utility.model).unwrap_or_default(),
    })
}

fn required(task: &str, command: &str) -> Result<String> {
    match task.trim() {
        "" => Err(Error::input(format!("{command} needs a task after it"))),
        task => Ok(task.to_owned()),
    }
}

/// The lines to show under the input: the commands that it could become, or the menu.
pub fn hints(app: &App, typed: &str) -> Vec<String> {
    if typed == MENU {
        return app.config.menu().table();
    }
    let lines = completions(typed).map(|(name, help)| format!("{name} {help}"));
    lines.collect()
}

/// Completes the command that the field holds the start of, and says whether there is one.
pub fn complete(field: &mut TextField) -> bool {
    let typed = field.text();
    let Some((name, _)) = completions(&typed).next() else {
        return false;
    };
    field.set(&format!("{name} "));
    true
}

fn completions(typed: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    OFFERED
        .into_iter()
        .filter(move |(name, _)| !typed.is_empty() && name.starts_with(typed))
}

/// The run that a command starts, with the gate and the limits of `spec`.
pub fn launch(app: &App, command: Slash, spec: Spec) -> Result<Option<Launch>> {
    let spec = match command {
        Slash::Menu => return Ok(None),
        Slash::Cycle(task) => cycles::on_task(app, &task, spec)?,
        Slash::Utility { model, task } => Spec {
            model,
            goal: task,
            ..spec
        },
    };
    Ok(Some(spec.into()))
}
