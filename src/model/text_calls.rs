//! Small models answer in their own way. This finds the thoughts and calls that they leave in their text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::ollama::FINISH;
use crate::domain::{Call, Reply, ToolDef};

/// Starts the ids that we give to calls which came without a usable one.
pub const OWN_ID: &str = "spin_";
/// Places tried as the start of a JSON call, so that a text full of braces costs little.
const MAX_TRIES: usize = 200;

pub fn settle(reply: &mut Reply, tools: &[ToolDef]) {
    let raw = reply.text.clone();
    take_thoughts(reply);
    if reply.calls.is_empty() && !tools.is_empty() {
        take_xml_calls(reply, tools);
        take_json_calls(reply, tools);
        take_broken_call(reply, tools);
    }
    if reply.text != raw {
        (reply.raw, reply.native) = (Some(raw), None);
    }
    if reply.cut_off {
        reply.native = None;
    }
    for at in 0..reply.calls.len() {
        let id = &reply.calls[at].id;
        let plain = (1..=64).contains(&id.len())
            && id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !plain || reply.calls[..at].iter().any(|earlier| earlier.id == *id) {
            reply.native.take_if(|_| !id.is_empty());
            reply.calls[at].id = format!("{OWN_ID}{:08x}", fastrand::u32(..));
        }
    }
}

fn take_thoughts(reply: &mut Reply) {
    let text = reply.text.trim_start();
    let (thought, rest) = match (text.strip_prefix("<think>"), text.split_once("</think>")) {
        (Some(open), _) => open.split_once("</think>").unwrap_or((open, "")),
        // Some templates open the tag themselves. Inside a sentence or a call it is only text.
        (None, Some(parts))
            if !text.contains("<think>")
                && !parts.1.starts_with(' ')
                && parts.0.matches('{').count() == parts.0.matches('}').count() =>
        {
            parts
        }
        _ => return,
    };
    reply.thinking.push_str(thought.trim());
    reply.text = rest.trim().to_owned();
}

fn take_xml_calls(reply: &mut Reply, tools: &[ToolDef]) {
    static TAGS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r"(?s)<function=([^>\s]+)>(.*?)</function>",
            r"(?s)<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    if !reply.text.contains("<function=") {
        return;
    }
    let [function, parameter] = &*TAGS;
    let rest = function.replace_all(&reply.text, |call: &regex::Captures| {
        if !tools.iter().any(|tool| tool.name == call[1]) {
            return call[0].to_owned();
        }
        let fields: Map<_, _> = parameter
            .captures_iter(&call[2])
            .map(|p| (p[1].to_owned(), p[2].into()))
            .collect();
        let arguments = if fields.is_empty() {
            call[2].into()
        } else {
            Value::Object(fields)
        };
        reply.calls.push(Call::new("", &call[1], arguments));
        String::new()
    });
    if !reply.calls.is_empty() {
        reply.text = without_wrappers(&rest);
    }
}

fn take_json_calls(reply: &mut Reply, tools: &[ToolDef]) {
    let (mut rest, mut said, mut found) = (reply.text.as_str(), String::new(), false);
    for _ in 0..MAX_TRIES {
        let Some((before, from)) = rest.find('{').map(|start| rest.split_at(start)) else {
            break;
        };
        said.push_str(before);
        let mut values = serde_json::Deserializer::from_str(from).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        let (json, after) = from.split_at(if value.is_some() {
            values.byte_offset()
        } else {
            1
        });
        rest = after;
        let value = value.unwrap_or_default();
        let listed = value["tool_calls"]
            .as_array()
            .map_or(std::slice::from_ref(&value), Vec::as_slice);
        let offered = |call: &Call| tools.iter().any(|tool| tool.name == call.name);
        let (calls, others): (Vec<_>, Vec<_>) =
            listed.iter().filter_map(as_call).partition(offered);
        let finish = others
            .iter()
            .find(|call| call.name == FINISH && value["tool"] == FINISH);
        if calls.is_empty() && finish.is_none() {
            said.push_str(json);
            continue;
        }
        let answer = finish
            .and_then(|finish| finish.arguments["answer"].as_str())
            .filter(|answer| !answer.is_empty());
        said.push_str(answer.or(value["thought"].as_str()).unwrap_or_default());
        reply.calls.extend(calls);
        found = true;
    }
    if found {
        reply.text = without_wrappers(&(said + rest));
    }
}

