//! Servers that the config names, those that are found running, and what is learnt of them.

use serde_json::{Value, json};

use crate::support::server::{Server, chat, ok, status};
use crate::support::{Project, lacks, say, shell, shows, write};

const KEY: &str = "own-key-0123456789";

/// It lists one model, `m`, with these further fields, and gives these responses in turn.
fn listing(mut model: Value, responses: Vec<String>) -> Server {
    model["id"] = "m".into();
    let mut responses = responses.into_iter();
    Server::new(move |request| match request.path.as_str() {
        "/v1/models" => ok(&json!({"data": [model]}).to_string()),
        "/v1/chat/completions" => responses
            .next()
            .unwrap_or_else(|| status(400, "", "no more")),
        _ => status(404, "", ""),
    })
}

fn configured_as_mine(url: &str, more: &str) -> Project {
    let project = Project::empty();
    project.write_config(&format!("[endpoints.mine]\nurl = '{url}'\n{more}"));
    project
}

#[test]
fn an_endpoint_needs_only_its_url_and_its_window_is_learnt_from_its_list() {
    for model in [
        json!({"max_model_len": 16_384}),
        json!({"meta": {"n_ctx": 16_384}}),
    ] {
        let server = listing(model, vec![chat(&say("Done."))]);
        let project = configured_as_mine(&server.url, "");

        let result = project.run_model("mine:m").result();

        assert_eq!(result.summary, "Done.");
        let request = &server.asked()[0];
        assert_eq!(request.body["max_tokens"], 4096);
        lacks(&request.headers, "authorization");
    }
}

#[test]
fn a_window_that_is_not_listed_is_learnt_from_the_refusal() {
    let error =
        json!({"error": {"message": "This model's maximum context length is 8192 tokens."}});
    let responses = vec![status(400, "", &error.to_string()), chat(&say("Done."))];
    let server = listing(json!({}), responses);

    let result = configured_as_mine(&server.url, "")
        .run_model("mine:m")
        .result();

    assert_eq!(result.summary, "Done.");
    assert_eq!(server.asked()[1].body["max_tokens"], 2048);
}

#[test]
fn its_key_and_headers_are_sent_to_it_and_kept_from_commands_and_the_journal() {
    let replies = [shell("env > seen; echo own-key-01''23456789"), say("Done.")];
    let server = listing(json!({}), replies.iter().map(chat).collect());
    let more = "key_env = 'MINE'\nheaders = { X-Team = 'blue' }\n";
    let project = configured_as_mine(&server.url, more).env("MINE", KEY);

    let result = project.run_model("mine:m").unconfined().result();

    let headers = &server.asked()[0].headers;
    shows(headers, &format!("authorization: bearer {KEY}"));
    shows(headers, "x-team: blue");
    lacks(&project.read("seen"), KEY);
    lacks(&project.journal_text(&result.run), KEY);
}

#[test]
fn each_format_has_its_own_path() {
    for (format, path) in [
        ("responses", "/v1/responses"),
        ("anthropic", "/v1/messages"),
        ("gemini", "/v1beta/models/m:streamGenerateContent?alt=sse"),
        ("ollama", "/api/chat"),
    ] {
        let server = Server::answering([]);
        let project = configured_as_mine(&server.url, &format!("format = '{format}'"));

        project.run_model("mine:m").result();

        assert_eq!(server.asked()[0].path, path);
    }
}

#[test]
fn only_a_server_that_runs_the_model_itself_is_free() {
    let cost_when_owned_by = |owner: &str| {
        let server = listing(json!({"owned_by": owner}), vec![chat(&say("Done."))]);
        configured_as_mine(&server.url, "")
            .run_model("mine:m")
            .result()
            .cost
    };

    assert_eq!(cost_when_owned_by("vllm"), Some(0.0));
    assert_eq!(cost_when_owned_by("a proxy"), None);
}

#[test]
fn a_faulty_endpoint_is_refused_with_its_fix() {
    for (url, more, fix) in [
        ("http://models.invalid", "", "your own network"),
        ("not a url", "", "endpoints.mine.url"),
        ("http://localhost:0", "key_env = 'MINE'", "set MINE"),
        ("http://localhost:0", "key = 'k'", "key_env"),
        (
            "http://localhost:0",
            "[endpoints.openai]\nurl = 'x'",
            "my-openai",
        ),
    ] {
        configured_as_mine(url, more)
            .run_model("mine:m")
            .gets_refused(&[fix]);
    }
}

#[test]
fn a_local_server_is_listed_while_it_runs_and_not_otherwise() {
    let server = listing(
        json!({"owned_by": "vllm", "max_model_len": 16_384}),
        Vec::new(),
    );
    let project = Project::empty().served_by(&Server::answering([]));
    let project = project.env("VLLM_API_BASE", &server.url);

    let listed = project.spinloop("models").output().stdout;

    shows(&listed, "vllm:m");
    shows(&listed, "16k context");
    lacks(&listed, "lmstudio");
}

#[test]
fn the_judge_s_brief_fits_the_judge_s_window() {
    let server = listing(
        json!({"max_model_len": 2048}),
        vec![chat(&say(r#"{"passed": true}"#))],
    );
    let project = configured_as_mine(&server.url, "");
    let work = [
        write("long.txt", &"Some words.\n".repeat(5000)),
        say("Done."),
    ];

    let result = project
        .run_script(&work)
        .flags("--judge Good. --judge-model mine:m")
        .result();

    assert!(result.done);
    assert!(server.asked()[0].text.len() < 2048 * 3);
}

#[test]
fn a_cap_is_lowered_or_renamed_as_the_server_asks() {
    for (words, field, cap) in [
        ("valid range of max_tokens is [1, 8192]", "max_tokens", 8192),
        (
            "'max_tokens' is not supported. Use 'max_completion_tokens'",
            "max_completion_tokens",
            16_384,
        ),
    ] {
        let server = listing(json!({}), vec![status(400, "", words), chat(&say("Done."))]);
        let url = format!("{}/v1/chat/completions", server.url);

        let result = configured_as_mine(&url, "").run_model("mine:m").result();

        assert_eq!(result.summary, "Done.");
        assert_eq!(server.asked()[1].body[field], cap);
    }
}

#[test]
fn a_key_in_place_of_its_variable_s_name_is_refused_and_not_repeated() {
    let project = configured_as_mine("http://127.0.0.1:0", &format!("key_env = '{KEY}'"));

    let refusal = project.run_model("mine:m").output().stderr;

    shows(&refusal, "not a variable's name");
    lacks(&refusal, KEY);
}
