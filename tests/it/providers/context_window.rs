//! A long conversation is kept within the model's window.

use serde_json::Value;

use crate::support::server::{Server, chat, chat_chunks, sse, status};
use crate::support::{Project, TODO, read, shows, shows_all, todo};

const WINDOW: usize = 16_000;
/// Plain text has more than this, so a request below it surely fits.
const BYTES_PER_TOKEN: usize = 3;
/// What follows a request's last message, and so differs from the next request anyway.
const CLOSING_BYTES: usize = 40;

/// The bodies of the requests of a run that reads far more than its window holds.
fn requests_of_a_long_run() -> Vec<String> {
    let project = Project::todo("a\n");
    let mut responses = Vec::new();
    for number in 0..40 {
        let file = format!("f{number}");
        project.write(&file, "word ".repeat(600));
        responses.push(sse(&chat_chunks(&read(&file), Value::Null)));
    }
    let server = Server::answering(responses);
    let project = project.served_by(&server);

    let run = project.run_model("litellm:gpt-4o").gate(TODO);
    run.flags(&format!("--context {WINDOW} --max-steps 40"))
        .result();

    server.asked().into_iter().map(|got| got.text).collect()
}

#[test]
fn every_request_fits_and_keeps_the_goal_and_the_verdict() {
    for body in requests_of_a_long_run() {
        assert!(body.len() < WINDOW * BYTES_PER_TOKEN);
        shows_all(&body, &["Do it.", "SPINLOOP_FAILS=1"]);
    }
}

/// Each change to the start of the conversation loses the provider's cache.
#[test]
fn old_observations_are_masked_in_few_batches() {
    let bodies = requests_of_a_long_run();

    let mut rewrites = 0;
    for (earlier, later) in bodies.iter().zip(&bodies[1..]) {
        if !later.starts_with(&earlier[..earlier.len() - CLOSING_BYTES]) {
            rewrites += 1;
        }
    }

    assert!((1..=8).contains(&rewrites), "{rewrites} rewrites");
}

#[test]
fn an_overflow_error_is_answered_by_masking() {
    let server = Server::answering([
        chat(&read("big")),
        chat(&read("todo.txt")),
        status(400, "", r#"{"error": {"code": "context_length_exceeded"}}"#),
        chat(&todo("")),
    ]);
    let project = Project::todo("a\n").served_by(&server);
    project.write("big", "word ".repeat(5000));

    project.run_model("litellm:gpt-4o").gate(TODO).succeeds();

    shows(&server.asked()[3].text, "[masked");
}
