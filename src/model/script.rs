//! A scripted model: replies from a file, one a call, and silence after the last.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::domain::{Call, Error, Reply, Result};
use crate::host;

pub struct Script {
    replies: Vec<Line>,
    pace: Duration,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a reply, like {\"thought\": \"...\"}"
)]
struct Line {
    thought: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

impl Script {
    pub fn load(path: &Path, pace: Duration) -> Result<Self> {
        let text = host::fs::read_text(path, "the script", 256)?;
        let replies = serde_json::from_str(&text).map_err(|cause| {
            Error::input(format!("{} is not a script: {cause}", path.display())).help(
                r#"write a JSON array like [{"thought": "...", "tool_calls": [{"name": "...", "arguments": {}}]}]"#,
            )
        })?;
        Ok(Self { replies, pace })
    }

    pub async fn play(&self, turn: usize, mut watch: impl FnMut(&Reply)) -> Reply {
        let Some(line) = self.replies.get(turn) else {
            return Reply::default();
        };
        let mut reply = Reply::default();
        if !self.pace.is_zero() {
            tokio::time::sleep(self.pace * 20).await;
        }
        for word in line
            .thought
            .iter()
            .flat_map(|thought| thought.split_inclusive(' '))
        {
            reply.text.push_str(word);
            if !self.pace.is_zero() {
                watch(&reply);
                tokio::time::sleep(self.pace).await;
            }
        }
        let calls = line.tool_calls.iter().flatten();
        reply.calls = calls
            .map(|call| Call::new(&call.id, &call.name, call.arguments.clone()))
            .collect();
        reply
    }
}
