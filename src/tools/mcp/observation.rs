//! Turns a tool's result into the text that the model is shown.

use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

use crate::tools::Observation;

pub fn of(result: &CallToolResult) -> Observation {
    let mut parts: Vec<String> = result.content.iter().map(text_of).collect();
    // As a rule the text is the same value again, and the model would pay for both.
    let is_text = |block: &ContentBlock| matches!(block, ContentBlock::Text(_));
    if !result.content.iter().any(is_text) {
        parts.extend(result.structured_content.as_ref().map(ToString::to_string));
    }
    let text = parts.join("\n");
    if result.is_error == Some(true) {
        Err(text)
    } else {
        Ok(text)
    }
}

fn text_of(block: &ContentBlock) -> String {
    let not_shown = |what: &str| format!("[{what}, which cannot be shown]");
    match block {
        ContentBlock::Text(content) => content.text.clone(),
        ContentBlock::Image(image) => not_shown(&image.mime_type),
        ContentBlock::Audio(audio) => not_shown(&audio.mime_type),
        ContentBlock::ResourceLink(link) => format!("[{}: {}]", link.name, link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => format!("[{uri}]\n{text}"),
            ResourceContents::BlobResourceContents { uri, .. } => not_shown(uri),
            _ => not_shown("a resource"),
        },
        _ => not_shown("content"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn observed(result: Value) -> Observation {
        of(&serde_json::from_value(result).unwrap())
    }

    #[test]
    fn a_structured_value_is_shown_only_when_no_text_stands_for_it() {
        let text = json!([{"type": "text", "text": "one"}]);

        let both = observed(json!({"content": text, "structuredContent": {"n": 1}}));
        let alone = observed(json!({"content": [], "structuredContent": [1]}));

        assert_eq!((both, alone), (Ok("one".into()), Ok("[1]".into())));
    }

    #[test]
    fn what_is_no_text_is_named_and_never_sent_as_base64() {
        let content = json!([
            {"type": "image", "data": "AAAA", "mimeType": "image/png"},
            {"type": "resource_link", "name": "log", "uri": "file:///log"},
            {"type": "resource", "resource": {"uri": "a:b", "text": "words"}},
        ]);

        let observation = observed(json!({"content": content, "isError": true}));

        let expected = "[image/png, which cannot be shown]\n[log: file:///log]\n[a:b]\nwords";
        assert_eq!(observation, Err(expected.into()));
    }
}
