//! A budget cannot be overshot.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::server::{Request, Server, chat, chat_chunks, sse, status};
use crate::support::{Project, Reason, say, write};

/// A server that bills the most it may: a token for each byte, and every reply at its cap.
///
/// Prices are dollars per million tokens, so its amounts are whole millionths of a dollar.
struct GreedyProvider {
    random: fastrand::Rng,
    input_price: u64,
    output_price: u64,
    /// A broken stream is retried after a wait, so only some providers do it.
    breaks_streams: bool,
    billed: u64,
    last_input_tokens: u64,
}

impl GreedyProvider {
    fn new(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            input_price: random.u64(1..6),
            output_price: random.u64(1..30),
            breaks_streams: seed.is_multiple_of(4),
            billed: 0,
            last_input_tokens: 0,
            random,
        }
    }

    fn answer(&mut self, request: &Request) -> String {
        let Some(cap) = request.body["max_tokens"].as_u64() else {
            return status(404, "", "");
        };
        let fate = self.random.u8(..10);
        if fate == 0 {
            return status(429, "retry-after: 0\r\n", "");
        }
        let tokens = request.text.len() as u64;
        self.billed += tokens * self.input_price + cap * self.output_price;
        self.last_input_tokens = tokens;

        let is_judging = request.body["tools"].is_null();
        let reply = if is_judging {
            say(r#"{"passed": false}"#)
        } else {
            write("draft", &self.random.u64(..).to_string())
        };
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": cap});
        match fate {
            1 if self.breaks_streams => sse(&chat_chunks(&reply, Value::Null)[..1]),
            2 => sse(&chat_chunks(&reply, Value::Null)),
            _ => sse(&chat_chunks(&reply, usage)),
        }
    }

    /// More than any next request needs: the last one's input, room for it to grow by a reply and
    /// a judge's prompt, and the shortest reply that is worth asking for.
    fn price_of_one_more_request(&self) -> u64 {
        (self.last_input_tokens + 22_000) * self.input_price + 1024 * self.output_price
    }
}

#[test]
fn a_server_that_bills_the_most_it_may_never_bills_more_than_the_budget() {
    for seed in 0..16 {
        let mut provider = GreedyProvider::new(seed);
        let budget = provider.random.u64(20_000..900_000);
        let price = format!("{},{}", provider.input_price, provider.output_price);
        let provider = Arc::new(Mutex::new(provider));
        let serving = Arc::clone(&provider);
        let server = Server::new(move |request| serving.lock().unwrap().answer(request));
        let project = Project::empty().served_by(&server);

        project
            .run_model("litellm:m")
            .option("--price", &price)
            .option("--budget", &(budget as f64 / 1e6).to_string())
            .flags("--judge Good. --max-steps 1")
            .result();
        let result = project.spinloop("resume last --max-steps 500").result();

        let provider = provider.lock().unwrap();
        let billed = provider.billed;
        let counted = (result.cost.unwrap() * 1e6).round() as u64;
        let figures = format!("seed {seed}: billed {billed}, counted {counted}, budget {budget}");
        assert_eq!(result.reason, Some(Reason::Budget), "{figures}");
        assert!(billed <= counted, "{figures}");
        assert!(counted <= budget, "{figures}");
        let unused = budget - counted;
        assert!(unused < provider.price_of_one_more_request(), "{figures}");
    }
}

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
