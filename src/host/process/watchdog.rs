//! Ends a child's session when we die, however we die.
//!
//! After `kill -9` no code of ours runs. But the system closes our pipes, so a small shell waits at
//! the other end of one, and does what we no longer can.

use std::io::{self, PipeWriter, Write};
use std::process::Stdio;

use tokio::process::{Child, Command};

/// It reads the leader's id, and then waits for the pipe to close. Where there is a `/proc`, it
/// also finds what has left the leader's group: the fourth field after the name is the session.
const SCRIPT: &str = r#"
read -r leader || exit
read -r _
kill -9 "-$leader"
for process in /proc/[0-9]*; do
    read -r stat <"$process/stat" || continue
    set -- ${stat##*) }
    if [ "$4" = "$leader" ]; then kill -9 "${process#/proc/}"; fi
done
"#;

/// Dropping it calls the watch off.
pub(super) struct Watchdog {
    // Fields are dropped in order, so the shell is killed before it sees the pipe close.
    _shell: Child,
    pipe: PipeWriter,
}

impl Watchdog {
    /// It starts before the child does, which leaves that unwatched for only an instant.
    pub fn start() -> io::Result<Self> {
        let (reader, pipe) = io::pipe()?;
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .env_clear()
            .current_dir("/")
            .stdin(reader)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // A signal to our whole group must not take it along.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        Ok(Self {
            _shell: shell,
            pipe,
        })
    }

    pub fn watch(&mut self, leader: u32) -> io::Result<()> {
        self.pipe.write_all(format!("{leader}\n").as_bytes())
    }
}
