//! Reading a run as a story: what came of each call, folds, filters, and the request's outline.

use crate::support::server::{Server, ollama};
use crate::support::terminal::{ENTER, ESC, LARGE, SPACE, Terminal};
use crate::support::{Project, read, say, shows, write};

/// Three reads, then an edit of `a`, one of `b`, and one more of `a`.
fn finished_run() -> (Project, Terminal) {
    let project = Project::with(&[("a", "one\ntwo\n"), ("b", "three\n"), ("c", "")]);
    let replies = [
        read("a"),
        read("b"),
        read("c"),
        write("a", "first\none\ntwo\n"),
        write("b", "four\n"),
        write("a", "first\none\ntwo\nlast\n"),
        say("It is **all** in `a`."),
    ];
    let flags = ["--verify", "grep -q last a"];
    let mut terminal = Terminal::run_script(&project, LARGE, &replies, &flags);
    terminal.sees("verified by a command");
    (project, terminal)
}

#[test]
fn reads_are_folded_until_the_cursor_reaches_them() {
    let (_project, mut terminal) = finished_run();
    terminal.sees("1–3 read_file ×3 a, b, c");
    terminal.sees("observation  +1 −1").sees("It is all in a.");

    terminal.press("gj");

    terminal.sees("observation  2 lines").sees("read_file c");
}

#[test]
fn a_filter_keeps_the_cursor_to_a_file_s_steps_until_escape() {
    let (_project, mut terminal) = finished_run();

    terminal.press("o").sees("By file").submit("^b$");
    terminal.sees("only b · 2 steps").sees("step 5 of 7");
    terminal.press("k").sees("step 2 of 7");
    assert!(!terminal.text().contains("write_file a"));

    terminal.press(ESC).sees("write_file a");
}

#[test]
fn a_line_of_the_whole_diff_leads_to_the_step_that_wrote_it() {
    let (_project, mut terminal) = finished_run();

    terminal.press("w").sees("who wrote it");
    terminal.press("w").sees("that line of a is from step 4");
    terminal.sees("Diff · step 4");

    terminal.press("Gw").sees("who wrote it");
    terminal
        .press("jw")
        .sees("move to an added or a removed line");
    terminal.press("jjw").sees("that line of a is from step 6");
}

#[test]
fn a_line_of_another_agent_s_edit_leads_to_a_step_that_shows_it() {
    let history = include_str!("../../fixtures/histories/copilot/1.0.102.jsonl");
    let project = Project::with(&[("events.jsonl", history)]);
    let mut terminal = Terminal::open(&project, LARGE, &["replay", "events.jsonl"]);

    terminal.sees("Timeline").press("w").sees("who wrote it");
    terminal.press("w").sees("is from step 1").sees("+ hello");
}

#[test]
fn a_line_of_a_final_patch_is_credited_to_no_step() {
    let trace = serde_json::json!({
        "trajectory": [{"action": "edit 1:1"}, {"action": "submit"}],
        "history": [],
        "info": {"submission": "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-x\n+y\n"},
    });
    let project = Project::with(&[("a.traj", &trace.to_string())]);
    let mut terminal = Terminal::open(&project, LARGE, &["replay", "a.traj"]);

    terminal.sees("Timeline").press("Gw").sees("who wrote it");
    terminal.press("w").sees("only in its final patch");
}

#[test]
fn the_request_opens_folded_on_what_is_new() {
    let replies = vec![ollama(&read("a")), ollama(&say("Read."))];
    let server = Server::playing(replies, &["completion", "tools"]);
    let project = Project::with(&[("a", "one\ntwo\n")]).env("OLLAMA_HOST", &server.url);
    let args = ["run", "Read a.", "--model", "ollama:m"];
    let mut terminal = Terminal::open(&project, LARGE, &args);
    terminal
        .sees("R resume")
        .press(ENTER)
        .sees("▸ 4 tool result");
    shows(terminal.text(), "tool read_file");

    terminal
        .press("j")
        .press(SPACE)
        .sees("▾ 4 tool")
        .sees("│ │ two");

    terminal.press("Y").sees("copied");
}
