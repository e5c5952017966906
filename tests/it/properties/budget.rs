//! A budget is never passed, even by a server that bills the most it may.

use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::holds_for_all;
use crate::support::server::{Request, Server, chat_chunks, sse, status};
use crate::support::{Project, Reason, say, write};

/// Prices are dollars per million tokens, so every amount is in whole millionths of a dollar.
#[derive(Clone, Debug)]
struct Terms {
    input_price: u64,
    output_price: u64,
    budget: u64,
    /// What becomes of the first requests. The later ones are all answered.
    fates: Vec<Fate>,
}

#[derive(Clone, Copy, Debug)]
enum Fate {
    Answered,
    AnsweredWith(OddReport),
    RateLimited,
    /// Billed for its input.
    FailedBeforeAnyOutput,
    /// Billed in full, although the stream breaks off.
    BrokenOff,
}

/// The ways in which servers report a request that they bill in full.
#[derive(Clone, Copy, Debug)]
enum OddReport {
    None,
    AllZeros,
    NoOutputCount,
    NegativeOutput,
    CostOfZero,
    ReasoningOnlyInTheTotal,
    ReasoningOnlyInTheDetails,
    InGroqsOwnField,
}

impl OddReport {
    const ALL: &[Self] = &[
        Self::None,
        Self::AllZeros,
        Self::NoOutputCount,
        Self::NegativeOutput,
        Self::CostOfZero,
        Self::ReasoningOnlyInTheTotal,
        Self::ReasoningOnlyInTheDetails,
        Self::InGroqsOwnField,
    ];

    /// The chunk that carries it.
    fn chunk(self, input: u64, output: u64) -> Value {
        let mut usage = json!({"prompt_tokens": input, "completion_tokens": output});
        match self {
            Self::None => usage = Value::Null,
            Self::AllZeros => usage = json!({"prompt_tokens": 0, "completion_tokens": 0}),
            Self::NoOutputCount => usage = json!({"prompt_tokens": input}),
            Self::NegativeOutput => usage["completion_tokens"] = json!(-1),
            Self::CostOfZero => usage["cost"] = json!(0),
            Self::ReasoningOnlyInTheTotal => {
                usage["completion_tokens"] = json!(9);
                usage["total_tokens"] = json!(input + output);
            }
            Self::ReasoningOnlyInTheDetails => {
                usage["completion_tokens"] = json!(9);
                usage["completion_tokens_details"] = json!({"reasoning_tokens": output - 9});
            }
            Self::InGroqsOwnField => return json!({"choices": [], "x_groq": {"usage": usage}}),
        }
        json!({"choices": [], "usage": usage})
    }
}

fn terms() -> impl Strategy<Value = Terms> {
    let fate = prop_oneof![
        12 => Just(Fate::Answered),
        16 => prop::sample::select(OddReport::ALL).prop_map(Fate::AnsweredWith),
        2 => Just(Fate::RateLimited),
        // The retries of these wait for half a second, so they are rare.
        1 => Just(Fate::FailedBeforeAnyOutput),
        1 => Just(Fate::BrokenOff),
    ];
    let fates = prop::collection::vec(fate, 0..8);
    (1..6u64, 1..30u64, 20_000..900_000u64, fates).prop_map(
        |(input_price, output_price, budget, fates)| Terms {
            input_price,
            output_price,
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
    last_input_tokens: u64,
}

impl GreedyProvider {
    fn answer(&mut self, request: &Request) -> String {
        let Some(cap) = request.body["max_tokens"].as_u64() else {
            return status(404, "", "");
        };
        let fate = self.terms.fates.get(self.requests).copied();
        self.requests += 1;

        let is_judging = request.body["tools"].is_null();
        let reply = if is_judging {
            say(r#"{"passed": false}"#)
        } else {
            write("draft", &self.requests.to_string())
        };
        let tokens = request.text.len() as u64;
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": cap});
        let response = match fate.unwrap_or(Fate::Answered) {
            Fate::RateLimited => return status(429, "retry-after: 0\r\n", ""),
            Fate::Answered => sse(&chat_chunks(&reply, usage)),
            Fate::FailedBeforeAnyOutput => {
                self.billed += tokens * self.terms.input_price;
                return sse(&[json!({"error": {"message": "overloaded"}})]);
            }
            Fate::AnsweredWith(report) => {
                let [words, _, end] = chat_chunks(&reply, Value::Null);
                sse(&[words, report.chunk(tokens, cap), end])
            }
            Fate::BrokenOff => sse(&chat_chunks(&reply, Value::Null)[..1]),
        };
        self.billed += tokens * self.terms.input_price + cap * self.terms.output_price;
        self.last_input_tokens = tokens;
        response
    }

    /// More than any next request needs: the last one's input, room for it to grow by a reply and
    /// a judge's prompt, and the shortest reply that is worth asking for.
    fn price_of_one_more_request(&self) -> u64 {
        (self.last_input_tokens + 22_000) * self.terms.input_price + 1024 * self.terms.output_price
    }
}

#[test]
fn spend_never_passes_the_budget() {
    holds_for_all(terms(), 24, |terms| {
        let budget = terms.budget;
        let price = format!("{},{}", terms.input_price, terms.output_price);
        let provider = Arc::new(Mutex::new(GreedyProvider {
            terms,
            requests: 0,
            billed: 0,
            last_input_tokens: 0,
        }));
        let serving = Arc::clone(&provider);
        let server = Server::new(move |request| serving.lock().unwrap().answer(request));
        let project = Project::empty().served_by(&server);

        // The budget has to hold across a judge's calls, and across a second process.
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
        assert_eq!(result.reason, Some(Reason::Budget));
        assert!(billed <= counted, "billed {billed}, counted {counted}");
        assert!(counted <= budget, "counted {counted} of {budget}");
        // A loop that stopped at once would have the property too.
        assert!(budget - counted < provider.price_of_one_more_request());
    });
}
