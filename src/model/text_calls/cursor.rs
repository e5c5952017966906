//! A place in a text, which moves forward over what is recognised.

/// No provider allows a tool or an argument a longer name.
const MAX_NAME_BYTES: usize = 128;

/// A method that finds nothing leaves the cursor where it was. To look ahead, copy it.
#[derive(Clone, Copy)]
pub struct Cursor<'text> {
    rest: &'text str,
}

impl<'text> Cursor<'text> {
    pub fn new(text: &'text str) -> Self {
        Self { rest: text }
    }

    pub fn rest(self) -> &'text str {
        self.rest
    }

    pub fn is_at_end(self) -> bool {
        self.rest.is_empty()
    }

    pub fn sees(self, token: &str) -> bool {
        self.rest.starts_with(token)
    }

    /// The text from an earlier place to this one.
    pub fn since(self, earlier: Self) -> &'text str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    /// Passes a token that has to be there.
    pub fn expect(&mut self, token: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(token)?;
        Some(())
    }

    /// Passes a token if it is there, and says whether it was.
    pub fn skip(&mut self, token: &str) -> bool {
        self.expect(token).is_some()
    }

    /// Passes the first of these tokens that is there.
    pub fn skip_any<'token>(&mut self, tokens: &[&'token str]) -> Option<&'token str> {
        tokens.iter().copied().find(|token| self.skip(token))
    }

    pub fn skip_whitespace(&mut self) {
        self.rest = self.rest.trim_start();
    }

    pub fn take(&mut self, bytes: usize) -> &'text str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        taken
    }

    pub fn take_rest(&mut self) -> &'text str {
        self.take(self.rest.len())
    }

    pub fn take_char(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.take(next.len_utf8());
        Some(next)
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'text str {
        let end = self.rest.find(|next| !belongs(next));
        self.take(end.unwrap_or(self.rest.len()))
    }

    /// Takes the text before a token, and passes the token too.
    pub fn take_until(&mut self, token: &str) -> Option<&'text str> {
        let (taken, rest) = self.rest.split_once(token)?;
        self.rest = rest;
        Some(taken)
    }

    /// Takes the name of a tool or of an argument.
    pub fn name(&mut self) -> Option<&'text str> {
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        if !self.rest.starts_with(is_in_word) {
            return None;
        }
        let name = self
            .rest
            .bytes()
            .take(MAX_NAME_BYTES)
            .take_while(is_in_name);
        Some(self.take(name.count()))
    }

    /// Takes a name between two tokens.
    pub fn name_between(&mut self, before: &str, after: &str) -> Option<&'text str> {
        let mut ahead = *self;
        ahead.expect(before)?;
        let name = ahead.name()?;
        ahead.expect(after)?;
        *self = ahead;
        Some(name)
    }
}

pub fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
