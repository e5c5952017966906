//! Ends everything that a child has started.
//!
//! Each child leads a session and a process group of its own, both of which have its id.

use std::fs;
use std::path::Path;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

pub(super) struct Session {
    leader: Pid,
}

impl Session {
    pub fn led_by(id: u32) -> Option<Self> {
        let leader = Pid::from_raw(i32::try_from(id).ok()?)?;
        Some(Self { leader })
    }

    /// Ends the leader and whatever is still in its group.
    pub fn kill_group(&self) {
        log_failed_kill(self.leader, kill_process_group(self.leader, Signal::KILL));
    }

    /// Also ends the processes that have left the group. This reads all of `/proc`; on a system
    /// without one there is no telling, and only the group ends.
    pub fn kill_all(&self) {
        for descendant in self.descendants() {
            log_failed_kill(descendant, kill_process(descendant, Signal::KILL));
        }
        self.kill_group();
    }

    /// The processes in the session, and their children of every generation.
    fn descendants(&self) -> Vec<Pid> {
        let leader = self.leader.as_raw_nonzero().get();
        let mut strangers = all_processes();
        strangers.retain(|process| process.id != leader);

        let mut family = vec![leader];
        while let Some(position) = strangers
            .iter()
            .position(|process| process.session == leader || family.contains(&process.parent))
        {
            family.push(strangers.swap_remove(position).id);
        }
        let without_leader = family.into_iter().skip(1);
        without_leader.filter_map(Pid::from_raw).collect()
    }
}

fn log_failed_kill(target: Pid, result: Result<(), Errno>) {
    match result {
        // A process that has already ended is what we wanted.
        Ok(()) | Err(Errno::SRCH) => {}
        Err(cause) => log::warn!("could not end process {target:?}: {cause}"),
    }
}

/// A process's place among the others.
struct Lineage {
    id: i32,
    parent: i32,
    session: i32,
}

fn all_processes() -> Vec<Lineage> {
    let Ok(entries) = fs::read_dir("/proc") else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter_map(|entry| read_lineage(&entry.path()))
        .collect()
}

/// `None` for a folder of `/proc` that is no process, or whose process has just ended.
fn read_lineage(folder: &Path) -> Option<Lineage> {
    let id = folder.file_name()?.to_str()?.parse().ok()?;
    let stat = fs::read_to_string(folder.join("stat")).ok()?;
    // The program's name stands in parentheses, and may itself hold any character.
    let (_, after_name) = stat.rsplit_once(')')?;
    let fields: Vec<&str> = after_name.split_whitespace().collect();
    let [_state, parent, _group, session, ..] = fields[..] else {
        return None;
    };
    Some(Lineage {
        id,
        parent: parent.parse().ok()?,
        session: session.parse().ok()?,
    })
}
