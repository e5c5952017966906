//! Reaching models: Ollama, the wire formats, faults on the wire, and the context window.

use serde_json::{Value, json};

use crate::support::server::*;
use crate::support::*;

const TOOLS: &[&str] = &["completion", "tools"];

fn run(project: &Project, model: &str, args: &[&str]) -> Ran {
    project.cli(&[&["run", "Do it.", "-m", model, "--json"], args].concat())
}

#[test]
fn ollama_gets_an_explicit_window_and_the_journal_holds_exactly_what_it_got() {
    let server = Server::playing(vec![ollama(&read("todo.txt")), ollama(&todo(""))], TOOLS);
    let proxy = Server::new(|_| status(502, "", ""));
    let project = Project::todo("é\n")
        .served_by(&server)
        .env("HTTP_PROXY", &proxy.url);
    let result = run(&project, "ollama:m", &["--verify", TODO]).result();

    assert_eq!(
        (
            &result["done"],
            &result["usage"]["input_tokens"],
            proxy.all().len()
        ),
        (&json!(true), &json!(800), 0)
    );
    let second = &server.asked()[1].body;
    assert_eq!(
        [
            &second["truncate"],
            &second["options"]["num_ctx"],
            &second["messages"][3]["tool_name"]
        ],
        [&json!(false), &json!(32768), &json!("read_file")]
    );
    let mut sent = String::new();
    let journal = project.journal(&result);
    let bodies = journal
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|event| event["kind"] == "requested")
        .map(|event| {
            sent.truncate(event["data"]["body"]["keep"].as_u64().unwrap() as usize);
            sent.push_str(event["data"]["body"]["text"].as_str().unwrap());
            sent.clone()
        });
    assert!(bodies.eq(server.asked().into_iter().map(|request| request.text)));
}

#[test]
fn a_model_without_tools_is_driven_through_a_schema() {
    let reply = json!({"thought": "Go.", "tool": "write_file", "arguments": {"path": "todo.txt", "content": ""}});
    let server = Server::playing(vec![ollama(&say(&reply.to_string()))], &["completion"]);
    assert_eq!(
        run(
            &Project::todo("a\n").served_by(&server),
            "ollama:m",
            &["--verify", TODO]
        )
        .code,
        0
    );
    assert!(
        server.asked()[0].body["tools"].is_null()
            && server.asked()[0].body["format"]["anyOf"].is_array()
    );
}

#[test]
fn a_missing_model_or_server_gets_the_command_that_fixes_it() {
    let server = Server::playing(vec![], TOOLS);
    let project = Project::with(&[]).served_by(&server);
    run(&project, "ollama:llama3", &[]).refused(&["ollama pull llama3"]);
    assert_eq!(
        project
            .json(&["models"])
            .as_array()
            .unwrap()
            .iter()
            .map(|offer| &offer["spec"])
            .collect::<Vec<_>>(),
        ["ollama:m"]
    );

    let mute = Server::new(|_| "not http".into());
    run(&project.env("OLLAMA_HOST", &mute.url), "ollama:m", &[]).refused(&["ollama serve"]);
}

#[test]
fn faults_are_retried_and_a_half_call_never_runs() {
    let half = sse(&chunks(&write("half", "x"), json!(null))[..1]);
    let cut_off = sse(&[
        chunks(&write("cut", "x"), json!(null)).remove(0),
        json!({"choices": [{"finish_reason": "length"}]}),
        json!("[DONE]"),
    ]);
    let faults = [
        status(429, "retry-after-ms: 5\r\n", "{}"),
        half,
        sse(&[json!({"error": {"message": "overloaded"}})]),
        cut_off,
    ];
    let server = Server::playing(faults.into_iter().chain([chat(&todo(""))]).collect(), TOOLS);
    let project = Project::todo("a\n").served_by(&server);
    let ran = run(&project, "litellm:gpt-4o", &["--verify", TODO]);

    assert_eq!(
        (
            ran.code,
            ran.err.matches("retry ").count(),
            project.sh("ls")
        ),
        (0, 3, "todo.txt\n".into())
    );
    shows(&ran.result()["steps"][0]["observations"], "token limit");
}

