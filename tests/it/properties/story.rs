//! Generated runs: a scripted model works on a to-do list, and the gate wants that list empty.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Project, Reply, RunResult, TODO, read, say, shell, todo, together, write};

/// Every file that a story can change.
pub const FILES: [&str; 2] = ["todo.txt", "notes.txt"];
/// Prints a checksum of those files.
pub const CHECKSUM: &str = "tail -n +1 todo.txt notes.txt | cksum";

#[derive(Clone, Debug)]
pub struct Story {
    /// The items on the list at the start.
    items: usize,
    moves: Vec<Move>,
    ratchet: &'static str,
    verify_when: &'static str,
    red_team: u32,
    max_steps: usize,
}

/// One reply of the model. A number is how many items it leaves on the list.
#[derive(Clone, Debug)]
enum Move {
    ClaimDone,
    Write(usize),
    WriteByShell(usize),
    /// Two calls in one reply, of which the first makes the gate green for a moment.
    EmptyThenWrite(usize),
    TakeNote(u8),
    Read,
    ReadMissingFile,
    SayNothing,
    ReportDryRound,
}

pub fn stories() -> impl Strategy<Value = Story> {
    let parts = (
        0..3usize,
        prop::collection::vec(moves(), 0..10),
        select(&["strict", "patient", "off"][..]),
        select(&["change", "finish"][..]),
        select(&[0, 0, 0, 1][..]),
        1..12usize,
    );
    parts.prop_map(
        |(items, moves, ratchet, verify_when, red_team, max_steps)| Story {
            items,
            moves,
            ratchet,
            verify_when,
            red_team,
            max_steps,
        },
    )
}

fn moves() -> impl Strategy<Value = Move> {
    prop_oneof![
        3 => Just(Move::ClaimDone),
        5 => (0..4usize).prop_map(Move::Write),
        2 => (0..4usize).prop_map(Move::WriteByShell),
        1 => (0..4usize).prop_map(Move::EmptyThenWrite),
        2 => (0..3u8).prop_map(Move::TakeNote),
        1 => Just(Move::Read),
        1 => Just(Move::ReadMissingFile),
        1 => Just(Move::SayNothing),
        1 => Just(Move::ReportDryRound),
    ]
}

impl Story {
    /// The files as they are before the run.
    pub fn project(&self) -> Project {
        Project::with(&[("todo.txt", &list(self.items)), ("notes.txt", "")])
    }

    /// Each run of the gate adds the checksum of the files that it saw to `../seen`.
    pub fn play(&self, project: &Project) -> RunResult {
        let replies: Vec<Reply> = self.moves.iter().map(Move::reply).collect();
        project
            .run_script(&replies)
            .unconfined()
            .gate(&format!("{CHECKSUM} >> ../seen; {TODO}"))
            .option("--ratchet", self.ratchet)
            .option("--verify-when", self.verify_when)
            .option("--red-team", &self.red_team.to_string())
            .option("--max-steps", &self.max_steps.to_string())
            .result()
    }
}

impl Move {
    fn reply(&self) -> Reply {
        match *self {
            Self::ClaimDone => say("All done."),
            Self::Write(items) => todo(&list(items)),
            Self::WriteByShell(items) => shell(&format!("printf '{}' > todo.txt", list(items))),
            Self::EmptyThenWrite(items) => together(&[todo(""), todo(&list(items))]),
            Self::TakeNote(note) => write("notes.txt", &note.to_string()),
            Self::Read => read("todo.txt"),
            Self::ReadMissingFile => read("missing.txt"),
            Self::SayNothing => say(""),
            Self::ReportDryRound => say("<dry/>"),
        }
    }
}

fn list(items: usize) -> String {
    "item\n".repeat(items)
}
