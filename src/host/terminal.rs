//! What the screen needs from the operating system beyond drawing.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rustix::event::{PollFd, PollFlags, poll};

/// Blocks until the terminal has gone away.
pub fn wait_for_hangup() {
    let output = std::io::stdout();
    // With no events asked for, only a hang-up or an error ends the wait.
    while poll(&mut [PollFd::new(&output, PollFlags::empty())], None)
        == Err(rustix::io::Errno::INTR)
    {}
}

/// Stops this process as Ctrl-Z does, and returns when the shell continues it.
pub fn suspend() {
    let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::TSTP);
}

/// Starts a server that is meant to stay after we have gone.
pub fn start_detached(program: &str, argument: &str) -> std::io::Result<std::process::Child> {
    let mut command = Command::new(program);
    command
        .arg(argument)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    command.spawn()
}
