//! The children that are no job of a run, and are meant to outlive us.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use process_wrap::std::{CommandWrap, ProcessSession};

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

/// Has the person's `$BROWSER`, or else their desktop, open an address.
pub fn open_in_browser(address: &str) -> io::Result<()> {
    let desktop = if cfg!(target_os = "macos") {
        "open"
    } else {
        "xdg-open"
    };
    let launcher = crate::host::var("BROWSER").unwrap_or(desktop.to_owned());
    start_detached(&launcher, address).map(drop)
}

/// What has become of a second process of ours.
pub enum Detached {
    /// It has printed this line, and goes on.
    Going(String),
    /// It has ended without printing one.
    Refused { status: Option<i32>, stderr: String },
}

/// Starts this program again in a session of its own, so that closing the terminal does not end it.
pub fn start_ourselves_detached(arguments: &[OsString]) -> io::Result<Detached> {
    let (first_line, stdout) = io::pipe()?;
    let mut stderr = tempfile::tempfile()?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments).stdin(Stdio::null());
    command.stdout(stdout).stderr(stderr.try_clone()?);
    let mut child = CommandWrap::from(command).wrap(ProcessSession).spawn()?;

    if let Some(line) = BufReader::new(first_line).lines().next() {
        return Ok(Detached::Going(line?));
    }
    let status = child.wait()?.code();
    stderr.rewind()?;
    let stderr = io::read_to_string(stderr)?;
    Ok(Detached::Refused { status, stderr })
}
