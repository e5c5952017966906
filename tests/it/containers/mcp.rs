//! A server that is a program runs in a container too, and has one to itself.

use serde_json::json;

use super::contained;
use crate::mcp::{list, mock, mock_call, with_the_mock};
use crate::support::{say, shell, shows};

#[test]
#[ignore = "needs the engines that `.ci/run` starts"]
fn a_server_is_confined_outlasts_the_run_s_commands_and_is_started_again() {
    let project = with_the_mock().with_docker();
    let mut entry = mock();
    entry["env"]["SERVICE_TOKEN"] = json!("written-in-the-file-5678");
    entry["env"]["FOLDER"] = json!(project.root().join("bin"));
    list(&project, json!({"mock": entry}));
    let replies = [
        mock_call("tell"),
        shell("true"),
        mock_call("count-calls"),
        mock_call("write"),
        mock_call("count-calls"),
        say("Done."),
    ];

    let run = contained(&project, "busybox", &replies);
    let result = run
        .flags("--mcp servers.json --tool-timeout 5s --stall-patience 0")
        .result();

    shows(result.step(1).observation(), "the key is [redacted secret]");
    assert_eq!(result.step(3).observation(), "2");
    // The mock says nothing where it cannot write.
    shows(result.step(4).observation(), "is lost");
    assert!(!project.has("../bin/note.txt"));
    shows(result.step(5).observation(), "started again");
    shows(
        project.journal_of(&result.run).notes(),
        "and the MCP servers (",
    );
    assert_eq!(project.containers(), [""; 0]);
}
