//! What an overheard request asks for, and whose conversation it belongs to.

use std::hash::BuildHasher;

use bytes::Bytes;
use foldhash::fast::FixedState;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{News, Wire, news};
use crate::domain::json::{list, text};

/// Claude Code, Codex and OpenCode name the conversation of each request in these.
const CONVERSATION_HEADERS: [&str; 4] = [
    "x-claude-code-session-id",
    "x-claude-code-agent-id",
    "thread-id",
    "x-opencode-session-id",
];
/// They send one of these only for a sub-agent.
const SUB_AGENT_HEADERS: [&str; 3] = [
    "x-claude-code-agent-id",
    "x-openai-subagent",
    "x-parent-session-id",
];
/// No provider bills more for one picture, whatever its size.
const MOST_TOKENS_OF_A_PICTURE: usize = 50_000;

pub struct OverheardRequest {
    pub wire: Wire,
    /// The JSON, as it came.
    pub body: Bytes,
    pub model: String,
    pub is_streamed: bool,
    /// The same for all requests of one conversation.
    pub conversation: u64,
    /// Whether it is a sub-agent's. `None` if its client does not say.
    pub by_a_sub_agent: Option<bool>,
    /// Codex says so, and offers its tools even then.
    pub asks_for_a_title: bool,
    /// It is sent with the login of a subscription, and not with a key.
    pub is_on_a_plan: bool,
    /// ChatGPT's own servers refuse a request that has an output cap.
    pub takes_a_cap: bool,
    /// How many of its bytes can be no tokens, because they spell out pictures.
    pub bytes_beyond_tokens: usize,
    pub(super) json: Value,
}

impl OverheardRequest {
    /// `target` is the path with its query. The error says why the request cannot be read.
    pub fn read(
        wire: Wire,
        target: &str,
        headers: &HeaderMap,
        body: Bytes,
    ) -> Result<Self, String> {
        let json: Value = serde_json::from_slice(&body)
            .map_err(|cause| format!("its body is not JSON: {cause}"))?;
        let model = json["model"].as_str().or(model_in(target));
        let model = model.filter(|_| json.is_object());
        let model = model.ok_or("it names no model")?.to_owned();
        let has = |name: &str| headers.contains_key(name);
        let names_its_conversation = CONVERSATION_HEADERS.into_iter().any(has);
        let is_for_chatgpt = has("chatgpt-account-id");
        Ok(Self {
            wire,
            model,
            is_streamed: match wire {
                Wire::Gemini => target.contains("alt=sse"),
                Wire::Ollama => json["stream"] != false,
                _ => json["stream"] == true,
            },
            conversation: conversation_of(headers, fields_of(&json)),
            by_a_sub_agent: names_its_conversation.then(|| SUB_AGENT_HEADERS.into_iter().any(has)),
            asks_for_a_title: codex_s_purpose(&json) == "thread_title",
            is_on_a_plan: is_for_chatgpt || has_a_claude_login(headers) || is_wrapped(&json),
            takes_a_cap: !is_for_chatgpt,
            bytes_beyond_tokens: surplus_of_pictures(&json),
            body,
            json,
        })
    }

    pub fn offers_tools(&self) -> bool {
        let has_tools = |holder: &Value| !list(&holder["tools"]).is_empty();
        // For some models, Codex lists its tools in an item of the conversation.
        has_tools(self.fields()) || news::turns(self.fields()).iter().any(has_tools)
    }

    /// What it tells the model that the request before could not.
    pub fn news(&self) -> News {
        News::of(self.fields())
    }

    /// The start of the system prompt, where that is the first message.
    pub fn system_message(&self) -> &str {
        let first = news::turns(self.fields()).first();
        let system = first.filter(|turn| turn["role"] == "system");
        system.map_or("", |turn| text(&turn["content"]))
    }

    /// Whether it goes on from a reply that the server has kept, with all that came before.
    pub fn follows_a_stored_reply(&self) -> bool {
        !self.fields()["previous_response_id"].is_null()
    }

