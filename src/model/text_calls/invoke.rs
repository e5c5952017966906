//! The `invoke` and `parameter` tags, which several families write under a prefix of their own.

use super::cursor::Cursor;
use super::tagged::{Tags, Written};

pub struct InvokeTags {
    /// What stands before the name of each tag.
    pub prefix: &'static str,
}

impl InvokeTags {
    fn tag(&self, cursor: &mut Cursor, bracket: &str, name: &str) -> Option<()> {
        cursor.expect(bracket)?;
        cursor.expect(self.prefix)?;
        cursor.expect(name)
    }
}

impl Tags for InvokeTags {
    fn open_call<'text>(&self, cursor: &mut Cursor<'text>) -> Option<&'text str> {
        self.tag(cursor, "<", "invoke")?;
        cursor.name_between(" name=\"", "\">")
    }

    fn open_value<'text>(&self, cursor: &mut Cursor<'text>) -> Option<(&'text str, Written)> {
        self.tag(cursor, "<", "parameter")?;
        let key = cursor.name_between(" name=\"", "\"")?;
        let written = match cursor.name_between(" string=\"", "\"") {
            Some("false") => Written::AsJson,
            Some(_) => Written::AsText,
            None => Written::Unsaid,
        };
        cursor.expect(">")?;
        Some((key, written))
    }

    fn close_value(&self, cursor: &mut Cursor) -> Option<()> {
        self.tag(cursor, "</", "parameter>")
    }

    fn close_call(&self, cursor: &mut Cursor) -> Option<()> {
        self.tag(cursor, "</", "invoke>")
    }
}
