//! The machine: processes, the sandbox, secrets and folders. All platform code lives here.

mod dirs;
pub mod fs;
mod process;
pub mod sandbox;
mod secrets;
#[cfg(feature = "tui")]
pub mod terminal;

pub use dirs::{Dirs, folder_of, home};
pub use process::{Job, Output, find_program};
pub use secrets::{REDACTED, Secrets};

/// Milliseconds since 1970.
pub fn now_ms() -> u64 {
    std::time::UNIX_EPOCH
        .elapsed()
        .map_or(0, |since| since.as_millis() as u64)
}

/// Awaits a future on the calling thread.
pub fn block_on<T>(
    work: impl Future<Output = crate::domain::Result<T>>,
) -> crate::domain::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    crate::domain::Context::or_failed(runtime, "cannot start a runtime")?.block_on(work)
}

/// An environment variable that is set to something.
pub fn var(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

/// Calls `handler` on another thread for each SIGINT, SIGTERM or SIGHUP, which then no longer end the process.
#[cfg(feature = "tui")]
pub fn on_termination(handler: impl Fn() + Send + 'static) -> std::io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    let (mut interrupt, mut terminate, mut hangup) = {
        let _entered = runtime.enter();
        (
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
            signal(SignalKind::hangup())?,
        )
    };
    std::thread::spawn(move || {
        runtime.block_on(async {
            loop {
                tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
                handler();
            }
        })
    });
    Ok(())
}
