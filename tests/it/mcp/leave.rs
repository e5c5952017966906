//! A call needs leave, although the mock says of every tool that it only reads.

use serde_json::json;
use spinloop::Loop;

use super::{mock_call, with_the_mock};
use crate::support::terminal::{SMALL, Terminal};
use crate::support::{call, lacks, say, shell, shows, shows_all};

#[test]
fn with_nobody_to_ask_only_the_allowed_tools_are_offered() {
    let project = with_the_mock();
    let replies = [mock_call("write"), mock_call("count-calls"), say("Done.")];
    let run = project.run_script(&replies).flags("--mcp servers.json");

    let result = run
        .flags("--allow-tool '*count*' --allow-tool shell")
        .result();

    shows_all(result.step(1).observation(), &["no tool", "--allow-tool"]);
    assert_eq!(result.step(2).observation(), "1");
    assert!(!project.has("note.txt"));
    let journal = project.journal_of(&result.run);
    lacks(&journal.actor_requests()[0], "mcp__mock__write");
    lacks(&journal.actor_requests()[0], "\"shell\"");
    let notes = ["not offered mcp__mock__write", "shell matches no tool"];
    shows_all(&journal.notes(), &notes);
}

#[test]
fn an_autonomous_run_may_call_any() {
    let project = with_the_mock();
    let run = project.run_script(&[mock_call("write"), say("Done.")]);

    run.flags("--mcp servers.json").unconfined().result();

    assert!(project.has("note.txt"));
}

#[test]
fn always_allows_that_one_tool_and_neither_another_nor_a_command() {
    let project = with_the_mock();
    let count = mock_call("count-calls");
    let command = shell("touch ran");
    let write = call(
        "mcp__mock__write",
        json!({"text": "x".repeat(5000), "path": "here"}),
    );
    let replies = [count.clone(), count, write, command];
    let flags = ["--mcp", "servers.json", "--stall-patience", "0"];
    let mut terminal = Terminal::run_script(&project, SMALL, &replies, &flags);

    terminal.sees("Call this tool").press("a");
    terminal
        .sees(r#"path: "here""#)
        .press("n")
        .submit("Not that.");
    terminal.sees("Run this command?");

    let journal = project.journal_of(&project.runs()[0].run);
    assert_eq!(journal.count("asked"), 3);
    shows(journal.last_actor_request(), "refused this call. Not that.");
    assert!(!project.has("note.txt"));
}

#[test]
fn a_breakpoint_holds_a_call_that_is_allowed() {
    let project = with_the_mock();
    let run = super::allowed(&project, &[mock_call("write")]);
    let _running = run
        .flags("--attended --break tool:mcp__mock__write")
        .spawn();

    let journal = project.wait_for_event("paused");

    assert_eq!(journal.count("call_started"), 0);
}

#[tokio::test]
async fn the_library_takes_servers_too() {
    let project = with_the_mock();
    let note = project.path("note.txt");

    let outcome = Loop::new("Write a note.")
        .model(project.script(&[mock_call("write"), say("Done.")]))
        .workdir(project.path(""))
        .home(project.path("../data"))
        .mcp(project.path("servers.json"))
        .allow_tool("mcp__mock__write")
        .verify(move || note.exists())
        .run();

    assert!(outcome.await.unwrap().done());
}
