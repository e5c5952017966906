//! Takes the thought off the front of a text, and a template's tokens from around the answer.

use super::family::{FAMILIES, Marks, harmony};
use super::scan::scan;
use crate::domain::{Reply, ToolDef};

pub fn extract(reply: &mut Reply, tools: &[ToolDef]) {
    if let Some((thought, rest)) = split(reply.text.trim_start(), tools) {
        reply.thinking.push_str(thought.trim());
        reply.text = rest.trim().to_owned();
    }
    for marks in FAMILIES.iter().flat_map(|family| family.answers) {
        if let Some(opened) = reply.text.trim_start().strip_prefix(marks.opening) {
            reply.text = opened.replacen(marks.closing, "", 1).trim().to_owned();
        }
    }
}

/// The thought, and what follows it.
fn split<'text>(text: &'text str, tools: &[ToolDef]) -> Option<(&'text str, &'text str)> {
    for marks in FAMILIES.iter().flat_map(|family| family.thoughts) {
        if let Some(opened) = text.strip_prefix(marks.opening) {
            return Some(opened.split_once(marks.closing).unwrap_or((opened, "")));
        }
    }
    for marks in FAMILIES.iter().flat_map(|family| family.prompted_thoughts) {
        if let Some(parts) = split_at_closing(text, marks, tools) {
            return Some(parts);
        }
    }
    harmony::split_stripped_thought(text)
}

/// For a thought that the prompt has opened, so that only its end is in the text.
fn split_at_closing<'text>(
    text: &'text str,
    marks: &Marks,
    tools: &[ToolDef],
) -> Option<(&'text str, &'text str)> {
    let (thought, rest) = text.split_once(marks.closing)?;
    let is_in_a_sentence = text.contains(marks.opening) || rest.starts_with(' ');
    // A thought about code may leave a brace open too, so this is asked only where JSON is due.
    let may_be_json = tools.is_empty() || text.starts_with('{');
    let is_in_json = may_be_json && thought.matches('{').count() != thought.matches('}').count();
    let calls = scan(text, tools).places;
    let is_in_a_call = calls.iter().any(|call| call.contains(&thought.len()));
    if is_in_a_sentence || is_in_json || is_in_a_call {
        return None;
    }
    Some((thought, rest))
}
