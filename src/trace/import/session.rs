//! The histories that agent CLIs keep with a record on each line.

use std::ops::ControlFlow;
use std::path::Path;

use serde_json::Value;

use super::claude::{self, ClaudeSession};
use super::codex::{self, CodexRollout};
use super::converter::TraceOrigin;
use super::copilot::{self, CopilotSession};
use super::gemini::{self, GeminiChat};
use super::source;
use super::step::ForeignTranscript;
use crate::domain::Result;

/// Gathers the steps of one format.
pub trait SessionReader {
    fn read_line(&mut self, line: &Value);

    /// Reads the files that sub-agents have of their own, once the session's has been read.
    fn read_sub_agents(&mut self, _session: &Path) -> Result<()> {
        Ok(())
    }

    /// What has been gathered so far.
    fn transcript(&mut self) -> &mut ForeignTranscript;
}

#[derive(Clone, Copy)]
pub struct SessionFormat {
    pub origin: TraceOrigin,
    /// Whether a line has what only this format has. That is often not the first.
    is_own_line: fn(&Value) -> bool,
    new_reader: fn() -> Box<dyn SessionReader>,
}

pub const CLAUDE_CODE: SessionFormat = SessionFormat {
    origin: TraceOrigin::ClaudeCode,
    is_own_line: claude::is_own_line,
    new_reader: || Box::<ClaudeSession>::default(),
};
pub const CODEX: SessionFormat = SessionFormat {
    origin: TraceOrigin::Codex,
    is_own_line: codex::is_own_line,
    new_reader: || Box::<CodexRollout>::default(),
};
pub const COPILOT: SessionFormat = SessionFormat {
    origin: TraceOrigin::Copilot,
    is_own_line: copilot::is_own_line,
    new_reader: || Box::<CopilotSession>::default(),
};
pub const GEMINI: SessionFormat = SessionFormat {
    origin: TraceOrigin::Gemini,
    is_own_line: gemini::is_header,
    new_reader: || Box::<GeminiChat>::default(),
};

impl SessionFormat {
    pub fn of_line(line: &Value) -> Option<Self> {
        let mut formats = [CLAUDE_CODE, CODEX, COPILOT, GEMINI].into_iter();
        formats.find(|format| (format.is_own_line)(line))
    }

    /// Reads a whole session, with its sub-agents.
    pub fn read(&self, path: &Path) -> Result<ForeignTranscript> {
        let mut reader = (self.new_reader)();
        let damaged = source::each_record(path, |line| reader.read_line(&line))?;
        reader.transcript().skipped += damaged;
        reader.read_sub_agents(path)?;
        Ok(std::mem::take(reader.transcript()))
    }

    /// Reads at most `max_bytes` of a session, and stops sooner if what it has is enough.
    pub fn read_start(
        &self,
        path: &Path,
        max_bytes: u64,
        is_enough: impl Fn(&ForeignTranscript) -> bool,
    ) -> Result<ForeignTranscript> {
        let mut reader = (self.new_reader)();
        source::each_record_within(path, max_bytes, |line| {
            reader.read_line(&line);
            if is_enough(reader.transcript()) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(())
        })?;
        Ok(std::mem::take(reader.transcript()))
    }
}
