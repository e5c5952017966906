//! Keeps the conversation inside the window by masking old observations, rarely and in large batches.

use crate::domain::Event;
use crate::state::Conversation;

/// Plans the masking that takes a request of `bytes` down to `target`.
///
/// The latest exchange is spared unless the provider has `refused` the request. Without
/// that, a batch that saves little is not worth the cached prefix that it costs.
pub fn shorten(
    conversation: &Conversation,
    bytes: usize,
    target: usize,
    refused: bool,
) -> Option<Event> {
    let sizes: Vec<_> = conversation
        .exchanges
        .iter()
        .skip(1)
        .map(|exchange| (exchange.size().whole, exchange.size().masked))
        .collect();
    let older = &sizes[..sizes.len().saturating_sub(1)];
    let (mut left, mut exchanges, mut dropped) = (bytes, 0, 0);
    for (whole, masked) in older {
        if left > target {
            (left, exchanges) = (left.saturating_sub(whole - masked), exchanges + 1);
        }
    }
    for (_, masked) in older {
        if left > target {
            (left, dropped) = (left.saturating_sub(*masked), dropped + 1);
        }
    }
    if let Some((whole, masked)) = sizes.last().filter(|_| refused && left == bytes) {
        (left, exchanges) = (left.saturating_sub(whole - masked), sizes.len());
    }
    let worthwhile = if refused {
        left < bytes
    } else {
        left < bytes - bytes / 8
    };
    worthwhile.then_some(Event::Masked { exchanges, dropped })
}
