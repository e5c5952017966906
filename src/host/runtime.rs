//! The way into asynchronous code from a thread that has no executor.

use crate::domain::{Context, Result};

/// Awaits a future on the calling thread.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .or_failed("cannot start a runtime")?;
    runtime.block_on(work)
}
