//! A scripted model: replies from a file, one for each request, and silence after the last.
//!
//! A script keeps no position. The journal says which reply is next, so a resumed run goes on
//! where it was.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::domain::{Call, Error, Reply, Result, Usage};
use crate::host;

/// Far more than any script needs. It stops a mistaken path from filling our memory.
const MAX_FILE_MIB: u64 = 256;
/// A paced script waits as long as this many words take before it begins, as a model would.
const OPENING_PAUSE_IN_WORDS: u32 = 20;

const FORMAT_HELP: &str = concat!(
    "write a JSON array like ",
    r#"[{"thought": "...", "tool_calls": [{"name": "...", "arguments": {}}]}]"#
);

pub struct Script {
    replies: Vec<ScriptedReply>,
    /// The pause after each word. With none, a reply is there at once.
    pace: Duration,
}

#[derive(Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a reply, like {\"thought\": \"...\"}"
)]
struct ScriptedReply {
    thought: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

/// About what a model would report, for a script that has a price.
pub fn made_up_usage(request: &[u8], reply: &Reply) -> Usage {
    const BYTES_PER_TOKEN: usize = 4;
    Usage {
        input_tokens: (request.len() / BYTES_PER_TOKEN) as u64,
        output_tokens: (reply.text.len() / BYTES_PER_TOKEN) as u64,
        ..Usage::default()
    }
}

impl Script {
    pub fn load(path: &Path, pace: Duration) -> Result<Self> {
        let text = host::fs::read_text(path, "the script", MAX_FILE_MIB)?;
        let replies = serde_json::from_str(&text).map_err(|cause| {
            Error::input(format!("{} is not a script: {cause}", path.display())).help(FORMAT_HELP)
        })?;
        Ok(Self { replies, pace })
    }

    /// The reply at `position`. `watch` sees a paced reply grow.
    pub async fn play(&self, position: usize, watch: impl FnMut(&Reply)) -> Reply {
        let Some(scripted) = self.replies.get(position) else {
            return Reply::default();
        };
        let thought = scripted.thought.as_deref().unwrap_or_default();
        if !self.pace.is_zero() {
            self.show_word_by_word(thought, watch).await;
        }
        let mut reply = Reply::saying(thought);
        for call in scripted.tool_calls.iter().flatten() {
            let arguments = call.arguments.clone();
            reply.calls.push(Call::new(&call.id, &call.name, arguments));
        }
        reply
    }

    async fn show_word_by_word(&self, thought: &str, mut watch: impl FnMut(&Reply)) {
        tokio::time::sleep(self.pace * OPENING_PAUSE_IN_WORDS).await;
        let mut so_far = Reply::default();
        for word in thought.split_inclusive(' ') {
            so_far.text.push_str(word);
            watch(&so_far);
            tokio::time::sleep(self.pace).await;
        }
    }
}
