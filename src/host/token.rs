//! The secrets by which a loopback server of ours knows whom it serves.

use aws_lc_rs::constant_time::verify_slices_are_equal;

use crate::domain::{Context, Result};

const SECRET_BYTES: usize = 32;

pub fn random_secret() -> Result<String> {
    let mut bytes = [0; SECRET_BYTES];
    aws_lc_rs::rand::fill(&mut bytes).or_failed("cannot make a token")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// In a time that does not tell how much of it was right.
pub fn is_the_secret(offered: &str, secret: &str) -> bool {
    verify_slices_are_equal(offered.as_bytes(), secret.as_bytes()).is_ok()
}
