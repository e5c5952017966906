//! A call that can mean only one thing is carried out, and any other says what to do next.

use serde_json::{Value, json};

use super::{observe, observe_command};
use crate::support::{Project, Reply, call, lacks, read, say, shows, together, write};

fn with_calc() -> Project {
    Project::with(&[("src/calc.py", "one\ntwo\nthree\nfour\n")])
}

#[test]
fn the_first_error_about_an_invented_path_names_the_real_one() {
    for path in ["/Users/name/Desktop/calc.py", "calc.py"] {
        shows(observe(&with_calc(), read(path)), "mean src/calc.py?");
    }
}

#[test]
fn another_agent_s_names_for_an_edit_are_understood_and_the_result_is_shown() {
    let project = with_calc();
    let arguments = json!({"file_path": "src/calc.py", "oldString": "two", "new_string": "2"});

    let heard = observe(&project, call("Edit", arguments));

    assert_eq!(project.read("src/calc.py"), "one\n2\nthree\nfour\n");
    shows(&heard, "1: one\n2: 2\n3: three");
    shows(&heard, "`file_path` was taken for `path`");
}

#[test]
fn a_first_and_a_last_line_are_understood() {
    let arguments = json!({"path": "src/calc.py", "start_line": 2, "end_line": 3});

    let heard = observe(&with_calc(), call("read_file", arguments));

    assert!(heard.starts_with("two\nthree\n[more follows"), "{heard}");
}

#[test]
fn two_names_for_one_argument_change_nothing_if_they_differ() {
    let project = Project::empty();
    let arguments = json!({"path": "a", "file_path": "b", "content": "c"});

    shows(observe(&project, call("write_file", arguments)), "differ");
    assert!(!project.has("a") && !project.has("b"));
}

#[test]
fn json_content_may_come_as_an_object() {
    let project = Project::empty();
    let content = json!({"name": "calc", "tags": [1]});

    observe(
        &project,
        call("write_file", json!({"path": "a.json", "content": content})),
    );

    let written: Value = serde_json::from_str(&project.read("a.json")).unwrap();
    assert_eq!(written, content);
}

#[test]
fn an_unknown_argument_is_reported_and_stops_a_call_that_it_would_have_limited() {
    let project = Project::with(&[("a", "kept\n")]);
    let write_with = |name: &str| {
        let arguments = json!({"path": "a", "content": "new\n", name: true});
        observe(&project, call("write_file", arguments))
    };

    shows(write_with("append"), "there is no argument `append`");
    assert_eq!(project.read("a"), "kept\n");
    shows(write_with("verbose"), "`verbose` was ignored");
    assert_eq!(project.read("a"), "new\n");
}

fn bash(command: Value) -> Reply {
    call("bash", json!({"cmd": command}))
}

#[test]
fn a_tool_named_bash_is_the_shell_and_needs_the_same_leave() {
    let project = Project::empty();
    let replies = [bash(json!(["touch", "a b"])), say("Done.")];

    shows(observe(&project, replies[0].clone()), "--autonomous");
    assert!(!project.has("a b"));
    project.run_script(&replies).unconfined().result();
    assert!(project.has("a b"));
}

#[test]
fn a_breakpoint_holds_under_other_names_too() {
    let view = call("view", json!({"file": "src/calc.py"}));
    for (breakpoint, reply) in [("tool:shell", bash(json!("true"))), ("path:*.py", view)] {
        let project = with_calc();
        let run = project.run_script(&[reply, say("Done.")]).unconfined();

        let _running = run.option("--break", breakpoint).spawn();

        let journal = project.wait_for_any_event(&["paused", "ended"]);
        assert_eq!(journal.count("paused"), 1, "{breakpoint}");
    }
}

#[test]
fn a_command_may_source_a_file() {
    let project = Project::with(&[("env.sh", "NAME=calc\n")]);

    let heard = observe_command(&project, "source env.sh && echo $NAME", "");

    assert_eq!(heard, "calc\n");
}

#[test]
fn a_search_shows_each_line_of_context_once() {
    let search = call("search", json!({"pattern": "^t", "context": 1}));

    let heard = observe(&with_calc(), search).replace("src/calc.py", "");

    assert_eq!(heard, "-1- one\n:2: two\n:3: three\n-4- four");
}

fn numbered_lines(count: usize) -> String {
    (0..count).map(|n| format!("line {n:04}\n")).collect()
}

#[test]
fn five_long_reads_in_one_reply_fit_the_window_together() {
    let project = Project::empty();
    let names = ["a", "b", "c", "d", "e"];
    for name in names {
        project.write(name, numbered_lines(1600));
    }
    let replies = [together(&names.map(read)), say("Done.")];

    let run = project.run_script(&replies);
    let result = run.flags("--context 16000").result();

    let tokens: Vec<u64> = project
        .journal_of(&result.run)
        .fields("requested", "tokens");
    assert!(tokens[1] < 12_000, "{tokens:?}");
    for observation in &result.step(1).observations {
        shows(observation, "go on with offset");
    }
}

#[test]
fn a_long_file_is_not_overwritten_after_a_part_was_read_but_is_after_all_of_it() {
    let after_reading = |limit: usize| {
        let project = Project::with(&[("long", &numbered_lines(3500))]);
        let look = call("read_file", json!({"path": "long", "limit": limit}));
        let replies = [look, write("long", "one line\n"), say("Done.")];
        let result = project.run_script(&replies).result();
        (
            project.read("long"),
            result.step(2).observation().to_owned(),
        )
    };

    let (kept, refusal) = after_reading(100);
    let (replaced, report) = after_reading(3500);

    assert_eq!(kept, numbered_lines(3500));
    shows(refusal, "Use edit_file");
    assert_eq!(replaced, "one line\n");
    lacks(&report, "error");
}
