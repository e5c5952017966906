//! Ollama's own API, against a server that stands in for it.

use std::time::Duration;

use serde_json::json;

use crate::support::server::{Server, ok, ollama, status};
use crate::support::{Project, RunResult, TODO, read, say, todo};

fn reading_then_fixing() -> Server {
    Server::answering([ollama(&read("todo.txt")), ollama(&todo(""))])
}

fn run(project: &Project) -> RunResult {
    project.run_model("ollama:m").gate(TODO).result()
}

#[test]
fn a_run_reaches_its_goal_and_counts_the_server_s_tokens() {
    let result = run(&Project::todo("a\n").served_by(&reading_then_fixing()));

    assert!(result.done);
    assert_eq!(result.usage.input, 800);
}

/// By default Ollama uses a small window, and silently drops what does not fit.
#[test]
fn a_request_sets_the_window_and_forbids_truncation() {
    let server = reading_then_fixing();

    run(&Project::todo("a\n").served_by(&server));

    let request = &server.asked()[1].body;
    assert_eq!(request["truncate"], false);
    assert_eq!(request["options"]["num_ctx"], 32768);
}

#[test]
fn an_observation_names_its_tool() {
    let server = reading_then_fixing();

    run(&Project::todo("a\n").served_by(&server));

    let observation = &server.asked()[1].body["messages"][3];
    assert_eq!(observation["tool_name"], "read_file");
}

#[test]
fn the_journal_holds_exactly_the_bytes_that_the_server_got() {
    let server = reading_then_fixing();
    let project = Project::todo("é\n").served_by(&server);

    let result = run(&project);

    let received: Vec<_> = server.asked().into_iter().map(|got| got.text).collect();
    assert_eq!(project.journal_of(&result.run).actor_requests(), received);
}

#[test]
fn a_local_server_is_not_reached_through_the_proxy() {
    let proxy = Server::new(|_| status(502, "", ""));
    let project = Project::todo("a\n").served_by(&reading_then_fixing());

    let result = run(&project.env("HTTP_PROXY", &proxy.url));

    assert!(result.done);
    assert!(proxy.all().is_empty());
}

#[test]
fn a_model_without_tools_answers_in_blocks() {
    let replies = [say("notes.txt\n```\nHello.\n```"), say("done")];
    let server = Server::playing(Vec::from_iter(replies.iter().map(ollama)), &["completion"]);
    let project = Project::empty().served_by(&server);

    project.run_model("ollama:m").result();

    assert_eq!(project.read("notes.txt"), "Hello.\n");
    assert!(server.asked()[0].body["format"].is_null());
}

#[test]
fn if_it_has_to_make_calls_it_is_driven_through_a_schema() {
    let arguments = json!({"path": "todo.txt", "content": ""});
    let call = json!({"thought": "Go.", "tool": "write_file", "arguments": arguments});
    let server = Server::playing(vec![ollama(&say(&call.to_string()))], &["completion"]);

    let project = Project::todo("a\n").served_by(&server);

    let run = project.run_model("ollama:m").gate(TODO);
    let result = run.flags("--style calls").result();

    let request = &server.asked()[0].body;
    assert!(result.done);
    assert!(request["tools"].is_null());
    assert!(request["format"]["anyOf"].is_array());
}

#[test]
fn a_missing_model_gets_the_command_that_pulls_it() {
    let project = Project::empty().served_by(&Server::answering([]));

    let run = project.run_model("ollama:llama3");

    run.gets_refused(&["ollama pull llama3"]);
}

#[test]
fn a_server_that_does_not_answer_gets_the_command_that_starts_one() {
    let project = Project::empty().served_by(&Server::new(|_| "not http".into()));

    project
        .run_model("ollama:m")
        .gets_refused(&["ollama serve"]);
}

/// Loading a large model takes longer than the usual timeouts of HTTP clients.
#[test]
#[ignore = "the server is silent for 90 seconds"]
fn a_slow_first_byte_is_waited_for() {
    let server = Server::new(|request| {
        if request.path != "/api/chat" {
            return ok("{}");
        }
        std::thread::sleep(Duration::from_secs(90));
        ollama(&todo(""))
    });

    let project = Project::todo("a\n").served_by(&server);

    let run = project.run_model("ollama:m").gate(TODO);
    let result = run.flags("--stop-at green").result();

    assert!(result.done);
    assert_eq!(server.asked().len(), 1);
}
