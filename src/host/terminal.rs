//! What the screen needs from the operating system beyond drawing.

use std::io::Write;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Signal, getpgrp, getpid, kill_process};
use rustix::termios::{LocalModes, OptionalActions, Termios, tcgetattr, tcgetpgrp, tcsetattr};

use crate::domain::LogFailure;

/// Turns off the reports of the mouse, the focus, pastes and whole keys, and brings back the first
/// screen and its cursor.
const LEAVE_FULL_SCREEN: &str = "\x1b[?1000;1002;1003;1004;1006;2004l\x1b[<u\x1b[?1049l\x1b[?25h\n";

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

/// For a child that may die while it has the terminal in a mode of its own.
pub struct SavedModes(Option<Termios>);

impl SavedModes {
    pub fn of_the_terminal() -> Self {
        Self(tcgetattr(std::io::stdout()).ok())
    }

    /// Does nothing after a child that has tidied up.
    pub fn restore(&self) {
        let mut terminal = std::io::stdout();
        if let Some(saved) = &self.0
            && tcgetattr(&terminal).is_ok_and(|now| now.local_modes != saved.local_modes)
            && is_ours()
        {
            tcsetattr(&terminal, OptionalActions::Flush, saved).or_log("restore the terminal");
            let written = terminal.write_all(LEAVE_FULL_SCREEN.as_bytes());
            written
                .and_then(|()| terminal.flush())
                .or_log("leave the full screen");
        }
    }
}
