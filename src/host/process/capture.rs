//! The head and tail of a stream of any length, in bounded memory.

use crate::domain::text;

/// Bytes kept from each end. A test runner's first errors and its summary both fit with ease.
const KEPT: usize = 1 << 20;

/// The tail grows to this before it is cut back, so that cutting is rare.
const MAX_TAIL: usize = 4 * KEPT;

#[derive(Default)]
pub(super) struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    total_bytes: usize,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        self.total_bytes += bytes.len();
        let room_in_head = KEPT - self.head.len();
        let (for_head, for_tail) = bytes.split_at(bytes.len().min(room_in_head));
        self.head.extend(for_head);
        self.tail.extend(for_tail);
        if self.tail.len() > MAX_TAIL {
            self.tail.drain(..self.tail.len() - KEPT);
        }
    }

    pub fn text(&self) -> String {
        let tail = &self.tail[self.tail.len().saturating_sub(KEPT)..];
        let lost = self.total_bytes - self.head.len() - tail.len();

        let mut bytes = self.head.clone();
        if lost > 0 {
            bytes.extend(text::gap(lost).as_bytes());
        }
        bytes.extend(tail);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_that_fits_is_kept_whole() {
        let mut capture = Capture::default();
        capture.push(&vec![b'x'; 2 * KEPT]);

        assert_eq!(capture.text(), "x".repeat(2 * KEPT));
    }

    #[test]
    fn a_longer_stream_loses_its_middle_and_says_how_much() {
        let mut capture = Capture::default();
        capture.push(&vec![b'a'; KEPT]);
        capture.push(&vec![b'b'; MAX_TAIL]);
        capture.push(&vec![b'c'; KEPT]);

        let gap = format!("\n[... {MAX_TAIL} bytes left out ...]\n");
        assert!(capture.text() == "a".repeat(KEPT) + &gap + &"c".repeat(KEPT));
    }
}
