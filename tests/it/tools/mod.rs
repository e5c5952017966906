//! What the model's calls do, and what it hears back.

mod feedback;
mod near_misses;
mod opening;
mod questions;

use serde_json::json;

use crate::support::{Project, Reply, call, is_alive, read, say, shell, shows, until, write};

/// What the model hears when it makes this one call.
fn observe(project: &Project, reply: Reply) -> String {
    let result = project.run_script(&[reply, say("Done.")]).result();
    result.step(1).observation().to_owned()
}

fn observe_command(project: &Project, command: &str, flags: &str) -> String {
    let run = project.run_script(&[shell(command), say("Done.")]);
    let result = run.unconfined().flags(flags).result();
    result.step(1).observation().to_owned()
}

/// A project with a link `leak` to a file outside it, and a link `store` to its `.git`.
fn linked_project() -> Project {
    let project = Project::with(&[
        ("src/a.txt", "one\ntwo\nthree\n"),
        ("../secret", "s"),
        (".git/config", "c"),
    ]);
    project.sh("ln -s ../secret leak; ln -s .git store");
    project
}

#[test]
fn a_partial_read_says_where_to_go_on() {
    // Small models often send a number as a string.
    let arguments = json!({"path": "src/a.txt", "offset": "2", "limit": 1});

    let heard = observe(&linked_project(), call("read_file", arguments));

    shows(heard, "two\n[more follows; go on with offset 3");
}

#[test]
fn a_search_gives_the_path_and_line_of_each_match() {
    let search = call("search", json!({"pattern": "t(wo|en)"}));

    shows(observe(&linked_project(), search), "src/a.txt:2: two");
}

#[test]
fn a_listing_marks_folders_and_does_not_follow_links() {
    let list = call("list_dir", json!({"path": "."}));

    shows(observe(&linked_project(), list), "leak\nsrc/\nstore");
}

#[test]
fn an_edit_keeps_the_file_s_mode_line_ends_and_byte_order_mark() {
    let project = Project::with(&[("run", "\u{feff}a\r\nb\r\n")]);
    project.chmod("run", 0o750);
    let arguments = json!({"path": "run", "old": "a\nb", "new": "c\nd"});

    observe(&project, call("edit_file", arguments));

    assert_eq!(project.read("run"), "\u{feff}c\r\nd\r\n");
    assert_eq!(project.sh("find run -perm 750"), "run\n");
}

#[test]
fn an_unknown_tool_gets_the_list_of_tools() {
    let heard = observe(&Project::empty(), call("launch", json!({})));

    shows(
        heard,
        "error: there is no tool `launch`. The tools are: read_file(path, offset?, limit?)",
    );
}

#[test]
fn a_missing_argument_gets_the_right_form() {
    let heard = observe(&Project::empty(), call("write_file", json!({"path": "b"})));

    shows(
        heard,
        "error: `content` is missing. Call write_file(path, content)",
    );
}

#[test]
fn the_arguments_of_another_tool_get_that_tool_s_name() {
    let edit = call("edit_file", json!({"path": "b", "content": "c"}));

    let heard = observe(&Project::empty(), edit);

    shows(heard, "Your arguments are those of write_file");
}

#[test]
fn a_command_that_nobody_can_allow_names_the_flag_that_would() {
    let heard = observe(&Project::empty(), shell("true"));

    shows(
        heard,
        "error: there is no tool `shell` (a person can allow commands with --autonomous)",
    );
}

#[test]
fn nothing_outside_the_workdir_is_written_by_any_path_or_link() {
    let project = linked_project();
    let absolute = project.path("../secret").display().to_string();

    for path in ["../secret", &absolute, "leak"] {
        let heard = observe(&project, write(path, "x"));

        shows(heard, &format!("error: `{path}` is outside"));
        assert_eq!(project.read("../secret"), "s");
    }
}

#[test]
fn the_repository_is_not_written_through_a_link() {
    let project = linked_project();

    let heard = observe(&project, write("store/config", "x"));

    shows(heard, "inside .git");
    assert_eq!(project.read(".git/config"), "c");
}

/// Whether a run that makes this call stops at the breakpoint `error`.
fn counts_as_a_failed_call(project: &Project, reply: Reply) -> bool {
    let run = project.run_script(&[reply, say("Done.")]);
    let _running = run.flags("--break error").spawn();
    let journal = project.wait_for_any_event(&["paused", "ended"]);
    journal.count("paused") > 0
}

#[test]
fn reading_a_log_that_begins_with_error_is_a_success() {
    let project = Project::with(&[("build.log", "error: linking failed\n")]);

    assert!(!counts_as_a_failed_call(&project, read("build.log")));
}

#[test]
fn reading_a_missing_file_is_a_failure() {
    assert!(counts_as_a_failed_call(
        &Project::empty(),
        read("build.log")
    ));
}

#[test]
fn a_child_that_holds_the_output_open_neither_hangs_the_run_nor_outlives_it() {
    let project = Project::empty();

    let heard = observe_command(&project, "sleep 999 & echo $! > ../pid; echo out", "");

    assert_eq!(heard, "out\n");
    until("the child's end", || !is_alive(&project.read("../pid")));
}

#[test]
fn a_command_that_waits_for_input_gets_none() {
    let heard = observe_command(&Project::empty(), "cat; echo read; cat /dev/tty", "");

    shows(heard, "read");
}

#[test]
fn a_flood_of_output_keeps_only_its_head_and_tail() {
    let flood = r"echo first; head -c 200000000 /dev/zero | tr '\0' x; echo last";

    let heard = observe_command(&Project::empty(), flood, "");

    assert!(heard.starts_with("first"));
    assert!(heard.ends_with("last\n"));
    assert!(heard.len() < 50_000);
}

#[test]
fn a_command_that_times_out_is_ended_with_a_child_that_left_its_group() {
    let project = Project::empty();
    // `timeout` moves itself into a process group of its own.
    let slow = "timeout 999 sh -c 'echo $$ > ../pid; sleep 999'";

    let heard = observe_command(&project, slow, "--tool-timeout 2s");

    shows(heard, "timed out after 2.0s");
    until("the child's end", || !is_alive(&project.read("../pid")));
}

#[test]
fn the_journal_tells_a_refused_call_from_one_that_failed() {
    let project = Project::with(&[("test_it.py", "assert it\n")]);
    let replies = [
        write("notes.txt", "Allowed."),
        read("missing.txt"),
        write("test_it.py", ""),
        call("no_such_tool", json!({})),
    ];

    let run = project.run_script(&replies).gate("false");
    let result = run.flags("--max-steps 4").result();

    let journal = project.journal_of(&result.run);
    let statuses: Vec<String> = journal.fields("call_finished", "status");
    assert_eq!(statuses, ["succeeded", "failed", "refused", "refused"]);
}
