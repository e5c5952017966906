//! What the screen needs from the operating system beyond drawing.

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Signal, getpid, kill_process};

use crate::domain::LogFailure;

/// Blocks until the terminal has gone away.
pub fn wait_for_hangup() {
    let terminal = std::io::stdout();
    // With no events asked for, only a hang-up, an error or a signal ends the wait.
    let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
    while poll(&mut watched, None) == Err(Errno::INTR) {}
}

/// Stops this process as Ctrl-Z does, and returns when the shell continues it.
pub fn suspend() {
    kill_process(getpid(), Signal::TSTP).or_log("suspend this process");
}
