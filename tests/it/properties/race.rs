//! The branches of a race never pass their one budget together, however often they are killed.

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::holds_for_all;
use crate::support::server::{Request, Server, chat_chunks, sse, status};
use crate::support::{Project, Reason, write};

/// Prices are dollars per million tokens, so every amount is in whole millionths of a dollar.
#[derive(Clone, Debug)]
struct Terms {
    /// The input and the output price of each model.
    prices: Vec<(u64, u64)>,
    attempts: usize,
    jobs: usize,
    budget: u64,
    /// What becomes of the first requests. The later ones are all answered.
    fates: Vec<Fate>,
}

#[derive(Clone, Copy, Debug)]
enum Fate {
    Answered,
    AnsweredWithoutUsage,
    RateLimited,
    BrokenOff,
    /// It is billed, and the race's process is killed before the answer.
    Killed,
}

fn terms() -> impl Strategy<Value = Terms> {
    let fate = prop_oneof![
        8 => Just(Fate::Answered),
        3 => Just(Fate::AnsweredWithoutUsage),
        2 => Just(Fate::RateLimited),
        1 => Just(Fate::BrokenOff),
        3 => Just(Fate::Killed),
    ];
    let prices = prop::collection::vec((1..6u64, 1..30u64), 1..4);
    let fates = prop::collection::vec(fate, 0..10);
    (prices, 1..3usize, 1..6usize, 50_000..1_200_000u64, fates).prop_map(
        |(prices, attempts, jobs, budget, fates)| Terms {
            prices,
            attempts,
            jobs,
            budget,
            fates,
        },
    )
}

/// Bills a token for each byte, and every reply at its cap.
struct GreedyProvider {
    terms: Terms,
    requests: usize,
    billed: u64,
    longest_input: u64,
    /// Is told when the time for a kill has come.
    killer: Sender<()>,
}

impl GreedyProvider {
    fn answer(&mut self, request: &Request) -> String {
        let Some(cap) = request.body["max_tokens"].as_u64() else {
            return status(404, "", "");
        };
        let fate = self.terms.fates.get(self.requests).copied();
        self.requests += 1;

        let reply = write("draft", &self.requests.to_string());
        let tokens = request.text.len() as u64;
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": cap});
        let response = match fate.unwrap_or(Fate::Answered) {
            Fate::RateLimited => return status(429, "retry-after: 0\r\n", ""),
            Fate::Answered => sse(&chat_chunks(&reply, usage)),
            Fate::AnsweredWithoutUsage => sse(&chat_chunks(&reply, Value::Null)),
            Fate::BrokenOff => sse(&chat_chunks(&reply, Value::Null)[..1]),
            Fate::Killed => {
                self.killer.send(()).unwrap();
                String::new()
            }
        };
        let model: usize = request.body["model"].as_str().unwrap().parse().unwrap();
        let (input_price, output_price) = self.terms.prices[model];
        self.billed += tokens * input_price + cap * output_price;
        self.longest_input = self.longest_input.max(tokens);
        response
    }

    /// More than the next request of the dearest model needs.
    fn price_of_one_more_request(&self) -> u64 {
        let prices = self.terms.prices.iter();
        let cost =
            |(input, output): &(u64, u64)| (self.longest_input + 22_000) * input + 1024 * output;
        prices.map(cost).max().unwrap()
    }
}

#[test]
fn the_sum_that_is_billed_never_passes_the_budget() {
    holds_for_all(terms(), 16, |terms| {
        let (killer, kills) = mpsc::channel();
        let provider = Arc::new(Mutex::new(GreedyProvider {
            terms: terms.clone(),
            requests: 0,
            billed: 0,
            longest_input: 0,
            killer,
        }));
        let serving = Arc::clone(&provider);
        let server = Server::new(move |request| serving.lock().unwrap().answer(request));
        let project = Project::empty().served_by(&server);

        let mut race =
            project.spinloop("race Go. --verify false --max-steps 500 --stall-patience 500");
        let mut config = String::new();
        for (model, (input, output)) in terms.prices.iter().enumerate() {
            race = race.model(&format!("litellm:{model}"));
            config += &format!("[prices.'litellm:{model}']\ninput = {input}\noutput = {output}\n");
        }
        project.write_config(&config);
        let budget = terms.budget;
        race = race
            .flags(&format!(
                "--attempts {} --jobs {}",
                terms.attempts, terms.jobs
            ))
            .option("--budget", &(budget as f64 / 1e6).to_string());

        let mut running = race.spawn();
        crate::support::until("the race's end", || {
            if kills.try_recv().is_ok() {
                running.child.kill().unwrap();
                running.child.wait().unwrap();
                running = project
                    .spinloop("resume")
                    .arg(project.latest_race())
                    .spawn();
            }
            running.child.try_wait().unwrap().is_some()
        });

        let result = project
            .spinloop("replay")
            .arg(project.latest_race())
            .race_result();
        let provider = provider.lock().unwrap();
        let (billed, counted) = (provider.billed, (result.cost.unwrap() * 1e6).round() as u64);
        assert_eq!(
            result.reasons(),
            vec![Reason::Budget; terms.prices.len() * terms.attempts]
        );
        assert!(billed <= counted, "billed {billed}, counted {counted}");
        assert!(counted <= budget, "counted {counted} of {budget}");
        // A race that stopped at once would have the property too.
        assert!(budget - counted < provider.price_of_one_more_request());
    });
}
