//! The files as protection sees them: what the person left, and what is there now.

use crate::domain::Result;

/// Contents are read only on request, so that a question costs no more in a large repository.
pub trait Project {
    /// Every file that is there now, in no order.
    fn paths(&self) -> Vec<&str>;

    /// The paths that differ from what the person left.
    fn changed(&self) -> Vec<&str>;

    /// Whether the file is there now, and the person left none.
    fn is_new(&self, path: &str) -> bool;

    /// What the person left. `None` is no file.
    fn original(&self, path: &str) -> Result<Option<Vec<u8>>>;

    fn current(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// Whether the person has said on screen that the model may change this file.
    fn is_released(&self, path: &str) -> bool;

    fn versions<'a>(&self, path: &'a str) -> Result<Versions<'a>> {
        Ok(Versions {
            path,
            before: self.original(path)?,
            after: self.current(path)?,
        })
    }
}

/// One file at two times. `None` is no file.
pub struct Versions<'a> {
    pub path: &'a str,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// What a file is to hold instead of the model's version.
#[derive(Clone, Debug, PartialEq)]
pub enum Substitute {
    /// What the person left, which may be no file.
    Original,
    /// Some parts of each version.
    Spliced(Vec<u8>),
}

/// A change that protection does not allow.
#[derive(Debug, PartialEq)]
pub struct Breach {
    /// The parts that were changed or removed. With none, it is about the file as a whole.
    pub parts: Vec<String>,
    /// How to take it back, with as little else as is safe.
    pub repair: Substitute,
}

impl Breach {
    pub fn of_whole_file() -> Self {
        Self {
            parts: Vec::new(),
            repair: Substitute::Original,
        }
    }
}
