//! Stores each request as what it adds to the one before, and puts requests together again.
//!
//! Every request repeats the conversation so far, so storing each whole would make a journal grow
//! with the square of its steps. Only the actor's requests form this chain. A judge's or a
//! fallback's is stored whole, and the chain goes on past it.
//!
//! A watched agent has a chain for each of its conversations. Its requests may also have the
//! conversation in their middle, so their ends are kept too.

use bytes::Bytes;

use crate::domain::{Purpose, REQUEST_CHAINS, Splice};

/// A request that drops more than this of the one before, as after masking, is stored whole. A
/// reader starts from the latest whole request, so this keeps the chains that it follows short.
const MAX_DROPPED_BYTES: usize = 4096;

/// Comparing this many bytes at once is many times faster than comparing each.
const BLOCK: usize = 4096;

/// The writer's half.
#[derive(Default)]
pub struct Splicer {
    /// The last request of each chain.
    previous: [Bytes; REQUEST_CHAINS],
}

impl Splicer {
    pub fn splice(&mut self, purpose: Purpose, body: &Bytes) -> Splice {
        let mut keep = 0;
        if purpose == Purpose::Act {
            let previous = std::mem::replace(&mut self.previous[0], body.clone());
            let shared = shared_start(&previous, body);
            if previous.len() - shared <= MAX_DROPPED_BYTES {
                keep = shared;
            }
        }
        Splice {
            keep,
            text: String::from_utf8_lossy(&body[keep..]).into_owned(),
            ..Splice::default()
        }
    }

    /// For a watched agent, whose clients move marks about in what they have sent before.
    pub fn splice_in_chain(&mut self, chain: usize, body: &Bytes) -> Splice {
        let previous = std::mem::replace(&mut self.previous[chain], body.clone());
        let mut shared = SharedEnds::of(&previous, body);
        if shared.start == 0 || shared.bytes() < previous.len() / 2 {
            shared = SharedEnds::default();
        }
        let added = &body[shared.start..body.len() - shared.end];
        Splice {
            keep: shared.start,
            keep_end: shared.end,
            chain,
            text: String::from_utf8_lossy(added).into_owned(),
        }
    }
}

/// The reader's half. It must be given every splice since one of that chain which keeps nothing.
#[derive(Default)]
pub struct Joiner {
    bodies: [String; REQUEST_CHAINS],
}

impl Joiner {
    /// The whole body that `splice` stands for.
    pub fn join<'a>(&'a mut self, purpose: Purpose, splice: &'a Splice) -> &'a str {
        let chain = self.bodies.get_mut(splice.chain);
        let Some(body) = chain.filter(|_| purpose == Purpose::Act) else {
            return &splice.text;
        };
        // A damaged journal may say to keep more than there is, or half a character.
        let start = body.floor_char_boundary(splice.keep);
        let end = body.floor_char_boundary(body.len().saturating_sub(splice.keep_end));
        body.replace_range(start..end.max(start), &splice.text);
        body
    }
}

/// How many bytes two UTF-8 texts both start with, and both end with, in whole characters.
#[derive(Clone, Copy, Default)]
pub struct SharedEnds {
    start: usize,
    end: usize,
}

impl SharedEnds {
    pub fn of(old: &[u8], new: &[u8]) -> Self {
        let start = shared_start(old, new);
        let end = shared_end(&old[start..], &new[start..]);
        Self { start, end }
    }

    pub fn bytes(self) -> usize {
        self.start + self.end
    }
}

fn shared_end(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK));
    let mut shared = BLOCK * blocks.take_while(|(old, new)| old == new).count();
    let bytes = old.iter().rev().zip(new.iter().rev()).skip(shared);
    shared += bytes.take_while(|(old, new)| old == new).count();
    while shared > 0 && is_inside_character(&new[new.len() - shared]) {
        shared -= 1;
    }
    shared
}

fn shared_start(old: &[u8], new: &[u8]) -> usize {
    let blocks = old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK));
    let mut shared = BLOCK * blocks.take_while(|(old, new)| old == new).count();
    let bytes = old[shared..].iter().zip(&new[shared..]);
    shared += bytes.take_while(|(old, new)| old == new).count();
    while shared > 0 && new.get(shared).is_some_and(is_inside_character) {
        shared -= 1;
    }
    shared
}

/// In UTF-8, every byte of a character but its first starts with the bits `10`.
fn is_inside_character(byte: &u8) -> bool {
    byte >> 6 == 0b10
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn splice(splicer: &mut Splicer, purpose: Purpose, body: &str) -> Splice {
        splicer.splice(purpose, &Bytes::from(body.to_owned()))
    }

    fn after(previous: &str, body: &str) -> Splice {
        let mut splicer = Splicer::default();
        splice(&mut splicer, Purpose::Act, previous);
        splice(&mut splicer, Purpose::Act, body)
    }

    #[test]
    fn a_request_stores_only_what_it_adds() {
        let long = "a".repeat(3 * BLOCK + 5);

        let stored = after(&format!("{long}]"), &format!("{long},b]"));

        assert_eq!(stored.keep, long.len());
        assert_eq!(stored.text, ",b]");
    }

    #[test]
    fn a_request_that_drops_much_of_the_last_is_stored_whole() {
        let dropping = |bytes| after(&format!("start{}", "a".repeat(bytes)), "start.");

        assert_eq!(dropping(MAX_DROPPED_BYTES).keep, 5);
        assert_eq!(dropping(MAX_DROPPED_BYTES + 1).keep, 0);
    }

    #[test]
    fn a_splice_never_cuts_a_character() {
        assert_eq!(after("café", "cafè").text, "è");
    }

    #[test]
    fn a_watched_request_keeps_its_end_and_is_not_set_back_by_another_conversation() {
        let mut splicer = Splicer::default();
        let tools = "t".repeat(3 * BLOCK);
        splicer.splice_in_chain(1, &format!("[a]{tools}").into());
        splicer.splice_in_chain(2, &"[a title]".into());

        let stored = splicer.splice_in_chain(1, &format!("[a,b]{tools}").into());

        assert_eq!(stored.text, ",b");
    }

    proptest! {
        #[test]
        fn joining_gives_back_every_body_of_every_chain(
            requests in prop::collection::vec((0..3_usize, "[aéè日ũ]{0,6}"), 0..24),
        ) {
            let mut splicer = Splicer::default();
            let mut joiner = Joiner::default();
            for (chain, body) in requests {
                let stored = splicer.splice_in_chain(chain, &body.clone().into());
                prop_assert_eq!(joiner.join(Purpose::Act, &stored), body);
            }
        }

        #[test]
        fn joining_gives_back_every_body(
            requests in prop::collection::vec((any::<bool>(), "[aéè日]{0,6}"), 0..12),
        ) {
            let mut splicer = Splicer::default();
            let mut joiner = Joiner::default();
            for (is_judge, body) in requests {
                let purpose = if is_judge { Purpose::Judge } else { Purpose::Act };
                let stored = splice(&mut splicer, purpose, &body);
                prop_assert_eq!(joiner.join(purpose, &stored), body);
            }
        }
    }
}
