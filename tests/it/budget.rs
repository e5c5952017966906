//! How a budget is enforced. That it always holds is in `properties`.

use serde_json::json;

use crate::support::server::{Server, chat, chat_chunks, sse};
use crate::support::{Project, say};

fn served_once(response: String) -> Project {
    Project::empty().served_by(&Server::answering([response]))
}

#[test]
fn the_output_cap_is_lowered_to_what_is_left() {
    let server = Server::answering([chat(&say("Done."))]);
    let project = Project::empty().served_by(&server);

    let run = project.run_model("litellm:gpt-4o");
    let result = run.option("--until", "budget:$0.03").result();

    // At $10 for a million tokens, the whole budget would buy a reply of 3,000.
    let cap = server.asked()[0].body["max_completion_tokens"].as_u64();
    assert!((1024..3000).contains(&cap.unwrap()));
    assert_eq!(result.cost, Some(0.0035));
}

#[test]
fn an_unknown_price_refuses_a_budget() {
    let project = served_once(chat(&say("Done.")));

    let run = project.run_model("litellm:new").flags("--budget 1");

    run.gets_refused(&["--price"]);
}

#[test]
fn an_unknown_price_is_never_shown_as_zero() {
    let project = served_once(chat(&say("Done.")));

    assert_eq!(project.run_model("litellm:new").result().cost, None);
}

const PRICE_OF_NEW: &str = "[prices.new]\ninput = 1\noutput = 10\n";

#[test]
fn a_price_in_the_config_allows_a_budget() {
    let project = served_once(chat(&say("Done.")));
    project.write_config(PRICE_OF_NEW);

    let run = project.run_model("litellm:new").flags("--budget 1");

    assert_eq!(run.result().cost, Some(0.002));
}

#[test]
fn the_cost_that_the_provider_states_wins_over_the_price() {
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 9, "cost": 0.25});
    let project = served_once(sse(&chat_chunks(&say("Done."), usage)));
    project.write_config(PRICE_OF_NEW);

    assert_eq!(project.run_model("litellm:new").result().cost, Some(0.25));
}