    /// Whether it brings in other input that the server has kept, of any size.
    pub fn has_stored_input(&self) -> bool {
        let is_given = |name: &str| !self.fields()[name].is_null();
        is_given("conversation") || is_given("cachedContent")
    }

    /// Whether it has a tool's definition read, which earlier requests held and did not pay for.
    pub fn loads_a_deferred_tool(&self) -> bool {
        let results = self.news().results;
        results
            .iter()
            .any(|it| it.output.contains("[tool_reference]"))
    }

    /// Whether it asks Anthropic to keep its prefix for an hour, which costs more.
    pub fn caches_for_an_hour(&self) -> bool {
        let fields = self.fields();
        let blocks = news::turns(fields)
            .iter()
            .flat_map(|it| list(&it["content"]));
        let opening = list(&fields["tools"]).iter().chain(list(&fields["system"]));
        let mut holders = opening.chain(blocks).chain([fields]);
        holders.any(|holder| holder["cache_control"]["ttl"] == "1h")
    }

    pub(super) fn fields(&self) -> &Value {
        fields_of(&self.json)
    }
}

/// With a Google login, Gemini CLI sends the usual request inside another.
pub(super) fn is_wrapped(json: &Value) -> bool {
    json["request"]["contents"].is_array()
}

fn fields_of(json: &Value) -> &Value {
    if is_wrapped(json) {
        &json["request"]
    } else {
        json
    }
}

/// Gemini's paths name the model, as in `/models/NAME:generateContent`.
fn model_in(target: &str) -> Option<&str> {
    let (_, after) = target.split_once("/models/")?;
    Some(after.split_once(':')?.0)
}

fn codex_s_purpose(json: &Value) -> Value {
    let about_the_turn = text(&json["client_metadata"]["x-codex-turn-metadata"]);
    let about_the_turn: Value = about_the_turn.parse().unwrap_or_default();
    about_the_turn["thread_source"].clone()
}

fn has_a_claude_login(headers: &HeaderMap) -> bool {
    let betas = headers.get("anthropic-beta").map(|it| it.to_str());
    matches!(betas, Some(Ok(betas)) if betas.contains("oauth-"))
}

/// Where no header names it, a conversation is known by the first thing said in it.
fn conversation_of(headers: &HeaderMap, fields: &Value) -> u64 {
    let names = CONVERSATION_HEADERS.map(|name| headers.get(name));
    if names.iter().any(Option::is_some) {
        return FixedState::default().hash_one(names);
    }
    let mut turns = news::turns(fields).iter();
    let first = turns.find(|turn| turn["role"] == "user");
    FixedState::default().hash_one(first.map(news::texts_of))
}

fn surplus_of_pictures(value: &Value) -> usize {
    let surplus = |data: &str| data.len().saturating_sub(MOST_TOKENS_OF_A_PICTURE);
    let says_picture = |it: &Value| text(it).starts_with("image/");
    match value {
        Value::String(url) if url.starts_with("data:image/") => surplus(url),
        // Anthropic and Gemini have their own names for the field with the type.
        Value::Object(fields) if fields.values().any(says_picture) => surplus(text(&value["data"])),
        Value::Object(fields) => fields.values().map(surplus_of_pictures).sum(),
        Value::Array(items) => items.iter().map(surplus_of_pictures).sum(),
        _ => 0,
    }
}

#[cfg(test)]
impl OverheardRequest {
    pub fn of(wire: Wire, json: Value) -> Self {
        Self::with_headers(wire, json, &[])
    }

