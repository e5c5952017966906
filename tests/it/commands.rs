//! The result, the exit status, the tools, and bad input.

use serde_json::json;

use crate::support::*;

#[test]
fn a_loop_ends_when_its_gate_passes() {
    let project = Project::todo("a\nb\n");
    let script = project.script(&[
        read("todo.txt"),
        todo("a\n"),
        say("DONE, all tests pass."),
        todo(""),
    ]);
    let ran = project.cli(&["run", "Do it.", "-m", &script, "--verify", TODO, "--json"]);
    let result = ran.result();

    assert_eq!(
        (ran.code, &result["reason"], &result["evidence"]),
        (0, &json!("goal_met"), &json!("command"))
    );
    assert_eq!(
        each(&result, "verdict/failures"),
        [json!(null), json!(1), json!(null), json!(0)]
    );
    assert_eq!(
        each(&result, "observations/0")[..2],
        ["a\nb\n", "wrote todo.txt"]
    );
    assert_eq!(
        (&result["scripted"], result["cost"].as_f64()),
        (&json!(true), Some(0.0))
    );
    shows(
        project.journal(&result),
        "You are not done: the gate is red.",
    );
    assert_eq!(project.json(&["replay", "last"]), result);
    assert_eq!(project.sh("ls -A"), "todo.txt\n");
}

#[test]
fn each_way_of_not_being_done_has_its_reason_and_status() {
    let ask = call("ask_human", json!({"question": "Which one?"}));
    for (replies, args, reason, code) in [
        (vec![say("Finished.")], vec![], "model_finished", 1),
        (
            vec![todo("x\n"), todo("y\n")],
            vec!["--verify", TODO, "--max-iterations", "1"],
            "max_steps",
            1,
        ),
        (
            vec![shell("sleep 999")],
            [&UNCONFINED[..], &["--until", "timeout:0.3s"]].concat(),
            "timeout",
            1,
        ),
        (vec![ask], vec![], "needs_human", 3),
        (vec![], vec![], "stalled", 1),
    ] {
        let project = Project::todo("a\n");
        let ran = project.cli(
            &[
                &["run", "Do it.", "--json", "-m", &project.script(&replies)],
                &args[..],
            ]
            .concat(),
        );
        assert_eq!(
            (&ran.result()["reason"], &ran.result()["done"], ran.code),
            (&json!(reason), &json!(false), code)
        );
    }
}

#[test]
fn bad_input_is_refused_with_its_value_and_a_fix_before_anything_runs() {
    let project = Project::with(&[("notes.txt", "no trace"), ("../bad.json", "{}")]);
    let script = project.script(&[write("made", "x")]);
    for (args, words) in [
        (["--until", "max_step:5"], ["max_step:5", "max_steps:N"]),
        (["--until", "budget:abc"], ["budget:abc", "budget:0.50"]),
        (["--until", "budget:-1"], ["budget:-1", "budget:0.50"]),
        (["--until", "budget:NaN"], ["budget:NaN", "budget:0.50"]),
        (["--until", "budget:bash.50"], ["bash.50", "single quotes"]),
        (["--timeout", "soon"], ["soon", "30m"]),
        (["--ratchet", "tight"], ["tight", "patient"]),
        (["--theme", "neon"], ["neon", "colour-blind"]),
        (
            ["--verify", "no-such-tool -q"],
            ["no-such-tool", "install it"],
        ),
        (["--break", "sometimes"], ["sometimes", "tool:NAME"]),
        (["--protect", "a["], ["a[", "glob"]),
        (["--max-steps", "0"], ["never stop", "--verify"]),
        (["--workdir", "/"], ["too wide", "--workdir"]),
        (["--workdir", "../home"], ["too wide", "--workdir"]),
    ] {
        project
            .cli(&[&["run", "Do it.", "-m", &script], &args[..]].concat())
            .refused(&words);
    }
    project
        .cli(&["run", "Do it.", "-m", "opnai:gpt-4o"])
        .refused(&["openai:gpt-4o", "anthropic, gemini"]);
    project
        .cli(&["run", "Do it.", "-m", "openai:gpt-4o"])
        .refused(&["OPENAI_API_KEY"]);
    project
        .cli(&["run", "Do it.", "-m", "script:../bad.json"])
        .refused(&["not a script", "JSON array"]);
    project.cli(&["run", "Do it."]).refused(&["--model"]);
    project
        .cli(&["replay", "notes.txt"])
        .refused(&["not a trace"]);
    project.cli(&[]).refused(&["Usage"]);
    project.write("../data/config.toml", "max_stepz = 3");
    project
        .cli(&["run", "Do it.", "-m", &script])
        .refused(&["config.toml", "max_stepz"]);
    assert!(!project.has("made") && !project.has("../data/runs"));
}

