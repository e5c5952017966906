//! The real binary in a pseudo-terminal.

use serde_json::json;

use crate::support::server::{Server, chat, ollama};
use crate::support::terminal::Terminal;
use crate::support::*;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 45);
const ESC: &str = "\x1b";

/// The screen without what differs from run to run: ids, times, speeds and scratch paths.
fn steady(terminal: &Terminal) -> String {
    let regex = |pattern| regex::Regex::new(pattern).unwrap();
    let blank =
        |fill: &'static str| move |found: &regex::Captures| fill.repeat(found[0].chars().count());
    let text = regex(r" · \d+ t/s")
        .replace_all(&terminal.text(), blank(" "))
        .into_owned();
    let text = regex(r"\b[0-9a-f]{8}\b|\d\.\ds|\d:\d\d")
        .replace_all(&text, blank("_"))
        .into_owned();
    regex(r"(3 steps, |│ time  |ollama:m in )[^│]*")
        .replace_all(&text, "${1}… ")
        .into_owned()
}

#[test]
fn from_the_picker_through_a_paused_run_to_its_replay() {
    for size in [SMALL, LARGE] {
        // The first request hangs, so that the run can be interrupted at a known place.
        let replies = [
            String::new(),
            ollama(&read("todo.txt")),
            ollama(&todo("b\n")),
            ollama(&todo("")),
        ];
        let server = Server::playing(replies.into(), &["completion", "tools"]);
        let gate = "n=0\nfor item in $(cat todo.txt); do n=$((n+1)); echo \"not ok $n - $item\"; echo '# still to do'; done\necho \"ok 3 - parses\"\nfor item in a b; do grep -q $item todo.txt || echo \"ok - $item\"; done; echo 1..3; test $n = 0";
        let project = Project::with(&[("todo.txt", "a\nb\n"), ("verify.sh", gate)])
            .env("OLLAMA_HOST", &server.url);
        let mut terminal = Terminal::open(&project, size, &[]);
        let mut screens = String::new();
        let mut look = |terminal: &mut Terminal, name: &str| {
            screens += &format!("== {name}\n{}", steady(terminal))
        };

        terminal.sees("recommended");
        for provider in [
            "OPENAI",
            "ANTHROPIC",
            "GEMINI",
            "OPENROUTER",
            "LITELLM_PROXY",
        ] {
            terminal.sees(&format!("{provider}_API_KEY"));
        }
        look(&mut terminal, "models");
        look(terminal.press("\r").sees("fix_tests.loop"), "tasks");
        look(
            terminal
                .press("own\r")
                .sees("Verify")
                .press("Empty the list.")
                .sees("run 'Empty the list.'"),
            "goal",
        );
        terminal.press("\r\r\r").sees("loading the model");
        until("the first request", || server.asked().len() == 1);
        terminal
            .press(ESC)
            .sees("paused before think")
            .press("s")
            .sees("observation")
            .sees("paused before think");
        look(
            terminal
                .press(".")
                .sees("paused before act")
                .sees("proposed"),
            "paused",
        );
        look(terminal.press("\r").sees("Sent to the model"), "inspector");
        terminal.press("x").sees(&server.asked()[2].text[..60]);
        look(terminal.press("q?").sees("any key"), "help");
        look(
            terminal.press("x ").sees("verified by a command"),
            "the end",
        );
        look(terminal.press("kr").sees("Rewind to step 2"), "rewind");
        assert_eq!(terminal.press(ESC).sees("q quit").press("q").exits(), 0);
        assert!(terminal.is_as_it_was());
        shows(terminal.text(), "spinloop-tui restore");

        let mut replay = Terminal::open(&project, size, &["replay", "last"]);
        look(
            replay
                .sees("replay")
                .press("/still to\r")
                .sees("step 0 of 3")
                .press("n3")
                .sees("step 2 of 3")
                .sees("fixed"),
            "replay",
        );
        assert_eq!(replay.press("q").exits(), 0);
        look(
            Terminal::open(&project, size, &["runs", "--browse"]).sees("goal_met"),
            "runs",
        );
        look(
            Terminal::open(&project, size, &["compare", "last", "last"]).sees("They are the same"),
            "compare",
        );
        insta::assert_snapshot!(format!("{}x{}", size.0, size.1), screens);
    }
}

