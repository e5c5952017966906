//! Published servers of both eras of the protocol, and its own conformance suite.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::json;

use super::{allowed, list};
use crate::support::{BINARY, Background, Output, Project, Reply, call, say, shows, shows_all};

#[test]
#[ignore = "needs the MCP servers that `.ci/run` installs"]
fn servers_of_both_eras_work_together_on_a_repository() {
    let project = Project::with(&[("a.txt", "old\n")]).with_tools();
    let servers = json!({
        "files": {"command": "mcp-server-filesystem", "args": ["."]},
        "git": {"type": "stdio", "command": "mcp-server-git"},
    });
    list(&project, servers);
    project.commit_all();
    let file = json!({"path": project.path("a.txt"), "content": "new\n"});
    let calls = [
        call("mcp__files__write_file", file),
        call("mcp__git__git_diff_unstaged", json!({"repo_path": "."})),
        call("mcp__files__read_text_file", json!({"path": "../outside"})),
    ];

    let result = allowed(&project, &calls).gate("grep new a.txt").result();

    assert!(result.done);
    shows(result.step(2).observation(), "-old\n+new");
    shows(result.step(3).observation(), "error: Access denied");
    project.spinloop("restore last --at 0").succeeds();
    assert_eq!(project.read("a.txt"), "old\n");
}

#[test]
#[ignore = "needs the MCP servers that `.ci/run` installs"]
fn a_program_has_to_declare_the_parameters_that_the_server_has() {
    let project = Project::empty().with_tools();
    list(&project, json!({"git": {"command": "mcp-server-git"}}));
    project.commit_all();
    let declaring = |parameters: &str| {
        let tool = format!("tool mcp__git__git_log({parameters}) -> string");
        project.write(
            "log.loop",
            format!("task {{ \"Look.\" }} tools {{ {tool} }} verify {{ \"true\" }}"),
        );
        let run = project.spinloop("run log.loop --mcp servers.json --allow-tool '*'");
        run.replies(&[
            call("mcp__git__git_log", json!({"repo_path": "."})),
            say("Done."),
        ])
    };

    for wrong in ["", "path: string", "repo_path: int"] {
        declaring(wrong).gets_refused(&["other parameters", r#""repo_path": <string>"#]);
    }
    shows(
        declaring("repo_path: string")
            .result()
            .step(1)
            .observation(),
        "Commit",
    );
}

#[test]
#[ignore = "needs the MCP servers that `.ci/run` installs"]
fn an_old_server_works_over_http() {
    let project = Project::empty().with_tools();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr();
    let port = port.unwrap().port();
    let mut command = project.command("mcp-server-everything", &["streamableHttp"]);
    command.env("PORT", port.to_string());
    let mut server = Background::start(command.stdout(Stdio::null()).stderr(Stdio::piped()));
    let mut log = BufReader::new(server.child.stderr.take().unwrap()).lines();
    log.find(|line| line.as_ref().unwrap().contains("listening"));
    let url = format!("http://127.0.0.1:{port}/mcp");
    list(&project, json!({"all": {"type": "http", "url": url}}));
    let calls = [
        call("mcp__all__get-sum", json!({"a": 2, "b": "3"})),
        call("mcp__all__get-tiny-image", json!({})),
    ];

    let result = allowed(&project, &calls).result();

    shows(result.step(1).observation(), "is 5");
    shows(result.step(2).observation(), "[image/png, which cannot be");
}

/// The suite starts a server, and a client with that server's address as its last argument.
#[track_caller]
fn conforms(scenario: &str, version: &str, calls: &[Reply]) {
    let project = Project::empty().with_tools();
    let model = project.script(&[calls, &[say("Done.")]].concat());
    list(&project, json!({"it": {"url": "${ADDRESS}"}}));
    let flags = "--mcp servers.json --allow-tool '*'";
    // Without a gate the run is not done, which is exit 1.
    let client = format!("ADDRESS=$1 {BINARY} run Go. -m {model} {flags}; test $? = 1");
    project.write("client.sh", client);

    let mut suite = project.command("conformance", &["client", "--command", "sh client.sh"]);
    let output = Output::of(suite.args(["--scenario", scenario, "--spec-version", version]));

    let report = output.stdout + &output.stderr;
    shows_all(&report, &["0 failed, 0 warnings", "OVERALL: PASSED"]);
}

const OLD: &str = "2025-11-25";
const NEW: &str = "2026-07-28";

#[test]
#[ignore = "needs the conformance suite that `.ci/run` installs"]
fn the_conformance_suite_passes_our_greetings_and_calls() {
    let add = [call("mcp__it__add_numbers", json!({"a": 5, "b": 3}))];

    conforms("initialize", OLD, &[]);
    conforms("tools_call", OLD, &add);
    conforms("tools_call", NEW, &add);
    conforms("request-metadata", NEW, &[]);
    conforms("json-schema-ref-no-deref", NEW, &[]);
}

#[test]
#[ignore = "needs the conformance suite that `.ci/run` installs"]
fn the_conformance_suite_passes_our_headers() {
    let tool = |name: &str, arguments| call(&format!("mcp__it__{name}"), arguments);
    let awkward = json!({
        "region": "us-west1", "priority": 42, "verbose": false, "debug": true, "empty_val": "",
        "method_val": "test-method", "float_val": 1.5, "non_ascii_val": "Grüße, 世界",
        "whitespace_val": " padded ", "leading_space_val": " a", "trailing_space_val": "a ",
        "internal_space_val": "a b", "control_char_val": "a\nb", "crlf_val": "a\r\nb",
        "tab_val": "\ta", "query": "SELECT 1",
    });
    let with_a_null = json!({"region": "east", "priority": 1, "verbose": null, "query": "q"});
    let mirrored = [
        tool("test_custom_headers", awkward),
        tool("test_custom_headers_null", with_a_null),
    ];
    let of_which_one_is_valid = [
        tool("invalid_empty_header", json!({"value": "x"})),
        tool("valid_tool", json!({"region": "east"})),
    ];

    conforms(
        "http-standard-headers",
        NEW,
        &[tool("test_headers", json!({}))],
    );
    conforms("http-custom-headers", NEW, &mirrored);
    conforms("http-invalid-tool-headers", NEW, &of_which_one_is_valid);
}
