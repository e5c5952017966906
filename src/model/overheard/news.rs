//! What a request tells the model that is new: the results of its calls, or someone's words.
//!
//! The formats use different names for everything, so one reader serves them all.

use serde_json::Value;

use super::ToolOutput;
use crate::domain::CallStatus;
use crate::domain::json::{content, list, text};

/// The fields in which the providers' formats keep the turns of a conversation.
pub const CONVERSATION_FIELDS: [&str; 3] = ["messages", "input", "contents"];
/// Results are looked for among this many of the last turns, which bounds the work on a request.
const TURNS_SEARCHED: usize = 128;

#[derive(Debug, Default, PartialEq)]
pub struct News {
    /// In the order of the request. Some may have been carried before.
    pub results: Vec<CarriedResult>,
    /// What the person has said since the model last spoke.
    pub words: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct CarriedResult {
    /// Its call's id, and its tool's name. Each is empty in a format that does not give it.
    pub id: String,
    pub tool: String,
    pub status: CallStatus,
    pub output: String,
}

impl News {
    pub(super) fn of(fields: &Value) -> Self {
        // Responses and Ollama also take a bare prompt.
        if let Some(prompt) = fields["input"].as_str().or(fields["prompt"].as_str()) {
            return Self {
                results: Vec::new(),
                words: Some(prompt.to_owned()),
            };
        }
        let turns = turns(fields);
        let turns = &turns[turns.len().saturating_sub(TURNS_SEARCHED)..];
        // In Responses a call is a turn of its own, and may stand between two results.
        let results = since_the_last(is_the_model_s, turns).iter();
        let newest = since_the_last(|turn| is_the_model_s(turn) || is_a_call(turn), turns);
        // Words that come with a result are the agent's own advice to its model.
        let has_results = newest.iter().any(|turn| !results_in(turn).is_empty());
        Self {
            results: results.flat_map(results_in).collect(),
            words: if has_results { None } else { words_in(newest) },
        }
    }
}

pub(super) fn turns(fields: &Value) -> &[Value] {
    let conversation = CONVERSATION_FIELDS.iter().find_map(|name| fields.get(name));
    conversation.map_or(&[], list)
}

/// The pieces of plain text in a turn.
pub(super) fn texts_of(turn: &Value) -> Vec<&str> {
    match turn["content"].as_str() {
        Some(whole) => vec![whole],
        None => Vec::from_iter(parts_of(turn).iter().filter_map(|it| it["text"].as_str())),
    }
}

fn parts_of(turn: &Value) -> &[Value] {
    list(turn.get("parts").unwrap_or(&turn["content"]))
}

fn since_the_last(is_meant: impl Fn(&Value) -> bool, turns: &[Value]) -> &[Value] {
    let last = turns.iter().rposition(is_meant);
    &turns[last.map_or(0, |index| index + 1)..]
}

fn is_the_model_s(turn: &Value) -> bool {
    turn["role"] == "assistant" || turn["role"] == "model" || turn["type"] == "reasoning"
}

fn is_a_call(turn: &Value) -> bool {
    text(&turn["type"]).ends_with("_call")
}

fn words_in(turns: &[Value]) -> Option<String> {
    let of_the_user = turns.iter().filter(|turn| turn["role"] == "user");
    let mut texts = of_the_user.flat_map(texts_of).map(str::trim);
    // Agents put context of their own in tags, beside what the person has typed.
    let typed = texts.rfind(|words| !words.is_empty() && !words.starts_with('<'));
    typed.map(str::to_owned)
}

fn results_in(turn: &Value) -> Vec<CarriedResult> {
    if turn["role"] == "tool" {
        return vec![CarriedResult {
            id: text(&turn["tool_call_id"]).to_owned(),
            tool: text(&turn["tool_name"]).to_owned(),
            status: CallStatus::Succeeded,
            output: content(&turn["content"]),
        }];
    }
    if text(&turn["type"]).ends_with("_output") {
        let output = ToolOutput::of_codex(turn.get("output").unwrap_or(&turn["tools"]));
        return vec![CarriedResult {
            id: text(&turn["call_id"]).to_owned(),
            tool: String::new(),
            status: status(output.exit_code.is_some_and(|code| code != 0)),
            output: output.text,
        }];
    }
    parts_of(turn).iter().filter_map(result_in_part).collect()
}

fn result_in_part(part: &Value) -> Option<CarriedResult> {
    if part["type"] == "tool_result" {
        return Some(CarriedResult {
            id: text(&part["tool_use_id"]).to_owned(),
            tool: String::new(),
            status: status(part["is_error"] == true),
            output: content(&part["content"]),
        });
    }
    let function = part.get("functionResponse")?;
    let response = &function["response"];
    let error = response.get("error");
    Some(CarriedResult {
        id: text(&function["id"]).to_owned(),
        tool: text(&function["name"]).to_owned(),
        status: status(error.is_some()),
        output: content(error.or(response.get("output")).unwrap_or(response)),
    })
}

fn status(has_failed: bool) -> CallStatus {
    if has_failed {
        CallStatus::Failed
    } else {
        CallStatus::Succeeded
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn results(fields: Value) -> Vec<(String, CallStatus)> {
        let results = News::of(&fields).results.into_iter();
        results.map(|it| (it.output, it.status)).collect()
    }

    #[test]
    fn anthropic_s_results_are_those_after_the_last_reply() {
        let result = |words, is_error| {
            let block = json!({"type": "tool_result", "content": words, "is_error": is_error});
            json!({"role": "user", "content": [block, {"type": "text", "text": "a hint"}]})
        };
        let reply = json!({"role": "assistant"});
        let fields = json!({"messages": [result("old", false), reply, result("new", true)]});

        assert_eq!(News::of(&fields).words, None);
        assert_eq!(results(fields), [("new".into(), CallStatus::Failed)]);
    }

    #[test]
    fn a_call_between_two_results_hides_neither() {
        let call = json!({"type": "function_call"});
        let result = |words| json!({"type": "function_call_output", "output": words});
        let fields = json!({"input": [call, result("one"), call, result("Exit code: 2")]});

        let expected = [
            ("one".into(), CallStatus::Succeeded),
            ("Exit code: 2".into(), CallStatus::Failed),
        ];
        assert_eq!(results(fields), expected);
    }

    #[test]
    fn gemini_s_error_is_a_failed_result() {
        let part = json!({"functionResponse": {"name": "ls", "response": {"error": "denied"}}});
        let fields = json!({"contents": [{"role": "user", "parts": [part]}]});

        assert_eq!(results(fields), [("denied".into(), CallStatus::Failed)]);
    }

    #[test]
    fn the_person_s_words_are_found_among_the_agent_s_context() {
        let blocks = ["<reminder>a</reminder>", "Fix it.", "<date>b</date>"];
        let blocks = blocks.map(|words| json!({"type": "text", "text": words}));
        let fields = json!({"messages": [
            {"role": "user", "content": blocks},
            {"role": "system", "content": "# Environment"},
        ]});

        assert_eq!(News::of(&fields).words.as_deref(), Some("Fix it."));
    }
}
