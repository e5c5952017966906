//! From no arguments to a run: choosing a model and a task.

use serde_json::json;

use crate::support::server::{self, Server, ollama};
use crate::support::terminal::{CTRL_S, ENTER, LARGE, SMALL, TAB, Terminal};
use crate::support::{Project, claude_history_line, say, shows, until};

/// The picker asks Ollama at once, so each project has a server of its own.
fn project_with_ollama(server: &Server) -> Project {
    Project::empty().env("OLLAMA_HOST", &server.url)
}

/// An Ollama that has no model until one is pulled, and then has "big" and "small".
fn empty_ollama() -> Server {
    let mut has_pulled = false;
    Server::new(move |request| match request.path.as_str() {
        "/api/pull" => {
            has_pulled = true;
            let progress = json!({"status": "pulling", "total": 2, "completed": 1});
            server::ok(&format!("{progress}\n{}\n", json!({"status": "success"})))
        }
        "/api/tags" if has_pulled => {
            server::ok(r#"{"models": [{"name": "big", "size": 9}, {"name": "small", "size": 1}]}"#)
        }
        _ => server::ok("{}"),
    })
}

#[test]
fn enter_twice_reaches_the_tour_while_a_server_keeps_silent() {
    let silent = Server::new(|_| String::new());
    let project = project_with_ollama(&silent);
    let mut terminal = Terminal::open(&project, SMALL, &[]);

    terminal.sees("tour").press(ENTER).press(ENTER);

    terminal.sees("3 failing").sees("scripted");
}

#[test]
fn a_first_model_is_pulled_and_the_choice_is_remembered() {
    let server = empty_ollama();
    let project = project_with_ollama(&server);
    let mut terminal = Terminal::open(&project, SMALL, &[]);

    terminal.sees("has no model").submit("pull");
    until("the pull", || {
        server
            .all()
            .iter()
            .any(|request| request.path == "/api/pull")
    });
    terminal.sees("▶ ollama:big");
    terminal.submit("small").sees("Model: ollama:small");

    Terminal::open(&project, SMALL, &[]).sees("▶ ollama:small");
}

#[test]
fn a_program_with_errors_is_listed_with_them() {
    let server = Server::playing(vec![], &[]);
    let project = project_with_ollama(&server);
    project.write("bad.loop", "TASK { }");
    let mut terminal = Terminal::open(&project, LARGE, &[]);

    terminal.sees("tour").submit("tour").sees("has errors");

    terminal.press("bad.loop").sees("type `task`");
}

#[test]
fn a_slash_command_starts_a_cycle_whose_roles_group_the_timeline() {
    // The rewriter's request hangs, which keeps the first cycle on the screen.
    let mut replies = vec![ollama(&say("Tried.")), ollama(&say("GOAL: no\nNEXT: none"))];
    replies.resize(8, String::new());
    let server = Server::playing(replies, &["completion", "tools"]);
    let project = project_with_ollama(&server);
    let mut terminal = Terminal::open(&project, LARGE, &[]);
    terminal.sees("recommended").press(ENTER);
    terminal.submit("own").sees("Verify");

    terminal.press("/l").sees("/luna").press(TAB);
    terminal.press("Sort the files.").press(CTRL_S);

    terminal.sees("cycle 1 · rewriter");
    terminal.sees("the watcher's grade").sees("NEXT: none");
    shows(project.read("prompt.md"), "Sort the files.");
}

#[test]
fn a_history_that_is_still_growing_is_listed_and_followed() {
    let server = Server::playing(vec![], &[]);
    let project = project_with_ollama(&server);
    let history = claude_history_file(&project);
    let line = |words: &str| claude_history_line(words, json!({"type": "text", "text": words}));
    project.write(&history, line("First words."));
    let mut terminal = Terminal::open(&project, LARGE, &[]);

    terminal.sees("tour").submit("tour");
    terminal.sees("Claude Code").submit("Claude");
    terminal
        .sees("First words.")
        .sees("unverified")
        .sees("(estimate)");

    project.write(&history, line("First words.") + &line("Later words."));
    terminal.sees("Later words.");
}

/// Claude Code names a project's folder after its path, with dashes for all but letters and digits.
fn claude_history_file(project: &Project) -> String {
    let workdir = project.path("").canonicalize().unwrap();
    let is_replaced = |character: char| !character.is_ascii_alphanumeric();
    let folder = workdir.to_str().unwrap().replace(is_replaced, "-");
    format!("../home/.claude/projects/{folder}/session.jsonl")
}
