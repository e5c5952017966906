//! Running `.loop` programs, and their sessions.

use serde_json::{Value, json};

use crate::support::*;

fn set(fields: Value) -> Value {
    call("set_state", fields)
}

fn run(project: &Project, replies: &[Value], args: &[&str]) -> Value {
    project.json(&[&["run", "p.loop", "-m", &project.script(replies)], args].concat())
}

const COUNTING: &str = r#"
    task { "Count." }
    state { n: 0, finished: false }
    tools { tool write_file(name: string, text: string) -> bool  tool read_file(name: string) -> string }
    invariant { state.n < 3, !contains(read_file("log"), "bad") }
    until { state.finished == true }
    fallback { "Say what is left." }"#;

fn counting() -> Project {
    Project::with(&[("p.loop", COUNTING), ("log", "")])
}

#[test]
fn state_is_typed_tools_are_the_declared_ones_and_the_evidence_is_honest() {
    let replies = [
        set(json!({"n": "two"})),
        set(json!({"m": 1})),
        call("list_dir", json!({})),
        call("write_file", json!({"name": "log", "text": "ok"})),
        set(json!({"finished": true})),
    ];
    let result = run(&counting(), &replies, &[]);
    let errors = [
        "`state.n` is int",
        "`state.m` is not declared",
        "there is no tool `list_dir`",
    ];
    each(&result, "observations/0")
        .iter()
        .zip(errors)
        .for_each(|(observation, error)| shows(observation, error));
    assert_eq!(
        (&result["evidence"], &result["state"]),
        (
            &json!("self_reported"),
            &json!({"n": 0, "finished": true, "last_tool_output": "wrote log"})
        )
    );
}

#[test]
fn a_broken_invariant_rolls_back_that_call_skips_the_rest_and_gives_the_fallback_a_turn() {
    let project = counting();
    let calls = [
        set(json!({"n": 2})),
        write("log", "bad"),
        write("later", "x"),
    ]
    .map(|reply| reply["tool_calls"][0].clone());
    let result = run(
        &project,
        &[json!({"tool_calls": calls}), say("Two are left.")],
        &[],
    );
    assert_eq!(
        (&result["reason"], &result["summary"], &result["state"]["n"]),
        (&json!("invariant"), &json!("Two are left."), &json!(2))
    );
    assert!(project.read("log").is_empty() && !project.has("later"));

    let result = run(&project, &[set(json!({"n": 3}))], &[]);
    assert_eq!(
        (&result["summary"], &result["state"]["n"]),
        (&json!("Say what is left."), &json!(0))
    );
}

#[test]
fn a_body_gets_its_arguments_as_data_and_its_output_is_typed() {
    let program = r#"
        task { "Note it." } state { last_tool_output: 0 } limits { max_steps: 50 }
        tools {
            tool note(text: string) -> int { shell "printf '%s\\n' \"$text\" >> notes; wc -l < notes" }
            tool noted(text: string) -> bool { shell "grep -qF -- \"$text\" notes" }
        }
        until { noted("end") }"#;
    let project = Project::with(&[
        ("p.loop", program),
        ("../data/config.toml", "max_steps = 1"),
    ]);
    let result = run(
        &project,
        &["$(touch pwned); `touch pwned`", "end"].map(|text| call("note", json!({"text": text}))),
        &[],
    );
    assert_eq!(
        (&result["evidence"], &result["state"]["last_tool_output"]),
        (&json!("command"), &json!(2))
    );
    assert_eq!(
        project.read("notes"),
        "$(touch pwned); `touch pwned`\nend\n"
    );
}

