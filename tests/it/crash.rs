//! A crash loses no finished step, and no call ever runs twice.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{
    BINARY, Background, Invocation, Journal, Output, Project, Reason, RunResult, TODO, say, shell,
    shows, todo, write,
};

const FIRST_TODO: &str = "a\nb\n";

/// The header, the spec and the model are written before a run can be named.
const LINES_BEFORE_A_RUN_EXISTS: usize = 3;

#[test]
fn resuming_from_every_prefix_ends_as_the_whole_run_did() {
    let project = Project::todo(FIRST_TODO);
    let replies = [
        shell("echo ran >> ../calls; echo a > todo.txt"),
        todo("a\nb\nc\n"),
        say("Done."),
        todo(""),
        todo(""),
    ];
    let run = project.run_script(&replies).unconfined().gate(TODO);
    let whole = run.flags("--ratchet strict").result();
    let text = project.journal_text(&whole.run);
    let lines: Vec<_> = text.split_inclusive('\n').collect();

    for kept in LINES_BEFORE_A_RUN_EXISTS..lines.len() {
        let torn = lines[..kept].concat() + &lines[kept][..10];
        let journal = Journal::parse(&torn);
        project.replace_journal(&whole.run, &torn);
        project.write("todo.txt", todo_as_recorded(&project, &journal));
        project.write("../calls", "");

        let resumed = project.spinloop("resume").arg(&whole.run).result();

        let place = format!("after {kept} lines");
        let calls_started = journal.count("call_started");
        let calls_made_now = if calls_started == 0 { "ran\n" } else { "" };
        assert_eq!(project.read("../calls"), calls_made_now, "{place}");
        assert_eq!(resumed.reason, Some(Reason::GoalMet), "{place}");
        if calls_started > journal.count("call_finished") {
            assert_eq!(unknown_outcomes(&resumed), 1, "{place}");
        } else {
            assert_eq!(resumed.steps, whole.steps, "{place}");
        }
    }
}

/// What `todo.txt` held when the journal's last line was written.
fn todo_as_recorded(project: &Project, journal: &Journal) -> String {
    let Some(change) = journal.changes().pop() else {
        return FIRST_TODO.to_owned();
    };
    let blob = change.after.unwrap().blob;
    project.sh(&format!(
        "git --git-dir ../data/checkpoints/*/store.git cat-file -p {blob}"
    ))
}

fn unknown_outcomes(result: &RunResult) -> usize {
    let observations = result.steps.iter().flat_map(|step| &step.observations);
    observations
        .filter(|text| text.contains("outcome is unknown"))
        .count()
}

#[test]
fn a_hundred_kills_lose_no_finished_step() {
    let project = Project::empty();
    let mut random = fastrand::Rng::with_seed(14);
    // No run gets through these: one that is not killed in time fills its pipe, and has to wait.
    let replies: Vec<_> = (1..=4000)
        .map(|number| write("count", &number.to_string()))
        .collect();
    let script = project.script(&replies);

    for _ in 0..20 {
        let run = project.run_model(&script);
        let run = run.flags("--max-steps 4000 --context 4000");
        let first = kill_and_replay(&project, run, &mut random);
        for _ in 0..4 {
            let resume = project.spinloop("resume last");
            let resumed = kill_and_replay(&project, resume, &mut random);
            assert_eq!(resumed.run, first.run);
        }
    }
}

/// Kills the run at a random moment in one of its next three steps, and checks what it left.
fn kill_and_replay(project: &Project, run: Invocation, random: &mut fastrand::Rng) -> RunResult {
    let mut command = run.into_command();
    let mut running = Background::start(command.stdout(Stdio::null()).stderr(Stdio::piped()));
    let mut printed = BufReader::new(running.child.stderr.take().unwrap()).lines();
    let last_started = printed
        .by_ref()
        .filter_map(|line| line.unwrap().strip_prefix("step ")?.parse::<usize>().ok())
        .nth(random.usize(..3))
        .unwrap();
    for _ in 0..random.u32(..200_000) {
        std::hint::spin_loop();
    }
    running.kill();

    let replayed = project.replay("last");
    assert_eq!(replayed.reason, None);
    for finished in 1..last_started {
        assert_eq!(replayed.step(finished).observations.len(), 1);
    }
    for (step, number) in replayed.steps.iter().zip(1..) {
        assert_eq!(step.argument("content"), format!("{number}"));
    }
    replayed
}

/// A finished run whose journal has gained this text at its end.
fn run_with_appended(project: &Project, text: &str) -> RunResult {
    let run = project.run_script(&[todo("b\n")]);
    let result = run.flags("--max-steps 1").result();
    project.replace_journal(&result.run, &(project.journal_text(&result.run) + text));
    result
}

fn event_from_the_future() -> String {
    let event = json!({"seq": 99, "at": 1, "kind": "from_the_future", "data": {}});
    format!("{event}\n")
}

#[test]
fn a_torn_last_line_is_skipped_and_reported() {
    let project = Project::empty();
    let result = run_with_appended(&project, r#"{"seq":100,"a"#);

    let replayed = project.spinloop("replay last --json").succeeds();

    assert_eq!(replayed.result(), result);
    shows(replayed.stderr, "torn");
}

#[test]
fn an_unknown_event_is_skipped_and_counted_by_a_viewer() {
    let project = Project::empty();
    let result = run_with_appended(&project, &event_from_the_future());

    let replayed = project.spinloop("replay last --json").succeeds();

    assert_eq!(replayed.result(), result);
    shows(replayed.stderr, "1 event unknown");
}

#[test]
fn a_run_with_an_unknown_event_is_not_resumed() {
    let project = Project::empty();
    run_with_appended(&project, &event_from_the_future());

    let resume = project.spinloop("resume last");

    resume.gets_refused(&["cannot read", "upgrade"]);
}

/// A run that stopped at its step limit, as a later version would have written it.
fn run_that_requires(project: &Project, entry: &str) -> RunResult {
    let result = run_with_appended(project, "");
    let requires = format!(r#""requires":["{entry}"]"#);
    let text = project.journal_text(&result.run);
    project.replace_journal(&result.run, &text.replace(r#""requires":[]"#, &requires));
    result
}

#[test]
fn a_run_that_requires_what_this_version_lacks_does_not_go_on() {
    let project = Project::empty();
    run_that_requires(&project, "time_travel");

    for command in ["resume last", "fork last --at 1"] {
        let going_on = project.spinloop(command);

        going_on.gets_refused(&["time_travel", "upgrade"]);
    }
}

#[test]
fn a_run_that_requires_what_this_version_lacks_still_replays() {
    let project = Project::empty();
    let result = run_that_requires(&project, "time_travel");

    assert_eq!(project.replay("last"), result);
}

#[test]
fn a_disk_that_takes_no_more_ends_the_run_with_an_error_and_whole_files() {
    let project = Project::todo("whole\n");
    let script = project.script(&[todo("still whole\n"), todo(&"x".repeat(300_000))]);
    // A limit on file size makes writes fail as a full disk does, and needs no privileges.
    let limit = r#"trap '' XFSZ; ulimit -f 128; exec "$@""#;
    let mut command = project.command("/bin/sh", &["-c", limit, "sh", BINARY]);

    let output = Output::of(command.args(["run", "Go.", "--json", "-m", &script]));

    assert_eq!(output.status, 4);
    assert_eq!(output.result().reason, Some(Reason::Error));
    assert_eq!(project.sh("ls -A"), "todo.txt\n");
    assert_eq!(project.read("todo.txt"), "still whole\n");
}
