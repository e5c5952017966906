//! How a run's status looks, wherever it is shown.

use crate::app::view::status::RunStatus;
use crate::tui::theme::Tone;

pub struct StatusLook {
    pub glyph: &'static str,
    pub words: String,
    pub tone: Tone,
}

impl StatusLook {
    pub fn of(status: RunStatus) -> Self {
        let glyph = match status {
            RunStatus::Running => "▶",
            RunStatus::Paused(_) => "‖",
            RunStatus::WaitingForYou | RunStatus::NeedsPerson => "?",
            RunStatus::Done => "✓",
            RunStatus::NotDone(_) => "✗",
            RunStatus::Unverified | RunStatus::NoEndRecorded => "○",
        };
        let tone: Tone = match status {
            RunStatus::Running => |theme| theme.accent,
            RunStatus::Done => |theme| theme.pass,
            RunStatus::NotDone(_) => |theme| theme.fail,
            _ => |theme| theme.warn,
        };
        Self {
            glyph,
            words: status.to_string(),
            tone,
        }
    }
}