#[test]
fn a_key_is_not_retried_redirected_echoed_or_sent_in_the_clear() {
    let elsewhere = Server::new(|_| ok(""));
    let rejected = status(
        401,
        "",
        &json!({"error": {"message": format!("bad key {KEY}")}}).to_string(),
    );
    for response in [
        rejected,
        status(307, &format!("location: {}/\r\n", elsewhere.url), ""),
    ] {
        let server = Server::playing(vec![response], TOOLS);
        let project = Project::with(&[]).served_by(&server);
        let ran = run(&project, "anthropic:claude-sonnet-5", &[]);
        assert_eq!(
            (ran.code, server.asked().len(), elsewhere.all().len()),
            (4, 1, 0)
        );
        assert!(
            ![ran.out, ran.err, project.journals()]
                .concat()
                .contains(KEY)
        );
    }
    let project = Project::with(&[])
        .env("OPENAI_API_KEY", KEY)
        .env("OPENAI_BASE_URL", "http://models.invalid/v1");
    run(&project, "openai:gpt-4o", &[]).refused(&["plain http"]);
}

#[test]
fn a_conversation_moves_through_every_provider() {
    let input = json!({"path": "todo.txt"});
    let anthropic = [
        json!({"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": "SIGNED"}}),
        json!({"type": "content_block_start", "index": 1, "content_block": {"type": "tool_use", "id": "t1", "name": "read_file", "input": input}}),
        json!({"type": "message_stop"}),
    ];
    let gemini = [
        json!({"candidates": [{"content": {"parts": [{"functionCall": {"name": "list_dir", "args": {}}}]}, "finishReason": "STOP"}]}),
    ];
    let item = json!({"type": "function_call", "call_id": "r1", "name": "search", "arguments": r#"{"pattern": "a"}"#});
    let responses = [
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {}}),
    ];
    let replies = vec![
        sse(&anthropic),
        sse(&anthropic),
        sse(&gemini),
        sse(&responses),
        chat(&read("x")),
        status(404, "", ""),
        chat(&read("y")),
        ollama(&todo("")),
    ];
    let server = Server::playing(replies, TOOLS);
    let project = Project::todo("a\n").served_by(&server);

    run(
        &project,
        "anthropic:claude-sonnet-5",
        &["--verify", TODO, "--max-steps", "2"],
    );
    let models = [
        "gemini:gemini-3.8-flash",
        "openai:gpt-5.6",
        "openrouter:a/b",
        "openai:local",
        "ollama:m",
    ];
    let results: Vec<_> = models
        .iter()
        .zip(3..)
        .map(|(model, step)| {
            project.json(&[
                "resume",
                "last",
                "-m",
                model,
                "--max-steps",
                &step.to_string(),
            ])
        })
        .collect();

    assert_eq!(results[4]["reason"], "goal_met");
    let asked = server.asked();
    let paths = [
        "/v1/messages",
        "/v1/messages",
        "/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse",
        "/responses",
    ];
    assert!(
        asked
            .iter()
            .map(|request| &request.path)
            .eq(paths.iter().chain(&[
                "/chat/completions",
                "/responses",
                "/chat/completions",
                "/api/chat"
            ]))
    );
    assert_eq!(
        asked
            .iter()
            .map(|request| request.text.contains("SIGNED"))
            .collect::<Vec<_>>()[..4],
        [false, true, false, false]
    );
    shows(&asked[0].headers, "anthropic-version: 2026-10-21");
    shows(&asked[2].headers, "x-goog-api-key");
    assert_eq!(
        asked[2].body["contents"][2]["parts"][0]["functionResponse"]["response"]["output"],
        "a\n"
    );
    assert!(asked[2].body["contents"][1]["parts"][0]["thoughtSignature"].is_string());
    assert_eq!(
        (&asked[3].body["store"], &asked[3].body["input"][2]["type"]),
        (&json!(false), &json!("function_call_output"))
    );
}