#[test]
fn flags_beat_the_environment_and_the_environment_beats_the_config() {
    let project = Project::with(&[]);
    let [flag, variable, configured] =
        ["flag", "variable", "config"].map(|name| project.script(&[say(name)]));
    project.write(
        "../data/config.toml",
        format!("\u{feff}model = \"{configured}\"\r\n"),
    );
    assert_eq!(project.json(&["run", "Go."])["summary"], "config");
    let project = project.env("SPINLOOP_MODEL", &variable);
    assert_eq!(project.json(&["run", "Go."])["summary"], "variable");
    assert_eq!(
        project.json(&["run", "Go.", "-m", &flag])["summary"],
        "flag"
    );
}

#[test]
fn a_tool_s_error_is_an_observation_that_shows_the_right_form() {
    let project = Project::with(&[
        ("src/a.txt", "one\ntwo\nthree\n"),
        ("../secret", "s"),
        (".git/config", "c"),
    ]);
    project.sh("ln -s ../secret leak && ln -s .git store");
    let outside = project.path("../secret").display().to_string();
    let cases = [
        (
            call(
                "read_file",
                json!({"path": "src/a.txt", "offset": "2", "limit": 1}),
            ),
            "two\n[more follows; go on with offset 3",
        ),
        (
            call("search", json!({"pattern": "t(wo|en)"})),
            "src/a.txt:2: two",
        ),
        (call("list_dir", json!({"path": "."})), "leak\nsrc/\nstore"),
        (
            call("launch", json!({})),
            "error: there is no tool `launch`. The tools are: read_file(path, offset?, limit?)",
        ),
        (
            call("write_file", json!({"path": "b"})),
            "error: `content` is missing. Call write_file(path, content)",
        ),
        (
            call("edit_file", json!({"path": "b", "content": "c"})),
            "Your arguments are those of write_file",
        ),
        (
            shell("true"),
            "error: there is no tool `shell` (a person can allow commands with --autonomous)",
        ),
        (write("../secret", "x"), "error: `../secret` is outside"),
        (write(&outside, "x"), "is outside"),
        (write("leak", "x"), "error: `leak` is outside"),
        (write("store/config", "x"), "inside .git"),
    ];
    let result = project.run(&cases.clone().map(|(reply, _)| reply), &[]);
    each(&result, "observations/0")
        .iter()
        .zip(cases)
        .for_each(|(observation, (_, words))| shows(observation.as_str().unwrap(), words));
    assert_eq!(
        [project.read("../secret"), project.read(".git/config")],
        ["s", "c"]
    );
}

#[test]
fn an_edit_keeps_the_file_s_mode_and_the_record_is_private() {
    let project = Project::with(&[("run", "\u{feff}a\r\nb\r\n")]);
    project.chmod("run", 0o750);
    project.run(
        &[
            call(
                "edit_file",
                json!({"path": "run", "old": "a\nb", "new": "c\nd"}),
            ),
            say("Done."),
        ],
        &[],
    );
    assert_eq!(
        (project.read("run"), project.sh("find run -perm 750")),
        ("\u{feff}c\r\nd\r\n".into(), "run\n".into())
    );
    assert_eq!(project.sh("find ../data/runs ! -perm 600 ! -perm 700"), "");
}