#[test]
fn stop_at_the_bad_step_go_back_try_a_stronger_model_and_compare() {
    let server = Server::playing(
        [todo("a\n"), write("wrong", "turn")]
            .map(|reply| chat(&reply))
            .into(),
        &[],
    );
    let project = Project::todo("a\nb\n").served_by(&server);
    let stronger = project.script(&[todo("")]);
    let mut terminal = Terminal::open(
        &project,
        LARGE,
        &[
            "run",
            "Go.",
            "-m",
            "litellm:gpt-4o",
            "--verify",
            TODO,
            "--break",
            "path:wrong",
        ],
    );

    terminal
        .sees("paused at path:wrong")
        .press("\r")
        .sees("SPINLOOP_FAILS=1")
        .press("qs")
        .sees("paused before think");
    terminal
        .press("kr")
        .sees("delete   wrong")
        .sees("$0.0070) comes along")
        .press("Empty it at once.\r")
        .sees("from step 1 of run")
        .sees("paused");
    terminal
        .press("M")
        .sees("Choose a model")
        .press(&format!("\x1b[200~{stronger}\x1b[201~\r"))
        .sees("switched to scripted");
    terminal
        .press(" ")
        .sees("verified by a command")
        .press("c")
        .sees("they part after step 1")
        .sees("cancelled")
        .sees("wrong");
    assert_eq!(terminal.press("q").sees("q quit").press("q").exits(), 0);

    let rewound = project.json(&["replay", "last"]);
    assert_eq!(
        (&rewound["cost"], project.has("wrong")),
        (&json!(0.007), false)
    );
    shows(project.journal(&rewound), "Empty it at once.");
}

#[test]
fn the_person_answers_commands_protected_files_questions_limits_and_the_review() {
    let project = Project::with(&[("todo.txt", "a\n"), ("keep", "k")]);
    let ask = call("ask_human", json!({"question": "Which colour?"}));
    let replies = [
        shell("touch no"),
        shell("touch once"),
        shell("touch always"),
        shell("touch unasked"),
        write("keep", "new"),
        ask,
        todo(""),
        say("<ready-for-review/>"),
    ];
    let args = [
        "run",
        "Go.",
        "-m",
        &project.script(&replies),
        "--verify",
        TODO,
        "--protect",
        "keep",
        "--human-gate",
        "--max-steps",
        "6",
    ];
    let mut terminal = Terminal::open(&project, SMALL, &args);

    terminal
        .sees("│ touch no")
        .press("n")
        .sees("a note for the model")
        .press("Not that.\r")
        .sees("│ touch once")
        .press("y")
        .sees("│ touch always")
        .press("a");
    terminal
        .sees("Change a protected file?")
        .press("y")
        .sees("The model asks")
        .press("m\x1b[200~Blue,\rdark.\x1b[201~\r");
    terminal
        .sees("A limit is reached")
        .press("y")
        .sees("max_steps:12")
        .press("\r")
        .sees("Ready for your review")
        .sees("whole run")
        .press("y");
    assert_eq!(terminal.sees("approved by a person").press("q").exits(), 0);

    assert_eq!(
        project.sh("ls; cat keep"),
        "always\nkeep\nonce\ntodo.txt\nunasked\nnew"
    );
    ["Not that.", r"Blue,\ndark."]
        .iter()
        .for_each(|words| shows(project.journals(), words));
    assert!(terminal.raw.contains(&7));
}

