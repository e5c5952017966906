//! What every file tool tells the model about a path that it cannot read.

use std::io::{self, ErrorKind};

pub fn unreadable(path: &str, cause: &io::Error) -> String {
    if cause.kind() == ErrorKind::NotFound {
        format!("{path} does not exist; list_dir shows what does")
    } else {
        format!("cannot read {path}: {cause}")
    }
}
