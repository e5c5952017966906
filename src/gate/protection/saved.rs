//! A file's text, and the way in which it was saved.

use std::ops::Range;

use crate::domain::text;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The parsers see text without a byte-order mark and with plain line ends. What is spliced
/// gets both back.
pub struct Saved {
    pub text: String,
    has_mark: bool,
    uses_crlf: bool,
}

/// Text that takes the place of a range of bytes.
pub type Replacement = (Range<usize>, String);

impl Saved {
    /// `None` for bytes that are not text.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let first_line = bytes.split(|byte| *byte == b'\n').next()?;
        Some(Self {
            text: text::decode(bytes).ok()?,
            has_mark: bytes.starts_with(BYTE_ORDER_MARK.as_bytes()),
            uses_crlf: first_line.ends_with(b"\r"),
        })
    }

    /// For a file that has to be looked into even if some of it is not text.
    pub fn read_lossily(bytes: &[u8]) -> Self {
        Self::read(bytes).unwrap_or_else(|| Self {
            text: String::from_utf8_lossy(bytes).into_owned(),
            has_mark: false,
            uses_crlf: false,
        })
    }

    /// Other text, saved in the same way.
    pub fn save(&self, text: &str) -> Vec<u8> {
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { "" };
        let line_end = if self.uses_crlf { "\r\n" } else { "\n" };
        format!("{mark}{}", text.replace('\n', line_end)).into_bytes()
    }

    /// The file after these replacements. One that overlaps an earlier one is passed over.
    pub fn with(&self, mut replacements: Vec<Replacement>) -> Vec<u8> {
        replacements.sort_by_key(|(range, _)| range.start);
        let mut spliced = String::new();
        let mut copied = 0;
        for (range, replacement) in replacements {
            if let Some(between) = self.text.get(copied..range.start) {
                spliced += between;
                spliced += &replacement;
                copied = range.end;
            }
        }
        spliced += &self.text[copied..];
        self.save(&spliced)
    }
}
