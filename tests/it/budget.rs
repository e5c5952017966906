//! A budget cannot be overshot.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::server::*;
use crate::support::*;

#[test]
fn a_server_that_bills_the_most_it_may_never_bills_more_than_the_budget() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Prices are dollars per million tokens, so amounts here are whole millionths of a dollar.
        let (input, output, budget) = (
            random.u64(1..6),
            random.u64(1..30),
            random.u64(20_000..900_000),
        );
        let bill = Arc::new(Mutex::new((0, 0)));
        let ledger = bill.clone();
        let server = Server::new(move |request| {
            let Some(cap) = request.body["max_tokens"].as_u64() else {
                return status(404, "", "");
            };
            let (tokens, fate) = (request.text.len() as u64, random.u8(..10));
            if fate == 0 {
                return status(429, "retry-after: 0\r\n", "");
            }
            let mut ledger = ledger.lock().unwrap();
            *ledger = (ledger.0 + tokens * input + cap * output, tokens);
            let reply = if request.body["tools"].is_null() {
                say(r#"{"passed": false}"#)
            } else {
                write("draft", &random.u64(..).to_string())
            };
            match fate {
                1 if seed % 4 == 0 => sse(&chunks(&reply, json!(null))[..1]),
                2 => sse(&chunks(&reply, json!(null))),
                _ => sse(&chunks(
                    &reply,
                    json!({"prompt_tokens": tokens, "completion_tokens": cap}),
                )),
            }
        });
        let project = Project::with(&[]).served_by(&server);
        let (price, dollars) = (
            format!("{input},{output}"),
            (budget as f64 / 1e6).to_string(),
        );
        project.json(&[
            "run",
            "Go.",
            "-m",
            "litellm:m",
            "--price",
            &price,
            "--budget",
            &dollars,
            "--judge",
            "Good.",
            "--max-steps",
            "1",
        ]);
        let result = project.json(&["resume", "last", "--max-steps", "500"]);

        let ((billed, last_tokens), counted) = (
            *bill.lock().unwrap(),
            (result["cost"].as_f64().unwrap() * 1e6).round() as u64,
        );
        assert_eq!(result["reason"], "budget", "seed {seed}");
        assert!(
            billed <= counted && counted <= budget,
            "seed {seed}: billed {billed}, counted {counted}, budget {budget}"
        );
        assert!(
            budget - counted < (last_tokens + 22_000) * input + 1024 * output,
            "seed {seed} left money unused"
        );
    }
}

#[test]
fn the_output_cap_is_lowered_to_what_is_left() {
    let server = Server::playing(vec![chat(&say("Done."))], &[]);
    let result = Project::with(&[]).served_by(&server).json(&[
        "run",
        "Go.",
        "-m",
        "litellm:gpt-4o",
        "--until",
        "budget:$0.03",
    ]);
    assert!(
        (1024..3000).contains(
            &server.asked()[0].body["max_completion_tokens"]
                .as_u64()
                .unwrap()
        )
    );
    assert_eq!(result["cost"], 0.0035);
}

#[test]
fn an_unknown_price_is_never_zero_and_refuses_a_budget() {
    let billed = sse(&chunks(
        &say("Done."),
        json!({"prompt_tokens": 9, "completion_tokens": 9, "cost": 0.25}),
    ));
    let server = Server::playing(vec![chat(&say("Done.")), chat(&say("Done.")), billed], &[]);
    let project = Project::with(&[]).served_by(&server);
    project
        .cli(&["run", "Go.", "-m", "litellm:new", "--budget", "1"])
        .refused(&["--price"]);
    assert_eq!(
        project.json(&["run", "Go.", "-m", "litellm:new"])["cost"],
        json!(null)
    );

    project.write(
        "../data/config.toml",
        "[prices.new]\ninput = 1\noutput = 10\n",
    );
    assert_eq!(
        project.json(&["run", "Go.", "-m", "litellm:new", "--budget", "1"])["cost"],
        0.002
    );
    assert_eq!(
        project.json(&["run", "Go.", "-m", "litellm:new"])["cost"],
        0.25
    );
}
