//! Notices when the provider's prompt cache is lost, and what had changed just before.

use crate::domain::{Event, Purpose, Usage, units};
use crate::explain::FindingKind;
use crate::explain::finding::Findings;
use crate::state::RunState;

/// A smaller loss costs less than a cent.
const TOKENS_WORTH_MENTIONING: u64 = 4096;
/// The providers keep a prefix for about this long after its last use.
const CACHE_LIFETIME_MS: u64 = 5 * 60_000;

#[derive(Default)]
pub struct CacheWatch {
    /// How many tokens the latest request had in the cache, and when.
    cached: u64,
    used_at: u64,
    /// The first thing since then that is known to lose a cache.
    change: Option<&'static str>,
    /// The conversation has begun anew, so there was nothing to lose.
    is_afresh: bool,
    last_body_bytes: usize,
}

impl CacheWatch {
    pub fn notice(&mut self, event: &Event) {
        let change = match event {
            Event::Masked { .. } => "older observations were masked",
            Event::ModelChosen { .. } => "the model was changed",
            Event::Restarted { .. } | Event::Assigned { .. } => return self.is_afresh = true,
            Event::Requested {
                purpose: Purpose::Act,
                body,
                ..
            } => {
                let kept = body.keep + body.keep_end;
                let before = std::mem::replace(&mut self.last_body_bytes, kept + body.text.len());
                // A new process stores its first request whole, however little it differs.
                if kept == 0 || kept >= before / 2 {
                    return;
                }
                "the start of the request was changed"
            }
            _ => return,
        };
        self.change.get_or_insert(change);
    }

    /// Says whether this request missed the cache. That is a finding only if we can say why, since
    /// some providers miss it by chance.
    pub fn replied(
        &mut self,
        usage: Option<Usage>,
        was_compacted: bool,
        state: &RunState,
        findings: &mut Findings,
    ) -> bool {
        let Usage {
            cached_tokens,
            cache_write_tokens,
            ..
        } = usage.unwrap_or_default();
        let before = std::mem::replace(&mut self.cached, cached_tokens + cache_write_tokens);
        let used_at = std::mem::replace(&mut self.used_at, state.last_at);
        let (change, is_afresh) = (self.change.take(), std::mem::take(&mut self.is_afresh));
        if usage.is_none() || is_afresh || cached_tokens >= before / 2 {
            return false;
        }

        let idle_ms = if used_at > 0 {
            state.last_at.saturating_sub(used_at)
        } else {
            0
        };
        let cause = match change {
            Some(change) => Some(change.to_owned()),
            None if was_compacted => Some("the conversation was summed up".to_owned()),
            None if idle_ms > CACHE_LIFETIME_MS => {
                Some(format!("{} had passed", units::duration(idle_ms)))
            }
            None => None,
        };
        if let Some(cause) = cause.filter(|_| before - cached_tokens >= TOKENS_WORTH_MENTIONING) {
            let [before, now] = [before, cached_tokens].map(units::count);
            let finding = FindingKind::CacheLost.at(
                findings.step,
                format!("the prompt cache was lost after {cause}"),
            );
            findings.add(finding.shown_by([format!(
                "{before} tokens were in the cache, and {now} were read from it"
            )]));
        }
        true
    }
}
