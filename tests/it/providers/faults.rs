//! What goes wrong on the wire does no harm to the files or to the key.

use serde_json::{Value, json};

use crate::support::server::{KEY, Server, chat, chat_chunks, ok, sse, status};
use crate::support::{Project, Reason, TODO, lacks, shows, todo, write};

/// The first event of a stream, which holds a whole call that would write the file `unwanted`.
fn unwanted_call() -> Value {
    let [call, _usage, _end] = chat_chunks(&write("unwanted", "x"), Value::Null);
    call
}

#[test]
fn faults_are_retried_and_a_call_from_a_broken_stream_never_runs() {
    let server = Server::answering([
        status(429, "retry-after-ms: 5\r\n", "{}"),
        sse(&[unwanted_call()]),
        sse(&[json!({"error": {"message": "overloaded"}})]),
        chat(&todo("")),
    ]);
    let project = Project::todo("a\n").served_by(&server);

    let output = project.run_model("litellm:gpt-4o").gate(TODO).succeeds();

    assert_eq!(output.stderr.matches("retry ").count(), 3);
    assert!(!project.has("unwanted"));
}

#[test]
fn a_call_that_the_token_limit_cut_off_never_runs_and_the_model_is_told() {
    let cut_off = json!({"choices": [{"finish_reason": "length"}]});
    let stream = sse(&[unwanted_call(), cut_off, json!("[DONE]")]);
    let server = Server::answering([stream, chat(&todo(""))]);
    let project = Project::todo("a\n").served_by(&server);

    let result = project.run_model("litellm:gpt-4o").gate(TODO).result();

    assert!(result.done);
    shows(result.step(1).observation(), "token limit");
    assert!(!project.has("unwanted"));
}

#[test]
fn an_endless_reply_is_cut_off_and_does_not_count_as_finishing() {
    let piece = json!({"message": {"content": "again ".repeat(10_000)}});
    let server = Server::answering([ok(&format!("{piece}\n").repeat(30))]);
    let project = Project::empty().served_by(&server);

    let run = project.run_model("ollama:m");
    let result = run.flags("--max-steps 1").result();

    assert_eq!(result.reason, Some(Reason::MaxSteps));
    assert!(project.journal_text(&result.run).len() < 100_000);
}

/// Asserts that the response ends the run after one request, and that the key shows nowhere.
#[track_caller]
fn assert_ends_the_run_and_keeps_the_key(response: String) {
    let server = Server::answering([response]);
    let project = Project::empty().served_by(&server);

    let run = project.run_model("anthropic:claude-sonnet-5");
    let output = run.arg("--json").output();

    assert_eq!(output.status, 4);
    assert_eq!(server.asked().len(), 1);
    lacks(&output.stdout, KEY);
    lacks(&output.stderr, KEY);
    lacks(&project.journal_text(&output.result().run), KEY);
}

#[test]
fn a_rejected_key_is_neither_retried_nor_echoed() {
    let error = json!({"error": {"message": format!("bad key {KEY}")}});

    assert_ends_the_run_and_keeps_the_key(status(401, "", &error.to_string()));
}

#[test]
fn a_key_does_not_follow_a_redirect() {
    let elsewhere = Server::new(|_| ok(""));
    let location = format!("location: {}/\r\n", elsewhere.url);

    assert_ends_the_run_and_keeps_the_key(status(307, &location, ""));

    assert!(elsewhere.all().is_empty());
}

#[test]
fn a_key_is_not_sent_in_the_clear_to_another_host() {
    let project = Project::empty()
        .env("OPENAI_API_KEY", KEY)
        .env("OPENAI_BASE_URL", "http://models.invalid/v1");

    let run = project.run_model("openai:gpt-4o");

    run.gets_refused(&["plain http"]);
}
