//! The one kind of child that is no job of a run, and is meant to outlive us.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Starts a server on this machine, in a group of its own so that Ctrl-C does not reach it.
pub fn start_detached(program: &str, argument: &str) -> io::Result<Child> {
    Command::new(program)
        .arg(argument)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}
