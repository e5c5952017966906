//! The hash by which contents are named and compared.

use aws_lc_rs::digest::{SHA256, digest};

/// In hexadecimal.
pub fn sha256(contents: &[u8]) -> String {
    let hash = digest(&SHA256, contents);
    let bytes = hash.as_ref().iter();
    bytes.map(|byte| format!("{byte:02x}")).collect()
}
