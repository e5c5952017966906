//! Assertions on text meant for people, and waiting for other processes.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

/// Long enough for a machine that is busy with builds. Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Asserts that the text holds these words.
#[track_caller]
pub fn shows(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "`{words}` is not in:\n{text}");
}

/// Asserts that the text holds each of these phrases.
#[track_caller]
pub fn shows_all(text: &str, phrases: &[&str]) {
    for words in phrases {
        shows(text, words);
    }
}

/// Asserts that the text does not hold these words.
#[track_caller]
pub fn lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "`{words}` is in:\n{text}");
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn until(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !happened() {
        assert!(Instant::now() < deadline, "{what} never happened");
        std::thread::park_timeout(POLL_INTERVAL);
    }
}

/// Whether the process runs. A zombie does not count, since a container may never reap it.
pub fn is_alive(pid: &str) -> bool {
    let pid = pid.trim();
    match Command::new("ps").args(["-o", "stat=", "-p", pid]).output() {
        Ok(listing) => {
            let state = listing.stdout.trim_ascii();
            !state.is_empty() && !state.starts_with(b"Z")
        }
        // Slim Linux images have no `ps`. There, a zombie's command line is empty.
        Err(_) => fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty()),
    }
}
