//! Gives every call of a reply an id that any provider will take back.
//!
//! A conversation can move between providers, so an id has to satisfy the strictest of them.

use std::collections::HashSet;

use crate::domain::Reply;

/// Starts the ids that we make up.
const MADE_UP_PREFIX: &str = "spin_";
/// OpenAI refuses a longer id.
const MAX_ID_LENGTH: usize = 64;

/// Replaces each id that is missing, repeated or not portable.
pub fn make_portable(reply: &mut Reply) {
    let mut seen = HashSet::new();
    for call in &mut reply.calls {
        if is_portable(&call.id) && seen.insert(call.id.clone()) {
            continue;
        }
        // The signed form of the reply names the old id, and would not match the results.
        if !call.id.is_empty() {
            reply.native = None;
        }
        call.id = format!("{MADE_UP_PREFIX}{:08x}", fastrand::u32(..));
    }
}

pub fn is_made_up(id: &str) -> bool {
    id.starts_with(MADE_UP_PREFIX)
}

pub fn is_portable(id: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    (1..=MAX_ID_LENGTH).contains(&id.len()) && id.bytes().all(is_plain)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::domain::Call;

    fn portable_ids(ids: &[&str]) -> Vec<String> {
        let mut reply = Reply::default();
        for id in ids {
            reply.calls.push(Call::new(id, "list_dir", Value::Null));
        }
        make_portable(&mut reply);
        reply.calls.into_iter().map(|call| call.id).collect()
    }

    #[test]
    fn plain_ids_are_kept() {
        assert_eq!(portable_ids(&["call_1", "a-b"]), ["call_1", "a-b"]);
    }

    #[test]
    fn a_missing_odd_or_repeated_id_is_replaced() {
        let ids = portable_ids(&["call_1", "call_1", "", "functions.read:0"]);

        assert_eq!(ids[0], "call_1");
        assert!(ids[1..].iter().all(|id| is_made_up(id)), "{ids:?}");
    }
}
