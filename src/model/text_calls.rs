//! Finds the thoughts and calls that a model leaves in its text, as small models often do.
//!
//! Only a tool that was offered can be called, so that JSON which a model merely talks about
//! stays text. Whenever the text is changed, the original is kept in [`Reply::raw`].

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::codec::ollama::FINISH_TOOL;
use crate::domain::{Call, LogFailure, Reply, ToolDef, text};

/// Places tried as the start of a JSON call, so that a text full of braces costs little.
const MAX_JSON_STARTS: usize = 200;
/// How far into a broken call its tool's name is looked for.
const NAME_SEARCH_BYTES: usize = 120;

/// What the chat templates of various models put around a call.
const WRAPPERS: [&str; 7] = [
    "<tool_call>",
    "</tool_call>",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "```json",
    "```tool_call",
    "```",
];

static FUNCTION_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<function=([^>\s]+)>(.*?)</function>").expect("the pattern is valid")
});
static PARAMETER_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<parameter=([^>\s]+)>\n?(.*?)\n?</parameter>").expect("the pattern is valid")
});

/// Moves the thoughts and calls in a reply's text to their own fields.
pub fn extract(reply: &mut Reply, tools: &[ToolDef]) {
    let original = reply.text.clone();
    // Thoughts go first, because a call that a model only thought about must not run.
    extract_thought(reply);
    if reply.calls.is_empty() && !tools.is_empty() {
        extract_xml_calls(reply, tools);
        extract_json_calls(reply, tools);
        if reply.calls.is_empty() {
            extract_broken_call(reply, tools);
        }
    }
    if reply.text != original {
        reply.raw = Some(original);
        // The signed form of the reply does not have the calls that the results will answer.
        reply.native = None;
    }
}

fn extract_thought(reply: &mut Reply) {
    let Some((thought, rest)) = split_after_thought(reply.text.trim_start()) else {
        return;
    };
    reply.thinking.push_str(thought.trim());
    reply.text = rest.trim().to_owned();
}

fn split_after_thought(text: &str) -> Option<(&str, &str)> {
    if let Some(opened) = text.strip_prefix("<think>") {
        return Some(opened.split_once("</think>").unwrap_or((opened, "")));
    }
    // Some templates open the tag themselves, so that only its end is in the text.
    let (thought, rest) = text.split_once("</think>")?;
    let is_in_a_sentence = text.contains("<think>") || rest.starts_with(' ');
    let is_in_a_call = thought.matches('{').count() != thought.matches('}').count();
    if is_in_a_sentence || is_in_a_call {
        return None;
    }
    Some((thought, rest))
}

/// Reads `<function=NAME>...</function>`.
fn extract_xml_calls(reply: &mut Reply, tools: &[ToolDef]) {
    // Most replies have none, and are spared the compiling of the patterns.
    if !reply.text.contains("<function=") {
        return;
    }
    let rest = FUNCTION_TAG.replace_all(&reply.text, |tag: &Captures| {
        let (whole, [name, body]) = tag.extract();
        if !is_offered(name, tools) {
            return whole.to_owned();
        }
        reply.calls.push(Call::new("", name, xml_arguments(body)));
        String::new()
    });
    if !reply.calls.is_empty() {
        reply.text = without_wrappers(&rest);
    }
}

/// The body of a function tag is either parameter tags or JSON.
fn xml_arguments(body: &str) -> Value {
    let mut parameters = Map::new();
    for tag in PARAMETER_TAG.captures_iter(body) {
        let (_, [name, value]) = tag.extract();
        parameters.insert(name.to_owned(), value.into());
    }
    if parameters.is_empty() {
        body.into()
    } else {
        parameters.into()
    }
}

fn extract_json_calls(reply: &mut Reply, tools: &[ToolDef]) {
    let mut unread = reply.text.as_str();
    let mut words = String::new();
    let mut found_any = false;
    for _ in 0..MAX_JSON_STARTS {
        let Some(brace) = unread.find('{') else {
            break;
        };
        words.push_str(&unread[..brace]);
        let (object, length) = leading_object(&unread[brace..]);
        let end = brace + length;
        match CallObject::read(&object, tools) {
            Some(found) => {
                words.push_str(&found.words);
                reply.calls.extend(found.calls);
                found_any = true;
            }
            None => words.push_str(&unread[brace..end]),
        }
        unread = &unread[end..];
    }
    if found_any {
        words.push_str(unread);
        reply.text = without_wrappers(&words);
    }
}

/// The JSON object that a text starts with, and its length. A brace that starts none gives null.
fn leading_object(text: &str) -> (Value, usize) {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(object)) => (object, values.byte_offset()),
        _ => (Value::Null, "{".len()),
    }
}

/// A JSON object in the text that calls tools, or that finishes.
struct CallObject {
    calls: Vec<Call>,
    /// What the model said inside it, which takes its place in the text.
    words: String,
}

impl CallObject {
    fn read(object: &Value, tools: &[ToolDef]) -> Option<Self> {
        let candidates = match object["tool_calls"].as_array() {
            Some(listed) => listed.as_slice(),
            None => std::slice::from_ref(object),
        };
        let (calls, unoffered): (Vec<_>, Vec<_>) = candidates
            .iter()
            .filter_map(as_call)
            .partition(|call| is_offered(&call.name, tools));
        let finish = unoffered
            .iter()
            .find(|call| call.name == FINISH_TOOL && object["tool"] == FINISH_TOOL);
        if calls.is_empty() && finish.is_none() {
            return None;
        }
        let words = match finish.and_then(|finish| finish.arguments["answer"].as_str()) {
            Some(answer) if !answer.is_empty() => answer,
            _ => object["thought"].as_str().unwrap_or_default(),
        };
        Some(Self {
            calls,
            words: words.to_owned(),
        })
    }
}

