//! The signals that ask this process to end.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

#[derive(Clone, Copy)]
pub enum Termination {
    /// SIGINT, which to some programs only means to stop what they are doing.
    Interrupt,
    ForGood,
}

/// Calls `callback` on another thread for each SIGINT, SIGTERM or SIGHUP.
///
/// Once this has returned, those signals do not end the process.
pub fn on_termination(callback: impl Fn(Termination) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;

    // The listeners are registered here and not on the thread, so that no signal comes too early.
    let entered = runtime.enter();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    drop(entered);

    let listen = async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => callback(Termination::Interrupt),
                _ = terminate.recv() => callback(Termination::ForGood),
                _ = hangup.recv() => callback(Termination::ForGood),
            }
        }
    };
    std::thread::spawn(move || runtime.block_on(listen));
    Ok(())
}
