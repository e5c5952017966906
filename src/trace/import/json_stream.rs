//! Reads a large JSON document piece by piece.
//!
//! Memory holds one piece at a time, and a document that is cut off yields every piece before the
//! cut. Each piece is parsed from a slice, which serde_json does much faster than from a reader.

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::surrogates;
use crate::domain::LogFailure;

/// The least that is read at once. It holds many steps, so few have to be parsed twice.
const CHUNK: usize = 256 << 10;

pub struct JsonStream<R> {
    source: R,
    buffer: Vec<u8>,
    /// How much of the buffer has been used up.
    position: usize,
}

/// From here on, the document is cut off or is not JSON.
#[derive(Debug, PartialEq)]
pub struct Unreadable;

impl<R: Read> JsonStream<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            position: 0,
        }
    }

    pub fn is_at_list(&mut self) -> Result<bool, Unreadable> {
        Ok(self.peek()? == b'[')
    }

    /// Nothing but white space is left.
    pub fn is_at_end(&mut self) -> bool {
        self.peek().is_err()
    }

    /// Calls `read_value` with each key of an object. It must use up the key's value.
    pub fn each_field(
        &mut self,
        mut read_value: impl FnMut(&mut Self, &str) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        self.expect(b'{')?;
        while !self.accept(b'}')? {
            let key: String = self.value()?;
            self.expect(b':')?;
            read_value(self, &key)?;
            self.accept(b',')?;
        }
        Ok(())
    }

    /// Shows `visit` each item of a list. Any other value is passed over.
    pub fn each_item<T: DeserializeOwned>(
        &mut self,
        visit: impl FnMut(T),
    ) -> Result<(), Unreadable> {
        if !self.accept(b'[')? {
            return self.skip_value();
        }
        self.each_remaining_item(visit)
    }

    pub fn each_remaining_item<T: DeserializeOwned>(
        &mut self,
        mut visit: impl FnMut(T),
    ) -> Result<(), Unreadable> {
        while !self.accept(b']')? {
            visit(self.value()?);
            self.accept(b',')?;
        }
        Ok(())
    }

    /// Uses up a list's opening bracket, and looks at its first item without using that up.
    /// [`Self::each_remaining_item`] then reads the list. `None` for any other value.
    pub fn enter_list(&mut self) -> Result<Option<Value>, Unreadable> {
        if !self.accept(b'[')? {
            return Ok(None);
        }
        if self.peek()? == b']' {
            return Ok(Some(Value::Null));
        }
        let (first, _length) = self.parse_next()?;
        Ok(Some(first))
    }

    pub fn skip_value(&mut self) -> Result<(), Unreadable> {
        self.value::<IgnoredAny>()?;
        Ok(())
    }

    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, Unreadable> {
        let (value, length) = self.parse_next()?;
        self.position += length;
        Ok(value)
    }

    /// The next value, and how many bytes it takes.
    fn parse_next<T: DeserializeOwned>(&mut self) -> Result<(T, usize), Unreadable> {
        loop {
            let unread = &self.buffer[self.position..];
            let mut values = serde_json::Deserializer::from_slice(unread).into_iter();
            let parsed = values.next();
            let used = values.byte_offset();
            // A number that touches the buffer's end may go on beyond it.
            let may_go_on = used == unread.len() && unread.last().is_some_and(u8::is_ascii_digit);
            match parsed {
                Some(Ok(value)) if !may_go_on => return Ok((value, used)),
                Some(Err(error)) if !error.is_eof() => {
                    if !surrogates::mend(&mut self.buffer[self.position..]) {
                        return Err(Unreadable);
                    }
                }
                _ => self.read_more()?,
            }
        }
    }

    fn expect(&mut self, mark: u8) -> Result<(), Unreadable> {
        if self.accept(mark)? {
            Ok(())
        } else {
            Err(Unreadable)
        }
    }

    /// Uses up `mark` if it comes next, and says whether it did.
    fn accept(&mut self, mark: u8) -> Result<bool, Unreadable> {
        let is_next = self.peek()? == mark;
        if is_next {
            self.position += 1;
        }
        Ok(is_next)
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<u8, Unreadable> {
        loop {
            match self.buffer.get(self.position) {
                Some(byte) if byte.is_ascii_whitespace() => self.position += 1,
                Some(byte) => return Ok(*byte),
                None => self.read_more()?,
            }
        }
    }

    /// At least doubles what is unread, so that parsing a long value again and again stays linear.
    fn read_more(&mut self) -> Result<(), Unreadable> {
        self.buffer.drain(..self.position);
        self.position = 0;
        let wanted = CHUNK.max(self.buffer.len()) as u64;
        let read = (&mut self.source)
            .take(wanted)
            .read_to_end(&mut self.buffer);
        match read.or_log("read a trace") {
            Some(0) | None => Err(Unreadable),
            Some(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_is_cut_off_yields_its_whole_items() {
        let mut items = Vec::new();

        let read = JsonStream::new(&b"[1, 22, 33"[..]).each_item(|item: u32| items.push(item));

        assert_eq!(read, Err(Unreadable));
        assert_eq!(items, [1, 22]);
    }

    #[test]
    fn a_number_that_straddles_two_chunks_is_read_whole() {
        let document = format!("[{}1234]", " ".repeat(CHUNK - 3));
        let mut items = Vec::new();

        let read = JsonStream::new(document.as_bytes()).each_item(|item: u32| items.push(item));

        assert_eq!(read, Ok(()));
        assert_eq!(items, [1234]);
    }

    #[test]
    fn a_value_may_be_longer_than_a_chunk() {
        let long = "a".repeat(3 * CHUNK);
        let document = format!("\"{long}\"");

        assert_eq!(JsonStream::new(document.as_bytes()).value(), Ok(long));
    }
}
