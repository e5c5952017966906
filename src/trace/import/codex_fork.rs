//! Finds where a Codex fork's copy of its parent ends.
//!
//! Nothing marks that place, and the copied lines all bear the time of the fork. But a turn's id
//! holds the time at which it first ran. Without such ids, the copy ends at the first pause.

use serde_json::Value;

use crate::domain::json::text;

/// The copy is written in one go, and no model replies this quickly.
const PAUSE_MS: u64 = 500;

pub struct ForkCopy {
    /// When the fork's own id was made, if that id says.
    forked_at: Option<u64>,
    latest_line_at: u64,
    /// An id has shown the current turn to be the parent's, however slowly it was copied.
    is_in_parent_s_turn: bool,
}

impl ForkCopy {
    /// The copy that follows this header, if it is a fork's.
    pub fn after(header: &Value, at: u64) -> Option<Self> {
        header["forked_from_id"].as_str()?;
        Some(Self {
            forked_at: time_in_id(text(&header["id"])),
            latest_line_at: at,
            is_in_parent_s_turn: false,
        })
    }

    /// Takes in the next line, and says whether it is the first of the fork's own.
    pub fn ends_at(&mut self, item: &Value, at: u64) -> bool {
        let follows_pause = at >= self.latest_line_at + PAUSE_MS;
        self.latest_line_at = self.latest_line_at.max(at);
        if let Some(forked_at) = self.forked_at
            && let Some(turn_at) = time_in_id(text(&item["turn_id"]))
        {
            self.is_in_parent_s_turn = turn_at < forked_at;
            return !self.is_in_parent_s_turn;
        }
        follows_pause && !self.is_in_parent_s_turn
    }
}

/// A UUID of version 7 opens with the milliseconds since 1970.
fn time_in_id(id: &str) -> Option<u64> {
    let [high, low, version, _, _] = id.split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    if !version.starts_with('7') {
        return None;
    }
    u64::from_str_radix(&format!("{high}{low}"), 16).ok()
}
