//! Reads a Claude Code session.
//!
//! One reply spans several lines that each repeat its usage, and results can come out of order. So
//! lines are gathered by id, and nothing is written until the file has been read.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::converter::{Converter, TraceOrigin};
use super::source;
use super::step::{ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{content, list, number, text};
use crate::domain::{Call, CallStatus, Result, Usage};

/// Bookkeeping that says nothing about the work.
const UNSHOWN: [&str; 7] = [
    "summary",
    "file-history-snapshot",
    "attachment",
    "progress",
    "system",
    "queue-operation",
    "last-prompt",
];

/// How the output of a failed call is labelled in our own runs, and so in exports of this one.
const FAILURE_LABEL: &str = "error: ";

#[derive(Default)]
pub struct ClaudeSession {
    is_recognised: bool,
    transcript: ForeignTranscript,
    step_of_reply: HashMap<String, usize>,
    step_of_call: HashMap<String, usize>,
}

/// Whose conversation a line belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Chain {
    Main,
    SubAgent,
}

impl ClaudeSession {
    pub fn read_line(&mut self, line: &Value) {
        self.is_recognised |= line.get("parentUuid").is_some();
        // Older versions keep a sub-agent's lines in the session's own file.
        let chain = if line["isSidechain"] == true {
            Chain::SubAgent
        } else {
            Chain::Main
        };
        self.read_line_of(chain, line);
    }

    pub fn is_recognised(&self) -> bool {
        self.is_recognised
    }

    /// Reads the files in `ID/subagents`, beside the session's `ID.jsonl`.
    pub fn read_sub_agents(&mut self, session: &Path) -> Result<()> {
        let Ok(files) = std::fs::read_dir(session.with_extension("").join("subagents")) else {
            return Ok(());
        };
        for path in files.flatten().map(|file| file.path()) {
            if path.extension() == Some("jsonl".as_ref()) {
                let read = |line: Value| self.read_line_of(Chain::SubAgent, &line);
                let damaged = source::each_record(&path, read)?;
                self.transcript.skipped += damaged;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, converter: &mut Converter) {
        // This puts the steps of sub-agents where they happened.
        let steps = &mut self.transcript.steps;
        if steps.iter().all(|step| step.at > 0) {
            steps.sort_by_key(|step| step.at);
        }
        converter.write_transcript(TraceOrigin::ClaudeCode, self.transcript);
    }

    fn read_line_of(&mut self, chain: Chain, line: &Value) {
        match text(&line["type"]) {
            "assistant" => self.read_reply(chain, line),
            "user" => self.read_user(chain, line),
            kind if UNSHOWN.contains(&kind) => {}
            _ => self.transcript.skipped += 1,
        }
    }

    fn read_reply(&mut self, chain: Chain, line: &Value) {
        let message = &line["message"];
        let index = self.step_for_reply(chain, line);
        let step = &mut self.transcript.steps[index];
        // The last line of a reply has its final count.
        step.reply.usage = usage(&message["usage"]).or(step.reply.usage);
        step.reply.text += text(&message["content"]);
        for block in list(&message["content"]) {
            step.reply.text += text(&block["text"]);
            step.reply.thinking += text(&block["thinking"]);
            if block["type"] == "tool_use" {
                let id = text(&block["id"]);
                let is_repeat = self.step_of_call.insert(id.to_owned(), index).is_some();
                if !is_repeat {
                    step.add_call(Call::new(id, text(&block["name"]), block["input"].clone()));
                }
            }
        }
    }

    /// The index of the step that a reply's line belongs to, which its first line begins.
    fn step_for_reply(&mut self, chain: Chain, line: &Value) -> usize {
        let message = &line["message"];
        let index = self.transcript.steps.len();
        if let Some(id) = message["id"].as_str() {
            if let Some(begun) = self.step_of_reply.get(id) {
                return *begun;
            }
            self.step_of_reply.insert(id.to_owned(), index);
        }
        self.transcript.steps.push(ForeignStep {
            at: timestamp(&line["timestamp"]),
            // This is the "model" of the replies that Claude Code makes up itself.
            model: text(&message["model"]).replace("<synthetic>", ""),
            is_sub_agent: chain == Chain::SubAgent,
            ..ForeignStep::default()
        });
        index
    }

    /// A user's line holds the person's words, or the results of calls.
    fn read_user(&mut self, chain: Chain, line: &Value) {
        let blocks = &line["message"]["content"];
        let mut said = text(blocks).to_owned();
        for block in list(blocks) {
            said += text(&block["text"]);
            let id = text(&block["tool_use_id"]);
            if let Some(index) = self.step_of_call.get(id) {
                self.transcript.steps[*index].answer(Some(id), call_result(block));
            }
        }
        let is_from_person = chain == Chain::Main && line["isMeta"] != true;
        let is_slash_command = said.starts_with("<command-") || said.starts_with("<local-command-");
        if is_from_person && !is_slash_command && !said.is_empty() {
            self.transcript.person_said(said);
        }
    }
}

fn call_result(block: &Value) -> ForeignResult {
    let output = content(&block["content"]);
    if block["is_error"] != true {
        let status = CallStatus::Succeeded;
        return ForeignResult { status, output };
    }
    // A command's own message may open with the same label, and one is enough.
    let unlabelled = output.strip_prefix(FAILURE_LABEL).unwrap_or(&output);
    ForeignResult {
        status: CallStatus::Failed,
        output: format!("{FAILURE_LABEL}{unlabelled}"),
    }
}

/// Anthropic's `input_tokens` leaves out what was read from the cache or written to it.
fn usage(usage: &Value) -> Option<Usage> {
    let cached_tokens = number(&usage["cache_read_input_tokens"]);
    let cache_write_tokens = number(&usage["cache_creation_input_tokens"]);
    let usage = Usage {
        input_tokens: number(&usage["input_tokens"]) + cached_tokens + cache_write_tokens,
        cached_tokens,
        cache_write_tokens,
        output_tokens: number(&usage["output_tokens"]),
    };
    (usage != Usage::default()).then_some(usage)
}
