//! Reads a Claude Code session.
//!
//! One reply spans several lines that each repeat its usage, and results can come out of order. So
//! lines are gathered by id, and nothing is written until the file has been read.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::session::SessionReader;
use super::source;
use super::step::{Aside, ForeignResult, ForeignStep, ForeignTranscript, timestamp};
use crate::domain::json::{content, list, number, text};
use crate::domain::{Call, CallStatus, Result, Usage};

/// Bookkeeping that says nothing about the work.
const UNSHOWN: &[&str] = &[
    "summary",
    "file-history-snapshot",
    "system",
    "queue-operation",
    "last-prompt",
    "ai-title",
    "custom-title",
    "agent-name",
    "permission-mode",
    "mode",
    "pr-link",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "call-started",
    "cost-state",
    "tools-used",
];

/// How the messages open that Claude Code writes in the person's name.
const NOT_TYPED: [&str; 3] = ["<command-", "<local-command-", "<task-notification>"];

/// How the output of a failed call is labelled in our own runs, and so in exports of this one.
const FAILURE_LABEL: &str = "error: ";

#[derive(Default)]
pub struct ClaudeSession {
    transcript: ForeignTranscript,
    step_of_reply: HashMap<String, usize>,
    step_of_call: HashMap<String, usize>,
    /// A sub-agent's line can be both in a `progress` record and in that agent's own file.
    seen_lines: HashSet<String>,
}

/// Whose conversation a line belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Chain {
    Main,
    SubAgent,
}

/// Qwen Code has `parentUuid` too, but its messages have `parts`.
pub fn is_own_line(line: &Value) -> bool {
    line.get("parentUuid").is_some() && line["message"].get("content").is_some()
}

impl SessionReader for ClaudeSession {
    fn read_line(&mut self, line: &Value) {
        self.transcript.began_in(&line["cwd"]);
        // Older versions keep a sub-agent's lines in the session's own file.
        let chain = if line["isSidechain"] == true {
            Chain::SubAgent
        } else {
            Chain::Main
        };
        self.read_line_of(chain, line);
    }

    /// They are anywhere below `ID/subagents`, beside the session's `ID.jsonl`.
    fn read_sub_agents(&mut self, session: &Path) -> Result<()> {
        for path in source::record_files_below(&session.with_extension("").join("subagents")) {
            let read = |line: Value| self.read_line_of(Chain::SubAgent, &line);
            let damaged = source::each_record(&path, read)?;
            self.transcript.skipped += damaged;
        }
        self.transcript.sort_by_time();
        Ok(())
    }

    fn transcript(&mut self) -> &mut ForeignTranscript {
        &mut self.transcript
    }
}

impl ClaudeSession {
    fn read_line_of(&mut self, chain: Chain, line: &Value) {
        match text(&line["type"]) {
            "assistant" => self.read_reply(chain, line),
            "user" => self.read_user(chain, line),
            "progress" => self.read_progress(line),
            "attachment" => self.read_attachment(chain, &line["attachment"]),
            kind if UNSHOWN.contains(&kind) => {}
            _ => self.transcript.skipped += 1,
        }
    }

    /// Some versions wrap each of a sub-agent's lines in a report of its progress.
    fn read_progress(&mut self, line: &Value) {
        let inner = &line["data"]["message"];
        let steps_before = self.transcript.steps.len();
        if inner["message"].is_object() {
            self.read_line_of(Chain::SubAgent, inner);
        }
        if let Some(begun) = self.transcript.steps.get_mut(steps_before)
            && begun.at == 0
        {
            begun.at = timestamp(&line["timestamp"]);
        }
    }

    /// What is typed during a turn waits in a queue, as do notices from tasks and other agents.
    fn read_attachment(&mut self, chain: Chain, attachment: &Value) {
        let is_typed = attachment["type"] == "queued_command"
            && matches!(text(&attachment["commandMode"]), "" | "prompt")
            && matches!(text(&attachment["origin"]["kind"]), "" | "human")
            && attachment["isMeta"] != true;
        if is_typed && chain == Chain::Main {
            self.person_said(content(&attachment["prompt"]));
        }
    }

    fn read_reply(&mut self, chain: Chain, line: &Value) {
        let message = &line["message"];
        let index = self.step_for_reply(chain, line);
        let step = &mut self.transcript.steps[index];
        // The output grows from line to line, and a copy of an early line may be read last.
        let output_so_far = step.reply.usage.unwrap_or_default().output_tokens;
        if let Some(usage) = usage(&message["usage"])
            && usage.output_tokens >= output_so_far
        {
            step.reply.usage = Some(usage);
            let cache_writes = &message["usage"]["cache_creation"];
            step.hour_cache_tokens = number(&cache_writes["ephemeral_1h_input_tokens"]);
        }
        let is_new_line = match line["uuid"].as_str() {
            Some(id) => self.seen_lines.insert(format!("{index} {id}")),
            None => true,
        };
        if is_new_line {
            step.reply.text += text(&message["content"]);
        }
        for block in list(&message["content"]) {
            if is_new_line {
                step.reply.text += text(&block["text"]);
                step.reply.thinking += text(&block["thinking"]);
            }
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
        if chain == Chain::SubAgent {
            return;
        }
        if line["isCompactSummary"] == true {
            self.transcript.add_aside(Aside::Summary(said));
        } else if line["isMeta"] != true {
            self.person_said(said);
        }
    }

    fn person_said(&mut self, said: String) {
        if !NOT_TYPED.iter().any(|opening| said.starts_with(opening)) {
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
