//! A crash loses no finished step, and no call ever runs twice.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn resuming_from_every_prefix_ends_as_the_whole_run_did() {
    let project = Project::todo("a\nb\n");
    let replies = [
        shell("echo ran >> ../calls; echo a > todo.txt"),
        todo("a\nb\nc\n"),
        say("Done."),
        todo(""),
        todo(""),
    ];
    let whole = project.run(
        &replies,
        &[&UNCONFINED[..], &["--verify", TODO, "--ratchet", "strict"]].concat(),
    );
    let (journal, path) = (project.journal(&whole), project.journal_path(&whole));
    let lines: Vec<_> = journal.lines().collect();

    // The header, the spec and the model are written before a run can be named.
    for kept in 3..lines.len() {
        let events: Vec<Value> = lines[..kept]
            .iter()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        let last_change = events
            .iter()
            .rfind(|event| event["kind"] == "changed")
            .map(|event| &event["data"]["changes"][0]["after"]["blob"]);
        let content = last_change.map(|blob| {
            project.sh(&format!(
                "git --git-dir $(echo ../data/checkpoints/*/store.git) cat-file -p {blob}"
            ))
        });
        project.write("todo.txt", content.unwrap_or("a\nb\n".into()));
        project.write("../calls", "");
        project.write(&path, lines[..kept].join("\n") + "\n" + &lines[kept][..10]);

        let resumed = project.json(&["resume", id(&whole)]);
        let count = |kind: &str| events.iter().filter(|event| event["kind"] == kind).count();
        assert_eq!(
            project.read("../calls"),
            if count("call_started") == 0 {
                "ran\n"
            } else {
                ""
            },
            "after {kept} lines"
        );
        assert_eq!(resumed["reason"], "goal_met", "after {kept} lines");
        match count("call_started") > count("call_finished") {
            true => assert_eq!(
                resumed.to_string().matches("outcome is unknown").count(),
                1,
                "after {kept} lines"
            ),
            false => assert_eq!(resumed["steps"], whole["steps"], "after {kept} lines"),
        }
    }
}

#[test]
fn a_hundred_kills_lose_no_finished_step() {
    let (project, mut random) = (Project::with(&[]), fastrand::Rng::with_seed(14));
    let script = project.script(
        &(0..20_000)
            .map(|at| write("count", &at.to_string()))
            .collect::<Vec<_>>(),
    );
    let mut earlier = Value::Null;
    for kill in 0..100 {
        let fresh = [
            "run",
            "Count.",
            "-m",
            &script,
            "--max-steps",
            "20000",
            "--context",
            "4000",
        ];
        let args: &[&str] = if kill % 5 == 0 {
            &fresh
        } else {
            &["resume", "last"]
        };
        let mut child = project
            .command(BINARY, args)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut printed = BufReader::new(child.stderr.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let started = printed
            .by_ref()
            .filter_map(|line| line.strip_prefix("step ")?.parse::<usize>().ok())
            .nth(random.usize(..3))
            .unwrap();
        (0..random.u32(..200_000)).for_each(|_| std::hint::spin_loop());
        child.kill().and_then(|()| child.wait()).unwrap();

        let replayed = project.json(&["replay", "last"]);
        let observed = each(&replayed, "observations/0");
        assert!(
            replayed["reason"].is_null() && observed.len() >= started - 1,
            "kill {kill}"
        );
        assert!(
            observed[..started - 1].iter().all(Value::is_string),
            "kill {kill}"
        );
        assert!(
            each(&replayed, "tool_calls/0/arguments/content")
                .iter()
                .enumerate()
                .all(|(at, content)| content.as_str().unwrap().parse() == Ok(at)),
            "kill {kill}"
        );
        assert!(kill % 5 == 0 || id(&replayed) == id(&earlier));
        earlier = replayed;
    }
}

#[test]
fn a_torn_line_is_reported_and_an_unknown_event_is_viewed_but_not_resumed() {
    let project = Project::todo("a\n");
    let run = project.run(&[todo("b\n")], &["--max-steps", "1"]);
    let unknown = json!({"seq": 99, "at": 1, "kind": "from_the_future", "data": {}});
    project.write(
        &project.journal_path(&run),
        format!("{}{unknown}\n{{\"seq\":100,\"a", project.journal(&run)),
    );
    let replayed = project.cli(&["replay", "last", "--json"]);
    assert_eq!(replayed.result(), run);
    ["torn", "1 event unknown"]
        .iter()
        .for_each(|words| shows(&replayed.err, words));
    project
        .cli(&["resume", "last"])
        .refused(&["cannot read", "upgrade"]);
}

#[test]
fn a_disk_that_takes_no_more_ends_the_run_with_error_and_whole_files() {
    let project = Project::todo("whole\n");
    let script = project.script(&[todo("still whole\n"), todo(&"x".repeat(300_000))]);
    // A limit on file size makes writes fail as a full disk does, and needs no privileges.
    let limited = [
        "-c",
        "trap '' XFSZ; ulimit -f 128; exec \"$@\"",
        "sh",
        BINARY,
        "run",
        "Go.",
        "-m",
        &script,
        "--json",
    ];
    let ran = Ran::of(&mut project.command("/bin/sh", &limited));
    assert_eq!(
        (
            ran.code,
            &ran.result()["reason"],
            project.sh("ls -A; cat todo.txt")
        ),
        (4, &json!("error"), "todo.txt\nstill whole\n".into())
    );
}
