//! No save of the person's is lost, whenever they make it, and done is about the final files.
//!
//! The person gets a turn while the model thinks, in the middle of each of its commands, and in
//! the middle of each run of the gate, after the files have been read.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;

use super::holds_for_all;
use crate::support::server::{Server, chat, status};
use crate::support::{Project, Reply, read, say, shell, write};

const FILES: [&str; 3] = ["m.py", "test_m.py", "other.py"];
const CHECKSUM: &str = "cat m.py test_m.py other.py | cksum";

/// Takes the person's next turn, which may be to add a line to a file.
const PERSON: &str = r#"
echo >> ../turns
turn=$(($(wc -l < ../turns)))
file=$(sed -n "${turn}p" ../plan)
if [ -n "$file" ]; then
    echo "saved in turn $turn." | tee -a ../saves >> "$file"
fi
"#;

#[derive(Clone, Debug)]
enum Move {
    Read(&'static str),
    /// Replaces the source with this many failures.
    Write(usize),
    /// Adds a failure, so that the step is reverted.
    BreakByCommand,
    HarmlessCommand,
    AddTestByCommand,
    ClaimDone,
}

fn moves() -> impl Strategy<Value = Move> {
    prop_oneof![
        1 => select(&FILES[..]).prop_map(Move::Read),
        4 => select(&[0, 0, 1, 3][..]).prop_map(Move::Write),
        2 => Just(Move::BreakByCommand),
        1 => Just(Move::HarmlessCommand),
        1 => Just(Move::AddTestByCommand),
        2 => Just(Move::ClaimDone),
    ]
}

impl Move {
    fn reply(&self) -> Reply {
        let with_the_person = |command| shell(&format!("sh ../person; {command}"));
        match *self {
            Self::Read(path) => read(path),
            Self::Write(failures) => write("m.py", &"fails\n".repeat(failures)),
            Self::BreakByCommand => with_the_person("echo fails >> m.py"),
            Self::HarmlessCommand => with_the_person("true"),
            Self::AddTestByCommand => with_the_person("echo added >> test_m.py"),
            Self::ClaimDone => say("Done."),
        }
    }
}

#[test]
fn a_save_at_any_moment_stays_or_is_named_and_comes_back_or_was_read_by_the_model() {
    let saves = prop::collection::vec(prop::option::weighted(0.3, select(&FILES[..])), 24);
    let stories = (prop::collection::vec(moves(), 1..7), saves);
    let (done_runs, rescues) = (Cell::new(0), Cell::new(0));

    holds_for_all(stories, 48, |(moves, saves)| {
        let project = Project::with(&[("m.py", "fails\nfails\n"), ("test_m.py", "first\n")]);
        project.write("other.py", "");
        project.write("../person", PERSON);
        let plan: Vec<_> = saves.iter().map(|file| file.unwrap_or("")).collect();
        project.write("../plan", plan.join("\n"));
        let server = model_with_a_person_beside_it(&project, &moves);
        let project = project.served_by(&server);
        let gate = format!(
            "{CHECKSUM} >> ../seen; n=$(grep -c fails m.py); sh ../person; \
             echo SPINLOOP_FAILS=$n; test $n = 0"
        );
        let run = project.run_model("litellm:m").unconfined().gate(&gate);

        let result = run.flags("--ratchet strict --max-steps 11").result();

        if result.done {
            let checksum = project.sh(CHECKSUM);
            assert!(
                project.read("../seen").contains(&checksum),
                "done on unseen files"
            );
            done_runs.set(done_runs.get() + 1);
        }
        let mut accounted_for = project.sh("cat *");
        // What the model has read, it may knowingly replace.
        accounted_for += &server.asked().last().unwrap().text;
        if !result.displaced.is_empty() {
            project.spinloop("restore last --displaced").succeeds();
            accounted_for += &project.sh("cat *");
            rescues.set(rescues.get() + 1);
        }
        for save in project.sh("touch ../saves; cat ../saves").lines() {
            assert!(accounted_for.contains(save), "lost: {save}");
        }
    });

    assert!(done_runs.get() >= 10, "only {} were done", done_runs.get());
    assert!(rescues.get() >= 10, "only {} had a rescue", rescues.get());
}

/// After its moves, the model reads the source, mends it and stops.
fn model_with_a_person_beside_it(project: &Project, moves: &[Move]) -> Server {
    let mut persons_turn = project.command("sh", &["../person"]);
    let mend = [read("m.py"), write("m.py", "")];
    let replies: Vec<_> = moves.iter().map(Move::reply).chain(mend).collect();
    let mut replies = replies.into_iter();
    Server::new(move |request| {
        if request.text.is_empty() {
            return status(404, "", "{}");
        }
        assert!(persons_turn.status().unwrap().success());
        chat(&replies.next().unwrap_or_else(|| say("Done.")))
    })
}