#[test]
fn at_a_breakpoint_a_call_is_edited_or_skipped_and_the_person_s_edit_survives_a_revert() {
    let project = Project::with(&[("todo.txt", "a\n"), ("notes", "first")]);
    let script = project.script(&[write("skipped", ""), write("named", "x"), todo("a\nb\n")]);
    let args = [
        "run",
        "Go.",
        "-m",
        &script,
        "--verify",
        TODO,
        "--ratchet",
        "strict",
        "--break",
        "tool:write_file",
        "--break",
        "regression",
    ];
    let mut terminal = Terminal::open(&project, LARGE, &args);

    terminal
        .sees("paused at tool")
        .press("x")
        .sees("Skip the call")
        .press("No need.\r")
        .sees("No need.")
        .press(" ")
        .sees("write_file named")
        .sees("paused at tool");
    terminal
        .press("a")
        .sees("Edit the call")
        .press("\x15{\"path\": \"renamed\", \"content\": \"y\"}\r")
        .sees("edited the call")
        .press(" ");
    terminal
        .sees("write_file todo.txt")
        .sees("paused at tool")
        .press(" ")
        .sees("paused at regression");
    project.write("notes", "mine");
    terminal
        .press(" ")
        .sees("edited notes")
        .sees("reverted")
        .sees("stalled");
    assert_eq!(terminal.press("q").exits(), 1);
    assert_eq!(
        project.sh("ls; cat notes todo.txt"),
        "notes\nrenamed\ntodo.txt\nminea\n"
    );
}

#[test]
fn a_program_s_state_shows_and_can_be_edited_and_broken_on() {
    let project = Project::with(&[
        (
            "p.loop",
            r#"task { "t" } state { n: 0 } invariant { state.n < 9 } until { state.n == 5 }"#,
        ),
        ("bad.loop", "TASK { }"),
    ]);
    let script = project.script(&[call("set_state", json!({"n": 2})), say("Over to you.")]);
    let mut terminal = Terminal::open(
        &project,
        LARGE,
        &["run", "p.loop", "-m", &script, "--break", "state.n > 1"],
    );
    terminal
        .sees("paused at state.n > 1")
        .sees("● n 2  was 0")
        .sees("✓ invariant state.n < 9")
        .sees("state.n = 2");
    terminal
        .press("S")
        .sees("Edit the state")
        .press("\x15{\"n\": \"x\"}\r")
        .sees("`state.n` is int")
        .press("\x15{\"n\": 5}\r")
        .sees("changed the state");
    terminal.press(" ").sees("self-reported");

    let server = Server::playing(vec![], &[]);
    Terminal::open(&project.env("OLLAMA_HOST", &server.url), LARGE, &[])
        .sees("tour")
        .press("tour\r")
        .sees("has errors")
        .press("bad.loop")
        .sees("type `task`");
}

