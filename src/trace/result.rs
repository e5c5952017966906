//! A bare result: ours, or that of the Python `spinloop` package, whose inner values are read leniently.

use serde_json::Value;

use super::writer::{Step, Writer};
use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{
    Author, Call, Ending, Event, Purpose, Reason, Reply, StageResult, Tally, Usage, Verdict,
};

fn first<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter()
        .map(|key| &value[key])
        .find(|found| !found.is_null())
        .unwrap_or(&Value::Null)
}

fn usage(usage: &Value) -> Option<Usage> {
    usage.is_object().then(|| Usage {
        input_tokens: number(first(usage, &["input_tokens", "prompt_tokens", "input"])),
        cached_tokens: number(&usage["cached_tokens"]),
        output_tokens: number(first(
            usage,
            &["output_tokens", "completion_tokens", "output"],
        )),
        cache_write_tokens: 0,
    })
}

pub fn verdict(verdict: &Value) -> Option<Verdict> {
    let passed = verdict
        .as_bool()
        .or(first(verdict, &["passed", "ok", "done"]).as_bool())
        .or(verdict.as_str().map(|_| false))?;
    let feedback = verdict.as_str().map_or_else(
        || content(first(verdict, &["feedback", "reason", "message"])),
        String::from,
    );
    let tally = verdict["failures"].as_u64().map(|failed| Tally {
        failed: failed as u32,
        ..Tally::default()
    });
    Some(Verdict {
        stages: vec![StageResult {
            name: "verifier".into(),
            passed,
            output: feedback.clone(),
            feedback,
            tally,
            ..StageResult::default()
        }],
    })
}

pub fn step(step: &Value, writer: &mut Writer) {
    if first(step, &["thought", "tool_calls", "observations"]).is_null() {
        return writer.skipped += 1;
    }
    let cost = dollars(&step["cost"]).or(dollars(&step["usage"]["cost"]));
    let reply = Reply {
        usage: usage(&step["usage"]),
        ..Reply::saying(content(&step["thought"]))
    };
    let mut converted = Step {
        reply,
        cost,
        verdict: verdict(&step["verdict"]),
        reverted: step["reverted"] == true,
        ..Step::default()
    };
    for call in list(&step["tool_calls"])
        .iter()
        .map(|call| call.get("function").unwrap_or(call))
    {
        let name = call
            .as_str()
            .unwrap_or(text(first(call, &["name", "tool"])));
        converted.call(Call::new(
            "",
            name,
            first(call, &["arguments", "args", "input"]).clone(),
        ));
    }
    for observation in list(&step["observations"]) {
        let inner = first(observation, &["output", "content", "result"]);
        converted.answer(
            None,
            content(if inner.is_null() { observation } else { inner }),
        );
    }
    writer.step(converted);
}

pub fn finish(root: &Value, writer: &mut Writer) -> bool {
    let result = root
        .get("result")
        .filter(|_| root["format"].is_string())
        .unwrap_or(root);
    list(&result["steps"])
        .iter()
        .for_each(|inner| step(inner, writer));
    let has_ending = result["done"].is_boolean() && result.get("reason").is_some();
    if !has_ending && writer.steps == 0 {
        return false;
    }
    (writer.origin, writer.id, writer.model) = (
        "a result",
        text(&result["run"]).into(),
        text(&result["model"]).into(),
    );
    writer.total = (usage(&result["usage"]), dollars(&result["cost"]));
    if result["state"].is_object() {
        writer.event(Event::StateSet {
            state: result["state"].clone(),
            by: Author::Gate,
        });
    }
    let summary = Reply::saying(content(&result["summary"]));
    writer.event(Event::Replied {
        purpose: Purpose::Fallback,
        reply: summary,
        cost: writer.total.1.map(|_| Default::default()),
        ms: 0,
    });
    let stated = text(&result["reason"]);
    let reason = match serde_json::from_value(stated.split(':').next().into()) {
        _ if result["done"] == true => Some(Reason::GoalMet),
        Ok(Reason::GoalMet) => Some(Reason::ModelFinished),
        Ok(reason) => Some(reason),
        Err(_) => (!stated.is_empty()).then_some(Reason::Error),
    };
    let detail = result["detail"]
        .as_str()
        .unwrap_or(if reason.is_some_and(|reason| reason.name() == stated) {
            ""
        } else {
            stated
        })
        .to_owned();
    writer.ending = reason.map(|reason| Ending {
        reason,
        evidence: serde_json::from_value(result["evidence"].clone()).ok(),
        detail,
    });
    true
}
