//! Reads a large JSON document piece by piece, so that memory stays small and a cut-off file yields what it has.

use std::io::Read;

use serde::de::DeserializeOwned;

const CHUNK: usize = 256 << 10;

/// Every method returns `None` where the document is cut off or is not JSON.
pub struct Document<R> {
    source: R,
    buffer: Vec<u8>,
    at: usize,
}

impl<R: Read> Document<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            at: 0,
        }
    }

    /// Calls `each` with every top-level key; it must consume the value. A bare array counts as the key `bare`.
    pub fn fields(
        &mut self,
        bare: &str,
        mut each: impl FnMut(&mut Self, &str) -> Option<()>,
    ) -> Option<()> {
        if self.peek()? == b'[' {
            return each(self, bare);
        }
        self.sequence(b'{', b'}', |document| {
            let key: String = document.value()?;
            document.eat(b':')?;
            each(document, &key)
        })
    }

    /// Calls `each` with every item of an array. Any other value is passed over.
    pub fn items<T: DeserializeOwned>(&mut self, mut each: impl FnMut(T)) -> Option<()> {
        if self.peek()? != b'[' {
            return self.value::<serde::de::IgnoredAny>().map(drop);
        }
        self.sequence(b'[', b']', |document| document.value().map(&mut each))
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            let mut values =
                serde_json::Deserializer::from_slice(&self.buffer[self.at..]).into_iter();
            let (value, end) = (values.next(), self.at + values.byte_offset());
            match value {
                // A number that touches the buffer's end may go on beyond it.
                Some(Ok(value))
                    if end < self.buffer.len() || !self.buffer[end - 1].is_ascii_digit() =>
                {
                    self.at = end;
                    return Some(value);
                }
                Some(Err(error)) if !error.is_eof() => return None,
                _ => self.fill()?,
            }
        }
    }

    fn sequence(
        &mut self,
        open: u8,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.eat(open)?;
        while self.eat(close).is_none() {
            item(self)?;
            self.eat(b',');
        }
        Some(())
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        (self.peek()? == byte).then(|| self.at += 1)
    }

    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.buffer.get(self.at) {
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(byte) => return Some(*byte),
                None => self.fill()?,
            }
        }
    }

    /// At least doubles what is unread, so that retrying a long value stays linear.
    fn fill(&mut self) -> Option<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let wanted = CHUNK.max(self.buffer.len()) as u64;
        (&mut self.source)
            .take(wanted)
            .read_to_end(&mut self.buffer)
            .ok()
            .filter(|read| *read > 0)
            .map(drop)
    }
}