#[test]
fn an_attached_screen_steps_and_steers_a_run_and_leaves_it_going() {
    let project = Project::todo("a\nb\n");
    let script = project.script(&[todo("a\n"), todo("")]);
    let mut run = project.spawn(&["run", "Go.", "-m", &script, "--verify", TODO, "--paused"]);
    until("the pause", || {
        project.journals().contains(r#""kind":"paused""#)
    });

    let mut terminal = Terminal::open(&project, LARGE, &["attach"]);
    terminal
        .sees("attached")
        .press("s")
        .sees("▼ 1 failing")
        .sees("paused")
        .press("mKeep going.\r")
        .sees("╰ you");
    assert_eq!(terminal.press("q").exits(), 0);
    assert!(run.try_wait().unwrap().is_none());
    Terminal::open(&project, SMALL, &["attach"])
        .sees("paused")
        .press(" ")
        .sees("verified by a command");
    assert_eq!(run.wait().unwrap().code(), Some(0));
}

#[test]
fn a_slash_command_starts_a_cycle_whose_roles_group_the_timeline() {
    let replies = ["Tried.", "GOAL: no\nNEXT: none", "", "", "", "", "", ""].map(|words| {
        if words.is_empty() {
            String::new()
        } else {
            ollama(&say(words))
        }
    });
    let server = Server::playing(replies.into(), &["completion", "tools"]);
    let project = Project::with(&[]).env("OLLAMA_HOST", &server.url);
    let mut terminal = Terminal::open(&project, LARGE, &[]);
    terminal
        .sees("recommended")
        .press("\rown\r")
        .sees("Verify")
        .press("/l")
        .sees("/luna")
        .press("\tSort the files.\x13");
    terminal
        .sees("cycle 1 · rewriter")
        .sees("the watcher's grade")
        .sees("NEXT: none");
    shows(project.read("prompt.md"), "Sort the files.");
}

#[test]
fn enter_enter_reaches_the_tour_and_the_terminal_is_given_back_after_a_signal() {
    let mute = Server::new(|_| String::new());
    let project = Project::with(&[])
        .env("OLLAMA_HOST", &mute.url)
        .env("LANG", "C")
        .env("NO_COLOR", "1");
    let mut terminal = Terminal::open(&project, SMALL, &[]);
    terminal
        .sees("tour")
        .press("\r\r")
        .sees("3 failing")
        .sees("scripted")
        .press("q")
        .sees("still live")
        .press("n")
        .sees("q quit");
    assert!(terminal.raw.is_ascii() && !String::from_utf8_lossy(&terminal.raw).contains("[38;"));

    project.sh(&format!(
        "kill -TERM {}",
        terminal.child.process_id().unwrap()
    ));
    assert_eq!(terminal.exits(), 130);
    assert!(terminal.is_as_it_was());
    assert_eq!(project.json(&["runs"])[0]["reason"], "cancelled");
}

#[test]
fn ctrl_z_gives_the_terminal_back_and_takes_it_again() {
    let project = Project::with(&[]);
    let mut terminal = Terminal::open(
        &project,
        SMALL,
        &["run", "Go.", "-m", &project.script(&[]), "--paused"],
    );
    // Without a shell above it the process is not really stopped, so it comes straight back.
    terminal.sees("paused").press("\x1a?").sees("any key");
    let raw = String::from_utf8_lossy(&terminal.raw);
    assert_eq!(
        (
            raw.matches("\x1b[?1049l").count(),
            raw.matches("\x1b[?1049h").count()
        ),
        (1, 2)
    );
}

#[test]
fn when_the_terminal_goes_away_the_run_is_saved_and_the_process_exits() {
    let project = Project::with(&[]);
    let pair = portable_pty::native_pty_system()
        .openpty(Default::default())
        .unwrap();
    let open = || {
        std::fs::OpenOptions::new()
            .read(true)
            .write(true)
            .open(pair.master.tty_name().unwrap())
            .unwrap()
    };
    // It is not the process's controlling terminal, so no signal will tell it.
    let mut child = project
        .command(
            BINARY,
            &["run", "Go.", "-m", &project.script(&[]), "--paused"],
        )
        .stdin(open())
        .stdout(open())
        .stderr(open())
        .spawn()
        .unwrap();
    until("the pause", || {
        project.journals().contains(r#""kind":"paused""#)
    });
    drop(pair);
    until("the exit", || child.try_wait().unwrap().is_some());
    assert_eq!(project.json(&["runs"])[0]["reason"], "cancelled");
}

#[test]
fn a_history_that_is_still_growing_is_listed_and_followed() {
    let server = Server::playing(vec![], &[]);
    let project = Project::with(&[]).env("OLLAMA_HOST", &server.url);
    let folder: String = project
        .path("")
        .canonicalize()
        .unwrap()
        .to_str()
        .unwrap()
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
        .collect();
    let (file, line) = (
        format!("../home/.claude/projects/{folder}/s.jsonl"),
        |words: &str| crate::traces::claude_reply(words, json!({"type": "text", "text": words})),
    );
    project.write(&file, line("First words."));
    let mut terminal = Terminal::open(&project, LARGE, &[]);
    terminal
        .sees("tour")
        .press("tour\r")
        .sees("Claude Code")
        .press("Claude\r")
        .sees("First words.")
        .sees("unverified")
        .sees("(estimate)");
    project.write(&file, line("First words.") + &line("Later words."));
    terminal.sees("Later words.");
}

#[test]
fn the_picker_pulls_a_first_model_and_remembers_the_choice() {
    let mut pulled = false;
    let server = Server::new(move |request| {
        pulled |= request.path == "/api/pull";
        server::ok(match request.path.as_str() {
            "/api/pull" => {
                "{\"status\": \"pulling\", \"total\": 2, \"completed\": 1}\n{\"status\": \"success\"}\n"
            }
            "/api/tags" if pulled => {
                r#"{"models": [{"name": "big", "size": 9}, {"name": "small", "size": 1}]}"#
            }
            _ => "{}",
        })
    });
    let project = Project::with(&[]).env("OLLAMA_HOST", &server.url);
    let mut terminal = Terminal::open(&project, SMALL, &[]);
    terminal.sees("has no model").press("pull\r");
    until("the pull", || {
        server
            .all()
            .iter()
            .any(|request| request.path == "/api/pull")
    });
    terminal
        .sees("▶ ollama:big")
        .press("small\r")
        .sees("Model: ollama:small");
    Terminal::open(&project, SMALL, &[]).sees("▶ ollama:small");
}

#[test]
fn the_mouse_selects_steps_and_panes_and_keys_copy_export_and_change_the_theme() {
    let project = Project::with(&[("../data/themes/zebra.toml", "accent = \"bold #102030\"")]);
    project.json(&["demo", "tour"]);
    let run = project.json(&["runs"])[0].clone();
    let mut terminal = Terminal::open(
        &project,
        LARGE,
        &["replay", id(&run), "--theme", "colour-blind"],
    );
    terminal
        .sees("7/25")
        .press("\x1b[<0;10;3M")
        .sees("step 0 of 7")
        .press("\x1b[<65;10;3M")
        .sees("step 1 of 7");
    terminal
        .press("]]")
        .sees("step 3 of 7")
        .sees("broken")
        .press("\x1b[<0;120;40Mzy")
        .sees("copied");
    assert!(!terminal.text().contains("Timeline"));
    shows(String::from_utf8_lossy(&terminal.raw), "\x1b]52;c;");
    terminal
        .press("t")
        .sees("theme: zebra")
        .press("e\x15out.json\r")
        .sees("wrote out.json");
    assert_eq!(project.json(&["replay", "out.json"])["run"], run["run"]);
}

#[test]
fn a_retry_s_countdown_gives_way_to_another_model() {
    let server = Server::playing(
        vec![server::status(503, "retry-after: 900\r\n", "")],
        &["completion", "tools"],
    );
    let project = Project::todo("a\n").served_by(&server);
    let mut terminal = Terminal::open(
        &project,
        LARGE,
        &["run", "Go.", "-m", "ollama:m", "--verify", TODO],
    );
    terminal
        .sees("retry 1 of 5 in ")
        .press("M")
        .sees("Choose a model")
        .press(&format!("{}\r", project.script(&[todo("")])));
    terminal.sees("verified by a command");
}

#[test]
fn what_is_asked_for_during_a_slow_gate_is_kept_and_a_message_is_heard_before_done() {
    let project = Project::todo("a\n");
    project.sh("mkfifo ../go");
    let script = project.script(&[todo(""), write("b", ""), say("Both done.")]);
    let gate = "test ! -s todo.txt && { test -e b || cat ../go; }";
    let mut terminal = Terminal::open(
        &project,
        LARGE,
        &["run", "Go.", "-m", &script, "--verify", gate],
    );
    terminal
        .sees("wrote todo.txt")
        .sees("running test")
        .press(" ")
        .sees("pausing")
        .press(" ")
        .sees("▶ running");
    terminal
        .press("bstep:9\r")
        .sees("1 breakpoint set")
        .press("b")
        .sees("step:9")
        .press("\rmAlso do b.\r")
        .sees("at its next step");
    project.write("../go", "");
    terminal.sees("verified by a command");
    assert!(project.has("b"));
}
