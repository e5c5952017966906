//! The way into asynchronous code from a thread that has no executor.

use tokio::runtime::{Builder, Runtime};

use crate::domain::{Context, Result};

/// One that works on whichever thread blocks on it, and starts none of its own.
pub fn new_runtime() -> Result<Runtime> {
    let runtime = Builder::new_current_thread().enable_all().build();
    runtime.or_failed("cannot start a runtime")
}

/// Awaits a future on the calling thread.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    new_runtime()?.block_on(work)
}
