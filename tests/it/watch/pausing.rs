//! A pause holds the next request, and its client waits.

use serde_json::json;

use super::stage::{Client, Stage, after_a_call, prompt};
use crate::support::server::{chat, status};
use crate::support::terminal::{LARGE, SPACE, Terminal};
use crate::support::{Project, Reason, say, shell, shows, shows_all, write};

#[test]
fn each_kind_of_breakpoint_holds_the_request_after_it() {
    for breakpoint in ["tool:write_file", "path:*.txt", "step:2", "cost:0.001"] {
        let stage = Stage::open(&format!("--price 1,1 --break {breakpoint}"));
        stage.call(&prompt("Go."), &write("a.txt", ""));

        let client = stage.send(&after_a_call("Go.", "written"));
        let paused = stage.wait_for(1, "paused");
        stage.direct(json!("continue"));
        stage.asked().answer(&chat(&shell("ls")));
        client.response();
        stage.call(&after_a_call("Go.", "a.txt"), &say("Gone."));

        assert_eq!(paused.count("forwarded"), 1, "{breakpoint}");
        assert_eq!(stage.end().journal.count("paused"), 1, "{breakpoint}");
    }
}

#[test]
fn a_failed_call_is_an_error_and_one_that_went_well_is_none() {
    let stage = Stage::open("--break error");
    let url = format!("{}/v1/messages", stage.address("ANTHROPIC_BASE_URL"));
    let send = |is_error: bool| {
        let result = json!({"type": "tool_result", "tool_use_id": "c1", "is_error": is_error});
        let body = json!({"model": "m", "tools": [{}], "messages": [{"content": [result]}]});
        Client::send("POST", &url, "", body.to_string().as_bytes())
    };

    stage.call(&prompt("Go."), &shell("true"));
    let client = send(false);
    stage.asked().answer(&status(400, "", ""));
    client.response();
    stage.call(&prompt("Go."), &shell("false"));
    let _held = send(true);

    assert_eq!(stage.wait_for(1, "paused").count("forwarded"), 3);
}

#[test]
fn attach_steps_through_the_calls_and_an_edit_meanwhile_is_the_person_s() {
    let stage = Stage::open("--break step:1");
    let first = stage.send(&prompt("Go."));
    let mut screen = Terminal::open(&stage.project, LARGE, &["attach"]);

    screen.sees("paused at step:1").press("s");
    stage.asked().answer(&chat(&shell("ls src")));
    first.response();
    let second = stage.send(&after_a_call("Go.", "main.rs"));
    screen.sees("main.rs").sees("paused before think");
    stage.project.write("mine.txt", "");
    screen.press(SPACE);
    stage.asked().answer(&chat(&say("All done.")));
    second.response();
    screen.sees("waiting for the agent's next request");

    let authors: Vec<String> = stage.end().journal.fields("changed", "by");
    assert_eq!(authors, ["person"]);
}

#[test]
fn the_screen_says_that_its_verdict_is_from_before_the_work() {
    let stage = Stage::open("--verify false");
    stage.call(&prompt("Go."), &shell("ls"));

    let mut screen = Terminal::open(&stage.project, LARGE, &["attach"]);

    screen
        .sees("as at the start")
        .sees("the agent is running the call");
}

#[test]
fn a_client_that_is_held_for_long_is_kept_waiting_and_then_gets_its_reply_or_its_error() {
    let stage = Stage::open("--break step:1");
    let mut lucky = stage.send(&prompt("One."));
    stage.wait_for(1, "goal_heard");
    let mut unlucky = stage.send(&prompt("Two."));

    lucky.receives(": held by spinloop");
    unlucky.receives(": held by spinloop");
    stage.direct(json!("continue"));
    for asked in [stage.asked(), stage.asked()] {
        let is_lucky = asked.request.text.contains("One.");
        asked.answer(&if is_lucky {
            chat(&say("At last."))
        } else {
            status(429, "", "busy")
        });
    }

    shows_all(
        &lucky.response(),
        &[" 200 ", "text/event-stream", "At last."],
    );
    shows_all(
        &unlucky.response(),
        &[" 200 ", r#"data: {"error":"#, "busy"],
    );
}

#[test]
fn a_request_that_its_client_has_given_up_is_never_sent() {
    let stage = Stage::open("--break step:1");
    let impatient = stage.send(&prompt("Go."));
    stage.wait_for(1, "paused");

    impatient.hang_up();
    stage.direct(json!("continue"));
    stage.wait_for(1, "continued");
    stage.call(&prompt("Go."), &say("Gone."));
    let ended = stage.end();

    assert!(ended.has_sent_nothing_more);
    assert_eq!(ended.journal.count("forwarded"), 1);
    assert_eq!(ended.prompts(), ["Go."]);
}

#[test]
fn a_cancel_ends_the_agent_and_keeps_its_work() {
    let stage = Stage::open("--verify true");
    stage.call(&prompt("Go."), &write("a.txt", ""));
    stage.project.write("a.txt", "");

    stage.project.spinloop("cancel").arg(stage.run()).succeeds();
    stage.wait_for(1, "ended");
    let ended = stage.end();

    assert_eq!(ended.result.reason, Some(Reason::Cancelled));
    shows(ended.stderr, "a.txt");
}

#[test]
fn a_breakpoint_that_could_never_hold_is_refused() {
    Project::empty()
        .spinloop("watch --break regression -- true")
        .gets_refused(&["only before and after a watched agent"]);
}