#[test]
fn old_observations_are_masked_in_batches_and_the_goal_and_verdict_stay() {
    let replies = (0..40).map(|at| sse(&chunks(&read(&format!("f{at}")), json!(null))));
    let server = Server::playing(replies.collect(), TOOLS);
    let project = Project::todo("a\n").served_by(&server);
    (0..40).for_each(|at| project.write(&format!("f{at}"), "word ".repeat(600)));
    run(
        &project,
        "litellm:gpt-4o",
        &["--verify", TODO, "--context", "16000", "--max-steps", "40"],
    );

    let bodies: Vec<_> = server
        .asked()
        .into_iter()
        .map(|request| request.text)
        .collect();
    let rewrites = bodies
        .windows(2)
        .filter(|pair| !pair[1].starts_with(&pair[0][..pair[0].len() - 40]))
        .count();
    assert!(
        (1..=8).contains(&rewrites),
        "the prefix changed {rewrites} times"
    );
    assert!(bodies.iter().all(|body| body.len() < 16_000 * 3
        && body.contains("Do it.")
        && body.contains("SPINLOOP_FAILS=1")));
}

#[test]
fn an_overflow_error_is_answered_by_masking() {
    let overflow = status(400, "", r#"{"error": {"code": "context_length_exceeded"}}"#);
    let server = Server::playing(
        vec![
            chat(&read("big")),
            chat(&read("todo.txt")),
            overflow,
            chat(&todo("")),
        ],
        TOOLS,
    );
    let project =
        Project::with(&[("todo.txt", "a\n"), ("big", &"word ".repeat(5000))]).served_by(&server);
    assert_eq!(run(&project, "litellm:gpt-4o", &["--verify", TODO]).code, 0);
    shows(&server.asked()[3].text, "[masked");
}

#[test]
fn an_endless_reply_is_cut_off_and_is_not_finished() {
    let piece = json!({"message": {"content": "again ".repeat(10_000)}}).to_string() + "\n";
    let server = Server::playing(vec![ok(&piece.repeat(30))], TOOLS);
    let project = Project::with(&[]).served_by(&server);
    let result = run(&project, "ollama:m", &["--max-steps", "1"]).result();
    assert!(result["reason"] == "max_steps" && project.journal(&result).len() < 100_000);
}

#[test]
fn models_lists_what_each_key_can_use_page_by_page_with_prices() {
    let server = Server::new(|request| {
        let page = match request.path.as_str() {
            "/v1/models?limit=1000" => {
                json!({"data": [{"id": "claude-sonnet-5"}], "has_more": true, "last_id": "a"})
            }
            "/v1/models?limit=1000&after_id=a" => {
                json!({"data": [{"id": "claude-next"}], "has_more": false})
            }
            "/v1beta/models?pageSize=1000" => {
                json!({"models": [{"name": "models/embed"}], "nextPageToken": "b="})
            }
            "/v1beta/models?pageSize=1000&pageToken=b%3D" => {
                json!({"models": [{"name": "models/gemini-4-neon", "supportedGenerationMethods": ["generateContent"]}]})
            }
            "/models" => {
                json!({"data": [{"id": "x", "pricing": {"prompt": "0.000001", "completion": "0.000002"}}]})
            }
            "/model_group/info" => {
                json!({"data": [{"model_group": "house", "input_cost_per_token": 3e-6, "output_cost_per_token": 4e-6}]})
            }
            _ => json!({}),
        };
        ok(&page.to_string())
    });
    let offers = Project::with(&[]).served_by(&server).json(&["models"]);
    let listed: Value = offers
        .as_array()
        .unwrap()
        .iter()
        .map(|offer| json!([offer["spec"], offer["price"][0]]))
        .collect();
    let expected = json!([
        ["openai:x", null],
        ["anthropic:claude-next", null],
        ["anthropic:claude-sonnet-5", 2.0],
        ["gemini:gemini-4-neon", 3.0],
        ["openrouter:x", 1.0],
        ["litellm:house", 3.0]
    ]);
    assert_eq!(listed, expected);
}

#[test]
#[ignore = "the server is silent for 90 seconds"]
fn a_slow_first_byte_is_waited_for() {
    let server = Server::new(|request| match request.path.as_str() {
        "/api/chat" => {
            std::thread::sleep(std::time::Duration::from_secs(90));
            ollama(&todo(""))
        }
        _ => ok("{}"),
    });
    let ran = run(
        &Project::todo("a\n").served_by(&server),
        "ollama:m",
        &["--verify", TODO],
    );
    assert_eq!((ran.code, server.asked().len()), (0, 1));
}
