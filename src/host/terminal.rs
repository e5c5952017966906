//! What the screen needs from the operating system beyond drawing.

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Signal, getpgrp, getpid, kill_process};
use rustix::termios::{LocalModes, tcgetattr, tcgetpgrp};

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

/// Whether we are the terminal's foreground job, to all of which it sends Ctrl-C and Ctrl-Z.
pub fn is_ours() -> bool {
    let terminal = std::fs::File::open("/dev/tty");
    terminal.is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp()))
}

/// Whether another program draws on the terminal that standard error goes to, and would have a
/// line of ours land in the middle of its screen.
pub fn is_drawn_on() -> bool {
    tcgetattr(std::io::stderr()).is_ok_and(|it| !it.local_modes.contains(LocalModes::ICANON))
}
