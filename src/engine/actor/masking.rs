//! Keeps the conversation inside the window by masking old observations.
//!
//! The largest and stalest observations go first, so that a short one outlasts a long one of its
//! own age. Only if masking is not enough are the oldest exchanges left out whole.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::domain::Event;
use crate::state::{Conversation, Exchange, ExchangeSize};

/// A masking that saves less than one part in this many is not worth the cached prefix it costs.
const LEAST_SAVING: usize = 8;

/// Plans the masking that takes a request of `bytes` down to `target`, if it is worth making.
pub fn make_room(conversation: &Conversation, bytes: usize, target: usize) -> Option<Event> {
    let plan = MaskingPlan::sparing_the_latest(&sizes(conversation), bytes, target);
    let is_worthwhile = plan.bytes_left < bytes - bytes / LEAST_SAVING;
    is_worthwhile.then(|| plan.event())
}

/// Plans to halve a request of `bytes` that the provider has refused. Any saving is worth a try.
pub fn after_refusal(conversation: &Conversation, bytes: usize) -> Option<Event> {
    let sizes = sizes(conversation);
    let mut plan = MaskingPlan::sparing_the_latest(&sizes, bytes, bytes / 2);
    // When nothing older is left to give, the latest observation itself is what does not fit.
    if plan.bytes_left == bytes
        && let Some(latest) = sizes.last()
    {
        plan.masked = (1..=sizes.len()).collect();
        plan.save(latest.whole - latest.masked);
    }
    (plan.bytes_left < bytes).then(|| plan.event())
}

/// The opening holds the goal, and is never masked.
fn sizes(conversation: &Conversation) -> Vec<ExchangeSize> {
    let after_opening = conversation.exchanges.iter().skip(1);
    after_opening.map(Exchange::size).collect()
}

struct MaskingPlan {
    /// Exchanges, counted from 1.
    masked: BTreeSet<usize>,
    dropped: usize,
    bytes_left: usize,
}

impl MaskingPlan {
    /// The model has yet to read the latest exchange.
    fn sparing_the_latest(sizes: &[ExchangeSize], bytes: usize, target: usize) -> Self {
        let older = &sizes[..sizes.len().saturating_sub(1)];
        let mut plan = Self {
            masked: BTreeSet::new(),
            dropped: 0,
            bytes_left: bytes,
        };
        let mut ranked: Vec<(usize, &ExchangeSize)> = (1..).zip(older).collect();
        ranked.sort_by_key(|(number, size)| {
            let age = sizes.len() - number;
            Reverse((size.whole - size.masked).saturating_mul(age))
        });
        for (number, size) in ranked {
            if plan.bytes_left > target {
                plan.masked.insert(number);
                plan.save(size.whole - size.masked);
            }
        }
        for size in older {
            if plan.bytes_left > target {
                plan.dropped += 1;
                plan.save(size.masked);
            }
        }
        plan
    }

    fn save(&mut self, bytes: usize) {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
    }

    fn event(&self) -> Event {
        let exchanges = self.masked.last().copied().unwrap_or(0);
        let spared = (1..exchanges).filter(|number| !self.masked.contains(number));
        Event::Masked {
            exchanges,
            spared: spared.collect(),
            dropped: self.dropped,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{CallStatus, Purpose, Reply};

    const OBSERVATION_BYTES: usize = 10_000;

    fn with_observations(count: usize) -> Conversation {
        with_observations_of(&vec![OBSERVATION_BYTES; count])
    }

    fn with_observations_of(sizes: &[usize]) -> Conversation {
        let mut conversation = Conversation::of("The goal.");
        for bytes in sizes {
            conversation.apply(&Event::Replied {
                purpose: Purpose::Act,
                reply: Reply::saying("Let me look."),
                cost: None,
                ms: 0,
            });
            conversation.apply(&Event::CallFinished {
                status: CallStatus::Succeeded,
                id: String::new(),
                output: "x".repeat(*bytes),
                ms: 0,
                whole: None,
            });
        }
        conversation
    }

    fn masked(exchanges: usize, dropped: usize) -> Option<Event> {
        let spared = Vec::new();
        Some(Event::Masked {
            exchanges,
            spared,
            dropped,
        })
    }

    #[test]
    fn a_short_observation_outlasts_a_long_one_that_came_after_it() {
        let mut conversation = with_observations_of(&[500, 20_000, 500, 20_000, 500]);

        conversation.apply(&make_room(&conversation, 42_000, 25_000).unwrap());

        let exchanges = conversation.exchanges[1..].iter();
        let masked: Vec<bool> = exchanges
            .map(|it| it.result(0) == crate::state::MASKED)
            .collect();
        assert_eq!(masked, [false, true, false, false, false]);
    }

    #[test]
    fn only_as_many_observations_are_masked_as_the_target_needs() {
        let masking = make_room(&with_observations(5), 50_000, 35_000);

        assert_eq!(masking, masked(2, 0));
    }

    #[test]
    fn exchanges_are_left_out_only_when_masking_is_not_enough() {
        let masking = make_room(&with_observations(3), 30_000, 1000);

        assert_eq!(masking, masked(2, 2));
    }

    #[test]
    fn a_small_saving_is_not_worth_the_cache() {
        assert_eq!(make_room(&with_observations(2), 200_000, 100_000), None);
    }

    #[test]
    fn the_latest_observation_is_masked_only_after_a_refusal() {
        let conversation = with_observations(1);

        assert_eq!(make_room(&conversation, 10_000, 5000), None);
        assert_eq!(after_refusal(&conversation, 10_000), masked(1, 0));
    }
}
