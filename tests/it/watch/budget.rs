//! The hard cap. At these prices a token costs a thousandth of a cent, in or out.

use serde_json::{Value, json};

use super::stage::{Stage, after_a_call, prompt, request, user};
use crate::support::server::{chat, chat_chunks, sse};
use crate::support::{Project, Reason, lacks, say, shell, shows, shows_all};

fn with_a_budget(dollars: &str) -> Stage {
    Stage::open(&format!("--price 10,10 --budget {dollars}"))
}

/// The reply of a provider that bills all that it can: a token for each byte, and the whole cap.
fn dearest_reply(sent: &Value, bytes: usize) -> String {
    let usage = json!({"prompt_tokens": bytes, "completion_tokens": sent["max_tokens"]});
    sse(&chat_chunks(&shell("ls"), usage))
}

#[test]
fn the_dearest_provider_cannot_take_the_total_past_the_budget() {
    let stage = with_a_budget("0.1");
    let mut turns = vec![user("Go on for ever.")];

    // The third of these gets what is left, which is less than the modest cap of the others.
    let mut caps = Vec::new();
    for budget in [None, None, Some(0.12)] {
        if let Some(budget) = budget {
            stage.direct(json!({"set_limits": {"max_steps": 0, "budget": budget}}));
            stage.wait_for(1, "limits_set");
        }
        let client = stage.send(&request(&turns));
        let asked = stage.asked();
        let reply = dearest_reply(&asked.request.body, asked.request.text.len());
        caps.push(asked.answer(&reply).body["max_tokens"].as_u64().unwrap());
        client.response();
        turns.push(json!({"role": "assistant"}));
    }
    let refusal = stage.send(&request(&turns)).response();
    let ended = stage.end();

    assert!(caps[0] == 4096 && caps[2] < 4096, "{caps:?}");
    shows_all(
        &refusal,
        &[" 402 ", "spinloop: the budget of $0.12 is used up"],
    );
    assert!((0.11..=0.12).contains(&ended.result.cost.unwrap()));
    assert_eq!(ended.result.reason, Some(Reason::Budget));
    assert!(ended.has_sent_nothing_more);
}

#[test]
fn a_request_whose_own_cap_fits_is_not_touched() {
    let stage = with_a_budget("1");
    let mut modest = prompt("Go.");
    modest["max_tokens"] = 100.into();

    let sent = stage.call(&modest, &say("Gone."));

    assert_eq!(sent.text, modest.to_string());
}

#[test]
fn codex_s_format_is_refused_with_the_status_that_stops_codex() {
    let stage = with_a_budget("0.001");

    let client = stage.send_to("POST /responses", "", br#"{"model": "m"}"#);

    shows_all(&client.response(), &[" 400 ", "is too small"]);
}

#[test]
fn two_calls_at_once_are_not_promised_the_same_money() {
    let stage = with_a_budget("0.07");
    let first = stage.send(&prompt("One."));
    let asked = stage.asked();

    let second = stage.send(&prompt("Two."));
    stage.wait_for(1, "told");
    asked.answer(&chat(&say("Cheap.")));
    stage.asked().answer(&chat(&say("Cheap too.")));
    first.response();
    second.response();

    let journal = stage.end().journal;
    let mut order = journal.kinds();
    order.retain(|kind| ["forwarded", "replied"].contains(kind));
    assert_eq!(order, ["forwarded", "replied", "forwarded", "replied"]);
}

#[test]
fn a_call_that_the_agent_hangs_up_on_counts_all_that_was_reserved() {
    let stage = with_a_budget("1");
    let client = stage.send(&prompt("Go."));
    let _still_thinking = stage.asked();

    drop(client);
    let reserved: Vec<f64> = stage
        .wait_for(1, "request_failed")
        .fields("forwarded", "reserved");
    let result = stage.end().result;

    assert_eq!(
        (result.cost, result.cost_uncertain),
        (Some(reserved[0]), reserved[0])
    );
}

#[test]
fn a_stream_is_asked_for_its_usage_and_its_client_does_not_see_that() {
    let stage = with_a_budget("1");
    let plain = json!({"model": "m", "stream": true, "messages": [user("Go.")]});

    let client = stage.send(&plain);
    let sent = stage.asked().answer(&chat(&say("Gone.")));
    let response = client.response();

    assert_eq!(sent.body["stream_options"]["include_usage"], true);
    shows_all(&response, &["Gone.", "[DONE]"]);
    lacks(&response, "usage");
    assert_eq!(stage.end().result.cost, Some(0.011));
}

#[test]
fn what_cannot_be_priced_or_read_is_refused_with_the_reason() {
    let stage = Stage::open("--budget 1");
    let refusal_of = |route, body: &str| stage.send_to(route, "", body.as_bytes()).response();

    let unpriced = refusal_of("POST /chat/completions", r#"{"model": "m"}"#);
    let unread = refusal_of("POST /chat/completions", "not json");
    let embedding = refusal_of("POST /embeddings", r#"{"model": "m"}"#);

    shows_all(
        &unpriced,
        &[" 400 ", "no price is known for `m`", "--price"],
    );
    shows_all(&unread, &[" 402 ", "its body is not JSON"]);
    shows_all(
        &embedding,
        &[" 402 ", "POST /embeddings cannot be held to the budget"],
    );
    assert!(stage.end().has_sent_nothing_more);
}

#[test]
fn a_model_is_priced_by_the_config_and_else_by_the_table() {
    let project = Project::empty();
    project.write_config("[prices.\"openai:m\"]\ninput = 1\noutput = 10");
    let stage = Stage::open_in(project, "--budget 5");
    let mut listed = prompt("Go.");
    listed["model"] = "gpt-5.5".into();

    stage.call(&prompt("Go."), &say("One."));
    stage.call(&listed, &say("Two."));

    let result = stage.end().result;
    assert_eq!(
        (result.step(1).cost, result.step(2).cost),
        (Some(0.002), Some(0.008))
    );
}

#[test]
fn a_plan_s_call_is_free_unless_a_budget_has_to_count_it() {
    for (flags, cost) in [("", 0.0), ("--budget 5", 0.008)] {
        let stage = Stage::open(flags);
        let mut listed = prompt("Go.");
        listed["model"] = "gpt-5.5".into();
        let body = listed.to_string();

        let login = "chatgpt-account-id: 1\r\n";
        let client = stage.send_to("POST /chat/completions", login, body.as_bytes());
        let sent = stage.asked().answer(&chat(&say("Gone.")));
        client.response();

        assert_eq!(sent.text, body);
        assert_eq!(stage.end().result.cost, Some(cost));
    }
}

#[test]
fn an_alert_and_the_end_are_notified() {
    let flags = "--price 10,10 --budget 0.1 --alert 20 --notify 'cat >> ../notified'";
    let stage = Stage::open(flags);

    stage.call(&prompt("Go."), &shell("ls"));
    stage.call(&after_a_call("Go.", ""), &say("Gone."));
    let ended = stage.end();

    assert_eq!(ended.journal.count("alerted"), 1);
    assert_eq!(ended.project.read("../notified").lines().count(), 2);
    shows(ended.stderr, "20%");
}
