//! Calls that a server leaves in the text of a reply.

use crate::support::server::{Server, ollama};
use crate::support::{Project, RunResult, TODO, say, shows, todo};

/// Empties the file that the gate counts, in GLM's markup.
const FIX: &str = "<tool_call>write_file<arg_key>path</arg_key><arg_value>todo.txt</arg_value>\
                   <arg_key>content</arg_key><arg_value></arg_value></tool_call>";

fn run(server: &Server) -> RunResult {
    let project = Project::todo("a\n").served_by(server);
    let run = project.run_model("ollama:m").gate(TODO);
    run.flags("--stop-at green").result()
}

#[test]
fn a_call_in_glm_s_markup_runs_and_goes_back_as_a_call() {
    let look = "Look.<tool_call>read_file<arg_key>path</arg_key><arg_value>todo.txt</arg_value>\
                <arg_key>limit</arg_key><arg_value>1</arg_value></tool_call>";
    let server = Server::answering([ollama(&say(look)), ollama(&say(FIX))]);

    let result = run(&server);

    assert!(result.done);
    assert_eq!(result.steps.len(), 2);
    let sent_back = &server.asked()[1].body["messages"][2];
    assert_eq!(sent_back["content"], "Look.");
    let call = &sent_back["tool_calls"][0]["function"];
    assert_eq!(call["name"], "read_file");
    assert_eq!(call["arguments"]["limit"], 1);
}

#[test]
fn half_a_call_does_not_run_and_the_model_is_told() {
    let half = FIX.strip_suffix("</arg_value></tool_call>").unwrap();
    let server = Server::answering([ollama(&say(half)), ollama(&todo(""))]);

    let result = run(&server);

    assert_eq!(result.passes(), [None, Some(true)]);
    shows(result.step(1).observation(), "error");
}

#[test]
fn a_call_that_is_only_quoted_does_not_run() {
    let quoted = format!("I could write `{FIX}`");
    let server = Server::answering([ollama(&say(&quoted)), ollama(&todo(""))]);

    let result = run(&server);

    assert_eq!(result.step(1).tool_calls, []);
    assert_eq!(result.steps.len(), 2);
}
