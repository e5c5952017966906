//! The run at the top of `tests/fixtures/format-1`: a program that uses most of the language, with
//! its trace and its config.

use serde_json::{Value, json};

use super::assert_only_gained_fields;
use super::frozen_run::{copy_folder, make_store};
use crate::support::{Project, read_repository_file, repository_path, todo};

const RUN: &str = "4971c21a";

fn read_frozen(file: &str) -> String {
    read_repository_file(&format!("tests/fixtures/format-1/{file}"))
}

fn released_result() -> Value {
    let mut trace: Value = serde_json::from_str(&read_frozen("trace.json")).unwrap();
    trace["result"].take()
}

fn thaw() -> Project {
    let project = Project::empty();
    let frozen = repository_path("tests/fixtures/format-1");
    let objects = make_store(&project).join("store.git/objects");
    copy_folder(&frozen.join("objects"), &objects);
    copy_folder(&frozen.join("files"), &project.path(""));
    project.write_config(&read_frozen("config.toml"));

    let workdir = json!(project.path("../work")).to_string();
    let journal = read_frozen("events.jsonl").replace(r#""/tmp/format-1/work""#, &workdir);
    project.replace_journal(RUN, &journal);
    project
}

#[test]
fn its_trace_replays_with_the_same_result() {
    let trace = repository_path("tests/fixtures/format-1/trace.json");

    let result = Project::empty().spinloop("replay").arg(trace).json();

    assert_only_gained_fields(&result, &released_result());
}

#[test]
fn its_journal_opens_under_its_config_without_a_warning() {
    let replayed = thaw().spinloop("replay --json").arg(RUN).succeeds();

    assert_only_gained_fields(&replayed.json(), &released_result());
    assert_eq!(replayed.stderr, "");
}

#[test]
fn it_can_be_undone() {
    let project = thaw();

    project.spinloop("restore --at 0").arg(RUN).succeeds();

    assert_eq!(project.read("todo.txt"), "a\nb\n");
}

#[test]
fn a_fork_of_it_keeps_the_program_s_state() {
    let project = thaw();

    let fork = project.spinloop("fork --at 2").arg(RUN);
    let result = fork.replies(&[todo("")]).result();

    assert!(result.done);
    assert_eq!(result.state["tries"], 1);
}