    fn with_headers(wire: Wire, json: Value, headers: &[(&'static str, &str)]) -> Self {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            map.insert(*name, value.parse().unwrap());
        }
        let target = "/models/in-the-path:generateContent";
        Self::read(wire, target, &map, json.to_string().into()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn saying(turns: &[&str]) -> Value {
        let turn = |words| json!({"role": "user", "content": words});
        json!({"model": "m", "messages": Value::from_iter(turns.iter().map(turn))})
    }

    #[test]
    fn a_request_needs_json_and_a_model() {
        let why_not = |body: &'static str| {
            OverheardRequest::read(Wire::Chat, "/", &HeaderMap::new(), body.into()).err()
        };

        assert!(why_not("{").unwrap().contains("not JSON"));
        assert_eq!(why_not("{}").unwrap(), "it names no model");
        assert_eq!(why_not(r#"{"model": "m"}"#), None);
        assert_eq!(
            OverheardRequest::of(Wire::Gemini, json!({})).model,
            "in-the-path"
        );
    }

    #[test]
    fn without_headers_a_conversation_is_known_by_its_first_words() {
        let of = |turns| OverheardRequest::of(Wire::Chat, saying(turns)).conversation;

        assert_eq!(of(&["fix it"]), of(&["fix it", "go on"]));
        assert_ne!(of(&["fix it"]), of(&["look around"]));
    }

    #[test]
    fn only_a_client_that_names_its_conversations_says_whose_a_request_is() {
        let with = |headers| {
            OverheardRequest::with_headers(Wire::Messages, saying(&[]), headers).by_a_sub_agent
        };
        let session = ("x-claude-code-session-id", "s");
        let of_a_sub_agent = [session, ("x-claude-code-agent-id", "a")];

        assert_eq!(with(&[]), None);
        assert_eq!(with(&of_a_sub_agent[..1]), Some(false));
        assert_eq!(with(&of_a_sub_agent), Some(true));
    }

    #[test]
    fn a_mark_to_cache_for_an_hour_is_found_wherever_it_stands() {
        let is_found = |json| OverheardRequest::of(Wire::Messages, json).caches_for_an_hour();
        let marked = |ttl| json!([{"cache_control": {"ttl": ttl}}]);

        assert!(is_found(json!({"tools": marked("1h")})));
        assert!(is_found(
            json!({"messages": [{"content": marked("1h")}, {}]})
        ));
        assert!(!is_found(json!({"system": marked("5m")})));
    }

    #[test]
    fn a_result_can_load_a_deferred_tool() {
        let with = |kind| {
            let result = json!({"type": "tool_result", "content": [{"type": kind}]});
            let json = json!({"messages": [{"content": [result]}]});
            OverheardRequest::of(Wire::Messages, json).loads_a_deferred_tool()
        };

        assert!(with("tool_reference"));
        assert!(!with("image"));
    }

    #[test]
    fn codex_says_when_it_asks_for_a_title() {
        let from = |source| {
            let about_the_turn = json!({"thread_source": source}).to_string();
            let json = json!({"client_metadata": {"x-codex-turn-metadata": about_the_turn}});
            OverheardRequest::of(Wire::Responses, json).asks_for_a_title
        };

        assert!(from("thread_title"));
        assert!(!from("user"));
    }

    #[test]
    fn each_kind_of_login_is_a_plan_and_a_key_is_none() {
        let with = |name, value| {
            OverheardRequest::with_headers(Wire::Messages, saying(&[]), &[(name, value)])
        };
        let of_google = json!({"model": "m", "request": {"contents": []}});

        assert!(with("anthropic-beta", "a,oauth-2025-04-20").is_on_a_plan);
        assert!(with("chatgpt-account-id", "1").is_on_a_plan);
        assert!(OverheardRequest::of(Wire::Gemini, of_google).is_on_a_plan);
        assert!(!with("anthropic-beta", "effort-2025-11-24").is_on_a_plan);
    }

    #[test]
    fn a_picture_is_not_counted_by_its_bytes_but_a_document_is() {
        let with = |media_type| {
            let data = "A".repeat(MOST_TOKENS_OF_A_PICTURE + 7);
            let block = json!({"source": {"media_type": media_type, "data": data}});
            let json = json!({"model": "m", "messages": [{"content": [block]}]});
            OverheardRequest::of(Wire::Messages, json).bytes_beyond_tokens
        };

        assert_eq!(with("image/png"), 7);
        assert_eq!(with("application/pdf"), 0);
    }
}
