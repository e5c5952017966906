//! Stands in for the runtime in a build without the `wasm` feature. No module gets past it.

use super::job::{Exited, Failure, Job};
use crate::domain::{Error, Result};

pub enum Command {}

pub fn check_is_built_in() -> Result<()> {
    Err(absence())
}

fn absence() -> Error {
    Error::input("this build cannot run WebAssembly").help("build it with the cargo feature `wasm`")
}

impl Command {
    pub fn compile(_bytes: &[u8]) -> Result<Self> {
        Err(absence())
    }

    pub async fn run(&self, _job: Job<'_>) -> Result<Result<Exited, Failure>> {
        match *self {}
    }
}