/// A call that is not valid JSON is still a call, and the model has to hear that it failed.
fn take_broken_call(reply: &mut Reply, tools: &[ToolDef]) {
    let Some(start) = reply.text.find('{').filter(|_| reply.calls.is_empty()) else {
        return;
    };
    let json = without_wrappers(&reply.text[start..]);
    let opening = crate::domain::text::head(&json, 120).replace(char::is_whitespace, "");
    let Some(tool) = tools
        .iter()
        .find(|tool| opening.starts_with(&format!(r#"{{"name":"{}",""#, tool.name)))
    else {
        return;
    };
    // The commonest slip is a real line break inside a string.
    let mended = serde_json::from_str(&json.replace('\n', "\\n"))
        .ok()
        .as_ref()
        .and_then(as_call);
    reply.calls.push(mended.unwrap_or_else(|| Call {
        id: String::new(),
        name: tool.name.clone(),
        arguments: json.into(),
    }));
    reply.text = without_wrappers(&reply.text[..start]);
}

fn as_call(value: &Value) -> Option<Call> {
    let value = value
        .get("function")
        .filter(|function| function.is_object())
        .unwrap_or(value);
    let name = ["name", "tool", "function"]
        .iter()
        .find_map(|key| value[key].as_str())?;
    let arguments = ["arguments", "parameters", "args", "input"]
        .iter()
        .find_map(|key| value.get(key));
    // A bare name is a call only when it is all there is.
    let bare = (value.as_object()?.len() == 1).then_some(&Value::Null);
    Some(Call::new("", name, arguments.or(bare)?.clone()))
}

/// Drops the tags, fences and brackets that stood around the calls.
fn without_wrappers(text: &str) -> String {
    let wrappers = [
        "<tool_call>",
        "</tool_call>",
        "[TOOL_CALLS]",
        "<|python_tag|>",
        "```json",
        "```tool_call",
        "```",
    ];
    let text = wrappers
        .iter()
        .fold(text.to_owned(), |text, wrapper| text.replace(wrapper, ""));
    let has_words = |line: &&str| line.is_empty() || !line.chars().all(|c| "[], ".contains(c));
    text.lines()
        .filter(has_words)
        .collect::<Vec<_>>()
        .join("\n")
        .trim()
        .to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn settled(text: &str) -> Reply {
        let mut reply = Reply::saying(text);
        settle(
            &mut reply,
            &[ToolDef {
                name: "read_file".into(),
                description: String::new(),
                parameters: json!({}),
            }],
        );
        reply
    }

    #[test]
    fn a_call_left_in_the_text_is_understood() {
        for text in [
            r#"Look. {"name": "read_file", "arguments": {"path": "a"}}"#,
            "Look.\n```json\n[{\"name\": \"read_file\", \"parameters\": {\"path\": \"a\"}}]\n```",
            r#"Look. <tool_call>{"name": "read_file", "arguments": "{\"path\": \"a\"}"}</tool_call>"#,
            "Look.<tool_call><function=read_file>\n<parameter=path>\na\n</parameter>\n</function></tool_call>",
            r#"Look. <function=read_file>{"path": "a"}</function>"#,
            r#"{"thought": "Look.", "tool": "read_file", "arguments": {"path": "a"}}"#,
            r#"<think>hm {</think>Look. {"type": "function", "function": {"name": "read_file", "arguments": {"path": "a"}}}"#,
        ] {
            let reply = settled(text);
            let calls: Vec<_> = reply
                .calls
                .iter()
                .map(|call| (&*call.name, call.arguments.clone()))
                .collect();
            assert_eq!(
                (&*reply.text, calls),
                ("Look.", vec![("read_file", json!({"path": "a"}))]),
                "{text}"
            );
        }
    }

    #[test]
    fn json_that_names_no_offered_tool_stays_text() {
        let text = r#"Use {"name": "launch", "arguments": {}} or { this }."#;
        assert_eq!(settled(text), Reply::saying(text));
    }

    #[test]
    fn a_broken_call_is_a_call_and_one_in_the_thinking_is_not() {
        assert!(
            settled(r#"<tool_call>{"name": "read_file", "arguments": {"path": "a"}</tool_call>"#)
                .calls[0]
                .arguments
                .is_string()
        );
        assert_eq!(
            settled("{\"name\": \"read_file\", \"arguments\": {\"path\": \"a\nb\"}}").calls[0]
                .arguments["path"],
            "a\nb"
        );
        assert!(settled(r#"Maybe {"name": "read_file", "arguments": {}}</think>No."#).is_final());
        assert_eq!(
            settled("It strips </think> tags.").text,
            "It strips </think> tags."
        );
    }

    #[test]
    fn thinking_alone_is_not_an_answer() {
        let reply = settled("<think>Perhaps done?");
        assert_eq!(
            (&*reply.thinking, reply.is_final()),
            ("Perhaps done?", false)
        );
        assert!(
            settled(r#"{"thought": "", "tool": "finish", "arguments": {"answer": "Done."}}"#)
                .is_final()
        );
    }
}