#[test]
fn children_cannot_hang_the_run_flood_it_or_outlive_it() {
    let project = Project::with(&[]);
    let commands = [
        "sleep 999 & echo $! > ../held; echo out",
        "cat; echo read; cat /dev/tty",
        "echo first; head -c 200000000 /dev/zero | tr '\\0' x; echo last",
    ];
    let result = project.run(&commands.map(shell), &UNCONFINED);
    let observations = each(&result, "observations/0");
    assert_eq!(observations[0], "out\n");
    shows(&observations[1], "read");
    let flood = observations[2].as_str().unwrap();
    assert!(flood.starts_with("first") && flood.ends_with("last\n") && flood.len() < 50_000);

    let slow = shell("timeout 999 sh -c 'echo $$ > ../slow; sleep 999'");
    shows(
        &project.run(
            &[slow],
            &[&UNCONFINED[..], &["--tool-timeout", "2s"]].concat(),
        )["steps"][0]["observations"],
        "timed out after 2.0s",
    );
    until("the end of the children", || {
        !is_alive(&project.read("../held")) && !is_alive(&project.read("../slow"))
    });
}

#[test]
fn escape_sequences_never_reach_headless_output_and_a_closed_pipe_is_no_fault() {
    let project = Project::with(&[("evil", "\x1b]52;c;eA==\x07\x1b[2Jtext")]);
    let script = project.script(&[read("evil"), say("\x1b[31mred\u{9b}")]);
    let ran = project.cli(&["run", "Go\x1b[1m.", "-m", &script]);
    let replayed = project.cli(&["replay", "last"]);
    assert!(
        ![
            &ran.out,
            &ran.err,
            &replayed.out,
            &replayed.err,
            &project.cli(&["runs"]).out
        ]
        .iter()
        .any(|text| text.contains(['\x1b', '\u{9b}']))
    );

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Ran::of(project.command(BINARY, &["export", "last"]).stdout(writer));
    assert_eq!((closed.code, &*closed.err), (0, ""));
}

#[test]
fn the_demos_reach_their_goals() {
    let project = Project::with(&[]);
    let tour = project.json(&["demo", "tour"]);
    assert_eq!(
        each(&tour, "reverted")
            .iter()
            .filter(|reverted| **reverted == true)
            .count(),
        1
    );
    shows(&tour, "is protected");
    let evidence = ["tour", "iterate_writing", "label_inbox"]
        .map(|name| project.json(&["demo", name])["evidence"].clone());
    assert_eq!(evidence, ["command", "judge", "function"]);
}

#[test]
#[ignore = "installs ruff, mypy and pytest from the package index"]
fn the_code_demo_installs_its_own_tools() {
    let mut project = Project::with(&[]).with_tools();
    let settings = std::env::vars().filter(|(name, _)| {
        name.starts_with("PIP_") || name.contains("CERT") || name.to_lowercase().ends_with("_proxy")
    });
    project.env.extend(settings);
    let own_config = [".config/pip/pip.conf", ".pip/pip.conf"]
        .map(|file| std::env::home_dir().unwrap().join(file));
    project.env.extend(
        own_config
            .iter()
            .find(|file| file.exists())
            .map(|file| ("PIP_CONFIG_FILE".into(), file.display().to_string())),
    );
    let result = project.json(&["demo", "iterate_code"]);
    assert_eq!(result["reason"], "goal_met");
    [
        "`ruff check .` failed",
        "`mypy .` failed",
        "`pytest -q` failed",
    ]
    .iter()
    .for_each(|stage| shows(project.journal(&result), stage));
}

#[test]
fn init_writes_a_gate_for_the_project_and_never_overwrites() {
    let project = Project::with(&[("Cargo.toml", "")]);
    project.cli(&["init"]);
    shows(
        project.sh("test -x verify.sh && cat verify.sh"),
        "cargo test",
    );
    project.write("verify.sh", "mine");
    project.cli(&["init"]);
    assert_eq!(project.read("verify.sh"), "mine");
}

#[test]
fn completions_and_the_man_page_cover_the_flags() {
    let project = Project::with(&[]);
    shows(project.cli(&["completions", "bash"]).out, "--red-team");
    shows(project.cli(&["man"]).out, r"\-\-red\-team");
}
