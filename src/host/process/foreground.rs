//! A child that the person works with: it has our terminal, our environment and all our rights.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::process::Command;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::domain::{Context, Error, LogFailure, Result};
use crate::host::terminal::{self, SavedModes};

/// A shell reports the end by a signal as this plus the signal's number.
const SIGNALLED: i32 = 128;
/// The time that it has to tidy up in, once it has been asked to end.
const GRACE: Duration = Duration::from_secs(5);
/// Ample for a signal to reach the thread that listens for it, and too short for a second key.
const SIGNAL_DELAY: Duration = Duration::from_millis(250);

pub struct Foreground {
    id: Pid,
    was_asked_to_end: AtomicBool,
    /// As the terminal was before it started.
    modes: SavedModes,
    ending: OnceLock<(ProgramEnding, Instant)>,
}

/// It displays as the rest of a sentence that begins with the program's name.
#[derive(Clone, Copy)]
pub enum ProgramEnding {
    Exited(i32),
    Signalled(i32),
}

impl Foreground {
    pub fn start(command: &[OsString], variables: &BTreeMap<String, String>) -> Result<Self> {
        let (program, arguments) = command.split_first().ok_or(Error::input("no command"))?;
        let modes = SavedModes::of_the_terminal();
        let child = Command::new(program)
            .args(arguments)
            .envs(variables)
            .spawn();
        let child = child.or_failed(format_args!("cannot start {}", program.display()))?;
        Ok(Self {
            id: Pid::from_child(&child),
            was_asked_to_end: AtomicBool::new(false),
            modes,
            ending: OnceLock::new(),
        })
    }

    /// Any thread may wait, and all learn the same.
    pub fn wait(&self) -> ProgramEnding {
        let (ending, _) = self.ending.get_or_init(|| {
            let ending = self.reap();
            self.modes.restore();
            (ending, Instant::now())
        });
        *ending
    }

    /// Whether a signal that reaches us now was sent while it ran. It may have died of it already.
    pub fn was_just_running(&self) -> bool {
        let ending = self.ending.get();
        ending.is_none_or(|(_, at)| at.elapsed() < SIGNAL_DELAY)
    }

    /// Asks it to end, and kills it if it has not after a while. The first caller waits that long.
    pub fn terminate(&self) {
        if !self.was_asked_to_end.swap(true, Ordering::Relaxed) {
            self.signal(Signal::TERM);
            std::thread::sleep(GRACE);
            self.signal(Signal::KILL);
        }
    }

    pub fn interrupt(&self) {
        self.signal(Signal::INT);
    }

    fn signal(&self, signal: Signal) {
        if self.ending.get().is_none() {
            kill_process(self.id, signal).or_log("signal the program");
        }
    }

    fn reap(&self) -> ProgramEnding {
        loop {
            let status = match waitpid(Some(self.id), WaitOptions::UNTRACED) {
                Ok(Some((_, status))) => status,
                Ok(None) | Err(Errno::INTR) => continue,
                // Whoever started us has had children reaped unseen, so it is gone.
                Err(_) => return ProgramEnding::Exited(0),
            };
            if let Some(code) = status.exit_status() {
                return ProgramEnding::Exited(code);
            }
            if let Some(signal) = status.terminating_signal() {
                return ProgramEnding::Signalled(signal);
            }
            // A full-screen program answers Ctrl-Z by stopping itself. The shell waits for us.
            if terminal::is_ours() {
                terminal::suspend();
                kill_process(self.id, Signal::CONT).or_log("continue the program");
            }
        }
    }
}

impl ProgramEnding {
    /// As a shell would report it.
    pub fn status(self) -> u8 {
        match self {
            Self::Exited(code) => code as u8,
            Self::Signalled(signal) => (SIGNALLED + signal) as u8,
        }
    }
}

impl fmt::Display for ProgramEnding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(formatter, "exited with status {code}"),
            Self::Signalled(signal) => write!(formatter, "was ended by signal {signal}"),
        }
    }
}
