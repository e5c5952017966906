//! Reads what each agent CLI prints. Trouble is told only from its own error events, never from a tool's output.

use std::time::Duration;

use serde_json::Value;

use crate::domain::json::{content, dollars, list, number, text};
use crate::domain::{AgentCli, Call, Inner, InnerKind, Usage, Usd, text};

/// A longer line is cut, so that a CLI cannot fill our memory.
const MAX_LINE: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    LoggedOut,
    RateLimited,
    Other(String),
}

pub struct Transcript {
    cli: AgentCli,
    line: Vec<u8>,
    /// What has happened and has not been taken yet.
    pub fresh: Vec<Inner>,
    pub answer: String,
    pub usage: Option<Usage>,
    pub cost: Option<Usd>,
    pub denied: bool,
    pub trouble: Option<Trouble>,
    /// The CLI has said that it waits this long before it tries again.
    pub waiting: Option<Duration>,
    pub finished: bool,
}

impl Transcript {
    pub fn new(cli: AgentCli) -> Self {
        let (line, fresh, answer, usage, cost, trouble, waiting) = Default::default();
        Self {
            cli,
            line,
            fresh,
            answer,
            usage,
            cost,
            denied: false,
            trouble,
            waiting,
            finished: false,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line
                .extend(&piece[..piece.len().min(MAX_LINE - self.line.len())]);
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
                let event: Value = serde_json::from_str(&line).unwrap_or_default();
                self.waiting = None;
                let known = match self.cli {
                    AgentCli::Claude => self.claude(&event),
                    AgentCli::Codex => self.codex(&event),
                    AgentCli::Opencode => self.opencode(&event),
                    AgentCli::Copilot => self.copilot(&event),
                };
                if !known {
                    self.show(InnerKind::Raw, &line);
                }
            }
        }
    }

    /// Reads the file in which Copilot reports its tokens.
    pub fn usage_file(&mut self, json: &[u8]) {
        let report: Value = serde_json::from_slice(json).unwrap_or_default();
        for usage in report["modelMetrics"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, model)| &model["usage"])
        {
            self.count(
                number(&usage["inputTokens"]),
                number(&usage["cacheReadTokens"]),
                number(&usage["outputTokens"]),
            );
        }
    }

    /// Judges an error that a CLI reported about itself.
    pub fn fail(&mut self, status: &Value, message: &str) {
        let lower = message.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
        let logged_out = [
            "status 401",
            "unauthorized",
            "not logged in",
            "/login",
            "no authentication",
            "invalid api key",
        ];
        self.trouble = Some(match status.as_u64() {
            Some(401) => Trouble::LoggedOut,
            Some(429) => Trouble::RateLimited,
            _ if says(&logged_out) => Trouble::LoggedOut,
            _ if says(&[
                "too many requests",
                "status: 429",
                "rate limit",
                "usage limit",
            ]) =>
            {
                Trouble::RateLimited
            }
            _ => Trouble::Other(text::headline(message, 400)),
        });
    }

    fn show(&mut self, kind: InnerKind, text: &str) {
        self.denied |= kind == InnerKind::Denied;
        if !text.trim().is_empty() {
            self.fresh.push(Inner {
                kind,
                text: text::clip(text.trim(), 16 << 10),
            });
        }
    }

    fn say(&mut self, words: &str) {
        if !words.trim().is_empty() {
            self.answer = words.to_owned();
            self.show(InnerKind::Thought, words);
        }
    }

    fn tool(&mut self, name: &Value, arguments: &Value) {
        self.show(
            InnerKind::Tool,
            &Call::new("", text(name), arguments.clone()).title(),
        );
    }

    fn count(&mut self, input_tokens: u64, cached_tokens: u64, output_tokens: u64) {
        *self.usage.get_or_insert_default() += Usage {
            input_tokens,
            cached_tokens,
            output_tokens,
            cache_write_tokens: 0,
        };
    }

    fn claude(&mut self, event: &Value) -> bool {
        match (text(&event["type"]), text(&event["subtype"])) {
            ("system", "init" | "thinking_tokens" | "status") | ("rate_limit_event", _) => {}
            ("system", "permission_denied") => {
                self.show(InnerKind::Denied, text(&event["message"]))
            }
            ("system", "api_retry") if event["error_status"] == 401 => {
                self.trouble = Some(Trouble::LoggedOut)
            }
            ("system", "api_retry") => {
                self.show(
                    InnerKind::Notice,
                    &format!(
                        "retry {} after status {}",
                        event["attempt"], event["error_status"]
                    ),
                );
                self.waiting = Some(Duration::from_millis(
                    event["retry_delay_ms"].as_f64().unwrap_or(0.0).min(1e9) as u64,
                ));
            }
            ("assistant" | "user", _) => list(&event["message"]["content"])
                .iter()
                .for_each(|block| self.claude_block(block)),
            ("result", _) => {
                let usage = &event["usage"];
                let cached = number(&usage["cache_read_input_tokens"]);
                let input = number(&usage["input_tokens"])
                    + cached
                    + number(&usage["cache_creation_input_tokens"]);
                self.count(input, cached, number(&usage["output_tokens"]));
                self.cost = dollars(&event["total_cost_usd"]);
                self.denied |= !list(&event["permission_denials"]).is_empty();
                match event["is_error"] == true {
                    true => self.fail(
                        &event["api_error_status"],
                        event["result"].as_str().unwrap_or(text(&event["subtype"])),
                    ),
                    false => self.answer = text(&event["result"]).to_owned(),
                }
                self.finished = true;
            }
            _ => return false,
        }
        true
    }

    fn claude_block(&mut self, block: &Value) {
        match text(&block["type"]) {
            "text" => self.say(text(&block["text"])),
            "thinking" => self.show(InnerKind::Thought, text(&block["thinking"])),
            "tool_use" => self.tool(&block["name"], &block["input"]),
            "tool_result" => self.show(InnerKind::Observation, &content(&block["content"])),
            _ => {}
        }
    }

    fn codex(&mut self, event: &Value) -> bool {
        let item = &event["item"];
        match (text(&event["type"]), text(&item["type"])) {
            ("item.started", "command_execution") => self.show(
                InnerKind::Tool,
                &format!("shell {}", text(&item["command"])),
            ),
            ("thread.started" | "turn.started" | "item.started" | "item.updated", _) => {}
            ("item.completed", "reasoning") => self.show(InnerKind::Thought, text(&item["text"])),
            ("item.completed", "agent_message") => self.say(text(&item["text"])),
            ("item.completed", "command_execution") => {
                self.show(InnerKind::Observation, text(&item["aggregated_output"]))
            }
            ("item.completed", "file_change") => {
                let paths = text::some_of(
                    list(&item["changes"])
                        .iter()
                        .map(|change| text(&change["path"])),
                    8,
                );
                let kind = if item["status"] == "failed" {
                    InnerKind::Denied
                } else {
                    InnerKind::Tool
                };
                self.show(kind, &format!("apply_patch {paths}"));
            }
            ("item.completed", "error") => self.show(InnerKind::Notice, text(&item["message"])),
            ("error", _) if text(&event["message"]).contains("status 401") => {
                self.trouble = Some(Trouble::LoggedOut)
            }
            ("error", _) => self.show(InnerKind::Notice, text(&event["message"])),
            ("turn.completed", _) => {
                let usage = &event["usage"];
                self.count(
                    number(&usage["input_tokens"]),
                    number(&usage["cached_input_tokens"]),
                    number(&usage["output_tokens"]),
                );
                self.finished = true;
            }
            ("turn.failed", _) => {
                self.fail(&Value::Null, text(&event["error"]["message"]));
                self.finished = true;
            }
            _ => return false,
        }
        true
    }

    fn opencode(&mut self, event: &Value) -> bool {
        let part = &event["part"];
        match text(&event["type"]) {
            "step_start" => self.finished = false,
            "reasoning" => self.show(InnerKind::Thought, text(&part["text"])),
            "text" => self.say(text(&part["text"])),
            "tool_use" => {
                let state = &part["state"];
                self.tool(&part["tool"], &state["input"]);
                let denied = text(&state["error"]).contains("permission");
                let kind = if denied {
                    InnerKind::Denied
                } else {
                    InnerKind::Observation
                };
                self.show(
                    kind,
                    state["error"].as_str().unwrap_or(text(&state["output"])),
                );
            }
            "step_finish" => {
                let tokens = &part["tokens"];
                let cached = number(&tokens["cache"]["read"]);
                let input = number(&tokens["input"]) + cached + number(&tokens["cache"]["write"]);
                self.count(
                    input,
                    cached,
                    number(&tokens["output"]) + number(&tokens["reasoning"]),
                );
                let cost = dollars(&part["cost"]).filter(|cost| !cost.is_zero());
                self.cost = cost
                    .map(|cost| cost + self.cost.unwrap_or_default())
                    .or(self.cost);
                self.finished = part["reason"] == "stop";
            }
            "error" => {
                self.fail(
                    &event["error"]["data"]["statusCode"],
                    text(&event["error"]["data"]["message"]),
                );
                self.finished = true;
            }
            _ => return false,
        }
        true
    }

    fn copilot(&mut self, event: &Value) -> bool {
        let data = &event["data"];
        match text(&event["type"]) {
            "assistant.reasoning" => self.show(InnerKind::Thought, text(&data["content"])),
            "assistant.message" => self.say(text(&data["content"])),
            "assistant.turn_retry" => self.show(InnerKind::Notice, "retrying"),
            "tool.execution_start" => self.tool(&data["toolName"], &data["arguments"]),
            "tool.execution_complete" => {
                let kind = if data["error"]["code"] == "denied" {
                    InnerKind::Denied
                } else {
                    InnerKind::Observation
                };
                self.show(
                    kind,
                    data["error"]["message"]
                        .as_str()
                        .unwrap_or(text(&data["result"]["content"])),
                );
            }
            "session.error" => self.fail(&data["statusCode"], text(&data["message"])),
            "result" => self.finished = true,
            "user.message" | "assistant.turn_start" | "assistant.turn_end" => {}
            // Copilot marks its own status chatter.
            _ => return event["ephemeral"] == true,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(cli: AgentCli, case: &str) -> Transcript {
        let folder = format!(
            "{}/services/captures/{}",
            std::env::var("SPINLOOP_CORPUS").unwrap(),
            cli.name()
        );
        let mut transcript = Transcript::new(cli);
        std::fs::read(format!("{folder}/{case}.jsonl"))
            .unwrap()
            .chunks(1)
            .for_each(|byte| transcript.push(byte));
        transcript.usage_file(&std::fs::read(format!("{folder}/usage.json")).unwrap_or_default());
        transcript
    }

    #[test]
    #[ignore = "needs the recordings in $SPINLOOP_CORPUS"]
    fn each_cli_s_success_denial_and_failures_are_told_apart() {
        for cli in AgentCli::ALL {
            let success = heard(cli, "success");
            let usage = success.usage.unwrap();
            assert_eq!(
                (usage.input_tokens, usage.cached_tokens, usage.output_tokens),
                (2000, 1200, 100),
                "{cli:?}"
            );
            assert_eq!(
                (success.finished, success.denied, &success.trouble),
                (true, false, &None),
                "{cli:?}"
            );
            assert!(
                success.answer.starts_with("Done")
                    && success
                        .fresh
                        .iter()
                        .any(|inner| inner.kind == InnerKind::Tool)
            );
            assert!(
                success
                    .fresh
                    .iter()
                    .all(|inner| inner.kind != InnerKind::Raw),
                "{:?}",
                success.fresh
            );
            assert!(heard(cli, "denied").denied, "{cli:?}");
            assert_eq!(
                heard(cli, "auth-error").trouble,
                Some(Trouble::LoggedOut),
                "{cli:?}"
            );
            assert_eq!(
                heard(cli, "rate-limit").trouble,
                Some(Trouble::RateLimited),
                "{cli:?}"
            );
        }
    }

    #[test]
    fn a_tool_s_output_is_no_trouble_and_an_unknown_event_is_shown() {
        let mut transcript = Transcript::new(AgentCli::Codex);
        let read = r#"{"type":"item.completed","item":{"type":"command_execution","aggregated_output":"429 rate limit"}}"#;
        transcript.push(format!("{read}\n{{\"type\":\"novel\"}}\n").as_bytes());
        let kinds: Vec<_> = transcript.fresh.iter().map(|inner| inner.kind).collect();
        assert_eq!(
            (kinds, transcript.trouble),
            (vec![InnerKind::Observation, InnerKind::Raw], None)
        );
    }
}
