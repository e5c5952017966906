//! What Copilot CLI, Gemini CLI and OpenCode wrote against the mock. The README beside those
//! files has the totals that each CLI reported itself.

use rusqlite::Connection;
use serde_json::json;

use super::{events_of, json_lines, said_by, tools_called};
use crate::support::{Project, Usage, lacks, read_repository_file, repository_path, shows};

const COPILOT: &str = "copilot/1.0.102.jsonl";
const OLD_COPILOT: &str = "copilot/1.0.30.jsonl";
const GEMINI: &str = "gemini/0.72.0.jsonl";
const OLD_GEMINI: &str = "gemini/0.21.3.json";
const OPENCODE_EXPORT: &str = "opencode/1.19.5-export.json";
const OPENCODE: &str = "opencode.db";
const OPENCODE_SESSION: &str = "ses_d3310d8b1ffeWQRQuKqyO8nnNK";

const ALL: [&str; 6] = [
    COPILOT,
    OLD_COPILOT,
    GEMINI,
    OLD_GEMINI,
    OPENCODE_EXPORT,
    OPENCODE,
];

pub fn recording(name: &str) -> String {
    read_repository_file(&format!("tests/fixtures/histories/{name}"))
}

/// Makes a database in the mode that OpenCode uses, and keeps it open as a running OpenCode does.
pub fn opencode_database(project: &Project, path: &str, dump: &str) -> Connection {
    project.write(path, "");
    let database = Connection::open(project.path(path)).unwrap();
    let settings = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF";
    database.execute_batch(settings).unwrap();
    database.execute_batch(dump).unwrap();
    database
}

fn with_database() -> Project {
    let project = Project::empty();
    opencode_database(&project, OPENCODE, &recording("opencode/1.19.5.sql"));
    project
}

fn path_of(name: &str) -> String {
    if name == OPENCODE {
        return format!("{OPENCODE}/{OPENCODE_SESSION}");
    }
    let path = repository_path("tests/fixtures/histories").join(name);
    path.to_str().unwrap().to_owned()
}

#[test]
fn the_totals_are_those_that_each_cli_reported() {
    let project = with_database();
    for (name, requests, input, cached, output) in [
        (COPILOT, 12, 12_000, 7200, 600),
        (OLD_COPILOT, 12, 12_000, 7200, 600),
        (GEMINI, 10, 10_000, 6000, 300 + 200),
        (OLD_GEMINI, 7, 7000, 4200, 210 + 140),
        (OPENCODE, 10, 4000 + 6000, 6000, 300 + 200),
        (OPENCODE_EXPORT, 8, 3200 + 4800, 4800, 240 + 160),
    ] {
        let run = project.replay(&path_of(name));

        assert_eq!(run.steps.len(), requests, "{name}");
        assert_eq!(
            run.usage,
            Usage {
                input,
                cached,
                output
            },
            "{name}"
        );
        assert!(!run.done, "{name}");
    }
}

#[test]
fn opencode_s_cost_is_its_own_and_gemini_cli_s_is_an_estimate() {
    let project = with_database();

    let opencode = project.replay(&path_of(OPENCODE));
    let gemini = project.replay(&path_of(GEMINI));

    assert_eq!(opencode.cost, Some(0.0213));
    assert!(!opencode.cost_estimated);
    assert!(gemini.cost_estimated);
}

#[test]
fn calls_keep_their_arguments_output_and_status() {
    let project = with_database();
    for name in ALL {
        let run = project.replay(&path_of(name));
        let events = events_of(&project, &path_of(name));

        let statuses: Vec<String> = events.fields("call_finished", "status");
        assert_eq!(
            statuses[..4],
            ["succeeded", "succeeded", "failed", "failed"],
            "{name}"
        );
        assert_eq!(statuses.len(), tools_called(&run).len(), "{name}");
        assert_eq!(run.step(4).argument("command"), "echo broken; exit 3");
        shows(run.step(4).observation(), "broken\n");
        lacks(&events.notes(), "unknown");
    }
}

