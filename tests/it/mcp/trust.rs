//! A project's `.mcp.json` starts nothing until the person has accepted it.

use super::{mock_call, with_the_mock};
use crate::support::{Project, lacks, say, shows};

const IGNORED: &str = ".mcp.json is ignored";

fn with_servers_of_its_own() -> Project {
    let project = with_the_mock();
    project.sh("mv servers.json .mcp.json");
    project
}

/// Whether a run with these flags could call the mock, and its notes.
fn try_it(project: &Project, flags: &str) -> (bool, String) {
    let run = project.run_script(&[mock_call("count-calls"), say("Done.")]);
    let result = run.flags("--allow-tool '*'").flags(flags).result();
    let notes = project.journal_of(&result.run).notes();
    (result.step(1).observation() == "1", notes)
}

#[test]
fn it_is_ignored_with_a_note_until_it_is_trusted_and_again_once_it_changes() {
    let project = with_servers_of_its_own();
    let is_used = || {
        let (is_used, notes) = try_it(&project, "");
        assert_eq!(notes.contains(IGNORED), !is_used, "{notes}");
        is_used
    };
    assert!(!is_used());

    shows(project.spinloop("trust").succeeds().stdout, "server.sh");
    assert!(is_used());

    project.sh("echo >> .mcp.json");
    assert!(!is_used());
}

#[test]
fn a_flag_accepts_it_for_one_command() {
    let project = with_servers_of_its_own();

    for flags in ["--trust-project", "--mcp .mcp.json"] {
        let (is_used, notes) = try_it(&project, flags);
        assert!(is_used, "{flags}");
        lacks(&notes, IGNORED);
    }

    assert!(!try_it(&project, "").0);
}

#[test]
fn a_broken_one_that_is_not_trusted_stops_no_run() {
    let project = Project::with(&[(".mcp.json", "{")]);

    shows(try_it(&project, "").1, IGNORED);
}

#[test]
fn a_server_that_this_machine_lacks_stops_a_run_unless_only_the_flag_has_accepted_it() {
    let servers = r#"{"mcpServers": {"mock": {"command": "nonesuch"}}}"#;
    let project = Project::with(&[(".mcp.json", servers)]);

    shows(try_it(&project, "--trust-project").1, "is left out");

    project.spinloop("trust").succeeds();
    project
        .run_script(&[])
        .gets_refused(&["cannot run `nonesuch`"]);
}
