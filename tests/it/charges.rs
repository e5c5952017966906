//! What a request counts as having cost, when its server gives a poor account of it or none.

use serde_json::{Value, json};

use crate::support::server::{Server, chat, chat_chunks, sse};
use crate::support::{Project, RunResult, read, say, shows, until};

/// A dollar for each million tokens in, and ten for each million out.
const PRICE: &str = "--price 1,10";
/// What a reply at the usual cap costs at that price.
const WHOLE_CAP: f64 = 0.16384;

fn run_on(model: &str, responses: Vec<String>) -> (RunResult, Server) {
    let server = Server::answering(responses);
    let project = Project::empty().served_by(&server);
    (project.run_model(model).flags(PRICE).result(), server)
}

fn with_usage(usage: Value) -> RunResult {
    run_on("litellm:m", vec![sse(&chat_chunks(&say("Done."), usage))]).0
}

#[test]
fn a_report_that_cannot_be_true_costs_the_reservation_which_is_shown_as_uncertain() {
    for usage in [
        json!({"prompt_tokens": 0, "completion_tokens": 0}),
        json!({"prompt_tokens": 1000}),
        json!({"prompt_tokens": 1000, "completion_tokens": -5}),
        json!({"cost": 0}),
    ] {
        let result = with_usage(usage.clone());

        assert!(result.cost.unwrap() > WHOLE_CAP, "{usage}");
        assert_eq!(result.cost, Some(result.cost_uncertain), "{usage}");
    }
}

#[test]
fn a_count_that_is_merely_low_is_believed_even_beside_a_cost_of_zero() {
    let result = with_usage(json!({"prompt_tokens": 1, "completion_tokens": 1, "cost": 0}));

    assert_eq!((result.cost, result.cost_uncertain), (Some(0.000_011), 0.0));
}

#[test]
fn a_price_that_is_given_leaves_a_listed_tier_for_long_prompts_in_force() {
    let cost_of = |tokens: u64| {
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": 1});
        let response = sse(&chat_chunks(&say("Done."), usage));
        run_on("litellm:gemini-2.5-pro", vec![response])
            .0
            .cost
            .unwrap()
    };

    assert!(cost_of(100_000) < 0.11);
    assert!(cost_of(300_000) > 0.74);
}

#[test]
fn an_error_before_any_output_costs_at_most_the_input_and_one_after_it_the_reservation() {
    let error = json!({"error": {"message": "overloaded"}});
    let [words, ..] = chat_chunks(&say("Well"), Value::Null);
    let uncertain_after = |events: &[Value]| {
        let responses = vec![sse(events), chat(&say("Done."))];
        run_on("litellm:m", responses).0.cost_uncertain
    };

    assert!(uncertain_after(std::slice::from_ref(&error)) < 0.01);
    assert!(uncertain_after(&[words, error]) > WHOLE_CAP);
}

#[test]
fn a_refusal_costs_its_reported_usage_and_is_not_retried() {
    let by_anthropic = [
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 1000}}}),
        json!({
            "type": "message_delta",
            "delta": {"stop_reason": "refusal"},
            "usage": {"output_tokens": 100},
        }),
    ];
    let by_a_filter = [
        json!({"choices": [{"delta": {"content": "I"}, "finish_reason": "content_filter"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}),
        json!("[DONE]"),
    ];
    for (model, events) in [
        ("anthropic:m", &by_anthropic[..]),
        ("litellm:m", &by_a_filter),
    ] {
        let (result, server) = run_on(model, vec![sse(events)]);

        assert_eq!((result.cost, result.cost_uncertain), (Some(0.002), 0.0));
        assert_eq!(server.asked().len(), 1);
    }
}

#[test]
fn a_policy_block_in_a_stream_is_not_retried_and_a_server_s_error_is() {
    let requests_after = |code: &str| {
        let error = json!({"code": code, "message": "No."});
        let failed = sse(&[json!({"type": "response.failed", "response": {"error": error}})]);
        run_on("openai:m", vec![failed]).1.asked().len()
    };

    assert_eq!(requests_after("bio_risk"), 1);
    assert_eq!(requests_after("server_error"), 2);
}

#[test]
fn two_interruptions_leave_most_of_the_budget() {
    let server = Server::answering([String::new(), String::new(), chat(&say("Done."))]);
    let project = Project::empty().served_by(&server);
    let first = project
        .run_model("litellm:m")
        .flags("--price 3,15 --budget 0.50");

    for (requests, sitting) in [(1, first), (2, project.spinloop("resume last"))] {
        let running = sitting.spawn();
        until("the request", || server.asked().len() == requests);
        running.kill();
    }
    let output = project.spinloop("resume last").output();

    let result = project.replay("last");
    assert!((0.1..0.2).contains(&result.cost_uncertain), "{result:?}");
    assert!(result.cost.unwrap() < 0.2);
    shows(output.stdout, "uncertain");
}

#[test]
fn a_run_and_its_fork_each_show_their_own_spend_and_add_up_to_what_was_paid() {
    let replies = [read("a"), say("Done."), say("Done again.")];
    let server = Server::answering(replies.each_ref().map(chat));
    let project = Project::empty().served_by(&server);
    let parent = project.run_model("litellm:m").flags(PRICE).result();

    let fork = project.spinloop("fork last --at 1").result();

    assert_eq!((fork.cost, fork.own_cost), (Some(0.004), Some(0.002)));
    let listed: Vec<_> = project.runs().iter().map(|run| run.own_cost).collect();
    assert_eq!(listed, [Some(0.002), Some(0.004)]);
    shows(project.spinloop("runs").succeeds().stdout, "$0.0060 in all");
    let compared = project
        .spinloop("compare --headless")
        .arg(parent.run)
        .arg(fork.run);
    shows(compared.succeeds().stdout, "$0.0020, after $0.0020");
}

#[test]
fn a_priced_run_that_has_spent_nothing_yet_is_not_listed_as_free() {
    let server = Server::answering([String::new()]);
    let project = Project::empty().served_by(&server);
    let _running = project.run_model("litellm:m").flags(PRICE).spawn();
    until("the request", || server.asked().len() == 1);

    shows(project.spinloop("runs").succeeds().stdout, "$0.00");
}
