//! Reads a bare result: what our `--json` prints, or what the Python `spinloop` package returns.
//!
//! The package's inner values have no fixed shape, so each is looked for under several names.

use serde::Deserialize;
use serde_json::Value;

use super::converter::{Converter, TraceOrigin};
use super::step::{ForeignResult, ForeignStep};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{
    Author, Call, Doubt, Ending, Event, Evidence, FailedTest, Proof, Purpose, Reading, Reason,
    Reply, StageResult, Usage, Usd, Verdict,
};
use crate::store::first_release_status;

pub fn read_step(step: &Value, converter: &mut Converter) {
    if !is_step(step) {
        converter.facts.skipped += 1;
        return;
    }
    let mut converted = ForeignStep {
        reply: Reply {
            usage: usage(&step["usage"]),
            ..Reply::saying(content(&step["thought"]))
        },
        cost: dollars(&step["cost"]).or(dollars(&step["usage"]["cost"])),
        verdict: verdict(&step["verdict"]),
        is_reverted: step["reverted"] == true,
        ..ForeignStep::default()
    };
    for made in list(&step["tool_calls"]) {
        converted.add_call(call(made));
    }
    for observation in list(&step["observations"]) {
        converted.answer(None, call_result(observation));
    }
    converter.write_step(converted);
}

/// Many programs keep `steps` with `tool_calls`. It takes a `thought` beside them to make a result.
pub fn is_own_step(step: &Value) -> bool {
    step.get("thought").is_some() && !first_of(step, &["tool_calls", "observations"]).is_null()
}

/// `has_own_steps` is about the steps at the top of the document, which `root` no longer holds.
pub fn is_recognised(root: &Value, has_own_steps: bool) -> bool {
    let result = result_in(root);
    let has_ending = result["done"].is_boolean() && result.get("reason").is_some();
    has_ending || has_own_steps || list(&result["steps"]).iter().any(is_own_step)
}

pub fn finish(root: &Value, converter: &mut Converter) {
    let result = result_in(root);
    // Steps at the top of the document were converted as they were read, and are not among these.
    for step in list(&result["steps"]) {
        read_step(step, converter);
    }
    let cost = dollars(&result["cost"]);
    let facts = &mut converter.facts;
    facts.origin = Some(TraceOrigin::BareResult);
    facts.id = text(&result["run"]).to_owned();
    facts.model = text(&result["model"]).to_owned();
    facts.total_usage = usage(&result["usage"]);
    facts.total_cost = cost;
    facts.ending = ending(result);

    if let Ok(proof) = Proof::deserialize(&result["proof"]) {
        converter.write(Event::Confirmed { proof });
    }
    if result["state"].is_object() {
        converter.write(Event::StateSet {
            state: result["state"].clone(),
            by: Author::Gate,
        });
    }
    // Only a reply can carry the summary. It adds no cost, and makes none known that is not.
    converter.write(Event::Replied {
        purpose: Purpose::Fallback,
        reply: Reply::saying(content(&result["summary"])),
        cost: cost.and(Some(Usd::ZERO)),
        ms: 0,
    });
}

/// A verdict is true or false, the words of a rejection, or an object with both.
pub fn verdict(verdict: &Value) -> Option<Verdict> {
    let mut stage = StageResult {
        name: "verifier".into(),
        ..StageResult::default()
    };
    match verdict {
        Value::Bool(passed) => stage.passed = *passed,
        Value::String(rejection) => stage.feedback = rejection.clone(),
        _ => {
            stage.passed = first_of(verdict, &["passed", "ok", "done"]).as_bool()?;
            stage.feedback = content(first_of(verdict, &["feedback", "reason", "message"]));
            stage.reading = verdict["failures"].as_u64().map(|failed| Reading {
                failed: failed as u32,
                excused: list(&verdict["excused"]).iter().map(named_test).collect(),
                ..Reading::default()
            });
            stage.doubt = verdict["doubt"].as_str().map(|words| Doubt::Recorded {
                words: words.to_owned(),
            });
        }
    }
    stage.output = stage.feedback.clone();
    let flaky = list(&verdict["flaky"]).iter().map(content);
    Some(Verdict {
        flaky: flaky.collect(),
        ..Verdict::of(vec![stage])
    })
}

fn named_test(name: &Value) -> FailedTest {
    FailedTest {
        name: content(name),
        ..FailedTest::default()
    }
}

/// A trace whose events have been taken out still has its result.
fn result_in(root: &Value) -> &Value {
    match root.get("result") {
        Some(result) if root["format"].is_string() => result,
        _ => root,
    }
}

fn is_step(step: &Value) -> bool {
    !first_of(step, &["thought", "tool_calls", "observations"]).is_null()
}

/// A call is a bare name, an object, or such an object inside OpenAI's `function`.
fn call(made: &Value) -> Call {
    let made = made.get("function").unwrap_or(made);
    let name = match made {
        Value::String(name) => name,
        _ => text(first_of(made, &["name", "tool"])),
    };
    let arguments = first_of(made, &["arguments", "args", "input"]);
    Call::new("", name, arguments.clone())
}

/// A result has only the words of each observation, as the first release's records had.
fn call_result(observation: &Value) -> ForeignResult {
    let output = match first_of(observation, &["output", "content", "result"]) {
        Value::Null => content(observation),
        inner => content(inner),
    };
    ForeignResult {
        status: first_release_status(output.as_bytes()),
        output,
    }
}

fn usage(usage: &Value) -> Option<Usage> {
    if !usage.is_object() {
        return None;
    }
    let input = first_of(usage, &["input_tokens", "prompt_tokens", "input"]);
    let output = first_of(usage, &["output_tokens", "completion_tokens", "output"]);
    Some(Usage {
        input_tokens: number(input),
        cached_tokens: number(&usage["cached_tokens"]),
        output_tokens: number(output),
        cache_write_tokens: 0,
    })
}

fn ending(result: &Value) -> Option<Ending> {
    let stated = text(&result["reason"]);
    let reason = if result["done"] == true {
        Reason::GoalMet
    } else {
        reason_of_undone(stated)?
    };
    let detail = match result["detail"].as_str() {
        Some(detail) => detail,
        None if stated == reason.name() => "",
        None => stated,
    };
    Some(Ending {
        reason,
        evidence: Evidence::deserialize(&result["evidence"]).ok(),
        detail: detail.to_owned(),
    })
}

fn reason_of_undone(stated: &str) -> Option<Reason> {
    if stated.is_empty() {
        return None;
    }
    // The package adds the limit to the name, as in `max_steps:20`.
    let name = stated.split(':').next().unwrap_or_default();
    match serde_json::from_value(name.into()) {
        // Only `done` can say that the goal was met.
        Ok(Reason::GoalMet) => Some(Reason::ModelFinished),
        Ok(reason) => Some(reason),
        Err(_) => Some(Reason::Error),
    }
}

/// The value of the first of these keys that has one.
fn first_of<'a>(object: &'a Value, keys: &[&str]) -> &'a Value {
    let mut values = keys.iter().map(|key| &object[key]);
    values
        .find(|value| !value.is_null())
        .unwrap_or(&Value::Null)
}