#[test]
fn a_write_and_an_edit_show_as_changes() {
    let project = with_database();
    for name in ALL {
        let changes = events_of(&project, &path_of(name)).changes();

        assert_eq!(changes.len(), 2, "{name}");
        assert_eq!(changes[1].path, "/project/hello.txt", "{name}");
        shows(&changes[1].patch, "+hello, world");
    }
}

#[test]
fn only_what_was_typed_counts_as_the_person_s_words() {
    let project = with_database();
    for name in ALL {
        let events = events_of(&project, &path_of(name));

        let specs: Vec<serde_json::Value> = events.fields("started", "spec");
        shows(&specs.last().unwrap()["goal"], "Create hello.txt.");
        shows(&said_by("person", &events)[0], "Now check the spelling.");
    }
}

#[test]
fn a_sub_agent_s_steps_follow_the_call_that_started_it() {
    let project = with_database();
    for name in [COPILOT, OLD_COPILOT, GEMINI, OPENCODE] {
        let run = project.replay(&path_of(name));

        let steps = run.steps.iter().filter(|step| step.sub_agent);
        let numbers: Vec<_> = steps.map(|step| step.index).collect();
        assert_eq!(numbers, [run.step(6).index, run.step(7).index], "{name}");
        shows(run.step(6).observation(), "hello, world");
    }
}

#[test]
fn a_call_that_copilot_cli_denied_was_refused() {
    let events = events_of(&Project::empty(), &path_of(COPILOT));

    let statuses: Vec<String> = events.fields("call_finished", "status");

    assert_eq!(statuses.last().unwrap(), "refused");
}

#[test]
fn copilot_cli_s_totals_are_not_added_up_where_it_counts_on_itself() {
    let whole = recording(COPILOT);
    let lines = whole.split_inclusive('\n');
    let without_steps_tokens: String = lines.filter(|it| !it.contains("usage_record")).collect();
    let project = Project::with(&[("s.jsonl", &without_steps_tokens)]);

    assert_eq!(project.replay("s.jsonl").usage.input, 12_000);
}

#[test]
fn what_gemini_cli_rewinds_or_summarises_was_still_paid_for() {
    let summary = "<state_snapshot>So far.</state_snapshot>";
    let messages = json!([
        {"id": "a", "type": "user", "content": summary},
        {"id": "b", "type": "gemini", "content": "Thanks."},
    ]);
    let later = [
        json!({"$rewindTo": "x"}),
        json!({"$set": {"messages": messages}}),
    ];
    let project = Project::with(&[
        ("before.jsonl", &recording(GEMINI)),
        ("after.jsonl", &(recording(GEMINI) + &json_lines(&later))),
    ]);

    assert_eq!(
        project.replay("after.jsonl").steps,
        project.replay("before.jsonl").steps
    );
    assert_eq!(
        said_by("engine", &events_of(&project, "after.jsonl")),
        [summary]
    );
}

#[test]
fn an_older_gemini_chat_that_is_cut_off_shows_what_it_has() {
    let whole = recording(OLD_GEMINI);
    let (start, _) = whole.split_once("Now check").unwrap();

    let run = Project::with(&[("s.json", start)]).replay("s.json");

    assert_eq!(run.steps.len(), 5);
}

#[test]
fn a_database_opens_at_its_latest_session_and_gains_no_files() {
    let project = with_database();

    assert_eq!(project.replay(OPENCODE).run, OPENCODE_SESSION);
    assert_eq!(project.sh("ls").trim(), OPENCODE);
}

#[test]
fn a_database_is_read_while_opencode_has_it_open() {
    let project = Project::empty();
    let _open = opencode_database(&project, OPENCODE, &recording("opencode/1.19.5.sql"));

    assert_eq!(project.replay(&path_of(OPENCODE)).steps.len(), 10);
}

#[test]
fn a_missing_session_and_another_program_s_database_are_refused() {
    let project = with_database();
    opencode_database(&project, "other.db", "CREATE TABLE session (id)");

    project
        .spinloop("replay opencode.db/ses_0")
        .gets_refused(&["no messages", "ses_0"]);
    project
        .spinloop("replay other.db")
        .gets_refused(&["not OpenCode's"]);
}