/// A call that is not valid JSON is still a call, and the model has to hear that it failed.
fn extract_broken_call(reply: &mut Reply, tools: &[ToolDef]) {
    let Some(brace) = reply.text.find('{') else {
        return;
    };
    let json = without_wrappers(&reply.text[brace..]);
    let opening = text::head(&json, NAME_SEARCH_BYTES).replace(char::is_whitespace, "");
    let is_named = |tool: &&ToolDef| opening.starts_with(&format!(r#"{{"name":"{}",""#, tool.name));
    let Some(tool) = tools.iter().find(is_named) else {
        return;
    };
    let call = with_line_breaks_escaped(&json).unwrap_or_else(|| Call {
        id: String::new(),
        name: tool.name.clone(),
        arguments: json.into(),
    });
    reply.calls.push(call);
    reply.text = without_wrappers(&reply.text[..brace]);
}

/// Mends the commonest slip, which is a real line break inside a string.
fn with_line_breaks_escaped(json: &str) -> Option<Call> {
    let parsed = serde_json::from_str(&json.replace('\n', "\\n"));
    as_call(&parsed.or_log("mend a call")?)
}

/// Reads a call under any of the field names that models use.
fn as_call(object: &Value) -> Option<Call> {
    let fields = match &object["function"] {
        Value::Object(function) => function,
        _ => object.as_object()?,
    };
    let name = ["name", "tool", "function"]
        .into_iter()
        .find_map(|key| fields.get(key)?.as_str())?;
    let arguments = ["arguments", "parameters", "args", "input"]
        .into_iter()
        .find_map(|key| fields.get(key));
    match arguments {
        Some(arguments) => Some(Call::new("", name, arguments.clone())),
        // A bare name is a call only when it is all there is.
        None if fields.len() == 1 => Some(Call::new("", name, Value::Null)),
        None => None,
    }
}

fn is_offered(name: &str, tools: &[ToolDef]) -> bool {
    tools.iter().any(|tool| tool.name == name)
}

/// Drops the tags, fences and brackets that stood around the calls.
fn without_wrappers(text: &str) -> String {
    let mut text = text.to_owned();
    for wrapper in WRAPPERS {
        text = text.replace(wrapper, "");
    }
    let lines: Vec<_> = text.lines().filter(|line| !is_emptied_list(line)).collect();
    lines.join("\n").trim().to_owned()
}

/// True for what remains of a JSON list of calls once the calls are out.
fn is_emptied_list(line: &str) -> bool {
    !line.is_empty() && line.trim_matches(['[', ']', ',', ' ']).is_empty()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::tool_named;

    const CALL: &str = r#"{"name": "read_file", "arguments": {"path": "a"}}"#;

    fn extracted(text: &str) -> Reply {
        let mut reply = Reply::saying(text);
        extract(&mut reply, &[tool_named("read_file")]);
        reply
    }

    #[test]
    fn a_call_left_in_the_text_is_understood() {
        let expected = Call::new("", "read_file", json!({"path": "a"}));
        let arguments_in_a_string = r#"{"name": "read_file", "arguments": "{\"path\": \"a\"}"}"#;
        for text in [
            &format!("Look. {CALL}"),
            "Look.\n```json\n[{\"name\": \"read_file\", \"parameters\": {\"path\": \"a\"}}]\n```",
            &format!("Look. <tool_call>{arguments_in_a_string}</tool_call>"),
            "Look.<tool_call><function=read_file>\n\
             <parameter=path>\na\n</parameter>\n</function></tool_call>",
            r#"Look. <function=read_file>{"path": "a"}</function>"#,
            r#"{"thought": "Look.", "tool": "read_file", "arguments": {"path": "a"}}"#,
            &format!(r#"<think>hm {{</think>Look. {{"type": "function", "function": {CALL}}}"#),
        ] {
            let reply = extracted(text);

            assert_eq!(reply.text, "Look.", "{text}");
            assert_eq!(reply.calls, std::slice::from_ref(&expected), "{text}");
        }
    }

    #[test]
    fn json_that_names_no_offered_tool_stays_text() {
        let text = r#"Use {"name": "launch", "arguments": {}} or { this }."#;

        assert_eq!(extracted(text), Reply::saying(text));
    }

    #[test]
    fn a_call_with_a_brace_missing_is_a_call_with_unreadable_arguments() {
        let text = r#"<tool_call>{"name": "read_file", "arguments": {"path": "a"}</tool_call>"#;

        assert!(extracted(text).calls[0].arguments.is_string());
    }

    #[test]
    fn a_line_break_inside_a_string_is_mended() {
        let reply = extracted("{\"name\": \"read_file\", \"arguments\": {\"path\": \"a\nb\"}}");

        assert_eq!(reply.calls[0].arguments["path"], "a\nb");
    }

    #[test]
    fn a_call_inside_a_thought_is_not_made() {
        assert!(extracted(&format!("Maybe {CALL}</think>No.")).is_final());
    }

    #[test]
    fn a_closing_tag_inside_a_sentence_stays_text() {
        let text = "It strips </think> tags.";

        assert_eq!(extracted(text).text, text);
    }

    #[test]
    fn thinking_alone_is_not_an_answer() {
        let reply = extracted("<think>Perhaps done?");

        assert_eq!(reply.thinking, "Perhaps done?");
        assert!(!reply.is_final());
    }

    #[test]
    fn a_call_of_the_finish_tool_is_an_answer() {
        let text = r#"{"thought": "", "tool": "finish", "arguments": {"answer": "Done."}}"#;
        let reply = extracted(text);

        assert_eq!(reply.text, "Done.");
        assert!(reply.is_final());
    }
}
