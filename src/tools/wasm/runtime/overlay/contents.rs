//! The bytes behind an open file.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::rc::Rc;

use super::{Kind, Status};

pub enum Contents {
    /// It is read as far as the module asks, so it may be of any size.
    Disk(File),
    Memory(Buffer),
}

/// A file in memory. Its clones are the same file, so a descriptor follows it through a rename.
#[derive(Clone, Default)]
pub struct Buffer(Rc<RefCell<Vec<u8>>>);

impl Contents {
    pub fn status(&self) -> io::Result<Status> {
        match self {
            Self::Disk(file) => {
                let metadata = file.metadata()?;
                Ok(Status {
                    kind: Kind::File,
                    size: metadata.len(),
                    modified: metadata.modified()?,
                })
            }
            Self::Memory(buffer) => Ok(Status::unsaved(Kind::File, buffer.len())),
        }
    }

    /// Returns how many bytes it has read.
    pub fn read_at(&self, offset: u64, into: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Disk(file) => file.read_at(into, offset),
            Self::Memory(Buffer(bytes)) => {
                let bytes = bytes.borrow();
                let mut rest = bytes.get(offset as usize..).unwrap_or_default();
                io::Read::read(&mut rest, into)
            }
        }
    }
}

impl From<Vec<u8>> for Buffer {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Rc::new(RefCell::new(bytes)))
    }
}

/// Only the overlay changes a buffer, because it counts what is written.
impl Buffer {
    pub fn len(&self) -> u64 {
        self.0.borrow().len() as u64
    }

    pub(super) fn resize(&self, size: usize) {
        self.0.borrow_mut().resize(size, 0);
    }

    /// The buffer is long enough already.
    pub(super) fn overwrite(&self, offset: usize, bytes: &[u8]) {
        self.0.borrow_mut()[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub(super) fn take(&self) -> Vec<u8> {
        self.0.take()
    }
}
