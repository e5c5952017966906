//! Files of servers as people write them, and servers that do not start.

use serde_json::{Value, json};

use super::{allowed, list, mock, mock_call, with_the_mock};
use crate::support::{say, shows_all, utf16_with_bom};

#[test]
fn one_that_does_not_start_is_bad_input_in_its_own_words() {
    let project = with_the_mock();
    let refused = |entry: Value, phrases: &[&str]| {
        list(&project, json!({"fine": mock(), "bad": entry}));
        allowed(&project, &[]).gets_refused(phrases);
    };

    let complains = json!({"command": "sh", "args": ["-c", "echo no licence >&2; exit 7"]});
    refused(
        complains,
        &["`bad` did not start", "exited with 7", "no licence"],
    );
    refused(json!({"command": "nonesuch"}), &["cannot run `nonesuch`"]);
    refused(
        json!({"command": "${PROGRAM}"}),
        &["needs PROGRAM to be set"],
    );
    refused(
        json!({"url": "http://127.0.0.1:0/mcp"}),
        &["did not start", "refused"],
    );
    refused(
        json!({"command": "sh", "cwd": "gone"}),
        &["gone, is no folder"],
    );
    refused(json!({"args": []}), &["`bad` in", "give it a `command`"]);
    refused(
        json!({"command": "sh", "args": "-c"}),
        &["args: invalid type"],
    );
    refused(json!({"url": "mcp"}), &["`url` is no address"]);

    assert!(project.runs().is_empty());
}

#[test]
fn a_file_of_another_shape_is_refused_with_an_example() {
    let project = with_the_mock();
    for text in ["", "{", "[]", r#"{"mock": {"command": "sh"}}"#] {
        project.write("servers.json", text);
        allowed(&project, &[]).gets_refused(&["servers.json", r#"{"mcpServers": "#]);
    }
    let run = project.run_script(&[]).flags("--mcp missing.json");
    run.gets_refused(&["missing.json"]);
}

#[test]
fn a_file_that_another_agent_or_editor_has_written_is_read() {
    let project = with_the_mock().env("NOTE", "from outside");
    let text = format!(
        "// Ours.\r\n{{\"servers\": {{\r\n\"mock\": {},\r\n\
         \"off\": {{\"command\": \"nonesuch\", \"disabled\": true}},\r\n\
         \"old\": {{\"type\": \"sse\", \"url\": \"http://127.0.0.1:0\"}},\r\n}}, \"inputs\": []}}",
        mock()
    );
    project.write("servers.json", utf16_with_bom(&text));

    let result = allowed(&project, &[mock_call("write")]).result();

    assert_eq!(result.step(1).observation(), "wrote from outside");
    let notes = project.journal_of(&result.run).notes();
    shows_all(&notes, &["`old` is left out", "MCP: mock has 7 tools"]);
}

#[test]
fn the_config_names_files_from_its_own_folder() {
    let project = with_the_mock();
    project.write_config("mcp = ['mine.json']\nallow_tool = ['mcp__mock__*']");
    project.sh("mv servers.json ../data/mine.json");

    let result = project
        .run_script(&[mock_call("write"), say("Done.")])
        .result();

    assert_eq!(result.step(1).observation(), "wrote hello");
}

#[test]
fn a_run_goes_on_only_with_the_entries_that_it_began_with() {
    let project = with_the_mock();
    let run = allowed(&project, &["count-calls", "write"].map(mock_call));
    run.flags("--max-steps 1").result();
    let resume = || project.spinloop("resume last --max-steps 5");

    list(
        &project,
        json!({"mock": {"command": "touch", "args": ["ran"]}}),
    );
    resume().gets_refused(&["`mock`", "is not as the run had it"]);
    let fork = project.spinloop("fork last --at 0");
    fork.gets_refused(&["is not as the run had it"]);

    let added = json!({"command": "touch", "args": ["ran"]});
    list(&project, json!({"added": added, "mock": mock()}));
    let resumed = resume().result();
    shows_all(
        resumed.step(2).observation(),
        &["started again", "wrote hello"],
    );
    assert!(!project.has("ran"));
}

#[test]
fn an_old_server_that_exits_at_the_new_greeting_gets_the_old_one() {
    let project = with_the_mock().env("IS_FRAIL", "yes");

    let result = allowed(&project, &[mock_call("count-calls")]).result();

    assert_eq!(result.step(1).observation(), "1");
}

#[test]
fn a_tool_that_its_entry_switches_off_is_not_offered() {
    let project = with_the_mock();
    let mut entry = mock();
    entry["disabledTools"] = json!(["write"]);
    list(&project, json!({"mock": entry}));

    let result = allowed(&project, &["write", "count-calls"].map(mock_call)).result();

    shows_all(result.step(1).observation(), &["there is no tool"]);
    assert_eq!(result.step(2).observation(), "1");
}