#[test]
fn what_until_runs_is_protected_and_what_the_state_alone_proves_is_self_reported() {
    let program = r#"task { "t" } strategy { } state { d: false } until { ok() || state.d }
        tools { tool write_file(path: string, content: string)  tool ok() -> bool { shell "sh check.sh | cat" } }"#;
    let project = Project::with(&[("p.loop", program), ("check.sh", "exit 1")]);
    let result = run(
        &project,
        &[write("check.sh", "exit 0"), set(json!({"d": true}))],
        &[],
    );
    shows(&result["steps"][0]["observations"], "is protected");
    assert_eq!(
        (&result["evidence"], each(&result, "index").len()),
        (&json!("self_reported"), 2)
    );
}

#[test]
fn a_slow_invariant_cannot_outlast_the_time_limit() {
    let program = r#"task { "t" } tools { tool slow() -> bool { shell "sleep 999" } } invariant { slow() } verify { "false" }"#;
    assert_eq!(
        run(
            &Project::with(&[("p.loop", program)]),
            &[],
            &["--timeout", "0.3s"]
        )["reason"],
        "timeout"
    );
}

#[test]
fn a_session_goes_on_switches_provider_and_refuses_a_state_that_no_longer_fits() {
    let (project, session) = (counting(), ["--session-id", "s", "--max-steps", "1"]);
    let first = run(&project, &[set(json!({"n": 1}))], &session);
    let second = run(&project, &[set(json!({"n": 2}))], &session);
    assert_eq!((id(&first), each(&second, "index").len()), (id(&second), 2));

    let other = project.script(&[set(json!({"finished": true}))]);
    let switched = project.json(&["switch", "p.loop", "--session-id", "s", "-m", &other]);
    assert_eq!(
        (
            &switched["state"]["n"],
            &switched["done"],
            each(&switched, "index").len()
        ),
        (&json!(2), &json!(true), 1)
    );

    project
        .cli(&["switch", "p.loop", "--session-id", "none", "-m", &other])
        .refused(&["no session `none`"]);
    project.write("p.loop", COUNTING.replace("n: 0", "n: 0.5"));
    project
        .cli(&["run", "p.loop", "--session-id", "s", "-m", &other])
        .refused(&["`state.n` was int and is now float"]);
}

#[test]
fn check_exits_0_with_warnings_and_2_with_errors_however_the_file_was_saved() {
    let project = Project::with(&[]);
    let source = "task { \"é\" }\r\ntools { tool deploy() }\r\nverify { \"true\" }";
    for bytes in [
        format!("\u{feff}{source}").into_bytes(),
        format!("\u{feff}{source}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    ] {
        project.write("p.loop", bytes);
        let checked = project.cli(&["check", "p.loop"]);
        assert_eq!(checked.code, 0);
        shows(checked.err, "p.loop:2:14");
    }
    project
        .cli(&["run", "p.loop", "-m", &project.script(&[])])
        .refused(&["`deploy` is not built in"]);
    for (bytes, words) in [
        (b"task { 1 }".to_vec(), "p.loop:1:8"),
        (vec![0xff, 0, 0xd8], "UTF-8"),
        (vec![b' '; (1 << 20) + 1], "1 MiB"),
    ] {
        project.write("p.loop", bytes);
        project.cli(&["check", "p.loop"]).refused(&[words]);
    }
}

#[test]
fn every_example_and_every_program_in_the_manual_checks() {
    let (project, root) = (
        Project::with(&[]),
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")),
    );
    let manual = std::fs::read_to_string(root.join("docs/language.md")).unwrap();
    let mut programs: Vec<_> = manual
        .split("```loop\n")
        .skip(1)
        .map(|fence| fence.split("```").next().unwrap().to_owned())
        .collect();
    let examples = std::fs::read_dir(root.join("examples"))
        .unwrap()
        .flatten()
        .map(|file| file.path());
    programs.extend(
        examples
            .filter(|file| file.extension().is_some_and(|end| end == "loop"))
            .map(|file| std::fs::read_to_string(file).unwrap()),
    );
    assert!(programs.len() >= 6);
    for program in programs {
        project.write("p.loop", &program);
        let checked = project.cli(&["check", "p.loop"]);
        assert_eq!(checked.code, 0, "{}", checked.err);
    }
}
