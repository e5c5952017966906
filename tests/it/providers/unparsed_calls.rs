//! The server says that it could not parse the model's call. The errors have the servers' wording.

use serde_json::{Value, json};

use crate::support::server::{Request, Server, chat, ok, ollama, sse, status};
use crate::support::{Project, Reason, RunResult, TODO, read, shows, todo};

const CAUSE: &str = "invalid character ']' after object key:value pair";
const ATTEMPT: &str = "<function=write_file{path: todo.txt</function>";

fn ollama_error() -> String {
    let words = format!("error parsing tool call: raw='{{\"path\":\"a\"]', err={CAUSE}");
    json!({"error": words}).to_string()
}

fn groq_error() -> Value {
    json!({"error": {
        "message": "Failed to call a function. Please adjust your prompt. \
                    See 'failed_generation' for more details.",
        "type": "invalid_request_error",
        "code": "tool_use_failed",
        "failed_generation": ATTEMPT,
    }})
}

fn run(server: &Server, model: &str, flags: &str) -> RunResult {
    let project = Project::todo("a\n").served_by(server);
    let run = project.run_model(model).gate(TODO);
    run.flags(&format!("--stop-at green {flags}")).result()
}

fn last_message(request: &Request) -> &str {
    let messages = request.body["messages"].as_array().unwrap();
    messages.last().unwrap()["content"].as_str().unwrap()
}

#[test]
fn the_model_is_told_what_ollama_could_not_parse() {
    let thought = json!({"message": {"thinking": "Hm."}});
    let in_the_stream = ok(&format!("{thought}\n{}\n", ollama_error()));
    for failure in [status(500, "", &ollama_error()), in_the_stream] {
        let server = Server::answering([failure, ollama(&todo(""))]);

        let result = run(&server, "ollama:m", "");

        assert!(result.done);
        shows(last_message(&server.asked()[1]), CAUSE);
    }
}

#[test]
fn the_model_is_shown_the_call_that_groq_refused() {
    let refused = status(400, "", &groq_error().to_string());
    for failure in [refused, sse(&[groq_error()])] {
        let server = Server::answering([chat(&read("todo.txt")), failure, chat(&todo(""))]);

        let result = run(&server, "litellm:gpt-4o", "");

        assert!(result.done);
        shows(last_message(&server.asked()[2]), ATTEMPT);
    }
}

#[test]
fn after_any_other_server_error_the_same_request_is_sent_again() {
    let crash = json!({"error": "model runner has unexpectedly stopped"}).to_string();
    let server = Server::answering([status(500, "", &crash), ollama(&todo(""))]);

    assert!(run(&server, "ollama:m", "").done);

    assert_eq!(server.asked()[0].text, server.asked()[1].text);
}

#[test]
fn a_model_whose_calls_never_parse_ends_the_run_and_no_request_is_repeated() {
    let server = Server::answering(vec![status(500, "", &ollama_error()); 20]);

    let result = run(&server, "ollama:m", "");

    assert_eq!(result.reason, Some(Reason::Error));
    let asked = server.asked();
    assert_eq!(asked.len(), 5);
    for pair in asked.windows(2) {
        assert!(pair[0].text.len() < pair[1].text.len());
    }
}

#[test]
fn a_good_call_starts_the_count_again() {
    let failures = vec![status(500, "", &ollama_error()); 4];
    let look = vec![ollama(&read("todo.txt"))];
    let fix = vec![ollama(&todo(""))];
    let server = Server::answering([failures.clone(), look, failures, fix].concat());

    assert!(run(&server, "ollama:m", "").done);
}

#[test]
fn a_reply_that_could_not_be_parsed_is_paid_for_from_the_budget() {
    let server = Server::answering(vec![status(400, "", &groq_error().to_string()); 20]);

    let result = run(&server, "litellm:gpt-4o", "--price 1,10 --budget 0.08");

    assert_eq!(result.reason, Some(Reason::Budget));
    assert_eq!(server.asked().len(), 2);
    assert!((0.07..=0.08).contains(&result.cost.unwrap()));
}
