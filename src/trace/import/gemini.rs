//! Reads a Gemini CLI chat: a header and then a message on each line, or in older releases one
//! document with a list of the same messages.
//!
//! A message is written again whenever it gains a call or a result, and its last version counts.
//! Other lines patch or rewind what the model is sent next. They undo nothing that was done or
//! paid for, so they are not applied.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::session::SessionReader;
use super::source;
use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{list, number, text};
use crate::domain::{Call, CallStatus, Reply, Result, Usage};

/// How the messages open that Gemini CLI writes in the person's name.
const NOT_TYPED: [&str; 2] = ["<session_context>", "<hook_context>"];

/// The element that holds a summary of the conversation.
const SUMMARY_MARK: &str = "<state_snapshot>";

#[derive(Default)]
pub struct GeminiChat {
    transcript: ForeignTranscript,
    session_id: String,
    step_of_message: HashMap<String, usize>,
    seen_messages: HashSet<String>,
    /// The lines are those of a sub-agent's file.
    is_in_sub_agent: bool,
}

pub fn is_header(record: &Value) -> bool {
    record["sessionId"].is_string() && record["projectHash"].is_string()
}

pub fn read_document(root: &Value) -> ForeignTranscript {
    let mut chat = GeminiChat::default();
    chat.read_line(root);
    chat.transcript
}

impl SessionReader for GeminiChat {
    fn read_line(&mut self, line: &Value) {
        if is_header(line) {
            self.session_id = text(&line["sessionId"]).to_owned();
            self.read_messages(&line["messages"]);
        } else if let Some(fields) = line.get("$set") {
            self.read_messages(&fields["messages"]);
        } else if line.get("$rewindTo").is_some() {
            let remark = "the person rewound the conversation to an earlier message";
            self.transcript.add_aside(Aside::Remark(remark.to_owned()));
        } else if line.get("$patch").is_none() {
            self.read_message(line);
        }
    }

    /// They are in a folder beside the session's file, which is named by the session's id.
    fn read_sub_agents(&mut self, session: &Path) -> Result<()> {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '-';
        if self.session_id.is_empty() || !self.session_id.chars().all(is_plain) {
            return Ok(());
        }
        self.is_in_sub_agent = true;
        for path in source::record_files_below(&session.with_file_name(&self.session_id)) {
            let damaged = source::each_record(&path, |line| self.read_line(&line))?;
            self.transcript.skipped += damaged;
        }
        self.transcript.sort_by_time();
        Ok(())
    }

    fn transcript(&mut self) -> &mut ForeignTranscript {
        &mut self.transcript
    }
}

impl GeminiChat {
    /// A whole list may repeat earlier messages, in the shorter form that the model is now sent.
    fn read_messages(&mut self, messages: &Value) {
        for message in list(messages) {
            if !self.seen_messages.contains(text(&message["id"])) {
                self.read_message(message);
            }
        }
    }

    fn read_message(&mut self, message: &Value) {
        let id = message["id"].as_str();
        let is_new = id.is_none_or(|id| self.seen_messages.insert(id.to_owned()));
        match text(&message["type"]) {
            "gemini" => self.read_reply(message),
            "user" if is_new && !self.is_in_sub_agent => self.read_user(message),
            "error" if is_new && !self.is_in_sub_agent => {
                self.transcript
                    .add_aside(Aside::Remark(words(&message["content"])));
            }
            "user" | "error" | "info" | "warning" => {}
            _ => self.transcript.skipped += 1,
        }
    }

    fn read_user(&mut self, message: &Value) {
        // What was typed, where `content` also has the files that it names.
        let typed = Some(&message["displayContent"]).filter(|typed| !typed.is_null());
        let said = words(typed.unwrap_or(&message["content"]));
        if said.trim_start().starts_with(SUMMARY_MARK) {
            self.transcript.add_aside(Aside::Summary(said));
        } else if !NOT_TYPED.iter().any(|opening| said.starts_with(opening)) {
            self.transcript.person_said(said);
        }
    }

    fn read_reply(&mut self, message: &Value) {
        // Gemini CLI makes up replies of its own, such as the thanks for a summary.
        if ["model", "tokens", "toolCalls"]
            .iter()
            .all(|key| message[key].is_null())
        {
            return;
        }
        let mut step = step(message);
        step.is_sub_agent = self.is_in_sub_agent;
        let steps = &mut self.transcript.steps;
        let index = match message["id"].as_str() {
            Some(id) => *self
                .step_of_message
                .entry(id.to_owned())
                .or_insert(steps.len()),
            None => steps.len(),
        };
        match steps.get_mut(index) {
            Some(earlier) => {
                step.asides = std::mem::take(&mut earlier.asides);
                *earlier = step;
            }
            None => steps.push(step),
        }
    }
}

fn step(message: &Value) -> ForeignStep {
    let thoughts: Vec<_> = list(&message["thoughts"]).iter().map(thought).collect();
    let mut step = ForeignStep {
        at: timestamp(&message["timestamp"]),
        reply: Reply {
            thinking: thoughts.join("\n\n"),
            usage: usage(&message["tokens"]),
            ..Reply::saying(words(&message["content"]))
        },
        model: text(&message["model"]).to_owned(),
        ..ForeignStep::default()
    };
    for made in list(&message["toolCalls"]) {
        let call = Call::new(text(&made["id"]), text(&made["name"]), made["args"].clone());
        step.add_finished_call(call, call_result(made));
    }
    step
}

fn thought(thought: &Value) -> String {
    let description = text(&thought["description"]);
    match text(&thought["subject"]) {
        "" => description.to_owned(),
        subject => format!("**{subject}** {description}"),
    }
}

/// Content is a string, a part or a list of parts. Thoughts, calls and results are no words.
fn words(content: &Value) -> String {
    match content {
        Value::String(words) => words.clone(),
        Value::Array(parts) => parts.iter().map(words).collect(),
        part if part["thought"] == true => String::new(),
        part => text(&part["text"]).to_owned(),
    }
}

fn call_result(made: &Value) -> Option<ForeignResult> {
    let mut output = String::new();
    for part in list(&made["result"]) {
        let response = &part["functionResponse"]["response"];
        output.extend([&response["output"], &response["error"], &part["text"]].map(text));
    }
    let status = match text(&made["status"]) {
        // A command counts as a success whatever its exit code.
        "success" if made["name"] == "run_shell_command" => {
            return Some(ForeignResult::of_command(exit_code_in(&output), output));
        }
        "success" => CallStatus::Succeeded,
        "error" => CallStatus::Failed,
        "cancelled" => CallStatus::Refused,
        _ => return None,
    };
    Some(ForeignResult { status, output })
}

/// The code is among the few lines that follow what the command printed.
fn exit_code_in(output: &str) -> Option<i64> {
    const MAX_CLOSING_LINES: usize = 5;
    let mut closing = output.lines().rev().take(MAX_CLOSING_LINES);
    let code = closing.find_map(|line| line.strip_prefix("Exit Code: "))?;
    code.parse().ok()
}

/// Google counts thoughts apart from the output, and what its own tools read apart from the input.
fn usage(tokens: &Value) -> Option<Usage> {
    tokens.is_object().then(|| Usage {
        input_tokens: number(&tokens["input"]) + number(&tokens["tool"]),
        cached_tokens: number(&tokens["cached"]),
        output_tokens: number(&tokens["output"]) + number(&tokens["thoughts"]),
        cache_write_tokens: 0,
    })
}
